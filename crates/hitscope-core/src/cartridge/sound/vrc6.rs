//! Two pulse channels with eight duties, and a sawtooth.

use serde::{Deserialize, Serialize};

use crate::apu::{Level, Mixer, PULSE_PEAK, Timer};

const SAW: usize = 2;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Channel {
    registers: [u8; 3],
    timer: Timer,
    step: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Vrc6Sound {
    channels: [Channel; 3],
    /// $9003: halt, and 16 or 256 times the frequency.
    speed: u8,
}

impl Channel {
    fn is_on(&self) -> bool {
        self.registers[2] & 0x80 != 0
    }

    fn output(&self, index: usize) -> u8 {
        let setting = self.registers[0];
        match index {
            _ if !self.is_on() => 0,
            SAW => (setting & 0x3F).wrapping_mul(self.step / 2) >> 3,
            // Bit 7 makes the duty longer than the wave.
            _ if setting & 0x80 != 0 || !self.step & 15 <= setting >> 4 => setting & 15,
            _ => 0,
        }
    }
}

impl Vrc6Sound {
    pub fn write(&mut self, channel: usize, register: u16, value: u8) {
        match self.channels[channel].registers.get_mut(usize::from(register)) {
            Some(register) => *register = value,
            None if channel == 0 => self.speed = value,
            None => {}
        }
        if !self.channels[channel].is_on() {
            self.channels[channel].step = 0;
        }
    }

    pub fn run(&mut self, mut now: u64, mut cycles: u32, mixer: &mut Mixer) {
        let shift = if self.speed & 4 != 0 { 8 } else { (self.speed & 2) * 2 };
        while cycles > 0 {
            let sum: u8 = self
                .channels
                .iter()
                .enumerate()
                .map(|(index, channel)| channel.output(index))
                .sum();
            mixer.set(Level::Cartridge, now, i32::from(sum) * PULSE_PEAK / 15);
            if self.speed & 1 != 0 {
                return;
            }
            let step = self
                .channels
                .iter()
                .filter(|channel| channel.is_on())
                .fold(cycles, |least, channel| least.min(channel.timer.remaining()));
            for (index, channel) in self
                .channels
                .iter_mut()
                .enumerate()
                .filter(|(_, channel)| channel.is_on())
            {
                let period = u16::from_le_bytes([channel.registers[1], channel.registers[2] & 15]) >> shift;
                let ticks = channel.timer.run(step, u32::from(period) + 1) as u8;
                channel.step = channel.step.wrapping_add(ticks) % if index == SAW { 14 } else { 16 };
            }
            (now, cycles) = (now + u64::from(step), cycles - step);
        }
    }
}
