//! Measures how each byte that a test reads moves its four edges, so the game's arithmetic does not matter.

mod outline;
mod spans;

use crate::routines::callers::Callers;
use crate::routines::capture::Sample;
use crate::routines::experiment::{Change, Experiment, Path, THIN, Verdict};
use crate::routines::machine::Site;
use crate::routines::model::{Model, Outline, Spans};
use crate::routines::region::{OpenSide, Region, Sides};
use crate::routines::symbolic::{Atoms, Place, Source, Sum};

const LONGEST_ROOM: i32 = 100;
/// A byte changed by 2 moves an edge by at most 4.
const LARGEST_CHANGE: i32 = 5;

struct Gauge<'a, 'b> {
    experiment: &'a mut Experiment<'b>,
    atoms: Atoms,
    verdict: Verdict,
    middle: [i32; 2],
    open: Option<OpenSide>,
    free_axis: Option<usize>,
}

pub fn measure(experiment: &mut Experiment, region: &Region) -> Option<Model> {
    let &Region {
        hit,
        verdict,
        middle,
        open,
        free_axis,
        is_callers,
        is_in_sibling,
        returns,
        sides,
    } = region;
    let mut gauge = Gauge {
        experiment,
        atoms: Atoms::default(),
        verdict,
        middle,
        open,
        free_axis,
    };
    let rooms = gauge.rooms()?;
    let outline = gauge.outline(rooms)?;
    if outline != Outline::Box {
        gauge.middle = [0, 1].map(|axis| middle[axis] + (rooms[axis][0] + rooms[axis][1]) / 2);
    }
    let rooms = gauge.rooms()?;
    let path = gauge.find_inputs(rooms);
    let console = &*gauge.experiment.console;
    let entry = Site::at(console, console.registers().pc);
    let from_these_callers = Callers::of(console).condition(returns);
    let first = gauge.experiment.sample.first;
    let radius = (outline != Outline::Box).then(|| gauge.radius((rooms[0][1] - rooms[0][0]) / 2));
    let x = gauge.spans(0, radius.as_ref(), None)?;
    let y = gauge.spans(1, radius.as_ref(), Some(&x))?;
    if is_callers && !gauge.involves_both_objects(&[&x, &y], !is_in_sibling) {
        return None;
    }
    // From outside its loop, a search looks like a test of the place where one object happens to be.
    let is_fixed = |spans: &Spans| spans.starts.iter().any(|start| start.terms.is_empty());
    if sides == Sides::Nearest && (is_fixed(&x) || is_fixed(&y)) {
        return None;
    }
    let axes = [x, y];
    let atoms = gauge.atoms;
    let edges = Default::default();
    Some(Model {
        entry,
        hit,
        verdict,
        is_callers,
        sides,
        guard: from_these_callers.filter(|_| sides.shares_verdict() && is_callers),
        path,
        first,
        atoms,
        axes,
        outline,
        open,
        free_axis,
        edges,
        cell_size: 1,
    })
}

impl Gauge<'_, '_> {
    fn room_near(&mut self, axis: usize, sign: i32, change: Option<Change>, search: (i32, i32)) -> Option<i32> {
        let direction = [0, 1].map(|along| if along == axis { sign } else { 0 });
        self.experiment
            .room(self.verdict, (self.middle, direction), change, search)
    }

    fn room(&mut self, axis: usize, sign: i32, change: Option<Change>) -> Option<i32> {
        if self.free_axis == Some(axis) || self.open == Some(OpenSide { axis, direction: sign }) {
            return Some(0);
        }
        self.room_near(axis, sign, change, (0, LONGEST_ROOM))
    }

    fn holds(&self, axis: usize, atom: usize) -> bool {
        let mut holders = self.experiment.sample.holders.iter().flat_map(|object| &object[axis]);
        holders.any(|(place, _)| Some(*place) == self.atoms.low_byte(atom).place)
    }

    /// `if_unknown` is the answer for an object whose bytes are not known.
    fn involves_both_objects(&self, axes: &[&Spans; 2], if_unknown: bool) -> bool {
        let Sample { holders, first, .. } = self.experiment.sample;
        let atoms = || axes[first.axis].starts.iter().flat_map(|start| start.terms.keys());
        let is_read = |&(place, _): &(Place, i32)| atoms().any(|&atom| self.atoms.low_byte(atom).place == Some(place));
        holders
            .iter()
            .all(|object| object[first.axis].iter().any(is_read) || object[first.axis].is_empty() && if_unknown)
    }

    fn is_position(&self, atom: usize) -> bool {
        self.holds(0, atom) || self.holds(1, atom)
    }

