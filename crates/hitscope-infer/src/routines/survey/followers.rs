//! Some games move a box's edges along with its sprite, and never work one out from the other.
//! Such bytes show themselves by changing in step with a position.

use hitscope_core::Console;
use rustc_hash::FxHashMap;

use super::positions::Positions;

const RAM: usize = 0x800;
const LEAST_STEPS: u32 = 12;
/// An upload after which more bytes than this have changed begins a new scene, or copies a buffer.
const MOST_CHANGES: usize = 200;
const LARGEST_STEP: u8 = 8;

#[derive(Default)]
pub struct Followers {
    last: Vec<u8>,
    /// For each cell, its small steps.
    steps: FxHashMap<usize, u32>,
    /// For a cell and a position, the steps that they took together.
    together: FxHashMap<(usize, usize), u32>,
}

impl Followers {
    pub fn see_upload(&mut self, console: &Console, positions: &Positions) {
        let now: Vec<u8> = (0..RAM).map(|cell| console.peek(cell as u16)).collect();
        let steps = now
            .iter()
            .zip(&self.last)
            .map(|(now, last)| now.wrapping_sub(*last) as i8)
            .enumerate();
        let moved: Vec<(usize, i8)> = steps
            .filter(|(_, step)| (1..=LARGEST_STEP).contains(&step.unsigned_abs()))
            .collect();
        self.last = now;
        if moved.len() > MOST_CHANGES {
            return;
        }
        for &(cell, _) in moved.iter() {
            *self.steps.entry(cell).or_default() += 1;
        }
        let (leaders, others): (Vec<_>, Vec<_>) = moved.into_iter().partition(|&(cell, _)| positions.is_position(cell));
        for (cell, step) in others {
            for (leader, _) in leaders.iter().filter(|(_, its_step)| *its_step == step) {
                *self.together.entry((cell, *leader)).or_default() += 1;
            }
        }
    }

    /// Each follower so far, with the position that it follows best.
    pub fn leaders(&self) -> FxHashMap<usize, usize> {
        let likeness = |(&(cell, leader), &both): (&(usize, usize), &u32)| {
            let percent = both * 100 / self.steps[&cell].max(self.steps[&leader]);
            (both >= LEAST_STEPS && percent >= 85).then_some((percent, std::cmp::Reverse(leader), cell))
        };
        let mut pairs: Vec<_> = self.together.iter().filter_map(likeness).collect();
        pairs.sort_unstable();
        pairs.into_iter().map(|(_, leader, cell)| (cell, leader.0)).collect()
    }
}
