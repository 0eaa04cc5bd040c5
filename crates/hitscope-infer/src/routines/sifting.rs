//! Runs the routines over the play, and keeps those that agree with the game and that no other one covers.

use std::collections::BTreeSet;

use anyhow::Result;
use hitscope_collide::{Rect, Test};
use hitscope_core::{HEIGHT, WIDTH};
use hitscope_session::{Progress, Replay};

use crate::routines::region::Sides;
use crate::routines::result::rounded;
use crate::routines::{Discovery, FoundRoutine};

/// Of two routines that record the same tests, one with this confidence is preferred.
const SURE: f64 = 0.9;
/// A lower share lowers the confidence. Empty slots and flickering sprites keep even a right script from doing better.
const WELL_PLACED: f64 = 0.7;
/// Two records of one test begin within this many cycles of each other.
const SAME_TEST_CYCLES: u64 = 1500;
/// Pairs of tests to compare in an average frame.
const MOST_PAIRS: usize = 8000;
/// Objects are parked from here on.
const LAST_PLACES: i32 = 240;
const SCREEN: Rect = Rect {
    x: 0,
    y: 0,
    w: WIDTH as i32,
    h: HEIGHT as i32,
};
pub const WRONG: &str = "a box test, as measured, that the game's verdicts did not bear out";

#[derive(Clone, Default)]
struct Tally {
    tests: u64,
    /// Tests that hit, or whose shapes overlap.
    contacts: u64,
    disagreements: u64,
    /// Those of them that a wrapped sum may explain.
    wrapped: u64,
    /// Tests with a box of negative size. A game's own sums give one now and then; a misread high byte gives it always.
    inside_out: u64,
    /// Tests with both shapes on screen.
    in_view: u64,
    /// The tests that were compared with their neighbours, and by routine, those of them that it recorded too.
    compared: u64,
    shared: Vec<u64>,
    /// Those of them that were hits just after another routine's.
    repeated_hits: u64,
}

impl Tally {
    fn add(&mut self, test: &Test) {
        let bounds = test.shapes().map(|shape| shape.geometry.bounds());
        self.tests += 1;
        self.inside_out += u64::from(bounds.iter().any(|it| it.w < 0 || it.h < 0));
        self.in_view += u64::from(bounds.iter().all(|it| it.grown(1).overlaps(SCREEN)));
        if bounds.iter().any(|it| it.y < HEIGHT as i32) {
            self.wrapped += u64::from(test.disagrees() && may_have_wrapped(test));
            self.contacts += u64::from(test.hit || test.disagrees());
            self.disagreements += u64::from(test.disagrees());
        }
    }

    /// Code that handles a hit may look at the same two objects again.
    fn only_repeats_hits(&self) -> bool {
        self.compared > 3 && self.repeated_hits == self.compared
    }

    fn is_covered_by(&self, others: impl Iterator<Item = usize>) -> bool {
        self.compared > 0 && others.map(|other| self.shared[other]).sum::<u64>() * 10 >= self.compared * 8
    }

    fn is_mostly_hit(&self) -> bool {
        self.contacts * 2 > self.tests
    }

    /// It falls to nothing when the game contradicts the shapes in a quarter of their contacts. A few times weigh little.
    fn agreement(&self) -> f64 {
        let share = (self.disagreements - self.wrapped) as f64 / (self.contacts + 100) as f64;
        (1.0 - 4.0 * share).max(0.0)
    }

    fn is_wrong(&self) -> bool {
        let is_excused = self.wrapped == self.disagreements && self.contacts > self.disagreements + 2;
        let is_out_of_sight = self.contacts == 0 && self.in_view * 20 < self.tests;
        self.tests == 0
            || is_out_of_sight
            || self.inside_out * 2 > self.tests
            || self.disagreements > 3 && self.disagreements * 3 > self.contacts * 2 && !is_excused
    }
}

/// The game's sums wrap for an object that is parked across the right or the bottom edge.
fn may_have_wrapped(test: &Test) -> bool {
    let wraps = |start: i32, size: i32| start >= LAST_PLACES && !(0..256 - start).contains(&size);
    test.shapes()
        .map(|shape| shape.geometry.bounds())
        .iter()
        .any(|it| wraps(it.x, it.w) || wraps(it.y, it.h))
}

