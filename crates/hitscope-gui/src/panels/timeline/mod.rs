//! The take from left to right: its input, its tests and the watched values.

mod axis;
mod lanes;

use egui::{DragValue, ScrollArea, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::view::View;
use crate::widgets::tool;
use axis::{Axis, LABELS, Zoom};
use lanes::Lanes;

#[derive(Default)]
pub struct Timeline {
    zoom: Zoom,
    by_pair: bool,
    shows_input: bool,
    lanes: Option<Lanes>,
}

impl Panel for Timeline {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let width = (ui.available_width() - LABELS).max(16.0);
        ui.horizontal_wrapped(|ui| {
            transport(ui, view, commands);
            self.options(ui, view, width);
        });
        self.zoom.follow(view, width);

        let (ruler, response) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Frames of the take"));
        let axis = self.zoom.axis(ruler);
        axis.draw_ruler(&ui.painter_at(ruler), view);
        let pointed = response.interact_pointer_pos().map(|at| axis.frame_at(at.x));
        commands.extend(pointed.filter(|&frame| frame != view.viewed_frame()).map(Command::GoTo));
        self.zoom.take_wheel(ui, &response, &axis, true);

        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| self.lanes(ui, view, &axis, commands));
    }
}

fn transport(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let tools = [
        ("⏮", Action::StepBack),
        (if view.player.paused { "▶" } else { "⏸" }, Action::Pause),
        ("⏭", Action::StepForward),
        ("Last hit", Action::LastHit),
        ("< hit", Action::PreviousHit),
        ("hit >", Action::NextHit),
        ("< miss", Action::PreviousNearMiss),
        ("miss >", Action::NextNearMiss),
    ];
    for (label, action) in tools {
        tool(ui, view, label, action, commands);
    }
    let mut frame = view.viewed_frame();
    let field = DragValue::new(&mut frame).prefix("go to ").update_while_editing(false);
    if ui.add(field).changed() {
        commands.push(Command::GoTo(frame));
    }
}

impl Timeline {
    fn options(&mut self, ui: &mut Ui, view: &View, width: f32) {
        if ui
            .button("Whole take")
            .on_hover_text("The wheel zooms over the numbers, and dragging pans.")
            .clicked()
        {
            self.zoom.show_all(view, width);
        }
        if ui.button("Frames").clicked() {
            self.zoom = Zoom::default();
        }
        ui.checkbox(&mut self.shows_input, "Buttons");
        ui.checkbox(&mut self.by_pair, "Pairs");
    }

    fn lanes(&mut self, ui: &mut Ui, view: &View, axis: &Axis, commands: &mut Vec<Command>) {
        let now = ui.input(|input| input.time);
        self.lanes.take_if(|lanes| lanes.is_stale(axis, self.by_pair, now));
        let lanes = self
            .lanes
            .get_or_insert_with(|| Lanes::read(view, axis, self.by_pair, now));
        let height = lanes.height(view, self.shows_input).max(ui.available_height());
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Tests by frame"));
        lanes.draw(&ui.painter_at(rect), rect, view, axis, self.shows_input);

        self.zoom.take_wheel(ui, &response, axis, false);
        self.zoom.pan(-response.drag_delta().x);
        if let Some(at) = response
            .interact_pointer_pos()
            .filter(|at| response.clicked() && at.x >= axis.left)
        {
            let frame = axis.frame_at(at.x);
            let is_played = frame < view.player.session.played();
            commands.push(if is_played {
                Command::ShowTestsOf(frame)
            } else {
                Command::GoTo(frame)
            });
        }
    }
}
