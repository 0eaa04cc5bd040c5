//! From candidates to the routines that test objects against objects.

use std::collections::HashSet;

use anyhow::Result;
use hitscope_session::{Progress, Replay};
use rayon::prelude::*;

use crate::routines::capture::{self, Entry};
use crate::routines::machine::Site;
use crate::routines::model::Model;
use crate::routines::placement::Surroundings;
use crate::routines::region::Sides;
use crate::routines::scrolling::Cameras;
use crate::routines::steering::Steering;
use crate::routines::survey::{Candidate, Seen, Survey};
use crate::routines::{Evidence, Findings, LEAST_CONFIDENCE};
use crate::routines::{FoundRoutine, Unexplained, modelling, observe, placement, sifting};

const MOST_CALLS_A_FRAME: u64 = 300;
/// Of each sort and survey.
const MOST_TRIED_OPEN: usize = 8;
/// One to observe and one to try.
const PASSES_OF_A_ROUND: u64 = 2;
/// Two captures, and one to steer.
const PASSES: u64 = 3;

type Models<'a> = Vec<(Model, &'a Survey)>;
type Filter<'a> = &'a (dyn Fn(&Candidate) -> bool + Sync);

struct Measured<'a> {
    models: Models<'a>,
    unmeasured: Vec<Unexplained>,
    /// The candidates after which some code runs only while two objects are close.
    promising: HashSet<Site>,
}

struct Search<'a> {
    replay: &'a Replay,
    progress: &'a Progress,
    /// Each survey with its candidates' entries.
    captured: Vec<(&'a Survey, Vec<Vec<Entry>>)>,
    steering: Steering,
    cameras: &'a Cameras,
}

/// Only the tests that have four sides and a verdict of their own.
pub(super) fn find_ordinary(evidence: Evidence) -> Result<Findings> {
    Search::new(evidence)?.round(Sides::Four)
}

pub(super) fn find(evidence: Evidence) -> Result<Findings> {
    let search = Search::new(evidence)?;
    let ordinary = search.measure(Sides::Four, &|_| true)?;
    let promising = ordinary.promising.clone();
    let mut found = search.confirm(ordinary, &[])?;
    let shared = search.with_shared_verdicts(&found.routines, &promising)?;
    // An enemy that looks along a lane makes a test with an open side too, so these count only in a game with no others.
    if found.routines.is_empty() && shared.iter().all(|routine| routine.lacks_its_half(&shared)) {
        let open = search.round(Sides::Three)?;
        if !open.routines.is_empty() {
            found = open;
        }
    }
    found.routines.extend(shared);
    let mut bands = search.round(Sides::Two)?.routines;
    bands.retain(|band| !found.routines.iter().any(|whole| whole.passes_through(band)));
    found.routines.extend(bands);
    Ok(found)
}

impl<'a> Search<'a> {
    fn new(evidence: Evidence<'a>) -> Result<Self> {
        let Evidence {
            replay,
            surveys,
            cameras,
            progress,
        } = evidence;
        let frames = replay.frames().count() as u64;
        progress.add_work(frames * PASSES);
        let captures = surveys
            .par_iter()
            .map(|survey| Ok((survey, capture::capture(replay, survey, progress)?)));
        let (captured, steering) = rayon::join(|| captures.collect::<Result<_>>(), || Steering::of(replay, progress));
        Ok(Self {
            replay,
            progress,
            captured: captured?,
            steering: steering?,
            cameras,
        })
    }

    fn round(&self, sides: Sides) -> Result<Findings> {
        self.confirm(self.measure(sides, &|_| true)?, &[])
    }

    /// Looks again at the candidates that no ordinary routine explains with confidence.
    fn with_shared_verdicts(&self, ordinary: &[FoundRoutine], promising: &HashSet<Site>) -> Result<Vec<FoundRoutine>> {
        let mut known = ordinary.to_vec();
        known.retain(|routine| routine.confidence >= LEAST_CONFIDENCE);
        let is_left = |candidate: &Candidate| !known.iter().any(|routine| candidate.lies_on(&routine.path));
        let round = |sides: Sides, is_wanted: Filter| -> Result<Vec<FoundRoutine>> {
            Ok(self.confirm(self.measure(sides, is_wanted)?, &known)?.routines)
        };
        let may_be_search = |candidate: &Candidate| is_left(candidate) && promising.contains(&candidate.site);
        let mut routines = round(Sides::Nearest, &may_be_search)?;
        let first_parts = round(Sides::Part(0), &is_left)?;
        if !first_parts.is_empty() {
            routines.extend(first_parts);
            routines.extend(round(Sides::Part(1), &is_left)?);
        }
        Ok(routines)
    }

