//! Bandai's FCG chips, with registers at $6000, and the LZ93D50, with them at $8000.

use serde::{Deserialize, Serialize};

use super::counter::DownCounter;
use super::eeprom::Eeprom;
use super::{Board, Senses, bit, set_field};
use crate::apu::Mixer;
use crate::cartridge::banks::Wiring;
use crate::cartridge::{Banks, Chips, Rom};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Bandai {
    prg: u8,
    outer_prg: u8,
    latch: u16,
    counter: DownCounter,
    eeprom: Eeprom,
}

impl Bandai {
    pub fn new(rom: &Rom, map: &mut Banks) -> Self {
        map.prg_16k(0xC000, 15);
        let size = match (rom.mapper, rom.submapper) {
            (159, _) => 128,
            (153, _) | (16, 4) => 0,
            _ => 256,
        };
        Self {
            eeprom: Eeprom::new(size),
            ..Self::default()
        }
    }
}

impl Board for Bandai {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let (has_ram, map) = (chips.map.wiring.mapper == 153, &mut chips.map);
        let fcg = address < 0x8000;
        match (map.wiring.mapper, map.wiring.submapper, address) {
            (16, 4, 0x8000..) => return,
            (_, _, 0x8000..) | (16, 0 | 4, 0x6000..) => {}
            _ => return,
        }
        match address & 15 {
            0..4 if has_ram => self.outer_prg = (value & 1) << 4,
            slot @ 0..8 if !has_ram && map.wiring.mapper != 157 => map.chr_1k(slot, value),
            8 => self.prg = value & 15,
            9 => map.mirror_code(value),
            0xA => {
                (self.counter.running, chips.irq) = (bit(value, 0), false);
                if !fcg {
                    self.counter.count = self.latch;
                }
            }
            register @ (0xB | 0xC) => set_field(
                if fcg { &mut self.counter.count } else { &mut self.latch },
                (register - 0xB) * 8,
                8,
                value,
            ),
            0xD if has_ram => map.enable_ram(bit(value, 5)),
            0xD => self.eeprom.drive(bit(value, 5), bit(value, 6)),
            _ => {}
        }
        map.prg_16k(0x8000, self.outer_prg | self.prg);
        map.prg_16k(0xC000, self.outer_prg | 15);
    }

    fn senses(&self, wiring: &Wiring) -> Senses {
        let has_eeprom = wiring.mapper != 153 && wiring.submapper != 4;
        Senses {
            read_pages: if has_eeprom { 0xC0 } else { 0 },
            saves_without_battery: has_eeprom,
            ..Senses::default()
        }
    }

    fn peek(&self, _: &Chips, _: u16, open_bus: u8) -> Option<u8> {
        Some(open_bus & !0x10 | u8::from(!self.eeprom.pulls_low) << 4)
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, _: &mut Mixer) {
        chips.irq |= self.counter.run(cycles);
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        self.counter.cycles_to_wrap()
    }

    fn saved(&self) -> &[u8] {
        &self.eeprom.cells
    }

    fn saved_mut(&mut self) -> &mut [u8] {
        &mut self.eeprom.cells
    }
}
