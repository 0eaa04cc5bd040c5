//! Tells a death from a pause, a door, a talk or a victory.

use std::ops::Range;

use hitscope_collide::Rect;
use hitscope_core::Buttons;
use hitscope_session::backdrop;
use rayon::prelude::*;

use super::SAME_BLOW;
use super::counters::{self, Stake};
use crate::player::control::{has_control, sprites_that_differ};
use crate::player::guesses::Player;
use crate::trial::Footage;
use crate::trial::Scene;
use crate::trial::Trial;

/// A game shows a death for at least this long, while a door fades or scrolls at once.
const LINGERING_FRAMES: u64 = 20;
/// Of $2001.
const SHOWS_BACKGROUND: u8 = 0x08;

/// Where a trial in which the player is helpless leads.
pub(super) enum Sequel {
    /// The player can walk again, here.
    Play {
        scene: Scene,
        place: Rect,
        needed_taps: bool,
        /// The game turned its picture off after a tap, as it does to load a level.
        has_reloaded: bool,
    },
    /// The game waits for something that was not tried.
    Waiting,
    /// The game no longer reads the controller.
    Crash,
}

impl Sequel {
    /// Waits, and after a while taps the buttons that get past a message. Up and down are not tried, as menus obey them.
    pub fn of(trial: &mut Trial) -> Self {
        const SAMPLES: usize = 110;
        const SAMPLES_WITHOUT_TAPS: usize = 40;
        const SAMPLES_OF_PLAY: usize = 3;
        const FRAMES_BETWEEN: usize = 15;
        const FRAMES_OF_A_TAP: usize = 3;

        let mut samples_in_play = 0;
        let mut has_read_the_pad = false;
        let mut has_reloaded = false;
        for sample in 0..SAMPLES {
            let needed_taps = sample >= SAMPLES_WITHOUT_TAPS;
            let place = place_of_walker(trial);
            let can_walk = place.is_some();
            samples_in_play = if can_walk { samples_in_play + 1 } else { 0 };
            if let Some(place) = place.filter(|_| samples_in_play >= SAMPLES_OF_PLAY) {
                let scene = trial.scene();
                if scene.is_lit {
                    return Self::Play {
                        scene,
                        place,
                        needed_taps,
                        has_reloaded,
                    };
                }
            }
            let tap = match sample % 6 {
                _ if can_walk => Buttons::empty(),
                0 if needed_taps => Buttons::START,
                3 if needed_taps => Buttons::A,
                _ => Buttons::empty(),
            };
            for frame in 0..FRAMES_BETWEEN {
                trial.press(if frame < FRAMES_OF_A_TAP { tap } else { Buttons::empty() });
                has_read_the_pad |= needed_taps && !trial.console.lagged();
                has_reloaded |= needed_taps && trial.console.ppu_registers().mask & SHOWS_BACKGROUND == 0;
            }
        }
        if has_read_the_pad { Self::Waiting } else { Self::Crash }
    }

    /// Whether it is no level that the play had yet to reach in `frame`, nor a crash.
    pub fn is_setback(&self, footage: &Footage, frame: u64) -> bool {
        match self {
            Self::Play { scene, .. } => footage.past.scenes.had_before(scene, frame),
            Self::Waiting => true,
            Self::Crash => false,
        }
    }
}

/// Whether the player did not ask for this loss of control, and is then put back or has a life less.
pub(super) fn is_death(footage: &Footage, loss: &Range<u64>) -> bool {
    if is_asked_for(footage, loss.start) {
        return false;
    }
    let mut trial = Trial::at(footage, footage.before(loss.start, 2));
    let scene_before = trial.scene();
    let lingers = lingers(&mut trial, loss.start, &scene_before);
    let sequel = Sequel::of(&mut trial);
    let costs_a_life = || costs_a_life(footage, loss);
    match &sequel {
        Sequel::Play {
            scene,
            place,
            needed_taps,
            has_reloaded,
        } if scene.is_like(&scene_before) => {
            // After a talk the player is where it stood.
            let starts_anew =
                || *has_reloaded || leaves_the_scene(footage, loss, scene) || is_far_from_loss(footage, loss, *place);
            let is_put_back = is_carried_off(footage, loss) || *needed_taps && starts_anew();
            is_put_back || is_longer_than_a_move(footage, loss) && costs_a_life()
        }
        Sequel::Play { needed_taps, .. } => {
            let is_over = *needed_taps || sequel.is_setback(footage, loss.start);
            lingers && is_over || costs_a_life()
        }
        Sequel::Waiting | Sequel::Crash => lingers || costs_a_life(),
    }
}

