//! Keeps the game at its own speed whatever the display's rate, and its sound in step with the device.

use std::time::Duration;

/// After a stall the game goes on from where it was instead of racing to catch up.
const LONGEST_DEBT: Duration = Duration::from_millis(70);
/// The most that the sound's pitch is bent, which is below what can be heard.
const LARGEST_BEND: f64 = 0.005;

#[derive(Default)]
pub struct Pacer {
    /// Frames due and not yet run.
    owed: f64,
}

impl Pacer {
    pub fn frames_due(&mut self, elapsed: Duration, frames_per_second: f64) -> u32 {
        self.owed += elapsed.min(LONGEST_DEBT).as_secs_f64() * frames_per_second;
        // Rounding keeps a display at nearly the game's rate from alternating between none and two.
        let due = self.owed.round().max(0.0);
        self.owed -= due;
        due as u32
    }

    pub fn time_to_next(&self, frames_per_second: f64) -> Duration {
        Duration::from_secs_f64((1.0 - self.owed).max(0.0) / frames_per_second)
    }
}

/// The rate to make samples at, so that a buffer which is `fill` of its target drifts back to it.
pub fn sample_rate(device_rate: f64, fill: f64) -> f64 {
    device_rate * (1.0 + LARGEST_BEND * (1.0 - fill).clamp(-1.0, 1.0))
}
