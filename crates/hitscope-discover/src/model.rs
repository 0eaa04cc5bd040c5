//! A test's two shapes, as sums of the bytes that it reads, proved by moving an object across their edges.

use hitscope_core::Console;
use hitscope_runtime::Replay;

use crate::capture::{Entry, Sample};
use crate::experiment::{Experiment, Path, Verdict};
use crate::machine::Site;
use crate::measure::measure;
use crate::region::{self, OpenSide, Sides};
use crate::survey::Comparison;
use crate::symbolic::{Atoms, Sum};

const LEAST_AGREEMENT: f64 = 0.8;
const ENOUGH_AGREEMENT: f64 = 0.95;

pub const NO_VERDICT: &str = "compares positions, but no verdict depends on their being close";
const NO_SUMS: &str = "tests whether two objects are close, but its edges are no plain sums";

/// The two objects along one axis.
#[derive(Clone, Debug)]
pub struct Spans {
    pub starts: [Sum; 2],
    pub sizes: [Sum; 2],
    pub sixteen_bits: bool,
}

/// The predicted edges that were tried, and those at which the game's verdict flipped.
#[derive(Clone, Copy, Default)]
pub struct Edges {
    pub tried: u32,
    pub right: u32,
}

impl Edges {
    fn agreement(self) -> f64 {
        f64::from(self.right) / f64::from(self.tried.max(1))
    }

    pub fn confidence(self) -> f64 {
        f64::from(self.right) / f64::from(self.tried + 1)
    }
}

/// Of all but a box, the starts are centres, and each size is one more than the distance at which they hit.
#[derive(Clone, Copy, PartialEq)]
pub enum Outline {
    Box,
    Circle,
    /// The distances along the two axes are added.
    Diamond,
}

#[derive(Clone)]
pub struct Model {
    pub entry: Site,
    pub hit: Site,
    pub miss: Option<Site>,
    pub verdict: Verdict,
    /// As in `Region`.
    pub is_callers: bool,
    pub path: Path,
    pub first: Comparison,
    pub atoms: Atoms,
    pub axes: [Spans; 2],
    pub outline: Outline,
    pub open: Option<OpenSide>,
    pub edges: Edges,
}

impl Model {
    /// Each object's start and size along an axis, with the console at the entry.
    pub fn spans(&self, axis: usize, console: &Console) -> [[i32; 2]; 2] {
        let Spans { starts, sizes, .. } = &self.axes[axis];
        [0, 1].map(|object| {
            [
                self.atoms.value(&starts[object], console),
                self.atoms.value(&sizes[object], console),
            ]
        })
    }

    /// An edge that is a byte of its own need not have been seen to come from the position, and must move with it.
    fn add_holders(&self, experiment: &mut Experiment) {
        for (Spans { starts, sizes, .. }, holders) in self.axes.iter().zip(&mut experiment.holders) {
            let start = &starts[experiment.mover];
            for edge in [start.clone(), start.clone().plus(&sizes[experiment.mover], 1)] {
                let added = edge.terms.iter().filter(|(_, times)| **times == 1);
                let places: Vec<_> = added
                    .filter_map(|(&atom, _)| self.atoms.place(atom, experiment.console))
                    .collect();
                if let [place] = places[..]
                    && edge.terms.len() == 1
                    && holders.iter().all(|held| held.0 != place)
                {
                    holders.push((place, 1));
                }
            }
        }
    }

