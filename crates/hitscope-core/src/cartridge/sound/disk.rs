//! The Disk System's channel: a wave of 64 steps, whose pitch a second table bends.

use serde::{Deserialize, Serialize};

use super::ticks;
use crate::apu::{Level, Mixer, PULSE_PEAK};

/// Both tables move on once in this many CPU cycles.
const TICK_CYCLES: u64 = 16;
/// At full volume the channel is 2.4 times as loud as a pulse channel.
const PEAK: i32 = PULSE_PEAK * 12 / 5;
/// The master volume, in thirtieths.
const MASTER_VOLUMES: [i32; 4] = [30, 20, 15, 12];
/// What each entry of the bending table adds to the bend. `None` sets it to zero.
const BEND_STEPS: [Option<i8>; 8] = [Some(0), Some(1), Some(2), Some(4), None, Some(-4), Some(-2), Some(-1)];

#[derive(Clone, Default, Serialize, Deserialize)]
struct Envelope {
    /// `MDSS SSSS`: off, rising, and the speed or the gain.
    setting: u8,
    gain: u8,
    cycles: u16,
    periods: u8,
}

impl Envelope {
    fn set(&mut self, setting: u8) {
        let gain = if setting & 0x80 != 0 { setting & 0x3F } else { self.gain };
        *self = Self {
            setting,
            gain,
            ..Self::default()
        };
    }

    /// It steps every 8 × (speed + 1) × (master speed + 1) cycles.
    fn tick(&mut self, master_speed: u8) {
        if self.setting & 0x80 != 0 || master_speed == 0 {
            return;
        }
        let period = 8 * (u16::from(master_speed) + 1);
        self.cycles = self.cycles % period + TICK_CYCLES as u16;
        if self.cycles < period {
            return;
        }
        self.periods = self.periods.wrapping_add(1);
        if self.periods <= self.setting & 0x3F {
            return;
        }
        self.periods = 0;
        if self.setting & 0x40 == 0 {
            self.gain = self.gain.saturating_sub(1);
        } else if self.gain < 32 {
            self.gain += 1;
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct DiskSound {
    /// In two halves.
    wave: [[u8; 32]; 2],
    bends: [u8; 32],
    volume: Envelope,
    depth: Envelope,
    /// $4082 and $4083: halt the wave, halt the envelopes, and 12 bits of pitch.
    pitch: [u8; 2],
    /// $4086 and $4087: halt the bending, and 12 bits of its rate.
    bend_rate: [u8; 2],
    /// Signed, in seven bits.
    bend: i8,
    /// The top six of 24 bits, and of 18, are the steps.
    wave_phase: u32,
    bend_phase: u32,
    /// $4089: hold the output so that the wave can be written, and the master volume.
    master: u8,
    master_speed: u8,
    /// The volume changes only as the wave begins.
    held_gain: u8,
    output: u16,
}

fn twelve_bits([low, high]: [u8; 2]) -> u32 {
    u16::from_le_bytes([low, high & 15]).into()
}

fn in_seven_bits(value: i8) -> i8 {
    (value << 1) >> 1
}

impl DiskSound {
    pub fn write(&mut self, address: u16, value: u8) {
        let half = usize::from(address & 1);
        match address {
            ..0x4080 if self.master & 0x80 != 0 => self.wave.as_flattened_mut()[usize::from(address & 63)] = value & 63,
            0x4080 => self.volume.set(value),
            0x4082 | 0x4083 => self.pitch[half] = value,
            0x4084 => self.depth.set(value),
            0x4085 => self.bend = in_seven_bits(value as i8),
            0x4086 | 0x4087 => self.bend_rate[half] = value,
            0x4088 if self.bend_rate[1] & 0x80 != 0 => {
                self.bends[self.bend_index()] = value & 7;
                self.bend_phase = self.bend_phase.wrapping_add(1 << 13);
            }
            0x4089 => self.master = value,
            0x408A => self.master_speed = value,
            _ => {}
        }
        if self.pitch[1] & 0x80 != 0 {
            self.wave_phase = 0;
        }
        if self.bend_rate[1] & 0x80 != 0 {
            self.bend_phase &= !0x1FFF;
        }
    }

    /// The low six bits.
    pub fn peek(&self, address: u16) -> Option<u8> {
        let value = match address {
            0x4040..0x4080 if self.master & 0x80 != 0 => self.wave.as_flattened()[usize::from(address & 63)],
            0x4040..0x4080 => self.wave.as_flattened()[self.wave_index()],
            0x4090 => self.volume.gain,
            0x4092 => self.depth.gain,
            _ => return None,
        };
        Some(value & 63)
    }

    fn wave_index(&self) -> usize {
        (self.wave_phase >> 18 & 63) as usize
    }

    /// Each entry is used twice.
    fn bend_index(&self) -> usize {
        (self.bend_phase >> 13 & 31) as usize
    }

    /// The pitch times 64 when it is not bent.
    fn bent_pitch(&self) -> u32 {
        let mut product = i32::from(self.bend) * i32::from(self.depth.gain);
        if product & 0x0F != 0 && product & 0x800 == 0 {
            product += 0x20;
        }
        let factor = (product + 0x400) >> 4 & 0xFF;
        twelve_bits(self.pitch) * factor as u32
    }

    fn step_bend(&mut self) {
        let step = BEND_STEPS[usize::from(self.bends[self.bend_index()] & 7)];
        let before = self.bend_phase;
        self.bend_phase = before.wrapping_add(twelve_bits(self.bend_rate));
        if before >> 12 != self.bend_phase >> 12 {
            self.bend = step.map_or(0, |step| in_seven_bits(self.bend.wrapping_add(step)));
        }
    }

    fn tick(&mut self) {
        let is_halted = self.pitch[1] & 0x80 != 0;
        if !is_halted && self.pitch[1] & 0x40 == 0 {
            self.volume.tick(self.master_speed);
            self.depth.tick(self.master_speed);
        }
        if !is_halted && self.bend_rate[1] & 0x80 == 0 {
            self.step_bend();
        }
        let step_before = self.wave_index();
        if !is_halted {
            self.wave_phase = self.wave_phase.wrapping_add(self.bent_pitch());
        }
        if self.wave_index() == 0 || self.wave_index() < step_before || self.volume.gain == 0 {
            self.held_gain = self.volume.gain.min(32);
        }
        if self.master & 0x80 == 0 {
            self.output = u16::from(self.wave.as_flattened()[self.wave_index()]) * u16::from(self.held_gain);
        }
    }

    pub fn run(&mut self, start: u64, cycles: u32, mixer: &mut Mixer) {
        for now in ticks(start, cycles, TICK_CYCLES) {
            self.tick();
            let level = i32::from(self.output & 0x7FF) * MASTER_VOLUMES[usize::from(self.master & 3)] / 30;
            mixer.set(Level::Cartridge, now, level * PEAK / (63 * 32));
        }
    }
}
