//! A whole play, replayed once: the places that it has shown, and a quick way to any of its frames.

use anyhow::Result;
use hitscope_core::{Console, Outputs, Rom, Snapshot};
use hitscope_session::Progress;

use super::scene::{Scene, SeenScenes};
use super::{Play, Trial};

const FRAMES_BETWEEN_SCENES: u64 = 16;
const FRAMES_BETWEEN_STATES: u64 = 256;

pub(crate) struct Past<'a> {
    pub rom: Rom,
    pub play: Play<'a>,
    pub scenes: SeenScenes,
    /// The first is at the start of the play.
    states: Vec<Snapshot>,
}

impl<'a> Past<'a> {
    /// Plays on from `console` up to the frame `end`.
    pub fn record(mut console: Console, play: Play<'a>, end: u64, progress: &Progress) -> Result<Self> {
        let mut past = Self::from_state(console.rom().clone(), play, console.snapshot());
        for frame in console.frame()..end {
            progress.advance(0)?;
            play(&mut console);
            let is_drawn = frame.is_multiple_of(FRAMES_BETWEEN_SCENES);
            console.set_outputs(if is_drawn { Outputs::PICTURE } else { Outputs::NONE });
            console.run_frame();
            if is_drawn {
                past.scenes.add(&Scene::of(&console), frame);
            }
            if console.frame().is_multiple_of(FRAMES_BETWEEN_STATES) {
                past.states.push(console.snapshot());
            }
        }
        Ok(past)
    }

    /// One that has shown nothing yet.
    pub(super) fn from_state(rom: Rom, play: Play<'a>, state: Snapshot) -> Self {
        Self {
            rom,
            play,
            scenes: SeenScenes::default(),
            states: vec![state],
        }
    }

    pub fn first_frame(&self) -> u64 {
        self.states[0].frame()
    }

    /// A trial that is about to run a frame, or else the first.
    pub fn trial_at(&self, frame: u64) -> Trial<'a> {
        let reached = self.states.partition_point(|state| state.frame() <= frame);
        let mut trial = Trial {
            play: self.play,
            ..Trial::from_state(&self.rom, &self.states[reached.saturating_sub(1)])
        };
        trial.play_to(frame);
        trial
    }

    /// A trial shortly before the play first showed a scene.
    pub fn before_first_sight(&self, scene: &Scene) -> Trial<'a> {
        let seen = self.scenes.first_sight(scene).unwrap_or(0);
        self.trial_at(seen.saturating_sub(FRAMES_BETWEEN_SCENES))
    }
}
