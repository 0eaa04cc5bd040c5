//! Counts how often the player is wounded in a trial.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::{Object, Test};
use hitscope_core::{Console, Memory};

/// Games test some pairs only every few frames, so a contact goes on through a pause of this many.
const LONGEST_PAUSE: u64 = 4;
/// A game has counted a wound this many frames after the hit.
const LONGEST_DELAY: u64 = 2;

/// The frames in which a byte of RAM changed, unless it changes too often to count anything.
#[derive(Clone, Default)]
struct Changes {
    frames: Vec<u64>,
    is_busy: bool,
}

#[derive(Clone, Default)]
pub(super) struct Wounds {
    contacts: u32,
    /// How often a sign of harm began to show, and the last frame in which it did.
    signs: u32,
    last_sign: Option<u64>,
    /// For each pair of objects whose hits hurt, the frame of the last.
    last_hits: BTreeMap<[Object; 2], u64>,
    hit_frames: BTreeSet<u64>,
    ram: Vec<u8>,
    changes: Vec<Changes>,
}

impl Wounds {
    pub fn see_hurting_hit(&mut self, test: &Test) {
        let pair = test.shapes().map(|shape| shape.object.clone());
        let last = self.last_hits.insert(pair, test.frame);
        let goes_on = last.is_some_and(|last| test.frame <= last + LONGEST_PAUSE);
        self.contacts += u32::from(!goes_on);
        self.hit_frames.insert(test.frame);
    }

    pub fn see_sign(&mut self, frame: u64) {
        let goes_on = self
            .last_sign
            .replace(frame)
            .is_some_and(|last| frame <= last + LONGEST_PAUSE);
        self.signs += u32::from(!goes_on);
    }

    /// A long contact wounds again when the player's invincibility ends, which only RAM shows.
    pub fn see_ram(&mut self, console: &Console) {
        let frame = console.frame().saturating_sub(1);
        let ram = [console.chip(Memory::Ram), console.chip(Memory::PrgRam)].concat();
        self.changes.resize(ram.len(), Changes::default());
        for (changes, (before, now)) in self.changes.iter_mut().zip(self.ram.iter().zip(&ram)) {
            if before != now && !changes.is_busy {
                changes.is_busy = changes.frames.last().is_some_and(|last| frame <= last + LONGEST_PAUSE);
                changes.frames.push(frame);
            }
        }
        self.ram = ram;
    }

    /// A byte that changes at the first hit, and then only now and then during contacts, is the game's own count of
    /// wounds or health.
    fn count_in(&self, changes: &Changes) -> Option<usize> {
        let follows_a_hit = |&frame: &u64| {
            let mut recent = self.hit_frames.range(frame.saturating_sub(LONGEST_DELAY)..=frame);
            recent.next().is_some()
        };
        let begins_in_time = *changes.frames.first()? <= self.hit_frames.first()? + LONGEST_DELAY;
        let is_count = !changes.is_busy && begins_in_time && changes.frames.iter().all(follows_a_hit);
        is_count.then_some(changes.frames.len())
    }

    pub fn is_empty(&self) -> bool {
        self.contacts == 0 && self.signs == 0
    }

    pub fn is_no_worse_than(&self, usual: &Self) -> bool {
        let has_more = |(ours, theirs): (&Changes, &Changes)| {
            let counts = self.count_in(ours).zip(usual.count_in(theirs));
            counts.is_some_and(|(ours, theirs)| ours > theirs)
        };
        self.contacts <= usual.contacts
            && self.signs <= usual.signs
            && !self.changes.iter().zip(&usual.changes).any(has_more)
    }
}
