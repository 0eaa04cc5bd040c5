//! Why the player was hurt, in a game of which nothing is known.
//!
//! The harm is found first, by what it does: a byte falls that the player cannot do without, the player starts to blink,
//! or control is lost and the player is set back. Replays then work back from that signal to the move and the branch that avoid it.
pub(crate) mod aftermath;
mod cause;
mod contact;
mod counters;
mod culprit;
mod death;
mod exit;
mod flicker;
mod leap;
mod learning;
mod lineup;
mod report;
mod shapes;
mod signal;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail};
use hitscope_core::Console;
use hitscope_session::Progress;
use rayon::prelude::*;

use crate::player::control;
pub use crate::trial::Play;
use crate::trial::{Footage, Past};
use contact::Inquiry;
use counters::{Drop, Stake};
use flicker::Winding;
use leap::Leap;
pub use learning::{known_harm, signs_near};
pub use report::{Branch, Cause, Escape, Harm};
use signal::Alarm;
pub use signal::Signal;

/// How far back a question reaches.
pub const FRAMES_SEARCHED: u64 = 300;
/// Trials start up to this long before a harm.
const FRAMES_OF_RUN_UP: u64 = 180;
/// A life may be taken this long after the death.
const FRAMES_OF_AFTERMATH: u64 = 400;
/// A byte that falls within this many frames of a loss of control is part of the same blow.
const SAME_BLOW: u64 = 8;
/// Some games take the life when the body has left the screen. Moving the body puts that off by less than this.
const FRAMES_OF_A_FALLING_BODY: u64 = 24;

/// Nothing can be said of frames in which no player can be found.
#[derive(Debug)]
pub struct NoPlayer {
    start: u64,
    end: u64,
}

impl std::fmt::Display for NoPlayer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { start, end } = self;
        write!(
            out,
            "hitscope cannot tell whether the player was hurt: from frame {start} to {end} the first controller moves \
             no sprite; ask about a frame closer to the play"
        )
    }
}

/// Every harm before `end`, the earliest first.
pub fn all_harms(console: Console, play: Play, end: u64, progress: &Progress) -> Result<Vec<Harm>> {
    let past = Arc::new(Past::record(console, play, end + FRAMES_OF_AFTERMATH, progress)?);
    let mut harms = Vec::new();
    let mut frame = end;
    while frame > past.first_frame() {
        let harm = match last_harm_in(&past, frame, progress) {
            Err(error) if error.is::<NoPlayer>() => None,
            answer => answer?,
        };
        frame = match &harm {
            Some(harm) => harm.frame.saturating_sub(SAME_BLOW),
            None => frame.saturating_sub(FRAMES_SEARCHED - 2 * SAME_BLOW),
        };
        harms.extend(harm);
    }
    harms.reverse();
    Ok(harms)
}

/// The last harm in the frames before `frame`. `console` is at the start of the play, or anywhere long before `frame`.
pub fn last_harm(console: Console, play: Play, frame: u64, progress: &Progress) -> Result<Option<Harm>> {
    let past = Past::record(console, play, frame + FRAMES_OF_AFTERMATH, progress)?;
    last_harm_in(&past.into(), frame, progress)
}

fn last_harm_in(past: &Arc<Past>, frame: u64, progress: &Progress) -> Result<Option<Harm>> {
    let searched = frame.saturating_sub(FRAMES_SEARCHED).max(past.first_frame())..frame;
    if searched.is_empty() {
        bail!("there is no play before frame {frame} to look through; give a movie");
    }
    let recorded = searched.start.saturating_sub(FRAMES_OF_RUN_UP)..frame + FRAMES_OF_AFTERMATH;
    let footage = Footage::record(past.clone(), recorded);
    let sampled = footage.before(searched.start, 2 * SAME_BLOW)..frame + 2 * SAME_BLOW;
    let places = control::sample_places(&footage, sampled);
    let search = Search {
        losses: control::losses(&footage, &places),
        leaps: leap::leaps(&places),
        footage: &footage,
        frames: searched,
    };
    search.last_harm(progress)
}

/// A boss's health stops the game too when it runs out. It falls when a shot arrives, some frames after the player's place
/// last mattered.
fn is_dealt_by_player(harm: &Harm) -> bool {
    let is_from_afar = |escape: Escape| harm.frame > escape.frame + contact::LONGEST_PAUSE;
    matches!(harm.signal, Signal::Falls { .. }) && harm.escape.is_some_and(is_from_afar)
}

struct Search<'a> {
    footage: &'a Footage<'a>,
    frames: Range<u64>,
    losses: Vec<Range<u64>>,
    leaps: Vec<Leap>,
}

#[derive(Debug)]
enum Suspect {
    Drop(Drop),
    Loss(Range<u64>),
    Winding(Winding),
    Leap(Leap),
}

