//! Measures how each byte that a test reads moves its four edges, so the game's arithmetic does not matter.

use crate::capture::Sample;
use crate::experiment::{Change, Experiment, Path, THIN, Verdict};
use crate::machine::Site;
use crate::model::{Model, Outline, Spans};
use crate::region::Region;
use crate::symbolic::{Atoms, Place, Source, Sum};

const SMALLEST_CIRCLE: i32 = 3;
const LARGEST_OFFSET: u8 = 48;
const LONGEST_ROOM: i32 = 100;
/// A byte changed by 2 moves an edge by at most 4.
const LARGEST_CHANGE: i32 = 5;

struct Gauge<'a, 'b> {
    experiment: &'a mut Experiment<'b>,
    atoms: Atoms,
    verdict: Verdict,
    middle: [i32; 2],
}

pub fn measure(experiment: &mut Experiment, region: &Region) -> Option<Model> {
    let &Region { hit, miss, verdict, middle, is_callers, is_in_sibling } = region;
    let mut gauge = Gauge { experiment, atoms: Atoms::default(), verdict, middle };
    let rooms = gauge.rooms()?;
    let outline = gauge.outline(rooms)?;
    if outline != Outline::Box {
        gauge.middle = [0, 1].map(|axis| middle[axis] + (rooms[axis][0] + rooms[axis][1]) / 2);
    }
    let rooms = gauge.rooms()?;
    let path = gauge.find_inputs(rooms);
    let console = &*gauge.experiment.console;
    let (entry, first) = (Site::at(console, console.registers().pc), gauge.experiment.sample.first);
    let radius = (outline != Outline::Box).then(|| gauge.radius((rooms[0][1] - rooms[0][0]) / 2));
    let x = gauge.spans(0, radius.as_ref(), None)?;
    let y = gauge.spans(1, radius.as_ref(), Some(&x))?;
    if is_callers && !gauge.involves_both_objects(&[&x, &y], !is_in_sibling) {
        return None;
    }
    let (axes, atoms, edges) = ([x, y], gauge.atoms, Default::default());
    Some(Model { entry, hit, miss, verdict, is_callers, path, first, atoms, axes, outline, edges })
}

impl Gauge<'_, '_> {
    fn room_near(&mut self, axis: usize, sign: i32, change: Option<Change>, search: (i32, i32)) -> Option<i32> {
        let direction = [0, 1].map(|along| if along == axis { sign } else { 0 });
        self.experiment.room(self.verdict, (self.middle, direction), change, search)
    }

