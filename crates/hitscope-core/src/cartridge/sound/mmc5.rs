//! Two more pulse channels, and a raw 8-bit level.

use serde::{Deserialize, Serialize};

use crate::apu::{Level, Mixer, PULSE_PEAK, Pulse, run_pulses};

/// Envelopes and lengths are both clocked at a fixed 240 Hz.
const CLOCK_PERIOD: u64 = 7457;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Mmc5Sound {
    pulses: [Pulse; 2],
    level: u8,
}

impl Mmc5Sound {
    pub fn write(&mut self, address: u16, value: u8) {
        match address {
            0x5000..0x5008 => self.pulses[usize::from(address >> 2 & 1)].write(address, value, false),
            0x5011 if value != 0 => self.level = value,
            0x5015 => (0..2).for_each(|index| self.pulses[index].length.enable(value >> index & 1 != 0)),
            _ => {}
        }
    }

    pub fn status(&self) -> u8 {
        u8::from(self.pulses[0].length.is_running()) | u8::from(self.pulses[1].length.is_running()) << 1
    }

    pub fn run(&mut self, start: u64, cycles: u32, mixer: &mut Mixer) {
        mixer.set(Level::Cartridge, start, i32::from(self.level) * PULSE_PEAK / 68);
        let mut from = start;
        for tick in super::ticks(start, cycles, CLOCK_PERIOD) {
            run_pulses(&mut self.pulses, from..tick, Level::CartridgePulses, mixer);
            self.pulses.iter_mut().for_each(|pulse| pulse.clock(true));
            from = tick;
        }
        run_pulses(
            &mut self.pulses,
            from..start + u64::from(cycles),
            Level::CartridgePulses,
            mixer,
        );
    }
}
