//! The five sound channels and the frame counter.

mod dmc;
mod frame_counter;
mod mixer;
mod noise;
mod pulse;
mod steps;
mod triangle;
mod units;

pub(crate) use mixer::{Level, Mixer, PULSE_PEAK};
pub(crate) use pulse::{Pulse, run_pulses};
pub(crate) use units::Timer;

use serde::{Deserialize, Serialize};

use crate::region::Region;
use dmc::Dmc;
use frame_counter::{Clock, FrameCounter};
use noise::Noise;
use triangle::Triangle;
use units::Length;

/// What a sound channel is doing, for scripts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Channel {
    /// The timer's setting; for noise and DMC, in CPU cycles.
    pub period: u16,
    /// 0 to 15 while it sounds; for the DMC, its 7-bit level.
    pub volume: u8,
    /// The length counter; for the DMC, the bytes left.
    pub length: u16,
    /// A pulse's duty, or whether the noise is short or the sample loops.
    pub mode: u8,
    /// The DMC sample's address and size.
    pub sample: (u16, u16),
}

/// Writes to $4015 and $4017 take effect on the get cycle of the second APU cycle after them.
fn effective_cycle(written: u64) -> u64 {
    (written + 3) | 1
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Apu {
    /// CPU cycles run.
    time: u64,
    region: Region,
    pulses: [Pulse; 2],
    triangle: Triangle,
    noise: Noise,
    pub dmc: Dmc,
    frame_counter: FrameCounter,
}

impl Apu {
    pub fn new(region: Region) -> Self {
        Self {
            time: 0,
            region,
            pulses: [Pulse::with_sweep(1), Pulse::with_sweep(0)],
            triangle: Triangle::default(),
            noise: Noise::new(region),
            dmc: Dmc::new(region),
            frame_counter: FrameCounter::new(),
        }
    }

    pub fn reset(&mut self) {
        self.write(0x4015, 0);
        self.frame_counter.reset(self.time);
    }

    pub fn is_plausible(&self, region: Region, cycle: u64) -> bool {
        self.region == region && self.time == cycle && self.frame_counter.is_plausible(cycle, region)
    }

    pub fn channels(&self) -> [Channel; 5] {
        [
            self.pulses[0].channel(),
            self.pulses[1].channel(),
            self.triangle.channel(),
            self.noise.channel(),
            self.dmc.channel(),
        ]
    }

    pub fn irq(&self) -> bool {
        self.frame_counter.irq() || self.dmc.irq
    }

    /// The cycle in which the IRQ line could change or the sample buffer empty.
    pub fn next_event(&self) -> u64 {
        self.frame_counter
            .next_event(self.region)
            .min(self.time + self.dmc.cycles_to_empty())
    }

    pub fn run(&mut self, cycle: u64, mixer: &mut Mixer) {
        while self.time < cycle {
            let event = self.frame_counter.next_event(self.region);
            let end = cycle.min(event);
            run_pulses(&mut self.pulses, self.time..end, Level::Pulses, mixer);
            self.run_others(end, mixer);
            if end == event {
                let clock = self.frame_counter.tick(end, self.region);
                self.clock_units(clock);
            }
        }
    }

    /// Triangle, noise and DMC share a non-linear mixer, so their steps are taken in order.
    fn run_others(&mut self, end: u64, mixer: &mut Mixer) {
        let (triangle, noise, dmc) = (&mut self.triangle, &mut self.noise, &mut self.dmc);
        let (hears_triangle, hears_noise) = (
            mixer.wanted && triangle.is_audible(),
            mixer.wanted && noise.is_audible(),
        );
        let span = (end - self.time) as u32;
        while self.time < end {
            mixer.set_others(self.time, triangle.output(), noise.output(), dmc.level);
            let mut cycles = ((end - self.time) as u32).min(dmc.timer.remaining());
            if hears_triangle {
                cycles = cycles.min(triangle.timer.remaining());
            }
            if hears_noise {
                cycles = noise.run_to_change(cycles);
            }
            if hears_triangle {
                triangle.run(cycles);
            }
            self.time += u64::from(cycles);
            dmc.run(cycles, self.time);
        }
        if !hears_triangle {
            triangle.run(span);
        }
        if !hears_noise {
            noise.run(span);
        }
    }

    fn clock_units(&mut self, clock: Clock) {
        if clock == Clock::None {
            return;
        }
        let half = clock == Clock::Half;
        self.pulses.iter_mut().for_each(|pulse| pulse.clock(half));
        self.triangle.clock(half);
        self.noise.clock(half);
    }

    fn lengths(&mut self) -> [&mut Length; 4] {
        let [first, second] = &mut self.pulses;
        [
            &mut first.length,
            &mut second.length,
            &mut self.triangle.length,
            &mut self.noise.length,
        ]
    }

    pub fn read_status(&mut self) -> u8 {
        let playing = self
            .lengths()
            .iter()
            .rev()
            .fold(0, |bits, length| bits << 1 | u8::from(length.is_running()));
        playing
            | u8::from(self.dmc.is_playing()) << 4
            | u8::from(self.frame_counter.read_flag(self.time)) << 6
            | u8::from(self.dmc.irq) << 7
    }

    pub fn write(&mut self, address: u16, value: u8) {
        let races_clock = self.frame_counter.clocks_lengths_at(self.time + 1, self.region);
        match address {
            0x4000..0x4008 => self.pulses[usize::from(address >> 2 & 1)].write(address, value, races_clock),
            0x4008..0x400C => self.triangle.write(address, value, races_clock),
            0x400C..0x4010 => self.noise.write(address, value, races_clock, self.region),
            0x4010..=0x4013 => self.dmc.write(address, value, self.region),
            0x4015 => {
                for (channel, length) in self.lengths().into_iter().enumerate() {
                    length.enable(value >> channel & 1 != 0);
                }
                self.dmc.enable(value & 0x10 != 0, self.time);
            }
            0x4017 => self.frame_counter.write(value, self.time),
            _ => {}
        }
    }
}
