//! One row for each routine or pair, and a mark on each frame that tested it.

use egui::{Align2, Color32, FontId, Panel, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use crate::actions::Action;
use crate::{App, theme};

const LABELS: f32 = 150.0;
const COLUMN: f32 = 6.0;
const ROW: f32 = 16.0;

impl App {
    pub(crate) fn timeline_panel(&mut self, ui: &mut Ui) {
        if !self.panels.timeline && !self.panels.open {
            return;
        }
        Panel::bottom("timeline")
            .resizable(true)
            .default_size(140.0)
            .min_size(70.0)
            .show(ui, |ui| {
                ui.add_space(4.0);
                ui.horizontal(|ui| {
                    let pause = if self.player.paused { "▶" } else { "⏸" };
                    for (symbol, action) in [
                        ("⏮", Action::StepBack),
                        (pause, Action::Pause),
                        ("⏭", Action::StepForward),
                        ("Last hit", Action::LastHit),
                        ("GIF", Action::ExportGif),
                    ] {
                        if ui.button(symbol).on_hover_text(action.label_and_key().0).clicked() {
                            self.perform(action);
                            ui.ctx().request_repaint();
                        }
                    }
                    ui.checkbox(&mut self.panels.by_pair, "A row for each pair");
                    let (reach, mut frame) = (self.player.session.reach(), self.player.shown_frame());
                    ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(20.0);
                    let slider =
                        egui::Slider::new(&mut frame, reach.start..=reach.end.saturating_sub(1).max(reach.start))
                            .show_value(false);
                    if ui.add(slider.clamping(egui::SliderClamping::Never)).changed() {
                        self.go_to(frame);
                    }
                });
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.timeline_rows(ui));
            });
    }

    fn timeline_rows(&mut self, ui: &mut Ui) {
        let (shown, columns) = (
            self.player.shown_frame(),
            ((ui.available_width() - LABELS) / COLUMN).max(8.0) as u64,
        );
        let end = &mut self.panels.timeline_end;
        *end = (*end).clamp(shown + 2, shown + columns - 2).max(columns);
        let frames = *end - columns..*end;
        let rows = self.player.timeline.rows(frames.clone(), self.panels.by_pair);
        let (rect, response) = ui.allocate_exact_size(
            vec2(
                ui.available_width(),
                (rows.len() as f32 * ROW).max(ui.available_height()),
            ),
            Sense::CLICK,
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Tests by frame"));
        let (painter, host) = (ui.painter_at(rect), self.player.session.host());
        let left_of = |frame: u64| rect.left() + LABELS + (frame - frames.start) as f32 * COLUMN;
        let column = |frame: u64| Rect::from_x_y_ranges(left_of(frame)..=left_of(frame) + COLUMN - 1.0, rect.y_range());
        painter.rect_filled(
            rect.with_min_x(rect.left() + LABELS),
            0.0,
            ui.visuals().extreme_bg_color,
        );
        frames
            .clone()
            .filter(|&frame| self.player.timeline.lagged(frame))
            .for_each(|frame| _ = painter.rect_filled(column(frame), 0.0, theme::ERROR.gamma_multiply(0.2)));
        // The lit column is the frame whose tests the picture shows.
        let lit = host
            .recorder
            .scene
            .tests
            .first()
            .map_or(shown.saturating_sub(1), |test| test.frame);
        if frames.contains(&lit) {
            painter.rect_filled(column(lit).expand(1.0), 0.0, theme::ACCENT.gamma_multiply(0.45));
        }
        for (index, row) in rows.iter().enumerate() {
            let top = rect.top() + index as f32 * ROW;
            if !ui.is_rect_visible(Rect::from_x_y_ranges(rect.x_range(), top..=top + ROW)) {
                continue;
            }
            let color = theme::color(self.player.microscope.style.color(&host.kinds, &row.kind));
            let names = painter.with_clip_rect(rect.with_max_x(rect.left() + LABELS - 4.0));
            names.text(
                pos2(rect.left(), top + ROW / 2.0),
                Align2::LEFT_CENTER,
                &row.label,
                FontId::proportional(12.0),
                Color32::LIGHT_GRAY,
            );
            for (frame, hit) in frames
                .clone()
                .zip(&row.marks)
                .filter_map(|(frame, mark)| Some((frame, (*mark)?)))
            {
                let (inset, color) = if hit {
                    (1.0, theme::HIT)
                } else {
                    (4.5, color.gamma_multiply(0.8))
                };
                painter.rect_filled(
                    Rect::from_x_y_ranges(column(frame).x_range(), top + inset..=top + ROW - inset),
                    0.0,
                    color,
                );
            }
        }
        drop(host);
        if let Some(at) = response
            .interact_pointer_pos()
            .filter(|at| response.clicked() && at.x >= rect.left() + LABELS)
        {
            self.player
                .show_tests_of(frames.start + ((at.x - rect.left() - LABELS) / COLUMN) as u64);
        }
    }
}
