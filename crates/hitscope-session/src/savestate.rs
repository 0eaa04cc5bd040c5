//! The savestate file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use hitscope_core::{Picture, PowerOn};
use hitscope_formats::container::Container;
use hitscope_formats::files::{self, STATE_LIMIT, named};
use hitscope_formats::{Change, Edit, MOST_FRAMES, Moment, MovieFrame, StartState, Take};
use serde::{Deserialize, Serialize};

use crate::Recorder;

const CONTAINER: Container = Container {
    signature: b"hitscope-state\n",
    version: 1,
    noun: "savestate",
};

#[derive(Clone, Serialize, Deserialize)]
pub struct SaveState {
    pub(crate) rom_crc32: u32,
    pub(crate) rom_name: String,
    pub(crate) power_on: PowerOn,
    /// The frame that runs next.
    pub frame: u64,
    #[serde(with = "serde_bytes")]
    pub(crate) console: Vec<u8>,
    /// The last picture's colour indices, with emphasis in a second plane.
    #[serde(with = "serde_bytes")]
    pub(crate) picture: Vec<u8>,
    pub(crate) recorder: Recorder,
    pub(crate) script_variables: BTreeMap<String, String>,
    /// In a state without `take`: the input since power-on, as runs of equal frames. It may not be all that happened.
    pub(crate) input: Option<Vec<(u16, MovieFrame)>>,
    /// The play that led here, if it is known.
    #[serde(default)]
    pub(crate) take: Option<Take>,
}

impl SaveState {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = files::read(path, STATE_LIMIT)?;
        Self::from_bytes(&bytes).with_context(named(path))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let state: Self = CONTAINER.unpack(bytes)?;
        state.check()?;
        Ok(state)
    }

    /// Refuses a take that no play could have made.
    pub fn check(&self) -> Result<()> {
        self.take.as_ref().map_or(Ok(()), Take::check)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        CONTAINER.pack(self)
    }

    pub fn power_on(&self) -> PowerOn {
        self.power_on
    }

    pub fn picture(&self) -> Picture {
        let mut picture = Picture::default();
        let pixels = picture.indices.iter_mut().chain(&mut picture.emphasis);
        for (pixel, &saved) in pixels.zip(&self.picture) {
            *pixel = saved;
        }
        picture
    }

    /// The edit that puts a console into this state.
    pub(crate) fn as_edit(&self) -> Edit {
        let change = Change::state(self.console.clone());
        Edit {
            frame: self.frame,
            moment: Moment::Before,
            change,
            by_script: false,
        }
    }

    /// A take that ends in this state.
    pub fn past(&self) -> Result<Take> {
        anyhow::ensure!(
            self.frame < MOST_FRAMES as u64,
            "the state is past a take's limit of {MOST_FRAMES} frames"
        );
        if let Some(take) = self.take.as_ref().filter(|take| take.end() == self.frame) {
            return Ok(take.clone());
        }
        let mut take = Take::from_power_on(self.power_on);
        let runs = self.input.as_deref().unwrap_or_default();
        let known_frames: u64 = runs.iter().map(|&(count, _)| u64::from(count)).sum();
        if known_frames == self.frame {
            for &(count, frame) in runs {
                take.frames.extend(std::iter::repeat_n(frame, count.into()));
            }
            take.edits.push(self.as_edit());
        } else {
            let console = std::sync::Arc::new(self.console.clone().into());
            take.start.state = Some(StartState {
                frame: self.frame,
                console,
            });
            take.pad_to(self.frame);
        }
        Ok(take)
    }
}
