//! A play, taken through every step.

use std::ops::Range;

use anyhow::Result;
use hitscope_core::Snapshot;
use hitscope_profile::{Player, Profile, Subject};
use hitscope_session::{Progress, Replay};
use serde::Serialize;

use crate::player::player_of_play;
use crate::routines::{self, Discovery};
use crate::stretches;
use crate::terrain::{self, Findings};

/// All that was found of a game.
#[derive(Clone, Debug, Serialize)]
pub struct Study {
    #[serde(flatten)]
    pub discovery: Discovery,
    #[serde(flatten)]
    pub terrain: Findings,
    pub player: Option<Subject>,
}

/// The frames that are searched for something that happened in `frame`, or just before it.
pub fn frames_around(frame: u64) -> Range<u64> {
    frame.saturating_sub(900)..frame + 30
}

/// The player, the routines and the terrain. A player that the replay's profile has is not looked for again.
pub fn study(replay: &Replay, progress: &Progress) -> Result<Study> {
    let (found, cast) = rayon::join(|| routines::find(replay, progress), || Cast::of(replay, progress));
    let Cast { player, moments } = cast?;
    let (discovery, terrain) = rayon::join(
        || routines::add_meanings(replay, found?, player.as_ref(), progress),
        || terrain::learn(&replay.game.rom, player.as_ref(), &moments, progress),
    );
    Ok(Study {
        discovery: discovery?,
        terrain: terrain?,
        player,
    })
}

/// The same without the terrain.
pub fn discover(replay: &Replay, progress: &Progress) -> Result<Study> {
    let (found, cast) = rayon::join(|| routines::find(replay, progress), || Cast::of(replay, progress));
    let player = cast?.player;
    Ok(Study {
        discovery: routines::add_meanings(replay, found?, player.as_ref(), progress)?,
        terrain: Findings::default(),
        player,
    })
}

/// The object that the controller moves, and moments from all over its play.
struct Cast {
    player: Option<Subject>,
    moments: Vec<Snapshot>,
}

impl Cast {
    fn of(replay: &Replay, progress: &Progress) -> Result<Self> {
        let moments = stretches::moments(replay, progress)?;
        let known = replay.profile.as_ref().and_then(|profile| profile.player.as_ref());
        let known = known.map(|player| player.subject.clone());
        let player = known.or_else(|| player_of_play(&replay.game.rom, &moments));
        Ok(Self { player, moments })
    }
}

impl Study {
    pub fn is_empty(&self) -> bool {
        self.discovery.routines.is_empty() && self.terrain.looks.is_empty()
    }

    pub fn headline(&self) -> String {
        format!("{}; {}", self.discovery.headline(), self.terrain.headline())
    }

    pub fn profile(&self) -> Profile {
        let mut found = self.discovery.profile();
        found.player = self.player.clone().map(|subject| Player {
            evidence: format!("the controller moved it in {} frames of play", self.discovery.frames),
            subject,
        });
        self.terrain.add_to(&mut found);
        let mut profile = Profile {
            rom: found.rom.clone(),
            crc32: found.crc32.clone(),
            ..Profile::default()
        };
        profile.merge(&found);
        profile
    }
}
