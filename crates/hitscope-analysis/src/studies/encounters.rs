//! What happens as two objects pass: tunnelling, overlaps that nothing tested, near misses, and odd verdicts.

use std::collections::BTreeMap;

use hitscope_collide::{Kinds, Rect, Shape, Test};
use serde_json::json;

use super::{Frame, Group, Ids, LONGEST_GAP, bounded, focus_of, runs};
use crate::report::{Category, Chart, Evidence, Report, times};

const NEAR_MISS: i32 = 4;
/// A pair further apart than this has finished passing.
const APART: i32 = 12;
const CLOSEST_KEPT: usize = 30;
/// Pixels a frame. Anything faster has jumped, or is a new object in the slot.
const FASTEST: i32 = 40;
/// A longer step is believed only if the one before it was alike. Some games swap their objects between slots.
const LONGEST_FIRST_STEP: i32 = 24;
/// Over more frames than this, a path between two tests is not taken to be straight.
const LONGEST_STRAIGHT: u64 = 8;

struct Sighting {
    tick: u64,
    frame: u64,
    bounds: [Rect; 2],
    hit: bool,
    /// Without ids, several objects share one entry and cannot be followed.
    shared: bool,
    /// Of b relative to a, in pixels a frame.
    velocity: Option<[f32; 2]>,
    /// The least gap of this pass, and its frame; negative once it has hit.
    closest: Option<(i32, u64)>,
}

#[derive(Default)]
struct Meetings {
    pairs: BTreeMap<Ids, Sighting>,
    tunnelled: Evidence,
    longest_step: i32,
    untested: Evidence,
    /// Hits with the shapes apart, and misses with them overlapping.
    disagreed: [Evidence; 2],
}

#[derive(Default)]
pub(crate) struct Encounters {
    groups: BTreeMap<Group, Meetings>,
    near: NearMisses,
}

#[derive(Default)]
struct NearMisses {
    by_gap: [u64; NEAR_MISS as usize + 1],
    closest: Vec<(i32, u64, Group, Ids)>,
}

impl NearMisses {
    fn add(&mut self, closest: Option<(i32, u64)>, group: &Group, ids: Ids) {
        let Some((gap @ 0..=NEAR_MISS, frame)) = closest else {
            return;
        };
        self.by_gap[gap as usize] += 1;
        let place = self.closest.partition_point(|known| (known.0, known.1) <= (gap, frame));
        self.closest.insert(place, (gap, frame, group.clone(), ids));
        self.closest.truncate(CLOSEST_KEPT);
    }
}

/// The part of the way from one sighting to the next, moving straight, in which the two overlap by half a pixel or more.
fn overlap_between(before: [i32; 4], after: [i32; 4]) -> Option<(f32, f32)> {
    let mut from = 0.0_f32;
    let mut to = 1.0_f32;
    for (first, last) in before.into_iter().zip(after) {
        let crossing = (first as f32 + 0.5) / (first - last) as f32;
        match (first < 0, last < 0) {
            (false, false) => return None,
            (false, true) => from = from.max(crossing),
            (true, false) => to = to.min(crossing),
            (true, true) => {}
        }
    }
    (from <= to).then_some((from, to))
}

impl Meetings {
    /// Returns the pair's velocity if `test` continues the movement of `last`.
    fn follow(&mut self, last: &Sighting, test: &Test, bounds: [Rect; 2], interval: u64) -> Option<[f32; 2]> {
        let offset = |[a, b]: [Rect; 2]| [b.x - a.x, b.y - a.y];
        let step = [0, 1].map(|axis| offset(bounds)[axis] - offset(last.bounds)[axis]);
        let velocity = step.map(|pixels| pixels as f32 / interval as f32);
        let swerves = last
            .velocity
            .is_some_and(|old| (0..2).any(|axis| (old[axis] - velocity[axis]).abs() > 4.0 + old[axis].abs() / 2.0));
        let resized = (0..2).any(|side| (bounds[side].w, bounds[side].h) != (last.bounds[side].w, last.bounds[side].h));
        if velocity.iter().any(|speed| speed.abs() > FASTEST as f32) || swerves || resized {
            return None;
        }
        let is_unproven = last.velocity.is_none() && step.iter().any(|pixels| pixels.abs() > LONGEST_FIRST_STEP);
        if is_unproven || interval > LONGEST_STRAIGHT {
            return Some(velocity);
        }
        let before = last.bounds[0].gaps(last.bounds[1]);
        let after = bounds[0].gaps(bounds[1]);
        let apart = |gaps: [i32; 4]| gaps.iter().any(|&gap| gap >= 0);
        let rectangles = test.shapes().iter().all(|shape| shape.geometry.is_rectangle());
        if let Some((from, to)) = overlap_between(before, after)
            .filter(|_| !test.hit && !last.hit && apart(before) && apart(after) && rectangles)
        {
            if (0..4).any(|side| before[side] >= 0 && after[side ^ 1] >= 0) {
                self.tunnelled
                    .add(last.frame, last.bounds[0].union(last.bounds[1]).union(focus_of(test)));
                self.longest_step = self.longest_step.max(step[0].abs().max(step[1].abs()));
            } else if let Some(skipped) =
                (1..interval).find(|&skipped| (from..=to).contains(&(skipped as f32 / interval as f32)))
            {
                self.untested.add(last.frame + skipped, focus_of(test));
            }
        }
        Some(velocity)
    }
}

