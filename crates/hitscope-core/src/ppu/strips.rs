//! Lines in which nothing changes, drawn straight from memory a row of tiles at a time.

use std::ops::Range;

use super::background::{
    attribute_address, columns_on, next_column, next_row, palette_in, tile_address, with_column_of,
};
use super::paint::{Colours, Line, Strip, TILE_HEIGHT, TILES, paint_tile};
use super::sprites::Unit;
use super::{DOTS_PER_LINE, HEIGHT, Mask, Picture, Ppu};
use crate::cartridge::Cartridge;

const SPRITES_A_LINE: usize = 8;

impl Ppu {
    /// Skips `skipped` lines and runs the next, and draws them all. The line before must have run undisturbed, so that
    /// what it fetched is what memory holds.
    #[inline(never)]
    pub(super) fn draw_lines(&mut self, skipped: usize, cartridge: &mut Cartridge, picture: &mut Picture) {
        let first = usize::from(self.line);
        let lines = first..first + skipped + 1;
        let v = self.v;
        self.skip_lines(skipped, cartridge);
        picture.wanted = false;
        self.run(self.time + u64::from(DOTS_PER_LINE), cartridge, picture, false);
        picture.wanted = true;
        self.draw_from_memory(lines, v, cartridge, picture);
    }

    fn draw_from_memory(&mut self, mut lines: Range<usize>, mut v: u16, cartridge: &Cartridge, picture: &mut Picture) {
        self.refresh_palettes();
        if lines.contains(&(HEIGHT / 2)) {
            picture.background_patterns = self.background_pattern(0) & 0x1000;
        }
        let shows_background = self.mask.contains(Mask::BACKGROUND);
        let mut strip = [self.palettes.blank_line(); TILE_HEIGHT];
        while !lines.is_empty() {
            let first_row = usize::from(v >> 12);
            if shows_background {
                self.draw_strip(&mut strip, with_column_of(v, self.t), cartridge);
            }
            for (line, number) in strip[first_row..].iter_mut().zip(&mut lines) {
                if !shows_background {
                    *line = self.palettes.blank_line();
                }
                self.finish_line(line, number, cartridge, picture);
                picture.scrolls[number] = shows_background.then_some((v, self.fine_x));
                v = columns_on(with_column_of(next_row(v), self.t), 2);
            }
        }
    }

    /// All eight lines of the row of tiles that begins at `v`.
    fn draw_strip(&self, strip: &mut Strip, v: u16, cartridge: &Cartridge) {
        #[cfg(target_arch = "x86_64")]
        if super::wide::try_to_draw_strip(self, strip, v, cartridge) {
            return;
        }
        self.draw_strip_with(strip, v, cartridge, paint_tile);
    }

    #[inline(always)]
    pub(super) fn draw_strip_with(
        &self,
        strip: &mut Strip,
        mut v: u16,
        cartridge: &Cartridge,
        paint_tile: impl Fn(&mut Strip, usize, Colours, &[u8; 16]),
    ) {
        let table = self.background_pattern(0) & 0x1000;
        let patterns = [0, 0x400, 0x800, 0xC00].map(|offset| cartridge.video_page(table + offset));
        let mut names = cartridge.video_page(tile_address(v));
        for column in 0..TILES {
            let tile = usize::from(names[usize::from(v & 0x3FF)]);
            let palette = palette_in(names[usize::from(attribute_address(v) & 0x3FF)], v);
            let colours = self.palettes.background(palette);
            let pattern: &[u8; 16] = &patterns[tile >> 6].as_chunks().0[tile & 0x3F];
            paint_tile(strip, column, colours, pattern);
            v = next_column(v);
            if v & 0x1F == 0 {
                names = cartridge.video_page(tile_address(v));
            }
        }
    }

    /// Adds the sprites to a line's background, and puts it in the picture.
    fn finish_line(&mut self, line: &mut Line, number: usize, cartridge: &Cartridge, picture: &mut Picture) {
        self.hide_left_background(line);
        // Sprites are found and fetched in the line before the one that shows them.
        let found_in = number - 1;
        let mut covering = self.sprites.coverage(self.sprite_height())[found_in];
        if covering != 0 && self.mask.contains(Mask::SPRITES) {
            let mut units = [Unit::default(); SPRITES_A_LINE];
            let mut count = 0;
            while covering != 0 && count < SPRITES_A_LINE {
                let sprite = self.sprites.oam().as_chunks().0[covering.trailing_zeros() as usize];
                units[count] = self.unit_for(sprite, found_in as u16, cartridge);
                covering &= covering - 1;
                count += 1;
            }
            self.draw_sprites(line, &units[..count]);
        }
        self.show_line(line, number, picture);
    }
}
