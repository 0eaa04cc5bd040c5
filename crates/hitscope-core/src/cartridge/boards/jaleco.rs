//! Jaleco's SS88006, whose every register is written a nibble at a time.

use serde::{Deserialize, Serialize};

use super::{Board, bit, set_field};
use crate::apu::Mixer;
use crate::cartridge::Chips;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Ss88006 {
    /// Three PRG banks, a gap, and eight CHR banks.
    banks: [u16; 12],
    latch: u16,
    count: u16,
    /// The bits of `count` that count; none while it is off.
    counting: u16,
}

impl Board for Ss88006 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        match address & 0xF003 {
            0x9002 if bit(value, 0) => chips.map.ram_8k(0x6000, 0, bit(value, 1)),
            0x9002 => chips.map.unmap_8k(0x6000),
            0x8000..=0x9001 | 0xA000..0xE000 => {
                let index = (address >> 12 & 7) * 2 + (address >> 1 & 1);
                let bank = &mut self.banks[usize::from(index)];
                set_field(bank, (address & 1) * 4, 4, value);
                if index < 3 {
                    chips.map.prg_8k(0x8000 + index * 0x2000, *bank)
                } else {
                    chips.map.chr_1k(index - 4, *bank)
                }
            }
            0xE000..0xF000 => set_field(&mut self.latch, (address & 3) * 4, 4, value),
            0xF000 => (self.count, chips.irq) = (self.latch, false),
            0xF001 => {
                let width = [(3, 0xF), (2, 0xFF), (1, 0xFFF)]
                    .into_iter()
                    .find(|&(index, _)| bit(value, index));
                (self.counting, chips.irq) = (
                    if bit(value, 0) {
                        width.map_or(0xFFFF, |(_, bits)| bits)
                    } else {
                        0
                    },
                    false,
                );
            }
            0xF002 => chips.map.mirror_code([1, 0, 2, 3][usize::from(value & 3)]),
            _ => {}
        }
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, _: &mut Mixer) {
        chips.irq |= self.cycles_to_irq().is_some_and(|wait| cycles >= wait);
        self.count = self.count & !self.counting | self.count.wrapping_sub(cycles as u16) & self.counting;
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        (self.counting != 0).then_some(u32::from(self.count & self.counting) + 1)
    }
}
