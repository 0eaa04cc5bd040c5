//! A death with no pause: the player is at once put back to where it began on this screen.

use hitscope_collide::Rect;
use rayon::prelude::*;

use super::death::is_carried_off;
use super::signal::{Alarm, Signal, edges_unlike};
use crate::player::control::steered_place;
use crate::trial::{Edge, Footage, Trial};

/// No figure leaves a gap as wide as this by itself, between two samples.
const LEAST_GAP: i32 = 24;
/// A longer wait is a loss of control, which is judged as one.
const LONGEST_WAIT: u64 = 24;
/// More than this is steered only when the screen scrolls.
const LARGEST_FIGURE: i32 = 48;
/// Code that has not run for this long is new. With no pause, one death can soon follow another.
const USUAL_FRAMES: [u64; 2] = [60, 16];

#[derive(Clone, Copy, Debug)]
pub(super) struct Leap {
    /// It comes between these frames.
    pub after: u64,
    before: u64,
    to: Rect,
}

fn are_far_apart(one: Rect, other: Rect) -> bool {
    !one.grown(LEAST_GAP).overlaps(other)
}

fn is_a_figure(area: &Rect) -> bool {
    area.w.max(area.h) <= LARGEST_FIGURE
}

pub(super) fn leaps(samples: &[(u64, Option<Rect>)]) -> Vec<Leap> {
    let seen = samples
        .iter()
        .filter_map(|&(frame, place)| Some((frame, place.filter(is_a_figure)?)));
    let seen: Vec<(u64, Rect)> = seen.collect();
    let mut leaps = Vec::new();
    for run in seen.windows(4) {
        let [(_, earlier), (after, from), (before, to), (_, later)] = [run[0], run[1], run[2], run[3]];
        // For one sample a shot may be all that is steered.
        let is_lasting = !are_far_apart(earlier, from) && !are_far_apart(to, later);
        if before - after <= LONGEST_WAIT && are_far_apart(from, to) && is_lasting {
            leaps.push(Leap { after, before, to });
        }
    }
    leaps
}

impl Leap {
    fn is_left_out_of(&self, mut trial: Trial) -> bool {
        steered_place(&mut trial).is_some_and(|place| !place.grown(LEAST_GAP / 2).overlaps(self.to))
    }

    /// A lift, a dash or a screen that wraps leads elsewhere.
    fn leads_to_the_start(&self, footage: &Footage) -> bool {
        const MOST_LOOKS: usize = 60;

        let scene_at = |frame: u64| Trial::at(footage, frame).scene();
        let scene = scene_at(self.before + 2);
        if !scene.is_like(&scene_at(footage.before(self.after, 2))) {
            return false;
        }
        let mut trial = footage.past.before_first_sight(&scene);
        let look = |_| {
            trial.play_to(trial.frame() + 4);
            let state = trial.console.snapshot();
            let mut copy = Trial::from_state(&footage.past.rom, &state);
            steered_place(&mut copy).filter(|_| copy.scene().is_like(&scene))
        };
        let start = (0..MOST_LOOKS).find_map(look);
        start.is_some_and(|start| start.grown(8).overlaps(self.to)) && trial.frame() < self.after
    }

    /// The last new edge without which the player stays.
    pub fn alarm(&self, footage: &Footage) -> Option<Alarm> {
        if !self.leads_to_the_start(footage) {
            return None;
        }
        let is_too_early = |&frame: &u64| self.is_left_out_of(Trial::at(footage, frame));
        let last = (self.after..self.before).rev().find(is_too_early)?;
        // A fast jump, or a shot that is steered, gets as far between two samples.
        if !is_carried_off(footage, &(last..self.before)) {
            return None;
        }
        let keeps_the_place = |&&(frame, edge): &&(u64, Edge)| {
            let mut trial = Trial::at(footage, frame);
            trial.bar(edge);
            trial.play_to(self.before + 2);
            self.is_left_out_of(trial)
        };
        let deciding_edge = |usual_frames: u64| {
            let edges = edges_unlike(footage, usual_frames, footage.before(last, 2), last + 2);
            edges.par_iter().find_last(keeps_the_place).copied()
        };
        let (frame, edge) = USUAL_FRAMES.into_iter().find_map(deciding_edge)?;
        let signal = Signal::PutsBack(edge);
        Some(Alarm { signal, frame })
    }
}
