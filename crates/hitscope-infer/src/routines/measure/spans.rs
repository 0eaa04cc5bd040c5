//! From how far two objects overlap on each side to where each starts and how long it is.

use super::Gauge;
use crate::routines::model::Spans;
use crate::routines::symbolic::{Place, Source, Sum};

const LARGEST_OFFSET: u8 = 48;
/// Of two objects together.
const USUAL_SIZES: i32 = 16;

impl Gauge<'_, '_> {
    /// Pairs of low and high byte. A high byte takes its low byte's carry, follows it in memory, or is in the same
    /// slot of another table.
    fn high_bytes(&self, axis: usize, overlaps: &[Sum; 2], touchy: &[usize]) -> Vec<(usize, usize)> {
        let atoms = &self.atoms.0;
        let after = |low: usize| {
            let Some(Place::Ram(address)) = atoms[low].place else {
                return None;
            };
            touchy
                .iter()
                .copied()
                .find(|&high| atoms[high].place == Some(Place::Ram(address + 1)))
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
                && overlaps
                    .iter()
                    .all(|sum| pairs.iter().map(|pair| share(sum, pair)).sum::<i32>() == 0)
        };
        let high = |low: usize, anywhere: bool| Some((low, after(low).or(beside(low).filter(|_| anywhere))?));
        let known = lows
            .iter()
            .filter_map(|&low| high(low, self.holds(axis, low)))
            .collect();
        let adjacent = lows.iter().filter_map(|&low| high(low, false)).collect();
        let carried = |&low: &usize| Some((low, atoms[low].high_byte.filter(|high| touchy.contains(high))?));
        let by_carry = lows.iter().filter_map(carried).collect();
        // While both are zero one high byte seems enough, but it goes wrong on the next screen.
        let by_place = [known, adjacent]
            .into_iter()
            .find(cancel)
            .filter(|pairs| pairs.len() > 1);
        let by_carry = Some(by_carry).filter(cancel).filter(|pairs| pairs.len() > 1);
        by_carry
            .into_iter()
            .chain(by_place)
            .max_by_key(Vec::len)
            .unwrap_or_default()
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
            let position = terms
                .clone()
                .max_by_key(|&atom| (self.holds(axis, atom), magnitude(atom)));
            offsets.extend(terms.filter(|&atom| Some(atom) != position).filter(is_small));
        }
        // Each edge may have an offset of its own, and then the position is in both overlaps.
        for overlap in overlaps.iter() {
            let terms = overlap
                .terms
                .iter()
                .filter(|(atom, _)| matches!(self.atoms.0[**atom].place, Some(Place::Rom(_))));
            let is_edge = |&(&atom, &times): &(&usize, &i32)| times < 0 || self.atoms.0[atom].value >= 0x80;
            offsets.extend(
                terms
                    .filter(|_| overlap.terms.len() > 2)
                    .filter(is_edge)
                    .map(|(&atom, _)| atom)
                    .filter(is_small),
            );
        }
        for offset in offsets {
            let signed = self
                .atoms
                .add(Source::Signed(offset), None, (self.atoms.0[offset].value as i8).into());
            let replace = |sum: &mut Sum| sum.terms.remove(&offset).map(|times| sum.terms.insert(signed, times));
            for start in starts.iter_mut() {
                replace(start);
            }
            for overlap in overlaps.iter_mut() {
                let value = self.atoms.in_sample(overlap);
                replace(overlap);
                *overlap = self.atoms.fitted(overlap.clone(), value);
            }
        }
    }

    /// Going forwards the first object has room until its start passes the second's end, and backwards the reverse.
    /// An open side is closed for now, so that the shapes can be fitted to their sprites.
    fn overlaps(&mut self, axis: usize, round: bool, touchy: &mut Vec<usize>) -> Option<[Sum; 2]> {
        let Some(open) = self.open.filter(|open| open.axis == axis) else {
            return Some([
                self.overlap(axis, 1, round, touchy)?,
                self.overlap(axis, -1, round, touchy)?,
            ]);
        };
        let real = self.overlap(axis, -open.direction, round, touchy)?;
        let closed = Sum {
            constant: USUAL_SIZES,
            ..Sum::default()
        }
        .plus(&real, -1);
        Some(if open.direction > 0 {
            [closed, real]
        } else {
            [real, closed]
        })
    }

    pub(super) fn spans(&mut self, axis: usize, radius: Option<&Sum>, other_axis: Option<&Spans>) -> Option<Spans> {
        if self.free_axis == Some(axis) {
            return Some(Spans::whole_screen(axis));
        }
        let mut touchy = Vec::new();
        let mut overlaps = self.overlaps(axis, radius.is_some(), &mut touchy)?;
        // What is subtracted from an overlap is where an object starts: its position, and any offset that moves both its ends.
        let mut starts = [0, 1].map(|object| {
            let is_part = |&(atom, &times): &(&usize, &i32)| {
                times < 0
                    && overlaps[1 - object]
                        .terms
                        .get(atom)
                        .is_none_or(|&opposite| opposite > 0)
            };
            let terms = overlaps[object]
                .terms
                .iter()
                .filter(is_part)
                .map(|(&atom, &times)| (atom, -times));
            Sum {
                constant: 0,
                terms: terms.collect(),
            }
        });
        if !starts
            .iter()
            .flat_map(|start| start.terms.keys())
            .any(|&atom| self.holds(axis, atom))
        {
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
            !self.holds(1 - axis, *atom)
                && other_axis
                    .iter()
                    .flat_map(|spans| &spans.starts)
                    .all(|start| !start.terms.contains_key(atom))
        };
        touchy.retain(|atom| self.experiment.sample.fraction_bits == 0 && is_free(atom));
        let highs = self.high_bytes(axis, &overlaps, &touchy);
        for sum in starts.iter_mut().chain(&mut overlaps) {
            for &(low, high) in &highs {
                sum.terms.extend(sum.terms.get(&low).map(|times| (high, times * 256)));
            }
        }
        let mut sizes = [0, 1].map(|object| {
            overlaps[1 - object]
                .clone()
                .plus(&starts[1 - object], 1)
                .plus(&starts[object], -1)
        });
        // A box that reaches from its object to a fixed place has only met the point where a byte wraps.
        let is_open = |object: usize| {
            let terms = &sizes[object].terms;
            terms.values().all(|&times| times < 0) && terms.keys().any(|atom| starts[object].terms.contains_key(atom))
        };
        if is_open(0) || is_open(1) {
            return None;
        }
        if let Some(radius) = radius {
            starts[1].constant += (sizes[1].constant - sizes[0].constant) / 2;
            sizes = [0, 1].map(|_| Sum {
                constant: radius.constant + 1,
                ..radius.clone()
            });
        }
        Some(Spans {
            starts,
            sizes,
            sixteen_bits: !highs.is_empty() || self.experiment.sample.fraction_bits > 0,
        })
    }
}
