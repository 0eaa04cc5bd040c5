//! Where this take gains and loses time on another play.

use egui::{Align2, Color32, FontId, Grid, Pos2, Sense, Shape, Stroke, Ui, WidgetInfo, WidgetType, pos2, remap, vec2};
use hitscope_workbench::compare::Comparison;

use super::Panel;
use crate::action::Action;
use crate::command::{Command, Finding};
use crate::studies::Request;
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, button, if_outdated};

const PLOT_HEIGHT: f32 = 150.0;

#[derive(Default)]
pub struct Compare;

impl Panel for Compare {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            action_button(ui, view, Action::Compare, commands);
            for branch in view.player.branches() {
                let request = || Request::Compare {
                    name: branch.name.clone(),
                    take: Box::new(branch.take.clone()),
                };
                button(
                    ui,
                    &format!("With {}", branch.name),
                    || Command::Study(request()),
                    commands,
                );
            }
        });
        let Some(compared) = &view.studies.compared else {
            ui.label("See where another movie, take or branch wins and loses time, with its ghost in the picture.");
            return;
        };
        let comparison = &compared.answer.comparison;
        ui.label(format!("A is this take, and B is {}.", compared.answer.name));
        ui.strong(comparison.headline());
        if_outdated(ui, view, compared);
        plot(ui, view, comparison, commands);
        table(ui, comparison, commands);
        for note in &comparison.notes {
            ui.colored_label(theme::WARNING, note);
        }
        if view.studies.ghost.is_some() {
            button(ui, "Hide the ghost", || Command::Dismiss(Finding::Ghost), commands);
        }
    }
}

/// B's lead, over A's frames.
fn plot(ui: &mut Ui, view: &View, comparison: &Comparison, commands: &mut Vec<Command>) {
    let splits = &comparison.splits;
    let (Some(first), Some(last)) = (splits.first(), splits.last()) else {
        return;
    };
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), PLOT_HEIGHT), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Time won and lost"));
    let body = rect.shrink2(vec2(6.0, 18.0));
    let frames = first.a as f32..=last.a.max(first.a + 1) as f32;
    let most = splits.iter().map(|split| split.lead()).fold(1, i64::max);
    let least = splits.iter().map(|split| split.lead()).fold(-1, i64::min);
    let x_of = |frame: u64| remap(frame as f32, frames.clone(), body.x_range());
    let y_of = |lead: i64| remap(lead as f32, most as f32..=least as f32, body.y_range());

    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4.0, theme::STAGE);
    for section in &comparison.sections {
        painter.vline(x_of(section.start.a), body.y_range(), Stroke::new(1.0, theme::SELECTED));
    }
    painter.hline(body.x_range(), y_of(0), Stroke::new(1.0, Color32::GRAY));
    let points: Vec<Pos2> = splits.iter().map(|it| pos2(x_of(it.a), y_of(it.lead()))).collect();
    painter.add(Shape::line(points, Stroke::new(2.0, theme::WARNING)));
    painter.vline(
        x_of(view.viewed_frame()),
        rect.y_range(),
        Stroke::new(1.5, theme::ACCENT),
    );
    let labels = [
        (Align2::LEFT_TOP, format!("B ahead by {most}")),
        (Align2::LEFT_BOTTOM, format!("A ahead by {}", -least)),
    ];
    for (anchor, text) in labels {
        let at = anchor.pos_in_rect(&rect.shrink(3.0));
        painter.text(at, anchor, text, FontId::proportional(12.0), Color32::LIGHT_GRAY);
    }
    if let Some(at) = response.interact_pointer_pos() {
        let frame = egui::remap_clamp(at.x, body.x_range(), frames) as u64;
        commands.extend((frame != view.viewed_frame()).then_some(Command::GoTo(frame)));
    }
}

fn table(ui: &mut Ui, comparison: &Comparison, commands: &mut Vec<Command>) {
    Grid::new("sections").show(ui, |ui| {
        for title in ["", "A takes", "B takes", "B wins"] {
            ui.strong(title);
        }
        ui.end_row();
        for section in &comparison.sections {
            if ui.link(&section.name).clicked() {
                commands.push(Command::GoTo(section.start.a));
            }
            for frames in section.frames() {
                ui.label(frames.to_string());
            }
            ui.label(format!("{:+}", section.gain()));
            ui.end_row();
        }
    });
}
