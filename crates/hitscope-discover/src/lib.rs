//! Finds a game's collision routines from a stretch of play, and writes a script for them.
//!
//! 1. `survey` follows values (`taint`) to learn which are `positions`, and notes where they are compared.
//! 2. `capture` keeps such moments, and `region` moves an object in each (`experiment`) to find the code that only a hit reaches.
//! 3. `measure` finds how each byte that the test reads (`symbolic`) moves its edges, and `model` checks that on other moments.
//! 4. `observe`, `camera` and `placement` put the shapes on their sprites, and `control` tells which is the player.
//! 5. `script` writes it all down as Lua, and `trial` runs that against the game's verdicts.
//!
//! `objects` takes steps 2 to 5 for tests of objects, and `tiles` does the like for tests against a tile map.

mod camera;
mod capture;
mod control;
mod experiment;
mod explore;
mod machine;
mod measure;
mod model;
mod objects;
mod observe;
mod placement;
mod region;
mod result;
mod script;
mod survey;
mod symbolic;
mod tiles;
mod trial;

use std::collections::HashSet;

use anyhow::Result;
pub use explore::exploring_movie;
use hitscope_runtime::{Progress, Replay};
use rayon::prelude::*;
pub use result::{Discovery, Routine, Unexplained};
use survey::Survey;
use survey::taint::Reach;

const LEAST_CONFIDENCE: f64 = 0.75;

pub fn discover(replay: &Replay, progress: &Progress) -> Result<Discovery> {
    let frames = replay.frames().count() as u64;
    progress.add_work(frames * (2 + objects::PASSES));
    // The longer reach finds games that test last frame's boxes, but confuses positions in others.
    let surveys = [Reach::OneFrame, Reach::AcrossFrames]
        .par_iter()
        .map(|&reach| Survey::of(replay, reach, progress));
    let surveys: Vec<Survey> = surveys.collect::<Result<_>>()?;
    let (objects, tiles) = rayon::join(
        || objects::find(replay, &surveys, progress),
        || tiles::find(replay, &surveys, progress),
    );
    let mut found = objects?;
    for (site, calls, outcome) in tiles? {
        match outcome {
            Ok(test) => found.routines.push(Routine::of_tiles(&test)),
            Err(reason) => found.not_understood.push(Unexplained::at(site, calls, reason)),
        }
    }
    let doubtful = found
        .routines
        .extract_if(.., |routine| routine.confidence < LEAST_CONFIDENCE);
    found
        .not_understood
        .extend(doubtful.map(|routine| routine.unexplained("a test that too few experiments confirmed")));
    found
        .not_understood
        .sort_by_key(|place| (std::cmp::Reverse(place.calls), place.prg, place.pc));
    let mut listed: HashSet<_> = found.routines.iter().map(|routine| (routine.prg, routine.pc)).collect();
    found
        .not_understood
        .retain(|place| listed.insert((place.prg, place.pc)));
    Ok(found)
}
