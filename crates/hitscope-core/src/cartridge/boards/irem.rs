//! Irem's G-101 and H3001.

use serde::{Deserialize, Serialize};

use super::counter::DownCounter;
use super::{Board, bit, set_field};
use crate::apu::Mixer;
use crate::cartridge::Chips;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Irem {
    prg: u8,
    swapped: bool,
    latch: u16,
    counter: DownCounter,
}

impl Board for Irem {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let map = &mut chips.map;
        match (map.wiring.mapper, address & 0xF007) {
            (_, 0x8000..0x9000) => self.prg = value,
            (_, 0xA000..0xB000) => map.prg_8k(0xA000, value),
            (_, 0xB000..0xC000) => map.chr_1k(address & 7, value),
            // Major League's board has one screen and no mode register.
            (32, _) if map.wiring.submapper == 1 => {}
            (32, 0x9000..0xA000) => {
                self.swapped = bit(value, 1);
                map.horizontal_if(bit(value, 0));
            }
            (65, 0x9000) => self.swapped = bit(value, 7),
            (65, 0x9001) => map.mirror_code([0, 2, 1, 2][usize::from(value >> 6)]),
            (65, 0x9003) => (self.counter.running, chips.irq) = (bit(value, 7), false),
            (65, 0x9004) => (self.counter.count, chips.irq) = (self.latch.saturating_sub(1), false),
            (65, 0x9005) => set_field(&mut self.latch, 8, 8, value),
            (65, 0x9006) => set_field(&mut self.latch, 0, 8, value),
            _ => {}
        }
        if map.wiring.submapper == 1 {
            map.one_screen(true);
        }
        let swap = u16::from(self.swapped) << 14;
        map.prg_8k(0x8000 ^ swap, self.prg);
        map.prg_8k(0xC000 ^ swap, -2);
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, _: &mut Mixer) {
        if self.counter.run(cycles) {
            (self.counter, chips.irq) = (DownCounter::default(), true);
        }
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        self.counter.cycles_to_wrap()
    }
}
