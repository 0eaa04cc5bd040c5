//! Which pairs were tested in each remembered frame.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use hitscope_collide::{Name, Object, Test};

use crate::history::REACH;

const HIT: u16 = 0x8000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Pair {
    routine: Name,
    objects: [Object; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub label: String,
    pub kind: Name,
    /// For each frame asked for, whether it had a hit, if it had a test.
    pub marks: Vec<Option<bool>>,
}

#[derive(Default)]
pub struct Timeline {
    pairs: Vec<Pair>,
    numbers: HashMap<Pair, u16>,
    /// Each frame's pair numbers, with `HIT`, and whether it lagged.
    frames: BTreeMap<u64, (Box<[u16]>, bool)>,
}

impl Timeline {
    pub fn record(&mut self, frame: u64, lag: bool, tests: &[Test]) {
        let mut entries = Vec::new();
        for test in tests {
            let pair = Pair {
                routine: test.routine.clone(),
                objects: test.shapes().map(|shape| shape.object.clone()),
            };
            if !self.numbers.contains_key(&pair) && self.pairs.len() < HIT.into() {
                self.numbers.insert(pair.clone(), self.pairs.len() as u16);
                self.pairs.push(pair.clone());
            }
            entries.extend(
                self.numbers
                    .get(&pair)
                    .map(|number| number | if test.hit { HIT } else { 0 }),
            );
        }
        self.frames.insert(frame, (entries.into(), lag));
        while self
            .frames
            .first_key_value()
            .is_some_and(|(&first, _)| first + REACH < frame)
        {
            self.frames.pop_first();
        }
    }

    pub fn forget_from(&mut self, frame: u64) {
        self.frames.split_off(&frame);
    }

    pub fn lagged(&self, frame: u64) -> bool {
        self.frames.get(&frame).is_some_and(|(_, lag)| *lag)
    }

    fn entries(&self, frames: Range<u64>) -> impl Iterator<Item = (u64, &Pair, bool)> {
        let frames = self.frames.range(frames);
        frames.flat_map(move |(&frame, (entries, _))| {
            entries
                .iter()
                .map(move |entry| (frame, &self.pairs[usize::from(entry & !HIT)], entry & HIT != 0))
        })
    }

    /// A row for each routine, or for each pair of objects, that was tested in `frames`.
    pub fn rows(&self, frames: Range<u64>, by_pair: bool) -> Vec<Row> {
        let mut by_number: Vec<Vec<Option<bool>>> = vec![Vec::new(); self.pairs.len()];
        for (frame, (entries, _)) in self.frames.range(frames.clone()) {
            for entry in entries {
                let marks = &mut by_number[usize::from(entry & !HIT)];
                marks.resize((frames.end - frames.start) as usize, None);
                let mark = &mut marks[(frame - frames.start) as usize];
                *mark = (*mark).max(Some(entry & HIT != 0));
            }
        }
        let mut rows = BTreeMap::<_, Row>::new();
        for (Pair { routine, objects }, marks) in
            self.pairs.iter().zip(by_number).filter(|(_, marks)| !marks.is_empty())
        {
            let label = if by_pair {
                format!("{} × {}", objects[0], objects[1])
            } else {
                routine.to_string()
            };
            let row = rows
                .entry((routine, by_pair.then_some(objects)))
                .or_insert_with(|| Row {
                    label,
                    kind: objects[0].kind.clone(),
                    marks: marks.clone(),
                });
            row.marks
                .iter_mut()
                .zip(marks)
                .for_each(|(mark, other)| *mark = (*mark).max(other));
        }
        rows.into_values().collect()
    }

    /// How many of the frames in `frames` tested the object.
    pub fn frames_tested(&self, object: &Object, frames: Range<u64>) -> usize {
        let mut tested: Vec<u64> = self
            .entries(frames)
            .filter(|(_, pair, _)| pair.objects.contains(object))
            .map(|(frame, ..)| frame)
            .collect();
        tested.dedup();
        tested.len()
    }

    pub fn last_hit_before(&self, frame: u64) -> Option<u64> {
        self.frames
            .range(..frame)
            .rev()
            .find(|(_, (entries, _))| entries.iter().any(|entry| entry & HIT != 0))
            .map(|(&frame, _)| frame)
    }
}
