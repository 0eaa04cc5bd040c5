//! One pass over the play, following every value, to learn which bytes are positions and what is done with them.

mod comparisons;
mod followers;
pub mod lookups;
pub mod positions;
pub mod taint;
pub mod trail;

use std::collections::BTreeMap;

use anyhow::Result;
use comparisons::{Limit, Opening};
use followers::Followers;
use hitscope_core::Console;
use hitscope_session::{Progress, Replay};
use lookups::Lookups;
use positions::Positions;
use rustc_hash::{FxHashMap, FxHashSet};
use taint::{Reach, Taint};
use trail::{Past, Trail};

use crate::routines::experiment::Path;
use crate::routines::machine::{Flow, Site, Step};
use crate::routines::shadow::{self, Combination};

const UPLOADS_BETWEEN_LINKS: usize = 128;
/// Of each sort.
const MOST_CANDIDATES: usize = 64;

/// One object's position less another's. An object whose bytes never reach a sprite has no cell.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub cycle: u64,
    pub site: Site,
    pub axis: usize,
    pub cells: [Option<u16>; 2],
    pub upload: u32,
}

/// One run of what may be a test.
pub struct Moment {
    pub frame: u64,
    /// The code that led to it, in each subroutine that may be the test's own.
    approaches: Vec<Vec<Past>>,
    pub first: Comparison,
    /// By object, the cell on the second axis, if that was compared too.
    pub second_cells: [Option<u16>; 2],
    /// By axis.
    pub differences: [Option<i8>; 2],
    /// Whether an object was not drawn, and how far apart the two were. Empty slots are often tested, at odd places.
    remoteness: (bool, Option<u8>),
    /// The cycles from one axis to the other, if both were seen.
    pub axis_cycles: u64,
    /// The same instruction compared both axes.
    loops: bool,
}

/// What a candidate was seen to compare.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seen {
    BothAxes,
    OneAxis,
    /// One axis, just after the other was compared with a number, as a ball is with the wall behind a bat.
    AfterLimit,
}

pub struct Candidate {
    pub site: Site,
    pub caller: Option<Site>,
    pub sort: Seen,
    pub seen: u64,
    /// The nearest encounters first.
    pub moments: Vec<Moment>,
}

impl Candidate {
    pub fn lies_on(&self, path: &Path) -> bool {
        path.own.contains(&self.site) || self.caller.is_some_and(|caller| path.own.contains(&caller))
    }

    /// Whether both surveys saw the same comparison at its best moment.
    fn is_same(&self, other: &Self) -> bool {
        let key = |it: &Self| {
            (
                it.site,
                it.caller,
                it.sort,
                it.moments[0].first.cycle,
                it.moments[0].first.cells,
            )
        };
        key(self) == key(other)
    }

    pub fn known_cells(&self) -> usize {
        self.moments[0].first.cells.iter().flatten().count()
    }
}

pub struct Survey {
    pub reach: Reach,
    pub candidates: Vec<Candidate>,
    pub comparisons: Vec<Comparison>,
    pub positions: Positions,
    pub lookups: Lookups,
    /// The comparisons that have come just before or after one of the other axis.
    pub paired: FxHashSet<Site>,
    /// With the longer reach, the cells that keep in step with a position.
    pub leaders: FxHashMap<usize, usize>,
    trail: Trail,
}

struct Surveyor {
    survey: Survey,
    taint: Taint,
    followers: Followers,
    /// For comparisons with one known position, and with two.
    openings: [Option<Opening>; 2],
    limit: Option<Limit>,
    found: BTreeMap<(Site, Option<Site>, Seen), Candidate>,
}

impl Surveyor {
    fn see(&mut self, console: &Console, step: &Step) {
        let Survey {
            trail,
            positions,
            lookups,
            leaders,
            reach,
            ..
        } = &mut self.survey;
        let now = trail.see(console, step);
        if let Some(page) = step.uploaded_page() {
            positions.see_upload(console, &self.taint, page);
            self.taint.restart_after_upload(positions, *reach);
            if *reach == Reach::AcrossFrames {
                self.followers.see_upload(console, positions);
                if positions.uploads().is_multiple_of(UPLOADS_BETWEEN_LINKS) {
                    *leaders = self.followers.leaders();
                }
                self.taint.link(leaders);
            }
        }
        lookups.see(console, step, now, &self.taint, positions, trail);
        if let Some(Combination { shadow, value }) = shadow::follow(&mut self.taint, step, console) {
            self.see_comparison(console, step, now, shadow, value);
        } else if let Flow::Compare(register) = step.flow {
            self.see_limit(now, self.taint.registers[register]);
        }
    }
}

impl Survey {
    pub fn of(replay: &Replay, reach: Reach, progress: &Progress) -> Result<Self> {
        let mut console = replay.console();
        let positions = Positions::new();
        let lookups = Lookups::default();
        let trail = Trail::new(&console);
        let survey = Self {
            reach,
            candidates: Vec::new(),
            comparisons: Vec::new(),
            positions,
            lookups,
            paired: FxHashSet::default(),
            leaders: FxHashMap::default(),
            trail,
        };
        let mut surveyor = Surveyor {
            survey,
            taint: Taint::new(),
            followers: Followers::default(),
            openings: [None; 2],
            limit: None,
            found: BTreeMap::new(),
        };
        for _ in replay.frames() {
            replay.begin_frame(&mut console);
            while !Step::run(&mut console, |console, step| surveyor.see(console, step)) {}
            progress.tick()?;
        }
        let mut all: Vec<Candidate> = surveyor.found.into_values().collect();
        all.sort_by_key(|candidate| {
            (
                candidate.sort,
                std::cmp::Reverse((candidate.known_cells(), candidate.seen)),
            )
        });
        let mut of_sort = [0; 3];
        all.retain(|candidate| {
            of_sort[candidate.sort as usize] += 1;
            of_sort[candidate.sort as usize] <= MOST_CANDIDATES
        });
        Ok(Self {
            candidates: all,
            ..surveyor.survey
        })
    }

    pub fn leave_out_candidates_of(&mut self, other: &Self) {
        let is_new = |ours: &Candidate| !other.candidates.iter().any(|theirs| theirs.is_same(ours));
        self.candidates.retain(is_new);
    }

    /// Where a moment's test could be hooked, each with whether it is the last point before the comparison.
    pub fn entries(&self, moment: &Moment) -> Vec<(Past, bool)> {
        let marked = |approach: &Vec<Past>| {
            self.trail
                .entries(approach, moment.loops)
                .into_iter()
                .zip([true, false, false])
        };
        moment.approaches.iter().flat_map(marked).collect()
    }
}
