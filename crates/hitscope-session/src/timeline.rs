//! The facts of each frame: whether it lagged, which pairs were tested, and how they came out.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hitscope_collide::{FrameNote, Name, Object, Test};
use hitscope_formats::MOST_FRAMES;
use rustc_hash::{FxHashMap, FxHashSet};

/// A miss by at most this many pixels is near.
pub const NEAR_PIXELS: i32 = 3;
/// A pair that is not near for this many frames has ended its approach. It is longer than any test rate's gap.
const APPROACH_PAUSE: u64 = 8;

const HIT: u16 = 0x8000;
const NEAR: u16 = 0x4000;
const NUMBER: u16 = 0x3FFF;
/// Past this many pairs, new ones are kept without their ids.
const MOST_WITH_IDS: usize = NUMBER as usize - 2000;

/// Two objects, and the routine that tests them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pair {
    pub routine: Name,
    pub objects: [Object; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub label: String,
    pub kind: Name,
    /// For each frame asked for, whether it had a hit, if it had a test.
    pub marks: Vec<Option<bool>>,
}

/// A frame in a few words.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub lag: bool,
    /// A sign of harm showed.
    pub hurt: bool,
    pub hits: Vec<Pair>,
    /// The smallest gap by which two objects missed each other.
    pub closest_gap: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incident {
    /// The first frame of a contact.
    Hit,
    /// The first frame of an approach that did not end in a hit.
    NearMiss,
}

#[derive(Clone)]
struct FrameFacts {
    /// Pair numbers with `HIT` and `NEAR`. Frames that are alike share one list.
    entries: Arc<[u16]>,
    closest_gap: Option<i16>,
    lag: bool,
    hurt: bool,
}

#[derive(Default)]
struct Facts {
    pairs: Vec<Pair>,
    numbers: FxHashMap<Pair, u16>,
    lists: FxHashSet<Arc<[u16]>>,
    frames: Vec<Option<FrameFacts>>,
    /// The number of the one filler that may write, and the first frame that it may not.
    filler: u64,
    fill_limit: u64,
}

/// Clones share their facts.
#[derive(Clone, Default)]
pub struct Timeline(Arc<Mutex<Facts>>);

/// Writes the facts that a copy of the session finds, for as long as they are true of the take.
pub struct Filler {
    timeline: Timeline,
    number: u64,
}

impl Filler {
    /// Returns whether the frame was still wanted.
    pub fn record(&self, note: &FrameNote, tests: &[Test]) -> bool {
        let mut facts = self.timeline.facts();
        let is_wanted = facts.filler == self.number && note.frame < facts.fill_limit;
        if is_wanted {
            facts.record(note, tests);
        }
        is_wanted
    }
}

impl Facts {
    fn number_of(&mut self, test: &Test) -> Option<u16> {
        let objects = test.shapes().map(|shape| shape.object.clone());
        let mut pair = Pair {
            routine: test.routine.clone(),
            objects,
        };
        if self.pairs.len() >= MOST_WITH_IDS && !self.numbers.contains_key(&pair) {
            pair.objects = pair.objects.map(|object| Object { id: None, ..object });
        }
        if let Some(&number) = self.numbers.get(&pair) {
            return Some(number);
        }
        let number = u16::try_from(self.pairs.len())
            .ok()
            .filter(|&number| number <= NUMBER)?;
        self.numbers.insert(pair.clone(), number);
        self.pairs.push(pair);
        Some(number)
    }

