//! The questions that are answered by trying one moment again and again: probes, sweeps, frame windows and searches.

use anyhow::{Context, Result};
use hitscope_analysis::Situation;
use hitscope_analysis::search::{Destination, Route, Search};
use hitscope_analysis::trials::{Question, Results, Trials};
use hitscope_collide::Rect;
use hitscope_infer::{Probe, Reaction, RegionMap, Sighting, Trial};
use hitscope_profile::Subject;
use hitscope_session::Progress;

use crate::know;
use crate::why::FRAMES_SEARCHED;

/// Where the game reacts to the object under a pixel: within `reach` pixels of it, or else all over the screen.
pub fn probe(situation: &mut Situation, pixel: [i32; 2], reach: Option<i32>, progress: &Progress) -> Result<RegionMap> {
    let known_harms = |situation: &Situation| anyhow::Ok(situation.replay.session()?.host().knowledge.harm_signs());
    let (state, scroll) = situation.console(progress)?;
    let mut probe = Probe::new(&situation.replay.game.rom, &state, scroll, pixel)?;
    probe.harms = known_harms(situation)?;
    let map = probe.map(reach, progress)?;
    let has = |effect: Reaction| map.regions.iter().any(|region| region.effect == effect);
    if !probe.harms.is_empty() || has(Reaction::Hurts) || !has(Reaction::Reacts) {
        return Ok(map);
    }
    // What the game does there may be a harm of which no sign is known yet.
    know::signs_of_harm(situation, FRAMES_SEARCHED, progress)?;
    probe.harms = known_harms(situation)?;
    match probe.harms.is_empty() {
        true => Ok(map),
        false => probe.map(reach, progress),
    }
}

fn learn_what_hurts(trials: &mut Trials, progress: &Progress) -> Result<()> {
    match trials.question {
        Question::AsGood | Question::Unhurt => know::harm(&mut trials.situation, trials.frames, progress),
        _ => Ok(()),
    }
}

pub fn sweep(trials: &mut Trials, progress: &Progress) -> Result<Results> {
    learn_what_hurts(trials, progress)?;
    trials.run(progress)
}

/// A sweep whose one dimension moves a press, widened until the window has ended on both sides.
pub fn frame_window(trials: &mut Trials, progress: &Progress) -> Result<Results> {
    learn_what_hurts(trials, progress)?;
    trials.run_to_ends_of_window(progress)
}

/// A search that is cancelled returns its best so far.
pub fn search(search: &mut Search, progress: &Progress) -> Result<Route> {
    if search.unhurt {
        know::harm(&mut search.situation, search.frames, progress)?;
    }
    search.run(progress)
}

/// A point of the moment's picture, as the goal of a search.
pub fn destination(situation: &Situation, place: [i32; 2], progress: &Progress) -> Result<Destination> {
    let player = know::player_at(situation, progress)?;
    let start = figure_of(&player, situation, progress)?.middle();
    let terrain = situation.picture(progress)?.terrain()?;
    Ok(Destination::new(player, start, place, &terrain))
}

/// Where the player is in the moment's picture.
pub(crate) fn figure_of(player: &Subject, situation: &Situation, progress: &Progress) -> Result<Rect> {
    /// A player who blinks is seen on one of the next few frames.
    const TRIES: usize = 8;
    let (state, scroll) = situation.console(progress)?;
    let mut trial = Trial::from_state(&situation.replay.game.rom, &state);
    let position = player.position(&trial.console);
    let sighting = (0..TRIES).find_map(|_| Sighting::of(player, &mut trial));
    let sighting = sighting.with_context(|| format!("the player cannot be seen in frame {}", state.frame()))?;
    Ok(sighting.figure_at(player, position, scroll.unwrap_or(sighting.scroll)))
}
