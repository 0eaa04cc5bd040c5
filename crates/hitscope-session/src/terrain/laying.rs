//! Lays the game's answers on the picture.
//!
//! Neither the camera nor the place of the player's feeler is known. So the answers are slid over the screen, to where tiles
//! that look alike have like answers. The looks only place the map; what it holds is the game's own.

use std::ops::Range;

use hitscope_collide::Rect;
use hitscope_core::Console;
use rustc_hash::FxHashMap;

use super::Grid;
use crate::backdrop::Tile;
use crate::sprites;

/// A feeler is at most this many tiles from one of the player's sprites.
const FURTHEST_FEELER: i32 = 3;
/// A player who blinks is shown in one of this many frames.
const FRAMES_OF_A_BLINK: usize = 5;
/// Above and below these lines the map may have ended, and the lookup may read any of the game's variables.
const SURE_LINES: Range<i32> = 44..212;
/// The grid in tiles, as wide as it is high.
const SIDE: i32 = Grid::<u8>::REACH / 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    Is(u8),
    /// The game does not look there.
    Silent,
    /// The map fits the picture in several ways, which differ here.
    Disputed,
}

pub struct Reading {
    /// One for each tile.
    pub answers: Vec<Answer>,
    /// How much of the difference between the answers the looks explain, from 0 to 1.
    pub fit: f32,
    /// It grows with the fit, and with the number of tiles that the answers tell apart.
    pub worth: f32,
}

impl Reading {
    /// Whether the answers are those of the picture.
    pub fn fits(&self) -> bool {
        self.fit >= 0.75
    }
}

/// The tiles of a picture.
pub struct Screen<'a> {
    tiles: &'a [Tile],
    /// For each, how far it is in the grid from the first.
    distances: Vec<i32>,
    /// The same for each look that is there more than once.
    alike: Vec<Vec<i32>>,
    /// Where in the grid the first tile may be.
    starts: Vec<i32>,
}

impl<'a> Screen<'a> {
    /// `scratch` is in the state that followed the picture, and is run on for some frames.
    pub fn new(tiles: &'a [Tile], scratch: &mut Console) -> Option<Self> {
        let first = tiles.first()?;
        let distance = |x: i32, y: i32| (y - first.y).div_euclid(8) * SIDE + (x - first.x).div_euclid(8);
        let mut by_look = tiles.to_vec();
        by_look.retain(|tile| SURE_LINES.contains(&tile.y));
        by_look.sort_by_key(|tile| tile.look);
        let distances = |tiles: &[Tile]| tiles.iter().map(|tile| distance(tile.x, tile.y)).collect();
        let looks = by_look.chunk_by(|a, b| a.look == b.look);

        let mut starts = Vec::new();
        for _ in 0..FRAMES_OF_A_BLINK {
            for sprite in sprites::on_screen(scratch) {
                let Rect { x, y, w, h } = sprites::bounds(&sprite).grown(8 * FURTHEST_FEELER);
                for y in (y + 4..y + h).step_by(8) {
                    let middle = SIDE * SIDE / 2 + SIDE / 2;
                    starts.extend((x + 4..x + w).step_by(8).map(|x| middle - distance(x, y)));
                }
            }
            scratch.run_frame();
        }
        starts.sort_unstable();
        starts.dedup();
        Some(Self {
            tiles,
            distances: distances(tiles),
            alike: looks.filter(|tiles| tiles.len() > 1).map(distances).collect(),
            starts,
        })
    }