    /// Places the models on screen, and keeps those that the play bears out and that add to the `known` routines.
    fn confirm(&self, measured: Measured, known: &[FoundRoutine]) -> Result<Findings> {
        let Measured { models, unmeasured, .. } = measured;
        let mut found = Findings {
            routines: Vec::new(),
            not_understood: unmeasured,
        };
        if models.is_empty() {
            return Ok(found);
        }
        let frames = self.replay.frames().count() as u64;
        self.progress.add_work(frames * PASSES_OF_A_ROUND);
        let observations = observe::observe(self.replay, &models, self.progress)?;
        // An entry in a wait loop is none.
        let most_calls = frames * MOST_CALLS_A_FRAME;
        let placed = models
            .par_iter()
            .zip(&observations)
            .filter(|(_, seen)| seen.calls <= most_calls)
            .map(|((model, survey), seen)| {
                let surroundings = Surroundings {
                    positions: &survey.positions,
                    steering: &self.steering,
                    cameras: self.cameras,
                };
                placement::place(model, seen, &surroundings)
                    .map(|(model, placement)| FoundRoutine::of_objects(&model, &placement, seen.calls))
                    .ok_or((model, seen.calls))
            });
        let (placed, adrift): (Vec<_>, Vec<_>) = placed.collect::<Vec<_>>().into_iter().partition(Result::is_ok);
        let (kept, wrong) = sifting::sift(
            self.replay,
            known,
            placed.into_iter().flatten().collect(),
            self.progress,
        )?;
        let adrift = adrift.into_iter().filter_map(Result::err).map(|(model, calls)| {
            (
                model.hit,
                Unexplained::at(model.entry, calls, "a box test whose shapes do not follow any sprites"),
            )
        });
        let wrong = wrong
            .into_iter()
            .map(|routine| (routine.hit, routine.unexplained(sifting::WRONG)));
        let mut hits: HashSet<_> = kept.iter().map(|routine| routine.hit).collect();
        found.not_understood.extend(
            wrong
                .chain(adrift)
                .filter(|(hit, _)| hits.insert(*hit))
                .map(|(_, place)| place),
        );
        Ok(Findings {
            routines: kept,
            ..found
        })
    }

    /// Takes the candidates in order of promise, and passes over those that lie within a test already understood.
    fn measure(&self, sides: Sides, is_wanted: Filter) -> Result<Measured<'a>> {
        let mut models = Models::new();
        let mut failed = Vec::new();
        let mut promising = HashSet::new();
        let is_explained = |candidate: &Candidate, models: &Models| {
            let mut own = models.iter().filter(|(model, _)| !model.is_callers);
            own.any(|(model, _)| candidate.lies_on(&model.path))
        };
        let sorts: &[Seen] = match sides {
            Sides::Four | Sides::Nearest => &[Seen::BothAxes, Seen::OneAxis],
            Sides::Three => &[Seen::BothAxes, Seen::AfterLimit, Seen::OneAxis],
            Sides::Two => &[Seen::OneAxis],
            Sides::Part(_) => &[Seen::BothAxes],
        };
        for &sort in sorts {
            for (survey, entries) in &self.captured {
                let is_due = |candidate: &Candidate| {
                    candidate.sort == sort
                        && is_wanted(candidate)
                        && (matches!(sides, Sides::Four | Sides::Part(_)) || candidate.known_cells() == 2)
                        && (sides != Sides::Two || !survey.paired.contains(&candidate.site))
                        && !is_explained(candidate, &models)
                };
                let due = survey
                    .candidates
                    .iter()
                    .zip(entries)
                    .filter(|(candidate, _)| is_due(candidate));
                let due: Vec<_> = due
                    .take(if sides == Sides::Four {
                        usize::MAX
                    } else {
                        MOST_TRIED_OPEN
                    })
                    .collect();
                self.progress.add_work(due.len() as u64);
                let measured = due.par_iter().with_max_len(1).map(|&(candidate, entries)| {
                    self.progress.tick()?;
                    Ok((
                        candidate,
                        modelling::models(self.replay, entries, sort != Seen::OneAxis, sides),
                    ))
                });
                for (candidate, outcome) in measured.collect::<Result<Vec<_>>>()? {
                    if !matches!(outcome, Err(modelling::NO_VERDICT)) {
                        promising.insert(candidate.site);
                    }
                    match outcome {
                        Ok(new) => models.extend(new.into_iter().map(|model| (model, *survey))),
                        // Most bytes that a position is compared with are limits, speeds and cameras.
                        Err(reason) if sort != Seen::BothAxes && reason == modelling::NO_VERDICT => {}
                        Err(reason) => failed.push((candidate, reason)),
                    }
                }
            }
        }
        let failed = failed
            .into_iter()
            .filter(|(candidate, _)| !is_explained(candidate, &models));
        let unmeasured = failed
            .map(|(candidate, reason)| Unexplained::at(candidate.site, candidate.seen, reason))
            .collect();
        models.sort_by_key(|(model, _)| (model.entry, model.hit, std::cmp::Reverse(model.edges.right)));
        models.dedup_by_key(|(model, _)| (model.entry, model.hit));
        // The first three comparisons of a whole test look like a test with an open side.
        let closed = models.iter().filter(|(model, _)| model.open.is_none());
        let on_the_way: HashSet<_> = closed.flat_map(|(model, _)| model.path.own.clone()).collect();
        models.retain(|(model, _)| model.open.is_none() || !on_the_way.contains(&model.hit));
        Ok(Measured {
            models,
            unmeasured,
            promising,
        })
    }
}
