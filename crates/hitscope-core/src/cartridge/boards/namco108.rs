//! Namco's 108, the MMC3's ancestor, in its five wirings.

use serde::{Deserialize, Serialize};

use super::{Board, bit};
use crate::cartridge::Banks;
use crate::cartridge::Chips;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Namco108 {
    select: u8,
}

impl Board for Namco108 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let (mapper, map) = (chips.map.wiring.mapper, &mut chips.map);
        if mapper == 154 && address >= 0x8000 {
            map.one_screen(bit(value, 6));
        }
        let bank = value & 0x3F;
        match (address & 0xE001, self.select & 7) {
            (0x8000, _) => self.select = value,
            (0x8001, 6 | 7) if map.wiring.submapper == 1 => {}
            (0x8001, register @ (6 | 7)) => map.prg_8k(0x8000 + u16::from(register - 6) * 0x2000, value & 15),
            (0x8001, 0 | 1) if mapper == 76 => {}
            (0x8001, register) if mapper == 76 => map.chr_2k(register - 2, bank),
            (0x8001, register @ (0 | 1)) => {
                map.chr_2k(register, bank >> 1);
                if mapper == 95 {
                    map.video[8 + usize::from(register) * 2..][..2].fill(Banks::screen_page(bank >> 5));
                }
            }
            // These two wire PPU A12 to CHR A16.
            (0x8001, register) => map.chr_1k(
                register + 2,
                if matches!(mapper, 88 | 154) { bank | 0x40 } else { bank },
            ),
            _ => {}
        }
    }
}
