//! The Action 53 multicart mapper, which confines a discrete-logic game to a part of the ROM.

use serde::{Deserialize, Serialize};

use super::{Board, bit};
use crate::cartridge::Chips;
use crate::cartridge::{Banks, Rom};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Action53 {
    select: u8,
    inner: u8,
    /// `..SS PPMM`: the game's size, its PRG layout, mirroring.
    mode: u8,
    outer: u8,
}

impl Action53 {
    pub fn new(_: &Rom, _: &mut Banks) -> Self {
        Self {
            outer: 0xFF,
            mode: 0x0C,
            ..Self::default()
        }
    }
}

impl Board for Action53 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        match (address, self.select) {
            (0x5000..0x6000, _) => return self.select = value & 0x81,
            (..0x8000, _) => return,
            (_, 0x00) => chips.map.chr_8k(value & 3),
            (_, 0x01) => self.inner = value & 15,
            (_, 0x80) => self.mode = value,
            _ => self.outer = value,
        }
        if self.select < 0x80 && !bit(self.mode, 1) {
            self.mode = self.mode & !1 | value >> 4 & 1;
        }
        chips.map.mirror_code(self.mode ^ 2);
        let (outer, inner, own_bits) = (
            i32::from(self.outer) << 1,
            i32::from(self.inner),
            (2 << (self.mode >> 4 & 3)) - 1,
        );
        for half in 0..2 {
            let bank = match i32::from(self.mode >> 2 & 3) {
                0 | 1 => outer & !own_bits | (inner << 1 | half) & own_bits,
                fixed if fixed == 2 + half => outer | half,
                _ => outer & !own_bits | inner & own_bits,
            };
            chips.map.prg_16k(0x8000 | (half as u16) << 14, bank);
        }
    }
}