impl Encounters {
    pub fn add(&mut self, frame: &Frame, kinds: &Kinds) {
        for (group, tests) in runs(frame) {
            let Some(meetings) = bounded(&mut self.groups, group.clone()) else {
                continue;
            };
            for test in tests {
                if test.disagrees() {
                    meetings.disagreed[usize::from(!test.hit)].add(test.frame, focus_of(test));
                }
                if test.involves_tile() {
                    continue;
                }
                let (ids, bounds, gap) = (
                    test.shapes().map(|shape| shape.object.id),
                    test.shapes().map(|shape| shape.geometry.bounds()),
                    test.gap(),
                );
                let last = meetings.pairs.remove(&ids);
                let shared = last.as_ref().is_some_and(|last| last.tick == frame.tick);
                let continued = last
                    .as_ref()
                    .filter(|last| (1..=LONGEST_GAP).contains(&(frame.tick - last.tick)) && !last.shared);
                let velocity = continued.and_then(|last| meetings.follow(last, test, bounds, frame.tick - last.tick));
                let mut closest = last.and_then(|last| last.closest);
                if gap > APART {
                    self.near.add(closest.take(), &group, ids);
                } else {
                    closest = closest
                        .into_iter()
                        .chain([(if test.hit { -1 } else { gap }, test.frame)])
                        .min();
                }
                meetings.pairs.insert(
                    ids,
                    Sighting {
                        tick: frame.tick,
                        frame: test.frame,
                        bounds,
                        hit: test.hit,
                        velocity,
                        closest,
                        shared,
                    },
                );
            }
        }
        if frame.tick.is_multiple_of(LONGEST_GAP) || frame.tests.len() > 1000 {
            self.forget(|sighting| sighting.tick + LONGEST_GAP < frame.tick);
        }
        self.add_shown(frame, kinds);
    }

    fn forget(&mut self, is_gone: impl Fn(&Sighting) -> bool) {
        for (group, meetings) in &mut self.groups {
            for (ids, sighting) in meetings.pairs.extract_if(.., |_, sighting| is_gone(sighting)) {
                self.near.add(sighting.closest, group, ids);
            }
        }
    }

    /// Shapes that a script shows on every frame reveal overlaps directly.
    fn add_shown(&mut self, frame: &Frame, kinds: &Kinds) {
        let shown = &frame.note.shown[..frame.note.shown.len().min(200)];
        let tested = |a: &Shape, b: &Shape| {
            frame.tests.iter().any(|test| {
                [a, b]
                    .iter()
                    .all(|shape| test.shapes().iter().any(|side| side.object == shape.object))
            })
        };
        for (index, a) in shown.iter().enumerate() {
            let meets = |b: &&Shape| {
                a.object.kind != b.object.kind
                    && a.geometry.overlaps(&b.geometry)
                    && kinds.meet(&a.object.kind, &b.object.kind)
            };
            for b in shown[index + 1..].iter().filter(meets).filter(|b| !tested(a, b)) {
                if let Some(meetings) = bounded(
                    &mut self.groups,
                    ["shown".into(), a.object.kind.clone(), b.object.kind.clone()],
                ) {
                    meetings
                        .untested
                        .add(frame.note.frame, a.geometry.bounds().union(b.geometry.bounds()));
                }
            }
        }
    }

    pub fn finish(mut self, report: &mut Report) {
        self.forget(|_| true);
        for ([routine, a, b], meetings) in &self.groups {
            let step = meetings.longest_step;
            let findings = [
                (
                    Category::Tunnelling,
                    &meetings.tunnelled,
                    format!("{a} passed through {b} between two tests, moving up to {step} px from one to the next,"),
                ),
                (
                    Category::UntestedOverlap,
                    &meetings.untested,
                    format!("{a} overlapped {b} on a frame with no test"),
                ),
                (
                    Category::Disagreement,
                    &meetings.disagreed[0],
                    format!("the game found {a} hitting {b} while their shapes were apart"),
                ),
                (
                    Category::Disagreement,
                    &meetings.disagreed[1],
                    format!("the game found no hit while {a} overlapped {b}"),
                ),
            ];
            for (category, evidence, text) in findings.into_iter().filter(|(_, evidence, _)| evidence.count > 0) {
                report.find(
                    category,
                    routine,
                    format!("{text} {}", times(evidence.count)),
                    evidence,
                    json!({ "kinds": [a, b], "count": evidence.count }),
                );
            }
        }
        report.near_misses = self.near.by_gap.iter().sum();
        let rows = self
            .near
            .closest
            .iter()
            .map(|(gap, frame, [routine, a, b], ids)| json!([frame, gap, routine, a, ids[0], b, ids[1]]));
        report.table(
            "Closest misses",
            &["frame", "gap (px)", "routine", "a", "a id", "b", "b id"],
            rows,
        );
        let bars = (0..)
            .zip(self.near.by_gap)
            .map(|(gap, count)| (gap, count, false))
            .collect();
        report.charts.push(Chart {
            title: "Near misses",
            x_label: "free pixels at the closest",
            bars,
        });
    }
}