impl Search<'_> {
    fn last_harm(&self, progress: &Progress) -> Result<Option<Harm>> {
        let suspects = self.suspects();
        progress.add_work(suspects.len() as u64);
        let mut remaining = suspects.as_slice();
        let mut unproved: Option<Harm> = None;
        let first_alarm = |(index, suspect)| progress.tick().ok().and(self.alarm_of(suspect)).map(|it| (index, it));
        while let Some((index, alarm)) = remaining
            .par_iter()
            .enumerate()
            .by_uniform_blocks(rayon::current_num_threads())
            .find_map_first(first_alarm)
        {
            let is_late = matches!(&remaining[index], Suspect::Drop(drop) if self.is_helpless_at(drop.frame));
            let inquiry = Inquiry {
                footage: self.footage,
                alarm,
                silent_frames: if is_late { FRAMES_OF_A_FALLING_BODY } else { 3 },
            };
            let harm = inquiry.explain();
            // A fall that can no longer be avoided belongs to the loss of control that it ends.
            let stands_alone = match alarm.signal {
                _ if is_late => harm.escape.is_some(),
                Signal::Blinks { .. } => harm.escape.is_some() || harm.branch.is_some(),
                Signal::PutsBack(_) => harm.escape.is_some() && harm.cause != Cause::Unknown,
                _ => true,
            };
            let is_an_exit =
                || harm.cause != Cause::Object && exit::leaves_by_an_edge(self.footage, harm.frame, alarm.frame);
            if stands_alone && !is_dealt_by_player(&harm) && self.frames.contains(&harm.frame) && !is_an_exit() {
                match (&unproved, harm.signal) {
                    (None, Signal::Falls { .. }) if harm.cause == Cause::Unknown => unproved = Some(harm),
                    // A life may be counted long after the death, on another screen.
                    (None, _) | (Some(_), Signal::Takes(_)) => return Ok(Some(harm)),
                    (Some(_), _) if harm.cause == Cause::Unknown => {}
                    (Some(_), _) => break,
                }
            }
            remaining = &remaining[index + 1..];
        }
        progress.advance(0)?;
        if unproved.is_some() {
            return Ok(unproved);
        }
        let is_whole_time = |loss: &Range<u64>| loss.start <= self.frames.start && loss.end >= self.frames.end;
        if self.losses.iter().any(is_whole_time) {
            let Range { start, end } = self.frames;
            bail!(NoPlayer { start, end });
        }
        Ok(None)
    }

    /// The latest first. Of one blow, the byte comes before the loss of control, as it is the surer signal.
    fn suspects(&self) -> Vec<Suspect> {
        let mut suspects: Vec<Suspect> = self.possible_wounds().into_iter().map(Suspect::Drop).collect();

        let earliest = self
            .frames
            .start
            .saturating_sub(SAME_BLOW)
            .max(self.footage.frames.start + 1);
        let begun_here = self.losses.iter().filter(|loss| loss.start >= earliest);
        suspects.extend(begun_here.cloned().map(Suspect::Loss));

        // A player who comes back to life blinks too.
        let follows_a_loss = |frame: u64| {
            self.losses
                .iter()
                .any(|loss| (loss.start + SAME_BLOW..loss.end + 40).contains(&frame))
        };
        let windings = flicker::windings(self.footage, self.frames.clone()).into_iter();
        suspects.extend(windings.filter(|it| !follows_a_loss(it.frame)).map(Suspect::Winding));

        let own_leaps = self.leaps.iter().filter(|leap| !follows_a_loss(leap.after));
        suspects.extend(own_leaps.copied().map(Suspect::Leap));

        suspects.sort_by_key(|suspect| match suspect {
            Suspect::Drop(drop) => Reverse(drop.frame + SAME_BLOW),
            Suspect::Loss(loss) => Reverse(loss.start),
            Suspect::Leap(leap) => Reverse(leap.after.saturating_sub(SAME_BLOW)),
            Suspect::Winding(winding) => Reverse(winding.frame.saturating_sub(SAME_BLOW)),
        });
        suspects
    }

    fn possible_wounds(&self) -> Vec<Drop> {
        // While the player is helpless no short trial clears a byte. Lives change less often than timers and foes' health do.
        const MOST_WHILE_HELPLESS: usize = 6;

        let drops = counters::drops(self.footage, self.frames.start..self.frames.end + 2);
        let counted = drops
            .into_par_iter()
            .filter(|drop| self.is_counted(drop) && !self.ends_a_freeze(drop));
        let (mut late, prompt): (Vec<Drop>, Vec<Drop>) = counted.partition(|drop| self.is_helpless_at(drop.frame));
        late.sort_by_key(|drop| self.footage.changes_of(drop.cell).len());
        late.truncate(MOST_WHILE_HELPLESS);
        [prompt, late].concat()
    }

    fn is_helpless_at(&self, frame: u64) -> bool {
        let is_within = |loss: &Range<u64>| (loss.start + SAME_BLOW..loss.end + SAME_BLOW).contains(&frame);
        self.losses.iter().any(is_within)
    }

    /// A game may stand still after a hit, and count it afterwards.
    fn ends_a_freeze(&self, drop: &Drop) -> bool {
        self.is_helpless_at(drop.frame) && self.footage.stands_still_before(drop.frame)
    }

    /// A shield or a size is not counted down but taken away, and the game stops to show it.
    fn is_counted(&self, drop: &Drop) -> bool {
        let stops_the_game = self.losses.iter().any(|loss| loss.start.abs_diff(drop.frame) <= 2);
        drop.is_subtraction(self.footage) || stops_the_game && drop.to == 0 && drop.from <= 3
    }

    /// The cheapest trial comes first.
    fn is_a_wound(&self, drop: &Drop) -> bool {
        let is_a_clock = || !self.is_helpless_at(drop.frame) && Alarm::of_drop(drop).is_inevitable(self.footage);
        drop.is_vital(self.footage, Stake::Health) && !drop.is_spent_by_a_button(self.footage) && !is_a_clock()
    }

    fn alarm_of(&self, suspect: &Suspect) -> Option<Alarm> {
        match suspect {
            Suspect::Drop(drop) => self.is_a_wound(drop).then(|| Alarm::of_drop(drop)),
            Suspect::Winding(it) => it.makes_player_blink(self.footage).then(|| Alarm::of_winding(it)),
            Suspect::Leap(leap) => leap.alarm(self.footage),
            Suspect::Loss(loss) => {
                death::is_death(self.footage, loss).then(|| Alarm::of_loss(self.footage, loss.start))?
            }
        }
    }
}
