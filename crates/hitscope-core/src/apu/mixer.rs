//! The console's non-linear mixer, and band-limited resampling of its steps.

use std::sync::LazyLock;

use super::steps::Steps;
use crate::region::Region;

const DEFAULT_SAMPLE_RATE: f64 = 48_000.0;
/// The sample value of all five channels at their loudest, leaving room for a cartridge's.
const FULL_SCALE: f32 = 28_000.0;
/// One pulse channel at full volume, which is what cartridge sound is measured against.
pub(crate) const PULSE_PEAK: i32 = (FULL_SCALE * 0.1494) as i32;

static PULSE_LEVELS: LazyLock<[i16; 32]> =
    LazyLock::new(|| std::array::from_fn(|sum| (FULL_SCALE * 95.88 / (8128.0 / sum as f32 + 100.0)) as i16));

/// Indexed by DMC, triangle and noise.
static OTHER_LEVELS: LazyLock<Vec<i16>> = LazyLock::new(|| {
    let level = |index: usize| {
        let conductance =
            (index >> 8) as f32 / 22_638.0 + (index >> 4 & 15) as f32 / 8227.0 + (index & 15) as f32 / 12_241.0;
        (FULL_SCALE * 159.79 / (1.0 / conductance + 100.0)) as i16
    };
    (0..0x8000).map(level).collect()
});

/// The signals that are summed linearly.
#[derive(Clone, Copy)]
pub(crate) enum Level {
    Pulses,
    Others,
    Cartridge,
    CartridgePulses,
}

pub(crate) struct Mixer {
    pub wanted: bool,
    pub samples: Vec<i16>,
    steps: Steps,
    frame_start: u64,
    levels: [i32; 4],
    pulse_levels: &'static [i16; 32],
    other_levels: &'static [i16],
}

impl Mixer {
    pub fn new(region: Region) -> Self {
        let mut mixer = Self {
            wanted: true,
            samples: Vec::new(),
            steps: Steps::new(),
            frame_start: 0,
            levels: [0; 4],
            pulse_levels: &PULSE_LEVELS,
            other_levels: &OTHER_LEVELS,
        };
        // The triangle rests at its top step, which is no sound.
        mixer.levels[Level::Others as usize] = OTHER_LEVELS[15 << 4].into();
        mixer.set_rate(region, DEFAULT_SAMPLE_RATE);
        mixer
    }

    pub fn set_rate(&mut self, region: Region, samples_per_second: f64) {
        let rate = samples_per_second.clamp(1000.0, 400_000.0);
        self.steps.set_rates(region.cpu_hz(), rate);
    }

    #[inline]
    pub fn set(&mut self, level: Level, cycle: u64, value: i32) {
        let delta = value - self.levels[level as usize];
        if delta != 0 && self.wanted {
            self.levels[level as usize] = value;
            self.steps.add(
                cycle.saturating_sub(self.frame_start) as u32,
                delta.clamp(-30_000, 30_000),
            );
        }
    }

    #[inline]
    pub fn set_pulses(&mut self, level: Level, cycle: u64, sum: u8) {
        self.set(level, cycle, self.pulse_levels[usize::from(sum & 31)].into());
    }

    #[inline]
    pub fn set_others(&mut self, cycle: u64, triangle: u8, noise: u8, dmc: u8) {
        let index = usize::from(dmc & 0x7F) << 8 | usize::from(triangle) << 4 | usize::from(noise);
        self.set(Level::Others, cycle, self.other_levels[index].into());
    }

    pub fn end_frame(&mut self, cycle: u64) {
        let cycles = cycle.saturating_sub(std::mem::replace(&mut self.frame_start, cycle));
        self.samples.clear();
        if self.wanted {
            self.steps.end_frame(cycles as u32, &mut self.samples);
        }
    }

    /// Time has jumped to `cycle`.
    pub fn restart_at(&mut self, cycle: u64) {
        self.frame_start = cycle;
    }
}
