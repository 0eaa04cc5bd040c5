//! Setting up a search for input from the frame on screen.

use egui::{DragValue, Ui};
use hitscope_analysis::search::{Goal, Search};
use hitscope_core::Buttons;
use hitscope_runtime::player::Player;

use super::Panel;
use super::outcome::situation_at;
use crate::action::Action;
use crate::command::Command;
use crate::studies::Request;
use crate::view::View;
use crate::widgets::{action_button, field, switch};

pub struct SearchPanel {
    until: String,
    maximize: String,
    avoid: String,
    unhurt: bool,
    minimize: bool,
    buttons: Buttons,
    hold: u32,
    frames: u64,
    width: usize,
}

impl Default for SearchPanel {
    fn default() -> Self {
        Self {
            until: String::new(),
            maximize: String::new(),
            avoid: String::new(),
            unhurt: false,
            minimize: false,
            buttons: Search::USUAL_BUTTONS,
            hold: 4,
            frames: 600,
            width: 512,
        }
    }
}

fn if_given(expression: &str) -> Option<String> {
    (!expression.trim().is_empty()).then(|| expression.to_owned())
}

impl Panel for SearchPanel {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        action_button(ui, view, Action::SearchToPlace, commands);
        ui.label("Or find input until");
        field(ui, &mut self.until, "goal, as in ram[0x5F] == 1", f32::INFINITY);
        ui.label("making this grow");
        field(ui, &mut self.maximize, "guide, as in ram[0x4D]", f32::INFINITY);
        ui.label("and never");
        field(ui, &mut self.avoid, "danger, as in ram[0x40] == 0", f32::INFINITY);
        ui.checkbox(&mut self.unhurt, "Avoid every hit that hurts");
        ui.checkbox(&mut self.minimize, "Go on for a shorter route");
        ui.horizontal_wrapped(|ui| {
            for (name, button) in Buttons::all().iter_names() {
                if let Some(is_allowed) = switch(ui, self.buttons.contains(button), name) {
                    self.buttons.set(button, is_allowed);
                }
            }
        });
        ui.horizontal_wrapped(|ui| {
            ui.add(
                DragValue::new(&mut self.frames)
                    .range(1..=216_000)
                    .prefix("within ")
                    .suffix(" frames"),
            );
            ui.add(DragValue::new(&mut self.hold).range(1..=600).prefix("hold "));
            ui.add(DragValue::new(&mut self.width).range(1..=1_000_000).prefix("beam "));
        });
        ui.add_enabled_ui(!self.until.trim().is_empty(), |ui| {
            if ui
                .button(format!("Search from frame {}", view.viewed_frame() + 1))
                .clicked()
            {
                commands.push(Command::Study(self.request(view.player, None)));
            }
        });
        ui.weak("The route becomes a branch. Cancel keeps the best so far.");
    }
}

impl SearchPanel {
    /// The goal is a place in the picture, or else what was typed. The way to a place is always unhurt.
    pub fn request(&self, player: &Player, place: Option<[i32; 2]>) -> Request {
        let unhurt = self.unhurt || place.is_some();
        let mut situation = situation_at(player, player.viewed_frame() + 1, 0);
        if !unhurt {
            // A bundled script would only slow a search that asks nothing of it.
            situation.replay.scripts.retain(|script| script.path.is_some());
        }
        let mut search = Search::new(situation, self.frames, Goal::Until(self.until.clone()));
        search.maximize = if_given(&self.maximize).filter(|_| place.is_none());
        search.avoid = if_given(&self.avoid);
        search.unhurt = unhurt;
        search.minimize = self.minimize;
        search.buttons = self.buttons;
        search.hold = self.hold;
        search.width = self.width;
        let search = Box::new(search);
        Request::Search { search, place }
    }
}
