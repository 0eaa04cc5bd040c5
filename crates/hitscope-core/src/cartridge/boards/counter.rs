//! The IRQ counters that several boards share.

use serde::{Deserialize, Serialize};

use super::{PpuWait, bit};
use crate::cartridge::Chips;

/// A 16-bit count of CPU cycles.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct DownCounter {
    pub count: u16,
    pub running: bool,
}

impl DownCounter {
    /// Returns whether the count passed from 0 to $FFFF.
    pub fn run(&mut self, cycles: u32) -> bool {
        let wraps = self.cycles_to_wrap().is_some_and(|wait| cycles >= wait);
        if self.running {
            self.count = self.count.wrapping_sub(cycles as u16);
        }
        wraps
    }

    pub fn cycles_to_wrap(&self) -> Option<u32> {
        self.running.then_some(u32::from(self.count) + 1)
    }
}

/// Finds the rises of PPU A12 that follow a long low, which come once a line.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct A12Filter {
    low_since: Option<u64>,
}

impl A12Filter {
    /// Three falling edges of the CPU's clock, in dots.
    const LEAST_LOW: u64 = 10;

    #[inline]
    pub fn rises(&mut self, address: u16, time: u64) -> bool {
        if address & 0x1000 == 0 {
            self.low_since.get_or_insert(time);
            return false;
        }
        self.low_since
            .take()
            .is_some_and(|since| time.wrapping_sub(since) >= Self::LEAST_LOW)
    }
}

/// The MMC3's line counter.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct LineCounter {
    pub latch: u8,
    pub enabled: bool,
    pub filter: A12Filter,
    count: u8,
    reload: bool,
}

impl LineCounter {
    pub fn request_reload(&mut self) {
        (self.count, self.reload) = (0, true);
    }

    /// Returns whether to raise the IRQ. Early chips do not when they reload zero by themselves.
    pub fn clock(&mut self, early_chip: bool) -> bool {
        let counted = std::mem::take(&mut self.reload) || self.count > 0;
        self.count = self.count.checked_sub(1).unwrap_or(self.latch);
        self.enabled && self.count == 0 && (counted || !early_chip)
    }

    pub fn wait(&self) -> Option<PpuWait> {
        self.enabled.then_some(PpuWait::A12Rises(if self.count == 0 {
            u16::from(self.latch) + 1
        } else {
            self.count.into()
        }))
    }
}

/// Konami's counter: eight bits upwards, clocked by the CPU directly or through a prescaler that imitates lines.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct VrcCounter {
    pub latch: u16,
    /// `.... .MEA`: count cycles, enable, enable after an acknowledgement.
    control: u8,
    count: u8,
    /// Thirds of a cycle into the line.
    prescaler: u16,
}

impl VrcCounter {
    pub fn set_control(&mut self, chips: &mut Chips, value: u8) {
        (self.control, self.prescaler, chips.irq) = (value, 0, false);
        if bit(value, 1) {
            self.count = self.latch as u8;
        }
    }

    pub fn acknowledge(&mut self, chips: &mut Chips) {
        self.control = self.control & !2 | (self.control & 1) << 1;
        chips.irq = false;
    }

    pub fn run(&mut self, chips: &mut Chips, cycles: u32) {
        if !bit(self.control, 1) {
            return;
        }
        let thirds = u32::from(self.prescaler) + cycles * 3;
        self.prescaler = (thirds % 341) as u16;
        let count = u32::from(self.count) + if bit(self.control, 2) { cycles } else { thirds / 341 };
        let latch = u32::from(self.latch as u8);
        chips.irq |= count > 0xFF;
        self.count = count
            .checked_sub(0x100)
            .map_or(count, |over| latch + over % (0x100 - latch)) as u8;
    }

    pub fn cycles_to_irq(&self) -> Option<u32> {
        let clocks = 0x100 - u32::from(self.count);
        let by_lines = (clocks * 341).saturating_sub(self.prescaler.into()).div_ceil(3);
        bit(self.control, 1).then_some(if bit(self.control, 2) { clocks } else { by_lines })
    }
}
