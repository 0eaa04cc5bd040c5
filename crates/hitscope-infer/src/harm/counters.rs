//! Health and lives: the bytes that fall, and that take control away when they run out.

use std::ops::Range;

use hitscope_collide::Rect;
use hitscope_core::Buttons;
use hitscope_profile::HarmSign;

use super::death::Sequel;
use crate::player::control::steered_place;
use crate::trial::Footage;
use crate::trial::Scene;
use crate::trial::{Cell, Trial};
use crate::trial::{Shown, shown_sprites, sprite_page};

const STEADY_FRAMES_BEFORE: u64 = 12;
/// Health is refilled now and then. What rises more often than this in the footage is something else.
const MOST_RISES: usize = 4;
/// A row of hearts may be made of this many sprites.
const SPRITES_OF_A_GAUGE: usize = 8;
/// A death begins within this many looks at the player.
const SAMPLES_AT_ONCE: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Drop {
    pub cell: Cell,
    pub frame: u64,
    pub from: u8,
    pub to: u8,
}

/// The falls, in these frames, of bytes that seldom change.
pub(super) fn drops(footage: &Footage, frames: Range<u64>) -> Vec<Drop> {
    let mut drops = Vec::new();
    let console = Trial::at(footage, frames.start).console;
    let sprites = sprite_page(&console);
    for cell in Cell::all(&console).filter(|cell| cell.0 >> 8 != sprites) {
        let mut falls = Vec::new();
        let mut rises = 0;
        let mut last_change = None;
        for &frame in footage.changes_of(cell) {
            let from = footage.ram(frame)[cell.0];
            let to = footage.ram(frame + 1)[cell.0];
            let was_steady = last_change.is_none_or(|last| frame - last >= STEADY_FRAMES_BEFORE);
            last_change = Some(frame);
            if !HarmSign::is_fall(from, to) {
                rises += 1;
            } else if was_steady && frames.contains(&frame) {
                falls.push(Drop { cell, frame, from, to });
            }
        }
        if rises <= MOST_RISES {
            drops.extend(falls);
        }
    }
    drops
}

impl Drop {
    pub fn size(&self) -> u8 {
        self.from.wrapping_sub(self.to)
    }

    /// Whether a value is as much as before the fall. A flag, or a byte that wraps past zero, is no supply to fill.
    fn is_undone_by(&self, value: u8) -> bool {
        let is_a_supply = self.from > self.to.max(1);
        is_a_supply && (self.from..0x80).contains(&value)
    }

    /// A value that outlasts this fall.
    fn ample(&self) -> u8 {
        let least = self.size().saturating_mul(2).saturating_add(1);
        self.from.max(least)
    }

