//! The way back: checkpoints, close together near the present and sparse further off.

use std::collections::BTreeMap;

use crate::Checkpoint;

const NEAR_STEP: u64 = 15;
const NEAR_FRAMES: u64 = 600;
const FAR_STEP: u64 = 240;
/// A little over ten minutes.
pub(crate) const REACH: u64 = 37_000;

#[derive(Default)]
pub(crate) struct History {
    /// Each with whether the state was changed by hand there, which replaying the input would not repeat.
    checkpoints: BTreeMap<u64, (Checkpoint, bool)>,
}

impl History {
    pub fn wants(&self, frame: u64) -> bool {
        self.checkpoints.is_empty() || frame.is_multiple_of(NEAR_STEP) && !self.checkpoints.contains_key(&frame)
    }

    pub fn add(&mut self, frame: u64, checkpoint: Checkpoint, edited: bool) {
        self.checkpoints.insert(frame, (checkpoint, edited));
        let first = self.first_frame();
        self.checkpoints.retain(|&at, (_, edited)| {
            at + REACH > frame
                && (*edited || Some(at) == first || at.abs_diff(frame) < NEAR_FRAMES || at.is_multiple_of(FAR_STEP))
        });
    }

    pub fn first_frame(&self) -> Option<u64> {
        self.checkpoints.keys().next().copied()
    }

    pub fn at_or_before(&self, frame: u64) -> Option<&Checkpoint> {
        self.checkpoints
            .range(..=frame)
            .next_back()
            .map(|(_, (checkpoint, _))| checkpoint)
    }

    pub fn edit_at(&self, frame: u64) -> Option<&Checkpoint> {
        self.checkpoints
            .get(&frame)
            .filter(|(_, edited)| *edited)
            .map(|(checkpoint, _)| checkpoint)
    }

    /// Where replaying must start and, after that, take a state as given.
    pub fn landmarks(&self, from: u64) -> impl Iterator<Item = &Checkpoint> {
        let edits = self
            .checkpoints
            .range(from + 1..)
            .filter(|(_, (_, edited))| *edited)
            .map(|(_, (checkpoint, _))| checkpoint);
        self.at_or_before(from).into_iter().chain(edits)
    }

    pub fn forget_after(&mut self, frame: u64) {
        self.checkpoints.split_off(&(frame + 1));
    }
}
