//! How often each pair is tested, and on which frames.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Frame, Group, Ids, LONGEST_GAP, bounded, focus_of, runs, slot_of};
use crate::report::{Category, Evidence, Report, listed};

const LONGEST_PERIOD: usize = 8;
const LEAST_INTERVALS: u64 = 6;

/// The intervals between a pair's tests, and where they fall in each possible period.
#[derive(Default)]
struct Rhythm {
    intervals: [u64; LONGEST_PERIOD + 1],
    phases: [[u64; LONGEST_PERIOD]; LONGEST_PERIOD + 1],
}

/// The index of the count that is most of them.
fn dominant(counts: &[u64]) -> Option<usize> {
    let total: u64 = counts.iter().sum();
    counts.iter().position(|&count| count * 10 > total * 6)
}

impl Rhythm {
    fn add(&mut self, interval: u64, tick: u64) {
        if let Some(count) = self.intervals.get_mut(interval as usize) {
            *count += 1;
            self.phases[interval as usize][(tick % interval) as usize] += 1;
        }
    }

    fn period(&self) -> Option<usize> {
        dominant(&self.intervals).filter(|&period| self.intervals[period] >= LEAST_INTERVALS)
    }

    fn phase(&self) -> Option<usize> {
        dominant(&self.phases[self.period()?])
    }
}

#[derive(Default)]
struct Series {
    all: Rhythm,
    /// By side, then slot.
    slots: [BTreeMap<Option<i64>, Rhythm>; 2],
    last_tested: BTreeMap<Ids, u64>,
    evidence: Evidence,
    last_frame: u64,
}

impl Series {
    /// The side whose slots take turns, and the slots of each turn.
    fn pools(&self, period: usize) -> Option<(usize, Vec<Vec<i64>>)> {
        (0..2).rev().find_map(|side| {
            let mut pools = BTreeMap::<usize, Vec<i64>>::new();
            for (slot, rhythm) in self.slots[side]
                .iter()
                .filter(|(_, rhythm)| rhythm.period() == Some(period))
            {
                if let Some((slot, phase)) = slot.zip(rhythm.phase()) {
                    pools.entry(phase).or_default().push(slot);
                }
            }
            let mut pools: Vec<_> = pools.into_values().collect();
            pools.sort();
            (pools.len() > 1).then_some((side, pools))
        })
    }
}

#[derive(Default)]
pub(crate) struct Rates {
    series: BTreeMap<Group, Series>,
    /// Frames of lag that the trace did not mark, found by a steady rhythm coming late.
    slipped: u64,
}

impl Rates {
    fn unmarked_lag(&self, frame: &Frame) -> u64 {
        let lateness = runs(frame).filter_map(|(group, tests)| {
            let series = self.series.get(&group)?;
            let period = series.all.period().filter(|&period| period > 1)? as u64;
            let known = |test: &hitscope_collide::Test| series.last_tested.get(&test.shapes().map(slot_of));
            let intervals = tests
                .iter()
                .filter_map(known)
                .map(|last| (frame.tick - self.slipped).saturating_sub(*last));
            intervals
                .filter(|&interval| interval > 0)
                .min()?
                .checked_sub(period)
                .filter(|&late| late < period.min(3))
        });
        lateness.min().unwrap_or(0)
    }

    pub fn add(&mut self, frame: &Frame) {
        self.slipped += self.unmarked_lag(frame);
        let tick = frame.tick - self.slipped;
        for (group, tests) in runs(frame) {
            let Some(series) = bounded(&mut self.series, group) else {
                continue;
            };
            if series.last_tested.len() > 1000 {
                series.last_tested.retain(|_, last| *last + LONGEST_GAP > tick);
            }
            series.last_frame = frame.note.frame;
            for test in tests {
                let ids = test.shapes().map(slot_of);
                series.evidence.add(test.frame, focus_of(test));
                let Some(interval) = series
                    .last_tested
                    .insert(ids, tick)
                    .map(|last| tick.saturating_sub(last))
                    .filter(|&interval| interval > 0)
                else {
                    continue;
                };
                series.all.add(interval, tick);
                for (slots, id) in series.slots.iter_mut().zip(ids) {
                    if let Some(rhythm) = bounded(slots, id) {
                        rhythm.add(interval, tick);
                    }
                }
            }
        }
    }

