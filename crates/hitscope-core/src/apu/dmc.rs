//! The delta modulation channel, and when it asks for the bus.

use serde::{Deserialize, Serialize};

use super::Channel;
use super::effective_cycle;
use super::units::Timer;
use crate::bus::NEVER;
use crate::region::Region;

const NTSC_PERIODS: [u16; 16] = [
    428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54,
];
const PAL_PERIODS: [u16; 16] = [
    398, 354, 316, 298, 276, 236, 210, 198, 176, 148, 132, 118, 98, 78, 66, 50,
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dmc {
    pub(super) irq: bool,
    irq_enabled: bool,
    looping: bool,
    period: u16,
    pub(super) timer: Timer,
    pub(super) level: u8,
    start: u8,
    size: u8,
    address: u16,
    bytes_left: u16,
    buffer: Option<u8>,
    /// The byte being played, if there was one.
    shifter: Option<u8>,
    bits_played: u8,
    /// The DMA unit learns late that playback has started or stopped: it runs from the first cycle to the second.
    dma_from: u64,
    dma_until: u64,
    emptied_at: u64,
}

impl Dmc {
    pub(super) fn new(region: Region) -> Self {
        let mut dmc = Self::default();
        dmc.write(0, 0, region);
        dmc.timer = Timer(dmc.period - 2); // The timer ticks on get cycles.
        dmc
    }

    pub(super) fn write(&mut self, address: u16, value: u8, region: Region) {
        match address & 3 {
            0 => {
                let periods = if region == Region::Pal {
                    PAL_PERIODS
                } else {
                    NTSC_PERIODS
                };
                (self.irq_enabled, self.looping) = (value & 0x80 != 0, value & 0x40 != 0);
                self.period = periods[usize::from(value & 15)];
                self.irq &= self.irq_enabled;
            }
            1 => self.level = value & 0x7F,
            2 => self.start = value,
            _ => self.size = value,
        }
    }

    pub(super) fn enable(&mut self, enabled: bool, cycle: u64) {
        self.irq = false;
        if !enabled {
            self.bytes_left = 0;
            self.dma_until = self.dma_until.min(effective_cycle(cycle));
        } else if self.bytes_left == 0 {
            self.restart();
            (self.dma_from, self.dma_until) = (effective_cycle(cycle), NEVER);
        }
    }

    fn restart(&mut self) {
        (self.address, self.bytes_left) = self.sample();
    }

    fn sample(&self) -> (u16, u16) {
        (0xC000 | u16::from(self.start) << 6, u16::from(self.size) << 4 | 1)
    }

    pub(super) fn is_playing(&self) -> bool {
        self.bytes_left > 0
    }

    pub(super) fn channel(&self) -> Channel {
        Channel {
            period: self.period,
            volume: self.level,
            length: self.bytes_left,
            mode: self.looping.into(),
            sample: self.sample(),
        }
    }

    pub fn address(&self) -> u16 {
        self.address | 0x8000
    }

    /// The first cycle from `now` on in which the DMA unit tries to halt the CPU.
    pub fn halt_cycle(&self, now: u64) -> u64 {
        let first = now.max(self.dma_from).max(self.emptied_at.saturating_add(1));
        if self.buffer.is_none() && first < self.dma_until {
            first
        } else {
            NEVER
        }
    }

    pub fn fill(&mut self, byte: u8, cycle: u64) {
        self.buffer = Some(byte);
        if self.bytes_left == 0 {
            return;
        }
        self.address = self.address.wrapping_add(1);
        self.bytes_left -= 1;
        if self.bytes_left == 0 && self.looping {
            self.restart();
        } else if self.bytes_left == 0 {
            self.irq |= self.irq_enabled;
            self.dma_until = effective_cycle(cycle);
        }
    }

    pub(super) fn cycles_to_empty(&self) -> u64 {
        if self.buffer.is_none() && self.bytes_left == 0 {
            return NEVER;
        }
        u64::from(self.timer.remaining()) + u64::from(!self.bits_played & 7) * u64::from(self.period)
    }

    /// Runs `cycles`, which reach no further than the timer's next tick and end with cycle `now`.
    #[inline]
    pub(super) fn run(&mut self, cycles: u32, now: u64) {
        if self.timer.run(cycles, self.period.into()) == 0 {
            return;
        }
        if let Some(bits) = &mut self.shifter {
            let moved = if *bits & 1 != 0 {
                self.level.wrapping_add(2)
            } else {
                self.level.wrapping_sub(2)
            };
            self.level = if moved < 0x80 { moved } else { self.level };
            *bits >>= 1;
        }
        self.bits_played = self.bits_played.wrapping_add(1) & 7;
        if self.bits_played == 0 {
            self.shifter = self.buffer.take();
            if self.shifter.is_some() {
                self.emptied_at = now;
            }
        }
    }
}
