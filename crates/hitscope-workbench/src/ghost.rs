//! Another play of the same game, to be seen over this one.

use std::ops::Range;

use anyhow::Result;
use hitscope_analysis::track::{Followed, Track};
use hitscope_analysis::world::World;
use hitscope_collide::Object;
use hitscope_core::Console;
use hitscope_lua::Replay;
use hitscope_overlay::Mark;
use hitscope_session::Progress;

use crate::know;

#[derive(Clone)]
pub struct Ghost {
    pub(crate) track: Track,
    pub(crate) world: World,
}

/// The ghost of an object that the replay records, or else of the player.
pub fn ghost(replay: &Replay, frames: Range<u64>, object: Option<Object>, progress: &Progress) -> Result<Ghost> {
    let mut part = replay.part(frames)?;
    let followed = match object {
        Some(object) => Followed::Object(object),
        None => know::player(&mut part, progress)?.map_or(Followed::Nothing, Followed::Player),
    };
    let mut world = World::default();
    let track = Track::record(&part, &followed, &mut world, progress)?;
    Ok(Ghost { track, world })
}

impl Ghost {
    /// As it is in `frame`, over the picture of a console.
    pub fn marks(&self, frame: u64, console: &Console) -> Vec<Mark> {
        self.track.ghost(frame, &self.world, console)
    }
}
