//! A test's two boxes, as sums of the bytes that it reads. The sums are measured, so the game's arithmetic does not matter.

use hitscope_core::Console;
use hitscope_runtime::Replay;

use crate::experiment::{Experiment, Verdict};
use crate::machine::Site;
use crate::survey::{Comparison, Sample};
use crate::symbolic::{Atoms, Place, Source, Sum};

const LEAST_AGREEMENT: f64 = 0.8;
const ENOUGH_AGREEMENT: f64 = 0.95;
const MOST_ATTEMPTS: usize = 6;

/// The two objects along one axis.
#[derive(Clone, Debug)]
pub struct Spans {
    pub starts: [Sum; 2],
    pub sizes: [Sum; 2],
    pub sixteen_bits: bool,
}

#[derive(Clone)]
pub struct Model {
    pub entry: Site,
    pub hit: Site,
    pub verdict: Verdict,
    pub first: Comparison,
    pub atoms: Atoms,
    pub axes: [Spans; 2],
    pub edges_tried: u32,
    pub edges_right: u32,
}

impl Model {
    fn agreement(&self) -> f64 {
        f64::from(self.edges_right) / f64::from(self.edges_tried.max(1))
    }

    pub fn confidence(&self) -> f64 {
        f64::from(self.edges_right) / f64::from(self.edges_tried + 1)
    }

    /// Each object's start and size along an axis, with the console at the entry.
    pub fn spans(&self, axis: usize, console: &Console) -> [[i32; 2]; 2] {
        let Spans { starts, sizes, .. } = &self.axes[axis];
        [0, 1].map(|object| [self.atoms.value(&starts[object], console), self.atoms.value(&sizes[object], console)])
    }

    /// Moves the first object across each predicted edge, and counts those at which the verdict flips.
    fn check(&mut self, experiment: &mut Experiment) {
        experiment.set_up([0, 0], None);
        let limits = [0, 1].map(|axis| {
            let [[a, a_size], [b, b_size]] = self.spans(axis, experiment.console);
            [b - a - a_size + 1, b + b_size - a - 1]
        });
        let middle = limits.map(|[least, most]| (least + most).div_euclid(2));
        // Moving changes low bytes only, so an edge that lies across a carry cannot be tried.
        let held = [0, 1]
            .map(|axis| self.spans(axis, experiment.console)[0])
            .map(|[start, size]| [start & 0xFF, (start + size - 1) & 0xFF]);
        let reachable =
            |moved: [i32; 2]| (0..2).all(|axis| held[axis].iter().all(|low| (0..256).contains(&(low + moved[axis]))));
        for (axis, end) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let (mut inside, mut outside) = (middle, middle);
            (inside[axis], outside[axis]) = (limits[axis][end], limits[axis][end] + [-1, 1][end]);
            if reachable(inside) && reachable(outside) {
                self.edges_tried += 1;
                self.edges_right += u32::from(
                    experiment.hits(self.verdict, inside, None) && !experiment.hits(self.verdict, outside, None),
                );
            }
        }
    }
}

/// The best model from either entry's samples, or why there is none.
pub fn best_model(replay: &Replay, entries: &[Vec<Sample>; 2]) -> Result<Model, &'static str> {
    let console = &mut replay.console();
    let mut best = Err("compares positions, but no verdict depends on their being close");
    for samples in entries {
        let mut nearest_first: Vec<&Sample> = samples.iter().collect();
        nearest_first.sort_by_key(|sample| sample.differences.iter().map(|difference| difference.unsigned_abs()).max());
        for sample in nearest_first.into_iter().take(MOST_ATTEMPTS) {
            let mut experiment = Experiment { console, sample };
            let hits = experiment.find_hits();
            if !hits.is_empty() {
                best = best.or(Err("tests whether two objects are close, but its edges are no plain sums"));
            }
            let Some(mut model) =
                hits.into_iter().find_map(|(hit, verdict, middle)| measure(&mut experiment, hit, verdict, middle))
            else {
                continue;
            };
            samples.iter().for_each(|sample| model.check(&mut Experiment { console, sample }));
            if model.agreement() >= ENOUGH_AGREEMENT {
                return Ok(model);
            }
            if model.agreement() >= LEAST_AGREEMENT
                && best.as_ref().map_or(true, |best: &Model| best.agreement() < model.agreement())
            {
                best = Ok(model);
            }
        }
    }
    best
}

fn measure(experiment: &mut Experiment, hit: Site, verdict: Verdict, middle: [i32; 2]) -> Option<Model> {
    let mut atoms = experiment.inputs(verdict, middle);
    experiment.set_up(middle, None);
    let entry = Site::at(experiment.console, experiment.console.registers().pc);
    let [x, y] = [0, 1].map(|axis| measure_axis(experiment, &mut atoms, verdict, middle, axis));
    Some(Model {
        entry,
        hit,
        verdict,
        first: experiment.sample.first,
        atoms,
        axes: [x?, y?],
        edges_tried: 0,
        edges_right: 0,
    })
}

