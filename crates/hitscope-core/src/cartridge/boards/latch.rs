//! Boards of discrete logic: a latch or two, whose bits are wired straight to the ROMs.

use serde::{Deserialize, Serialize};

use super::{Board, Senses, bit};
use crate::cartridge::banks::{LAST, Wiring};
use crate::cartridge::{Banks, Chips, Mirroring, Page, Rom};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Latch {
    /// For the boards whose banks depend on an earlier write.
    held: [u8; 2],
}

impl Latch {
    pub fn new(rom: &Rom, map: &mut Banks) -> Self {
        let mut latch = Self::default();
        match rom.mapper {
            7 | 11 | 13 | 66 | 77 | 96 | 180 | 228 | 232 => latch.latch(map, 0x8000, 0),
            34 | 79 | 86 | 140 => map.prg_32k(0),
            92 => map.prg_16k(0xC000, 0),
            97 => map.prg_16k(0x8000, LAST),
            // The console's own 2 KiB serves for patterns too; the header says which address line picks the half.
            218 => {
                let line = [1, 0, 2, 3][usize::from(rom.header[6] & 1 | rom.header[6] >> 2 & 2)];
                map.video = std::array::from_fn(|page| Banks::screen_page((page >> line) as u8 & 1));
            }
            _ => {}
        }
        // These have their register where RAM would be.
        if matches!(rom.mapper, 86 | 87 | 140 | 184) {
            map.unmap_8k(0x6000);
        }
        latch
    }

    /// Whether the ROM still drives the bus during a write, so that a 0 from either side wins.
    fn has_bus_conflicts(wiring: &Wiring) -> bool {
        match wiring.mapper {
            2 | 3 | 7 | 34 => wiring.submapper == 2,
            mapper => matches!(
                mapper,
                11 | 13 | 70 | 72 | 77 | 78 | 89 | 92 | 93 | 94 | 96 | 152 | 180 | 185
            ),
        }
    }

