//! What becomes of the player in the second after something has happened.

use std::collections::BTreeSet;

use hitscope_core::{Buttons, Console};
use hitscope_profile::Subject;

use crate::player::{Sighting, can_steer};
use crate::trial::{Cell, Trial, all_ram, shown_sprites, sprite_page};

const FRAMES: usize = 44;
/// When the controller is tried. A death or a stun lasts longer; a landing or a step is over by then.
const STEERING_FRAME: usize = 16;
/// A flicker of invincibility hides the figure at least this often in the time watched.
const LEAST_BLINKS: usize = 3;
const LEAST_THROW: i32 = 6;

/// Watches a subject, knowing how it looks when nothing has happened.
#[derive(Clone)]
pub struct Witness {
    subject: Subject,
    /// The tiles and palettes of its sprites.
    looks: BTreeSet<(u8, u8)>,
}

#[derive(Clone, Debug)]
pub struct Aftermath {
    is_steerable: bool,
    /// How often its figure vanished, or changed its colours.
    blinks: usize,
    /// The furthest that it went to either side, and upward, with no button held.
    sideways: i32,
    upward: i32,
    /// Where it was on each frame, from where it began.
    pub path: Vec<[i32; 2]>,
    /// Console RAM and then cartridge RAM at the end.
    pub ram: Vec<u8>,
    /// For each of those bytes, whether it had one value all the time.
    pub is_steady: Vec<bool>,
}

impl Witness {
    /// Learns the subject's looks from the trial's next frames, which it runs.
    pub fn new(subject: &Subject, sighting: &Sighting, trial: &mut Trial) -> Self {
        let mut looks = BTreeSet::new();
        for _ in 0..FRAMES {
            let position = subject.position(&trial.console);
            let view = trial.watch_frame(Buttons::empty());
            let figure = sighting.figure_at(subject, position, view.scroll).grown(2);
            let within = view.sprites.iter().filter(|sprite| figure.union(sprite.area) == figure);
            looks.extend(within.map(|sprite| (sprite.tile, sprite.palette)));
        }
        Self {
            subject: subject.clone(),
            looks,
        }
    }

    /// Watches the next frames, with no button held.
    pub fn watch(&self, trial: &mut Trial) -> Aftermath {
        let home = self.subject.position(&trial.console);
        let mut aftermath = Aftermath {
            is_steerable: false,
            blinks: 0,
            sideways: 0,
            upward: 0,
            path: Vec::new(),
            ram: all_ram(&trial.console),
            is_steady: Vec::new(),
        };
        // The stack and the sprites say nothing that lasts.
        let ignored_pages = [1, sprite_page(&trial.console)];
        aftermath.is_steady = (0..aftermath.ram.len())
            .map(|at| !ignored_pages.contains(&(at >> 8)))
            .collect();
        let mut was_visible = false;
        for frame in 0..FRAMES {
            if frame == STEERING_FRAME {
                aftermath.is_steerable = can_steer(&self.subject, trial);
            }
            trial.press_for(Buttons::empty(), 1);
            let sprites = shown_sprites(&trial.console);
            let is_visible = sprites
                .iter()
                .any(|sprite| self.looks.contains(&(sprite.tile, sprite.palette)));
            aftermath.blinks += usize::from(was_visible && !is_visible);
            was_visible = is_visible;
            aftermath.see_position(self.subject.distance(home, self.subject.position(&trial.console)));
            aftermath.see_ram(all_ram(&trial.console));
        }
        aftermath
    }
}

impl Aftermath {
    fn see_position(&mut self, [x, y]: [i32; 2]) {
        self.sideways = self.sideways.max(x.abs());
        self.upward = self.upward.max(-y);
        self.path.push([x, y]);
    }

    fn see_ram(&mut self, ram: Vec<u8>) {
        for (is_steady, (now, before)) in self.is_steady.iter_mut().zip(ram.iter().zip(&self.ram)) {
            *is_steady &= now == before;
        }
        self.ram = ram;
    }

    /// Whether the player lost control or began to flicker, as it does not in the `usual` course of things.
    pub fn is_hurt(&self, usual: &Self) -> bool {
        usual.is_steerable && !self.is_steerable || self.blinks >= usual.blinks + LEAST_BLINKS
    }

    /// Whether being hurt would show against this course of things.
    pub fn is_unharmed(&self) -> bool {
        self.is_steerable && self.blinks < LEAST_BLINKS
    }

    pub fn is_thrown_sideways(&self, usual: &Self) -> bool {
        self.sideways >= usual.sideways + LEAST_THROW
    }

    pub fn bounces(&self, usual: &Self) -> bool {
        self.upward >= usual.upward + LEAST_THROW
    }

    /// Whether a byte that has fallen is the player's health: if it is as low as can be, the same event takes control away.
    /// `again` repeats the event, or else the usual course, after letting its argument change the console.
    pub fn costs_health(&self, usual: &Self, mut again: impl FnMut(bool, &dyn Fn(&mut Console)) -> Self) -> bool {
        const MOST_TRIED: usize = 4;

        let fall_of = |at: usize| usual.ram[at].checked_sub(self.ram[at]).map(|fall| (fall, at));
        let mut falls: Vec<(u8, usize)> = self.lasting_changes(usual).into_iter().filter_map(fall_of).collect();
        falls.sort_unstable_by_key(|&(fall, at)| (fall, usual.ram[at]));
        falls.into_iter().take(MOST_TRIED).any(|(fall, at)| {
            // Some games kill at nothing left, and some below that.
            [fall, 0].into_iter().any(|value| {
                let lower = |console: &mut Console| Cell(at).set(console, value);
                !again(true, &lower).is_steerable && again(false, &lower).is_steerable
            })
        })
    }

    /// Whether a byte that usually holds still has risen by a round amount, as a score does.
    pub fn raises_a_counter(&self, usual: &Self) -> bool {
        let has_risen = |at: usize| matches!(self.ram[at].checked_sub(usual.ram[at]), Some(1 | 2 | 5 | 10 | 100));
        self.lasting_changes(usual).into_iter().any(has_risen)
    }

    /// The bytes that usually hold still and have ended up different, by their index in `ram`.
    pub fn lasting_changes(&self, usual: &Self) -> Vec<usize> {
        let has_changed = |&at: &usize| usual.is_steady[at] && self.ram[at] != usual.ram[at];
        (0..self.ram.len()).filter(has_changed).collect()
    }
}
