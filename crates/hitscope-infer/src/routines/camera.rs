//! The camera cancels out of a test, so it is found by what it does to the sprites.

use std::cmp::Reverse;

use crate::routines::machine::{CELLS, address_of};
use crate::routines::observe::{Call, Observations};

/// The pixels of an offset that a camera must account for, to be preferred to that constant.
const LEAST_EXPLAINED: i32 = 16;
/// It must also place this share of the shapes.
const STRANGER_SHARE: f64 = 0.9;
/// Among thousands of bytes one fits by chance, so a camera that does not follow the scroll must take this many values.
const STRANGER_VALUES: usize = 8;

/// What takes a coordinate onto the screen.
#[derive(Clone, Copy)]
pub struct Fit {
    /// A byte of `Call::bytes`, and its sign.
    camera: Option<(usize, i32)>,
    pub offset: i32,
    /// The shares of the shapes that sit on their sprites, with the offset and without it.
    pub share: f64,
    pub share_unmoved: f64,
}

impl Fit {
    /// For an axis that needs no placing.
    pub const EXACT: Self = Self {
        camera: None,
        offset: 0,
        share: 1.0,
        share_unmoved: 1.0,
    };

    pub fn camera(&self) -> Option<(u16, i32)> {
        self.camera
            .map(|(byte, sign)| (address_of(byte - Call::FIRST_CELL), sign))
    }

    pub fn with_offset(self, offset: i32) -> Self {
        Self { offset, ..self }
    }

    pub fn shift(&self, call: &Call) -> i32 {
        self.offset + self.camera.map_or(0, |(byte, sign)| sign * i32::from(call.bytes[byte]))
    }

    /// What this leaves of the distance from a shape to its sprites.
    pub fn left_over(&self, error: i32, call: &Call) -> i32 {
        ((error - self.shift(call)) as i8).into()
    }
}

/// How well one camera, or none, puts the shapes on their sprites.
struct Trial {
    fit: Fit,
    placed: usize,
    score: usize,
}

fn try_camera(camera: Option<(usize, i32)>, errors: &[(i32, &Call)], tolerance: i32) -> Trial {
    let mut fit = Fit {
        camera,
        offset: 0,
        share: 0.0,
        share_unmoved: 0.0,
    };
    let mut counts = [0; 256];
    for (error, call) in errors {
        counts[usize::from(fit.left_over(*error, call) as u8)] += 1;
    }
    let near = |offset: i32, reach: i32| -> usize {
        let around = offset - reach..=offset + reach;
        around.map(|offset| counts[usize::from(offset as u8)]).sum()
    };
    let offsets = (-128..128).filter(|&offset| near(offset, 0) > 0);
    let likeliest = offsets.max_by_key(|&offset| near(offset, tolerance) + near(offset, 1));
    fit.offset = likeliest.unwrap_or(0);

    let placed = near(fit.offset, tolerance);
    let unmoved = near(0, tolerance + 2);
    fit.share = placed as f64 / errors.len().max(1) as f64;
    fit.share_unmoved = unmoved as f64 / errors.len().max(1) as f64;
    Trial {
        fit,
        placed,
        score: placed * 2 + near(fit.offset, 1) + unmoved,
    }
}

/// As bytes of a call.
fn cells_that_vary(errors: &[(i32, &Call)]) -> impl Iterator<Item = usize> {
    let mut varies = vec![false; Call::FIRST_CELL + CELLS];
    for pair in errors.windows(2) {
        let values = pair[0].1.bytes.iter().zip(&pair[1].1.bytes);
        for (varies, (one, other)) in varies.iter_mut().zip(values) {
            *varies |= one != other;
        }
    }
    (Call::FIRST_CELL..varies.len()).filter(move |&byte| varies[byte])
}

fn distinct_values(byte: usize, errors: &[(i32, &Call)]) -> usize {
    let mut is_seen = [false; 256];
    for (_, call) in errors {
        is_seen[usize::from(call.bytes[byte])] = true;
    }
    is_seen.iter().filter(|&&is_seen| is_seen).count()
}

fn best_camera(bytes: impl Iterator<Item = usize>, errors: &[(i32, &Call)], tolerance: i32) -> Option<Trial> {
    let cameras = bytes.flat_map(|byte| [(byte, 1), (byte, -1)]);
    let trials = cameras.map(|camera| try_camera(Some(camera), errors, tolerance));
    trials.max_by_key(|trial| (trial.score, Reverse(trial.fit.camera)))
}

/// Tries no camera, then the `cameras` that follow the scroll, then any other byte. `errors` are from shapes' middles
/// to their sprites' middles.
pub fn fit(errors: &[(i32, &Call)], tolerance: i32, seen: &Observations, cameras: &[usize]) -> Fit {
    let plain = try_camera(None, errors, tolerance);
    let chance = errors.len() / 50;

    let followers = cameras.iter().map(|cell| Call::FIRST_CELL + cell);
    if let Some(trial) = best_camera(followers, errors, tolerance) {
        // A camera that stood still in all these calls looks like a constant offset.
        let explains_offset = trial.fit.offset.abs() + LEAST_EXPLAINED <= plain.fit.offset.abs();
        if trial.placed > plain.placed + chance || explains_offset && trial.placed + chance >= plain.placed {
            return trial.fit;
        }
    }

    let may_be_camera = |&byte: &usize| seen.holds_still(byte) && distinct_values(byte, errors) >= STRANGER_VALUES;
    let needed = plain.placed + chance.max((errors.len() - plain.placed) / 2);
    match best_camera(cells_that_vary(errors).filter(may_be_camera), errors, tolerance) {
        Some(trial) if trial.placed > needed && trial.fit.share >= STRANGER_SHARE => trial.fit,
        _ => plain.fit,
    }
}
