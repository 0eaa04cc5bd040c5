//! Boards of discrete logic: a latch or two, whose bits are wired straight to the ROMs. Each family has a file.

mod bandai;
mod irem;
mod jaleco;
mod nintendo;
mod sunsoft;
mod unlicensed;

use serde::{Deserialize, Serialize};

use super::{Board, Senses};
use crate::cartridge::banks::{LAST, Wiring};
use crate::cartridge::{Banks, Chips, Rom};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Latch {
    /// For the boards whose banks depend on an earlier write.
    held: [u8; 2],
}

/// What is on the bus when the CPU writes.
#[derive(Clone, Copy)]
struct Write {
    address: u16,
    value: u8,
}

impl Latch {
    pub fn new(rom: &Rom, map: &mut Banks) -> Self {
        let mut latch = Self::default();
        match rom.mapper {
            7 | 11 | 13 | 66 | 77 | 96 | 144 | 148 | 180 | 228 | 232 => latch.latch(
                map,
                Write {
                    address: 0x8000,
                    value: 0,
                },
            ),
            34 | 79 | 86 | 113 | 140 => map.prg_32k(0),
            92 => map.prg_16k(0xC000, 0),
            97 => map.prg_16k(0x8000, LAST),
            188 => map.prg_16k(0xC000, 7),
            218 => unlicensed::magic_floor(map, rom),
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
                11 | 13 | 70 | 72 | 77 | 78 | 89 | 92 | 93 | 94 | 96 | 144 | 148 | 152 | 180 | 185
            ),
        }
    }

    fn latch(&mut self, map: &mut Banks, write: Write) {
        let Write { address, value } = write;
        let submapper = map.wiring.submapper;
        match (map.wiring.mapper, address) {
            (2, 0x8000..) => nintendo::uxrom(map, value),
            (3, 0x8000..) => nintendo::cnrom(map, value),
            (7, 0x8000..) => nintendo::axrom(map, value),
            (11 | 144, 0x8000..) => unlicensed::color_dreams(map, value),
            (13, 0x8000..) => nintendo::cprom(map, value),
            (31, 0x5000..0x6000) => unlicensed::nsf_banks(map, write),
            (34, _) if submapper == 1 => unlicensed::nina_001(map, write),
            (34, 0x8000..) => nintendo::bnrom(map, value),
            (66, 0x8000..) | (140, 0x6000..0x8000) => nintendo::gxrom(map, value),
            (70, 0x8000..) => bandai::plain(map, value),
            (71, _) => unlicensed::camerica(map, write),
            (72, 0x8000..) => jaleco::jf_17(map, 0x8000, &mut self.held[0], value),
            (77, 0x8000..) => irem::lrog017(map, value),
            (78, 0x8000..) if submapper == 3 => irem::holy_diver(map, value),
            (78, 0x8000..) => jaleco::jf_16(map, value),
            (79, _) if address & 0xE100 == 0x4100 => unlicensed::nina_03(map, value),
            (86, 0x6000..0x7000) => jaleco::jf_13(map, value),
            (87, 0x6000..0x8000) => jaleco::jf_05(map, value),
            (89, 0x8000..) => sunsoft::second_on_board_3(map, value),
            (92, 0x8000..) => jaleco::jf_17(map, 0xC000, &mut self.held[0], value),
            (93, 0x8000..) => sunsoft::second_on_board_3r(map, value),
            (94, 0x8000..) => nintendo::un1rom(map, value),
            (96, 0x8000..) => bandai::oeka_kids(map, &mut self.held, value),
            (97, 0x8000..0xC000) => irem::tam_s1(map, value),
            (113, _) if address & 0xE100 == 0x4100 => unlicensed::hes(map, value),
            (148, 0x8000..) => unlicensed::nina_03(map, value),
            (152, 0x8000..) => bandai::one_screen(map, value),
            (180, 0x8000..) => nintendo::unrom_with_fixed_start(map, value),
            (184, 0x6000..0x8000) => sunsoft::first(map, value),
            (185, 0x8000..) => nintendo::protected_cnrom(map, value),
            (188, 0x8000..) => bandai::karaoke_studio(map, value),
            (228, 0x8000..) => unlicensed::active_enterprises(map, write),
            (232, 0x8000..) => unlicensed::quattro(map, &mut self.held, write),
            _ => {}
        }
    }
}

impl Board for Latch {
    fn write(&mut self, chips: &mut Chips, address: u16, mut value: u8) {
        let wiring = chips.map.wiring;
        if address >= 0x8000 && Self::has_bus_conflicts(&wiring) {
            // On Death Race's board a resistor lets the ROM win the lowest bit.
            let weak_bits = u8::from(wiring.mapper == 144);
            value = (value | weak_bits) & chips.peek(address).unwrap_or(0xFF);
        }
        self.latch(&mut chips.map, Write { address, value });
    }

    fn senses(&self, wiring: &Wiring) -> Senses {
        let is_oeka_kids = wiring.mapper == 96;
        Senses {
            read_pages: if wiring.mapper == 188 { 0xC0 } else { 0 },
            writes_to_ram: wiring.mapper == 34,
            addresses: is_oeka_kids,
            fetches: is_oeka_kids,
            ppu_pages: if is_oeka_kids { 0xFF00 } else { 0 },
            ..Senses::default()
        }
    }

    fn peek(&self, _: &Chips, _: u16, open_bus: u8) -> Option<u8> {
        Some(bandai::idle_microphone(open_bus))
    }

    fn see_address(&mut self, chips: &mut Chips, address: u16, _: u64) {
        bandai::oeka_kids_sees(&mut chips.map, &mut self.held, address);
    }
}
