//! A place as the goal of a search, with a guide that goes round walls.

use std::collections::VecDeque;

use hitscope_collide::{Cell, Rect};
use hitscope_core::{HEIGHT, WIDTH};
use hitscope_profile::Subject;
use rustc_hash::FxHashMap;

const GRID: i32 = 8;
/// The player has arrived when its middle is this near on both axes.
const NEAR: i32 = 6;

#[derive(Clone, Debug)]
pub struct Destination {
    pub player: Subject,
    /// Where the middle of the player is on the first screen, and where it is to go.
    start: [i32; 2],
    place: [i32; 2],
    /// For each open square of that screen, the squares between it and the place.
    steps: FxHashMap<[i32; 2], i32>,
}

fn square_of(point: [i32; 2]) -> [i32; 2] {
    point.map(|pixels| pixels.div_euclid(GRID))
}

fn middle_of(square: [i32; 2]) -> [i32; 2] {
    square.map(|index| index * GRID + GRID / 2)
}

fn neighbours([x, y]: [i32; 2]) -> [[i32; 2]; 4] {
    [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]
}

fn distance(from: [i32; 2], to: [i32; 2]) -> i32 {
    (from[0] - to[0]).abs() + (from[1] - to[1]).abs()
}

impl Destination {
    /// `start` and `place` are points of the first screen, and the place may lie beyond its edges.
    pub fn new(player: Subject, start: [i32; 2], place: [i32; 2], terrain: &[Cell]) -> Self {
        let screen = Rect {
            x: 0,
            y: 0,
            w: WIDTH as i32,
            h: HEIGHT as i32,
        };
        let is_open = |square: [i32; 2]| {
            let is_wall = |cell: &Cell| &*cell.class == "solid" && cell.area.contains(middle_of(square));
            screen.contains(middle_of(square)) && !terrain.iter().any(is_wall)
        };
        let mut steps = FxHashMap::from_iter([(square_of(place), 0)]);
        let mut waiting = VecDeque::from([square_of(place)]);
        while let Some(square) = waiting.pop_front() {
            let further = steps[&square] + 1;
            for next in neighbours(square) {
                if !steps.contains_key(&next) && is_open(next) {
                    steps.insert(next, further);
                    waiting.push_back(next);
                }
            }
        }
        Self {
            player,
            start,
            place,
            steps,
        }
    }

    fn point_after(&self, travel: [i32; 2]) -> [i32; 2] {
        [0, 1].map(|axis| self.start[axis] + travel[axis])
    }

    pub(super) fn is_reached_after(&self, travel: [i32; 2]) -> bool {
        let point = self.point_after(travel);
        (0..2).all(|axis| !self.player.moves_along(axis) || (point[axis] - self.place[axis]).abs() <= NEAR)
    }

    /// The pixels that are left. Where no way on the first screen is known, they are those of a straight one.
    pub(super) fn way_left_after(&self, travel: [i32; 2]) -> i32 {
        let point = self.point_after(travel);
        if !self.steps.contains_key(&square_of(self.start)) {
            return distance(point, self.place);
        }
        let through = |square: [i32; 2]| Some(self.steps.get(&square)? * GRID + distance(point, middle_of(square)));
        let near = neighbours(square_of(point)).into_iter().filter_map(through).min();
        near.unwrap_or(self.steps.len() as i32 * GRID + distance(point, self.place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_round_a_wall_first_leads_away_from_the_place() {
        let wall = Cell {
            area: Rect {
                x: 96,
                y: 64,
                w: 16,
                h: 176,
            },
            class: "solid".into(),
        };
        let destination = Destination::new(Subject::default(), [80, 200], [140, 200], &[wall]);
        assert!(destination.way_left_after([0, -60]) < destination.way_left_after([0, 0]));
    }
}
