//! Sprites and nametables.

use egui::{Image, Rect, RichText, Sense, Stroke, StrokeKind, TextureHandle, Ui, vec2};
use hitscope_core::Console;
use hitscope_runtime::debugger::sprite_writers;
use hitscope_runtime::viewers::{SHEET_CELL, SHEET_COLUMNS, nametables, sprite_sheet};

use super::{Panels, heading, texture};
use crate::{App, theme};

#[derive(Default)]
pub struct State {
    sprite: Option<u8>,
    writers: Option<[Option<u16>; 4]>,
    /// With the CPU cycle that they were drawn at.
    pictures: Option<(u64, [TextureHandle; 2])>,
}

impl Panels {
    pub fn pick_sprite(&mut self, console: &Console, [x, y]: [i32; 2]) {
        let covers = |&index: &u8| {
            let sprite = console.sprite(index);
            (0..8).contains(&(x - i32::from(sprite.x)))
                && (0..sprite.height.into()).contains(&(y - i32::from(sprite.y)))
        };
        (self.video.sprite, self.video.writers) = ((0..64).find(covers), None);
    }
}

impl App {
    pub(super) fn video_tab(&mut self, ui: &mut Ui) {
        let (state, session) = (&mut self.panels.video, &mut self.player.session);
        let (cycle, paused) = (session.host().console.cycle(), self.player.paused);
        // A few times a second is enough while the game runs.
        state
            .pictures
            .take_if(|(drawn, _)| drawn.abs_diff(cycle) > if paused { 0 } else { 170_000 });
        let (_, [sprites, screens]) = state.pictures.get_or_insert_with(|| {
            let host = &mut *session.host_mut();
            (
                cycle,
                [sprite_sheet(host), nametables(host)].map(|canvas| texture(ui, &canvas)),
            )
        });
        let (sprites, screens, width) = (sprites.clone(), screens.clone(), ui.available_width());
        ui.weak("Click a sprite, here or in the picture, to see which code wrote it.");
        let response = ui.add(
            Image::new(&sprites)
                .fit_to_exact_size(vec2(width, f32::INFINITY))
                .sense(Sense::CLICK)
                .alt_text("Sprites"),
        );
        let cell = vec2(SHEET_CELL[0] as f32, SHEET_CELL[1] as f32) * response.rect.width() / sprites.size_vec2().x;
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let place = (at - response.rect.min) / cell;
            (state.sprite, state.writers) = (
                Some((place.y as usize * SHEET_COLUMNS + place.x as usize).min(63) as u8),
                None,
            );
        }
        if let Some(index) = state.sprite {
            let corner = response.rect.min
                + vec2(
                    (usize::from(index) % SHEET_COLUMNS) as f32,
                    (usize::from(index) / SHEET_COLUMNS) as f32,
                ) * cell;
            ui.painter().rect_stroke(
                Rect::from_min_size(corner, cell),
                2.0,
                Stroke::new(2.0, theme::ACCENT),
                StrokeKind::Inside,
            );
            let sprite = session.host().console.sprite(index);
            ui.label(format!(
                "Sprite {index} at {},{}: tile ${:02X}, attributes ${:02X}",
                sprite.x, sprite.y, sprite.tile, sprite.attributes
            ));
            let writers = *state
                .writers
                .get_or_insert_with(|| sprite_writers(&session.replay_of_last(60), &session.host().console, index));
            ui.horizontal_wrapped(|ui| {
                ui.label("Written by");
                for (byte, pc) in ["y", "tile", "attributes", "x"]
                    .into_iter()
                    .zip(writers)
                    .filter_map(|(byte, pc)| Some((byte, pc?)))
                {
                    if ui.link(RichText::new(format!("{byte} ${pc:04X}"))).clicked() {
                        self.show_code(pc, None);
                    }
                }
            });
        }
        heading(ui, "Nametables");
        ui.add(Image::new(&screens).fit_to_exact_size(vec2(width, f32::INFINITY)));
    }
}
