//! A YM2149: three square waves with shared noise and envelope.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::apu::{Level, Mixer, PULSE_PEAK, Timer};

const CYCLES_PER_TICK: u64 = 16;

/// 1.5 dB a step.
static VOLUMES: LazyLock<[i32; 32]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        if step < 2 {
            0
        } else {
            (PULSE_PEAK as f32 * 1.8 * 10_f32.powf((step as f32 - 31.0) * 0.075)) as i32
        }
    })
});

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Sunsoft5bSound {
    pub select: u8,
    /// Most boards have the FME-7, with no sound, and never write here.
    used: bool,
    registers: [u8; 16],
    /// Three tones, the noise, the envelope.
    timers: [Timer; 5],
    tones: u8,
    noise: u32,
    envelope_step: u8,
}

impl Sunsoft5bSound {
    pub fn write(&mut self, value: u8) {
        if let Some(register) = self.registers.get_mut(usize::from(self.select)) {
            (*register, self.used) = (value, true);
        }
        if self.select == 13 {
            self.envelope_step = 0;
        }
    }

    fn period(&self, register: usize, bits: u16) -> u32 {
        (u16::from_le_bytes([self.registers[register], self.registers[register + 1]]) & bits).into()
    }

    fn envelope(&self) -> u8 {
        let [continues, attacks, alternates, holds] = [8, 4, 2, 1].map(|bit| self.registers[13] & bit != 0);
        let (ramp, step) = (self.envelope_step / 32, self.envelope_step % 32);
        match ramp {
            1.. if !continues => 0,
            1.. if holds => 31 * u8::from(attacks != alternates),
            _ if attacks != (alternates && ramp % 2 == 1) => step,
            _ => 31 - step,
        }
    }

    pub fn run(&mut self, start: u64, cycles: u32, mixer: &mut Mixer) {
        if !self.used {
            return;
        }
        for tick in super::ticks(start, cycles, CYCLES_PER_TICK) {
            for channel in 0..3 {
                self.tones ^= (self.timers[channel].run(1, self.period(channel * 2, 0xFFF)) as u8) << channel;
            }
            if self.timers[3].run(1, self.period(6, 31).max(1) * 2) > 0 {
                self.noise = self.noise >> 1 | (!(self.noise ^ self.noise >> 3) & 1) << 16;
            }
            if self.timers[4].run(1, self.period(11, 0xFFFF)) > 0 {
                self.envelope_step = if self.envelope_step >= 95 {
                    32
                } else {
                    self.envelope_step + 1
                };
            }
            let disabled = self.registers[7];
            let open = (self.tones | disabled) & (if self.noise & 1 != 0 { 7 } else { 0 } | disabled >> 3);
            let level = |channel: usize| match self.registers[8 + channel] {
                setting if setting & 0x10 != 0 => VOLUMES[usize::from(self.envelope())],
                setting => VOLUMES[usize::from((setting & 15) * 2 + 1)],
            };
            mixer.set(
                Level::Cartridge,
                tick,
                (0..3).filter(|channel| open >> channel & 1 != 0).map(level).sum(),
            );
        }
    }
}
