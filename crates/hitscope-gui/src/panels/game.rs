//! The picture: its scale, the mouse on it, and what is drawn over it.

use egui::emath::RectTransform;
use egui::{
    Align2, Color32, ColorImage, FontId, Painter, PointerButton, Pos2, Rect, Response, Sense, Stroke, StrokeKind,
    TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, WidgetType, vec2,
};
use hitscope_core::Ports;
use hitscope_overlay::{Mark, terrain_marks};
use hitscope_runtime::Mouse;

use super::{Panel, practice};
use crate::action::Action;
use crate::command::{Command, Lens};
use crate::marks::{area, paint};
use crate::practice::Practice;
use crate::studies::Reason;
use crate::theme;
use crate::view::View;
use crate::widgets::{key_text, severity_color};

const SIZE: Vec2 = vec2(256.0, 240.0);
/// How much of each quarter of a line a picture tube leaves dark.
const SCANLINE_SHADE: [u8; 4] = [40, 0, 20, 150];

#[derive(Default)]
pub struct Screen {
    /// The part of a drag that is less than a pixel.
    drag_rest: Vec2,
    scanlines: Option<TextureHandle>,
}

/// From the picture's pixels to the window's points.
fn projection(view: &View, stage: Rect, pixels_per_point: f32) -> RectTransform {
    let settings = view.settings;
    let camera = view.player.microscope.camera;
    let shown = SIZE - vec2(0.0, if settings.crop_overscan { 16.0 } else { 0.0 });
    let stretched = shown * vec2(if settings.television_aspect { 8.0 / 7.0 } else { 1.0 }, 1.0);
    let mut scale = (stage.size() / stretched).min_elem().max(0.01);
    if settings.integer_scale {
        scale = (scale * pixels_per_point).floor().max(1.0) / pixels_per_point;
    }
    let centred = Rect::from_center_size(stage.center(), stretched * scale);
    let corner = (centred.min * pixels_per_point).round() / pixels_per_point;
    let source = Rect::from_center_size(camera.centre.into(), shown / camera.zoom);
    RectTransform::from_to(source, Rect::from_min_size(corner, centred.size()))
}

/// From the lowest: terrain, the probe's regions, the ghosts, the tests and the harm.
fn marks(view: &View) -> Vec<Mark> {
    let session = &view.player.session;
    let microscope = &view.player.microscope;
    let mut marks = Vec::new();
    if let Some(map) = view.studies.current_probe(view.player) {
        marks = map.marks();
    } else if microscope.overlay && !microscope.style.hidden_kinds.contains("terrain") {
        marks = terrain_marks(&session.terrain().unwrap_or_default());
    }
    let host = session.host();
    if let Some(named) = &view.studies.ghost {
        marks.extend(named.ghost.marks(view.player.shown_frame(), &host.console));
    }
    marks.extend(view.practice.iter().flat_map(|it| it.marks(view.player)));
    marks.extend(microscope.display_list(&host));
    if let Some(Reason::Harm(harm)) = view.studies.current_reason(view.player)
        && harm.picture == view.player.shown_frame()
    {
        marks.extend(harm.marks());
    }
    marks
}

fn ring_chosen_object(painter: &Painter, view: &View, projection: RectTransform) {
    let microscope = &view.player.microscope;
    let Some(inspection) = microscope
        .inspect(&view.player.session.host())
        .filter(|_| microscope.overlay)
    else {
        return;
    };
    let ring = projection
        .transform_rect(area(inspection.shape.geometry.bounds()))
        .expand(4.0);
    painter.rect_stroke(ring, 4.0, Stroke::new(1.5, theme::ACCENT), StrokeKind::Outside);
    if let Some((test, gap)) = inspection.tests.first() {
        let text = if test.hit {
            "hit".to_owned()
        } else {
            format!("gap {gap} px")
        };
        let above = ring.center_top() - vec2(0.0, 8.0);
        plate(
            painter,
            above,
            Align2::CENTER_BOTTOM,
            &text,
            theme::ACCENT,
            f32::INFINITY,
        );
    }
}

fn toasts(painter: &Painter, view: &View, stage: Rect) {
    let mut corner = stage.left_bottom() + vec2(14.0, -12.0);
    for toast in view.desk.toasts.iter().rev() {
        let color = severity_color(toast.message.severity);
        let height = plate(
            painter,
            corner,
            Align2::LEFT_BOTTOM,
            &toast.message.text,
            color,
            stage.width() - 28.0,
        );
        corner.y -= height + 12.0;
    }
}

