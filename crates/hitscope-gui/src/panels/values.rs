//! The RAM search, and the watch list.

use egui::{DragValue, RichText, ScrollArea, Ui};
use hitscope_core::Console;
use hitscope_runtime::debugger::{Change, ValueSearch, Watched, spell_watches};

use super::Panel;
use crate::command::Command;
use crate::studies::Request;
use crate::view::View;
use crate::widgets::{button, field, heading, use_tight_rows};

#[derive(Default)]
pub struct Values {
    search: ValueSearch,
    wanted: i32,
}

impl Panel for Values {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        watch_list(ui, view, commands);
        heading(ui, "Search");
        let console = &view.player.session.host().console;
        self.steps(ui, console);
        let candidates = self.search.candidates();
        let value_type = self.search.value_type;
        ui.weak(format!("{} candidates. Click one to watch it.", candidates.len()));
        let row_height = use_tight_rows(ui);
        ui.monospace(" address    now  before");
        ScrollArea::vertical()
            .auto_shrink(false)
            .show_rows(ui, row_height, candidates.len(), |ui, rows| {
                for candidate in &candidates[rows] {
                    let watched = Watched::unnamed(candidate.address, value_type);
                    let now = value_type.read(console, candidate.address);
                    let before = candidate.previous(value_type);
                    let name = view.player.label_at(candidate.address).unwrap_or_default();
                    let text =
                        RichText::new(format!("${:04X}  {now:7} {before:7}  {name}", candidate.address)).monospace();
                    if ui
                        .selectable_label(view.studies.watched.iter().any(|it| it.reads_as(&watched)), text)
                        .clicked()
                    {
                        commands.push(Command::ToggleWatch(watched));
                    }
                }
            });
    }
}

impl Values {
    fn steps(&mut self, ui: &mut Ui, console: &Console) {
        let search = &mut self.search;
        ui.horizontal_wrapped(|ui| {
            if ui.button("Start").clicked() {
                search.restart(console);
            }
            if ui.button("Undo a step").clicked() {
                search.undo();
            }
            ui.checkbox(&mut search.value_type.is_wide, "16 bits");
            ui.checkbox(&mut search.value_type.is_signed, "Signed");
        });
        ui.horizontal_wrapped(|ui| {
            let changes = [
                ("Same", Change::Same),
                ("Changed", Change::Different),
                ("More", Change::Greater),
                ("Less", Change::Less),
            ];
            for (label, change) in changes {
                if ui.button(label).clicked() {
                    search.keep(console, change);
                }
            }
            if ui.button("Equals").clicked() {
                search.keep_equal(console, self.wanted);
            }
            ui.add(DragValue::new(&mut self.wanted).range(-32_768..=65_535));
        });
    }
}

fn watch_list(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    if view.studies.watched.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.label("The timeline plots these.");
        button(ui, "Plot again", || Command::Study(Request::Plot), commands);
        let save = || Command::SaveText {
            extension: "wch",
            text: spell_watches(&view.studies.watched),
        };
        button(ui, "Export the list", save, commands);
    });
    let console = &view.player.session.host().console;
    ScrollArea::vertical()
        .id_salt("watched")
        .max_height(ui.available_height() / 3.0)
        .show(ui, |ui| {
            for (index, watched) in view.studies.watched.iter().enumerate() {
                let value = watched.value_type.read(console, watched.address);
                let name = view.player.label_at(watched.address).unwrap_or_default();
                ui.horizontal_wrapped(|ui| {
                    ui.monospace(format!("${:04X} = {value} {name}", watched.address));
                    let mut own_name = watched.name.clone();
                    field(ui, &mut own_name, "watch's name", 110.0);
                    if own_name != watched.name {
                        commands.push(Command::NameWatch(index, own_name));
                    }
                    button(
                        ui,
                        "Writer",
                        || Command::Study(Request::LastWrite(watched.address)),
                        commands,
                    );
                    button(ui, "Remove", || Command::ToggleWatch(watched.clone()), commands);
                });
            }
        });
}
