//! $2000-$2007.

use super::background::next_column;
use super::{Control, Flags, Mask, Picture, Ppu};
use crate::cartridge::{Cartridge, Fetch};

// Dots from the access until each takes effect.
const MASK_DELAY: u8 = 3;
const ADDRESS_DELAY: u8 = 4;
const READ_DELAY: u8 = 5;
const STEP_DELAY: u8 = 6;

/// An undriven bit of the bus fades to zero in about half a second.
const LATCH_FRAMES: u8 = 30;

impl Ppu {
    /// What a read would return if it had no side effects.
    pub fn peek_register(&self, address: u16) -> u8 {
        match address & 7 {
            2 => self.flags.bits() | self.io_latch & 0x1F,
            4 if self.is_rendering() => self.sprites.buffer,
            4 => self.sprites.oam()[usize::from(self.sprites.address)],
            7 if self.points_at_palette() => {
                self.palette[usize::from(self.v & 0x1F)] & self.colour_mask() | self.io_latch & 0xC0
            }
            7 => self.read_buffer,
            _ => self.io_latch,
        }
    }

    fn points_at_palette(&self) -> bool {
        self.v & 0x3F00 == 0x3F00 && !self.is_rendering()
    }

    pub fn read(&mut self, address: u16, cartridge: &mut Cartridge, picture: &mut Picture) -> u8 {
        match address & 7 {
            // The vblank flag is latched as the read begins, but the CPU takes the other bits as it ends.
            2 => {
                let vblank = self.flags & Flags::VBLANK;
                self.flags.remove(Flags::VBLANK);
                self.vblank_suppressed = self.beam() == (self.region.vblank_line(), 1);
                self.second_write = false;
                self.run(self.time + 1, cartridge, picture, true);
                self.drive(self.flags.bits() | vblank.bits(), 0xE0)
            }
            4 => {
                self.run(self.time + 1, cartridge, picture, true);
                self.drive(self.peek_register(4), 0xFF)
            }
            7 => {
                // A read in the very next cycle comes before the buffer has been refilled.
                let too_soon = self
                    .time
                    .wrapping_sub(std::mem::replace(&mut self.buffer_read_at, self.time))
                    < READ_DELAY.into();
                let value = match self.points_at_palette() {
                    true => self.drive(self.peek_register(7), 0x3F),
                    false => self.drive(if too_soon { self.io_latch } else { self.read_buffer }, 0xFF),
                };
                if self.is_rendering() {
                    (self.delays.read, self.delays.step) = (READ_DELAY, STEP_DELAY);
                } else {
                    self.read_buffer = cartridge.fetch(self.v, Fetch::Cpu);
                    self.step_address(cartridge);
                }
                value
            }
            _ => self.io_latch,
        }
    }

    pub fn write(&mut self, address: u16, value: u8, cartridge: &mut Cartridge) {
        self.drive(value, 0xFF);
        let wide = u16::from(value);
        match address & 7 {
            0 => {
                self.control = Control::from_bits_retain(value);
                self.t = self.t & !0x0C00 | (wide & 3) << 10;
                cartridge.see_control(value);
            }
            1 => (self.written_mask, self.delays.mask) = (Mask::from_bits_retain(value), MASK_DELAY),
            3 => self.sprites.address = value,
            4 if self.is_rendering() => self.sprites.address = self.sprites.address.wrapping_add(4) & 0xFC,
            4 => {
                self.sprites.store(self.sprites.address, value);
                self.sprites.address = self.sprites.address.wrapping_add(1);
            }
            5 if self.second_write => self.t = self.t & 0x0C1F | (wide & 7) << 12 | (wide & 0xF8) << 2,
            5 => (self.t, self.fine_x) = (self.t & !0x1F | wide >> 3, value & 7),
            6 if self.second_write => {
                self.t = self.t & 0xFF00 | wide;
                if self.is_rendering() {
                    self.delays.address = ADDRESS_DELAY;
                } else {
                    self.set_address(self.t, cartridge);
                }
            }
            6 => self.t = self.t & 0x00FF | (wide & 0x3F) << 8,
            7 if self.is_rendering() => self.delays.step = STEP_DELAY,
            7 => {
                self.poke(self.v, value, cartridge);
                self.step_address(cartridge);
            }
            _ => {}
        }
        self.second_write ^= matches!(address & 7, 5 | 6);
    }

    /// Writes to the PPU's address space.
    pub fn poke(&mut self, address: u16, value: u8, cartridge: &mut Cartridge) {
        if address & 0x3F00 != 0x3F00 {
            return cartridge.write_video(address, value);
        }
        // Entry 0 of each sprite palette is the same cell as that of the background's.
        let entry = usize::from(address & 0x1F);
        self.palette[entry] = value & 0x3F;
        if entry & 3 == 0 {
            self.palette[entry ^ 0x10] = value & 0x3F;
        }
    }

    /// 256 writes to $2004 that end at dot `end`, unless rendering could get in their way.
    pub fn upload_sprites(&mut self, bytes: &[u8], end: u64) -> bool {
        let renders = (self.mask | self.written_mask).intersects(Mask::RENDERING);
        if renders && (self.on_render_line() || self.time_of(self.region.pre_render_line(), 0) <= end) {
            return false;
        }
        for (offset, &byte) in (0..=255).zip(bytes) {
            self.sprites.store(self.sprites.address.wrapping_add(offset), byte);
        }
        self.drive(bytes[255], 0xFF);
        true
    }

    pub(super) fn set_address(&mut self, address: u16, cartridge: &mut Cartridge) {
        self.v = address & 0x7FFF;
        if !self.is_rendering() {
            cartridge.see_address(self.v, self.time);
        }
    }

    /// While rendering, `v` is wired as scroll counters, and an access clocks both.
    pub(super) fn step_address(&mut self, cartridge: &mut Cartridge) {
        if self.is_rendering() {
            self.v = next_column(self.v);
            self.next_row();
        } else {
            self.set_address(
                self.v + if self.control.contains(Control::STEP_32) { 32 } else { 1 },
                cartridge,
            );
        }
    }

    fn drive(&mut self, value: u8, bits: u8) -> u8 {
        self.io_latch = self.io_latch & !bits | value & bits;
        for (bit, age) in self.io_latch_ages.iter_mut().enumerate() {
            *age = if bits >> bit & 1 == 1 { 0 } else { *age };
        }
        self.io_latch
    }

    pub(super) fn age_io_latch(&mut self) {
        for (bit, age) in self.io_latch_ages.iter_mut().enumerate() {
            *age = age.saturating_add(1);
            self.io_latch &= !(u8::from(*age > LATCH_FRAMES) << bit);
        }
    }
}