/// Plays into the loss, and says whether the place stays on screen for a while.
fn lingers(trial: &mut Trial, onset: u64, scene_before: &Scene) -> bool {
    const FASTEST_DRIFT: i32 = 30;

    trial.play_to(onset);
    let first = trial.view(Trial::play).scroll;
    trial.play_to(onset + LINGERING_FRAMES);
    let later = trial.view(Trial::play).scroll;
    let is_sliding = backdrop::scrolled(first, later)
        .iter()
        .any(|pixels| pixels.abs() > FASTEST_DRIFT);
    let shown = Scene::of(&trial.console);
    shown.is_lit && shown.is_like(scene_before) && !is_sliding
}

fn place_of_walker(trial: &mut Trial) -> Option<Rect> {
    let steered = sprites_that_differ(trial, [Buttons::LEFT, Buttons::RIGHT]);
    steered.into_iter().reduce(Rect::union)
}

fn is_far_from_loss(footage: &Footage, loss: &Range<u64>, place: Rect) -> bool {
    const NEAR: i32 = 24;

    let before = place_of_walker(&mut Trial::at(footage, footage.before(loss.start, 3)));
    before.is_some_and(|before| !before.grown(NEAR).overlaps(place))
}

fn leaves_the_scene(footage: &Footage, loss: &Range<u64>, scene: &Scene) -> bool {
    !scene.remains_in(&Trial::at(footage, loss.end - 1).scene())
}

/// Whether the player's position leaps, as it does not in a jump or a knock.
pub(super) fn is_carried_off(footage: &Footage, loss: &Range<u64>) -> bool {
    const LONGEST_STEP: i32 = 17;

    let guesses = [3, 12].map(|lead| Player::guesses(footage, footage.before(loss.start, lead)));
    let Some(player) = guesses.iter().flatten().next() else {
        return false;
    };
    let leaps = |frame: u64| (0..2).any(|axis| player.step(footage, frame, axis).abs() > LONGEST_STEP * 256);
    (loss.start.saturating_sub(1)..loss.end + SAME_BLOW).any(leaps)
}

/// A game that stands still is not letting the player finish a move either.
fn is_longer_than_a_move(footage: &Footage, loss: &Range<u64>) -> bool {
    const LONGEST_MOVE: u64 = 90;

    loss.end - loss.start > LONGEST_MOVE || footage.stands_still_before((loss.start + loss.end) / 2)
}

fn costs_a_life(footage: &Footage, loss: &Range<u64>) -> bool {
    // Each takes thousands of frames to try. Lives change less often than timers and enemies' health do.
    const MOST_TRIED: usize = 4;

    let mut drops = counters::drops(footage, loss.start.saturating_sub(SAME_BLOW)..loss.end + SAME_BLOW);
    drops.retain(|drop| drop.size() == 1 && drop.is_subtraction(footage));
    drops.sort_by_key(|drop| footage.changes_of(drop.cell).len());
    drops.truncate(MOST_TRIED);
    drops.par_iter().any(|drop| drop.is_vital(footage, Stake::Lives))
}

/// Whether control stays if the buttons that were pressed just before the loss are not.
fn is_asked_for(footage: &Footage, onset: u64) -> bool {
    /// A jump that began earlier than this may have led into the harm, but did not ask for it.
    const LEAD: u64 = 6;
    const MENU_LEAD: u64 = 30;
    const SOON: u64 = 4;

    let menu = Buttons::START | Buttons::SELECT;
    let held = footage.buttons(footage.before(onset, LEAD + 1));
    let allowed = (held | Buttons::LEFT | Buttons::RIGHT) - menu;
    let mut trial = Trial::at(footage, footage.before(onset, MENU_LEAD));
    let mut is_changed = false;
    let mut has_kept_control = false;
    for frame in trial.frame()..onset + LINGERING_FRAMES {
        let buttons = footage.buttons(frame);
        let kept = if frame + LEAD < onset {
            buttons - menu
        } else {
            buttons & allowed
        };
        is_changed |= frame <= onset + 1 && kept != buttons;
        trial.press(kept);
        // A pause or a jump may have put off a real death.
        has_kept_control |= is_changed && frame == onset + SOON && has_control(&mut trial);
    }
    has_kept_control || is_changed && has_control(&mut trial)
}
