//! The levels of the take as a map, which the wheel zooms and a click seeks in.

use egui::emath::TSTransform;
use egui::{Color32, Pos2, Rect, Response, Sense, Stroke, TextureHandle, Ui, Vec2, WidgetInfo, WidgetType, pos2, vec2};
use hitscope_workbench::map::LevelMap;

use super::Panel;
use crate::action::Action;
use crate::command::{Aim, Command};
use crate::marks::area;
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, if_outdated, texture};

/// Every graphics card takes a texture of this size.
const PIECE: usize = 2048;

#[derive(Default)]
pub struct MapPanel {
    /// The picture in pieces, and the number of answers when they were cut.
    pieces: Option<(u64, Vec<(Rect, TextureHandle)>)>,
    /// From the map's pixels to points from the panel's corner. `None` fits the whole map in.
    lens: Option<TSTransform>,
}

fn pieces_of(ui: &Ui, map: &LevelMap) -> Vec<(Rect, TextureHandle)> {
    let picture = &map.picture;
    let mut pieces = Vec::new();
    for y in (0..picture.height).step_by(PIECE) {
        for x in (0..picture.width).step_by(PIECE) {
            let part = hitscope_collide::Rect {
                x: x as i32,
                y: y as i32,
                w: PIECE.min(picture.width - x) as i32,
                h: PIECE.min(picture.height - y) as i32,
            };
            pieces.push((area(part), texture(ui, &picture.cropped(part))));
        }
    }
    pieces
}

impl Panel for MapPanel {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            action_button(ui, view, Action::Map, commands);
            let Some(map) = &view.studies.map else {
                ui.label("It shows each room with its terrain, your path, harms in red and near misses in yellow.");
                return;
            };
            action_button(ui, view, Action::ExportMap, commands);
            if ui.button("Whole map").clicked() {
                self.lens = None;
            }
            ui.weak("The wheel zooms, dragging pans, and a click goes there.");
            if_outdated(ui, view, map);
            for note in &map.answer.notes {
                ui.colored_label(theme::WARNING, note);
            }
        });
        if let Some(map) = &view.studies.map {
            self.pieces.take_if(|(answers, _)| *answers != view.studies.answers);
            self.picture(ui, view, &map.answer, commands);
        }
    }
}

impl MapPanel {
    fn picture(&mut self, ui: &mut Ui, view: &View, map: &LevelMap, commands: &mut Vec<Command>) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Level map"));
        let size = vec2(map.picture.width as f32, map.picture.height as f32);
        let to_screen = TSTransform::from_translation(rect.min.to_vec2()) * self.move_lens(ui, &response, size);
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 0.0, theme::STAGE);
        let answers = view.studies.answers;
        let (_, pieces) = self.pieces.get_or_insert_with(|| (answers, pieces_of(ui, map)));
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        for (part, texture) in pieces {
            painter.image(texture.id(), to_screen * *part, whole, Color32::WHITE);
        }
        if let Some([x, y]) = map.place_at(view.viewed_frame()) {
            painter.circle(
                to_screen * pos2(x as f32, y as f32),
                5.0,
                theme::ACCENT,
                Stroke::new(1.5, Color32::BLACK),
            );
        }
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let point = to_screen.inverse() * at;
            let frame = map.frame_at([point.x as i32, point.y as i32]);
            let is_goal = view.desk.aim == Some(Aim::Goal);
            commands.extend(frame.map(if is_goal { Command::MarkGoalAt } else { Command::GoTo }));
        }
    }

    fn move_lens(&mut self, ui: &Ui, response: &Response, map_size: Vec2) -> TSTransform {
        let fitting = (response.rect.size() / map_size).min_elem().max(0.001);
        let mut lens = self.lens.unwrap_or(TSTransform::from_scaling(fitting));
        let wheel = ui.input(|input| input.smooth_scroll_delta.y);
        if let Some(at) = response.hover_pos().filter(|_| wheel != 0.0) {
            let pointer = at - response.rect.min;
            let scaling = (lens.scaling * (wheel / 200.0).exp()).clamp(fitting.min(1.0), 8.0);
            lens.translation = pointer - (pointer - lens.translation) * scaling / lens.scaling;
            lens.scaling = scaling;
            self.lens = Some(lens);
        }
        if response.dragged() {
            lens.translation += response.drag_delta();
            self.lens = Some(lens);
        }
        lens
    }
}