/// The replay with a profile that records each routine under its index.
pub fn with_drafts(replay: &Replay, routines: &[FoundRoutine]) -> Replay {
    let mut drafts = Discovery {
        routines: routines.to_vec(),
        ..Discovery::empty(replay)
    };
    for (index, routine) in drafts.routines.iter_mut().enumerate() {
        routine.draft.rename(|_| index.to_string().into());
    }
    let mut replay = replay.clone();
    replay.profile = Some(drafts.profile().into());
    replay
}

fn tally(replay: &Replay, routines: &[FoundRoutine], progress: &Progress) -> Result<Vec<Tally>> {
    let replay = with_drafts(replay, routines);
    let mut tallies = vec![
        Tally {
            shared: vec![0; routines.len()],
            ..Tally::default()
        };
        routines.len()
    ];
    let mut session = replay.session()?;
    for _ in replay.frames() {
        if let Some(record) = replay.run_frame(&mut session)? {
            count_frame(record.tests, routines, &mut tallies);
        }
        progress.tick()?;
    }
    if let Some(record) = session.finish() {
        count_frame(record.tests, routines, &mut tallies);
    }
    Ok(tallies)
}

/// A test, and the index of the routine that recorded it.
struct Recorded {
    routine: usize,
    test: Test,
}

/// A shared verdict is recorded on the last test before it. This gives it to the frame's tests whose shapes overlap.
fn share_out_verdict(tests: Vec<&mut Test>, sides: Sides) {
    let has_hit = tests.iter().any(|test| test.hit);
    // A hit that one part does not explain may be the other's.
    let is_explained = sides != Sides::Nearest || tests.iter().any(|test| test.gap() < 0);
    for test in tests {
        if test.gap() < 0 {
            test.hit = has_hit;
        } else if is_explained {
            test.hit = false;
        }
    }
}

fn count_frame(tests: Vec<Test>, routines: &[FoundRoutine], tallies: &mut [Tally]) {
    let with_routine = |test: Test| {
        Some(Recorded {
            routine: test.routine.parse().ok()?,
            test,
        })
    };
    let mut tests: Vec<Recorded> = tests.into_iter().filter_map(with_routine).collect();
    for (index, routine) in routines.iter().enumerate().filter(|(_, it)| it.sides.shares_verdict()) {
        let own = tests.iter_mut().filter(|it| it.routine == index);
        share_out_verdict(own.map(|it| &mut it.test).collect(), routine.sides);
    }
    // Comparing is quadratic, so of crowded frames only a scattered few are.
    let mut dice = fastrand::Rng::with_seed(tests.first().map_or(0, |first| first.test.frame));
    let compares = dice.usize(..=tests.len().pow(2) / MOST_PAIRS) == 0;
    for (at, own) in tests.iter().enumerate() {
        let tally = &mut tallies[own.routine];
        tally.add(&own.test);
        if compares {
            let is_near = |other: &&Recorded| other.test.cycle.abs_diff(own.test.cycle) <= SAME_TEST_CYCLES;
            let before = tests[..at].iter().rev().take_while(is_near);
            let after = tests[at + 1..].iter().take_while(is_near);
            compare_with_neighbours(own, before.chain(after), routines, tally);
        }
    }
}

fn compare_with_neighbours<'a>(
    own: &Recorded,
    neighbours: impl Iterator<Item = &'a Recorded>,
    routines: &[FoundRoutine],
    tally: &mut Tally,
) {
    let routine = &routines[own.routine];
    let mut follows_hit = false;
    let mut twins = BTreeSet::new();
    for other in neighbours {
        follows_hit |= other.routine != own.routine && other.test.hit && other.test.cycle < own.test.cycle;
        let theirs = &routines[other.routine];
        if own.test.has_gaps_of(&other.test) || routine.shares_code_with(theirs) || routine.calls_on(theirs) {
            twins.insert(other.routine);
        }
    }
    tally.compared += 1;
    tally.repeated_hits += u64::from(own.test.hit && follows_hit);
    for twin in twins {
        tally.shared[twin] += 1;
    }
}

