//! The piano roll. It scrolls by whole rows, as a position in points is too coarse for a long take.

use std::ops::Range;

use egui::{
    Align2, Color32, FontId, Painter, PointerButton, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, WidgetInfo,
    WidgetType, pos2, vec2,
};
use hitscope_analysis::trials::Variation;
use hitscope_collide::Effect;
use hitscope_core::Ports;
use hitscope_runtime::player::Player;
use hitscope_runtime::timeline::Summary;

use super::selection::{Column, Selection};
use crate::command::Command;
use crate::theme;
use crate::view::View;
use crate::widgets::color_of;

const ROW: f32 = 16.0;
const NUMBERS: f32 = 62.0;
const CELL: f32 = 16.0;
const PAD_GAP: f32 = 6.0;
const SCROLL_BAR: f32 = 12.0;
/// Objects that are further apart are not worth a remark.
const WIDEST_GAP: i32 = 64;
/// Blank rows after the take's end, to paint on.
const SPARE_ROWS: u64 = 60;

pub fn last_row(player: &Player) -> u64 {
    player.session.input_end() + SPARE_ROWS
}

/// What a drag of the mouse does.
enum Drag {
    Select,
    Paint {
        column: Column,
        is_down: bool,
        last_row: u64,
    },
    Scroll,
}

#[derive(Default)]
pub struct Roll {
    pub shows_all_pads: bool,
    /// The first row on screen, with the part of a row that the wheel has turned.
    top: f64,
    to_reveal: Option<u64>,
    /// The frame that was on screen in the last turn.
    followed: Option<u64>,
    drag: Option<Drag>,
}

/// Where the rows and columns are on screen.
struct Grid {
    body: Rect,
    rows: Range<u64>,
    columns: usize,
}

impl Grid {
    fn row_rect(&self, row: u64) -> Rect {
        let top = self.body.top() + (row - self.rows.start) as f32 * ROW;
        Rect::from_x_y_ranges(self.body.x_range(), top..=top + ROW)
    }

    fn left_of(&self, column: Column) -> f32 {
        self.body.left() + NUMBERS + column.0 as f32 * CELL + column.pad() as f32 * PAD_GAP
    }

    fn cell(&self, row: u64, column: Column) -> Rect {
        Rect::from_min_size(pos2(self.left_of(column), self.row_rect(row).top()), vec2(CELL, ROW))
    }

    fn row_at(&self, at: Pos2) -> u64 {
        self.rows
            .start
            .saturating_add_signed(((at.y - self.body.top()) / ROW).floor() as i64)
    }

    fn column_at(&self, at: Pos2) -> Option<Column> {
        (0..self.columns)
            .map(Column)
            .find(|&column| (0.0..CELL).contains(&(at.x - self.left_of(column))))
    }
}

fn write(painter: &Painter, at: Pos2, anchor: Align2, text: &str, color: Color32) -> Rect {
    painter.text(at, anchor, text, FontId::monospace(12.0), color)
}

impl Roll {
    pub fn reveal(&mut self, row: u64) {
        self.to_reveal = Some(row);
    }

    pub fn pads(&self, player: &Player) -> usize {
        match player.session.host().console.ports() {
            _ if !self.shows_all_pads => 1,
            Ports::FourScore => 4,
            _ => 2,
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &View,
        selection: &mut Selection,
        has_keyboard: bool,
        commands: &mut Vec<Command>,
    ) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Piano roll"));
        let body = Rect::from_min_max(rect.min + vec2(0.0, ROW), rect.max - vec2(SCROLL_BAR, 0.0));
        let visible = (body.height() / ROW).max(1.0) as u64;
        let all = view.player.session.reach().start..last_row(view.player) + 1;
        self.scroll(ui, view, &response, &all, visible);
        let top = self.top as u64;
        let grid = Grid {
            body,
            rows: top..all.end.min(top + visible),
            columns: self.pads(view.player) * 8,
        };
        self.take_mouse(ui, view, &response, &grid, selection, commands);

        let painter = ui.painter_at(rect);
        painter.rect_filled(body, 0.0, ui.visuals().extreme_bg_color);
        header(&painter, &grid);
        for row in grid.rows.clone() {
            draw_row(&painter, view, &grid, row, selection.rows().contains(&row));
        }
        frame_windows(&painter, view, &grid);
        if grid.rows.contains(&selection.row) && selection.column.0 < grid.columns {
            let color = if has_keyboard { Color32::WHITE } else { Color32::GRAY };
            let cursor = grid.cell(selection.row, selection.column);
            painter.rect_stroke(cursor, 2.0, Stroke::new(1.5, color), StrokeKind::Inside);
        }
        let share = (top - all.start) as f32 / (all.end - all.start).saturating_sub(visible).max(1) as f32;
        let thumb = pos2(body.right() + 3.0, body.top() + share * (body.height() - 2.0 * ROW));
        painter.rect_filled(
            Rect::from_min_size(thumb, vec2(SCROLL_BAR - 4.0, 2.0 * ROW)),
            3.0,
            Color32::GRAY,
        );
    }

