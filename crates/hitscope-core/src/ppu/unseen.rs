//! Lines that nobody looks at. The line after one rebuilds all that the PPU keeps between lines, so only the scroll and
//! what the board sees need following.

use super::background::{columns_on, tile_address};
use super::{Control, DOTS_PER_LINE, Flags, HEIGHT, Ppu};
use crate::cartridge::Cartridge;

impl Ppu {
    /// The caller must go on to run the whole of the next line.
    pub(super) fn skip_line(&mut self, cartridge: &mut Cartridge) -> bool {
        let sprites = &self.sprites;
        let is_usual = sprites.address == 0 && sprites.damaged_row.is_none() && self.is_settled();
        let renders = self.rendering_enabled() && usize::from(self.line) + 1 < HEIGHT;
        if !is_usual || !renders || cartridge.sees_fetches() || sprites.zero_here && self.hit_pixel.is_none() {
            return false;
        }
        let covering = self.sprites.coverage(self.sprite_height())[usize::from(self.line)];
        if covering & 1 != 0 && self.hit_pixel.is_none()
            || covering.count_ones() >= 8 && !self.flags.contains(Flags::OVERFLOW)
        {
            return false;
        }
        if cartridge.watches_ppu() {
            self.show_a12(covering, cartridge);
        }
        self.next_row();
        self.restore_column();
        (self.v, self.sprites.zero_here) = (columns_on(self.v, 2), false);
        self.advance(DOTS_PER_LINE, cartridge);
        true
    }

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