    fn record(&mut self, note: &FrameNote, tests: &[Test]) {
        let FrameNote { frame, lag, hurt, .. } = *note;
        if frame >= MOST_FRAMES as u64 {
            return;
        }
        let mut entries = Vec::with_capacity(tests.len());
        let mut closest_gap: Option<i32> = None;
        for test in tests {
            let mut flags = if test.hit { HIT } else { 0 };
            // A feeler is always inside the tile that it tests.
            if !test.hit && !test.involves_tile() {
                let gap = test.gap().max(0);
                closest_gap = Some(closest_gap.map_or(gap, |closest| closest.min(gap)));
                flags |= if gap <= NEAR_PIXELS { NEAR } else { 0 };
            }
            entries.extend(self.number_of(test).map(|number| number | flags));
        }
        let entries = self.lists.get(&entries[..]).cloned().unwrap_or_else(|| entries.into());
        self.lists.insert(entries.clone());
        if self.frames.len() <= frame as usize {
            self.frames.resize(frame as usize + 1, None);
        }
        let closest_gap = closest_gap.map(|gap| gap.min(i16::MAX.into()) as i16);
        self.frames[frame as usize] = Some(FrameFacts {
            entries,
            closest_gap,
            lag,
            hurt,
        });
    }

    fn frame(&self, frame: u64) -> Option<&FrameFacts> {
        self.frames.get(frame as usize)?.as_ref()
    }

    fn entries(&self, frame: u64) -> &[u16] {
        self.frame(frame).map_or(&[], |facts| &facts.entries)
    }

    fn pair(&self, entry: u16) -> &Pair {
        &self.pairs[usize::from(entry & NUMBER)]
    }

    fn has(&self, frame: u64, number: u16, flags: u16) -> bool {
        self.entries(frame)
            .iter()
            .any(|entry| entry & NUMBER == number && entry & flags != 0)
    }

    fn begins(&self, incident: Incident, frame: u64, entry: u16) -> bool {
        let number = entry & NUMBER;
        let mut just_before = frame.saturating_sub(APPROACH_PAUSE)..frame;
        match incident {
            Incident::Hit => entry & HIT != 0 && !just_before.any(|at| self.has(at, number, HIT)),
            Incident::NearMiss => {
                let is_first = entry & NEAR != 0 && !just_before.any(|at| self.has(at, number, HIT | NEAR));
                is_first && !self.approach_ends_in_hit(frame, number)
            }
        }
    }

    fn approach_ends_in_hit(&self, start: u64, number: u16) -> bool {
        let mut last_near = start;
        let mut frame = start;
        while frame <= last_near + APPROACH_PAUSE {
            if self.has(frame, number, HIT) {
                return true;
            }
            if self.has(frame, number, NEAR) {
                last_near = frame;
            }
            frame += 1;
        }
        false
    }
}