    fn scroll(&mut self, ui: &Ui, view: &View, response: &Response, all: &Range<u64>, visible: u64) {
        let viewed = view.viewed_frame();
        if self.followed.replace(viewed) != Some(viewed) && self.drag.is_none() {
            self.to_reveal = self.to_reveal.or(Some(viewed));
        }
        if let Some(row) = self.to_reveal.take() {
            let margin = (visible / 4) as f64;
            let nearest = self
                .top
                .clamp(row as f64 + 1.0 + margin - visible as f64, row as f64 - margin);
            let is_far = (nearest - self.top).abs() > visible as f64;
            self.top = if is_far {
                row as f64 - (visible / 2) as f64
            } else {
                nearest
            };
        }
        if response.hovered() {
            self.top -= f64::from(ui.input(|input| input.smooth_scroll_delta.y) / ROW);
        }
        let last_top = all.end.saturating_sub(visible).max(all.start) as f64;
        if let (Some(Drag::Scroll), Some(at)) = (&self.drag, response.interact_pointer_pos()) {
            let share = (at.y - response.rect.top() - 2.0 * ROW) / (response.rect.height() - 3.0 * ROW).max(1.0);
            self.top = all.start as f64 + f64::from(share) * (last_top - all.start as f64);
        }
        self.top = self.top.clamp(all.start as f64, last_top);
    }

    fn take_mouse(
        &mut self,
        ui: &Ui,
        view: &View,
        response: &Response,
        grid: &Grid,
        selection: &mut Selection,
        commands: &mut Vec<Command>,
    ) {
        let Some(at) = response.interact_pointer_pos() else {
            self.drag = None;
            return;
        };
        let row = grid
            .row_at(at)
            .clamp(view.player.session.reach().start, last_row(view.player));
        let is_pressed = |button| ui.input(|input| input.pointer.button_pressed(button));
        let extends = ui.input(|input| input.modifiers.shift);
        if is_pressed(PointerButton::Secondary) {
            selection.move_to(row, extends);
            selection.column = grid.column_at(at).unwrap_or(selection.column);
        } else if is_pressed(PointerButton::Primary) && at.y >= grid.body.top() {
            self.drag = Some(if at.x > grid.body.right() {
                Drag::Scroll
            } else if let Some(column) = grid.column_at(at) {
                let is_down = !column.is_down(&view.player.session.take(), row);
                selection.move_to(row, false);
                selection.column = column;
                commands.push(column.paint(row..row + 1, is_down, false));
                Drag::Paint {
                    column,
                    is_down,
                    last_row: row,
                }
            } else {
                selection.move_to(row, extends);
                if !extends && at.x < grid.body.left() + NUMBERS {
                    self.followed = Some(row);
                    commands.push(Command::GoTo(row));
                }
                Drag::Select
            });
        }
        match &mut self.drag {
            Some(Drag::Select) => selection.move_to(row, true),
            Some(Drag::Paint {
                column,
                is_down,
                last_row,
            }) if *last_row != row => {
                commands.push(column.paint(row.min(*last_row)..row.max(*last_row) + 1, *is_down, true));
                *last_row = row;
            }
            _ => {}
        }
    }
}

fn header(painter: &Painter, grid: &Grid) {
    let y = grid.body.top() - ROW / 2.0;
    write(
        painter,
        pos2(grid.body.left() + NUMBERS - 6.0, y),
        Align2::RIGHT_CENTER,
        "frame",
        Color32::GRAY,
    );
    for column in (0..grid.columns).map(Column) {
        write(
            painter,
            pos2(grid.left_of(column) + CELL / 2.0, y),
            Align2::CENTER_CENTER,
            column.letter(),
            Color32::GRAY,
        );
    }
    write(
        painter,
        pos2(grid.left_of(Column(grid.columns)), y),
        Align2::LEFT_CENTER,
        "hits and gaps",
        Color32::GRAY,
    );
}

