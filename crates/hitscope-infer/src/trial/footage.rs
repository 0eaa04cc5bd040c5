//! The frames around a question, from any of which a trial can start.

use std::ops::Range;

use anyhow::Result;
use hitscope_core::{Buttons, Console, Outputs, Rom, Snapshot};
use hitscope_session::Progress;

use super::scene::{Scene, SeenScenes};
use super::{Cell, Play, Trial, all_ram, stand_still};

pub(super) const FRAMES_BETWEEN_SCENES: u64 = 16;

/// The console at the start of one frame.
struct Still {
    state: Snapshot,
    ram: Vec<u8>,
    buttons: Buttons,
    follows_lag: bool,
}

pub(crate) struct Footage<'a> {
    pub rom: Rom,
    pub play: Play<'a>,
    pub frames: Range<u64>,
    /// Those of the whole play, and not only of these frames.
    pub scenes: SeenScenes,
    /// Where the play was when the recording began.
    pub(super) origin: Snapshot,
    stills: Vec<Still>,
    /// For each cell, the frames that change it.
    changes: Vec<Vec<u64>>,
}

impl Footage<'static> {
    /// Some frames from a state on, in which no button is held.
    pub fn standing(rom: &Rom, state: &Snapshot, frames: u64) -> Self {
        let console = Trial::from_state(rom, state).console;
        let wanted = state.frame()..state.frame() + frames;
        Self::record(console, &stand_still, wanted, &Progress::default()).expect("nobody can cancel it")
    }
}

impl<'a> Footage<'a> {
    /// Plays on from `console`, and keeps the frames of `wanted` that are still to come.
    pub fn record(mut console: Console, play: Play<'a>, wanted: Range<u64>, progress: &Progress) -> Result<Self> {
        let mut footage = Self {
            rom: console.rom().clone(),
            play,
            frames: wanted.start.max(console.frame())..wanted.end,
            scenes: SeenScenes::default(),
            origin: console.snapshot(),
            stills: Vec::new(),
            changes: vec![Vec::new(); all_ram(&console).len()],
        };
        for frame in console.frame()..wanted.end {
            progress.advance(0)?;
            let state = wanted.contains(&frame).then(|| console.snapshot());
            play(&mut console);
            if let Some(state) = state {
                footage.add(Still {
                    state,
                    ram: all_ram(&console),
                    buttons: console.input().pads[0],
                    follows_lag: console.lagged(),
                });
            }
            let is_drawn = frame % FRAMES_BETWEEN_SCENES == 0;
            console.set_outputs(if is_drawn { Outputs::PICTURE } else { Outputs::NONE });
            console.run_frame();
            if is_drawn {
                footage.scenes.add(&Scene::of(&console), frame);
            }
        }
        Ok(footage)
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
