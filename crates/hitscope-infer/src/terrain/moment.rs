//! Moments of the play at which the player can be steered, with what the picture shows.

use hitscope_collide::Rect;
use hitscope_core::{Buttons, Rom, Snapshot};
use hitscope_profile::{Map, Subject};
use hitscope_session::backdrop::{self, Tile};
use hitscope_session::terrain::{Fork, Reading, read_map};
use rayon::prelude::*;

use super::footing::{FRAMES_AT_REST, Footing};
use crate::player::{Sighting, can_steer};
use crate::trial::Trial;

pub(super) struct Moment {
    pub state: Snapshot,
    /// A few frames later, when the picture has been drawn.
    pub pictured: Snapshot,
    pub tiles: Vec<Tile>,
    pub figure: Rect,
    /// The player neither rises nor falls.
    pub is_at_rest: bool,
}

impl Moment {
    pub fn all(rom: &Rom, player: &Subject, states: &[Snapshot]) -> Vec<Self> {
        states.par_iter().filter_map(|it| Self::of(rom, player, it)).collect()
    }

    fn of(rom: &Rom, player: &Subject, state: &Snapshot) -> Option<Self> {
        let mut trial = Trial::from_state(rom, state);
        let figure = Sighting::of(player, &mut trial)?.figure;
        if !can_steer(player, &mut trial) {
            return None;
        }
        trial.watch_frame(Buttons::empty());
        Some(Self {
            state: state.clone(),
            pictured: trial.console.snapshot(),
            tiles: backdrop::tiles(&trial.console),
            figure,
            is_at_rest: is_at_rest(player, &mut trial),
        })
    }

    pub fn read<'a>(&self, rom: &Rom, map: &'a Map) -> Option<(Reading, Fork<'a>)> {
        read_map(map, &mut Trial::from_state(rom, &self.pictured).console, &self.tiles)
    }

    pub fn footing(&self) -> Footing {
        Footing::of(&self.tiles, self.figure, self.is_at_rest)
    }
}

fn is_at_rest(player: &Subject, trial: &mut Trial) -> bool {
    let start = player.position(&trial.console);
    (0..FRAMES_AT_REST).all(|_| {
        trial.press(Buttons::empty());
        player.distance(start, player.position(&trial.console))[1] == 0
    })
}