/// The gravest hit that the filters heed, or else the closest gap.
fn facts_of(player: &Player, summary: &Summary) -> Option<(String, Color32)> {
    let host = player.session.host();
    let heeded = summary.hits.iter().filter(|pair| player.microscope.heeds(&host, pair));
    match heeded.min_by_key(|pair| host.effects.of_routine(&pair.routine)) {
        Some(pair) => {
            let [first, second] = &pair.objects;
            Some((
                format!("{} × {}", first.kind, second.kind),
                color_of(host.effects.of_routine(&pair.routine)),
            ))
        }
        None if summary.hurt => Some(("hurt".into(), color_of(Effect::Hurts))),
        None => summary
            .closest_gap
            .filter(|&gap| gap <= WIDEST_GAP)
            .map(|gap| (format!("{gap} px"), Color32::GRAY)),
    }
}

fn draw_row(painter: &Painter, view: &View, grid: &Grid, row: u64, is_selected: bool) {
    let take = view.player.session.take();
    let rect = grid.row_rect(row);
    let summary = view.player.timeline.summary(row);
    let played = summary
        .as_ref()
        .map(|summary| if summary.lag { theme::LAG } else { theme::PLAYED });
    let selected = is_selected.then_some(theme::SELECTED);
    let viewed = (row == view.viewed_frame()).then(|| theme::ACCENT.gamma_multiply(0.35));
    for color in [played, selected, viewed].into_iter().flatten() {
        painter.rect_filled(rect.shrink2(vec2(0.0, 0.5)), 0.0, color);
    }
    let marker = take.markers.iter().find(|marker| marker.frame == row);
    let ink = match marker {
        Some(_) => theme::WARNING,
        None if row < take.end() => Color32::LIGHT_GRAY,
        None => Color32::DARK_GRAY,
    };
    write(
        painter,
        pos2(rect.left() + NUMBERS - 6.0, rect.center().y),
        Align2::RIGHT_CENTER,
        &row.to_string(),
        ink,
    );
    for column in (0..grid.columns).map(Column) {
        let cell = grid.cell(row, column);
        if column.is_down(&take, row) {
            painter.rect_filled(cell.shrink2(vec2(1.0, 0.0)), 0.0, theme::PRESSED);
            write(
                painter,
                cell.center(),
                Align2::CENTER_CENTER,
                column.letter(),
                Color32::WHITE,
            );
        } else {
            painter.circle_filled(cell.center(), 0.8, Color32::DARK_GRAY);
        }
    }

    let mut remarks = Vec::new();
    remarks.extend(marker.map(|marker| (format!("• {}", marker.note), theme::WARNING)));
    remarks.extend(take.input(row).restarts().then(|| ("reset".to_owned(), theme::ERROR)));
    remarks.extend(
        take.edits_in(row)
            .first()
            .map(|edit| (edit.change.noun().to_owned(), theme::WARNING)),
    );
    // A row tells what its picture shows, and that is the tests of an earlier frame.
    let delay = view.player.shown_frame().saturating_sub(view.player.tested_frame());
    let pictured = row
        .checked_sub(delay)
        .and_then(|frame| view.player.timeline.summary(frame));
    remarks.extend(pictured.and_then(|summary| facts_of(view.player, &summary)));
    let mut left = grid.left_of(Column(grid.columns));
    let painter = painter.with_clip_rect(rect);
    for (text, color) in remarks {
        left = write(&painter, pos2(left, rect.center().y), Align2::LEFT_CENTER, &text, color).right() + 6.0;
    }
}

/// A bar at the left of a press on the frames where it may start, and one at its right where it may end.
fn frame_windows(painter: &Painter, view: &View, grid: &Grid) {
    let current = view.studies.swept.as_ref().and_then(|swept| swept.current(view.player));
    let Some((swept, pad)) = current.and_then(|swept| Some((swept, swept.window_of?))) else {
        return;
    };
    for results in swept.results.iter().filter(|it| it.dimensions.len() == 1) {
        let (buttons, x) = match results.dimensions[0].variation {
            Variation::Move(buttons) => (buttons, 0.0),
            Variation::Release(buttons) => (buttons, CELL - 3.0),
            _ => continue,
        };
        let column = Column(pad * 8 + buttons.bits().leading_zeros() as usize);
        for row in results
            .window(0)
            .into_iter()
            .flatten()
            .filter(|row| grid.rows.contains(row))
        {
            let corner = grid.cell(row, column).min + vec2(x, 0.0);
            painter.rect_filled(Rect::from_min_size(corner, vec2(3.0, ROW)), 0.0, theme::HIT);
        }
    }
}
