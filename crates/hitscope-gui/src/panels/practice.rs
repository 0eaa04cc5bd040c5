//! Marking a drill, and how its attempts have gone.

use egui::{Align2, Color32, FontId, Grid, Rect, RichText, Sense, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2};
use hitscope_workbench::practice::{Attempt, Drill, Ending, Timing};

use super::Panel;
use crate::action::Action;
use crate::command::{Aim, Command};
use crate::practice::Practice;
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, button, field, heading, switch};

const MOST_ROWS: usize = 30;
const PLOT_HEIGHT: f32 = 120.0;

pub struct PracticePanel {
    pub name: String,
    pub is_passed: bool,
}

impl Default for PracticePanel {
    fn default() -> Self {
        Self {
            name: String::new(),
            is_passed: true,
        }
    }
}

pub fn color_of(ending: Ending) -> Color32 {
    match ending {
        Ending::Arrived => theme::ACCENT,
        Ending::Hurt => theme::ERROR,
        Ending::GivenUp => theme::WARNING,
    }
}

impl Panel for PracticePanel {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        match view.practice {
            Some(practice) => drill(ui, view, practice, commands),
            None => self.new_drill(ui, view, commands),
        }
        heading(ui, "This game's drills");
        for path in &view.desk.drills {
            if ui
                .link(path.file_stem().unwrap_or_default().to_string_lossy())
                .clicked()
            {
                commands.push(Command::Open(path.clone()));
            }
        }
        action_button(ui, view, Action::OpenDrill, commands);
    }
}

impl PracticePanel {
    fn new_drill(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        ui.label("1. Stand a little before the trick, and mark the start.");
        ui.horizontal_wrapped(|ui| {
            action_button(ui, view, Action::MarkStart, commands);
            if let Some(frame) = view.desk.drill_start {
                ui.weak(format!("It is frame {frame}."));
            }
        });
        ui.label("2. Play past the trick and mark the goal there, or click it in the picture or on the map.");
        ui.add_enabled_ui(view.desk.drill_start.is_some(), |ui| {
            ui.horizontal_wrapped(|ui| {
                action_button(ui, view, Action::MarkGoal, commands);
                button(ui, "Click the goal", || Command::Aim(Aim::Goal), commands);
            });
        });
        ui.radio_value(&mut self.is_passed, true, "Get past the goal, unhurt");
        ui.radio_value(&mut self.is_passed, false, "Get to that very place, unhurt");
        field(ui, &mut self.name, "drill's name", 200.0);
    }
}

fn drill(ui: &mut Ui, view: &View, practice: &Practice, commands: &mut Vec<Command>) {
    let drill = &practice.drill;
    ui.heading(&drill.name);
    ui.horizontal_wrapped(|ui| {
        action_button(ui, view, Action::Retry, commands);
        action_button(ui, view, Action::ExportDrill, commands);
        action_button(ui, view, Action::EndPractice, commands);
    });
    if let Some(retries) = switch(ui, view.settings.retry_on_failure, "A failure retries by itself") {
        let mut settings = view.settings.clone();
        settings.retry_on_failure = retries;
        commands.push(Command::Settings(Box::new(settings)));
    }
    let count = drill.attempts.len();
    if count == 0 {
        return;
    }
    let successes = drill.successes();
    let mut score = format!("{successes} of {count} made it ({}%).", 100 * successes / count);
    if let Some(best) = drill.best() {
        score += &format!(" The best took {} frames.", drill.attempts[best].input.len());
    }
    ui.strong(score);
    timings(ui, drill);
    heading(ui, "Attempts");
    Grid::new("attempts").num_columns(2).show(ui, |ui| {
        for index in (0..count).rev().take(MOST_ROWS) {
            button(
                ui,
                &format!("Watch {}", index + 1),
                || Command::WatchAttempt(index),
                commands,
            );
            let text = RichText::new(drill.account_of(index)).color(color_of(drill.attempts[index].ending));
            ui.add(egui::Label::new(text).wrap());
            ui.end_row();
        }
    });
}

/// A row for each attempt, the latest lowest: its window as a bar around the middle, and its press as a dot.
fn timings(ui: &mut Ui, drill: &Drill) {
    let timed = drill.attempts.iter().filter_map(|attempt| {
        let timing = attempt.timing().filter(|timing| !timing.is_open)?;
        Some((attempt, timing, timing.offset()?))
    });
    let mut rows: Vec<(&Attempt, &Timing, f32)> = timed.rev().take(MOST_ROWS).collect();
    rows.reverse();
    if rows.is_empty() {
        return;
    }
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), PLOT_HEIGHT), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Early and late presses"));
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4.0, theme::STAGE);
    let extent = |(_, timing, offset): &(&Attempt, &Timing, f32)| offset.abs().max(timing.width() as f32 / 2.0);
    let reach = rows.iter().map(extent).fold(4.0, f32::max).ceil();
    let body = rect.shrink(10.0).with_max_y(rect.bottom() - 20.0);
    let x_of = |frames: f32| body.center().x + frames / reach * body.width() / 2.0;
    painter.vline(x_of(0.0), body.y_range(), Stroke::new(1.0, Color32::GRAY));
    let row_height = body.height() / rows.len() as f32;
    for (row, (attempt, timing, offset)) in rows.into_iter().enumerate() {
        let y = body.top() + (row as f32 + 0.5) * row_height;
        let half = timing.width() as f32 / 2.0;
        let thickness = (row_height * 0.4).min(5.0);
        let window = Rect::from_x_y_ranges(x_of(-half)..=x_of(half), y - thickness..=y + thickness);
        painter.rect_filled(window, 2.0, theme::ACCENT.gamma_multiply(0.25));
        painter.circle_filled(pos2(x_of(offset), y), 4.0, color_of(attempt.ending));
    }
    let labels = [
        (Align2::LEFT_BOTTOM, format!("{reach} frames early")),
        (Align2::CENTER_BOTTOM, "window".to_owned()),
        (Align2::RIGHT_BOTTOM, format!("{reach} late")),
    ];
    for (anchor, text) in labels {
        let at = anchor.pos_in_rect(&rect.shrink(4.0));
        painter.text(at, anchor, text, FontId::proportional(12.0), Color32::LIGHT_GRAY);
    }
}
