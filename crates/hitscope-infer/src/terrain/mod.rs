//! Learns what is solid, in the first of three ways that works.
//!
//! 1. The game's own lookup is found, so that any place can be asked about, and each of its answers is tried on the player.
//! 2. The player is pushed into tiles, and the result is kept by their looks.
//! 3. The tiles at which real input stops are marked as touched.

mod answers;
mod choosing;
mod footing;
mod lookup;
mod moment;
mod painting;
mod pushing;
mod touching;
mod worlds;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hitscope_collide::Rect;
use hitscope_core::{Rom, Snapshot};
use hitscope_profile::{Map, Profile, Subject};
use hitscope_session::{Progress, Replay};
use serde::Serialize;

use crate::player::guesses::Player;
use crate::stretches;
use crate::trial::Footage;
use moment::Moment;

const MOST_MAPS_TRIED: usize = 3;
/// A moment takes about as long as watching this many frames.
const MOMENT_WORK: u64 = 100;
/// Games treat the edges of the screen in ways of their own.
const PLAYFIELD: Rect = Rect {
    x: 12,
    y: 20,
    w: 232,
    h: 208,
};

type Class = &'static str;
/// For each class, the looks or the answers that have it.
pub type Looks = BTreeMap<Class, BTreeSet<u32>>;

/// The class that each look or answer was given most often.
fn elect(votes: impl Iterator<Item = (u32, Class)>) -> Looks {
    let mut counts = BTreeMap::<u32, BTreeMap<Class, u32>>::new();
    for (key, class) in votes {
        // A harm does not show while the player is invincible.
        let weight = if class == "hazard" { 3 } else { 2 };
        *counts.entry(key).or_default().entry(class).or_default() += weight;
    }
    let mut classes = Looks::new();
    for (key, counts) in counts {
        if let Some((class, _)) = counts
            .into_iter()
            .max_by_key(|&(class, count)| (count, class == "open"))
        {
            classes.entry(class).or_default().insert(key);
        }
    }
    classes
}

/// How often something held in the trials of it.
#[derive(Clone, Copy, Debug, Default)]
struct Share {
    yes: u32,
    all: u32,
}

impl Share {
    fn add(&mut self, holds: Option<bool>) {
        self.yes += u32::from(holds == Some(true));
        self.all += u32::from(holds.is_some());
    }

    fn is_at_least(self, share: f64) -> bool {
        self.all > 0 && f64::from(self.yes) >= share * f64::from(self.all)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Findings {
    pub map: Option<Map>,
    /// The looks of background tiles, by their class.
    #[serde(rename = "terrain")]
    pub looks: Looks,
}

impl Findings {
    pub fn headline(&self) -> &'static str {
        match (
            &self.map,
            self.looks.contains_key("open"),
            self.looks.contains_key("touched"),
        ) {
            (Some(_), ..) => "the terrain is asked of the game's own lookup",
            (None, _, true) => "the terrain shows only the tiles that trial input touched",
            (None, true, _) => "the terrain goes by the tiles' looks, as the game's lookup was not found",
            (None, false, _) => "no terrain",
        }
    }

    pub fn add_to(&self, profile: &mut Profile) {
        profile.map.clone_from(&self.map);
        for (&class, looks) in &self.looks {
            profile.terrain.0.extend(looks.iter().map(|&look| (look, class.into())));
        }
    }
}

/// The other guesses at the player, from the middle of the play.
fn other_players(rom: &Rom, known: Option<&Subject>, states: &[Snapshot]) -> Vec<Subject> {
    const MOST: usize = 2;
    const MOST_STATES: usize = 8;

    let guesses_at = |state: &Snapshot| Player::guesses(&Footage::standing(rom, state, 1), state.frame());
    let later = states.iter().skip(states.len() / 3).step_by(3).take(MOST_STATES);
    let guesses = later.map(guesses_at).find(|guesses| !guesses.is_empty());
    let subjects = guesses.into_iter().flatten().map(|guess| guess.subject);
    let has_new_bytes =
        |it: &Subject| known.is_none_or(|known| it.bytes().any(|new| known.bytes().all(|old| old != new)));
    subjects
        .filter(|it| it.is_whole() && has_new_bytes(it))
        .take(MOST)
        .collect()
}

fn by_lookup(rom: &Rom, player: &Subject, moments: &[Moment], progress: &Progress) -> Result<Option<Findings>> {
    for map in choosing::maps(rom, player, moments).iter().take(MOST_MAPS_TRIED) {
        if let Some(findings) = answers::classify(rom, player, map, moments, progress)? {
            return Ok(Some(findings));
        }
    }
    Ok(None)
}

pub(crate) fn learn(rom: &Rom, player: Option<&Subject>, states: &[Snapshot], progress: &Progress) -> Result<Findings> {
    let player = player.filter(|player| player.is_whole());
    let moments = player.map_or_else(Vec::new, |player| Moment::all(rom, player, states));
    if let Some(player) = player
        && let Some(findings) = by_lookup(rom, player, &moments, progress)?
    {
        return Ok(findings);
    }
    for other in other_players(rom, player, states) {
        progress.advance(0)?;
        if let Some(findings) = by_lookup(rom, &other, &Moment::all(rom, &other, states), progress)? {
            return Ok(findings);
        }
    }

    let mut looks = Looks::new();
    if let Some(player) = player {
        looks = pushing::classes(rom, player, &moments, progress)?;
    }
    if looks.is_empty() {
        looks = touching::classes(rom, states, progress)?;
    }
    Ok(Findings { map: None, looks })
}

/// The terrain alone. It is empty if none was found.
pub fn learn_terrain(replay: &Replay, player: Option<&Subject>, progress: &Progress) -> Result<Findings> {
    let moments = stretches::moments(replay, progress)?;
    learn(&replay.game.rom, player, &moments, progress)
}
