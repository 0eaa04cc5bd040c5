//! Whether the controller moves anything, and the stretches of a play in which it does not.

use std::ops::Range;

use hitscope_collide::Rect;
use hitscope_core::Buttons;
use hitscope_profile::Subject;
use rayon::prelude::*;

use crate::trial::Footage;
use crate::trial::Trial;
use crate::trial::shown_sprites;

pub(crate) const OPPOSITE_WAYS: [Buttons; 2] = [Buttons::LEFT.union(Buttons::UP), Buttons::RIGHT.union(Buttons::DOWN)];
const STEERED_FRAMES: usize = 8;
const FRAMES_BETWEEN_SAMPLES: u64 = 6;
/// An attack or a landing may hold the player for less than this.
const SHORTEST_LOSS: u64 = 18;

/// The first sprites that the controller changes. A jump that cannot be steered may still allow an attack.
pub(crate) fn steered_sprites(trial: &mut Trial) -> Vec<Rect> {
    let steered = sprites_that_differ(trial, OPPOSITE_WAYS);
    let mut obeys_a_button = || !sprites_that_differ(trial, [Buttons::empty(), Buttons::A | Buttons::B]).is_empty();
    if !steered.is_empty() || !obeys_a_button() {
        return steered;
    }
    let attacking = sprites_that_differ(trial, [Buttons::empty(), Buttons::B]);
    if !attacking.is_empty() {
        return attacking;
    }
    // A also turns the pages of a talk, so it counts only if it lifts a figure.
    let jumping = sprites_that_differ(trial, [Buttons::empty(), Buttons::A]);
    let is_lifted = |one: &Rect| {
        jumping
            .iter()
            .any(|other| other.x == one.x && (1..8).contains(&(other.y - one.y)))
    };
    if jumping.iter().any(is_lifted) {
        jumping
    } else {
        Vec::new()
    }
}

/// Holds each set of buttons on a copy of its own, until their sprites differ. The trial is left as it was.
pub(crate) fn sprites_that_differ(trial: &mut Trial, ways: [Buttons; 2]) -> Vec<Rect> {
    let start = trial.console.snapshot();
    let mut states = [start.clone(), start.clone()];
    let mut differing = Vec::new();
    for frame in 0..STEERED_FRAMES {
        let mut go_on = |way: usize, buttons: Buttons| {
            trial.console.restore(&states[way]);
            trial.press(buttons);
            states[way] = trial.console.snapshot();
            shown_sprites(&trial.console)
        };
        // A and B count only when they are newly pressed.
        let withheld = if frame == 0 {
            Buttons::A | Buttons::B
        } else {
            Buttons::empty()
        };
        let theirs = go_on(0, ways[0]);
        let ours = go_on(1, ways[1] - withheld);
        let only_ours = ours.iter().filter(|sprite| !sprite.is_among(&theirs));
        let only_theirs = theirs.iter().filter(|sprite| !sprite.is_among(&ours));
        differing.extend(only_ours.chain(only_theirs).map(|sprite| sprite.area));
        if !differing.is_empty() {
            break;
        }
    }
    trial.console.restore(&start);
    differing
}

/// Whether the controller changes any sprite.
pub fn has_control(trial: &mut Trial) -> bool {
    !steered_sprites(trial).is_empty()
}

/// Pairs of input, each with the axis along which the second takes a player further than the first.
pub(super) const STEERINGS: [([Buttons; 2], usize); 3] = [
    ([Buttons::LEFT, Buttons::RIGHT], 0),
    ([Buttons::UP, Buttons::DOWN], 1),
    ([Buttons::A, Buttons::empty()], 1),
];

/// Where one input leaves a subject, from where the other does, in 256ths of a pixel. The trial is left as it was.
pub(super) fn steered_apart(subject: &Subject, trial: &mut Trial, ways: [Buttons; 2]) -> [i32; 2] {
    const FRAMES: u32 = 14;
    let start = trial.console.snapshot();
    let [one, other] = ways.map(|way| {
        trial.press_for(way, FRAMES);
        let position = subject.position(&trial.console);
        trial.console.restore(&start);
        position
    });
    subject.fine_distance(one, other)
}

/// Whether the controller moves this very object. A player who is thrown back may still turn or shoot.
pub fn can_steer(subject: &Subject, trial: &mut Trial) -> bool {
    let moves_it = |&(ways, _): &([Buttons; 2], usize)| steered_apart(subject, trial, ways) != [0, 0];
    STEERINGS.iter().any(moves_it)
}

/// Where the sprites are that the controller changes, if there are any.
pub(crate) fn steered_place(trial: &mut Trial) -> Option<Rect> {
    steered_sprites(trial).into_iter().reduce(Rect::union)
}

/// The steered place in every few of these frames.
pub(crate) fn sample_places(footage: &Footage, frames: Range<u64>) -> Vec<(u64, Option<Rect>)> {
    let sampled: Vec<u64> = frames.step_by(FRAMES_BETWEEN_SAMPLES as usize).collect();
    let sample = |&frame: &u64| (frame, steered_place(&mut Trial::at(footage, frame)));
    sampled.par_iter().map(sample).collect()
}

/// The stretches without control that begin or go on among the samples. One that outlasts them ends with the footage.
pub(crate) fn losses(footage: &Footage, samples: &[(u64, Option<Rect>)]) -> Vec<Range<u64>> {
    let has_control_at = |frame: u64| has_control(&mut Trial::at(footage, frame));
    let mut losses = Vec::new();
    for run in samples
        .chunk_by(|a, b| a.1.is_none() && b.1.is_none())
        .filter(|run| run[0].1.is_none())
    {
        let mut start = run[0].0;
        let earliest = footage.before(start, FRAMES_BETWEEN_SAMPLES);
        while start > earliest && !has_control_at(start - 1) {
            start -= 1;
        }
        let mut end = run[run.len() - 1].0 + FRAMES_BETWEEN_SAMPLES;
        while end < footage.frames.end && !has_control_at(end) {
            end += FRAMES_BETWEEN_SAMPLES;
        }
        if end - start >= SHORTEST_LOSS {
            losses.push(start..end.min(footage.frames.end));
        }
    }
    losses
}
