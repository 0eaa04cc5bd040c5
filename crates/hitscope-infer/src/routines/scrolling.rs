//! Which bytes are cameras: those that move when the picture scrolls, and hold still when it does.

use std::collections::VecDeque;

use anyhow::Result;
use hitscope_core::Outputs;
use hitscope_session::{Progress, Replay, backdrop};

use crate::routines::machine::{CELLS, cell_values};

/// The share of the scrolling frames in which a camera must step with the scroll. Lag frames upset it now and then.
const LEAST_IN_STEP: f64 = 0.8;
/// A picture shows the camera of one of this many frames, as games buffer it in different ways.
const LAGS: usize = 3;
/// A longer step is a cut to another scene.
const LONGEST_STEP: u32 = 16;
const LEAST_SCROLLING_FRAMES: u32 = 10;

/// By axis, the cells that follow the scroll.
pub struct Cameras(pub [Vec<usize>; 2]);

/// Of some frames, those in which each cell moved as far as the picture.
struct Agreement {
    frames: u32,
    by_cell: Vec<u32>,
}

impl Default for Agreement {
    fn default() -> Self {
        Self {
            frames: 0,
            by_cell: vec![0; CELLS],
        }
    }
}

impl Agreement {
    fn add(&mut self, steps: &[u8], pixels: u8) {
        self.frames += 1;
        for (count, &step) in self.by_cell.iter_mut().zip(steps) {
            *count += u32::from(step == pixels);
        }
    }

    fn holds_for(&self, cell: usize) -> bool {
        f64::from(self.by_cell[cell]) >= LEAST_IN_STEP * f64::from(self.frames)
    }
}

/// For one axis and one lag.
#[derive(Default)]
struct Evidence {
    scrolling: Agreement,
    still: Agreement,
}

impl Evidence {
    fn add(&mut self, steps: &[u8], pixels: u32) {
        match pixels {
            0 => self.still.add(steps, 0),
            1..=LONGEST_STEP => self.scrolling.add(steps, pixels as u8),
            _ => {}
        }
    }

    fn shows_camera(&self, cell: usize) -> bool {
        self.scrolling.frames >= LEAST_SCROLLING_FRAMES && self.scrolling.holds_for(cell) && self.still.holds_for(cell)
    }
}

/// How far each cell has moved, either way.
fn steps_between(before: &[u8], after: &[u8]) -> Vec<u8> {
    let step = |(old, new): (&u8, &u8)| (new.wrapping_sub(*old) as i8).unsigned_abs();
    before.iter().zip(after).map(step).collect()
}

fn gather(replay: &Replay, evidence: &mut [[Evidence; LAGS]; 2], progress: &Progress) -> Result<()> {
    let mut console = replay.console();
    console.set_outputs(Outputs::PICTURE);
    let mut last_cells = cell_values(&console);
    let mut last_scroll = None;
    let mut recent_steps = VecDeque::new();
    for _ in replay.frames() {
        replay.begin_frame(&mut console);
        console.run_frame();
        progress.tick()?;

        let new_cells = cell_values(&console);
        recent_steps.push_front(steps_between(&last_cells, &new_cells));
        recent_steps.truncate(LAGS);
        last_cells = new_cells;

        let scroll = backdrop::scroll(console.picture());
        if let (Some(from), Some(to)) = (last_scroll, scroll) {
            for (by_lag, pixels) in evidence.iter_mut().zip(backdrop::scrolled(from, to)) {
                for (evidence, steps) in by_lag.iter_mut().zip(&recent_steps) {
                    evidence.add(steps, pixels.unsigned_abs());
                }
            }
        }
        last_scroll = scroll;
    }
    Ok(())
}

impl Cameras {
    pub fn of(stretches: &[Replay], progress: &Progress) -> Result<Self> {
        let mut evidence = Default::default();
        for stretch in stretches {
            progress.add_work(stretch.frames().count() as u64);
            gather(stretch, &mut evidence, progress)?;
        }
        let followers = |by_lag: [Evidence; LAGS]| {
            let is_camera = |&cell: &usize| by_lag.iter().any(|evidence| evidence.shows_camera(cell));
            (0..CELLS).filter(is_camera).collect()
        };
        Ok(Self(evidence.map(followers)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_that_keeps_pace_with_the_scroll_is_no_camera() {
        let mut evidence = Evidence::default();
        for pixels in [1, 1, 0].repeat(20) {
            let [camera, timer, constant] = [pixels, 1, 0];
            evidence.add(&[camera, timer, constant], pixels.into());
        }
        assert_eq!([0, 1, 2].map(|cell| evidence.shows_camera(cell)), [true, false, false]);
    }
}
