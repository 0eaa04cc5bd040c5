//! How far an object has come. It is added up frame by frame, as a position of one byte wraps.

use hitscope_core::Console;
use hitscope_profile::{Position, Subject};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Travel {
    last: Position,
    /// In 256ths of a pixel.
    fine: [i32; 2],
}

impl Travel {
    pub fn starting(subject: &Subject, console: &Console) -> Self {
        Self {
            last: subject.position(console),
            fine: [0; 2],
        }
    }

    pub fn follow(&mut self, subject: &Subject, console: &Console) {
        let now = subject.position(console);
        let step = subject.fine_distance(self.last, now);
        self.fine = [0, 1].map(|axis| self.fine[axis].saturating_add(step[axis]));
        self.last = now;
    }

    pub fn pixels(&self) -> [i32; 2] {
        self.fine.map(|fine| fine / 256)
    }
}