/// What a click is awaited for, or how the last attempt went.
fn banner(ui: &Ui, view: &View, stage: Rect) {
    let (text, color) = match (view.desk.aim, view.practice) {
        (Some(aim), _) => (aim.prompt().to_owned(), theme::WARNING),
        (
            _,
            Some(Practice {
                drill,
                latest: Some(index),
                ..
            }),
        ) => (
            drill.account_of(*index),
            practice::color_of(drill.attempts[*index].ending),
        ),
        (_, Some(_)) => {
            let key = key_text(view, Action::Retry);
            (format!("Press {key} to start, and to retry."), Color32::WHITE)
        }
        _ => return,
    };
    let top = stage.center_top() + vec2(0.0, 12.0);
    plate(
        ui.painter(),
        top,
        Align2::CENTER_TOP,
        &text,
        color,
        stage.width() - 28.0,
    );
}

/// Text on a dark plate. Returns its height.
fn plate(painter: &Painter, at: Pos2, anchor: Align2, text: &str, color: Color32, width: f32) -> f32 {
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

impl Panel for Screen {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let stage = ui.max_rect();
        ui.painter().rect_filled(stage, 0.0, theme::STAGE);
        let projection = projection(view, stage, ui.pixels_per_point());
        let target = *projection.to();
        let response = ui.interact(target, ui.id().with("picture"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Game picture"));
        self.take_mouse(ui, view, &response, projection, commands);

        let painter = ui.painter_at(target);
        let pixels = *projection.from();
        let source = Rect::from_min_max(
            (pixels.min.to_vec2() / SIZE).to_pos2(),
            (pixels.max.to_vec2() / SIZE).to_pos2(),
        );
        painter.image(view.desk.picture, target, source, Color32::WHITE);
        if view.settings.scanlines {
            let shade = self.scanlines.get_or_insert_with(|| {
                let image = ColorImage::new([1, 4], SCANLINE_SHADE.map(Color32::from_black_alpha).to_vec());
                ui.ctx().load_texture("scanlines", image, TextureOptions::LINEAR_REPEAT)
            });
            painter.image(shade.id(), target, pixels, Color32::WHITE);
        }
        for mark in marks(view) {
            paint(&painter, projection, &mark);
        }
        ring_chosen_object(&painter, view, projection);
        toasts(ui.painter(), view, stage);
        banner(ui, view, stage);
    }
}

impl Screen {
    fn take_mouse(
        &mut self,
        ui: &Ui,
        view: &View,
        response: &Response,
        projection: RectTransform,
        commands: &mut Vec<Command>,
    ) {
        let pixel_at = |position: Pos2| <[f32; 2]>::from(projection.inverse() * position).map(|at| at.floor() as i32);
        let [x, y] = response.hover_pos().map_or([-1, -1], pixel_at);
        let is_down = |button| response.hovered() && ui.input(|input| input.pointer.button_down(button));
        let buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle].map(is_down);
        commands.push(Command::Point(Mouse { x, y, buttons }));

        let wheel = ui.input(|input| input.smooth_scroll_delta.y);
        if response.hovered() && wheel != 0.0 {
            commands.push(Command::Look(Lens::ZoomTo(
                view.player.microscope.target_zoom * (wheel / 200.0).exp(),
            )));
        }
        if view.player.session.host().console.ports() == Ports::Zapper && !view.player.paused {
            return;
        }
        if response.clicked() {
            commands.push(Command::Click(response.interact_pointer_pos().map_or([x, y], pixel_at)));
        }
        if response.secondary_clicked() && view.player.paused {
            commands.push(Command::Do(Action::Probe));
        }
        if response.drag_started() {
            let pressed = ui.input(|input| input.pointer.press_origin());
            commands.push(Command::Grab(pressed.map_or([x, y], pixel_at)));
            self.drag_rest = Vec2::ZERO;
        }
        if response.dragged() {
            self.drag_rest += response.drag_delta() / projection.scale();
            let whole = self.drag_rest.round();
            if whole != Vec2::ZERO {
                self.drag_rest -= whole;
                commands.push(Command::Drag([whole.x as i32, whole.y as i32]));
            }
        }
    }
}
