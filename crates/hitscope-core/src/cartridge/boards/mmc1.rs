//! Nintendo's MMC1: four 5-bit registers loaded a bit at a time. Large boards use spare CHR lines for PRG.

use serde::{Deserialize, Serialize};

use super::counter::DownCounter;
use super::{Board, bit};
use crate::apu::Mixer;
use crate::cartridge::banks::Wiring;
use crate::cartridge::{Banks, Chips, Rom};

/// A marker bit that reaches bit 0 after four writes.
const EMPTY: u8 = 0x10;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Mmc1 {
    shifter: u8,
    control: u8,
    chr: [u8; 2],
    prg: u8,
    last_write: u64,
    /// NES-EVENT: how far its lock has been opened, and the tournament's timer in units of 65,536 cycles.
    unlocked: u8,
    timer: DownCounter,
    timer_wraps: u16,
}

impl Mmc1 {
    /// The DIP switches as set for the 1990 championships: 6 minutes and 15 seconds.
    const TOURNAMENT_WRAPS: u16 = 0x2800;

    pub fn new(_: &Rom, map: &mut Banks) -> Self {
        let mmc1 = Self {
            shifter: EMPTY,
            control: 0x0C,
            ..Self::default()
        };
        mmc1.apply(map);
        mmc1
    }

    fn apply(&self, map: &mut Banks) {
        let Wiring {
            mapper,
            submapper,
            prg_size,
            ram_size,
            ..
        } = map.wiring;
        let [lines, _] = self.chr;
        map.mirror_code([2, 3, 0, 1][usize::from(self.control & 3)]);

        let (outer, bank) = match mapper {
            105 => (8, self.prg & 7),
            _ => (if prg_size > 0x40000 { lines & 0x10 } else { 0 }, self.prg & 15),
        };
        let (low, high) = match self.control >> 2 & 3 {
            _ if submapper == 5 => (0, 1),
            0 | 1 => (bank & !1, bank | 1),
            2 => (0, bank),
            _ => (bank, 15),
        };
        map.prg_16k(0x8000, outer | low);
        map.prg_16k(0xC000, outer | high);
        let ram_bank = if ram_size == 0x4000 { lines >> 3 } else { lines >> 2 } & 3;
        if bit(self.prg, 4) && mapper != 155 {
            map.unmap_8k(0x6000)
        } else {
            map.ram_8k(0x6000, ram_bank, true)
        }

        if mapper == 105 {
            if self.unlocked < 2 || !bit(lines, 3) {
                map.prg_32k(if self.unlocked < 2 { 0 } else { lines >> 1 & 3 });
            }
        } else if bit(self.control, 4) {
            map.chr_4k(0_u8, self.chr[0]);
            map.chr_4k(1_u8, self.chr[1]);
        } else {
            map.chr_8k(lines >> 1);
        }
    }

    fn control_timer(&mut self, chips: &mut Chips) {
        let held = bit(self.chr[0], 4);
        self.unlocked += u8::from(self.unlocked == u8::from(held));
        self.timer.running = !held;
        if held {
            (self.timer.count, self.timer_wraps, chips.irq) = (0xFFFF, 0, false);
        }
    }
}

impl Board for Mmc1 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        if address < 0x8000 {
            return;
        }
        // The second write of a read-modify-write instruction comes too soon to be shifted in.
        let too_soon = chips
            .cycle
            .wrapping_sub(std::mem::replace(&mut self.last_write, chips.cycle))
            == 1;
        if bit(value, 7) {
            (self.shifter, self.control) = (EMPTY, self.control | 0x0C);
        } else if !too_soon {
            let complete = bit(self.shifter, 0);
            self.shifter = self.shifter >> 1 | (value & 1) << 4;
            if !complete {
                return;
            }
            let [first, second] = &mut self.chr;
            *[&mut self.control, first, second, &mut self.prg][usize::from(address >> 13 & 3)] =
                std::mem::replace(&mut self.shifter, EMPTY);
            if chips.map.wiring.mapper == 105 && address >> 13 == 5 {
                self.control_timer(chips);
            }
        }
        self.apply(&mut chips.map);
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, _: &mut Mixer) {
        if self.timer.run(cycles) {
            self.timer_wraps = self.timer_wraps.wrapping_add(1);
            chips.irq |= self.timer_wraps == Self::TOURNAMENT_WRAPS;
        }
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        self.timer.cycles_to_wrap()
    }
}
