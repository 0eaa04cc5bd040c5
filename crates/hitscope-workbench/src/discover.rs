//! Finding a game's player, routines and terrain, and telling which of them are new.

use std::collections::BTreeMap;

use anyhow::Result;
use hitscope_collide::{Explanation, Name, Test};
pub use hitscope_infer::{Study, exploring_movie, frames_around};
use hitscope_lua::Replay;
use hitscope_profile::Profile;
use hitscope_session::Progress;

use crate::why;

/// Two hooks on one test are met within this many cycles of each other.
const SAME_TEST_CYCLES: u64 = 400;

pub struct Discovered {
    pub study: Study,
    pub profile: Profile,
}

/// With `wants_harms` every harm of the play is explained too, for its sign. That takes about as long again.
pub fn discover(replay: &Replay, wants_harms: bool, progress: &Progress) -> Result<Discovered> {
    let study = hitscope_infer::study(&replay.without_scripts(), progress)?;
    let mut profile = study.profile();
    if wants_harms {
        let mut bare = with_profile_alone(replay, &Profile::of_game(&profile.rom, replay.game.rom.crc32));
        why::harms_in(&mut bare, progress)?;
        profile
            .harms
            .extend(bare.profile.iter().flat_map(|it| it.harms.clone()));
    }
    Ok(Discovered { study, profile })
}

/// The frames that a first look watches.
pub const FIRST_LOOK_FRAMES: u64 = 300;

/// Routines to draw while [`discover`] runs. They are too little tried to be kept.
pub fn first_look(recent: &Replay, progress: &Progress) -> Result<Profile> {
    hitscope_infer::first_routines(&recent.without_scripts(), progress)
}

fn with_profile_alone(replay: &Replay, profile: &Profile) -> Replay {
    let mut alone = replay.clone();
    alone.scripts.clear();
    alone.profile = Some(profile.clone().into());
    alone
}

fn is_same_test(one: &Test, other: &Test) -> bool {
    let is_same_moment = one.cycle.abs_diff(other.cycle) <= SAME_TEST_CYCLES;
    one.cycle == other.cycle || is_same_moment && one.has_gaps_of(other)
}

/// Leaves out the routines whose tests the replay's scripts or profile record already. One test can be hooked in several
/// places, so both are run. A routine that the replay's profile has under the same key stays, as it may be a better one.
pub fn without_recorded(found: &Profile, replay: &Replay, progress: &Progress) -> Result<Profile> {
    let mut old_session = replay.session()?;
    if !old_session.records_tests() {
        return Ok(found.clone());
    }
    let new = with_profile_alone(replay, found);
    let mut new_session = new.session()?;
    // For each name: its tests that are new, less those that are not.
    let mut news = BTreeMap::<Name, i64>::new();
    progress.add_work(replay.frames().count() as u64);
    for _ in replay.frames() {
        replay.run_frame(&mut old_session)?;
        new.run_frame(&mut new_session)?;
        let known = old_session.last_tests();
        for test in new_session.last_tests() {
            let is_known = known.iter().any(|other| is_same_test(&test, other));
            *news.entry(test.routine).or_default() += if is_known { -1 } else { 1 };
        }
        progress.tick()?;
    }

    let news_of = |name: &Name| news.get(name).copied().unwrap_or(0);
    let old_routines = || replay.profile.iter().flat_map(|old| &old.routines);
    let mut wanted = found.clone();
    wanted.lookups.retain(|lookup| news_of(&lookup.name) > 0);
    wanted.routines.retain(|routine| {
        let is_new = routine.roles.iter().map(|role| news_of(&role.name)).sum::<i64>() > 0;
        is_new || old_routines().any(|old| old.key() == routine.key())
    });
    Ok(wanted)
}

/// What a profile's routines make of the frames up to `frame`.
pub fn hit_before(frame: u64, replay: &Replay, profile: &Profile) -> Result<Option<Explanation>> {
    let first = frame.saturating_sub(Explanation::LOOKS_BACK).max(replay.frames().start);
    let replay = with_profile_alone(replay, profile).part(first..frame + 1)?;
    let mut session = replay.session()?;
    let mut hits = Vec::new();
    for _ in replay.frames() {
        replay.run_frame(&mut session)?;
        hits.extend(session.last_tests().into_iter().filter(|test| test.hit));
    }
    Ok(Explanation::of_gravest(&hits, &session.host().effects))
}
