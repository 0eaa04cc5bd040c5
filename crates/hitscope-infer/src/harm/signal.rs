//! What shows that the player has been hurt, in the play and in any trial of it.

use hitscope_core::Buttons;
use hitscope_profile::HarmSign;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::counters::Drop;
use super::flicker::Winding;
use crate::player::control::{OPPOSITE_WAYS, has_control, sprites_that_differ};
use crate::trial::Footage;
use crate::trial::{Cell, Edge, Trial};

/// Code that has not run for this many frames is new.
const USUAL_FRAMES: u64 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Signal {
    /// A byte of health or lives falls.
    Falls { address: u16, from: u8, to: u8 },
    /// A timer starts that makes the player blink.
    Blinks { address: u16 },
    /// The game goes the way that takes control from the player.
    Takes(Edge),
    /// The game goes the way that at once puts the player back.
    PutsBack(Edge),
}

/// A signal in one frame of the play.
#[derive(Clone, Copy, Debug)]
pub(super) struct Alarm {
    pub signal: Signal,
    pub frame: u64,
}

impl Alarm {
    pub fn of_drop(drop: &Drop) -> Self {
        let signal = Signal::Falls {
            address: drop.cell.address(),
            from: drop.from,
            to: drop.to,
        };
        Self {
            signal,
            frame: drop.frame,
        }
    }

    pub fn of_winding(winding: &Winding) -> Self {
        let address = winding.cell.address();
        Self {
            signal: Signal::Blinks { address },
            frame: winding.frame,
        }
    }

    /// The last new edge without which control is not lost at `onset`. The last is the one that all ways to die share.
    pub fn of_loss(footage: &Footage, onset: u64) -> Option<Self> {
        const FRAMES_BEFORE: u64 = 5;
        const FRAMES_AFTER: u64 = 8;
        // A player who has fallen out of sight cannot be seen to steer, but is not yet dead.
        const FRAMES_OUT_OF_SIGHT: u64 = 60;
        const LEAST_BURST: usize = 5;

        let start = footage.before(onset, FRAMES_BEFORE);
        let edges = new_edges(footage, start, onset + FRAMES_OUT_OF_SIGHT);
        let early = edges.partition_point(|&(frame, _)| frame < onset + FRAMES_AFTER);
        let keeps_control = |&&(frame, edge): &&(u64, Edge)| {
            let mut trial = Trial::at(footage, frame);
            trial.bar(edge);
            [FRAMES_AFTER, 2 * FRAMES_AFTER].into_iter().all(|later| {
                trial.play_to(frame.max(onset) + later);
                has_control(&mut trial)
            })
        };
        let proved = edges[..early].par_iter().find_last(keeps_control);
        let is_at_once = edges[..early].iter().filter(|&&(frame, _)| frame + 1 >= onset).count() >= LEAST_BURST;
        let unproved = if is_at_once { &edges[..early] } else { &edges };
        let &(frame, edge) = proved.or_else(|| end_of_largest_burst(unproved))?;
        let signal = Signal::Takes(edge);
        Some(Self { signal, frame })
    }

    fn listen(&self, trial: &mut Trial) {
        if let Signal::Takes(edge) | Signal::PutsBack(edge) = self.signal {
            trial.wait_for(edge);
        }
    }

    fn has_sounded(&self, trial: &Trial) -> bool {
        match self.signal {
            Signal::Falls { address, from, .. } => trial.get(Cell::at(address)) != from,
            Signal::Blinks { address } => trial.get(Cell::at(address)) > HarmSign::RUN_OUT,
            Signal::Takes(_) | Signal::PutsBack(_) => trial.has_met_awaited,
        }
    }

    /// Plays a trial to the end of the signal's frame and `later` more. True if the signal does not come.
    pub fn stays_silent(&self, mut trial: Trial, later: u64) -> bool {
        self.listen(&mut trial);
        trial.play_to(self.frame + 1);
        if !self.has_sounded(&trial) {
            trial.play_to(self.frame + 1 + later);
        }
        !self.has_sounded(&trial)
    }

    /// Whether it comes at the same time wherever the player goes, as the tick of a clock does.
    pub fn is_inevitable(&self, footage: &Footage) -> bool {
        const LEAD: u64 = 60;
        // Lag frames shift a clock.
        const SLACK: u64 = 1;

        let ways = [Buttons::LEFT, Buttons::RIGHT, Buttons::UP, Buttons::DOWN];
        let could_steer = |lead: u64| {
            let mut trial = Trial::at(footage, footage.before(self.frame, lead));
            !sprites_that_differ(&mut trial, OPPOSITE_WAYS).is_empty()
        };
        (20..LEAD).step_by(10).any(could_steer)
            && ways.into_iter().all(|way| {
                let mut trial = Trial::at(footage, footage.before(self.frame, LEAD));
                self.listen(&mut trial);
                for _ in trial.frame()..footage.before(self.frame, SLACK) {
                    trial.press(way);
                }
                let is_early = self.has_sounded(&trial);
                for _ in trial.frame()..=self.frame + SLACK {
                    trial.press(way);
                }
                !is_early && self.has_sounded(&trial)
            })
    }

    /// The first of these edges without which the signal does not come.
    pub fn deciding_edge(&self, footage: &Footage, edges: &[(u64, Edge)]) -> Option<(u64, Edge)> {
        const SILENT_FRAMES: u64 = 5;

        let decides = |&&(frame, edge): &&(u64, Edge)| {
            let barred = || {
                let mut trial = Trial::at(footage, frame);
                trial.bar(edge);
                trial
            };
            // A forced branch can also stop the whole game, which proves nothing.
            let goes_on = || {
                let mut trial = barred();
                [2, 12, 24].into_iter().any(|later| {
                    trial.play_to(self.frame + later);
                    has_control(&mut trial)
                })
            };
            self.stays_silent(barred(), SILENT_FRAMES) && goes_on()
        };
        edges.par_iter().find_first(decides).copied()
    }
}

/// The edges from `start` to `end` that the second before did not have.
pub(super) fn new_edges(footage: &Footage, start: u64, end: u64) -> Vec<(u64, Edge)> {
    edges_unlike(footage, USUAL_FRAMES, start, end)
}

/// The edges from `start` to `end` that so many frames before did not have.
pub(super) fn edges_unlike(footage: &Footage, usual_frames: u64, start: u64, end: u64) -> Vec<(u64, Edge)> {
    let mut trial = Trial::at(footage, footage.before(start, usual_frames));
    let mut known = FxHashSet::default();
    trial.new_edges(start, &mut known);
    trial.new_edges(end.min(footage.frames.end), &mut known)
}

fn end_of_largest_burst(edges: &[(u64, Edge)]) -> Option<&(u64, Edge)> {
    let bursts = edges.chunk_by(|a, b| a.0 == b.0);
    bursts.rev().max_by_key(|burst| burst.len())?.last()
}
