//! Other versions of the take, its markers, and its files.

use egui::Ui;
use hitscope_runtime::Marker;
use hitscope_runtime::player::RowEdit;

use super::Panel;
use super::movie::MoviePanel;
use crate::command::{Command, Finding};
use crate::studies::Request;
use crate::view::View;
use crate::widgets::{button, field, heading, switch};

#[derive(Default)]
pub struct Branches {
    name: String,
    note: String,
    movie: MoviePanel,
}

impl Panel for Branches {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        self.branches(ui, view, commands);
        if let Some(ghost) = &view.studies.ghost {
            ui.horizontal_wrapped(|ui| {
                ui.weak(format!("The ghost is of {}.", ghost.title));
                button(ui, "Hide the ghost", || Command::Dismiss(Finding::Ghost), commands);
            });
        }
        self.markers(ui, view, commands);
        heading(ui, "Files");
        self.movie.show(ui, view, commands);
    }
}

impl Branches {
    fn branches(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let branches = view.player.branches();
        ui.horizontal_wrapped(|ui| {
            let is_entered = field(ui, &mut self.name, "branch's name", 130.0);
            if ui.button("Keep as a branch").clicked() || is_entered {
                let name = std::mem::take(&mut self.name);
                let numbered = format!("branch {}", branches.len() + 1);
                commands.push(Command::Branch(if name.trim().is_empty() { numbered } else { name }));
            }
        });
        for (index, branch) in branches.iter().enumerate() {
            ui.separator();
            ui.label(format!("{}, at frame {}", branch.name, branch.frame));
            ui.horizontal_wrapped(|ui| {
                button(ui, "Load", || Command::LoadBranch(index), commands);
                let ghost = Request::Ghost {
                    branch: Some(index),
                    around: view.viewed_frame(),
                };
                button(ui, "Show its ghost", || Command::Study(ghost), commands);
                button(ui, "Remove", || Command::RemoveBranch(index), commands);
            });
        }
    }

    fn markers(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        heading(ui, "Markers");
        ui.horizontal_wrapped(|ui| {
            let is_entered = field(ui, &mut self.note, "marker's note", 130.0);
            if ui.button("Mark this frame").clicked() || is_entered {
                let marker = Marker {
                    frame: view.viewed_frame(),
                    note: std::mem::take(&mut self.note),
                    fixed: false,
                };
                commands.push(Command::Edit(RowEdit::SetMarker(marker)));
            }
        });
        for marker in &view.player.session.take().markers {
            ui.horizontal_wrapped(|ui| {
                if ui.link(format!("{} {}", marker.frame, marker.note)).clicked() {
                    commands.push(Command::GoTo(marker.frame));
                }
                if let Some(fixed) = switch(ui, marker.fixed, "stays on its frame") {
                    commands.push(Command::Edit(RowEdit::SetMarker(Marker {
                        fixed,
                        ..marker.clone()
                    })));
                }
                button(
                    ui,
                    "Remove",
                    || Command::Edit(RowEdit::RemoveMarker(marker.frame)),
                    commands,
                );
            });
        }
    }
}
