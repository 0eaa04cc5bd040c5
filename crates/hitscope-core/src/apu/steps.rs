//! Turns the steps of a signal into samples without aliasing. Each step is spread over a few samples as a windowed sinc
//! pulse, and the running sum of those is the sound.

use std::f64::consts::PI;
use std::sync::LazyLock;

const TAPS: usize = 16;
/// A step is placed to a 256th of a sample.
const PHASE_BITS: u32 = 8;
/// The fraction bits of a time in samples.
const TIME_BITS: u32 = 32;
/// Each pulse sums to two to this power. Whole numbers make the sum independent of the order of the steps.
const GAIN_BITS: u32 = 14;
/// The share of the band below half the sample rate that is kept.
const PASSBAND: f64 = 0.9;
/// The sum loses two to the minus this power of itself with each sample: a high-pass at 15 Hz, which removes the offset.
const LEAK_BITS: u32 = 9;
/// More than any frame has at the highest rate.
const MOST_SAMPLES: usize = 16_384;

static PULSES: LazyLock<Vec<[i32; TAPS]>> = LazyLock::new(|| (0..1 << PHASE_BITS).map(pulse).collect());

fn pulse(phase: u32) -> [i32; TAPS] {
    let middle = (TAPS / 2 - 1) as f64 + f64::from(phase) / f64::from(1 << PHASE_BITS);
    let shape: [f64; TAPS] = std::array::from_fn(|tap| {
        let distance = tap as f64 - middle;
        let angle = PI * PASSBAND * distance;
        let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
        let turn = 2.0 * PI * distance / TAPS as f64;
        let blackman = 0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos();
        sinc * blackman
    });
    let gain = f64::from(1 << GAIN_BITS) / shape.iter().sum::<f64>();
    let mut taps = shape.map(|height| (height * gain).round() as i32);
    // A step must be exactly as high as asked, or the rounding would add up.
    taps[TAPS / 2] += (1 << GAIN_BITS) - taps.iter().sum::<i32>();
    taps
}

pub(super) struct Steps {
    pulses: &'static [[i32; TAPS]],
    /// The change at each sample of this frame, and at the first few of the next. It is empty until there is a sound.
    changes: Vec<i32>,
    /// Times in samples.
    time_a_cycle: u64,
    frame_start: u64,
    sum: i32,
}

impl Steps {
    pub fn new() -> Self {
        Self {
            pulses: &PULSES,
            changes: Vec::new(),
            time_a_cycle: 0,
            frame_start: 0,
            sum: 0,
        }
    }

    pub fn set_rates(&mut self, cycles_per_second: f64, samples_per_second: f64) {
        self.time_a_cycle = (samples_per_second / cycles_per_second * (1_u64 << TIME_BITS) as f64).round() as u64;
    }

    fn time_of(&self, cycle: u32) -> u64 {
        self.frame_start + u64::from(cycle) * self.time_a_cycle
    }

    fn sample_at(time: u64) -> usize {
        ((time >> TIME_BITS) as usize).min(MOST_SAMPLES)
    }

    /// `cycle` counts from the frame's start.
    #[inline]
    pub fn add(&mut self, cycle: u32, height: i32) {
        let time = self.time_of(cycle);
        let phase = (time as u32 >> (TIME_BITS - PHASE_BITS)) as usize;
        let first = Self::sample_at(time);
        if self.changes.len() < first + TAPS {
            self.changes.resize(first + TAPS, 0);
        }
        for (change, tap) in self.changes[first..first + TAPS].iter_mut().zip(&self.pulses[phase]) {
            *change = change.wrapping_add(height * tap);
        }
    }

    pub fn end_frame(&mut self, cycles: u32, samples: &mut Vec<i16>) {
        let end = self.time_of(cycles);
        let count = Self::sample_at(end);
        self.frame_start = u64::from(end as u32);
        self.changes.resize(self.changes.len().max(count + TAPS), 0);
        let mut sum = self.sum;
        samples.extend(self.changes[..count].iter().map(|&change| {
            sum = sum.wrapping_add(change).wrapping_sub(sum >> LEAK_BITS);
            (sum >> GAIN_BITS).clamp(i16::MIN.into(), i16::MAX.into()) as i16
        }));
        self.sum = sum;
        self.changes.copy_within(count..count + TAPS, 0);
        self.changes[TAPS..].fill(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The loudest sample of a square wave, once the high-pass has settled.
    fn peak_of_square_wave(half_period: u32) -> i16 {
        let mut steps = Steps::new();
        steps.set_rates(1_800_000.0, 48_000.0);
        let mut samples = Vec::new();
        for _ in 0..10 {
            for nth in 0..30_000 / half_period {
                steps.add(nth * half_period, if nth % 2 == 0 { 10_000 } else { -10_000 });
            }
            samples.clear();
            steps.end_frame(30_000, &mut samples);
        }
        assert_eq!(samples.len(), 800);
        samples.iter().map(|sample| sample.abs()).max().unwrap()
    }

    #[test]
    fn a_tone_is_kept_and_one_above_the_band_does_not_fold_back() {
        assert!((5000..6500).contains(&peak_of_square_wave(1000)));
        // This is 36 kHz, which plain sampling would turn into 12 kHz at full height.
        assert!(peak_of_square_wave(25) < 30);
    }
}
