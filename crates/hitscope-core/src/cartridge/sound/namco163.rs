//! Up to eight wavetable channels, whose registers and samples share 128 bytes of RAM.

use serde::{Deserialize, Serialize};

use crate::apu::{Level, Mixer, PULSE_PEAK};

const CYCLES_PER_CHANNEL: u64 = 15;

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::cartridge) struct Namco163Sound {
    #[serde(with = "serde_bytes")]
    pub ram: [u8; 128],
    /// Bit 7 makes it step after each access.
    pub address: u8,
    pub muted: bool,
    turn: u8,
    outputs: [i8; 8],
}

impl Default for Namco163Sound {
    fn default() -> Self {
        Self {
            ram: [0; 128],
            address: 0,
            muted: false,
            turn: 0,
            outputs: [0; 8],
        }
    }
}

impl Namco163Sound {
    pub fn peek(&self) -> u8 {
        self.ram[usize::from(self.address & 0x7F)]
    }

    pub fn write(&mut self, value: u8) {
        self.ram[usize::from(self.address & 0x7F)] = value;
        self.step_address();
    }

    pub fn step_address(&mut self) {
        if self.address & 0x80 != 0 {
            self.address = self.address.wrapping_add(1) | 0x80;
        }
    }

    /// The chip plays its channels in turn. Their mean is that without the whine of the switching.
    pub fn run(&mut self, start: u64, cycles: u32, mixer: &mut Mixer) {
        if self.muted {
            return mixer.set(Level::Cartridge, start, 0);
        }
        for tick in super::ticks(start, cycles, CYCLES_PER_CHANNEL) {
            let channels = (self.ram[0x7F] >> 4 & 7) + 1;
            self.turn = self.turn.wrapping_add(1) % channels;
            let registers = &mut self.ram[0x78 - usize::from(self.turn) * 8..][..8];
            let frequency = u32::from_le_bytes([registers[0], registers[2], registers[4] & 3, 0]);
            let length = (256 - u32::from(registers[4] & 0xFC)) << 16;
            let phase = (u32::from_le_bytes([registers[1], registers[3], registers[5], 0]) + frequency) % length;
            [registers[1], registers[3], registers[5], _] = phase.to_le_bytes();
            let (nibble, volume) = (registers[5].wrapping_add(registers[6]), registers[7] & 15);
            let sample = self.ram[usize::from(nibble / 2)] >> (nibble % 2 * 4) & 15;
            self.outputs[usize::from(self.turn)] = (sample as i8 - 8) * volume as i8;
            let sum: i32 = self.outputs[..channels.into()]
                .iter()
                .map(|&output| i32::from(output))
                .sum();
            mixer.set(Level::Cartridge, tick, sum * PULSE_PEAK / 50 / i32::from(channels));
        }
    }
}
