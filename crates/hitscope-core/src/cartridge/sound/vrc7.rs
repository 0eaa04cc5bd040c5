//! Six channels of two-operator FM, a cut-down YM2413. It follows the data sheet's figures, not the chip's rounding.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::apu::{Level, Mixer, PULSE_PEAK};

const CYCLES_PER_SAMPLE: u64 = 36;
const PHASE_BITS: u32 = 19;
/// Attenuation is counted in 0.375 dB, and an envelope's has 15 more bits below that.
const SILENT: u32 = 127 << 15;
const DOUBLED_MULTIPLES: [u32; 16] = [1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 20, 24, 24, 30, 30];
const KEY_SCALE: [u32; 16] = [0, 48, 64, 74, 80, 86, 90, 94, 96, 100, 102, 104, 106, 108, 110, 112];
/// The chip's 15 built-in instruments, in the layout of registers 0-7.
#[rustfmt::skip]
const INSTRUMENTS: [u64; 15] = [
    0x0321_0506_E881_4227, 0x1341_140D_D8F6_2312, 0x1111_0808_FAB2_2012, 0x3161_0C07_A864_6127, 0x3221_1E06_E176_0128,
    0x0201_0600_A3E2_F4F4, 0x2161_1D07_8281_1107, 0x2321_2217_A272_0117, 0x3511_2500_4073_7201, 0xB501_0F0F_A8A5_5102,
    0x17C1_2407_F8F8_2212, 0x7123_1106_6574_1816, 0x0102_D305_C995_0302, 0x6163_0C00_94C0_33F6, 0x2172_0D00_C1D5_5606,
];

