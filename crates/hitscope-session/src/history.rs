//! The way back: checkpoints, close together near the present and sparse further off, from the take's start on.

use std::collections::BTreeMap;

use crate::Checkpoint;

const NEAR_STEP: u64 = 15;
const NEAR_FRAMES: u64 = 600;
/// Five seconds of play, which replay in well under half a second even with a busy script.
const FAR_STEP: u64 = 300;
/// Enough for two hours. A longer take gets a longer step.
const MOST_FAR: usize = 1500;

pub(crate) struct History {
    checkpoints: BTreeMap<u64, Checkpoint>,
    far_step: u64,
}

impl Default for History {
    fn default() -> Self {
        Self {
            checkpoints: BTreeMap::new(),
            far_step: FAR_STEP,
        }
    }
}

impl History {
    /// `destination` is where the run is going, as the frames far from it need no close checkpoints.
    pub fn wants(&self, frame: u64, destination: u64) -> bool {
        let step = if frame.abs_diff(destination) < NEAR_FRAMES {
            NEAR_STEP
        } else {
            self.far_step
        };
        let is_due = frame.is_multiple_of(step) || self.at_or_before(frame).is_none();
        is_due && !self.checkpoints.contains_key(&frame)
    }

    pub fn add(&mut self, frame: u64, checkpoint: Checkpoint) {
        self.checkpoints.insert(frame, checkpoint);
        if self.checkpoints.len() > MOST_FAR + (2 * NEAR_FRAMES / NEAR_STEP) as usize {
            self.far_step *= 2;
        }
        // The first checkpoint in each far step stays, so a loaded state is not lost for being on an odd frame.
        let mut last_step = None;
        self.checkpoints.retain(|&at, _| {
            let step = Some(at / self.far_step);
            let is_first_of_step = std::mem::replace(&mut last_step, step) != step;
            is_first_of_step || at.abs_diff(frame) < NEAR_FRAMES
        });
    }

    pub fn at_or_before(&self, frame: u64) -> Option<&Checkpoint> {
        self.checkpoints
            .range(..=frame)
            .next_back()
            .map(|(_, checkpoint)| checkpoint)
    }

    /// Drops the checkpoints of `frame` and later, and returns the earliest of them.
    pub fn forget_from(&mut self, frame: u64) -> Option<Checkpoint> {
        self.checkpoints.split_off(&frame).into_values().next()
    }
}
