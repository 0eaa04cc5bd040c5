//! Tengen's RAMBO-1: an MMC3 with more banks, and a counter that can also run from the CPU's clock.

use serde::{Deserialize, Serialize};

use super::counter::A12Filter;
use super::{Board, PpuWait, Senses, bit};
use crate::apu::Mixer;
use crate::cartridge::banks::Wiring;
use crate::cartridge::{Banks, Chips, Rom};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Rambo1 {
    select: u8,
    banks: [u8; 16],
    latch: u8,
    count: u8,
    reload: bool,
    enabled: bool,
    counts_cycles: bool,
    prescaler: u8,
    filter: A12Filter,
}

impl Rambo1 {
    pub fn new(_: &Rom, _: &mut Banks) -> Self {
        Self {
            banks: [0, 2, 4, 5, 6, 7, 0, 1, 1, 3, 0, 0, 0, 0, 0, 0xFE],
            ..Self::default()
        }
    }

    fn apply(&self, map: &mut Banks) {
        let swap = u16::from(self.select & 0x40) << 8;
        map.prg_8k(0x8000 ^ swap, self.banks[6]);
        map.prg_8k(0xA000, self.banks[7]);
        map.prg_8k(0xC000 ^ swap, self.banks[15]);
        let [a, b, c, d, e, f, _, _, second_a, second_b, ..] = self.banks;
        let pairs = if bit(self.select, 5) {
            [a, second_a, b, second_b]
        } else {
            [a & !1, a | 1, b & !1, b | 1]
        };
        for (index, bank) in (0..).zip(pairs.into_iter().chain([c, d, e, f])) {
            map.chr_1k(index ^ self.select >> 7 << 2, bank);
        }
    }

    fn clock(&mut self, chips: &mut Chips) {
        self.count = match std::mem::take(&mut self.reload) {
            true => self.latch | u8::from(self.latch != 0),
            false => self.count.checked_sub(1).unwrap_or(self.latch),
        };
        chips.irq |= self.enabled && self.count == 0;
    }

    fn least_clocks(&self) -> u8 {
        if self.reload { 1 } else { self.count.max(1) }
    }
}

impl Board for Rambo1 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        match address & 0xE001 {
            0x8000 => self.select = value,
            0x8001 => self.banks[usize::from(self.select & 15)] = value,
            0xA000 => chips.map.horizontal_if(bit(value, 0)),
            0xC000 => self.latch = value,
            0xC001 => (self.counts_cycles, self.reload, self.prescaler) = (bit(value, 0), true, 0),
            0xE000 => (self.enabled, chips.irq) = (false, false),
            0xE001 => self.enabled = true,
            _ => {}
        }
        self.apply(&mut chips.map);
    }

    fn senses(&self, _: &Wiring) -> Senses {
        Senses {
            ppu_pages: 0xF000,
            addresses: true,
            ..Senses::default()
        }
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, _: &mut Mixer) {
        if self.counts_cycles {
            let total = u32::from(self.prescaler) + cycles;
            self.prescaler = total as u8 & 3;
            (0..total / 4).for_each(|_| self.clock(chips));
        }
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        (self.enabled && self.counts_cycles)
            .then_some(u32::from(self.least_clocks()) * 4 - u32::from(self.prescaler & 3))
    }

    fn ppu_irq_wait(&self) -> Option<PpuWait> {
        (self.enabled && !self.counts_cycles).then_some(PpuWait::A12Rises(self.least_clocks().into()))
    }

    fn see_address(&mut self, chips: &mut Chips, address: u16, time: u64) {
        if self.filter.rises(address, time) && !self.counts_cycles {
            self.clock(chips);
        }
    }
}