    /// Moves an object across each predicted edge, and counts those at which the verdict flips.
    fn check(&mut self, experiment: &mut Experiment) {
        experiment.set_up([0, 0], None);
        if self.outline == Outline::Box {
            self.add_holders(experiment);
        }
        let spans = [0, 1].map(|axis| self.spans(axis, experiment.console));
        let limits = spans.map(|[[a, a_size], [b, b_size]]| [b - a - a_size + 1, b + b_size - a - 1]);
        // An object that is parked off screen may have an edge that has wrapped, and then nothing can hit it.
        if limits.iter().any(|[least, most]| least > most) {
            return;
        }
        let middle = limits.map(|[least, most]| (least + most).div_euclid(2));
        // Moving changes low bytes only, so an edge that lies across a carry cannot be tried.
        let (mover, sign) = (experiment.mover, experiment.sign());
        let held = spans
            .map(|objects| objects[mover])
            .map(|[start, size]| [start, start + size.clamp(1, 128) - 1]);
        // Fractions of a pixel leave an edge uncertain by one.
        let doubt = i32::from(experiment.sample.fraction_bits > 0);
        let reachable = |moved: [i32; 2]| {
            doubt > 0
                || (0..2).all(|axis| {
                    held[axis]
                        .iter()
                        .all(|end| (0..256).contains(&((end & 0xFF) + sign * moved[axis])))
                })
        };
        for (axis, end) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let (mut inside, mut outside, outwards) = (middle, middle, [-1, 1][end]);
            (inside[axis], outside[axis]) = (
                limits[axis][end] - outwards * doubt,
                limits[axis][end] + outwards * (1 + doubt),
            );
            let is_open = self.open
                == Some(OpenSide {
                    axis,
                    direction: outwards,
                });
            if reachable(inside) && reachable(outside) {
                let mut hits = |moved| experiment.hits(self.verdict, moved, None);
                self.edges.tried += 1;
                self.edges.right += u32::from(hits(inside) && hits(outside) == is_open);
            }
        }
    }
}

/// The best model from one entry's samples, or why there is none. The objects take turns to be the one that is moved.
fn best_model(console: &mut Console, samples: &[Sample], attempts: usize, sides: Sides) -> Result<Model, &'static str> {
    let can_move = |sample: &Sample, mover: usize| sample.holders[mover].iter().all(|holders| !holders.is_empty());
    let mut best = Err(NO_VERDICT);
    let turns = samples.iter().cycle().take(attempts.min(2 * samples.len())).enumerate();
    for (attempt, sample) in turns {
        let turn = (attempt + attempt / samples.len() * (samples.len() + 1)) % 2;
        let Some(mover) = [turn, 1 - turn].into_iter().find(|&mover| can_move(sample, mover)) else {
            continue;
        };
        let mut experiment = Experiment::new(console, sample, mover);
        let regions = region::find(&mut experiment, sides);
        if !regions.is_empty() {
            best = best.or(Err(NO_SUMS));
        }
        let Some(mut model) = regions.iter().find_map(|region| measure(&mut experiment, region)) else {
            continue;
        };
        for sample in samples.iter().filter(|sample| can_move(sample, mover)) {
            model.check(&mut Experiment::new(console, sample, mover));
        }
        let agreement = model.edges.agreement();
        if agreement >= ENOUGH_AGREEMENT {
            return Ok(model);
        }
        if agreement >= LEAST_AGREEMENT
            && best
                .as_ref()
                .map_or(true, |best: &Model| best.edges.agreement() < agreement)
        {
            best = Ok(model);
        }
    }
    best
}

/// A model for each of a candidate's entries that has one. Most that were seen on one axis are no test, and get less time.
pub fn models(replay: &Replay, entries: &[Entry], both_axes: bool, sides: Sides) -> Result<Vec<Model>, &'static str> {
    let (console, mut models, mut reason) = (&mut replay.console(), Vec::new(), NO_VERDICT);
    for entry in entries {
        let is_promising = !models.is_empty() || reason == NO_SUMS;
        let attempts = match (both_axes, entry.is_late) {
            // A word is moved where it lives, which must be before the test has read it.
            _ if entry.samples[0].fraction_bits > 0 => 3 * usize::from(models.is_empty() && !entry.is_late),
            _ if is_promising => 6,
            (true, true) => 6,
            (true, false) | (false, true) => 3,
            (false, false) => 0,
        };
        match best_model(console, &entry.samples, attempts, sides) {
            Ok(model) => models.push(model),
            Err(why) if why == NO_SUMS => reason = why,
            Err(_) => {}
        }
    }
    if models.is_empty() { Err(reason) } else { Ok(models) }
}
