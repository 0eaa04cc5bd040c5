//! What the controller moves, found by holding opposite directions from the same moment.

use anyhow::Result;
use hitscope_core::{Buttons, Console, Input};
use hitscope_session::{Progress, Replay};

use crate::routines::machine::{CELLS, cell_values};

const HELD_FRAMES: usize = 6;
const TRIALS: u64 = 24;

/// The cells after holding left and then up, and after right and then down. The console is put back.
fn after_steering(console: &mut Console) -> [Vec<u8>; 2] {
    let start = console.snapshot();
    [[Buttons::LEFT, Buttons::UP], [Buttons::RIGHT, Buttons::DOWN]].map(|directions| {
        for held in directions.into_iter().flat_map(|held| [held; HELD_FRAMES]) {
            console.set_input(Input {
                pads: [held, Buttons::empty(), Buttons::empty(), Buttons::empty()],
                ..Input::default()
            });
            console.run_frame();
        }
        let seen = cell_values(console);
        console.restore(&start);
        seen
    })
}

/// For each cell, the trials in which steering changed it.
pub struct Steering(Vec<u64>);

impl Steering {
    pub fn of(replay: &Replay, progress: &Progress) -> Result<Self> {
        let mut console = replay.console();
        let mut changes = vec![0; CELLS];
        let period = (replay.frames().count() as u64).div_ceil(TRIALS).max(1);
        for frame in replay.frames() {
            if frame % period == period - 1 {
                let [one, other] = after_steering(&mut console);
                for cell in 0..CELLS {
                    changes[cell] += u64::from(one[cell] != other[cell]);
                }
            }
            replay.begin_frame(&mut console);
            console.run_frame();
            progress.tick()?;
        }
        Ok(Self(changes))
    }

    pub fn moves(&self, cell: usize) -> bool {
        self.0[cell] * 6 >= TRIALS
    }
}
