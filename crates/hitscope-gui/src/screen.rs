//! The picture in the window: its scale, the mouse on it, and messages over it.

use egui::{
    Align2, CentralPanel, Color32, FontId, Frame, Painter, PointerButton, Pos2, Rect, Response, Sense, Stroke,
    StrokeKind, Ui, Vec2, emath::RectTransform, vec2,
};
use hitscope_core::Ports;
use hitscope_runtime::{Mouse, Severity};

use crate::App;
use crate::marks::{area, paint};
use crate::panels::Tab;
use crate::theme;

const SIZE: Vec2 = vec2(256.0, 240.0);

impl App {
    /// From the picture's pixels to the window's points.
    fn view(&self, stage: Rect, pixels_per_point: f32) -> RectTransform {
        let (settings, camera) = (&self.settings, self.player.microscope.camera);
        let shown = SIZE - vec2(0.0, if settings.crop_overscan { 16.0 } else { 0.0 });
        let stretched = shown * vec2(if settings.television_aspect { 8.0 / 7.0 } else { 1.0 }, 1.0);
        let mut scale = (stage.size() / stretched).min_elem().max(0.01);
        if settings.integer_scale {
            scale = (scale * pixels_per_point).floor().max(1.0) / pixels_per_point;
        }
        let target = Rect::from_center_size(stage.center(), stretched * scale);
        let target = Rect::from_min_size(
            (target.min * pixels_per_point).round() / pixels_per_point,
            target.size(),
        );
        RectTransform::from_to(
            Rect::from_center_size(camera.centre.into(), shown / camera.zoom),
            target,
        )
    }

    pub(crate) fn screen(&mut self, ui: &mut Ui) {
        CentralPanel::no_frame()
            .frame(Frame::NONE.fill(theme::STAGE))
            .show(ui, |ui| {
                let stage = ui.max_rect();
                let view = self.view(stage, ui.pixels_per_point());
                let response = ui.interact(*view.to(), ui.id().with("picture"), Sense::CLICK | Sense::DRAG);
                response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, "Game picture"));
                self.take_mouse(ui, &response, view);

                let painter = ui.painter_at(*view.to());
                let source = Rect::from_min_max(
                    (view.from().min.to_vec2() / SIZE).to_pos2(),
                    (view.from().max.to_vec2() / SIZE).to_pos2(),
                );
                painter.image(self.picture, *view.to(), source, Color32::WHITE);
                let (host, microscope) = (self.player.session.host(), &self.player.microscope);
                microscope
                    .display_list(&host)
                    .iter()
                    .for_each(|mark| paint(&painter, view, mark));
                if let Some(inspection) = microscope.inspect(&host).filter(|_| microscope.overlay) {
                    let ring = view
                        .transform_rect(area(inspection.shape.geometry.bounds()))
                        .expand(4.0);
                    painter.rect_stroke(ring, 4.0, Stroke::new(1.5, theme::ACCENT), StrokeKind::Outside);
                    if let Some((test, gap)) = inspection.tests.first() {
                        let text = if test.hit {
                            "hit".to_owned()
                        } else {
                            format!("gap {gap} px")
                        };
                        label(
                            &painter,
                            ring.center_top() - vec2(0.0, 8.0),
                            Align2::CENTER_BOTTOM,
                            &text,
                            theme::ACCENT,
                            f32::INFINITY,
                        );
                    }
                }
                let mut corner = stage.left_bottom() + vec2(14.0, -12.0);
                for (message, _) in self.toasts.iter().rev() {
                    corner.y -= label(
                        ui.painter(),
                        corner,
                        Align2::LEFT_BOTTOM,
                        &message.text,
                        severity_color(message.severity),
                        stage.width() - 28.0,
                    ) + 12.0;
                }
            });
    }

    fn take_mouse(&mut self, ui: &Ui, response: &Response, view: RectTransform) {
        let pixel_at = |position: Pos2| <[f32; 2]>::from(view.inverse() * position).map(|at| at.floor() as i32);
        let [x, y] = response.hover_pos().map_or([-1, -1], pixel_at);
        let buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle]
            .map(|button| response.hovered() && ui.input(|input| input.pointer.button_down(button)));
        self.player.session.host_mut().mouse = Mouse { x, y, buttons };
        if response.hovered() {
            self.player
                .microscope
                .zoom_by((ui.input(|input| input.smooth_scroll_delta.y) / 200.0).exp());
        }
        if self.settings.ports == Ports::Zapper && !self.player.paused {
            return;
        }
        if response.clicked() || response.drag_started() {
            let pressed = ui.input(|input| input.pointer.press_origin()).map_or([x, y], pixel_at);
            self.player.microscope.pick(&self.player.session.host(), pressed);
            self.drag_rest = Vec2::ZERO;
        }
        if response.clicked() {
            self.panels.pick_sprite(&self.player.session.host().console, [x, y]);
            if self.player.microscope.chosen.is_some() && !self.panels.is_showing(Tab::Video) {
                self.panels.show(Tab::Inspect);
            }
        }
        if response.dragged() {
            self.drag_rest += response.drag_delta() / view.scale();
            let whole = self.drag_rest.round();
            if whole != Vec2::ZERO {
                self.drag_rest -= whole;
                self.player.drag([whole.x as i32, whole.y as i32]);
            }
        }
    }
}

pub(crate) fn severity_color(severity: Severity) -> Color32 {
    match severity {
        Severity::Output => Color32::LIGHT_GRAY,
        Severity::Notice => Color32::WHITE,
        Severity::Warning => theme::WARNING,
        Severity::Error => theme::ERROR,
    }
}

/// Text on a dark plate. Returns its height.
fn label(painter: &Painter, at: Pos2, anchor: Align2, text: &str, color: Color32, width: f32) -> f32 {
    let galley = painter.layout(text.to_owned(), FontId::proportional(14.0), color, width);
    let rect = anchor.anchor_size(at, galley.size());
    painter.rect_filled(
        rect.expand2(vec2(7.0, 4.0)),
        5.0,
        Color32::from_rgba_unmultiplied(22, 27, 36, 230),
    );
    painter.galley(rect.min, galley, color);
    rect.height()
}
