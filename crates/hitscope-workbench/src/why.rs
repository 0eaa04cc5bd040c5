//! Why the player was hurt before a moment. The signs of the harms that are found go into the profile.

use anyhow::Result;
use hitscope_analysis::Situation;
use hitscope_collide::Effect;
use hitscope_core::{Console, Input};
use hitscope_infer::harm::{self, known_harm};
pub use hitscope_infer::harm::{Cause, FRAMES_SEARCHED, Harm, NoPlayer};
use hitscope_lua::Replay;
use hitscope_session::Progress;

use crate::know;

/// The last harm in the [`FRAMES_SEARCHED`] frames before the moment. It fails with [`NoPlayer`] where nothing can be said.
pub fn last_harm(situation: &mut Situation, progress: &Progress) -> Result<Option<Harm>> {
    let past = situation.replay_of_past()?;
    let play = |console: &mut Console| past.begin_frame(console);
    let mut last = harm::last_harm(past.console(), &play, situation.first_frame(), progress)?;
    complete(last.as_mut_slice(), &past, &mut situation.replay)?;
    Ok(last)
}

/// The frames that a first look needs before its moment.
pub const FIRST_LOOK_FRAMES: u64 = 900;

/// The last harm in a short replay, however long the play before it. It knows no earlier places and no routine, and learns
/// nothing, so [`last_harm`] may answer better.
pub fn first_look(recent: &Replay, progress: &Progress) -> Result<Option<Harm>> {
    let end = recent.frames().end;
    let play = |console: &mut Console| match console.frame() < end {
        true => recent.begin_frame(console),
        false => console.set_input(Input::default()),
    };
    none_without_player(harm::last_harm(recent.console(), &play, end, progress))
}

/// [`last_harm`], but without a player there is no harm.
pub fn last_harm_if_any(situation: &mut Situation, progress: &Progress) -> Result<Option<Harm>> {
    none_without_player(last_harm(situation, progress))
}

fn none_without_player(answer: Result<Option<Harm>>) -> Result<Option<Harm>> {
    match answer {
        Err(error) if error.is::<NoPlayer>() => Ok(None),
        answer => answer,
    }
}

/// Every harm before the moment, the earliest first.
pub fn all_harms(situation: &mut Situation, progress: &Progress) -> Result<Vec<Harm>> {
    let past = situation.replay_of_past()?;
    let play = |console: &mut Console| past.begin_frame(console);
    let mut harms = harm::all_harms(past.console(), &play, situation.first_frame(), progress)?;
    complete(&mut harms, &past, &mut situation.replay)?;
    Ok(harms)
}

/// Every harm in the replay's frames.
pub fn harms_in(replay: &mut Replay, progress: &Progress) -> Result<Vec<Harm>> {
    let whole = replay.with_take(replay.take().clone());
    let play = |console: &mut Console| replay.begin_frame(console);
    let mut harms = harm::all_harms(replay.console(), &play, replay.frames().end, progress)?;
    complete(&mut harms, &whole, replay)?;
    Ok(harms)
}

fn complete(harms: &mut [Harm], past: &Replay, learner: &mut Replay) -> Result<()> {
    let play = |console: &mut Console| past.begin_frame(console);
    let mut signs_tried = Vec::new();
    for harm in harms.iter() {
        if !signs_tried.contains(&harm.signal) {
            signs_tried.push(harm.signal);
            know::add_harms(learner, known_harm(harm, past.console(), &play));
        }
    }
    adopt_known_shapes(harms, past)
}

/// A routine knows the shapes to the pixel, so where one records a hurting hit in a harm's frame, they are taken from it.
fn adopt_known_shapes(harms: &mut [Harm], past: &Replay) -> Result<()> {
    let mut session = past.session()?;
    if !session.records_tests() {
        return Ok(());
    }
    for harm in harms {
        for _ in session.frame()..=harm.frame {
            past.run_frame(&mut session)?;
        }
        let tests = session.last_tests();
        let host = session.host();
        let mut hits = tests.iter().filter(|test| test.hit);
        if let Some(test) = hits.find(|test| host.effects.of(test) == Effect::Hurts) {
            harm.adopt(test);
        }
    }
    Ok(())
}
