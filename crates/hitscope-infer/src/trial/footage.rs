//! The frames around a question, from any of which a trial can start.

use std::ops::Range;
use std::sync::Arc;

use hitscope_core::{Buttons, Rom, Snapshot};

use super::{Cell, Past, all_ram, stand_still};

/// The console at the start of one frame.
struct Still {
    state: Snapshot,
    ram: Vec<u8>,
    buttons: Buttons,
    follows_lag: bool,
}

pub(crate) struct Footage<'a> {
    pub past: Arc<Past<'a>>,
    pub frames: Range<u64>,
    stills: Vec<Still>,
    /// For each cell, the frames that change it.
    changes: Vec<Vec<u64>>,
}

impl Footage<'static> {
    /// Some frames from a state on, in which no button is held.
    pub fn standing(rom: &Rom, state: &Snapshot, frames: u64) -> Self {
        let past = Past::from_state(rom.clone(), &stand_still, state.clone());
        Self::record(past.into(), state.frame()..state.frame() + frames)
    }
}

impl<'a> Footage<'a> {
    /// Keeps those of the `wanted` frames that are not before the play.
    pub fn record(past: Arc<Past<'a>>, wanted: Range<u64>) -> Self {
        let mut console = past.trial_at(wanted.start).console;
        let mut footage = Self {
            past,
            frames: console.frame()..wanted.end,
            stills: Vec::new(),
            changes: vec![Vec::new(); all_ram(&console).len()],
        };
        for _ in footage.frames.clone() {
            let state = console.snapshot();
            (footage.past.play)(&mut console);
            footage.add(Still {
                state,
                ram: all_ram(&console),
                buttons: console.input().pads[0],
                follows_lag: console.lagged(),
            });
            console.run_frame();
        }
        footage
    }

    fn add(&mut self, still: Still) {
        if let Some(last) = self.stills.last() {
            let frame = self.frames.start + self.stills.len() as u64 - 1;
            for (changes, (before, after)) in self.changes.iter_mut().zip(last.ram.iter().zip(&still.ram)) {
                if before != after {
                    changes.push(frame);
                }
            }
        }
        self.stills.push(still);
    }

    /// The frames that change a byte, in order.
    pub fn changes_of(&self, cell: Cell) -> &[u64] {
        &self.changes[cell.0]
    }

    /// The frame that is `count` before another, or else the first.
    pub fn before(&self, frame: u64, count: u64) -> u64 {
        frame.saturating_sub(count).max(self.frames.start)
    }

    fn still(&self, frame: u64) -> &Still {
        let index = frame.saturating_sub(self.frames.start) as usize;
        &self.stills[index.min(self.stills.len() - 1)]
    }

    pub fn state(&self, frame: u64) -> &Snapshot {
        &self.still(frame).state
    }

    /// Console RAM and then cartridge RAM, at the start of a frame.
    pub fn ram(&self, frame: u64) -> &[u8] {
        &self.still(frame).ram
    }

    /// Whether the game has not read the controller for some frames.
    pub fn stands_still_before(&self, frame: u64) -> bool {
        (2..6).all(|lead| self.still(self.before(frame, lead)).follows_lag)
    }

    pub fn buttons(&self, frame: u64) -> Buttons {
        self.still(frame).buttons
    }
}
