//! Learns which background tiles are solid. The game's own code decides each trial, so it does not matter how its map is
//! stored. The result is kept by the tiles' looks, which follow the scroll by themselves.

mod branches;
mod footing;
mod pushing;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hitscope_collide::Rect;
use hitscope_core::{Rom, Snapshot};
use hitscope_profile::{Subject, Terrain};
use hitscope_session::{Progress, Replay};

use crate::stretches;
pub use branches::looks_by_branches;
use pushing::TerrainLearner;

/// A moment takes about as long as watching this many frames.
const MOMENT_WORK: u64 = 100;
/// Games treat the edges of the screen in ways of their own.
const PLAYFIELD: Rect = Rect {
    x: 12,
    y: 20,
    w: 232,
    h: 208,
};

/// For each class, the looks that have it.
pub type Looks = BTreeMap<&'static str, BTreeSet<u32>>;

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

/// Pushing the player into tiles tells more classes apart, so the branches are read only where that finds nothing.
pub(crate) fn learn(rom: &Rom, player: Option<&Subject>, moments: &[Snapshot], progress: &Progress) -> Result<Looks> {
    let work = moments.len() as u64 * MOMENT_WORK;
    if let Some(player) = player {
        progress.add_work(work);
        let mut learner = TerrainLearner::new(rom, player.clone());
        learner.learn(moments, || progress.advance(MOMENT_WORK))?;
        let looks = learner.looks();
        if !looks.is_empty() {
            return Ok(looks);
        }
    }
    progress.add_work(work);
    looks_by_branches(rom, moments, || progress.advance(MOMENT_WORK))
}

/// The terrain alone. It is empty if none was found.
pub fn learn_terrain(replay: &Replay, player: Option<&Subject>, progress: &Progress) -> Result<Terrain> {
    let moments = stretches::moments(replay, progress)?;
    Ok(to_profile(&learn(&replay.game.rom, player, &moments, progress)?))
}

pub(crate) fn to_profile(looks: &Looks) -> Terrain {
    let mut terrain = Terrain::default();
    for (&class, looks) in looks {
        terrain.0.extend(looks.iter().map(|&look| (look, class.into())));
    }
    terrain
}
