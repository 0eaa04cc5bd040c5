//! The terrain of the picture. The game's own lookup is asked about every place; a tile's look stands in where it is silent.

mod asking;
mod laying;

use hitscope_collide::{Cell, Name, Rect};
use hitscope_core::{Console, Outputs};
use hitscope_profile::Map;
use rustc_hash::FxHashMap;

use crate::backdrop::{self, Tile};
pub use asking::{Fork, Grid, read_map, run_to_answer};
pub use laying::{Answer, Reading, Screen};

/// The game is asked again this soon when tiles have come into view, and this late when none has.
const FRAMES_TO_CATCH_UP: u64 = 12;
const FRAMES_TO_REFRESH: u64 = 60;

/// Asking takes a few milliseconds, so the answers are kept for some frames.
#[derive(Default)]
pub(crate) struct RecentAnswers {
    scratch: Option<Console>,
    asked_in: Option<u64>,
    /// By the tile's place in the nametables, and its look.
    answers: FxHashMap<([i32; 2], u32), Answer>,
    tiles_asked: Vec<([i32; 2], u32)>,
}

impl RecentAnswers {
    /// One for each of the picture's tiles.
    pub fn of(&mut self, map: &Map, console: &Console, tiles: &[Tile]) -> Vec<Answer> {
        let keys: Vec<_> = tiles.iter().map(|tile| (tile.place, tile.look)).collect();
        let patience = match keys == self.tiles_asked {
            true => FRAMES_TO_REFRESH,
            false => FRAMES_TO_CATCH_UP,
        };
        let is_recent = |asked_in: u64| (asked_in..asked_in + patience).contains(&console.frame());
        if !self.asked_in.is_some_and(is_recent) {
            let scratch = self.scratch.get_or_insert_with(|| {
                let mut scratch = Console::new(console.rom(), Default::default());
                scratch.set_outputs(Outputs::NONE);
                scratch
            });
            scratch.mirror(console);
            // While the game is paused, or the player is dying, it does not answer, and the last answers still hold.
            if let Some((reading, _)) = read_map(map, scratch, tiles) {
                self.answers = keys.iter().copied().zip(reading.answers).collect();
            }
            self.asked_in = Some(console.frame());
            self.tiles_asked.clone_from(&keys);
        }
        let answer_of = |key| self.answers.get(key).copied().unwrap_or(Answer::Silent);
        keys.iter().map(answer_of).collect()
    }
}

/// The tiles that are not open. A screen on which most tiles have no class, such as a menu, has none.
pub(crate) fn cells(
    console: &Console,
    map: Option<(&Map, &mut RecentAnswers)>,
    class_of_look: impl Fn(u32) -> Option<Name>,
) -> Vec<Cell> {
    let tiles = backdrop::tiles(console);
    let mut classes: Vec<Option<Name>> = tiles.iter().map(|tile| class_of_look(tile.look)).collect();
    if let Some((map, recent)) = map {
        for (class, answer) in classes.iter_mut().zip(recent.of(map, console, &tiles)) {
            match answer {
                Answer::Is(value) => *class = map.class_of(value).cloned(),
                Answer::Disputed => *class = None,
                Answer::Silent => {}
            }
        }
    }
    if classes.iter().flatten().count() * 2 <= tiles.len() {
        return Vec::new();
    }

    let unknown: Name = "unknown".into();
    let mut cells = Vec::new();
    for (Tile { x, y, .. }, class) in tiles.into_iter().zip(classes) {
        let class = class.unwrap_or_else(|| unknown.clone());
        if &*class != "open" {
            let area = Rect { x, y, w: 8, h: 8 };
            cells.push(Cell { area, class });
        }
    }
    cells
}