/// The new routines to keep, the most called first, and those that are wrong.
pub fn sift(
    replay: &Replay,
    known: &[FoundRoutine],
    new: Vec<FoundRoutine>,
    progress: &Progress,
) -> Result<(Vec<FoundRoutine>, Vec<FoundRoutine>)> {
    if new.is_empty() {
        return Ok(Default::default());
    }
    let routines = [known, &new].concat();
    let tallies = tally(replay, &routines, progress)?;
    let borne_out = || routines.iter().zip(&tallies).filter(|(_, tally)| !tally.is_wrong());
    let wraps: Vec<bool> = routines
        .iter()
        .map(|outer| borne_out().any(|(inner, _)| outer.calls_on(inner)))
        .collect();
    let mut tried: Vec<_> = routines
        .into_iter()
        .zip(tallies)
        .enumerate()
        .skip(known.len())
        .collect();
    tried.sort_by_key(|(index, (routine, tally))| {
        let right = tally.tests.saturating_sub(tally.disagreements * 4);
        let doubts = (
            tally.disagreements,
            routine.confidence < SURE,
            std::cmp::Reverse(routine.wide_axes),
        );
        (
            routine.is_callers,
            wraps[*index],
            std::cmp::Reverse(right),
            doubts,
            routine.draft.length(),
            routine.prg,
            routine.pc,
        )
    });
    let (mut kept, mut wrong) = (Vec::<(usize, FoundRoutine)>::new(), Vec::new());
    for (index, (routine, tally)) in tried {
        let is_hooked_in_caller = routine.is_callers && kept.iter().any(|(_, other)| other.hit == routine.hit);
        let others = (0..known.len()).chain(kept.iter().map(|(other, _)| *other));
        if tally.is_covered_by(others) || is_hooked_in_caller || tally.only_repeats_hits() {
            continue;
        }
        // With no sprite and no hit to show for it, a zone may be any range check, such as a limit on speed.
        // So may an open box that is mostly hit, and a zone that is mostly hit is the bounds of the playfield.
        if tally.is_wrong()
            || (routine.is_callers || routine.is_open || routine.sides.shares_verdict())
                && tally.disagreements * 4 > tally.contacts
            || routine.is_open && tally.is_mostly_hit()
            || routine.has_zone() && (tally.contacts == 0 && !routine.sides.shares_verdict() || tally.is_mostly_hit())
        {
            wrong.push(routine);
        } else {
            let placed = (routine.on_sprites / WELL_PLACED).min(1.0);
            let mut confirmed = FoundRoutine {
                confidence: rounded(routine.confidence * tally.agreement() * placed),
                disagreements: tally.disagreements,
                ..routine
            };
            if confirmed.sides.shares_verdict() {
                confirmed.draft.leave_verdict_to_shapes();
            }
            kept.push((index, confirmed));
        }
    }
    Ok((kept.into_iter().map(|(_, routine)| routine).collect(), wrong))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn misses_with_widths(widths: &[i32]) -> Tally {
        let shape = |x, w| serde_json::json!({ "shape": "box", "kind": "any", "x": x, "y": 0, "w": w, "h": 8 });
        let mut tally = Tally::default();
        for &width in widths {
            let test = serde_json::json!({ "frame": 0, "routine": "0", "hit": false, "a": shape(0, width), "b": shape(99, 8) });
            tally.add(&serde_json::from_value(test).unwrap());
        }
        tally
    }

    #[test]
    fn shapes_that_never_meet_and_are_never_in_view_are_no_collision() {
        let mut tally = misses_with_widths(&[14; 30]);
        assert!(!tally.is_wrong());
        tally.in_view = 1;
        assert!(tally.is_wrong());
    }

    #[test]
    fn a_box_may_be_inside_out_now_and_then_but_not_as_a_rule() {
        assert!(!misses_with_widths(&[14, 14, -242]).is_wrong());
        assert!(misses_with_widths(&[-229, -229, 27]).is_wrong());
    }
}
