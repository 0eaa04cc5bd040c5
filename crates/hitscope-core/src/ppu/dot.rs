//! The PPU one dot at a time: the reference that the faster spans must equal.

use super::background::{attribute_address, next_column, palette_in, tile_address};
use super::sprites::BEHIND;
use super::{Flags, Mask, Picture, Ppu, WIDTH};
use crate::cartridge::{Cartridge, Fetch};
use crate::region::Region;

const HIT_DELAY: u8 = 1;
pub(super) const OVERFLOW_DELAY: u8 = 1;
pub(super) const SKIP_DECISION_DOT: u16 = 340;

fn expires(delay: &mut u8) -> bool {
    let expired = *delay == 1;
    *delay = delay.saturating_sub(1);
    expired
}

impl Ppu {
    pub(super) fn run_dot(&mut self, cartridge: &mut Cartridge, picture: &mut Picture) {
        let reads_for_cpu = !self.is_settled() && self.run_delays(cartridge);
        if self.dot == 1 {
            self.update_flags();
        }
        if self.on_visible_line() && (1..=256).contains(&self.dot) {
            self.draw_pixel(picture);
        }
        if self.is_rendering() {
            self.render_dot(cartridge, reads_for_cpu);
        } else if reads_for_cpu {
            self.last_fetched = cartridge.fetch(self.v, Fetch::Cpu);
        }
        if reads_for_cpu {
            self.read_buffer = self.last_fetched;
        }
        if self.on_pre_render_line() && self.dot == SKIP_DECISION_DOT {
            self.decide_on_short_line();
        }
        self.advance(1, cartridge);
        self.take_short_line();
    }

    /// Every other NTSC picture is a dot short, which makes the colour artefacts alternate.
    pub(super) fn decide_on_short_line(&mut self) {
        self.skips_dot = self.odd_frame && self.rendering_enabled() && self.region == Region::Ntsc;
    }

    pub(super) fn take_short_line(&mut self) {
        if self.skips_dot && self.dot == 0 {
            (self.skips_dot, self.dot, self.sprites.late_start) = (false, 1, true);
        }
    }

    /// Returns whether a $2007 read takes the bus in this dot.
    fn run_delays(&mut self, cartridge: &mut Cartridge) -> bool {
        if expires(&mut self.delays.hit) {
            self.flags |= Flags::SPRITE_ZERO;
        }
        if expires(&mut self.delays.overflow) {
            self.flags |= Flags::OVERFLOW;
        }
        if expires(&mut self.delays.mask) {
            self.apply_mask(cartridge);
        }
        if expires(&mut self.delays.address) {
            self.set_address(self.t, cartridge);
        }
        if expires(&mut self.delays.step) {
            self.step_address(cartridge);
        }
        expires(&mut self.delays.read)
    }

    fn apply_mask(&mut self, cartridge: &mut Cartridge) {
        let was_rendering = self.is_rendering();
        self.mask = self.written_mask;
        if was_rendering && !self.is_rendering() {
            let row = self.sprites.secondary_address;
            self.sprites.damaged_row = Some(if (65..=256).contains(&self.dot) {
                row.next_multiple_of(4) & 31
            } else {
                row
            });
            self.release_bus(cartridge);
        }
    }

    fn update_flags(&mut self) {
        if self.line == self.region.vblank_line() {
            self.flags
                .set(Flags::VBLANK, !std::mem::take(&mut self.vblank_suppressed));
        } else if self.on_pre_render_line() {
            (self.flags, self.hit_pixel) = (Flags::empty(), None);
        }
    }

    fn draw_pixel(&mut self, picture: &mut Picture) {
        let x = usize::from(self.dot - 1);
        let sprite = self.sprites.clock_units(self.rendering_enabled());
        let shows = |layer: Mask, left: Mask| self.mask.contains(layer) && (x >= 8 || self.mask.contains(left));
        let mut entry = if shows(Mask::BACKGROUND, Mask::BACKGROUND_LEFT) {
            self.background.pixel(self.fine_x)
        } else {
            0
        };
        if let Some((unit, colour)) = sprite.filter(|_| shows(Mask::SPRITES, Mask::SPRITES_LEFT)) {
            if unit == 0 && self.sprites.zero_here && entry != 0 && x != 255 && self.hit_pixel.is_none() {
                self.hit_pixel = Some((x as u8, self.line as u8));
                self.delays.hit = HIT_DELAY;
            }
            let attributes = self.sprites.units[unit].attributes;
            if entry == 0 || attributes & BEHIND == 0 {
                entry = 0x10 | (attributes & 3) << 2 | colour;
            }
        }
        let pixel = usize::from(self.line) * WIDTH + x;
        picture.indices[pixel] = match self.rendering_enabled() {
            true => self.palette[usize::from(entry & 0x1F)] & self.colour_mask(),
            false => self.blank_colour(),
        };
        picture.emphasis[pixel] = self.emphasis();
    }