static SINE: LazyLock<[f32; 1024]> = LazyLock::new(|| std::array::from_fn(|step| (step as f32 * TAU / 1024.0).sin()));
static GAIN: LazyLock<[f32; 128]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        if step == 127 {
            0.0
        } else {
            2048.0 * 0.5_f32.powf(step as f32 / 16.0)
        }
    })
});

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Stage {
    #[default]
    Off,
    Attack,
    Decay,
    Sustain,
    Release,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Operator {
    phase: u32,
    stage: Stage,
    envelope: u32,
    outputs: [i16; 2],
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Channel {
    /// $1x, $2x and $3x: pitch; `..SK BBBP` sustain, key, octave and pitch; instrument and volume.
    registers: [u8; 3],
    operators: [Operator; 2],
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Vrc7Sound {
    pub select: u8,
    custom: [u8; 8],
    channels: [Channel; 6],
}

impl Operator {
    fn step_envelope(&mut self, patch: &[u8; 8], index: usize, key: u8) {
        let (holds, sustain_pedal) = (patch[index] & 0x20 != 0, key & 0x20 != 0);
        let rate = match self.stage {
            Stage::Off => return self.envelope = SILENT,
            Stage::Attack => patch[4 + index] >> 4,
            Stage::Decay => patch[4 + index] & 15,
            Stage::Sustain if holds => 0,
            Stage::Release if sustain_pedal => 5,
            Stage::Release if !holds => 7,
            _ => patch[6 + index] & 15,
        };
        let scaled = (rate * 4 + ((key & 15) >> if patch[index] & 0x10 != 0 { 0 } else { 2 })).min(63);
        let step = if rate == 0 {
            0
        } else {
            (4 + u32::from(scaled & 3)) << (scaled >> 2) >> 1
        };
        self.envelope = self.envelope.min(SILENT);
        if self.stage == Stage::Attack {
            let fall = if rate == 15 {
                SILENT
            } else {
                step * ((self.envelope >> 15) + 4) / 2
            };
            self.envelope = self.envelope.saturating_sub(fall);
            self.stage = if self.envelope == 0 {
                Stage::Decay
            } else {
                Stage::Attack
            };
            return;
        }
        self.envelope += step;
        if self.envelope >= SILENT {
            self.stage = Stage::Off;
        } else if self.stage == Stage::Decay && self.envelope >> 18 >= u32::from(patch[6 + index] >> 4) {
            self.stage = Stage::Sustain;
        }
    }
}

impl Channel {
    fn sample(&mut self, custom: [u8; 8], count: u64) -> i32 {
        let [low, key, voice] = self.registers;
        let patch = usize::from(voice >> 4)
            .checked_sub(1)
            .map_or(custom, |index| INSTRUMENTS[index].to_be_bytes());
        let (pitch, octave) = (u32::from(key & 1) << 8 | u32::from(low), u32::from(key >> 1 & 7));
        let tremolo = (count / 64 % 210).abs_diff(105) as u32 / 8;
        let vibrato = [0, 1, 2, 1, 0, -1, -2, -1][(count / 1024 % 8) as usize] * (pitch >> 6) as i32 / 2;
        let [last, before] = self.operators[0].outputs.map(i32::from);
        let mut modulation = if patch[3] & 7 == 0 {
            0
        } else {
            (last + before) >> (9 - (patch[3] & 7))
        };
        for (index, operator) in self.operators.iter_mut().enumerate() {
            operator.step_envelope(&patch, index, key);
            let doubled_pitch = (pitch * 2).saturating_add_signed(if patch[index] & 0x40 != 0 { vibrato } else { 0 });
            operator.phase = operator
                .phase
                .wrapping_add((doubled_pitch * DOUBLED_MULTIPLES[usize::from(patch[index] & 15)]) << octave >> 2);
            let scaling = patch[2 + index] >> 6;
            let attenuation = (operator.envelope >> 15)
                + u32::from(if index == 0 {
                    (patch[2] & 0x3F) * 2
                } else {
                    (voice & 15) * 8
                })
                + if scaling == 0 {
                    0
                } else {
                    KEY_SCALE[pitch as usize >> 5].saturating_sub(16 * (7 - octave)) >> (3 - scaling)
                }
                + if patch[index] & 0x80 != 0 { tremolo } else { 0 };
            let wave = SINE[(operator.phase >> (PHASE_BITS - 10)).wrapping_add_signed(modulation) as usize % 1024];
            let wave = if patch[3] >> (3 + index) & 1 != 0 {
                wave.max(0.0)
            } else {
                wave
            };
            operator.outputs = [(wave * GAIN[attenuation.min(127) as usize]) as i16, operator.outputs[0]];
            modulation = operator.outputs[0].into();
        }
        modulation
    }
}

impl Vrc7Sound {
    pub fn write(&mut self, value: u8) {
        let (row, index) = (usize::from(self.select >> 4), usize::from(self.select & 15));
        match (row, index) {
            (0, 0..8) => self.custom[index] = value,
            (1..4, 0..6) => {
                let channel = &mut self.channels[index];
                let changed = value ^ std::mem::replace(&mut channel.registers[row - 1], value);
                if row == 2 && changed & value & 0x10 != 0 {
                    channel.operators.fill(Operator {
                        stage: Stage::Attack,
                        envelope: SILENT,
                        ..Operator::default()
                    });
                } else if row == 2 && changed & 0x10 != 0 && channel.operators[1].stage != Stage::Off {
                    channel.operators[1].stage = Stage::Release;
                }
            }
            _ => {}
        }
    }

    pub fn run(&mut self, start: u64, cycles: u32, mixer: &mut Mixer) {
        for tick in super::ticks(start, cycles, CYCLES_PER_SAMPLE) {
            let sounding = self
                .channels
                .iter_mut()
                .filter(|channel| channel.operators[1].stage != Stage::Off);
            let sum: i32 = sounding
                .map(|channel| channel.sample(self.custom, tick / CYCLES_PER_SAMPLE))
                .sum();
            mixer.set(Level::Cartridge, tick, sum * PULSE_PEAK / 3000);
        }
    }
}
