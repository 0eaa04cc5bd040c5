//! Notes where a position is compared with something, and best of all on one axis and soon after on the other.

use std::collections::HashSet;

use hitscope_core::Console;

use super::taint::Shadow;
use super::trail::Past;
use super::{Candidate, Comparison, Moment, Seen, Survey, Surveyor};
use crate::routines::machine::{Flow, Site, Step};

/// The most instructions between two of a test's comparisons, and in all of one axis. Unoptimised C needs this many.
const BETWEEN_AXES: u64 = 300;
const LONGEST_AXIS: u64 = 600;
const AFTER_LIMIT: u64 = 100;
const MOMENTS: usize = 10;
const MOST_COMPARISONS: usize = 1 << 20;

/// The first of a run of comparisons of the same cells.
#[derive(Clone, Copy)]
pub struct Opening {
    comparison: Comparison,
    caller: Option<Site>,
    depth: i32,
    count: u64,
    /// The count at the last of the run.
    latest: u64,
    difference: i8,
}

/// A position compared with a number, or with two in a row.
#[derive(Clone, Copy)]
pub struct Limit {
    site: Site,
    axis: usize,
    cell: usize,
    count: u64,
    latest: u64,
}

impl Surveyor {
    pub(super) fn see_limit(&mut self, now: Past, shadow: Shadow) {
        let Survey { trail, positions, .. } = &self.survey;
        let Some((axis, cell)) = (0..2).find_map(|axis| Some((axis, positions.find(shadow, axis, true)?))) else {
            return;
        };
        let run = self
            .limit
            .filter(|last| last.cell == cell && trail.count - last.latest <= 2);
        let count = run.map_or(trail.count, |first| first.count);
        self.limit = Some(Limit {
            site: now.site,
            axis,
            cell,
            count,
            latest: trail.count,
        });
    }

    pub(super) fn see_comparison(&mut self, console: &Console, step: &Step, now: Past, shadow: Shadow, value: u8) {
        let Some((axis, cells)) = self.compared(shadow, step) else {
            return;
        };
        let Survey {
            trail,
            positions,
            comparisons,
            ..
        } = &mut self.survey;
        let upload = positions.uploads() as u32;
        let comparison = Comparison {
            cycle: now.cycle,
            site: now.site,
            axis,
            cells,
            upload,
        };
        if comparisons.len() < MOST_COMPARISONS {
            comparisons.push(comparison);
        }
        let caller = trail.real_caller().map(|call| call.site);
        let opening = Opening {
            comparison,
            caller,
            depth: now.depth,
            count: trail.count,
            latest: trail.count,
            difference: value as i8,
        };
        let (sort, is_recent) = (usize::from(!cells.contains(&None)), |last: &Opening| {
            opening.count - last.latest < BETWEEN_AXES && opening.count - last.count < LONGEST_AXIS
        });
        let [recent, of_other_sort] = [sort, 1 - sort].map(|sort| self.openings[sort].filter(is_recent));
        let last = &mut self.openings[sort];
        let goes_on = |last: Opening| {
            // Two subroutines that compare the same pair are two tests; one helper called from two places is one.
            let is_one_test = || match last.comparison.site == now.site {
                true => last.caller != caller,
                false => trail.level_since(last.count) >= last.depth.min(now.depth),
            };
            last.comparison.axis == axis
                && last.comparison.cells.iter().all(|cell| cells.contains(cell))
                && is_one_test()
        };
        if recent.is_some_and(goes_on) {
            for last in last.iter_mut() {
                last.latest = opening.count;
            }
            return;
        }
        *last = Some(opening);
        self.note_one_axis(console, opening);
        self.note_after_limit(console, opening);
        // One of the four positions may have lost its shadow on the way.
        for first in [recent, of_other_sort]
            .into_iter()
            .flatten()
            .filter(|first| first.comparison.axis != axis)
        {
            self.survey.paired.extend([first.comparison.site, now.site]);
            self.note_both_axes(console, first, opening);
        }
    }

    /// The axis and cells of a sum that subtracts a position from another, or compares one with any other byte.
    fn compared(&self, shadow: Shadow, step: &Step) -> Option<(usize, [Option<u16>; 2])> {
        let on = |axis| {
            (
                axis,
                [true, false].map(|added| self.survey.positions.find(shadow, axis, added).map(|cell| cell as u16)),
            )
        };
        let axes = [on(0), on(1)];
        let one_sided = || {
            axes.into_iter()
                .find(|(_, cells)| *cells != [None; 2] && step.flow != Flow::Add(1))
        };
        axes.into_iter()
            .find(|(_, cells)| !cells.contains(&None))
            .or_else(one_sided)
    }