    pub fn finish(&self, report: &mut Report, frames_per_second: f64) {
        let hertz = |period: usize| (frames_per_second / period as f64 * 10.0).round() / 10.0;
        let mut rows = Vec::new();
        for ([routine, a, b], series) in &self.series {
            let rate = |rhythm: &Rhythm| {
                (
                    rhythm.period().map(hertz),
                    rhythm.phase().filter(|_| rhythm.period() > Some(1)),
                )
            };
            rows.push(json!([
                routine,
                a,
                b,
                "all",
                rate(&series.all).0,
                rate(&series.all).1,
                series.evidence.count
            ]));
            let periods: BTreeSet<usize> = series
                .slots
                .iter()
                .flat_map(|slots| slots.values().filter_map(Rhythm::period))
                .collect();
            for &period in periods.iter().filter(|&&period| period > 1) {
                let pools = series.pools(period);
                let side = pools.as_ref().map_or(1, |(side, _)| *side);
                let slots: Vec<_> = series.slots[side]
                    .iter()
                    .filter(|(_, rhythm)| rhythm.period() == Some(period))
                    .collect();
                if slots.is_empty() {
                    continue;
                }
                let kind = [a, b][side];
                rows.extend(slots.iter().filter_map(|(slot, rhythm)| {
                    Some(json!([
                        routine,
                        a,
                        b,
                        format!("{kind} {}", (**slot)?),
                        hertz(period),
                        rhythm.phase(),
                        rhythm.intervals.iter().sum::<u64>()
                    ]))
                }));
                let mut text = format!(
                    "{a} is tested against each {b} at {} Hz (every {period} frames)",
                    hertz(period)
                );
                if let Some((_, pools)) = &pools {
                    text += &format!(
                        ", by slot: {} pools take turns, {kind} {}",
                        pools.len(),
                        pools.iter().map(listed).collect::<Vec<_>>().join(" and ")
                    );
                } else if periods.len() > 1 {
                    text += &format!(", for {kind} {}", listed(slots.iter().filter_map(|(slot, _)| **slot)));
                }
                let values = json!({ "kinds": [a, b], "hz": hertz(period), "period": period, "pools": pools.map(|(_, pools)| pools) });
                report.find(Category::Rate, routine, text, &series.evidence, values);
            }
        }
        report.table(
            "Test rates",
            &["routine", "a", "b", "slot", "Hz", "phase", "tests"],
            rows,
        );
        self.find_interleaving(report, hertz);
    }

    fn find_interleaving(&self, report: &mut Report, hertz: impl Fn(usize) -> f64) {
        let phased = self.series.iter().filter_map(|(group, series)| {
            Some((
                group,
                series,
                series.all.period().filter(|&period| period > 1)?,
                series.all.phase()?,
            ))
        });
        let phased: Vec<_> = phased
            .filter(|(_, series, period, _)| series.pools(*period).is_none())
            .take(100)
            .collect();
        for (index, (first, ours, period, phase)) in phased.iter().enumerate() {
            for (second, theirs, ..) in phased[index + 1..]
                .iter()
                .filter(|other| other.2 == *period && other.3 != *phase)
            {
                if ours.evidence.frames[0] < theirs.last_frame && theirs.evidence.frames[0] < ours.last_frame {
                    let text = format!(
                        "{} against {} and {} against {} ({}) take turns, at {} Hz each",
                        first[1],
                        first[2],
                        second[1],
                        second[2],
                        second[0],
                        hertz(*period)
                    );
                    report.find(
                        Category::Interleaving,
                        &first[0],
                        text,
                        &ours.evidence,
                        json!({ "routines": [first[0], second[0]], "hz": hertz(*period) }),
                    );
                }
            }
        }
    }
}
