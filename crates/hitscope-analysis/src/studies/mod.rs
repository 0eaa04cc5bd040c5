//! One study for each question. Each takes frames in order, and writes into the report at the end.

mod attacks;
mod boxes;
mod cost;
mod encounters;
mod rates;

pub(crate) use attacks::Attacks;
pub(crate) use boxes::Boxes;
pub(crate) use cost::Cost;
pub(crate) use encounters::Encounters;
pub(crate) use rates::Rates;

use std::collections::BTreeMap;

use hitscope_collide::{FrameNote, Geometry, Name, Rect, Shape, Test};

/// A script may number objects without end, so no table keeps more keys than this.
const MOST_KEYS: usize = 2000;
/// An object that has gone untested for longer is taken to be a new one in the same slot.
const LONGEST_GAP: u64 = 16;
/// A longer run of frames without a controller read is a pause or a cutscene, not lag.
const LONGEST_LAG: u32 = 4;

pub(crate) struct Frame<'a> {
    pub note: &'a FrameNote,
    pub tests: &'a [Test],
    /// The game's own count of frames, which stands still on lag frames.
    pub tick: u64,
}

#[derive(Default)]
pub(crate) struct Clock {
    pub frames: u64,
    tick: u64,
    last_frame: Option<u64>,
    lag_run: u32,
}

impl Clock {
    pub fn advance(&mut self, note: &FrameNote, noted: bool) -> u64 {
        // Going back, as when a state is loaded, counts as a long gap.
        let passed = self
            .last_frame
            .replace(note.frame)
            .map_or(1, |last| note.frame.checked_sub(last).unwrap_or(LONGEST_GAP * 2));
        self.lag_run = if noted && note.lag {
            self.lag_run.saturating_add(1)
        } else {
            0
        };
        self.frames += passed;
        self.tick += passed.saturating_sub((1..=LONGEST_LAG).contains(&self.lag_run).into());
        self.tick
    }
}

/// A routine and the two kinds that it tests.
type Group = [Name; 3];
type Ids = [Option<i64>; 2];

fn group_of(test: &Test) -> Group {
    [
        test.routine.clone(),
        test.a.object.kind.clone(),
        test.b.object.kind.clone(),
    ]
}

/// A tile's id is a place in the map, not an object's slot.
fn slot_of(shape: &Shape) -> Option<i64> {
    shape.object.id.filter(|_| !matches!(shape.geometry, Geometry::Tile(_)))
}

fn focus_of(test: &Test) -> Rect {
    test.a.geometry.bounds().union(test.b.geometry.bounds())
}

/// Runs of tests of one group, so that the group is looked up once for each.
fn runs<'a>(frame: &Frame<'a>) -> impl Iterator<Item = (Group, &'a [Test])> {
    let same = |a: &Test, b: &Test| {
        a.routine == b.routine && a.a.object.kind == b.a.object.kind && a.b.object.kind == b.b.object.kind
    };
    frame.tests.chunk_by(same).map(|run| (group_of(&run[0]), run))
}

fn bounded<K: Ord, V: Default>(map: &mut BTreeMap<K, V>, key: K) -> Option<&mut V> {
    (map.len() < MOST_KEYS || map.contains_key(&key)).then(|| map.entry(key).or_default())
}

fn size_text([w, h]: [i32; 2]) -> String {
    format!("{w}×{h}")
}
