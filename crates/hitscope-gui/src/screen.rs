//! The picture, with the overlay drawn over it at the window's resolution.

use egui::{
    Align2, CentralPanel, Color32, FontId, Frame, Mesh, Painter, PointerButton, Pos2, Rect, Response, Sense, Shape,
    Stroke, StrokeKind, Ui, Vec2, emath::RectTransform, pos2, vec2,
};
use hitscope_collide::Geometry;
use hitscope_core::Ports;
use hitscope_overlay::{GLYPH, Mark};
use hitscope_runtime::{Mouse, Severity};

use crate::App;
use crate::panels::Tab;
use crate::theme::{self, color};

const SIZE: Vec2 = vec2(256.0, 240.0);

fn area(rect: hitscope_collide::Rect) -> Rect {
    Rect::from_min_size(pos2(rect.x as f32, rect.y as f32), vec2(rect.w as f32, rect.h as f32))
}

fn pixel_centre([x, y]: [i32; 2]) -> Pos2 {
    pos2(x as f32 + 0.5, y as f32 + 0.5)
}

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
        let target = Rect::from_min_size((target.min * pixels_per_point).round() / pixels_per_point, target.size());
        RectTransform::from_to(Rect::from_center_size(camera.centre.into(), shown / camera.zoom), target)
    }

    pub(crate) fn screen(&mut self, ui: &mut Ui) {
        CentralPanel::no_frame().frame(Frame::NONE.fill(theme::STAGE)).show(ui, |ui| {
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
            microscope.display_list(&host).iter().for_each(|mark| paint(&painter, view, mark));
            if let Some(inspection) = microscope.inspect(&host).filter(|_| microscope.overlay) {
                let ring = view.transform_rect(area(inspection.shape.geometry.bounds())).expand(4.0);
                painter.rect_stroke(ring, 4.0, Stroke::new(1.5, theme::ACCENT), StrokeKind::Outside);
                if let Some((test, gap)) = inspection.tests.first() {
                    let text = if test.hit { "hit".to_owned() } else { format!("gap {gap} px") };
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
            self.player.microscope.zoom_by((ui.input(|input| input.smooth_scroll_delta.y) / 200.0).exp());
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
    painter.rect_filled(rect.expand2(vec2(7.0, 4.0)), 5.0, Color32::from_rgba_unmultiplied(22, 27, 36, 230));
    painter.galley(rect.min, galley, color);
    rect.height()
}

fn paint(painter: &Painter, view: RectTransform, mark: &Mark) {
    let pixel = view.scale().y;
    let pen = |outline| Stroke::new(pixel.clamp(1.0, 2.0), color(outline));
    let oval = |bounds: hitscope_collide::Rect, outline, fill| {
        let rect = view.transform_rect(area(bounds));
        painter.extend([
            Shape::ellipse_filled(rect.center(), rect.size() / 2.0, color(fill)),
            Shape::ellipse_stroke(rect.center(), rect.size() / 2.0, pen(outline)),
        ]);
    };
    match *mark {
        Mark::Shape { ref geometry, outline, fill } => match geometry {
            Geometry::Box(rect) | Geometry::Tile(rect) => {
                _ = painter.rect(view.transform_rect(area(*rect)), 0.0, color(fill), pen(outline), StrokeKind::Inside)
            }
            Geometry::Point(at) => {
                if fill[3] > 0 {
                    painter.circle(
                        view * pixel_centre(*at),
                        pixel + 4.0,
                        color(fill),
                        Stroke::new(1.0, color(outline)),
                    );
                }
                painter.rect_filled(view.transform_rect(area(geometry.bounds())), 0.0, color(outline));
            }
            Geometry::Line(ends) => {
                _ = painter
                    .line_segment(ends.map(|end| view * pixel_centre(end)), Stroke::new(pixel.max(1.0), color(outline)))
            }
            Geometry::Circle { .. } => oval(geometry.bounds(), outline, fill),
            Geometry::Polygon(corners) => {
                _ = painter.add(Shape::convex_polygon(
                    corners.iter().map(|&corner| view * pixel_centre(corner)).collect(),
                    color(fill),
                    pen(outline),
                ))
            }
        },
        Mark::Ellipse { corners, outline, fill } => {
            oval(hitscope_collide::Rect::around(corners).unwrap_or_default(), outline, fill)
        }
        Mark::Link { ends, color: link } => {
            _ = painter.line_segment(ends.map(|end| view * Pos2::from(end)), Stroke::new(1.2, color(link)))
        }
        Mark::Text { at: [x, y], ref text, color: ink, background } => {
            // Whole sizes, so that a zoom does not fill the font's atlas.
            let galley = painter.layout_no_wrap(
                text.clone(),
                FontId::monospace((GLYPH[1] as f32 * 0.9 * pixel).round().clamp(4.0, 96.0)),
                color(ink),
            );
            let corner = view * pos2(x as f32, y as f32);
            painter.rect_filled(Rect::from_min_size(corner, galley.size()), 0.0, color(background));
            painter.galley(corner, galley, color(ink));
        }
        Mark::Image { at: [left, top], width, ref pixels } => {
            let mut mesh = Mesh::default();
            for (row, y) in pixels.chunks(width.max(1)).zip(top..240) {
                row.chunk_by(|a, b| a == b).fold(left, |x, run| {
                    mesh.add_colored_rect(
                        view.transform_rect(area(hitscope_collide::Rect { x, y, w: run.len() as i32, h: 1 })),
                        color(run[0]),
                    );
                    x + run.len() as i32
                });
            }
            painter.add(mesh);
        }
    }
}
