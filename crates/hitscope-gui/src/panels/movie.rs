//! The take as a file: exporting it, the takes of earlier runs, and what to try when a movie loses sync.

use std::path::PathBuf;

use egui::{DragValue, Ui};
use hitscope_core::RamFill;

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::view::View;
use crate::widgets::{action_button, button, heading};

#[derive(Default)]
pub struct MoviePanel {
    offset: i64,
    ram: Option<RamFill>,
    earlier_takes: Option<Vec<PathBuf>>,
}

impl Panel for MoviePanel {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        ui.label("A take holds the whole play, with its edits and branches. FM2 and BK2 hold only input.");
        ui.horizontal_wrapped(|ui| {
            for action in [
                Action::OpenMovie,
                Action::ExportTake,
                Action::ExportFm2,
                Action::ExportBk2,
            ] {
                action_button(ui, view, action, commands);
            }
        });
        heading(ui, "Earlier takes of this game");
        let earlier = self.earlier_takes.get_or_insert_with(|| view.player.earlier_takes());
        if earlier.is_empty() {
            ui.weak("None yet. What you play is kept by itself.");
        }
        for (age, path) in (1..).zip(earlier.iter()) {
            let label = if age == 1 {
                "The last take".to_owned()
            } else {
                format!("{age} takes ago")
            };
            if ui.link(label).on_hover_text(path.display().to_string()).clicked() {
                commands.push(Command::Open(path.clone()));
            }
        }

        let Some(movie) = &view.desk.movie else {
            return;
        };
        heading(ui, "If the movie loses sync");
        ui.weak(&movie.name);
        ui.horizontal(|ui| {
            ui.add(DragValue::new(&mut self.offset).range(-60..=60));
            ui.label("frames later");
        });
        let ram = self.ram.get_or_insert(movie.power_on.ram);
        ui.horizontal_wrapped(|ui| {
            ui.label("RAM at power-on:");
            ui.selectable_value(ram, RamFill::Zeros, "zeros");
            ui.selectable_value(ram, RamFill::Ones, "ones");
            ui.selectable_value(ram, RamFill::Stripes, "stripes");
        });
        button(
            ui,
            "Play it again",
            || Command::ReplayMovie {
                offset: self.offset,
                ram: *ram,
            },
            commands,
        );
    }
}
