//! Whole stretches of a line at once. Each leaves exactly the state that its dots would.

use super::background::{TileRow, attribute_address, columns_on, next_column, palette_in, tile_address};
use super::dot::SKIP_DECISION_DOT;
use super::paint::TILES;
use super::{DOTS_PER_LINE, Flags, Mask, Picture, Ppu, WIDTH};
use crate::cartridge::{Cartridge, Fetch};

impl Ppu {
    /// Runs a stretch of at most `budget` dots, if one starts here.
    #[inline(never)]
    pub(super) fn run_span(&mut self, budget: u16, cartridge: &mut Cartridge, picture: &mut Picture) -> bool {
        if !self.is_rendering() {
            return self.run_blank(budget, cartridge, picture);
        }
        let sprites = &self.sprites;
        if sprites.damaged_row.is_some() {
            return false;
        }
        let late = sprites.late_start && sprites.units.iter().any(|unit| unit.planes != [0, 0]);
        match self.dot {
            0 => {
                self.idle_dot(cartridge);
                self.advance(1, cartridge);
            }
            1 if budget > 256 && (self.on_pre_render_line() || sprites.address == 0 && !late) => {
                self.run_picture_dots(cartridge, picture);
                self.sprite_fetch_dot(cartridge, false); // Dot 257 resets the search, whose steps were not followed.
                self.advance(1, cartridge);
            }
            258 if budget >= DOTS_PER_LINE - 258 && self.on_visible_line() => self.run_blanking_dots(cartridge),
            258 if budget >= DOTS_PER_LINE - 258 && !cartridge.sees_fetches() => {
                self.restore_row();
                self.decide_on_short_line();
                self.run_blanking_dots(cartridge);
                self.take_short_line();
            }
            _ => return false,
        }
        true
    }

    fn run_blank(&mut self, budget: u16, cartridge: &mut Cartridge, picture: &mut Picture) -> bool {
        let has_event = self.line == self.region.vblank_line() || self.on_pre_render_line();
        let end = match self.dot {
            0..=1 if has_event => 1,
            _ if self.on_pre_render_line() => SKIP_DECISION_DOT,
            _ => DOTS_PER_LINE,
        };
        let dots = budget.min(end.saturating_sub(self.dot));
        let pixels = usize::from(self.dot.clamp(1, 257) - 1)..usize::from((self.dot + dots).clamp(1, 257) - 1);
        if self.on_visible_line() && !pixels.is_empty() {
            self.sprites.late_start = false;
            for unit in self.sprites.units.iter_mut().filter(|unit| unit.counting) {
                unit.counting = usize::from(unit.x) >= pixels.len();
                unit.x = usize::from(unit.x).saturating_sub(pixels.len()) as u8;
            }
            if picture.wanted {
                let row = usize::from(self.line) * WIDTH;
                picture.indices[row..][pixels.clone()].fill(self.blank_colour());
                picture.emphasis[row..][pixels].fill(self.emphasis());
            }
        }
        self.advance(dots, cartridge);
        dots > 0
    }

    /// Eight dots of background fetching, starting at `dot`, with the board seeing all of it.
    #[inline(never)]
    fn fetch_tile(&mut self, dot: u16, cartridge: &mut Cartridge) -> TileRow {
        let time = self.time + u64::from(dot - self.dot);
        cartridge.see_address(tile_address(self.v), time);
        let tile = cartridge.fetch(tile_address(self.v), Fetch::Tile(Self::column_fetched_at(dot)));
        let palette = palette_in(cartridge.fetch(attribute_address(self.v), Fetch::Attribute), self.v);
        let pattern = self.background_pattern(tile);
        cartridge.see_address(pattern, time + 4);
        let planes = [
            cartridge.fetch(pattern, Fetch::Background),
            cartridge.fetch(pattern | 8, Fetch::Background),
        ];
        self.v = next_column(self.v);
        TileRow { tile, palette, planes }
    }

    /// The background fetches from `dot` to the end of their run.
    #[inline(always)]
    fn fetch_tiles(&mut self, dot: u16, rows: &mut [TileRow], cartridge: &mut Cartridge) {
        if cartridge.sees_fetches() {
            return rows
                .iter_mut()
                .zip((dot..).step_by(8))
                .for_each(|(row, dot)| *row = self.fetch_tile(dot, cartridge));
        }
        // A12 is low for only four dots in each tile, so a line counter can tell nothing but the first from the rest.
        let time = self.time + u64::from(dot - self.dot);
        cartridge.see_address(tile_address(self.v), time);
        cartridge.see_address(self.background_pattern(0), time + 4);
        self.fetch_unseen_tiles(rows, cartridge);
    }

    #[inline(always)]
    fn fetch_unseen_tiles(&mut self, rows: &mut [TileRow], cartridge: &Cartridge) {
        let base = self.background_pattern(0);
        let page = |index: u16| cartridge.video_page(base + index * 0x400);
        let patterns = [page(0), page(1), page(2), page(3)];
        // The tiles come from the end of a row of one nametable, and the start of the next's.
        let (left, right) = rows.split_at_mut(rows.len().min(32 - usize::from(self.v & 0x1F)));
        for rows in [left, right] {
            let (names, first) = (cartridge.video_page(tile_address(self.v)), usize::from(self.v & 0x1F));
            let attributes = &names[usize::from(attribute_address(self.v) & 0x3F8)..][..8];
            let half = usize::from(self.v >> 4 & 4);
            for ((row, &tile), column) in rows.iter_mut().zip(&names[usize::from(self.v & 0x3FF)..]).zip(first..) {
                let (page, at) = (
                    patterns[usize::from(tile >> 6)],
                    usize::from(tile & 0x3F) << 4 | usize::from(base & 7),
                );
                let palette = attributes[column >> 2 & 7] >> (half | column & 2) & 3;
                *row = TileRow {
                    tile,
                    palette,
                    planes: [page[at], page[at | 8]],
                };
            }
            self.v = columns_on(self.v, rows.len() as u16);
        }
    }

