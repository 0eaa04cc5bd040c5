//! From a harm that was explained to a sign by which all others are noticed.

use anyhow::Result;
use hitscope_core::{Buttons, Console, Input, Rom, Snapshot};
use hitscope_profile::{Address, HarmSign, KnownHarm};
use hitscope_session::{HarmWatch, Progress};

use super::{Cause, FRAMES_SEARCHED, Harm, NoPlayer, Play, Signal, last_harm};
use crate::player::has_control;
use crate::trial::Trial;

/// The harm's sign, if it can be trusted elsewhere. `console` is at the start of the play that the harm was found in.
pub fn known_harm(harm: &Harm, console: Console, play: Play) -> Option<KnownHarm> {
    let is_proved = harm.escape.is_some() || harm.branch.is_some() || harm.cause == Cause::Fall;
    let sign = match harm.signal {
        Signal::Falls { address, .. } => HarmSign::Falls(Address(address)),
        Signal::Blinks { address } => HarmSign::Blinks(Address(address)),
        Signal::Takes(edge) | Signal::PutsBack(edge) => edge.into(),
    };
    let is_a_loss = matches!(harm.signal, Signal::Takes(_));
    let is_trusted = is_proved && (!is_a_loss || always_takes_control(sign, console, play, harm.frame));
    is_trusted.then(|| KnownHarm {
        sign,
        evidence: harm.headline(),
    })
}

/// The code of a death may serve sounds or doors too. Then it runs at times after which the player goes on playing.
fn always_takes_control(sign: HarmSign, mut console: Console, play: Play, end: u64) -> bool {
    const FRAMES_TO_LOSE_CONTROL: u32 = 12;
    const MOST_TRIED: usize = 20;
    let mut watch = HarmWatch::new([sign]);
    watch.install_watches(&mut console);
    let mut was_shown = false;
    let mut tried = 0;
    while console.frame() < end && tried < MOST_TRIED {
        play(&mut console);
        let is_shown = watch.run_frame(&mut console);
        if is_shown && !was_shown {
            tried += 1;
            let state = console.snapshot();
            let mut trial = Trial::from_state(console.rom(), &state);
            trial.press_for(Buttons::empty(), FRAMES_TO_LOSE_CONTROL);
            if has_control(&mut trial) {
                return false;
            }
        }
        was_shown = is_shown;
    }
    true
}

/// The signs of the harms that a player meets who walks on blindly from `state`, or stands still.
pub fn signs_near(rom: &Rom, state: &Snapshot, progress: &Progress) -> Result<Vec<KnownHarm>> {
    let mut known: Vec<KnownHarm> = Vec::new();
    for way in [Buttons::RIGHT, Buttons::LEFT, Buttons::empty()] {
        let play = |console: &mut Console| {
            let mut input = Input::default();
            input.pads[0] = way;
            console.set_input(input);
        };
        let start = || Trial::from_state(rom, state).console;
        let harm = match last_harm(start(), &play, state.frame() + FRAMES_SEARCHED, progress) {
            Err(error) if error.is::<NoPlayer>() => None,
            answer => answer?,
        };
        let new = harm.and_then(|harm| known_harm(&harm, start(), &play));
        let new = new.filter(|new| known.iter().all(|old| old.sign != new.sign));
        known.extend(new);
    }
    Ok(known)
}
