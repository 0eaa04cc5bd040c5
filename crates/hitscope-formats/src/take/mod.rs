//! A take: all that reproduces a play.

mod change;
mod credits;
mod row_edit;
mod rows;
pub(crate) mod stored;

use std::sync::Arc;

use anyhow::{Context, Result};
use hitscope_core::{Console, Input, PowerOn, Rom};
use serde::{Deserialize, Serialize};

pub use change::{Change, Edit, Moment};
pub use credits::{Credits, Subtitle};
pub use row_edit::RowEdit;

/// About 37 hours.
pub const MOST_FRAMES: usize = 8_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MovieFrame {
    pub input: Input,
    pub reset: bool,
    pub power: bool,
}

impl MovieFrame {
    /// Presses the console's own buttons, if this frame does.
    pub fn press_buttons(&self, console: &mut Console) {
        let input = console.input();
        if self.power {
            console.power_cycle();
            console.set_input(input);
        } else if self.reset {
            console.reset();
        }
    }

    /// Whether it presses reset or switches the power.
    pub fn restarts(&self) -> bool {
        self.reset || self.power
    }

    /// Readies a console to run a frame with this input.
    pub fn apply(&self, console: &mut Console) {
        console.set_input(self.input);
        self.press_buttons(console);
    }
}

/// The first moment of a take whose earlier play is not known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartState {
    pub frame: u64,
    /// What `Snapshot::to_bytes` wrote.
    pub console: Arc<serde_bytes::ByteBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    pub power_on: PowerOn,
    /// In the layout of a `.sav` file.
    pub battery: Option<Arc<serde_bytes::ByteBuf>>,
    pub state: Option<StartState>,
}

impl Start {
    pub fn frame(&self) -> u64 {
        self.state.as_ref().map_or(0, |state| state.frame)
    }

    pub fn set_battery(&mut self, save: Vec<u8>) {
        self.battery = Some(Arc::new(save.into()));
    }

    /// A console as it is when the take begins.
    pub fn console(&self, rom: &Rom) -> Result<Console> {
        let mut console = Console::new(rom, self.power_on);
        if let Some(save) = &self.battery {
            console.load_battery(save);
        }
        if let Some(state) = &self.state {
            let snapshot = console
                .parse_snapshot(&state.console)
                .context("the take's first state")?;
            anyhow::ensure!(
                snapshot.frame() == state.frame,
                "the take's first state is of another frame"
            );
            console.restore(&snapshot);
        }
        Ok(console)
    }
}

/// A note on a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub frame: u64,
    pub note: String,
    /// It stays on its frame when rows are inserted or deleted before it.
    pub fixed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Take {
    pub start: Start,
    /// The input of each frame from 0, as the console got it. Those before the start are blank.
    #[serde(with = "stored::runs")]
    pub frames: Vec<MovieFrame>,
    /// In the order in which they are made.
    pub edits: Vec<Edit>,
    pub markers: Vec<Marker>,
    #[serde(skip_serializing_if = "Credits::is_empty")]
    pub credits: Credits,
}

/// Another version of a take, kept beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    /// The frame that was on screen when it was kept.
    pub frame: u64,
    pub take: Take,
}

impl Take {
    pub fn from_power_on(power_on: PowerOn) -> Self {
        let start = Start {
            power_on,
            ..Start::default()
        };
        Self {
            start,
            ..Self::default()
        }
    }

    /// The first frame for which there is no input.
    pub fn end(&self) -> u64 {
        self.frames.len() as u64
    }

    /// Past the end no button is held.
    pub fn input(&self, frame: u64) -> MovieFrame {
        self.frames.get(frame as usize).copied().unwrap_or_default()
    }

    /// The index of the first edit in `frame` or later.
    pub fn first_edit_from(&self, frame: u64) -> usize {
        self.edits.partition_point(|edit| edit.frame < frame)
    }

    pub fn edits_in(&self, frame: u64) -> &[Edit] {
        &self.edits[self.first_edit_from(frame)..self.first_edit_from(frame + 1)]
    }

    /// The first frame that may play differently in the other take.
    pub fn first_difference(&self, other: &Self) -> Option<u64> {
        if self.start != other.start {
            return Some(0);
        }
        let same_frames = self
            .frames
            .iter()
            .zip(&other.frames)
            .take_while(|(ours, theirs)| ours == theirs)
            .count();
        let in_input = (same_frames < self.frames.len().max(other.frames.len())).then_some(same_frames as u64);
        let same_edits = self
            .edits
            .iter()
            .zip(&other.edits)
            .take_while(|(ours, theirs)| ours == theirs)
            .count();
        let differing_edits = self
            .edits
            .get(same_edits)
            .into_iter()
            .chain(other.edits.get(same_edits));
        differing_edits.map(|edit| edit.frame).chain(in_input).min()
    }

    /// Runs the console's next frame with its input, and makes each edit at its own cycle.
    pub fn run_frame(&self, console: &mut Console) -> Result<()> {
        let frame = console.frame();
        let mut edits = self.edits_in(frame).iter().peekable();
        while let Some(edit) = edits.next_if(|edit| edit.moment == Moment::Before) {
            edit.change.apply(console)?;
        }
        self.input(frame).apply(console);
        for edit in edits {
            match edit.moment {
                Moment::During(cycle) => {
                    while console.frame() == frame && console.cycle() < cycle {
                        console.step();
                    }
                }
                _ if console.frame() == frame => console.run_frame(),
                _ => {}
            }
            edit.change.apply(console)?;
        }
        if console.frame() == frame {
            console.run_frame();
        }
        Ok(())
    }
}
