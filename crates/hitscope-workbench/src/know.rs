//! Finding out what a use case needs and the replay does not yet know.

use std::sync::Arc;

use anyhow::{Context, Result};
use hitscope_analysis::Situation;
use hitscope_infer::harm::signs_near;
use hitscope_infer::{discover, learn_terrain, player_from, player_of_replay, subject_under};
use hitscope_lua::Replay;
use hitscope_profile::{KnownHarm, Player, Profile, Subject};
use hitscope_session::Progress;

use crate::why;

/// A profile of the replay's game that holds nothing yet.
pub(crate) fn blank(replay: &Replay) -> Profile {
    Profile::of_game(&replay.game.info.name, replay.game.rom.crc32)
}

pub(crate) fn add(replay: &mut Replay, found: &Profile) {
    let blank = blank(replay);
    Arc::make_mut(replay.profile.get_or_insert_with(|| blank.into())).merge(found);
}

pub(crate) fn add_harms(replay: &mut Replay, harms: impl IntoIterator<Item = KnownHarm>) {
    let mut found = blank(replay);
    found.harms.extend(harms);
    add(replay, &found);
}

fn add_player(replay: &mut Replay, subject: Option<Subject>, evidence: &str) {
    let mut found = blank(replay);
    let evidence = evidence.to_owned();
    found.player = subject.map(|subject| Player { evidence, subject });
    add(replay, &found);
}

fn known_player(replay: &Replay) -> Result<Option<Subject>> {
    Ok(replay.session()?.host().knowledge.player().cloned())
}

/// The player of the replay's frames.
pub(crate) fn player(replay: &mut Replay, progress: &Progress) -> Result<Option<Subject>> {
    if let Some(known) = known_player(replay)? {
        return Ok(Some(known));
    }
    let found = player_of_replay(&replay.without_scripts(), progress)?;
    add_player(replay, found.clone(), "the controller moved it through most of a play");
    Ok(found)
}

/// The player from a moment on. One moment may be in a menu, so what it shows is not added to the profile.
pub(crate) fn player_at(situation: &Situation, progress: &Progress) -> Result<Subject> {
    let replay = &situation.replay;
    if let Some(known) = known_player(replay)? {
        return Ok(known);
    }
    let (state, _) = situation.console(progress)?;
    let found = player_from(&replay.game.rom, replay.take(), &state)?;
    found.with_context(|| format!("no object follows the controller in frame {}", state.frame()))
}

/// The object under a pixel, as the player of a profile.
pub fn point_out_player(situation: &Situation, pixel: [i32; 2], progress: &Progress) -> Result<Player> {
    let (state, _) = situation.console(progress)?;
    let subject = subject_under(&situation.replay.game.rom, &state, pixel);
    Ok(Player {
        evidence: Player::POINTED_OUT.into(),
        subject: subject.context("no byte of RAM moves the sprite there")?,
    })
}

pub(crate) fn routines(replay: &mut Replay, progress: &Progress) -> Result<()> {
    if !replay.session()?.records_tests() {
        let found = discover(&replay.without_scripts(), progress)?;
        add(replay, &found.profile());
    }
    Ok(())
}

pub(crate) fn terrain(replay: &mut Replay, progress: &Progress) -> Result<()> {
    if !replay.session()?.knows_terrain() {
        let player = player(replay, progress)?;
        let mut found = blank(replay);
        learn_terrain(&replay.without_scripts(), player.as_ref(), progress)?.add_to(&mut found);
        add(replay, &found);
    }
    Ok(())
}

/// Looks for signs of harm, unless one would be noticed already.
pub(crate) fn harm(situation: &mut Situation, frames: u64, progress: &Progress) -> Result<()> {
    if situation.replay.session()?.knows_harm() {
        return Ok(());
    }
    signs_of_harm(situation, frames, progress)
}

/// Looks for harms in the take's next `frames`, and in blind play from the moment on.
pub(crate) fn signs_of_harm(situation: &mut Situation, frames: u64, progress: &Progress) -> Result<()> {
    let (state, _) = situation.console(progress)?;
    let mut signs = signs_near(&situation.replay.game.rom, &state, progress)?;
    if situation.state.is_none() && situation.frame < situation.replay.take().end() {
        let mut later = situation.clone();
        later.frame += frames.min(why::FRAMES_SEARCHED);
        why::last_harm_if_any(&mut later, progress)?;
        signs.extend(later.replay.profile.iter().flat_map(|it| it.harms.clone()));
    }
    add_harms(&mut situation.replay, signs);
    Ok(())
}