    /// `None` if there is no sprite that could be the player.
    pub fn lay(&self, grid: &Grid<u8>) -> Option<Reading> {
        let tiles_a_cell = grid.size as i32 / 8;
        let cell_at = |tile: i32| tile / SIDE / tiles_a_cell * grid.width() as i32 + tile % SIDE / tiles_a_cell;
        let by_tile: Vec<Option<u8>> = (0..SIDE * SIDE)
            .map(|tile| grid.cells[cell_at(tile) as usize])
            .collect();
        let answer_at = |start: i32, tile: i32| by_tile.get((start + tile) as usize).copied().flatten();

        let score = |&start: &i32| (start, self.score(|tile| answer_at(start, tile)));
        let scores: Vec<(i32, Score)> = self.starts.iter().map(score).collect();
        let &(best_start, best) = scores.iter().max_by(|a, b| a.1.worth.total_cmp(&b.1.worth))?;

        // A map that lies a row higher can fit just as well, and differ in worth only by how many walls are on screen.
        let is_as_good = |score: &Score| score.worth >= best.worth * 0.98 && score.fit >= best.fit * 0.999;
        let as_good = scores.iter().filter(|(_, score)| is_as_good(score));
        let rivals: Vec<i32> = as_good.map(|&(start, _)| start).collect();
        let answer_of = |&tile: &i32| {
            let Some(value) = answer_at(best_start, tile) else {
                return Answer::Silent;
            };
            let mut others = rivals.iter().filter_map(|&start| answer_at(start, tile));
            match others.all(|other| other == value) {
                true => Answer::Is(value),
                false => Answer::Disputed,
            }
        };
        let mut answers: Vec<Answer> = self.distances.iter().map(answer_of).collect();
        self.drop_rows_beyond_the_map(&mut answers);
        Some(Reading {
            answers,
            fit: best.fit,
            worth: best.worth,
        })
    }

    /// Such a row has many answers that tiles of the same look seldom have.
    fn drop_rows_beyond_the_map(&self, answers: &mut [Answer]) {
        let mut of_look = FxHashMap::<u32, usize>::default();
        let mut with_answer = FxHashMap::<(u32, Answer), usize>::default();
        for (tile, &answer) in self.tiles.iter().zip(&*answers) {
            *of_look.entry(tile.look).or_default() += 1;
            *with_answer.entry((tile.look, answer)).or_default() += 1;
        }
        let is_odd = |&(tile, &answer): &(&Tile, &Answer)| with_answer[&(tile.look, answer)] * 2 <= of_look[&tile.look];
        let mut rest = answers;
        for row in self.tiles.chunk_by(|a, b| a.y == b.y) {
            let (answers, later) = rest.split_at_mut(row.len());
            rest = later;
            let odd = row.iter().zip(&*answers).filter(is_odd).count();
            if !SURE_LINES.contains(&row[0].y) && odd * 8 > row.len() {
                answers.fill(Answer::Silent);
            }
        }
    }

    /// Compares how often a tile has the answer of another of its look with how often it has that of any other.
    fn score(&self, answer_of: impl Fn(i32) -> Option<u8>) -> Score {
        let mut counts = [0_u32; 256];
        let mut counts_in_look = [0_u16; 256];
        let mut kinds_in_look = [0_u8; 256];
        let mut answered = 0.0;
        let mut agreeing = 0.0;
        let mut pairs_of_all = 0;
        for tiles in &self.alike {
            let mut kinds = 0;
            let mut size = 0_u32;
            for answer in tiles.iter().filter_map(|&tile| answer_of(tile)) {
                let count = &mut counts_in_look[usize::from(answer)];
                if *count == 0 {
                    kinds_in_look[kinds] = answer;
                    kinds += 1;
                }
                *count += 1;
                size += 1;
            }
            let mut pairs = 0;
            for &answer in &kinds_in_look[..kinds] {
                let count = u32::from(std::mem::take(&mut counts_in_look[usize::from(answer)]));
                if size > 1 {
                    pairs += count * (count - 1);
                    pairs_of_all += count * (count - 1 + 2 * counts[usize::from(answer)]);
                    counts[usize::from(answer)] += count;
                }
            }
            if size > 1 {
                answered += size as f32;
                agreeing += pairs as f32 / (size - 1) as f32;
            }
        }
        let by_chance = pairs_of_all as f32 / (answered - 1.0);
        let is_telling = answered * 4.0 > self.tiles.len() as f32 && answered - by_chance > 1.0;
        if !is_telling {
            return Score { fit: 0.0, worth: 0.0 };
        }
        let fit = ((agreeing - by_chance) / (answered - by_chance)).max(0.0);
        let worth = (answered - by_chance) * fit.powi(3);
        Score { fit, worth }
    }
}

#[derive(Clone, Copy)]
struct Score {
    fit: f32,
    worth: f32,
}
