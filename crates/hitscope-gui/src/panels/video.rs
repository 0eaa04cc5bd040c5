//! Sprites, nametables and patterns.

use egui::{Image, Rect, Sense, Slider, Stroke, StrokeKind, TextureHandle, Ui, vec2};
use hitscope_runtime::debugger::sprite_writers;
use hitscope_runtime::viewers::{SHEET_CELL, SHEET_COLUMNS, patterns, screens, sprite_sheet};

use super::Panel;
use crate::command::{CodePlace, Command};
use crate::theme;
use crate::view::View;
use crate::widgets::{code_link, heading, texture};

/// While the game runs, the pictures are drawn a few times a second.
const STALE_CYCLES: u64 = 170_000;

struct Pictures {
    cycle: u64,
    sprites: TextureHandle,
    nametables: TextureHandle,
    patterns: TextureHandle,
}

#[derive(Default)]
pub struct Video {
    sprite: Option<u8>,
    /// The sprite that had been clicked in the picture when this panel last looked.
    clicked_in_picture: Option<u8>,
    writers: Option<[Option<u16>; 4]>,
    pictures: Option<Pictures>,
    pattern_palette: usize,
}

impl Panel for Video {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        if std::mem::replace(&mut self.clicked_in_picture, view.desk.sprite) != view.desk.sprite {
            self.choose(view.desk.sprite);
        }
        let host = view.player.session.host();
        let cycle = host.console.cycle();
        let allowed_age = if view.player.paused { 0 } else { STALE_CYCLES };
        self.pictures
            .take_if(|pictures| pictures.cycle.abs_diff(cycle) > allowed_age);
        let pictures = self.pictures.get_or_insert_with(|| Pictures {
            cycle,
            sprites: texture(ui, &sprite_sheet(&host)),
            nametables: texture(ui, &screens(&host, view.ppu)),
            patterns: texture(ui, &patterns(&host, self.pattern_palette)),
        });
        let sprites = pictures.sprites.clone();
        let nametables = pictures.nametables.clone();
        let patterns = pictures.patterns.clone();

        ui.weak("Click a sprite, here or in the picture, to see which code wrote it.");
        self.sheet(ui, &sprites);
        if let Some(index) = self.sprite {
            self.details(ui, view, index, commands);
        }
        heading(ui, "Nametables");
        ui.add(Image::new(&nametables).fit_to_exact_size(vec2(ui.available_width(), f32::INFINITY)));
        heading(ui, "Patterns");
        self.pattern_tables(ui, &patterns);
    }
}

impl Video {
    fn pattern_tables(&mut self, ui: &mut Ui, patterns: &TextureHandle) {
        let palette = Slider::new(&mut self.pattern_palette, 0..=7).text("palette");
        if ui.add(palette).changed() {
            self.pictures = None;
        }
        let image = Image::new(patterns).fit_to_exact_size(vec2(ui.available_width(), f32::INFINITY));
        let response = ui.add(image.alt_text("Pattern tables"));
        if let Some(at) = response.hover_pos() {
            let cell = (at - response.rect.min) / (response.rect.width() / 32.0);
            let column = (cell.x as usize).min(31);
            let tile = (cell.y as usize).min(15) * 16 + column % 16;
            let address = column / 16 * 0x1000 + tile * 16;
            response.on_hover_text_at_pointer(format!("Tile ${tile:02X}, at ${address:04X}"));
        }
    }

    fn choose(&mut self, sprite: Option<u8>) {
        self.sprite = sprite;
        self.writers = None;
    }

    fn sheet(&mut self, ui: &mut Ui, sprites: &TextureHandle) {
        let image = Image::new(sprites).fit_to_exact_size(vec2(ui.available_width(), f32::INFINITY));
        let response = ui.add(image.sense(Sense::CLICK).alt_text("Sprites"));
        let scale = response.rect.width() / sprites.size_vec2().x;
        let cell = vec2(SHEET_CELL[0] as f32, SHEET_CELL[1] as f32) * scale;
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let place = (at - response.rect.min) / cell;
            self.choose(Some((place.y as usize * SHEET_COLUMNS + place.x as usize).min(63) as u8));
        }
        if let Some(index) = self.sprite.map(usize::from) {
            let place = vec2((index % SHEET_COLUMNS) as f32, (index / SHEET_COLUMNS) as f32);
            let frame = Rect::from_min_size(response.rect.min + place * cell, cell);
            ui.painter()
                .rect_stroke(frame, 2.0, Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
        }
    }

    fn details(&mut self, ui: &mut Ui, view: &View, index: u8, commands: &mut Vec<Command>) {
        let session = &view.player.session;
        let console = &session.host().console;
        let sprite = console.sprite(index);
        ui.label(format!(
            "Sprite {index} at {},{}: tile ${:02X}, attributes ${:02X}",
            sprite.x, sprite.y, sprite.tile, sprite.attributes
        ));
        let writers = *self
            .writers
            .get_or_insert_with(|| sprite_writers(&session.replay_of_last(60), console, index));
        ui.horizontal_wrapped(|ui| {
            ui.label("Written by");
            for (byte, writer) in ["y", "tile", "attributes", "x"].into_iter().zip(writers) {
                if let Some(address) = writer {
                    code_link(
                        ui,
                        &format!("{byte} ${address:04X}"),
                        CodePlace { address, prg: None },
                        commands,
                    );
                }
            }
        });
    }
}
