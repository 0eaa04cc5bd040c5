//! What collision costs the CPU.

use std::collections::{BTreeMap, HashSet};

use hitscope_collide::{Name, Test};
use serde_json::json;

use super::{Frame, bounded};
use crate::report::{Category, Chart, Evidence, Report};

const BUSY_TESTS: u64 = 64;
const MOST_BARS: usize = 400;
/// The next test starting within this many cycles is taken to be the same loop's next turn.
const LONGEST_TURN: u64 = 400;

#[derive(Default)]
pub(crate) struct Cost {
    /// Tests and cycles of the game's current frame, which goes on through lag.
    current: (u64, u64),
    /// The most tests in a frame, that frame, its main routine and its objects on each side.
    busiest: Option<(u64, u64, Name, [usize; 2])>,
    most_cycles: u64,
    lag: Evidence,
    lag_cycles: u64,
    by_routine: BTreeMap<Name, (u64, u64)>,
    most_tests_by_objects: BTreeMap<u64, u64>,
    bars: Vec<(u64, u64, bool)>,
    bar_shift: u32,
}

/// From one test's start to the next one's, which takes in the loop around it, or else the routine's own time.
fn cycles(test: &Test, next: Option<&Test>) -> u64 {
    let turn = next
        .map(|next| next.cycle.saturating_sub(test.cycle))
        .filter(|&turn| turn <= LONGEST_TURN);
    turn.unwrap_or(0).max(test.cycles.unwrap_or(0).into())
}

impl Cost {
    pub fn add(&mut self, frame: &Frame) {
        let tests = frame.tests;
        let count = frame.tests.len() as u64;
        if !frame.note.lag {
            self.current = (0, 0);
        }
        for (index, test) in tests.iter().enumerate() {
            let cycles = cycles(test, tests.get(index + 1));
            self.current = (self.current.0 + 1, self.current.1 + cycles);
            if let Some(totals) = bounded(&mut self.by_routine, test.routine.clone()) {
                *totals = (totals.0 + 1, totals.1 + cycles);
            }
        }
        self.most_cycles = self.most_cycles.max(self.current.1);
        let lagged = frame.note.lag && self.current.0 > 0 && (count > 0 || self.current.1 > LONGEST_TURN * 8);
        if lagged {
            self.lag.add(frame.note.frame, Default::default());
            self.lag_cycles += std::mem::take(&mut self.current).1;
        }
        let objects = [0, 1].map(|side| {
            tests
                .iter()
                .map(|test| &test.shapes()[side].object)
                .collect::<HashSet<_>>()
                .len()
        });
        if let Some(most) = bounded(&mut self.most_tests_by_objects, (objects[0] + objects[1]) as u64) {
            *most = count.max(*most);
        }
        if count > self.busiest.as_ref().map_or(0, |busiest| busiest.0) {
            self.busiest = Some((count, frame.note.frame, tests[tests.len() / 2].routine.clone(), objects));
        }
        self.add_bar((frame.note.frame, count, lagged));
    }

    /// Neighbouring bars merge as the trace grows.
    fn add_bar(&mut self, bar: (u64, u64, bool)) {
        self.bars.push(bar);
        if self.bars.len() > MOST_BARS * 2 {
            self.bar_shift = (self.bar_shift + 1).min(63);
        }
        let shift = self.bar_shift;
        self.bars.dedup_by(|later, kept| {
            let merges = later.0 >> shift == kept.0 >> shift;
            if merges {
                *kept = (kept.0, kept.1.max(later.1), kept.2 || later.2);
            }
            merges
        });
    }

    pub fn finish(self, report: &mut Report, cycles_per_frame: f64) {
        let percent = |cycles: u64| (cycles as f64 * 100.0 / cycles_per_frame).round();
        let lag_share = percent(self.lag_cycles / self.lag.count.max(1));
        if let Some((tests, frame, routine, [a, b])) = self
            .busiest
            .filter(|busiest| busiest.0 >= BUSY_TESTS || self.lag.count >= 3 && lag_share >= 25.0)
        {
            let mut text = format!("up to {tests} tests in a frame, between {a} and {b} objects");
            if self.most_cycles > 0 {
                text += &format!(
                    "; at worst {} cycles, {}% of a frame",
                    self.most_cycles,
                    percent(self.most_cycles)
                );
            }
            if self.lag.count > 0 {
                text += &format!(
                    "; {} frames with tests lagged, with {lag_share}% of a frame spent on them",
                    self.lag.count
                );
            }
            let evidence = Evidence {
                frames: [frame].into_iter().chain(self.lag.frames).collect(),
                ..Evidence::default()
            };
            let values = json!({ "tests": tests, "objects": [a, b], "cycles": self.most_cycles, "lag_frames": self.lag.count, "lag_share_percent": lag_share });
            report.find(Category::Cost, &routine, text, &evidence, values);
        }
        let frames = report.frames.max(1);
        let rows = self
            .by_routine
            .iter()
            .map(|(routine, (tests, cycles))| json!([routine, tests, cycles / tests, cycles / frames]));
        report.table("Cost", &["routine", "tests", "cycles a test", "cycles a frame"], rows);
        let bars = self
            .most_tests_by_objects
            .into_iter()
            .map(|(objects, tests)| (objects, tests, false))
            .collect();
        report.charts.splice(
            ..0,
            [
                Chart {
                    title: "Tests a frame (lag in red)",
                    x_label: "frame",
                    bars: self.bars,
                },
                Chart {
                    title: "Most tests in a frame, by the objects in it",
                    x_label: "objects",
                    bars,
                },
            ],
        );
    }
}