    /// A test that never got past its first axis may be in this subroutine or, in compiled code, in its caller.
    fn note_one_axis(&mut self, console: &Console, first: Opening) {
        let mut differences = [None; 2];
        differences[first.comparison.axis] = Some(first.difference);
        let level = self.survey.trail.level_since(first.count);
        let callers = self.survey.trail.real_caller().map_or(level - 1, |call| call.depth);
        let levels = [level, level - 1, callers];
        self.note(
            console,
            (first.comparison.site, first.caller, Seen::OneAxis),
            first,
            None,
            differences,
            &levels[..if callers < level - 1 { 3 } else { 2 }],
        );
    }

    fn note_after_limit(&mut self, console: &Console, opening: Opening) {
        let Comparison {
            site,
            axis,
            cells: [Some(a), Some(b)],
            ..
        } = opening.comparison
        else {
            return;
        };
        let leads_here = |limit: &Limit| {
            let is_its_object = |cell: u16| {
                let pair = [cell.into(), limit.cell];
                self.survey.positions.are_one_object([pair[axis], pair[1 - axis]])
            };
            limit.axis != axis && opening.count - limit.latest < AFTER_LIMIT && (is_its_object(a) || is_its_object(b))
        };
        let Some(limit) = self.limit.filter(leads_here) else {
            return;
        };
        self.limit = None;
        let mut differences = [None; 2];
        differences[axis] = Some(opening.difference);
        let key = (site, Some(limit.site), Seen::AfterLimit);
        let level = self.survey.trail.level_since(limit.count);
        self.note(
            console,
            key,
            Opening {
                count: limit.count,
                ..opening
            },
            None,
            differences,
            &[level],
        );
    }

    fn note_both_axes(&mut self, console: &Console, first: Opening, second: Opening) {
        let (axis, Survey { trail, positions, .. }) = (first.comparison.axis, &self.survey);
        let second_cells = |swapped: bool| [0, 1].map(|object| second.comparison.cells[object ^ usize::from(swapped)]);
        let objects = |swapped: bool| {
            let pairs = first.comparison.cells.into_iter().zip(second_cells(swapped));
            let pairs = pairs.filter_map(|(own, other)| Some([own?, other?].map(usize::from)));
            pairs
                .filter(|pair| positions.are_one_object([pair[axis], pair[1 - axis]]))
                .count()
        };
        let swapped = objects(true) > objects(false);
        let known = |opening: Opening| opening.comparison.cells.iter().flatten().count();
        if objects(swapped) < known(first).min(known(second)) {
            return;
        }
        let mut differences = [Some(first.difference); 2];
        differences[1 - axis] = Some(if swapped {
            second.difference.wrapping_neg()
        } else {
            second.difference
        });
        // The test lives in the innermost subroutine that holds both comparisons.
        let level = trail.level_since(first.count);
        if let Some(late) = trail.approach(first.count, level).first() {
            self.note(
                console,
                (late.site, None, Seen::BothAxes),
                first,
                Some(Comparison {
                    cells: second_cells(swapped),
                    ..second.comparison
                }),
                differences,
                &[level],
            );
        }
    }

    /// The nearest encounters serve best, from different times.
    fn note(
        &mut self,
        console: &Console,
        key @ (site, caller, sort): (Site, Option<Site>, Seen),
        first: Opening,
        second: Option<Comparison>,
        differences: [Option<i8>; 2],
        levels: &[i32],
    ) {
        let fresh = || Candidate {
            site,
            caller,
            sort,
            seen: 0,
            moments: Vec::new(),
        };
        let Candidate { seen, moments, .. } = self.found.entry(key).or_insert_with(fresh);
        *seen += 1;
        let Comparison {
            axis, cells, upload, ..
        } = first.comparison;
        let distance = differences
            .iter()
            .flatten()
            .map(|difference| difference.unsigned_abs())
            .max();
        let is_worse = |remoteness| {
            moments
                .get(MOMENTS - 1)
                .is_some_and(|worst| worst.remoteness <= remoteness)
        };
        if is_worse((false, distance)) {
            return;
        }
        let extent = |&cell: &u16| {
            self.survey
                .positions
                .extent((upload as usize).saturating_sub(1), axis, cell.into())
        };
        let remoteness = (cells.iter().flatten().any(|cell| extent(cell).is_none()), distance);
        if is_worse(remoteness) {
            return;
        }
        let approaches = levels
            .iter()
            .map(|&level| self.survey.trail.approach(first.count, level))
            .collect();
        let second_cells = second.map_or([None; 2], |second| second.cells);
        let loops = second.is_some_and(|second| second.site == site);
        let axis_cycles = second.map_or(0, |second| second.cycle.saturating_sub(first.comparison.cycle));
        let frame = console.frame();
        let first = first.comparison;
        moments.push(Moment {
            frame,
            approaches,
            first,
            second_cells,
            differences,
            remoteness,
            axis_cycles,
            loops,
        });
        moments.sort_by_key(|moment| moment.remoteness);
        let mut stretches = HashSet::new();
        moments.retain(|moment| stretches.insert((moment.frame / 8, moment.first.cells)));
        moments.truncate(MOMENTS);
    }
}
