//! The timeline's rows.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rangef, Rect, Shape, Stroke, pos2};
use hitscope_collide::Effect;
use hitscope_core::Buttons;
use hitscope_runtime::debugger::Watched;
use hitscope_runtime::timeline::Row;

use super::axis::Axis;
use crate::theme;
use crate::view::View;
use crate::widgets::color_of;

const TESTS_HEIGHT: f32 = 16.0;
const BUTTON_HEIGHT: f32 = 11.0;
const PLOT_HEIGHT: f32 = 44.0;
/// A long stretch of the take is costly to read, so it is read only this often.
const LONG_STRETCH_SECONDS: f64 = 0.5;

/// What was read of the take, with an entry for each stretch.
pub struct Lanes {
    frames: Range<u64>,
    stretch: u64,
    by_pair: bool,
    read_at: f64,
    tests: Vec<Row>,
    buttons: Vec<Buttons>,
    /// The frames in which the player was hurt.
    harms: Vec<u64>,
}

/// Draws lanes one below the other.
struct Pen<'a> {
    names: Painter,
    marks: Painter,
    axis: &'a Axis,
    top: f32,
}

impl Pen<'_> {
    fn next_lane(&mut self, name: &str, height: f32) -> Rangef {
        let lane = Rangef::new(self.top, self.top + height);
        let font = FontId::proportional(height.min(12.0));
        let at = pos2(self.names.clip_rect().left(), lane.center());
        self.names
            .text(at, Align2::LEFT_CENTER, name, font, Color32::LIGHT_GRAY);
        self.top += height;
        lane
    }

    fn mark(&self, frame: u64, height: Rangef, color: Color32) {
        self.marks
            .rect_filled(Rect::from_x_y_ranges(self.axis.span(frame), height), 0.0, color);
    }
}

impl Lanes {
    pub fn read(view: &View, axis: &Axis, by_pair: bool, now: f64) -> Self {
        let take = view.player.session.take();
        let held_in = |start: u64| {
            (start..start + axis.stretch)
                .map(|frame| take.input(frame).input.pads[0])
                .collect()
        };
        let mut tests = view
            .player
            .timeline
            .rows_of_stretches(axis.frames.clone(), axis.stretch, by_pair);
        tests.retain(|row| {
            !view
                .player
                .microscope
                .style
                .hidden_routines
                .contains(row.label.as_str())
        });
        Self {
            frames: axis.frames.clone(),
            stretch: axis.stretch,
            by_pair,
            read_at: now,
            tests,
            harms: view.player.timeline.harms(axis.frames.clone()),
            buttons: axis.stretch_starts().map(held_in).collect(),
        }
    }

    pub fn is_stale(&self, axis: &Axis, by_pair: bool, now: f64) -> bool {
        let is_other = self.frames != axis.frames || self.stretch != axis.stretch || self.by_pair != by_pair;
        is_other || self.stretch == 1 || now - self.read_at > LONG_STRETCH_SECONDS
    }

    pub fn height(&self, view: &View, shows_input: bool) -> f32 {
        let input = if shows_input { 8.0 * BUTTON_HEIGHT } else { 0.0 };
        input + (self.tests.len() + 1) as f32 * TESTS_HEIGHT + view.studies.watched.len() as f32 * PLOT_HEIGHT
    }

    pub fn draw(&self, painter: &Painter, rect: Rect, view: &View, axis: &Axis, shows_input: bool) {
        let mut pen = Pen {
            names: painter.with_clip_rect(rect.with_max_x(axis.left - 4.0)),
            marks: painter.with_clip_rect(rect.with_min_x(axis.left)),
            axis,
            top: rect.top(),
        };
        pen.marks.rect_filled(rect, 0.0, theme::STAGE);
        for frame in axis
            .stretch_starts()
            .filter(|&frame| self.stretch == 1 && view.player.timeline.lagged(frame))
        {
            pen.mark(frame, rect.y_range(), theme::LAG);
        }
        // The lit column is the frame whose tests the picture shows.
        pen.mark(
            view.player.tested_frame(),
            rect.y_range(),
            theme::ACCENT.gamma_multiply(0.4),
        );
        if view.player.session.knows_harm() {
            let lane = pen.next_lane("harms", TESTS_HEIGHT);
            for &frame in &self.harms {
                pen.mark(frame, lane.shrink(1.0), color_of(Effect::Hurts));
            }
        }
        for watched in &view.studies.watched {
            draw_plot(&mut pen, view, watched);
        }
        for (name, button) in Buttons::all().iter_names().filter(|_| shows_input) {
            let lane = pen.next_lane(name, BUTTON_HEIGHT);
            for (frame, _) in axis
                .stretch_starts()
                .zip(&self.buttons)
                .filter(|(_, held)| held.contains(button))
            {
                pen.mark(frame, lane.shrink(2.0), theme::PRESSED);
            }
        }
        for row in &self.tests {
            draw_tests(&mut pen, view, row);
        }
    }
}

fn draw_tests(pen: &mut Pen, view: &View, row: &Row) {
    let lane = pen.next_lane(&row.label, TESTS_HEIGHT);
    if !pen.marks.clip_rect().y_range().intersects(lane) {
        return;
    }
    let host = view.player.session.host();
    let tested = theme::color(view.player.microscope.style.color(&host.kinds, &row.kind)).gamma_multiply(0.7);
    let effect: Effect = host.effects.of_routine(&row.label);
    for (frame, mark) in pen.axis.stretch_starts().zip(&row.marks) {
        match mark {
            Some(true) => pen.mark(frame, lane.shrink(1.0), color_of(effect)),
            Some(false) => pen.mark(frame, lane.shrink(5.0), tested),
            None => {}
        }
    }
}

/// Each plot is scaled to the values that are in view.
fn draw_plot(pen: &mut Pen, view: &View, watched: &Watched) {
    let mut samples: Vec<(u64, i32)> = Vec::new();
    if let Some(plot) = &view.studies.plot
        && let Some((_, values)) = plot.series.iter().find(|(known, _)| known.reads_as(watched))
    {
        let value_in = |frame: u64| values.get(frame.checked_sub(plot.first_frame)? as usize);
        samples.extend(
            pen.axis
                .stretch_starts()
                .filter_map(|frame| Some((frame, *value_in(frame)?))),
        );
    }
    let least = samples.iter().map(|&(_, value)| value).min().unwrap_or(0);
    let most = samples.iter().map(|&(_, value)| value).max().unwrap_or(0);
    let own_name = Some(watched.name.clone()).filter(|name| !name.is_empty());
    let name = own_name
        .or_else(|| view.player.label_at(watched.address))
        .unwrap_or_else(|| format!("${:04X}", watched.address));
    let lane = pen
        .next_lane(&format!("{name}\n{least} to {most}"), PLOT_HEIGHT)
        .shrink(3.0);
    let point = |&(frame, value): &(u64, i32)| {
        let share = (value - least) as f32 / (most - least).max(1) as f32;
        pos2(pen.axis.span(frame).center(), lane.max - share * lane.span())
    };
    let points: Vec<Pos2> = samples.iter().map(point).collect();
    pen.marks.add(Shape::line(points, Stroke::new(1.5, theme::WARNING)));
}
