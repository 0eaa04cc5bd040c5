//! Finds a game's collision routines from a stretch of play, and writes a script for them.
//!
//! 1. `survey` follows values (`taint`) to learn which are `positions`, and notes where they are compared.
//! 2. `capture` keeps such moments, and `region` moves an object in each (`experiment`) to find the code that only a hit reaches.
//! 3. `measure` finds how each byte that the test reads (`symbolic`) moves its edges, and `model` checks that on other moments;
//!    `modelling` takes a candidate through those steps.
//! 4. `observe`, `scrolling`, `camera` and `placement` put the shapes on their sprites, and `control` tells which is the player.
//! 5. `script` and `writing` put it all down as Lua, and `trial` runs that against the game's verdicts.
//! 6. `meaning` forces verdicts the other way, to see what a hit does.
//!
//! Each `form` takes steps 2 to 5 in its own way: `objects` for tests of objects, and `tiles` for tests against a map.
//! All follow values with the one `shadow` interpreter, and judge by the same `thresholds`. Of a long
//! play, only the `stretches` that run the most different code are searched.

mod camera;
mod capture;
mod control;
mod experiment;
mod explore;
mod form;
mod keeping;
mod machine;
mod meaning;
mod measure;
mod model;
mod modelling;
mod objects;
mod observe;
mod placement;
mod region;
mod result;
mod script;
mod scrolling;
mod shadow;
mod stretches;
mod survey;
mod switch;
mod symbolic;
mod thresholds;
mod tiles;
mod tracer;
mod trial;
mod writing;

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
pub use explore::exploring_movie;
use form::{Evidence, Findings, Form};
use hitscope_core::Snapshot;
use hitscope_probe::{Looks, Subject, TerrainLearner, looks_by_branches};
use hitscope_runtime::{Progress, Replay};
use rayon::prelude::*;
pub use result::{Discovery, Routine, Study, Unexplained};
use scrolling::Cameras;
use survey::Survey;
use survey::taint::Reach;
use thresholds::LEAST_CONFIDENCE;

const FORMS: [&dyn Form; 2] = [&objects::Objects, &tiles::Tiles];
/// The moments of a play at which the player is looked for, and at which the terrain is tried.
const TERRAIN_MOMENTS: u64 = 72;
/// A moment of terrain takes about as long as watching this many frames.
const MOMENT_WORK: u64 = 100;

/// The frames that are searched for something that happened in `frame`, or just before it.
pub fn frames_around(frame: u64) -> Range<u64> {
    frame.saturating_sub(900)..frame + 30
}

/// The routines alone.
pub fn discover(replay: &Replay, progress: &Progress) -> Result<Discovery> {
    let (found, player) = rayon::join(|| search_play(replay, progress), || Player::of(replay, progress));
    with_meanings(replay, found?, player?.as_ref(), progress)
}

/// The routines and the terrain.
pub fn study(replay: &Replay, progress: &Progress) -> Result<Study> {
    progress.add_work(TERRAIN_MOMENTS * MOMENT_WORK);
    let (found, player) = rayon::join(|| search_play(replay, progress), || Player::of(replay, progress));
    let player = player?;
    let (discovery, terrain) = rayon::join(
        || with_meanings(replay, found?, player.as_ref(), progress),
        || learn_terrain(replay, player.as_ref(), progress),
    );
    Ok(Study {
        discovery: discovery?,
        terrain: terrain?,
    })
}

/// The object that the controller moves, and moments from all over its play.
struct Player {
    subject: Subject,
    moments: Vec<Snapshot>,
}

impl Player {
    fn of(replay: &Replay, progress: &Progress) -> Result<Option<Self>> {
        let moments = stretches::moments(replay, TERRAIN_MOMENTS, progress)?;
        let subject = Subject::player_of_play(&replay.game.rom, &moments);
        Ok(subject.map(|subject| Self { subject, moments }))
    }
}

/// Pushing the player into tiles tells more classes apart, so the branches are read only where that finds nothing.
fn learn_terrain(replay: &Replay, player: Option<&Player>, progress: &Progress) -> Result<Looks> {
    let rom = &replay.game.rom;
    if let Some(player) = player {
        let mut learner = TerrainLearner::new(rom, player.subject.clone());
        learner.learn(&player.moments, || progress.advance(MOMENT_WORK))?;
        let looks = learner.looks();
        if !looks.is_empty() {
            return Ok(looks);
        }
    }
    let moments = stretches::moments(replay, TERRAIN_MOMENTS, progress)?;
    progress.add_work(TERRAIN_MOMENTS * MOMENT_WORK);
    looks_by_branches(rom, &moments, || progress.advance(MOMENT_WORK))
}

fn search_play(replay: &Replay, progress: &Progress) -> Result<Discovery> {
    let mut found = Discovery::empty(replay);
    let stretches = stretches::choose(replay, progress)?;
    let cameras = Cameras::of(&stretches, progress)?;
    for stretch in &stretches {
        let mut more = search(stretch, &cameras, progress)?;
        more.routines.retain(|routine| !found.knows(routine));
        found.routines.extend(more.routines);
        found.not_understood.extend(more.not_understood);
    }
    Ok(found)
}

fn with_meanings(
    replay: &Replay,
    mut found: Discovery,
    player: Option<&Player>,
    progress: &Progress,
) -> Result<Discovery> {
    let subject = player.map(|player| &player.subject);
    meaning::add(replay, &mut found.routines, subject, progress)?;
    for band in found.routines.extract_if(.., |routine| routine.is_idle_band()) {
        found
            .not_understood
            .push(band.unexplained("a test of one axis, whose hits were not seen to hurt or to collect"));
    }
    writing::name_routines(&mut found.routines);

    found
        .not_understood
        .sort_by_key(|place| (std::cmp::Reverse(place.calls), place.prg, place.pc));
    let mut listed: HashSet<_> = found.routines.iter().map(|routine| (routine.prg, routine.pc)).collect();
    found
        .not_understood
        .retain(|place| listed.insert((place.prg, place.pc)));
    Ok(found)
}

fn search(replay: &Replay, cameras: &Cameras, progress: &Progress) -> Result<Findings> {
    let frames = replay.frames().count() as u64;
    progress.add_work(frames * 2);
    // The longer reach finds games that test last frame's boxes, but confuses positions in others.
    let reaches = [Reach::OneFrame, Reach::AcrossFrames];
    let surveys = reaches.par_iter().map(|&reach| Survey::of(replay, reach, progress));
    let surveys: Vec<Survey> = surveys.collect::<Result<_>>()?;
    let evidence = Evidence {
        replay,
        surveys: &surveys,
        cameras,
        progress,
    };
    let by_form: Vec<Findings> = FORMS
        .par_iter()
        .map(|form| form.find(evidence))
        .collect::<Result<_>>()?;
    let mut found = Findings::default();
    for more in by_form {
        found.add(more);
    }
    for routine in found
        .routines
        .extract_if(.., |routine| routine.confidence < LEAST_CONFIDENCE)
    {
        let reason = "a test that the experiments, the game's verdicts or the sprites did not confirm";
        found.not_understood.push(routine.unexplained(reason));
    }
    Ok(found)
}