impl Timeline {
    fn facts(&self) -> MutexGuard<'_, Facts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn record(&mut self, note: &FrameNote, tests: &[Test]) {
        self.facts().record(note, tests);
    }

    pub fn forget_from(&mut self, frame: u64) {
        let mut facts = self.facts();
        facts.frames.truncate(frame as usize);
        facts.fill_limit = facts.fill_limit.min(frame);
        if frame == 0 {
            *facts = Facts {
                filler: facts.filler,
                ..Facts::default()
            };
        }
    }

    /// Lets a copy of the session write the frames before `end`. Earlier fillers stop.
    pub fn filler(&self, end: u64) -> Filler {
        let mut facts = self.facts();
        facts.filler += 1;
        facts.fill_limit = end;
        Filler {
            timeline: self.clone(),
            number: facts.filler,
        }
    }

    /// Whether every one of these frames has its facts.
    pub fn knows(&self, mut frames: Range<u64>) -> bool {
        let facts = self.facts();
        frames.all(|frame| facts.frame(frame).is_some())
    }

    pub fn lagged(&self, frame: u64) -> bool {
        self.facts().frame(frame).is_some_and(|facts| facts.lag)
    }

    /// The frames in which a sign of harm showed.
    pub fn harms(&self, frames: Range<u64>) -> Vec<u64> {
        let facts = self.facts();
        let known = frames.start..frames.end.min(facts.frames.len() as u64);
        known
            .filter(|&frame| facts.frame(frame).is_some_and(|it| it.hurt))
            .collect()
    }

    /// `None` for a frame that has not been played as the take now is.
    pub fn summary(&self, frame: u64) -> Option<Summary> {
        let facts = self.facts();
        let of_frame = facts.frame(frame)?;
        let hits = of_frame.entries.iter().filter(|&entry| entry & HIT != 0);
        Some(Summary {
            lag: of_frame.lag,
            hurt: of_frame.hurt,
            hits: hits.map(|&entry| facts.pair(entry).clone()).collect(),
            closest_gap: of_frame.closest_gap.map(i32::from),
        })
    }

    /// A row for each routine, or for each pair of objects, that was tested in `frames`.
    pub fn rows(&self, frames: Range<u64>, by_pair: bool) -> Vec<Row> {
        self.rows_of_stretches(frames, 1, by_pair)
    }

    /// As `rows`, with one mark for each `stretch` frames.
    pub fn rows_of_stretches(&self, frames: Range<u64>, stretch: u64, by_pair: bool) -> Vec<Row> {
        let facts = self.facts();
        let columns = (frames.end - frames.start).div_ceil(stretch) as usize;
        let mut marks_of_pairs: Vec<Vec<Option<bool>>> = vec![Vec::new(); facts.pairs.len()];
        for frame in frames.start..frames.end.min(facts.frames.len() as u64) {
            let column = ((frame - frames.start) / stretch) as usize;
            for entry in facts.entries(frame) {
                let marks = &mut marks_of_pairs[usize::from(entry & NUMBER)];
                marks.resize(columns, None);
                marks[column] = marks[column].max(Some(entry & HIT != 0));
            }
        }
        let mut rows = BTreeMap::new();
        for (pair, marks) in facts
            .pairs
            .iter()
            .zip(marks_of_pairs)
            .filter(|(_, marks)| !marks.is_empty())
        {
            let [first, second] = &pair.objects;
            let label = if by_pair {
                format!("{first} × {second}")
            } else {
                pair.routine.to_string()
            };
            let blank = Row {
                label,
                kind: first.kind.clone(),
                marks: vec![None; columns],
            };
            let row = rows
                .entry((&pair.routine, by_pair.then_some(&pair.objects)))
                .or_insert(blank);
            for (mark, more) in row.marks.iter_mut().zip(marks) {
                *mark = (*mark).max(more);
            }
        }
        rows.into_values().collect()
    }

    /// How many of the frames in `frames` tested the object.
    pub fn frames_tested(&self, object: &Object, frames: Range<u64>) -> usize {
        let facts = self.facts();
        let involves = |&entry: &u16| facts.pair(entry).objects.contains(object);
        let known = frames.start..frames.end.min(facts.frames.len() as u64);
        known.filter(|&frame| facts.entries(frame).iter().any(involves)).count()
    }

    pub fn last_hit_before(&self, frame: u64) -> Option<u64> {
        self.last_wanted_hit_before(frame, |_| true).map(|(frame, _)| frame)
    }

    pub fn last_wanted_hit_before(&self, frame: u64, wanted: impl Fn(&Pair) -> bool) -> Option<(u64, Pair)> {
        let facts = self.facts();
        let is_it = |&&entry: &&u16| entry & HIT != 0 && wanted(facts.pair(entry));
        (0..frame.min(facts.frames.len() as u64)).rev().find_map(|at| {
            let entry = facts.entries(at).iter().find(is_it)?;
            Some((at, facts.pair(*entry).clone()))
        })
    }

    /// The first of `frames`, in the order given, in which a wanted pair has such an incident.
    pub fn find(
        &self,
        incident: Incident,
        mut frames: impl Iterator<Item = u64>,
        wanted: impl Fn(&Pair) -> bool,
    ) -> Option<(u64, Pair)> {
        let facts = self.facts();
        frames.find_map(|frame| {
            let is_it = |&&entry: &&u16| facts.begins(incident, frame, entry) && wanted(facts.pair(entry));
            let entry = facts.entries(frame).iter().find(is_it)?;
            Some((frame, facts.pair(*entry).clone()))
        })
    }
}
