//! Lines that nobody looks at. The line after one rebuilds all that the PPU keeps between lines, so only the scroll and
//! what the board sees need following.

use super::background::{columns_on, tile_address};
use super::{Control, DOTS_PER_LINE, Flags, HEIGHT, Ppu};
use crate::cartridge::Cartridge;

impl Ppu {
    /// How many lines can be skipped from here on, if `dots` are to be run. A whole line must follow the last.
    pub(super) fn skippable_lines(&mut self, dots: u64, cartridge: &Cartridge) -> usize {
        let sprites = &self.sprites;
        let may_hit = self.hit_pixel.is_none();
        let is_usual = sprites.address == 0 && sprites.damaged_row.is_none() && self.is_settled();
        let renders = self.rendering_enabled() && self.on_visible_line();
        if !is_usual || !renders || cartridge.sees_fetches() || sprites.zero_here && may_hit {
            return 0;
        }
        let first = usize::from(self.line);
        let whole_lines = (dots / u64::from(DOTS_PER_LINE)) as usize;
        let end = (first + whole_lines.saturating_sub(1)).min(HEIGHT - 1);
        let may_overflow = !self.flags.contains(Flags::OVERFLOW);
        let may_set_a_flag = |&covering: &u64| {
            covering != 0 && (may_hit && covering & 1 != 0 || may_overflow && covering.count_ones() >= 8)
        };
        let coverage = &self.sprites.coverage(self.sprite_height())[first..end];
        coverage.iter().position(may_set_a_flag).unwrap_or(coverage.len())
    }

    pub(super) fn skip_lines(&mut self, lines: usize, cartridge: &mut Cartridge) {
        for _ in 0..lines {
            if cartridge.watches_ppu() {
                let covering = self.sprites.coverage(self.sprite_height())[usize::from(self.line)];
                self.show_a12(covering, cartridge);
            }
            self.next_row();
            self.line += 1;
            self.time += u64::from(DOTS_PER_LINE);
        }
        self.restore_column();
        self.v = columns_on(self.v, 2);
        self.sprites.zero_here = false;
    }

    #[inline(never)]
    fn show_a12(&self, mut covering: u64, cartridge: &mut Cartridge) {
        let (name, pattern) = (tile_address(self.v), self.background_pattern(0));
        let mut show = |address: u16, dot: u64| cartridge.see_address(address, self.time + dot);
        if self.line != 0 {
            show(pattern, 0);
        }
        show(name, 1);
        show(pattern, 5);
        for slot in 0..8 {
            let tile = self
                .sprites
                .oam()
                .get(covering.trailing_zeros() as usize * 4 + 1)
                .unwrap_or(&0xFF);
            let is_high = match self.control.contains(Control::TALL_SPRITES) {
                true => tile & 1 != 0,
                false => self.control.contains(Control::SPRITES_HIGH),
            };
            show(name, 257 + slot * 8);
            show(u16::from(is_high) << 12, 261 + slot * 8);
            // The gap between two sprites is too short to count, so the rest are like this one.
            if covering == 0 || !self.control.contains(Control::TALL_SPRITES) {
                break;
            }
            covering &= covering - 1;
        }
        show(name, 321);
        show(pattern, 325);
        show(name, 337);
    }
}
