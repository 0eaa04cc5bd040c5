//! Which value stays with an object from frame to frame, and so serves as its id.

use hitscope_collide::{Rect, Test};
use hitscope_core::Registers;
use hitscope_profile::{Formula, Register, Routine};
use rustc_hash::FxHashMap;

use crate::routines::callers::Callers;

/// The routine's own choice, none, X and Y.
const CANDIDATES: usize = 4;
/// An object is tested again within this many frames, and moves no further than this in each.
const LONGEST_PAUSE: u64 = 4;
const FASTEST: i32 = 8;

#[derive(Default)]
struct Score {
    /// Where each id last was, by its caller.
    last: FxHashMap<(u16, i64), (u64, Rect)>,
    /// The tests whose shape was where the last one of its id had been, and those where it was not.
    steady: u32,
    jumps: u32,
}

impl Score {
    fn see(&mut self, key: (u16, i64), frame: u64, area: Rect) {
        let Some((then, before)) = self.last.insert(key, (frame, area)) else {
            return;
        };
        let frames = frame.abs_diff(then);
        let distance = (area.x - before.x).abs().max((area.y - before.y).abs());
        if frames <= LONGEST_PAUSE && distance <= FASTEST * frames as i32 {
            self.steady += 1;
        } else if frames <= LONGEST_PAUSE {
            self.jumps += 1;
        }
    }

    fn merit(&self) -> i64 {
        i64::from(self.steady) - 4 * i64::from(self.jumps)
    }
}

/// By side and candidate.
#[derive(Default)]
pub struct IdScores([[Score; CANDIDATES]; 2]);

impl IdScores {
    pub fn see(&mut self, test: &Test, callers: Callers, cpu: Registers) {
        for (scores, shape) in self.0.iter_mut().zip(test.shapes()) {
            let ids = [shape.object.id.unwrap_or(0), 0, cpu.x.into(), cpu.y.into()];
            for (score, id) in scores.iter_mut().zip(ids) {
                score.see((callers.0[0].address, id), test.frame, shape.geometry.bounds());
            }
        }
    }

    /// Replaces an id that another value clearly beats.
    pub fn improve(&self, routine: &mut Routine) {
        for (scores, shape) in self.0.iter().zip([&mut routine.a, &mut routine.b]) {
            let best = (0..CANDIDATES)
                .rev()
                .max_by_key(|&candidate| scores[candidate].merit())
                .unwrap_or(0);
            let gain = scores[best].merit() - scores[0].merit();
            if gain * 20 > i64::from(scores[best].steady) && gain > 10 {
                shape.id = (best > 1).then(|| Formula::Register(Register::nth(best - 1)));
            }
        }
    }
}
