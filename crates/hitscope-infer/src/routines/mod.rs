//! Finds a game's collision routines in a stretch of play.
//!
//! 1. `survey` follows values (`taint`) to learn which are `positions`, and notes where they are compared.
//! 2. `capture` keeps such moments, and `region` moves an object in each (`experiment`) to find the code that only a hit reaches.
//! 3. `measure` finds how each byte that the test reads (`symbolic`) moves its edges, and `model` checks that on other moments;
//!    `modelling` takes a candidate through those steps.
//! 4. `observe`, `scrolling`, `camera` and `placement` put the shapes on their sprites, and `steering` tells whose they are.
//! 5. `describing` puts it all down as formulas, and `sifting` runs those against the game's verdicts.
//! 6. `meaning` forces verdicts the other way, to see what a hit does.
//!
//! Tests of `objects` and tests against `tiles` each take steps 2 to 5 in their own way. Both follow values with the one
//! `shadow` interpreter.

mod callers;
mod camera;
mod capture;
mod describing;
mod experiment;
mod machine;
mod meaning;
mod measure;
mod minimum;
mod model;
mod modelling;
mod objects;
mod observe;
mod placement;
mod region;
mod result;
mod scrolling;
mod shadow;
mod sifting;
mod steering;
mod survey;
mod switch;
mod symbolic;
mod tiles;
mod tracer;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use hitscope_profile::{Profile, Subject};
use hitscope_session::{Progress, Replay};

use crate::stretches;
pub use result::{Discovery, FoundRoutine, Unexplained};
use scrolling::Cameras;
use survey::Survey;
use survey::taint::Reach;

/// A routine with less confidence is listed, and not drawn.
const LEAST_CONFIDENCE: f64 = 0.75;

/// What is known of a stretch of play before any test is understood.
#[derive(Clone, Copy)]
struct Evidence<'a> {
    replay: &'a Replay,
    /// The one with the reach of a frame comes first.
    surveys: &'a [Survey],
    cameras: &'a Cameras,
    progress: &'a Progress,
}

#[derive(Default)]
struct Findings {
    routines: Vec<FoundRoutine>,
    not_understood: Vec<Unexplained>,
}

/// The routines' shapes and verdicts. Of a long play, only the stretches that run the most different code are searched.
pub(crate) fn find(replay: &Replay, progress: &Progress) -> Result<Discovery> {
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

/// The plainest tests of objects in a short replay, without their meanings.
pub fn first_routines(replay: &Replay, progress: &Progress) -> Result<Profile> {
    const MOST_CANDIDATES: usize = 12;

    progress.add_work(replay.frames().count() as u64);
    let (survey, cameras) = rayon::join(
        || Survey::of(replay, Reach::OneFrame, progress),
        || Cameras::of(std::slice::from_ref(replay), progress),
    );
    let mut survey = survey?;
    survey.candidates.truncate(MOST_CANDIDATES);
    let evidence = Evidence {
        replay,
        surveys: &[survey],
        cameras: &cameras?,
        progress,
    };
    let mut found = Discovery::empty(replay);
    found.routines = objects::find_ordinary(evidence)?.routines;
    found.routines.retain(|routine| routine.confidence >= LEAST_CONFIDENCE);
    name_roles(&mut found.routines);
    Ok(found.profile())
}

fn name_roles(routines: &mut [FoundRoutine]) {
    let mut names = BTreeSet::new();
    for routine in routines {
        routine.name_roles(&mut names);
    }
}

/// Adds what the routines' hits do, and names them after that.
pub(crate) fn add_meanings(
    replay: &Replay,
    mut found: Discovery,
    player: Option<&Subject>,
    progress: &Progress,
) -> Result<Discovery> {
    meaning::add(replay, &mut found.routines, player, progress)?;
    let reason = "a test of one axis or with a shared verdict, whose hits were not seen to hurt or to collect";
    for idle in found.routines.extract_if(.., |routine| routine.is_idle()) {
        found.not_understood.push(idle.unexplained(reason));
    }
    let reason = "one of two ranges on an axis, of which the other was not confirmed";
    let all = found.routines.clone();
    for half in found.routines.extract_if(.., |routine| routine.lacks_its_half(&all)) {
        found.not_understood.push(half.unexplained(reason));
    }
    name_roles(&mut found.routines);
    let places = &mut found.not_understood;
    places.sort_by_key(|place| (std::cmp::Reverse(place.calls), place.prg, place.pc));
    let mut listed: HashSet<_> = found.routines.iter().map(|routine| (routine.prg, routine.pc)).collect();
    places.retain(|place| listed.insert((place.prg, place.pc)));
    Ok(found)
}

fn search(replay: &Replay, cameras: &Cameras, progress: &Progress) -> Result<Findings> {
    let frames = replay.frames().count() as u64;
    progress.add_work(frames * 2);
    // The longer reach finds games that test last frame's boxes, but confuses positions in others.
    let survey = |reach: Reach| Survey::of(replay, reach, progress);
    let (short, long) = rayon::join(|| survey(Reach::OneFrame), || survey(Reach::AcrossFrames));
    let (short, mut long) = (short?, long?);
    long.leave_out_candidates_of(&short);
    let surveys = [short, long];
    let evidence = Evidence {
        replay,
        surveys: &surveys,
        cameras,
        progress,
    };
    let (of_objects, of_tiles) = rayon::join(|| objects::find(evidence), || tiles::find(evidence));
    let mut found = of_objects?;
    let of_tiles = of_tiles?;
    found.routines.extend(of_tiles.routines);
    found.not_understood.extend(of_tiles.not_understood);
    let reason = "a test that the experiments, the game's verdicts or the sprites did not confirm";
    for routine in found.routines.extract_if(.., |it| it.confidence < LEAST_CONFIDENCE) {
        found.not_understood.push(routine.unexplained(reason));
    }
    Ok(found)
}
