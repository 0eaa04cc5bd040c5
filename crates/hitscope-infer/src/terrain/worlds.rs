//! What becomes of the player in a world that is made of one thing. It is not moved, and needs no wall to be near.

use std::hash::BuildHasher;

use hitscope_core::{Buttons, Rom};
use hitscope_profile::{Position, Subject};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::moment::Moment;
use super::painting::Paint;
use crate::harm::aftermath::{Aftermath, Witness};
use crate::player::Sighting;
use crate::trial::Trial;

/// No object goes further than this in a frame by itself.
const LONGEST_STEP: i32 = 24;
const FAR_ENOUGH: i32 = 32;
/// The room that is left on each side of the player between two walls.
const HALF_A_GAP: i32 = 16;

/// The pixels that the player gets in one world.
#[derive(Clone, Copy, Debug)]
pub(super) struct Freedom {
    /// To the right and to the left together.
    pub across: i32,
    /// With no button held.
    pub down: i32,
}

pub(super) struct Worlds<'a> {
    rom: &'a Rom,
    player: &'a Subject,
    moment: &'a Moment,
    witness: Witness,
}

impl<'a> Worlds<'a> {
    pub fn new(rom: &'a Rom, player: &'a Subject, moment: &'a Moment) -> Option<Self> {
        let mut trial = Trial::from_state(rom, &moment.state);
        let sighting = Sighting::of(player, &mut trial)?;
        Some(Self {
            rom,
            player,
            moment,
            witness: Witness::new(player, &sighting, &mut trial),
        })
    }

    fn enter(&self, paint: &Paint) -> Trial<'static> {
        let mut trial = Trial::from_state(self.rom, &self.moment.pictured);
        paint.apply(&mut trial.console);
        trial
    }

    /// A digest of the branches that the game takes. Worlds that have the same need only one trial.
    pub fn treatment(&self, paint: &Paint) -> u64 {
        let mut trial = self.enter(paint);
        let mut edges = FxHashSet::default();
        for way in [Buttons::RIGHT, Buttons::RIGHT | Buttons::DOWN, Buttons::RIGHT] {
            trial.hold(way);
            trial.trace(|edge| _ = edges.insert(edge));
        }
        let digests = edges.iter().map(|edge| FxBuildHasher.hash_one(edge));
        digests.fold(0, u64::wrapping_add)
    }

    /// How far the player gets, up to `most` pixels, while it is kept in its place on the other axis.
    fn travel(&self, mut trial: Trial, buttons: Buttons, most: i32) -> i32 {
        let axis = usize::from(buttons.is_empty());
        let sign = if buttons == Buttons::LEFT { -1 } else { 1 };
        let home = self.player.position(&trial.console);
        let mut fine_travel = 0;
        for _ in 0..most * 3 / 2 {
            let before = self.player.position(&trial.console);
            trial.press(buttons);
            let step = self.player.fine_distance(before, self.player.position(&trial.console))[axis] * sign;
            fine_travel += step;
            // A wall may throw the player back, and out of the paint.
            if step.abs() > LONGEST_STEP * 256 || (fine_travel / 256).abs() >= most {
                break;
            }
            self.player.put_along(&mut trial.console, home, 1 - axis, 0);
        }
        (fine_travel / 256).clamp(-most, most)
    }

    pub fn freedom(&self, paint: &Paint) -> Freedom {
        let travel = |buttons: Buttons| self.travel(self.enter(paint), buttons, FAR_ENOUGH);
        Freedom {
            across: travel(Buttons::RIGHT) + travel(Buttons::LEFT),
            down: travel(Buttons::empty()),
        }
    }

    /// Whether a touch changes it, as it does a coin or a door.
    pub fn is_used_up(&self, paint: &Paint) -> bool {
        const FRAMES: u32 = 16;

        let mut trial = self.enter(paint);
        trial.press_for(Buttons::RIGHT, FRAMES);
        paint.is_worn(&trial.console)
    }

    /// Some games let a player who is inside a wall walk on. So this one stands in a gap, and walks towards its sides.
    pub fn stops_from_the_side(&self, paint: &Paint, open: &Paint) -> bool {
        let across = |sides: &Paint| {
            let travel = |buttons: Buttons| {
                let mut trial = self.enter(sides);
                open.apply_within(&mut trial.console, HALF_A_GAP);
                self.travel(trial, buttons, FAR_ENOUGH + HALF_A_GAP)
            };
            travel(Buttons::RIGHT) + travel(Buttons::LEFT)
        };
        paint.can_lie_beside(open) && across(paint) + FAR_ENOUGH <= across(open)
    }

    /// What follows some steps in that world, and a short fall.
    pub fn aftermath(&self, paint: &Paint) -> Aftermath {
        const FRAMES_OF_A_STEP: u32 = 6;
        /// Spikes may hurt only a player who has sunk in, which takes this long where gravity is weak.
        const FRAMES_OF_A_FALL: u32 = 20;
        const DEEPEST_FALL: i32 = 12;

        let mut trial = self.enter(paint);
        let home = self.player.position(&trial.console);
        trial.press_for(Buttons::RIGHT, FRAMES_OF_A_STEP);
        self.player.put(&mut trial.console, home, [0, 0]);
        for _ in 0..FRAMES_OF_A_FALL {
            trial.press(Buttons::empty());
            let [_, down] = self.player.distance(home, self.player.position(&trial.console));
            if down.abs() >= DEEPEST_FALL {
                break;
            }
        }
        self.watch_back_home(trial, home, paint)
    }

    /// Whether a player who walks from a gap into its side is hurt.
    pub fn hurts_from_the_side(&self, paint: &Paint, open: &Paint) -> bool {
        const FRAMES_TO_THE_SIDE: u32 = 32;

        let after_meeting = |sides: &Paint| {
            let mut trial = self.enter(sides);
            open.apply_within(&mut trial.console, HALF_A_GAP);
            let home = self.player.position(&trial.console);
            for _ in 0..FRAMES_TO_THE_SIDE {
                trial.press(Buttons::RIGHT);
                self.player.put_along(&mut trial.console, home, 1, 0);
            }
            self.watch_back_home(trial, home, sides)
        };
        paint.can_lie_beside(open) && after_meeting(paint).is_hurt(&after_meeting(open))
    }

    /// Puts the player and the real world back, and watches.
    fn watch_back_home(&self, mut trial: Trial, home: Position, paint: &Paint) -> Aftermath {
        self.player.put(&mut trial.console, home, [0, 0]);
        let unpainted = Trial::from_state(self.rom, &self.moment.pictured);
        paint.remove(&mut trial.console, &unpainted.console);
        self.witness.watch(&mut trial)
    }
}