    fn latch(&mut self, map: &mut Banks, address: u16, value: u8) {
        let (high, low) = (value >> 4, value & 15);
        let both = |map: &mut Banks, prg: u8, chr: u8| {
            map.prg_32k(prg);
            map.chr_8k(chr);
        };
        let half = |map: &mut Banks, prg: u8, chr: u8| {
            map.prg_16k(0x8000, prg);
            map.chr_8k(chr);
        };
        let submapper = map.wiring.submapper;
        match (map.wiring.mapper, address) {
            (2, 0x8000..) | (71, 0xC000..) => map.prg_16k(0x8000, value),
            (3, 0x8000..) => map.chr_8k(value),
            (7, 0x8000..) => {
                map.prg_32k(low);
                map.one_screen(bit(value, 4));
            }
            (11, 0x8000..) => both(map, value & 3, high),
            (13, 0x8000..) => map.chr_4k(1_u8, value & 3),
            (31, 0x5000..0x6000) => map.prg_4k(0x8000 | (address & 7) << 12, value),
            (34, 0x8000..) if submapper != 1 => map.prg_32k(value),
            (34, 0x7FFD) if submapper == 1 => map.prg_32k(value),
            (34, 0x7FFE..0x8000) if submapper == 1 => map.chr_4k(address & 1, value),
            (66, 0x8000..) | (140, 0x6000..0x8000) => both(map, high & 3, low),
            (70, 0x8000..) => half(map, high, low),
            // Only Fire Hawk writes here, so it needs no submapper.
            (71, 0x9000..0xA000) => map.one_screen(bit(value, 4)),
            (71, 0x8000..0x9000) if submapper == 1 => map.one_screen(bit(value, 4)),
            (mapper @ (72 | 92), 0x8000..) => {
                let rising = value & !std::mem::replace(&mut self.held[0], value);
                if bit(rising, 7) {
                    map.prg_16k(if mapper == 72 { 0x8000 } else { 0xC000 }, low);
                }
                if bit(rising, 6) {
                    map.chr_8k(low);
                }
            }
            (77, 0x8000..) => {
                map.prg_32k(low);
                map.chr_2k(0_u8, high);
                (2..8).for_each(|slot| map.video[slot] = map.chr_ram_page(slot as i32));
                map.mirror(Mirroring::FourScreen);
            }
            (78, 0x8000..) => {
                half(map, value & 7, high);
                if submapper == 3 {
                    map.horizontal_if(!bit(value, 3))
                } else {
                    map.one_screen(bit(value, 3))
                }
            }
            (79, _) if address & 0xE100 == 0x4100 => both(map, value >> 3 & 1, value & 7),
            (86, 0x6000..0x7000) => both(map, high & 3, value & 3 | high & 4),
            (87, 0x6000..0x8000) => map.chr_8k((value & 1) << 1 | value >> 1 & 1),
            (89, 0x8000..) => {
                half(map, high & 7, value & 7 | high & 8);
                map.one_screen(bit(value, 3));
            }
            (93, 0x8000..) => map.prg_16k(0x8000, high & 7),
            (94, 0x8000..) => map.prg_16k(0x8000, value >> 2 & 7),
            (96, 0x8000..) => {
                self.held[0] = value & 4;
                map.prg_32k(value & 3);
                map.chr_4k(0_u8, self.held[0] | self.held[1]);
                map.chr_4k(1_u8, self.held[0] | 3);
            }
            (97, 0x8000..0xC000) => {
                map.prg_16k(0xC000, value & 31);
                map.horizontal_if(!bit(value, 7));
            }
            (152, 0x8000..) => {
                half(map, high & 7, low);
                map.one_screen(bit(value, 7));
            }
            (180, 0x8000..) => map.prg_16k(0xC000, value & 7),
            (184, 0x6000..0x8000) => {
                map.chr_4k(0_u8, value & 7);
                map.chr_4k(1_u8, high & 7 | 4);
            }
            // The latch selects the CHR chip instead of a bank. Without a submapper, this fits every known game.
            (185, 0x8000..) => {
                match if submapper >= 4 {
                    value & 3 == submapper & 3
                } else {
                    low != 0 && value != 0x13
                } {
                    true => map.chr_8k(0),
                    false => map.video[..8].fill(Page::Open),
                }
            }
            // The third of four PRG sockets is empty, and files leave it out.
            (228, 0x8000..) => {
                let bank = (address >> 11 & 3).min(2) << 5 | address >> 6 & 31;
                let pair = u16::from(address & 0x20 == 0);
                map.prg_16k(0x8000, bank & !pair);
                map.prg_16k(0xC000, bank | pair);
                map.chr_8k((address & 15) << 2 | u16::from(value & 3));
                map.horizontal_if(address & 0x2000 != 0);
            }
            (232, 0x8000..) => {
                self.held[usize::from(address >= 0xC000)] = value;
                let block = self.held[0] >> 3 & 3;
                let block = if submapper == 1 {
                    block >> 1 | (block & 1) << 1
                } else {
                    block
                };
                map.prg_16k(0x8000, block << 2 | self.held[1] & 3);
                map.prg_16k(0xC000, block << 2 | 3);
            }
            _ => {}
        }
    }
}

impl Board for Latch {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let conflicts = address >= 0x8000 && Self::has_bus_conflicts(&chips.map.wiring);
        let value = if conflicts {
            value & chips.peek(address).unwrap_or(0xFF)
        } else {
            value
        };
        self.latch(&mut chips.map, address, value);
    }

    fn senses(&self, wiring: &Wiring) -> Senses {
        let oeka_kids = wiring.mapper == 96;
        Senses {
            writes_to_ram: wiring.mapper == 34,
            addresses: oeka_kids,
            fetches: oeka_kids,
            ppu_pages: if oeka_kids { 0xFF00 } else { 0 },
            ..Senses::default()
        }
    }

    /// Oeka Kids latches two address bits whenever the PPU moves into the nametables, so each quarter of the screen has its own tiles.
    fn see_address(&mut self, chips: &mut Chips, address: u16, _: u64) {
        if address & 0x3000 == 0x2000 && address & 0x3C0 != 0x3C0 {
            self.held[1] = (address >> 8) as u8 & 3;
            chips.map.chr_4k(0_u8, self.held[0] | self.held[1]);
        }
    }
}