    /// Dots 1-256.
    fn run_picture_dots(&mut self, cartridge: &mut Cartridge, picture: &mut Picture) {
        cartridge.see_line(Some(self.line));
        let draws = self.on_visible_line() && (picture.wanted || self.sprites.zero_here && self.hit_pixel.is_none());
        let mut rows = [TileRow::CLEAR; 34];
        let skipped = if draws || cartridge.sees_fetches() { 0 } else { 30 };
        self.v = columns_on(self.v, skipped);
        self.fetch_tiles(1, &mut rows[2 + usize::from(skipped)..], cartridge);
        if draws {
            self.draw_line(&mut rows, picture);
        }
        self.background.push_tile(rows[32]);
        self.background.push_tile(rows[33]);
        self.last_fetched = rows[33].planes[1];
        self.next_row();
        if self.on_pre_render_line() {
            (self.flags, self.hit_pixel) = (Flags::empty(), None);
        } else {
            self.finish_units();
            if self.search_line() {
                self.flags |= Flags::OVERFLOW;
            }
        }
        self.advance(256, cartridge);
    }

    fn finish_units(&mut self) {
        self.sprites.late_start = false;
        for unit in &mut self.sprites.units {
            let start = if std::mem::take(&mut unit.counting) {
                std::mem::take(&mut unit.x)
            } else {
                0
            };
            unit.planes = unit
                .planes
                .map(|plane| (u16::from(plane) << (256 - u16::from(start)).min(8)) as u8);
        }
    }

    /// `rows` has the fetched tiles from index 2 on; the first two are still in the shift registers.
    fn draw_line(&mut self, rows: &mut [TileRow; 34], picture: &mut Picture) {
        self.refresh_palettes();
        let mut line = self.palettes.blank_line();
        if self.mask.contains(Mask::BACKGROUND) {
            let shifters = &self.background;
            rows[0].planes = shifters.planes.map(|plane| (plane >> 8) as u8);
            rows[1].planes = shifters.planes.map(|plane| plane as u8);
            rows[1].palette = shifters.palette_latch;
            for (column, row) in rows[..TILES].iter().enumerate() {
                line.set_tile(column, self.palettes.background(row.palette), row.planes);
            }
            // The first tile's palette bits are in shift registers too, and may differ from pixel to pixel.
            let [low, high] = shifters.palette_planes;
            for (palette, chosen) in [(1, low & !high), (2, !low & high), (3, low & high)] {
                line.overpaint(0, chosen, self.palettes.background(palette).paint(rows[0].planes));
            }
            self.hide_left_background(&mut line);
        }
        if self.mask.contains(Mask::SPRITES) {
            if self.sprites.zero_here
                && self.hit_pixel.is_none()
                && let Some(x @ 0..255) = self.first_overlap(&line, &self.sprites.units[0])
            {
                self.hit_pixel = Some((x as u8, self.line as u8));
                self.flags |= Flags::SPRITE_ZERO;
            }
            self.draw_sprites(&mut line, &self.sprites.units);
        }
        self.show_line(&line, self.line.into(), picture);
    }

    /// Dots 258-340: the next line's sprites and first two tiles.
    fn run_blanking_dots(&mut self, cartridge: &mut Cartridge) {
        let (watched, sees_fetches) = (cartridge.watches_ppu(), cartridge.sees_fetches());
        (self.sprites.address, self.sprites.zero_here) = (0, self.sprites.zero_next);
        for slot in 0..8 {
            let [y, _, attributes, x] = self.sprites.secondary.as_chunks().0[slot];
            self.sprites.units[slot] = super::sprites::Unit {
                x,
                counting: true,
                attributes,
                planes: [0, 0],
            };
            if !watched && y == 0xFF {
                continue;
            }
            let (pattern, time) = (self.sprite_pattern(slot), self.time + slot as u64 * 8);
            cartridge.see_address(tile_address(self.v), time - u64::from(slot > 0));
            cartridge.see_address(pattern, time + 3);
            for plane in (0..2).filter(|_| y != 0xFF || sees_fetches) {
                let fetched = cartridge.fetch(pattern | plane << 3, Fetch::Sprite);
                self.load_sprite_plane(slot, plane.into(), fetched);
            }
        }
        self.sprites.secondary_address = 0;
        self.sprites.read_secondary();
        let mut rows = [TileRow::CLEAR; 2];
        self.fetch_tiles(321, &mut rows, cartridge);
        rows.into_iter().for_each(|row| self.background.push_tile(row));
        let unused = tile_address(self.v);
        cartridge.see_address(unused, self.time + (337 - 258));
        (self.address_latch, self.last_fetched) = (unused as u8, cartridge.fetch(unused, Fetch::Unused));
        self.advance(DOTS_PER_LINE - 258, cartridge);
    }
}
