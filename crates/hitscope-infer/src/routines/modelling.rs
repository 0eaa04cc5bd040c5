//! From a candidate's samples to its models: the region of hits is found, measured and checked.

use hitscope_core::Console;
use hitscope_session::Replay;

use crate::routines::capture::{Entry, Sample};
use crate::routines::experiment::Experiment;
use crate::routines::measure::measure;
use crate::routines::minimum;
use crate::routines::model::Model;
use crate::routines::region::{self, Sides};

/// With this share, no better model is looked for.
const ENOUGH_AGREEMENT: f64 = 0.95;
/// The share of a model's edges at which the verdict must flip as predicted.
const LEAST_AGREEMENT: f64 = 0.8;
pub const NO_VERDICT: &str = "compares positions, but no verdict depends on their being close";
const NO_SUMS: &str = "tests whether two objects are close, but its edges are no plain sums";

fn can_move(sample: &Sample, mover: usize, sides: Sides) -> bool {
    let moves_along = |axis: usize| !sample.holders[mover][axis].is_empty();
    moves_along(sample.first.axis) && (sides == Sides::Two || moves_along(1 - sample.first.axis))
}

/// The objects take turns to be the one that is moved, and swap when the samples come round again.
fn choose_mover(samples: &[Sample], attempt: usize, sides: Sides) -> Option<usize> {
    let round = attempt / samples.len();
    let turn = (attempt + round * (samples.len() + 1)) % 2;
    let sample = &samples[attempt % samples.len()];
    [turn, 1 - turn]
        .into_iter()
        .find(|&mover| can_move(sample, mover, sides))
}

/// The best model from one entry's samples, or why there is none.
fn best_model(console: &mut Console, samples: &[Sample], attempts: usize, sides: Sides) -> Result<Model, &'static str> {
    let mut best: Option<Model> = None;
    let mut reason = NO_VERDICT;
    for attempt in 0..attempts.min(2 * samples.len()) {
        let Some(mover) = choose_mover(samples, attempt, sides) else {
            continue;
        };
        let mut experiment = Experiment::new(console, &samples[attempt % samples.len()], mover, sides);
        let regions = region::find(&mut experiment, sides);
        if !regions.is_empty() {
            reason = NO_SUMS;
        }
        let Some(mut model) = regions.iter().find_map(|region| measure(&mut experiment, region)) else {
            continue;
        };
        for sample in samples.iter().filter(|sample| can_move(sample, mover, sides)) {
            model.check(&mut Experiment::new(console, sample, mover, sides));
        }
        let agreement = model.edges.agreement();
        if agreement >= ENOUGH_AGREEMENT {
            return Ok(model);
        }
        let is_best = best.as_ref().is_none_or(|best| best.edges.agreement() < agreement);
        if agreement >= LEAST_AGREEMENT && is_best {
            best = Some(model);
        }
    }
    best.ok_or(reason)
}

/// How many attempts an entry is worth. Most candidates that were seen on one axis are no test, and get fewer.
fn attempts_for(entry: &Entry, both_axes: bool, has_model: bool, is_promising: bool) -> usize {
    // A word is moved where it lives, which must be before the test has read it.
    if entry.samples[0].fraction_bits > 0 {
        return if has_model || entry.is_late { 0 } else { 3 };
    }
    if is_promising {
        return 6;
    }
    3 * (usize::from(both_axes) + usize::from(entry.is_late))
}

fn is_in_a_search(console: &mut Console, entry: &Entry) -> bool {
    let keeps_a_minimum = |attempt: usize| {
        let Some(mover) = choose_mover(&entry.samples, attempt, Sides::Four) else {
            return false;
        };
        minimum::is_kept(&mut Experiment::new(
            console,
            &entry.samples[attempt],
            mover,
            Sides::Four,
        ))
    };
    (0..entry.samples.len()).any(keeps_a_minimum)
}

/// A model for each of a candidate's entries that has one.
pub fn models(replay: &Replay, entries: &[Entry], both_axes: bool, sides: Sides) -> Result<Vec<Model>, &'static str> {
    let mut console = replay.console();
    let mut models = Vec::new();
    let mut reason = NO_VERDICT;
    for entry in entries {
        let has_model = !models.is_empty();
        let is_promising = has_model || reason == NO_SUMS;
        let usual = attempts_for(entry, both_axes, has_model, is_promising);
        let attempts = match sides {
            Sides::Nearest if is_in_a_search(&mut console, entry) => attempts_for(entry, both_axes, has_model, true),
            Sides::Nearest => 0,
            // These candidates have failed once already.
            Sides::Part(_) if !is_promising => usual.min(2),
            _ => usual,
        };
        match best_model(&mut console, &entry.samples, attempts, sides) {
            Ok(model) => models.push(model),
            Err(NO_SUMS) => reason = NO_SUMS,
            Err(_) => {}
        }
    }
    if models.is_empty() { Err(reason) } else { Ok(models) }
}
