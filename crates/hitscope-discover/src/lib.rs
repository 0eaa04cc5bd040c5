//! Finds a game's collision routines from a stretch of play, and writes a script for them.
//!
//! 1. `survey` follows values (`taint`) to learn which are `positions`, and notes where they are compared.
//! 2. `capture` keeps such moments, and `region` moves an object in each (`experiment`) to find the code that only a hit reaches.
//! 3. `measure` finds how each byte that the test reads (`symbolic`) moves its edges, and `model` checks that on other moments.
//! 4. `observe`, `camera` and `placement` put the shapes on their sprites, and `control` tells which is the player.
//! 5. `script` writes it all down as Lua, and `trial` runs that against the game's verdicts.
//!
//! `tiles` does the same for tests against a tile map.

mod camera;
mod capture;
mod control;
mod experiment;
mod explore;
mod machine;
mod measure;
mod model;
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
use control::Steering;
pub use explore::exploring_movie;
use hitscope_runtime::{Progress, Replay};
use model::Model;
use rayon::prelude::*;
pub use result::{Discovery, Routine, Unexplained};
use survey::taint::Reach;
use survey::{Candidate, Survey};

const LEAST_CONFIDENCE: f64 = 0.75;
const MOST_CALLS_A_FRAME: u64 = 300;
/// Two surveys, two captures, and one each to steer, observe and try.
const PASSES: u64 = 7 + tiles::PASSES;

pub fn discover(replay: &Replay, progress: &Progress) -> Result<Discovery> {
    let frames = replay.frames().count() as u64;
    progress.add_work(frames * PASSES);
    // The longer reach finds games that test last frame's boxes, but confuses positions in others.
    let surveys = [Reach::OneFrame, Reach::AcrossFrames].par_iter().map(|&reach| Survey::of(replay, reach, progress));
    let surveys: Vec<Survey> = surveys.collect::<Result<_>>()?;
    let (objects, tiles) =
        rayon::join(|| object_tests(replay, &surveys, progress), || tiles::find(replay, &surveys[0], progress));
    let mut found = objects?;
    for (site, calls, outcome) in tiles? {
        match outcome {
            Ok(test) => found.routines.push(Routine::of_tiles(&test)),
            Err(reason) => found.not_understood.push(Unexplained::at(site, calls, reason)),
        }
    }
    let doubtful = found.routines.extract_if(.., |routine| routine.confidence < LEAST_CONFIDENCE);
    found
        .not_understood
        .extend(doubtful.map(|routine| routine.unexplained("a test that too few experiments confirmed")));
    found.not_understood.sort_by_key(|place| (std::cmp::Reverse(place.calls), place.prg, place.pc));
    let mut listed: HashSet<_> = found.routines.iter().map(|routine| (routine.prg, routine.pc)).collect();
    found.not_understood.retain(|place| listed.insert((place.prg, place.pc)));
    Ok(found)
}

fn object_tests(replay: &Replay, surveys: &[Survey], progress: &Progress) -> Result<Discovery> {
    let mut found = Discovery::empty(replay);
    let models = measure_candidates(replay, surveys, &mut found, progress)?;
    let (observations, steering) =
        rayon::join(|| observe::observe(replay, &models, progress), || Steering::of(replay, progress));
    let (observations, steering) = (observations?, steering?);
    // An entry in a wait loop is none.
    let most_calls = found.frames * MOST_CALLS_A_FRAME;
    let placed = models.par_iter().zip(&observations).filter(|(_, seen)| seen.calls <= most_calls).map(
        |((model, survey), seen)| {
            let placement = placement::place(model, seen, &survey.positions, &steering);
            placement.map(|placement| Routine::of_objects(model, &placement, seen.calls)).ok_or((model, seen.calls))
        },
    );
    let (placed, adrift): (Vec<_>, Vec<_>) = placed.collect::<Vec<_>>().into_iter().partition(Result::is_ok);
    let routines: Vec<Routine> = placed.into_iter().flatten().collect();
    let numbered =
        routines.iter().zip(0..).map(|(routine, index)| Routine { name: format!("{index}"), ..routine.clone() });
    let code = Discovery { routines: numbered.collect(), ..Discovery::empty(replay) }.script()?;
    let (kept, wrong) = trial::sift(replay, code, routines, progress)?;
    let adrift = adrift.into_iter().filter_map(Result::err).map(|(model, calls)| {
        (model.hit, Unexplained::at(model.entry, calls, "a box test whose shapes do not follow any sprites"))
    });
    let wrong = wrong.into_iter().map(|routine| (routine.hit, routine.unexplained(trial::WRONG)));
    let mut hits: HashSet<_> = kept.iter().map(|routine| routine.hit).collect();
    found.not_understood.extend(wrong.chain(adrift).filter(|(hit, _)| hits.insert(*hit)).map(|(_, place)| place));
    Ok(Discovery { routines: kept, ..found })
}

/// Takes the candidates in order of promise, and passes over those that lie within a test already understood.
fn measure_candidates<'a>(
    replay: &Replay,
    surveys: &'a [Survey],
    found: &mut Discovery,
    progress: &Progress,
) -> Result<Vec<(Model, &'a Survey)>> {
    let captures: Vec<_> =
        surveys.par_iter().map(|survey| capture::capture(replay, survey, progress)).collect::<Result<_>>()?;
    let (mut models, mut failed) = (Vec::<(Model, &Survey)>::new(), Vec::new());
    let is_explained = |candidate: &Candidate, models: &[(Model, &Survey)]| {
        let mut paths = models.iter().filter(|(model, _)| !model.is_callers).flat_map(|(model, _)| &model.path.own);
        paths.any(|&site| site == candidate.site || Some(site) == candidate.caller)
    };
    let mut tried = HashSet::new();
    for both_axes in [true, false] {
        for (survey, entries) in surveys.iter().zip(&captures) {
            let mut is_due = |candidate: &Candidate| {
                let Candidate { site, caller, moments, .. } = candidate;
                candidate.both_axes == both_axes
                    && !is_explained(candidate, &models)
                    && tried.insert((*site, *caller, moments[0].first.cycle, moments[0].first.cells))
            };
            let due: Vec<_> =
                survey.candidates.iter().zip(entries).filter(|(candidate, _)| is_due(candidate)).collect();
            progress.add_work(due.len() as u64);
            let measured = due.par_iter().with_max_len(1).map(|&(candidate, entries)| {
                progress.tick().map(|()| (candidate, model::models(replay, entries, both_axes)))
            });
            for (candidate, outcome) in measured.collect::<Result<Vec<_>>>()? {
                match outcome {
                    Ok(new) => models.extend(new.into_iter().map(|model| (model, survey))),
                    // Most bytes that a position is compared with are limits, speeds and cameras.
                    Err(reason) if !both_axes && reason == model::NO_VERDICT => {}
                    Err(reason) => failed.push((candidate, reason)),
                }
            }
        }
    }
    let failed = failed.into_iter().filter(|(candidate, _)| !is_explained(candidate, &models));
    found
        .not_understood
        .extend(failed.map(|(candidate, reason)| Unexplained::at(candidate.site, candidate.seen, reason)));
    models.sort_by_key(|(model, _)| (model.entry, model.hit, std::cmp::Reverse(model.edges.right)));
    models.dedup_by_key(|(model, _)| (model.entry, model.hit));
    Ok(models)
}
