use serde::{Deserialize, Serialize};

use super::Channel;
use super::units::{Length, Timer};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Triangle {
    pub length: Length,
    pub timer: Timer,
    /// `CRRR RRRR`: keep reloading, and the linear counter's start.
    setting: u8,
    linear_counter: u8,
    reload: bool,
    period: u16,
    step: u8,
}

impl Triangle {
    pub fn write(&mut self, address: u16, value: u8, races_clock: bool) {
        match address & 3 {
            0 => {
                self.setting = value;
                self.length.set_halted(value & 0x80 != 0, races_clock);
            }
            2 => self.period = self.period & 0x700 | u16::from(value),
            3 => {
                self.period = self.period & 0xFF | u16::from(value & 7) << 8;
                self.length.load(value, races_clock);
                self.reload = true;
            }
            _ => {}
        }
    }

    pub fn clock(&mut self, half_frame: bool) {
        self.linear_counter = if self.reload {
            self.setting & 0x7F
        } else {
            self.linear_counter.saturating_sub(1)
        };
        self.reload &= self.setting & 0x80 != 0;
        if half_frame {
            self.length.clock();
        }
    }

    pub(super) fn channel(&self) -> Channel {
        Channel {
            period: self.period,
            volume: 15 * u8::from(self.is_stepping()),
            length: self.length.counter.into(),
            ..Channel::default()
        }
    }

    fn is_stepping(&self) -> bool {
        self.linear_counter > 0 && self.length.is_running()
    }

    /// The two shortest periods are far above hearing, where only the wave's mean gets through.
    pub fn is_audible(&self) -> bool {
        self.is_stepping() && self.period >= 2
    }

    #[inline]
    pub fn output(&self) -> u8 {
        match self.step & 0x10 {
            _ if self.period < 2 && self.is_stepping() => 7,
            0 => !self.step & 15,
            _ => self.step & 15,
        }
    }

    #[inline]
    pub fn run(&mut self, cycles: u32) {
        let ticks = self.timer.run(cycles, u32::from(self.period) + 1);
        if self.is_stepping() {
            self.step = self.step.wrapping_add(ticks as u8) & 31;
        }
    }
}
