//! What every form of test is given, and what it gives back.

use anyhow::Result;
use hitscope_runtime::{Progress, Replay};

use crate::result::{Routine, Unexplained};
use crate::scrolling::Cameras;
use crate::survey::Survey;

/// What is known of a stretch of play before any test is understood.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub replay: &'a Replay,
    /// The one with the reach of a frame comes first.
    pub surveys: &'a [Survey],
    pub cameras: &'a Cameras,
    pub progress: &'a Progress,
}

#[derive(Default)]
pub struct Findings {
    pub routines: Vec<Routine>,
    pub not_understood: Vec<Unexplained>,
}

impl Findings {
    pub fn add(&mut self, more: Self) {
        self.routines.extend(more.routines);
        self.not_understood.extend(more.not_understood);
    }
}

/// A way in which games test for collisions. All forms are looked for at once.
pub trait Form: Sync {
    fn find(&self, evidence: Evidence) -> Result<Findings>;
}