/// How far the two overlap from one side: each byte is changed a little, to see how far that edge moves.
/// Also returns the bytes whose every change upsets the test, such as high bytes.
fn measure_overlap(
    experiment: &mut Experiment,
    atoms: &mut Atoms,
    verdict: Verdict,
    middle: [i32; 2],
    axis: usize,
    direction: i32,
) -> Option<(Sum, Vec<usize>)> {
    let room = experiment.room(verdict, middle, axis, direction, None)?;
    let (mut overlap, mut touchy) = (Sum::default(), Vec::new());
    for (index, atom) in atoms.0.clone().into_iter().enumerate().filter(|(_, atom)| !atom.selects) {
        let Some(place) = atom.place else { continue };
        let mut slope = |by: i32| {
            experiment
                .room(verdict, middle, axis, direction, Some((place, by)))
                .map(|changed| (changed - room) * 2 / by)
        };
        let mut doubled: Vec<Option<i32>> = [2, -2].map(&mut slope).into();
        if doubled.contains(&None) {
            doubled = [1, -1].map(&mut slope).into(); // The box may be too thin for more.
        }
        // At the end of its range a byte wraps, which says nothing.
        let usable = doubled
            .iter()
            .zip([atom.value < 254, atom.value > 1])
            .filter(|(_, usable)| *usable)
            .map(|(slope, _)| *slope);
        let (term, factor) = match usable.reduce(|a, b| a.filter(|_| a == b)).flatten() {
            Some(0) if doubled.iter().all(|slope| *slope == Some(0)) => continue,
            Some(half @ (1 | -1)) => (atoms.add(Source::Halved(Sum::of(index)), None, atom.value >> 1), half),
            Some(whole @ (2 | -2 | 4 | -4)) => (index, whole / 2),
            _ => {
                touchy.push(index);
                continue;
            }
        };
        overlap = overlap.plus(&Sum::of(term), factor);
    }
    Some((atoms.fitted(overlap, room + 1), touchy))
}

fn measure_axis(
    experiment: &mut Experiment,
    atoms: &mut Atoms,
    verdict: Verdict,
    middle: [i32; 2],
    axis: usize,
) -> Option<Spans> {
    // Going forwards the first object has room until its start passes the second's end, and backwards the reverse.
    let (forwards, mut touchy) = measure_overlap(experiment, atoms, verdict, middle, axis, 1)?;
    let (backwards, more) = measure_overlap(experiment, atoms, verdict, middle, axis, -1)?;
    touchy.extend(more);
    let holds = |object: usize, atom: usize| {
        experiment.sample.holders[object][axis].iter().any(|(place, _)| Some(*place) == atoms.0[atom].place)
    };
    let mut overlaps = [forwards, backwards];
    let positions: Vec<usize> = overlaps
        .iter()
        .flat_map(|sum| sum.terms.keys().copied())
        .filter(|&atom| holds(0, atom) || holds(1, atom))
        .collect();

    // What is subtracted from an overlap is where an object starts: its position, and any offset that moves both its ends.
    let start = |object: usize| {
        let (own, other) = (&overlaps[object], &overlaps[1 - object]);
        let is_part = |atom: &usize, times: i32| {
            holds(object, *atom)
                || !positions.contains(atom) && times < 0 && other.terms.get(atom).is_none_or(|&opposite| opposite > 0)
        };
        let terms = own
            .terms
            .iter()
            .filter(|(atom, times)| is_part(atom, **times))
            .map(|(&atom, &times)| (atom, -times))
            .collect();
        let start = Sum { constant: 0, terms };
        let meets_other = own.terms.keys().any(|&atom| holds(1 - object, atom));
        (meets_other && start.terms.keys().any(|&atom| holds(object, atom))).then_some(start)
    };
    let mut starts = [start(0)?, start(1)?];

    let high_byte = |low: usize| {
        let after = |high: &&usize| matches!((atoms.0[low].place, atoms.0[**high].place), (Some(Place::Ram(low)), Some(Place::Ram(high))) if high == low + 1);
        let beside = |high: &&usize| {
            **high > low
                && matches!((&atoms.0[low].source, &atoms.0[**high].source), (Source::Byte(a), Source::Byte(b)) if a.terms == b.terms)
        };
        touchy.iter().find(after).or_else(|| touchy.iter().filter(beside).min()).copied()
    };
    let highs: Option<Vec<(usize, usize)>> = positions.iter().map(|&low| Some((low, high_byte(low)?))).collect();
    let highs = highs.filter(|highs| highs.iter().all(|a| highs.iter().all(|b| (a.0 == b.0) == (a.1 == b.1))));
    for sum in starts.iter_mut().chain(&mut overlaps) {
        for &(low, high) in highs.iter().flatten() {
            sum.terms.extend(sum.terms.get(&low).map(|times| (high, times * 256)));
        }
    }
    let sizes =
        [0, 1].map(|object| overlaps[1 - object].clone().plus(&starts[1 - object], 1).plus(&starts[object], -1));
    Some(Spans { starts, sizes, sixteen_bits: highs.is_some() })
}
