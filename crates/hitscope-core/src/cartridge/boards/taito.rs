//! Taito's mapper chips.

use serde::{Deserialize, Serialize};

use super::counter::LineCounter;
use super::{Board, PpuWait, Senses, bit};
use crate::cartridge::banks::Wiring;
use crate::cartridge::{Banks, Chips, Rom};

/// The TC0190, and the TC0690, which adds a line counter.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Tc0190 {
    counter: LineCounter,
}

impl Board for Tc0190 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let (tc0690, map) = (chips.map.wiring.mapper == 48, &mut chips.map);
        match address & if tc0690 { 0xE003 } else { 0xA003 } {
            0x8000 if !tc0690 => {
                map.prg_8k(0x8000, value & 0x3F);
                map.horizontal_if(bit(value, 6));
            }
            0x8000 | 0x8001 => map.prg_8k(0x8000 + (address & 1) * 0x2000, value & 0x3F),
            0x8002 | 0x8003 => map.chr_2k(address & 1, value),
            0xA000..=0xA003 => map.chr_1k(4 + (address & 3), value),
            0xC000 => self.counter.latch = !value,
            0xC001 => self.counter.request_reload(),
            0xC002 => self.counter.enabled = true,
            0xC003 => (self.counter.enabled, chips.irq) = (false, false),
            0xE000 => map.horizontal_if(bit(value, 6)),
            _ => {}
        }
    }

    fn senses(&self, wiring: &Wiring) -> Senses {
        Senses {
            ppu_pages: 0x3000,
            addresses: wiring.mapper == 48,
            ..Senses::default()
        }
    }

    fn ppu_irq_wait(&self) -> Option<PpuWait> {
        self.counter.wait()
    }

    fn see_address(&mut self, chips: &mut Chips, address: u16, time: u64) {
        if self.counter.filter.rises(address, time) {
            chips.irq |= self.counter.clock(false);
        }
    }
}

/// The X1-005 and X1-017, with registers at $7EF0 and a little RAM behind keys.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct X1 {
    chr: [u8; 6],
    swapped: bool,
    keys: [u8; 3],
}

impl X1 {
    pub fn new(_: &Rom, map: &mut Banks) -> Self {
        map.unmap_8k(0x6000);
        Self::default()
    }

    /// Mapper 552 is mapper 82 with its PRG ROM dumped in another order.
    fn chip(wiring: &Wiring) -> u16 {
        if wiring.mapper == 552 { 82 } else { wiring.mapper }
    }

    fn ram_index(&self, wiring: &Wiring, address: u16) -> Option<usize> {
        match (Self::chip(wiring), address, self.keys) {
            (82, 0x6000..0x6800, [0xCA, _, _])
            | (82, 0x6800..0x7000, [_, 0x69, _])
            | (82, 0x7000..0x7400, [_, _, 0x84]) => Some(usize::from(address - 0x6000)),
            (80 | 207, 0x7F00..0x8000, [0xA3, ..]) => Some(usize::from(address & 0x7F)),
            _ => None,
        }
    }
}

impl Board for X1 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let map = &mut chips.map;
        let mapper = Self::chip(&map.wiring);
        if let Some(index) = self.ram_index(&map.wiring, address) {
            return chips.ram[index] = value;
        }
        match (mapper, address.wrapping_sub(0x7EF0)) {
            (_, register @ 0..6) => self.chr[usize::from(register)] = value,
            (80, 6 | 7) => map.horizontal_if(!bit(value, 0)),
            (82, 6) => {
                self.swapped = bit(value, 1);
                map.horizontal_if(!bit(value, 0));
            }
            (82, register @ 7..10) => self.keys[usize::from(register - 7)] = value,
            (82, register @ 10..13) => {
                let bank = if map.wiring.mapper == 552 {
                    value.reverse_bits() >> 2
                } else {
                    value >> 2
                };
                map.prg_8k(0x8000 + (register - 10) * 0x2000, bank);
            }
            (80 | 207, 8 | 9) => self.keys[0] = value,
            (80 | 207, register @ 10..16) => map.prg_8k(0x8000 + (register - 10) / 2 * 0x2000, value),
            _ => return,
        }
        let [a, b, c, d, e, f] = self.chr;
        for (index, bank) in (0..).zip([a & !1, a | 1, b & !1, b | 1, c, d, e, f]) {
            map.chr_1k(index ^ u8::from(self.swapped) << 2, bank);
        }
        if mapper == 207 {
            map.screens([a >> 7, a >> 7, b >> 7, b >> 7]);
        }
    }

    fn senses(&self, _: &Wiring) -> Senses {
        Senses {
            read_pages: 0xC0,
            ..Senses::default()
        }
    }

    fn peek(&self, chips: &Chips, address: u16, _: u8) -> Option<u8> {
        self.ram_index(&chips.map.wiring, address).map(|index| chips.ram[index])
    }
}
