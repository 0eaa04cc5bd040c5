//! Counts how often the player is wounded in a trial.

use std::collections::BTreeMap;

use hitscope_collide::{Object, Test};
use hitscope_core::{Console, Memory};

/// Games test some pairs only every few frames, so a contact goes on through a pause of this many.
const LONGEST_PAUSE: u64 = 4;
/// A game has counted a wound this many frames after the hit.
const LONGEST_DELAY: u64 = 2;

/// What a byte of RAM has done. One that changes at the first hit, and then only now and then during contacts, is the
/// game's own count of wounds or health.
#[derive(Clone, Copy, Default)]
struct Tally {
    wounds: u32,
    last_change: Option<u64>,
    is_something_else: bool,
}

#[derive(Clone, Default)]
pub(super) struct Wounds {
    contacts: u32,
    /// For each pair of objects whose hits hurt, the frame of the last.
    last_hits: BTreeMap<[Object; 2], u64>,
    first_hit: Option<u64>,
    ram: Vec<u8>,
    tallies: Vec<Tally>,
}

impl Wounds {
    pub fn see_hurting_hit(&mut self, test: &Test) {
        let pair = test.shapes().map(|shape| shape.object.clone());
        let last = self.last_hits.insert(pair, test.frame);
        let goes_on = last.is_some_and(|last| test.frame <= last + LONGEST_PAUSE);
        self.contacts += u32::from(!goes_on);
        self.first_hit.get_or_insert(test.frame);
    }

    /// A long contact wounds again when the player's invincibility ends, which only RAM shows.
    pub fn see_ram(&mut self, console: &Console) {
        let frame = console.frame();
        let is_recent = |&hit: &u64| frame <= hit + 1 + LONGEST_DELAY;
        let is_in_contact = self.last_hits.values().any(is_recent);
        let is_first_contact = self.first_hit.as_ref().is_some_and(is_recent);

        let ram = [console.chip(Memory::Ram), console.chip(Memory::PrgRam)].concat();
        self.tallies.resize(ram.len(), Tally::default());
        let bytes = self.tallies.iter_mut().zip(self.ram.iter().zip(&ram));
        for (tally, _) in bytes.filter(|(_, (before, now))| before != now) {
            let is_in_time = match tally.last_change.replace(frame) {
                Some(last) => is_in_contact && frame > last + LONGEST_PAUSE,
                None => is_first_contact,
            };
            tally.wounds += u32::from(is_in_contact);
            tally.is_something_else |= !is_in_time;
        }
        self.ram = ram;
    }

    pub fn is_empty(&self) -> bool {
        self.contacts == 0
    }

    pub fn is_no_worse_than(&self, usual: &Self) -> bool {
        let is_count = |tally: &Tally| tally.wounds > 0 && !tally.is_something_else;
        let has_more =
            |(ours, usual): (&Tally, &Tally)| is_count(ours) && is_count(usual) && ours.wounds > usual.wounds;
        self.contacts <= usual.contacts && !self.tallies.iter().zip(&usual.tallies).any(has_more)
    }
}
