//! For a game whose player cannot be moved by its bytes: the tiles at which real input comes to a stop.

use anyhow::Result;
use hitscope_collide::Rect;
use hitscope_core::{Buttons, Rom, Snapshot};
use hitscope_session::Progress;
use hitscope_session::backdrop::{self, Tile};
use rayon::prelude::*;

use super::{Class, Looks, MOMENT_WORK, PLAYFIELD, elect};
use crate::player::guesses::Player;
use crate::trial::{Footage, Trial};

const WAYS: [(Buttons, [i32; 2]); 4] = [
    (Buttons::RIGHT, [1, 0]),
    (Buttons::LEFT, [-1, 0]),
    (Buttons::DOWN, [0, 1]),
    (Buttons::UP, [0, -1]),
];
const FRAMES_BETWEEN_SIGHTS: u32 = 16;
const MOST_SIGHTS: usize = 5;
/// A figure that changes its pose may seem to move this far.
const LEAST_MOVE: i32 = 3;

struct Sight {
    figure: Rect,
    scroll: [i32; 2],
    tiles: Vec<Tile>,
}

impl Sight {
    fn next(rom: &Rom, trial: &mut Trial, way: Buttons) -> Option<Self> {
        trial.press_for(way, FRAMES_BETWEEN_SIGHTS - 1);
        let scroll = trial.watch_frame(way).scroll;
        let footage = Footage::standing(rom, &trial.console.snapshot(), 1);
        Some(Self {
            figure: Player::by_sight(&footage, trial.frame())?.figure.area,
            scroll,
            tiles: backdrop::tiles(&trial.console),
        })
    }

    /// How far the figure has moved through the level since an earlier sight.
    fn travel_since(&self, earlier: &Self) -> [i32; 2] {
        let [x, y] = backdrop::scrolled(earlier.scroll, self.scroll);
        [
            self.figure.x - earlier.figure.x + x,
            self.figure.y - earlier.figure.y + y,
        ]
    }

    /// The look in the figure's middle, or with a direction the one just beyond that edge.
    fn look_towards(&self, [right, down]: [i32; 2]) -> Option<u32> {
        let Rect { x, y, w, h } = self.figure;
        let point = [x + w / 2 + right * (w / 2 + 3), y + h / 2 + down * (h / 2 + 3)];
        let has_it = |tile: &&Tile| (0..8).contains(&(point[0] - tile.x)) && (0..8).contains(&(point[1] - tile.y));
        let tile = self.tiles.iter().find(has_it).filter(|_| PLAYFIELD.contains(point))?;
        Some(tile.look)
    }
}

/// Holds one direction. What the player passes is open, and what ends its move is touched.
fn walk(rom: &Rom, state: &Snapshot, way: Buttons, direction: [i32; 2]) -> Vec<(u32, Class)> {
    let mut trial = Trial::from_state(rom, state);
    let sights: Vec<Sight> = (0..MOST_SIGHTS)
        .map_while(|_| Sight::next(rom, &mut trial, way))
        .collect();
    let passed = sights.iter().filter_map(|sight| sight.look_towards([0, 0]));
    let mut votes: Vec<(u32, Class)> = passed.map(|look| (look, "open")).collect();
    for run in sights.windows(3) {
        let [x, y] = run[1].travel_since(&run[0]);
        let has_come = x * direction[0] + y * direction[1] >= LEAST_MOVE;
        let has_stopped = run[2].travel_since(&run[1]) == [0, 0];
        let ahead = run[2].look_towards(direction).filter(|_| has_come && has_stopped);
        votes.extend(ahead.map(|look| (look, "touched")));
    }
    votes
}

/// Nothing, unless some look has stopped the player more than once.
pub(super) fn classes(rom: &Rom, states: &[Snapshot], progress: &Progress) -> Result<Looks> {
    progress.add_work(states.len() as u64 * MOMENT_WORK);
    let mut votes = Vec::new();
    for state in states {
        progress.advance(MOMENT_WORK)?;
        votes.par_extend(
            WAYS.par_iter()
                .flat_map(|&(way, direction)| walk(rom, state, way, direction)),
        );
    }
    let is_repeated = |vote: &&(u32, Class)| votes.iter().filter(|other| other == vote).count() > 1;
    let looks = elect(votes.iter().filter(is_repeated).copied());
    Ok(if looks.contains_key("touched") {
        looks
    } else {
        Looks::new()
    })
}
