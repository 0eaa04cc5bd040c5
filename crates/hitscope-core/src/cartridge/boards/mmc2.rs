//! Nintendo's MMC2 and MMC4: each pattern table changes bank when the PPU draws its tile $FD or $FE.

use serde::{Deserialize, Serialize};

use super::{Board, Fetch, Senses, bit};
use crate::cartridge::banks::Wiring;
use crate::cartridge::{Banks, Chips, Rom};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Mmc2 {
    banks: [[u8; 2]; 2],
    saw_fe: [bool; 2],
}

impl Mmc2 {
    pub fn new(rom: &Rom, map: &mut Banks) -> Self {
        if rom.mapper == 9 {
            map.prg_8k(0xA000, -3);
        }
        Self {
            saw_fe: [true; 2],
            ..Self::default()
        }
    }

    fn apply(&self, map: &mut Banks, table: usize) {
        map.chr_4k(table, self.banks[table][usize::from(self.saw_fe[table])]);
    }
}

impl Board for Mmc2 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let map = &mut chips.map;
        match usize::from(address >> 12) {
            0xA if map.wiring.mapper == 9 => map.prg_8k(0x8000, value & 15),
            0xA => map.prg_16k(0x8000, value & 15),
            page @ 0xB..=0xE => {
                self.banks[(page - 0xB) / 2][(page - 0xB) % 2] = value & 31;
                self.apply(map, (page - 0xB) / 2);
            }
            0xF => map.horizontal_if(bit(value, 0)),
            _ => {}
        }
    }

    fn senses(&self, _: &Wiring) -> Senses {
        Senses {
            ppu_pages: 0xF800,
            fetches: true,
            ..Senses::default()
        }
    }

    fn fetch(&mut self, chips: &mut Chips, address: u16, _: Fetch, mapped: u8) -> u8 {
        let table = usize::from(address >> 12);
        // The MMC2's first latch answers only to a tile's top row.
        let any_row = table == 1 || chips.map.wiring.mapper == 10;
        if table < 2 && matches!(address & 0xFF8, 0xFD8 | 0xFE8) && (any_row || address & 7 == 0) {
            self.saw_fe[table] = address & 0x20 != 0;
            self.apply(&mut chips.map, table);
        }
        mapped
    }
}
