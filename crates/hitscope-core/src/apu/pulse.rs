use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Channel;
use super::mixer::{Level, Mixer};
use super::units::{Envelope, Length, Timer};

/// The eight steps of each duty cycle, first in bit 0.
const DUTIES: [u8; 4] = [0b0000_0010, 0b0000_0110, 0b0001_1110, 0b1111_1001];

#[derive(Clone, Default, Serialize, Deserialize)]
struct Sweep {
    /// `EPPP NSSS`: enable, period, negate, shift.
    setting: u8,
    /// The first channel negates by ones' complement, and so goes one lower.
    borrow: u8,
    reload: bool,
    divider: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pulse {
    pub length: Length,
    envelope: Envelope,
    /// The MMC5's copies of this channel have none.
    sweep: Option<Sweep>,
    period: u16,
    timer: Timer,
    step: u8,
}

impl Sweep {
    fn target(&self, period: u16) -> u16 {
        let change = period >> (self.setting & 7);
        if self.setting & 8 == 0 {
            period.saturating_add(change)
        } else {
            (period - change).saturating_sub(self.borrow.into())
        }
    }

    fn mutes(&self, period: u16) -> bool {
        period < 8 || self.target(period) > 0x7FF
    }
}

impl Pulse {
    pub(super) fn with_sweep(borrow: u8) -> Self {
        Self {
            sweep: Some(Sweep {
                borrow,
                ..Sweep::default()
            }),
            ..Self::default()
        }
    }

    pub fn write(&mut self, address: u16, value: u8, races_clock: bool) {
        match address & 3 {
            0 => {
                self.envelope.setting = value;
                self.length.set_halted(value & 0x20 != 0, races_clock);
            }
            1 => {
                if let Some(sweep) = &mut self.sweep {
                    (sweep.setting, sweep.reload) = (value, true);
                }
            }
            2 => self.period = self.period & 0x700 | u16::from(value),
            _ => {
                self.period = self.period & 0xFF | u16::from(value & 7) << 8;
                self.length.load(value, races_clock);
                (self.step, self.envelope.restart) = (0, true);
            }
        }
    }

    pub fn clock(&mut self, half_frame: bool) {
        self.envelope.clock();
        if !half_frame {
            return;
        }
        self.length.clock();
        let Some(sweep) = &mut self.sweep else { return };
        if sweep.divider == 0 && sweep.setting & 0x80 != 0 && sweep.setting & 7 != 0 && !sweep.mutes(self.period) {
            self.period = sweep.target(self.period);
        }
        let reloads = std::mem::take(&mut sweep.reload) || sweep.divider == 0;
        sweep.divider = if reloads {
            sweep.setting >> 4 & 7
        } else {
            sweep.divider - 1
        };
    }

    pub(super) fn channel(&self) -> Channel {
        Channel {
            period: self.period,
            volume: self.volume(),
            length: self.length.counter.into(),
            mode: self.envelope.setting >> 6,
            sample: (0, 0),
        }
    }

    fn volume(&self) -> u8 {
        let muted = !self.length.is_running() || self.sweep.as_ref().is_some_and(|sweep| sweep.mutes(self.period));
        if muted { 0 } else { self.envelope.volume() }
    }

    /// The duty cycle from the current step on.
    fn wave(&self) -> u8 {
        DUTIES[usize::from(self.envelope.setting >> 6)].rotate_right(self.step.into())
    }

    fn cycles_per_step(&self) -> u32 {
        (u32::from(self.period) + 1) * 2
    }

    fn cycles_to_edge(&self) -> u32 {
        let wave = self.wave();
        let steps = if wave & 1 == 0 {
            wave.trailing_zeros()
        } else {
            wave.trailing_ones()
        };
        self.timer.remaining() + (steps - 1) * self.cycles_per_step()
    }

    fn run(&mut self, cycles: u32) {
        self.step = self
            .step
            .wrapping_add(self.timer.run(cycles, self.cycles_per_step()) as u8)
            & 7;
    }
}

/// Runs two channels that share a mixer from edge to edge.
pub(crate) fn run_pulses(pulses: &mut [Pulse; 2], mut cycles: Range<u64>, level: Level, mixer: &mut Mixer) {
    let volumes = pulses
        .each_ref()
        .map(|pulse| if mixer.wanted { pulse.volume() } else { 0 });
    while !cycles.is_empty() {
        let (mut sum, mut step) = (0, (cycles.end - cycles.start) as u32);
        for (pulse, volume) in pulses.iter().zip(volumes).filter(|&(_, volume)| volume > 0) {
            sum += volume * (pulse.wave() & 1);
            step = step.min(pulse.cycles_to_edge());
        }
        mixer.set_pulses(level, cycles.start, sum);
        pulses.iter_mut().for_each(|pulse| pulse.run(step));
        cycles.start += u64::from(step);
    }
}
