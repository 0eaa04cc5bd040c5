//! Sunsoft's three mapper chips.

use serde::{Deserialize, Serialize};

use super::counter::DownCounter;
use super::{Board, bit, set_field};
use crate::apu::Mixer;
use crate::cartridge::sound::Sunsoft5bSound;
use crate::cartridge::{Banks, Chips};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Sunsoft3 {
    counter: DownCounter,
    low_byte_next: bool,
}

impl Board for Sunsoft3 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        match address & 0xF800 {
            0x8000.. if address & 0x800 == 0 => chips.irq = false,
            0x8800..=0xB800 => chips.map.chr_2k(address >> 12 & 3, value),
            0xC800 => {
                set_field(
                    &mut self.counter.count,
                    if self.low_byte_next { 0 } else { 8 },
                    8,
                    value,
                );
                self.low_byte_next = !self.low_byte_next;
            }
            0xD800 => (self.counter.running, self.low_byte_next, chips.irq) = (bit(value, 4), false, false),
            0xE800 => chips.map.mirror_code(value),
            0xF800 => chips.map.prg_16k(0x8000, value & 15),
            _ => {}
        }
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, _: &mut Mixer) {
        if self.counter.run(cycles) {
            (self.counter, chips.irq) = (
                DownCounter {
                    count: 0xFFFF,
                    running: false,
                },
                true,
            );
        }
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        self.counter.cycles_to_wrap()
    }
}

/// It can put CHR ROM in place of the nametables.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Sunsoft4 {
    screen_banks: [u8; 2],
    control: u8,
}

impl Board for Sunsoft4 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let map = &mut chips.map;
        match address >> 12 {
            8..=0xB => map.chr_2k(address >> 12 & 3, value),
            page @ (0xC | 0xD) => self.screen_banks[usize::from(page & 1)] = value,
            0xE => self.control = value,
            0xF => {
                map.prg_16k(0x8000, value & 15);
                map.enable_ram(bit(value, 4));
            }
            _ => return,
        }
        map.mirror_code(self.control);
        for slot in (8..12).filter(|_| bit(self.control, 4)) {
            let second = map.video[slot] != Banks::screen_page(0);
            map.video[slot] = map.chr_page((self.screen_banks[usize::from(second)] | 0x80).into());
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Fme7 {
    command: u8,
    counter: DownCounter,
    irq_enabled: bool,
    sound: Sunsoft5bSound,
}

impl Board for Fme7 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let map = &mut chips.map;
        match (address >> 13, self.command & 15) {
            (4, _) => self.command = value,
            (5, slot @ 0..8) => map.chr_1k(slot, value),
            (5, 8) if !bit(value, 6) => map.prg_8k(0x6000, value & 0x3F),
            (5, 8) if bit(value, 7) => map.ram_8k(0x6000, value & 0x3F, true),
            (5, 8) => map.unmap_8k(0x6000),
            (5, slot @ 9..12) => map.prg_8k(0x8000 + u16::from(slot - 9) * 0x2000, value & 0x3F),
            (5, 12) => map.mirror_code(value),
            (5, 13) => (self.irq_enabled, self.counter.running, chips.irq) = (bit(value, 0), bit(value, 7), false),
            (5, half) => set_field(&mut self.counter.count, u16::from(half & 1) * 8, 8, value),
            (6, _) => self.sound.select = value,
            (7, _) => self.sound.write(value),
            _ => {}
        }
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, mixer: &mut Mixer) {
        chips.irq |= self.counter.run(cycles) && self.irq_enabled;
        self.sound.run(chips.cycle, cycles, mixer);
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        self.counter.cycles_to_wrap()
    }
}
