//! Tests of a point against a tile map: where the point is known, how large a tile is, and which tiles the game reacts to.

mod grid;
mod placement;
mod points;
mod watch;

use anyhow::Result;
use grid::{capture, understand};
use hitscope_core::Snapshot;
use hitscope_session::{Progress, Replay};
use placement::{POINT_UNKNOWN, place};
use watch::{Watched, watch};

use crate::routines::camera::Fit;
use crate::routines::machine::Site;
use crate::routines::model::Edges;
use crate::routines::result::{FoundRoutine, Unexplained};
use crate::routines::scrolling::Cameras;
use crate::routines::survey::Survey;
use crate::routines::{Evidence, Findings};

const MOST_LOOKUPS: usize = 24;

/// A cut at which one coordinate of the point can be caught.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PointSource {
    pub axis: usize,
    pub site: Site,
    /// Where it is, if not in A.
    pub address: Option<u16>,
    /// It is the second of two points, which the lookups then take in turns.
    pub is_second: bool,
}

pub struct TileTest {
    pub lookup: Site,
    /// The next instruction, and the register in which it finds the tile.
    pub after: Site,
    pub register: usize,
    pub sources: Vec<PointSource>,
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
type Outcome = (Site, u64, Result<PlacedTileTest, &'static str>);

/// One to capture and one to watch.
const PASSES: u64 = 2;

/// A lookup may take its point from the last frame, which only the second survey follows.
pub(super) fn find(evidence: Evidence) -> Result<Findings> {
    let Evidence {
        replay,
        surveys,
        cameras,
        progress,
    } = evidence;
    let mut outcomes = understand_some(replay, &surveys[0], cameras, |_| true, progress)?;
    let lacks_point = |site: &Site| {
        outcomes
            .iter()
            .any(|(tried, _, test)| tried == site && matches!(test, Err(POINT_UNKNOWN)))
    };
    let is_open = |site: &Site| !surveys[0].lookups.found.contains_key(site) || lacks_point(site);
    let again = understand_some(replay, &surveys[1], cameras, is_open, progress)?;
    outcomes.extend(again.into_iter().filter(|(_, _, test)| test.is_ok()));

    let mut found = Findings::default();
    for (site, calls, outcome) in outcomes {
        match outcome {
            Ok(test) => found.routines.push(FoundRoutine::of_tiles(&test)),
            Err(reason) => found.not_understood.push(Unexplained::at(site, calls, reason)),
        }
    }
    Ok(found)
}

fn understand_some(
    replay: &Replay,
    survey: &Survey,
    cameras: &Cameras,
    is_wanted: impl Fn(&Site) -> bool,
    progress: &Progress,
) -> Result<Vec<Outcome>> {
    let mut lookups: Vec<_> = survey
        .lookups
        .found
        .iter()
        .filter(|(site, _)| is_wanted(site))
        .collect();
    lookups.sort_by_key(|(_, lookup)| std::cmp::Reverse(lookup.seen));
    lookups.truncate(MOST_LOOKUPS);
    if lookups.is_empty() {
        return Ok(Vec::new());
    }
    progress.add_work(replay.frames().count() as u64 * PASSES);
    let console = &mut replay.console();
    let mut tests = Vec::new();
    let mut outcomes = Vec::new();
    for (&(&site, lookup), states) in lookups.iter().zip(capture(replay, &lookups, progress)?) {
        match understand(console, site, &states) {
            Some(test) => tests.push(test),
            None => outcomes.push((
                site,
                lookup.seen,
                Err("reads a table at an object's position, but not by tiles"),
            )),
        }
    }
    let watched = watch(replay, survey, &tests, progress)?;
    let placed = |(test, watched): (TileTest, Watched)| {
        (test.lookup, watched.seen.calls, place(console, test, watched, cameras))
    };
    outcomes.extend(tests.into_iter().zip(watched).map(placed));
    Ok(outcomes)
}