    fn render_dot(&mut self, cartridge: &mut Cartridge, reads_for_cpu: bool) {
        self.sprites.apply_damage();
        match self.dot {
            0 => self.idle_dot(cartridge),
            1..=256 => {
                if self.dot == 1 {
                    cartridge.see_line(Some(self.line));
                }
                if self.on_visible_line() {
                    self.search_dot();
                }
                self.background_dot(cartridge, reads_for_cpu);
                if self.dot == 256 {
                    self.next_row();
                }
            }
            257..=320 => self.sprite_fetch_dot(cartridge, reads_for_cpu),
            321..=336 => {
                self.sprites.read_secondary();
                self.background_dot(cartridge, reads_for_cpu);
            }
            _ => {
                self.sprites.read_secondary();
                self.bus_dot(tile_address(self.v), Fetch::Unused, cartridge, reads_for_cpu);
                if self.dot == 339 {
                    self.sprites.units.iter_mut().for_each(|unit| unit.counting = true);
                }
            }
        }
    }

    /// After a line that was rendered, dot 0 begins a pattern fetch that is never finished.
    #[inline(always)]
    pub(super) fn idle_dot(&mut self, cartridge: &mut Cartridge) {
        self.sprites.read_secondary();
        if self.line != 0 && self.on_visible_line() {
            cartridge.see_address(self.background_pattern(self.background.next.tile), self.time);
        }
    }

    /// A fetch takes two dots: the odd one latches the low address byte, and the even one reads.
    fn bus_dot(&mut self, address: u16, kind: Fetch, cartridge: &mut Cartridge, reads_for_cpu: bool) -> Option<u8> {
        cartridge.see_address(address, self.time);
        let latching = self.dot & 1 == 1;
        if latching {
            // Latching and reading at once, the latch takes the data that is still on the shared pins.
            self.address_latch = if reads_for_cpu {
                self.last_fetched
            } else {
                address as u8
            };
        }
        if !latching || reads_for_cpu {
            self.last_fetched = cartridge.fetch(address & 0xFF00 | u16::from(self.address_latch), kind);
        }
        (!latching).then_some(self.last_fetched)
    }

    fn background_dot(&mut self, cartridge: &mut Cartridge, reads_for_cpu: bool) {
        self.background.shift();
        let step = (self.dot - 1) >> 1 & 3;
        let pattern = self.background_pattern(self.background.next.tile);
        let (address, kind) = match step {
            0 => (tile_address(self.v), Fetch::Tile(Self::column_fetched_at(self.dot))),
            1 => (attribute_address(self.v), Fetch::Attribute),
            2 => (pattern, Fetch::Background),
            _ => (pattern | 8, Fetch::Background),
        };
        let Some(value) = self.bus_dot(address, kind, cartridge, reads_for_cpu) else {
            return;
        };
        match step {
            0 => self.background.next.tile = value,
            1 => self.background.next.palette = palette_in(value, self.v),
            2 => self.background.next.planes[0] = value,
            _ => {
                self.background.next.planes[1] = value;
                self.background.reload();
                self.v = next_column(self.v);
            }
        }
    }

    /// A line's first two tiles are fetched at the end of the line before.
    pub(super) fn column_fetched_at(dot: u16) -> u8 {
        (if dot > 320 { (dot - 321) / 8 } else { (dot - 1) / 8 + 2 }) as u8
    }

    #[inline(always)]
    pub(super) fn sprite_fetch_dot(&mut self, cartridge: &mut Cartridge, reads_for_cpu: bool) {
        let (slot, step) = (usize::from(self.dot - 257) / 8, (self.dot - 257) & 7);
        let sprites = &mut self.sprites;
        if self.dot == 257 {
            sprites.restart_search();
        }
        (sprites.address, sprites.zero_here) = (0, sprites.zero_next);
        sprites.secondary_address = slot as u8 * 4 + step.min(3) as u8;
        sprites.read_secondary();
        match step {
            2 => sprites.units[slot].attributes = sprites.buffer,
            3 => sprites.units[slot].x = sprites.buffer,
            7 => sprites.step_secondary(),
            _ => {}
        }
        if step < 4 {
            self.bus_dot(tile_address(self.v), Fetch::Unused, cartridge, reads_for_cpu);
        } else {
            let plane = (step - 4) / 2;
            if let Some(value) = self.bus_dot(
                self.sprite_pattern(slot) | plane << 3,
                Fetch::Sprite,
                cartridge,
                reads_for_cpu,
            ) {
                self.load_sprite_plane(slot, plane.into(), value);
            }
        }
        if self.dot == 257 {
            self.restore_column();
        } else if self.on_pre_render_line() && (280..=304).contains(&self.dot) {
            self.restore_row();
        }
    }
}
