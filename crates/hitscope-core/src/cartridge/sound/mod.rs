//! Sound chips on cartridges. Each `run` covers the `cycles` after cycle `start`.

mod disk;
mod mmc5;
mod namco163;
mod sunsoft5b;
mod vrc6;
mod vrc7;

pub(super) use disk::DiskSound;
pub(super) use mmc5::Mmc5Sound;
pub(super) use namco163::Namco163Sound;
pub(super) use sunsoft5b::Sunsoft5bSound;
pub(super) use vrc6::Vrc6Sound;
pub(super) use vrc7::Vrc7Sound;

/// The cycles within a run at which a chip with a clock divider of `period` steps.
fn ticks(start: u64, cycles: u32, period: u64) -> impl Iterator<Item = u64> {
    ((start + 1).next_multiple_of(period)..=start + u64::from(cycles)).step_by(period as usize)
}