    fn trial_with<'a>(&self, footage: &'a Footage, value: u8) -> Trial<'a> {
        let mut trial = Trial::at(footage, self.frame);
        trial.set(self.cell, value);
        trial.play();
        trial
    }

    /// Whether the game subtracted, and did not just store another value.
    pub fn is_subtraction(&self, footage: &Footage) -> bool {
        // A game may first cut full health down to the most that it allows.
        let lowered = (self.to > 1).then(|| self.from.wrapping_sub(1));
        let raised = [1, 8].map(|more| self.from.saturating_add(more));
        raised.into_iter().chain(lowered).any(|other| {
            let left = self.trial_with(footage, other).get(self.cell);
            left != self.to && HarmSign::is_fall(other, left)
        })
    }

    /// Whether a button changes it at earlier times too, as with ammunition or the pose of an attack.
    pub fn is_spent_by_a_button(&self, footage: &Footage) -> bool {
        const EARLIER: [u64; 4] = [35, 50, 70, 90];
        const FRAMES_TO_ACT: u64 = 30;

        let changes_with = |button: Buttons, lead: u64| {
            let mut trial = Trial::at(footage, footage.before(self.frame, lead));
            trial.press_for(Buttons::empty(), 2);
            let before = trial.get(self.cell);
            (0..FRAMES_TO_ACT).any(|_| {
                trial.press(button);
                trial.get(self.cell) != before
            })
        };
        let is_spent_by = |button: Buttons| {
            let is_only_with_it = |&lead: &u64| changes_with(button, lead) && !changes_with(Buttons::empty(), lead);
            // Once may be a jump into an enemy.
            EARLIER.into_iter().filter(is_only_with_it).nth(1).is_some()
        };
        let recent = footage.before(self.frame, FRAMES_TO_ACT)..=self.frame;
        let held: Buttons = recent.map(|frame| footage.buttons(frame)).collect();
        (held & (Buttons::A | Buttons::B | Buttons::SELECT))
            .iter()
            .any(is_spent_by)
    }

    /// Whether nothing comes of this value until the fall. A byte that steers the game's code is not health.
    fn is_harmless_before(&self, footage: &Footage, value: u8) -> bool {
        let start = footage.before(self.frame, STEADY_FRAMES_BEFORE - 2);
        let mut trial = Trial::at(footage, start);
        trial.set(self.cell, value);
        trial.play_to(self.frame);
        let usual = shown_sprites(&Trial::at(footage, self.frame).console);
        let ours = shown_sprites(&trial.console);
        let is_missing = |sprite: &&Shown| ours.iter().all(|other| other.area != sprite.area);
        trial.get(self.cell) == value && usual.iter().filter(is_missing).count() <= SPRITES_OF_A_GAUGE
    }

    /// Whether the player does worse with little in this byte than with plenty, while the amount of plenty is all one.
    pub fn is_vital(&self, footage: &Footage, stake: Stake) -> bool {
        // One run can go badly by chance, as any change may send the enemies another way.
        let ways = [Buttons::empty(), Buttons::LEFT, Buttons::RIGHT];
        let is_worse_with = |low: u8| {
            ways.into_iter().all(|way| {
                let fate_with = |supply: Supply| self.fate(footage, supply, stake.samples(), way);
                let glance = self.fate(footage, Supply::Little(low), SAMPLES_AT_ONCE, way);
                if !glance.is_helpless_at_once && !glance.is_refilled {
                    return false;
                }
                let plenty = fate_with(Supply::Plenty(self.ample()));
                let more = || fate_with(Supply::Plenty(self.ample().saturating_add(1)));
                fate_with(Supply::Little(low)).is_worse_than(&plenty, stake) && more().is_like(&plenty)
            })
        };
        // Some games kill at nothing left, and some below that.
        let mut lows = [self.size(), 0].into_iter();
        lows.any(|low| self.is_harmless_before(footage, low) && is_worse_with(low) && self.sets_back(footage, low))
    }

    /// What is left to collect or to defeat takes control away too when it runs out, but the play then goes on.
    fn sets_back(&self, footage: &Footage, low: u8) -> bool {
        const FRAMES_TO_DIE: u64 = 30;

        let mut trial = self.trial_with(footage, low);
        for _ in 0..FRAMES_TO_DIE {
            trial.press(Buttons::empty());
        }
        Sequel::of(&mut trial).is_setback(footage, self.frame)
    }

    /// The player goes one way for a moment after the fall, and then stands still.
    fn fate(&self, footage: &Footage, supply: Supply, samples: usize, way: Buttons) -> Fate {
        const FRAMES_BETWEEN: usize = 15;

        let (Supply::Plenty(value) | Supply::Little(value)) = supply;
        let mut trial = self.trial_with(footage, value);
        let left = trial.get(self.cell);
        let mut helpless_samples = 0;
        let mut is_helpless_at_once = false;
        let mut first_place = None;
        let mut is_refilled = false;
        for sample in 0..samples {
            for _ in 0..FRAMES_BETWEEN {
                if let Supply::Plenty(value) = supply {
                    trial.set(self.cell, if left == self.to { value } else { left });
                }
                trial.press(if sample == 0 { way } else { Buttons::empty() });
            }
            let place = steered_place(&mut trial);
            helpless_samples += usize::from(place.is_none());
            is_helpless_at_once |= place.is_none() && sample < SAMPLES_AT_ONCE;
            first_place = first_place.or(place);
            is_refilled |= sample == 0 && self.is_undone_by(trial.get(self.cell));
        }
        Fate {
            helpless_samples,
            is_helpless_at_once,
            first_place,
            is_refilled,
            scene: trial.scene(),
            sprites: shown_sprites(&trial.console).len(),
        }
    }
}

/// What a byte may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stake {
    /// When it runs out, the player dies at once.
    Health,
    /// It falls during a death, and when it runs out the game ends.
    Lives,
}

impl Stake {
    /// The looks at the player that it takes to see the end.
    fn samples(self) -> usize {
        match self {
            Self::Health => 8,
            Self::Lives => 44,
        }
    }
}

#[derive(Clone, Copy)]
enum Supply {
    /// It is topped up in every frame.
    Plenty(u8),
    Little(u8),
}

/// What becomes of the player in the seconds after a fall.
struct Fate {
    helpless_samples: usize,
    is_helpless_at_once: bool,
    /// Where the player is when it can first be steered.
    first_place: Option<Rect>,
    /// The byte is at once as full as before the fall.
    is_refilled: bool,
    scene: Scene,
    sprites: usize,
}

impl Fate {
    fn is_worse_than(&self, other: &Self, stake: Stake) -> bool {
        let is_elsewhere = other.scene.is_lit && !self.scene.is_like(&other.scene);
        let is_longer_helpless = self.helpless_samples >= (other.helpless_samples + 2).max(3);
        let is_dead = self.is_helpless_at_once && (is_longer_helpless || stake == Stake::Lives && is_elsewhere);
        is_dead || stake == Stake::Health && self.starts_again_unlike(other)
    }

    /// Some games begin anew with no pause.
    fn starts_again_unlike(&self, other: &Self) -> bool {
        let places = self.first_place.zip(other.first_place);
        self.is_refilled && places.is_some_and(|(ours, theirs)| !ours.overlaps(theirs))
    }

    fn is_like(&self, other: &Self) -> bool {
        self.helpless_samples.abs_diff(other.helpless_samples) <= 1
            && self.first_place == other.first_place
            && self.sprites.abs_diff(other.sprites) <= SPRITES_OF_A_GAUGE
            && (self.scene.is_like(&other.scene) || !self.scene.is_lit && !other.scene.is_lit)
    }
}
