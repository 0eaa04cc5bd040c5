use serde::{Deserialize, Serialize};

use super::Channel;
use super::units::{Envelope, Length, Timer};
use crate::region::Region;

const NTSC_PERIODS: [u16; 16] = [
    4, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068,
];
const PAL_PERIODS: [u16; 16] = [4, 8, 14, 30, 60, 88, 118, 148, 188, 236, 354, 472, 708, 944, 1890, 3778];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Noise {
    pub length: Length,
    envelope: Envelope,
    timer: Timer,
    period: u16,
    short_loop: bool,
    shifter: u16,
}

impl Noise {
    pub fn new(region: Region) -> Self {
        let mut noise = Self {
            shifter: 1,
            ..Self::default()
        };
        noise.write(2, 0, false, region);
        noise
    }

    pub fn write(&mut self, address: u16, value: u8, races_clock: bool, region: Region) {
        match address & 3 {
            0 => {
                self.envelope.setting = value;
                self.length.set_halted(value & 0x20 != 0, races_clock);
            }
            2 => {
                let periods = if region == Region::Pal {
                    PAL_PERIODS
                } else {
                    NTSC_PERIODS
                };
                (self.period, self.short_loop) = (periods[usize::from(value & 15)], value & 0x80 != 0);
            }
            3 => {
                self.length.load(value, races_clock);
                self.envelope.restart = true;
            }
            _ => {}
        }
    }

    pub fn clock(&mut self, half_frame: bool) {
        self.envelope.clock();
        if half_frame {
            self.length.clock();
        }
    }

    pub(super) fn channel(&self) -> Channel {
        let volume = if self.length.is_running() {
            self.envelope.volume()
        } else {
            0
        };
        Channel {
            period: self.period,
            volume,
            length: self.length.counter.into(),
            mode: self.short_loop.into(),
            sample: (0, 0),
        }
    }

    pub fn is_audible(&self) -> bool {
        self.length.is_running() && self.envelope.volume() > 0
    }

    #[inline]
    pub fn output(&self) -> u8 {
        if self.shifter & 1 == 0 && self.length.is_running() {
            self.envelope.volume()
        } else {
            0
        }
    }

    /// Runs until the output changes or `limit` cycles pass, and returns the cycles run.
    #[inline]
    pub fn run_to_change(&mut self, limit: u32) -> u32 {
        let same = (self.shifter ^ (self.shifter & 1).wrapping_neg() | 0x100).trailing_zeros();
        let to_change = self.timer.remaining() + (same - 1) * u32::from(self.period);
        if to_change > limit {
            self.run(limit);
            return limit;
        }
        self.timer = Timer(self.period.wrapping_sub(1));
        self.shift(same);
        to_change
    }

    pub fn run(&mut self, cycles: u32) {
        let mut ticks = self.timer.run(cycles, self.period.into());
        while ticks > 0 {
            let batch = ticks.min(if self.short_loop { 9 } else { 14 });
            self.shift(batch);
            ticks -= batch;
        }
    }

    /// Several shifts at once, which is exact as long as no new bit has reached a tap.
    #[inline]
    fn shift(&mut self, steps: u32) {
        let feedback = self.shifter ^ self.shifter >> if self.short_loop { 6 } else { 1 };
        self.shifter = (self.shifter >> steps | feedback << (15 - steps)) & 0x7FFF;
    }
}
