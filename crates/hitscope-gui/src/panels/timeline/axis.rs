//! Which frames the timeline shows, and where.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Rangef, Rect, Response, Stroke, Ui, pos2};

use crate::theme;
use crate::view::View;

/// The width of the lanes' names.
pub const LABELS: f32 = 150.0;
const WIDEST_FRAME: f64 = 40.0;
const LEAST_TICK_GAP: f64 = 70.0;

pub struct Zoom {
    first_frame: f64,
    points_a_frame: f64,
    /// The frame that was on screen in the last turn. While it stays, the user can look elsewhere.
    followed: Option<u64>,
}

impl Default for Zoom {
    fn default() -> Self {
        Self {
            first_frame: 0.0,
            points_a_frame: 6.0,
            followed: None,
        }
    }
}

fn take_length(view: &View) -> f64 {
    view.player.session.input_end().max(60) as f64
}

impl Zoom {
    pub fn show_all(&mut self, view: &View, width: f32) {
        self.first_frame = 0.0;
        self.points_a_frame = f64::from(width) / take_length(view);
    }

    pub fn follow(&mut self, view: &View, width: f32) {
        let width = f64::from(width);
        self.points_a_frame = self
            .points_a_frame
            .max((width / take_length(view)).min(6.0))
            .min(WIDEST_FRAME);
        let shown = width / self.points_a_frame;
        let viewed = view.viewed_frame();
        if self.followed.replace(viewed) != Some(viewed) {
            let nearest = self
                .first_frame
                .max(viewed as f64 + 2.0 - shown)
                .min(viewed as f64 - 2.0);
            let is_far = (nearest - self.first_frame).abs() > shown / 4.0;
            self.first_frame = if is_far { viewed as f64 - shown / 2.0 } else { nearest };
        }
        self.first_frame = self.first_frame.min(take_length(view) + 2.0 - shown).max(0.0);
    }

    pub fn pan(&mut self, points: f32) {
        self.first_frame += f64::from(points) / self.points_a_frame;
    }

    /// Where the plain wheel scrolls something else, it zooms only with Ctrl.
    pub fn take_wheel(&mut self, ui: &Ui, response: &Response, axis: &Axis, wheel_zooms: bool) {
        let Some(at) = response.hover_pos() else {
            return;
        };
        let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        let factor = pinch * if wheel_zooms { (wheel.y / 100.0).exp() } else { 1.0 };
        let from_left = at.x - axis.left;
        self.pan(from_left);
        self.points_a_frame = (self.points_a_frame * f64::from(factor)).min(WIDEST_FRAME);
        self.pan(-from_left - wheel.x);
    }

    pub fn axis(&self, rect: Rect) -> Axis {
        let left = rect.left() + LABELS;
        // A stretch is at least two points wide, and its length changes seldom.
        let stretch = ((2.0 / self.points_a_frame).ceil() as u64).next_power_of_two();
        let end = self.first_frame + f64::from((rect.right() - left).max(1.0)) / self.points_a_frame;
        let frames = self.first_frame as u64 / stretch * stretch..(end as u64 + 1).next_multiple_of(stretch);
        Axis {
            left,
            first_frame: self.first_frame,
            points_a_frame: self.points_a_frame,
            frames,
            stretch,
        }
    }
}

pub struct Axis {
    pub left: f32,
    first_frame: f64,
    points_a_frame: f64,
    pub frames: Range<u64>,
    /// This many frames share one mark.
    pub stretch: u64,
}

impl Axis {
    pub fn x_of(&self, frame: u64) -> f32 {
        self.left + ((frame as f64 - self.first_frame) * self.points_a_frame) as f32
    }

    pub fn frame_at(&self, x: f32) -> u64 {
        (self.first_frame + f64::from((x - self.left).max(0.0)) / self.points_a_frame) as u64
    }

    /// The room of a mark for the stretch that begins with `frame`.
    pub fn span(&self, frame: u64) -> Rangef {
        let gap = if self.points_a_frame >= 4.0 { 1.0 } else { 0.0 };
        Rangef::new(self.x_of(frame), self.x_of(frame + self.stretch) - gap)
    }

    pub fn stretch_starts(&self) -> impl Iterator<Item = u64> + use<> {
        self.frames.clone().step_by(self.stretch as usize)
    }

    pub fn draw_ruler(&self, painter: &Painter, view: &View) {
        let rect = painter.clip_rect().with_min_x(self.left);
        let painter = painter.with_clip_rect(rect);
        let band =
            |frames: Range<u64>| Rect::from_x_y_ranges(self.x_of(frames.start)..=self.x_of(frames.end), rect.y_range());
        painter.rect_filled(band(0..view.player.session.played()), 0.0, theme::PLAYED);
        if view.desk.clip_start.is_some() || view.desk.clip_last.is_some() {
            painter.rect_filled(band(view.clip()), 0.0, theme::SELECTED);
        }
        let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
        let step = steps
            .find(|&step| step as f64 * self.points_a_frame >= LEAST_TICK_GAP)
            .unwrap_or(u64::MAX);
        for frame in (self.frames.start / step * step..self.frames.end).step_by(step as usize) {
            let x = self.x_of(frame);
            painter.vline(x, rect.y_range(), Stroke::new(1.0, Color32::GRAY));
            let at = pos2(x + 3.0, rect.center().y);
            painter.text(
                at,
                Align2::LEFT_CENTER,
                frame,
                FontId::proportional(11.0),
                Color32::LIGHT_GRAY,
            );
        }
        for marker in &view.player.session.take().markers {
            painter.circle_filled(
                pos2(self.span(marker.frame).center(), rect.bottom() - 3.0),
                3.0,
                theme::WARNING,
            );
        }
        let viewed = self.span(view.viewed_frame());
        painter.rect_filled(
            Rect::from_x_y_ranges(viewed, rect.y_range()),
            0.0,
            theme::ACCENT.gamma_multiply(0.8),
        );
    }
}
