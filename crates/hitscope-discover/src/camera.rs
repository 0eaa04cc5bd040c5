//! The camera cancels out of a test, so it is found by what it does to the sprites.

use crate::machine::{CELLS, address_of};
use crate::observe::{Call, Observations};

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

/// Tries no camera, then each RAM byte that could be one. `errors` are from shapes' middles to their sprites' middles.
pub fn fit(errors: &[(i32, &Call)], tolerance: i32, seen: &Observations) -> Fit {
    let with = |camera: Option<(usize, i32)>| {
        let bare = Fit {
            camera,
            offset: 0,
            share: 0.0,
            share_unmoved: 0.0,
        };
        let mut counts = [0; 256];
        for (error, call) in errors.iter() {
            counts[usize::from(bare.left_over(*error, call) as u8)] += 1;
        }
        let near = |offset: i32, reach: i32| {
            (-reach..=reach)
                .map(|by| counts[usize::from((offset + by) as u8)])
                .sum::<usize>()
        };
        let offsets = (-128..128).filter(|&offset| near(offset, 0) > 0);
        let offset = offsets
            .max_by_key(|&offset| near(offset, tolerance) + near(offset, 1))
            .unwrap_or(0);
        let [count, exact, unmoved] = [near(offset, tolerance), near(offset, 1), near(0, tolerance + 2)];
        let [share, share_unmoved] = [count, unmoved].map(|count| count as f64 / errors.len().max(1) as f64);
        (
            count,
            count * 2 + exact + unmoved,
            Fit {
                camera,
                offset,
                share,
                share_unmoved,
            },
        )
    };
    let plain = with(None);
    let varies = |&byte: &usize| {
        errors
            .iter()
            .any(|(_, call)| call.bytes[byte] != errors[0].1.bytes[byte])
    };
    let cameras = (Call::FIRST_CELL..Call::FIRST_CELL + CELLS).filter(|&byte| seen.holds_still(byte));
    let cameras = cameras.filter(varies).flat_map(|byte| [(byte, 1), (byte, -1)]);
    let scrolled = cameras
        .map(Some)
        .map(with)
        .max_by_key(|(_, score, fit)| (*score, std::cmp::Reverse(fit.camera)));
    let needed = plain.0 + (errors.len() / 50).max((errors.len() - plain.0) / 2);
    scrolled.filter(|scrolled| scrolled.0 > needed).unwrap_or(plain).2
}
