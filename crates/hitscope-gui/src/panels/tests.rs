//! Every test of the picture, in the order in which the game ran them.

use egui::{Grid, ScrollArea, Ui};
use hitscope_collide::Test;

use super::{Panel, filters};
use crate::command::{Command, Lens};
use crate::view::View;
use crate::widgets::{routine_link, verdict};

#[derive(Default)]
pub struct Tests;

impl Panel for Tests {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        ui.collapsing("Filters", |ui| {
            let room = ScrollArea::vertical().max_height(ui.available_height() * 0.7);
            room.show(ui, |ui| filters::show(ui, view, commands));
        });
        let host = view.player.session.host();
        let tests = &host.recorder.scene.tests;
        ui.label(match tests.first() {
            Some(first) => format!("{} tests in this picture, run in frame {}", tests.len(), first.frame),
            None => "This picture has no tests.".into(),
        });
        ScrollArea::both()
            .auto_shrink(false)
            .show_rows(ui, 18.0, tests.len(), |ui, rows| {
                Grid::new("tests")
                    .start_row(rows.start)
                    .min_col_width(24.0)
                    .show(ui, |ui| {
                        for index in rows {
                            ui.weak((index + 1).to_string());
                            row(ui, view, &tests[index], commands);
                            ui.end_row();
                        }
                    });
            });
    }
}

fn row(ui: &mut Ui, view: &View, test: &Test, commands: &mut Vec<Command>) {
    routine_link(ui, test, commands);
    for shape in test.shapes() {
        let is_chosen = view.player.microscope.chosen.as_ref() == Some(&shape.object);
        let label = ui.selectable_label(is_chosen, shape.object.to_string());
        if label.on_hover_text(shape.geometry.to_string()).clicked() {
            commands.push(Command::Look(Lens::Choose(shape.object.clone())));
        }
    }
    verdict(ui, test, view.player.session.host().effects.of(test));
}
