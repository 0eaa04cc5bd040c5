//! Tests of a point against a tile map: where the point is known, how large a tile is, and which tiles the game reacts to.

mod grid;
pub mod lookups;
mod placement;
mod watch;

use std::collections::BTreeSet;

use anyhow::Result;
use grid::{capture, understand};
use hitscope_core::Snapshot;
use hitscope_runtime::{Progress, Replay};
use placement::place;
use watch::{Watched, watch};

use crate::camera::Fit;
use crate::machine::Site;
use crate::model::Edges;
use crate::survey::Survey;

const MOST_LOOKUPS: usize = 24;

pub struct TileTest {
    pub lookup: Site,
    /// The next instruction, and the register in which it finds the tile.
    pub after: Site,
    pub register: usize,
    /// By axis: where the point is in A or at an address.
    pub cuts: [BTreeSet<(Site, Option<u16>)>; 2],
    pub size: [i32; 2],
    pub edges: Edges,
    /// The console just after some lookups.
    states: Vec<Snapshot>,
}

pub struct PlacedTileTest {
    pub test: TileTest,
    pub calls: u64,
    pub axes: [Fit; 2],
    pub solid: Vec<u8>,
}

/// For each of the commonest lookups: where it is, how often it ran, and its test or why there is none.
pub type Outcome = (Site, u64, Result<PlacedTileTest, &'static str>);

pub const PASSES: u64 = 2;

pub fn find(replay: &Replay, survey: &Survey, progress: &Progress) -> Result<Vec<Outcome>> {
    let mut lookups: Vec<_> = survey.lookups.found.iter().collect();
    lookups.sort_by_key(|(_, lookup)| std::cmp::Reverse(lookup.seen));
    lookups.truncate(MOST_LOOKUPS);
    let (console, mut tests, mut outcomes) = (&mut replay.console(), Vec::new(), Vec::new());
    for (&(&site, lookup), states) in lookups.iter().zip(capture(replay, &lookups, progress)?) {
        match understand(console, site, &states) {
            Some(test) => tests.push(test),
            None => outcomes.push((site, lookup.seen, Err("reads a table at an object's position, but not by tiles"))),
        }
    }
    let watched = watch(replay, survey, &tests, progress)?;
    let placed =
        |(test, watched): (TileTest, Watched)| (test.lookup, watched.seen.calls, place(console, test, watched));
    outcomes.extend(tests.into_iter().zip(watched).map(placed));
    Ok(outcomes)
}