    /// The bytes that are data: not indices, and not entries of a table that a position selects.
    fn data(&self) -> Vec<(usize, Place)> {
        let is_data = |&index: &usize| match &self.atoms.0[index].source {
            Source::Byte(address) if address.terms.keys().any(|&term| self.is_position(term)) => false,
            _ => !self.atoms.0[index].selects || self.is_position(index),
        };
        (0..self.atoms.0.len())
            .filter(is_data)
            .filter_map(|index| Some((index, self.atoms.0[index].place?)))
            .collect()
    }

    /// By axis, the least and the most move from the middle that still hit.
    fn rooms(&mut self) -> Option<[[i32; 2]; 2]> {
        let mut ends = |axis| Some([-self.room(axis, -1, None)?, self.room(axis, 1, None)?]);
        Some([ends(0)?, ends(1)?])
    }

    /// Code that branches on which object comes first reads other bytes at each edge. Leaves the console at the entry.
    fn find_inputs(&mut self, rooms: [[i32; 2]; 2]) -> Path {
        let edges = (0..2).flat_map(|axis| rooms[axis].map(|room| if axis == 0 { [room, 0] } else { [0, room] }));
        let mut path = Path::default();
        for by in [[0, 0]].into_iter().chain(edges) {
            let moved = [0, 1].map(|axis| self.middle[axis] + by[axis]);
            self.experiment.trace(self.verdict, moved, &mut self.atoms, &mut path);
        }
        self.experiment.set_up(self.middle, None);
        self.atoms.take_values(self.experiment.console);
        path
    }

    /// If a byte begins a fixed-point number that moves an edge: that number in pixels, and which way it does.
    fn fixed_point_term(
        &mut self,
        low: usize,
        place: Place,
        (axis, direction, room): (usize, i32, i32),
    ) -> Option<(usize, i32)> {
        let bits = Some(self.experiment.sample.fraction_bits).filter(|&bits| bits > 0)?;
        let next = if let Place::Ram(address) = place {
            Some(Place::Ram(address + 1))
        } else {
            None
        };
        let high = self
            .atoms
            .0
            .iter()
            .position(|atom| next.is_some() && atom.place == next);
        let change = Change {
            place,
            by: 2 << bits,
            carries: high.is_some(),
        };
        let moved = self.room_near(axis, direction, Some(change), (room, LARGEST_CHANGE))? - room;
        let number = high
            .into_iter()
            .fold(Sum::of(low), |sum, high| sum.plus(&Sum::of(high), 256));
        let pixels = self.atoms.in_sample(&number) >> bits;
        (moved.abs() == 2).then(|| (self.atoms.add(Source::Shifted(number, bits), None, pixels), moved / 2))
    }

    /// How far the two overlap from one side: each byte is changed a little, to see how far that edge moves.
    /// Adds to `touchy` the bytes whose every change upsets the test, such as high bytes.
    fn overlap(&mut self, axis: usize, direction: i32, round: bool, touchy: &mut Vec<usize>) -> Option<Sum> {
        let room = self.room(axis, direction, None)?;
        let mut overlap = Sum::default();
        for (index, place) in self.data() {
            if round && !self.holds(axis, index) {
                continue;
            }
            if let Some((word, factor)) = self.fixed_point_term(index, place, (axis, direction, room)) {
                overlap = overlap.plus(&Sum::of(word), factor);
                continue;
            }
            let value = self.atoms.0[index].value;
            let mut slope = |by: i32| {
                self.room_near(
                    axis,
                    direction,
                    Some(Change {
                        place,
                        by,
                        carries: false,
                    }),
                    (room, LARGEST_CHANGE),
                )
                .map(|new| (new - room) * 2 / by)
            };
            let mut doubled = [2, -2].map(&mut slope);
            if doubled.contains(&None) {
                doubled = [1, -1].map(&mut slope); // The box may be too thin for more.
            }
            if room <= THIN && doubled.contains(&None) {
                doubled = [doubled[0].or(doubled[1]); 2]; // Or too thin to lose anything.
            }
            // At the end of its range a byte wraps, which says nothing.
            let usable = doubled
                .iter()
                .zip([value < 254, value > 1])
                .filter(|(_, usable)| *usable);
            let (term, factor) = match usable
                .map(|(slope, _)| *slope)
                .reduce(|a, b| a.filter(|_| a == b))
                .flatten()
            {
                Some(0) if doubled == [Some(0); 2] => continue,
                Some(half @ (1 | -1)) => (
                    self.atoms.add(Source::Shifted(Sum::of(index), 1), None, value >> 1),
                    half,
                ),
                Some(whole @ (2 | -2 | 4 | -4)) => (index, whole / 2),
                _ => {
                    touchy.push(index);
                    continue;
                }
            };
            overlap = overlap.plus(&Sum::of(term), factor);
        }
        Some(self.atoms.fitted(overlap, room + 1))
    }
}