    fn room(&mut self, axis: usize, sign: i32, change: Option<Change>) -> Option<i32> {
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
        (0..self.atoms.0.len()).filter(is_data).filter_map(|index| Some((index, self.atoms.0[index].place?))).collect()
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

    /// Told by how much of the way to the corners still hits.
    fn outline(&mut self, rooms: [[i32; 2]; 2]) -> Option<Outline> {
        let mut corners_that_hit = |tenths: i32| {
            let corner =
                |ends: [usize; 2]| [0, 1].map(|axis| self.middle[axis] + rooms[axis][ends[axis]] * tenths / 10);
            let corners = [[0, 0], [0, 1], [1, 0], [1, 1]].map(corner);
            corners.into_iter().filter(|&corner| self.experiment.hits(self.verdict, corner, None)).count()
        };
        let [width, height] = rooms.map(|[least, most]| most - least);
        match () {
            _ if corners_that_hit(9) >= 3 => Some(Outline::Box),
            _ if (width - height).abs() > 2 || width < 2 * SMALLEST_CIRCLE => None,
            _ if corners_that_hit(7) >= 2 => Some(Outline::Circle),
            _ => (corners_that_hit(4) == 4).then_some(Outline::Diamond),
        }
    }

    /// The byte that gives a round test's radius, or else the number.
    fn radius(&mut self, radius: i32) -> Sum {
        for (index, place) in self.data() {
            let value = self.atoms.0[index].value;
            let mut gives = |new: i32, expected: i32| {
                self.room(0, 1, Some(Change { place, by: new - value, carries: false }))
                    .is_some_and(|room| (room - expected).abs() <= 1 && room < radius)
            };
            if (value.isqrt() - radius).abs() <= 1 && gives(value / 4, radius / 2) {
                let square = Sum { constant: -1, ..Sum::of(index) };
                let root = self.atoms.add(Source::Root(square), None, (value - 1).max(0).isqrt());
                return self.atoms.fitted(Sum::of(root), radius);
            }
            if value >= 2 && gives(value - 2, radius - 2) && !self.is_position(index) {
                return self.atoms.fitted(Sum::of(index), radius);
            }
        }
        Sum { constant: radius, ..Sum::default() }
    }

    /// If a byte begins a fixed-point number that moves an edge: that number in pixels, and which way it does.
    fn fixed_point_term(
        &mut self,
        low: usize,
        place: Place,
        (axis, direction, room): (usize, i32, i32),
    ) -> Option<(usize, i32)> {
        let bits = Some(self.experiment.sample.fraction_bits).filter(|&bits| bits > 0)?;
        let next = if let Place::Ram(address) = place { Some(Place::Ram(address + 1)) } else { None };
        let high = self.atoms.0.iter().position(|atom| next.is_some() && atom.place == next);
        let change = Change { place, by: 2 << bits, carries: high.is_some() };
        let moved = self.room_near(axis, direction, Some(change), (room, LARGEST_CHANGE))? - room;
        let number = high.into_iter().fold(Sum::of(low), |sum, high| sum.plus(&Sum::of(high), 256));
        let pixels = self.atoms.in_sample(&number) >> bits;
        (moved.abs() == 2).then(|| (self.atoms.add(Source::Shifted(number, bits), None, pixels), moved / 2))
    }

    /// How far the two overlap from one side: each byte is changed a little, to see how far that edge moves.
    /// Adds to `touchy` the bytes whose every change upsets the test, such as high bytes.
    fn overlap(&mut self, axis: usize, direction: i32, round: bool, touchy: &mut Vec<usize>) -> Option<Sum> {
        let (room, mut overlap) = (self.room(axis, direction, None)?, Sum::default());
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
                self.room_near(axis, direction, Some(Change { place, by, carries: false }), (room, LARGEST_CHANGE))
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
            let usable = doubled.iter().zip([value < 254, value > 1]).filter(|(_, usable)| *usable);
            let (term, factor) = match usable.map(|(slope, _)| *slope).reduce(|a, b| a.filter(|_| a == b)).flatten() {
                Some(0) if doubled == [Some(0); 2] => continue,
                Some(half @ (1 | -1)) => (self.atoms.add(Source::Shifted(Sum::of(index), 1), None, value >> 1), half),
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

    /// Pairs of low and high byte. A high byte follows its low byte in memory, or is in the same slot of another table.
    fn high_bytes(&self, axis: usize, overlaps: &[Sum; 2], touchy: &[usize]) -> Vec<(usize, usize)> {
        let atoms = &self.atoms.0;
        let after = |low: usize| {
            let Some(Place::Ram(address)) = atoms[low].place else { return None };
            touchy.iter().copied().find(|&high| atoms[high].place == Some(Place::Ram(address + 1)))
        };
        let beside = |low: usize| {
            let same_slot = |high: &usize| match (&atoms[low].source, &atoms[*high].source) {
                (Source::Byte(a), Source::Byte(b)) => *high > low && a.terms == b.terms,
                _ => false,
            };
            touchy.iter().copied().filter(same_slot).min()
        };
        let mut lows: Vec<usize> = overlaps.iter().flat_map(|sum| sum.terms.keys().copied()).collect();
        lows.sort_unstable();
        lows.dedup();
        let cancel = |pairs: &Vec<(usize, usize)>| {
            let share =
                |sum: &Sum, &(low, high): &(usize, usize)| sum.terms.get(&low).unwrap_or(&0) * atoms[high].value;
            pairs.iter().all(|a| pairs.iter().all(|b| (a.0 == b.0) == (a.1 == b.1)))
                && overlaps.iter().all(|sum| pairs.iter().map(|pair| share(sum, pair)).sum::<i32>() == 0)
        };
        let high = |low: usize, anywhere: bool| Some((low, after(low).or(beside(low).filter(|_| anywhere))?));
        let known = lows.iter().filter_map(|&low| high(low, self.holds(axis, low))).collect();
        let adjacent = lows.iter().filter_map(|&low| high(low, false)).collect();
        // While both are zero one high byte seems enough, but it goes wrong on the next screen.
        [known, adjacent].into_iter().find(cancel).filter(|pairs| pairs.len() > 1).unwrap_or_default()
    }

    /// A small byte that is added to a position is an offset, which for another object or pose may be negative.
    fn sign_offsets(&mut self, axis: usize, starts: &mut [Sum; 2], overlaps: &mut [Sum; 2]) {
        let magnitude = |atom: usize| (self.atoms.0[atom].value as i8).unsigned_abs();
        let is_small = |&atom: &usize| {
            self.atoms.0[atom].place.is_some() && magnitude(atom) <= LARGEST_OFFSET && !self.is_position(atom)
        };
        let mut offsets = Vec::new();
        for start in starts.iter() {
            let terms = start.terms.keys().copied();
            let position = terms.clone().max_by_key(|&atom| (self.holds(axis, atom), magnitude(atom)));
            offsets.extend(terms.filter(|&atom| Some(atom) != position).filter(is_small));
        }
        // Each edge may have an offset of its own, and then the position is in both overlaps.
        for overlap in overlaps.iter() {
            let terms =
                overlap.terms.iter().filter(|(atom, _)| matches!(self.atoms.0[**atom].place, Some(Place::Rom(_))));
            let is_edge = |&(&atom, &times): &(&usize, &i32)| times < 0 || self.atoms.0[atom].value >= 0x80;
            offsets.extend(
                terms.filter(|_| overlap.terms.len() > 2).filter(is_edge).map(|(&atom, _)| atom).filter(is_small),
            );
        }
        for offset in offsets {
            let signed = self.atoms.add(Source::Signed(offset), None, (self.atoms.0[offset].value as i8).into());
            let replace = |sum: &mut Sum| sum.terms.remove(&offset).map(|times| sum.terms.insert(signed, times));
            starts.iter_mut().for_each(|start| _ = replace(start));
            for overlap in overlaps.iter_mut() {
                let value = self.atoms.in_sample(overlap);
                replace(overlap);
                *overlap = self.atoms.fitted(overlap.clone(), value);
            }
        }
    }

    fn spans(&mut self, axis: usize, radius: Option<&Sum>, other_axis: Option<&Spans>) -> Option<Spans> {
        // Going forwards the first object has room until its start passes the second's end, and backwards the reverse.
        let mut touchy = Vec::new();
        let [forwards, backwards] =
            [1, -1].map(|direction| self.overlap(axis, direction, radius.is_some(), &mut touchy));
        let mut overlaps = [forwards?, backwards?];
        // What is subtracted from an overlap is where an object starts: its position, and any offset that moves both its ends.
        let mut starts = [0, 1].map(|object| {
            let is_part = |&(atom, &times): &(&usize, &i32)| {
                times < 0 && overlaps[1 - object].terms.get(atom).is_none_or(|&opposite| opposite > 0)
            };
            let terms = overlaps[object].terms.iter().filter(is_part).map(|(&atom, &times)| (atom, -times));
            Sum { constant: 0, terms: terms.collect() }
        });
        if !starts.iter().flat_map(|start| start.terms.keys()).any(|&atom| self.holds(axis, atom)) {
            return None;
        }
        // An object at a fixed place has no byte in either overlap. One without the other is a limit of the screen.
        let is_fixed = |overlap: &Sum| {
            overlap.terms.values().all(|&times| times < 0) || overlap.terms.values().all(|&times| times > 0)
        };
        if is_fixed(&overlaps[0]) != is_fixed(&overlaps[1]) && starts.iter().any(|start| start.terms.is_empty()) {
            return None;
        }
        self.sign_offsets(axis, &mut starts, &mut overlaps);
        let is_free = |atom: &usize| {
            other_axis.iter().flat_map(|spans| &spans.starts).all(|start| !start.terms.contains_key(atom))
        };
        touchy.retain(|atom| self.experiment.sample.fraction_bits == 0 && is_free(atom));
        let highs = self.high_bytes(axis, &overlaps, &touchy);
        for sum in starts.iter_mut().chain(&mut overlaps) {
            for &(low, high) in &highs {
                sum.terms.extend(sum.terms.get(&low).map(|times| (high, times * 256)));
            }
        }
        let mut sizes =
            [0, 1].map(|object| overlaps[1 - object].clone().plus(&starts[1 - object], 1).plus(&starts[object], -1));
        if let Some(radius) = radius {
            starts[1].constant += (sizes[1].constant - sizes[0].constant) / 2;
            sizes = [0, 1].map(|_| Sum { constant: radius.constant + 1, ..radius.clone() });
        }
        Some(Spans { starts, sizes, sixteen_bits: !highs.is_empty() || self.experiment.sample.fraction_bits > 0 })
    }
}
