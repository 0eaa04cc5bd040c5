//! Parts that several channels have.

use serde::{Deserialize, Serialize};

const LENGTHS: [u8; 32] = [
    10, 254, 20, 2, 40, 4, 80, 6, 160, 8, 60, 10, 14, 12, 26, 14, 12, 16, 24, 18, 48, 20, 96, 22, 192, 24, 72, 26, 16,
    28, 32, 30,
];

/// A divider of the CPU's clock. It holds the cycles to its next tick, less one.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Timer(pub u16);

impl Timer {
    #[inline]
    pub fn remaining(self) -> u32 {
        u32::from(self.0) + 1
    }

    /// Returns the ticks in the next `cycles`.
    #[inline]
    pub fn run(&mut self, cycles: u32, period: u32) -> u32 {
        let Some(past) = cycles.checked_sub(self.remaining()) else {
            self.0 -= cycles as u16;
            return 0;
        };
        let period = period.max(1);
        let (more, into) = if past < period {
            (0, past)
        } else {
            (past / period, past % period)
        };
        self.0 = (period - into - 1) as u16;
        more + 1
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Length {
    enabled: bool,
    halted: bool,
    pub counter: u8,
    /// Writes that arrived together with a clock, and land after it.
    racing_halt: Option<bool>,
    racing_load: Option<u8>,
}

impl Length {
    pub fn is_running(&self) -> bool {
        self.counter > 0
    }

    pub fn enable(&mut self, enabled: bool) {
        self.enabled = enabled;
        if !enabled {
            self.counter = 0;
        }
    }

    pub fn set_halted(&mut self, halted: bool, races_clock: bool) {
        if races_clock {
            self.racing_halt = Some(halted);
        } else {
            self.halted = halted;
        }
    }

    pub fn load(&mut self, value: u8, races_clock: bool) {
        let length = LENGTHS[usize::from(value >> 3)];
        if self.enabled && races_clock {
            self.racing_load = Some(length);
        } else if self.enabled {
            self.counter = length;
        }
    }

    pub fn clock(&mut self) {
        let load = self.racing_load.take();
        if self.counter > 0 && !self.halted {
            self.counter -= 1; // The count wins the race against a load.
        } else if let Some(length) = load {
            self.counter = length;
        }
        self.halted = self.racing_halt.take().unwrap_or(self.halted);
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Envelope {
    /// `--LC VVVV`: loop, constant volume, volume or period.
    pub setting: u8,
    pub restart: bool,
    divider: u8,
    decay: u8,
}

impl Envelope {
    pub fn volume(&self) -> u8 {
        (if self.setting & 0x10 != 0 {
            self.setting
        } else {
            self.decay
        }) & 15
    }

    pub fn clock(&mut self) {
        if std::mem::take(&mut self.restart) {
            (self.decay, self.divider) = (15, self.setting & 15);
        } else if self.divider > 0 {
            self.divider -= 1;
        } else {
            self.divider = self.setting & 15;
            self.decay = self
                .decay
                .checked_sub(1)
                .unwrap_or(if self.setting & 0x20 != 0 { 15 } else { 0 });
        }
    }
}
