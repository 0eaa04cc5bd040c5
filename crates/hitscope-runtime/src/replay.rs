//! A stretch of play that any thread can run again.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use anyhow::{Result, ensure};
use hitscope_core::{Console, Outputs, PowerOn, Snapshot};
use hitscope_lua::{FrameRecord, ScriptSource};

use crate::{Game, Movie, MovieFrame, Session};

/// How far a long job has come, and a way to stop it.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn add_work(&self, units: u64) {
        self.total.fetch_add(units, Relaxed);
    }

    /// Counts one unit as done. Fails once the job is cancelled.
    pub fn tick(&self) -> Result<()> {
        self.done.fetch_add(1, Relaxed);
        ensure!(!self.cancelled.load(Relaxed), "cancelled");
        Ok(())
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn fraction(&self) -> f32 {
        (self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32).min(1.0)
    }
}

#[derive(Clone)]
pub struct Replay {
    pub game: Game,
    pub scripts: Vec<ScriptSource>,
    pub(crate) power_on: PowerOn,
    /// States to take as given when their frames come: the start, unless it is power-on, and edits by hand.
    pub(crate) states: Vec<Snapshot>,
    pub(crate) first_frame: u64,
    pub(crate) input: Vec<MovieFrame>,
}

impl Replay {
    pub fn of_movie(game: &Game, movie: &Movie, scripts: Vec<ScriptSource>) -> Self {
        Self {
            game: game.clone(),
            scripts,
            power_on: movie.power_on,
            states: Vec::new(),
            first_frame: 0,
            input: movie.frames.clone(),
        }
    }

    pub fn frames(&self) -> Range<u64> {
        self.first_frame..self.first_frame + self.input.len() as u64
    }

    pub fn input(&self, frame: u64) -> MovieFrame {
        frame
            .checked_sub(self.first_frame)
            .and_then(|index| self.input.get(index as usize))
            .copied()
            .unwrap_or_default()
    }

    fn given_state(&self, frame: u64) -> Option<&Snapshot> {
        self.states.iter().find(|state| state.frame() == frame)
    }

    /// A bare console at the start, without picture or sound.
    pub fn console(&self) -> Console {
        let mut console = Console::new(&self.game.rom, self.power_on);
        console.set_outputs(Outputs::NONE);
        self.states.iter().take(1).for_each(|start| console.restore(start));
        console
    }

    /// Readies a bare console for the frame that it is about to run.
    pub fn begin_frame(&self, console: &mut Console) {
        self.given_state(console.frame())
            .inspect(|state| console.restore(state));
        let step = self.input(console.frame());
        console.set_input(step.input);
        step.press_buttons(console);
    }

    /// A session at the start, with the scripts loaded.
    pub fn session(&self) -> Result<Session> {
        let mut session = Session::new(&self.game, self.power_on);
        self.states
            .iter()
            .take(1)
            .for_each(|start| session.host_mut().console.restore(start));
        self.scripts
            .iter()
            .try_for_each(|script| session.add_script(script.clone()).map(drop))?;
        session.set_outputs(Outputs::NONE);
        Ok(session)
    }

    /// Runs one frame of the play in a session from `session`.
    pub fn run_frame(&self, session: &mut Session) -> Result<Option<FrameRecord>> {
        self.given_state(session.frame())
            .inspect(|state| session.host_mut().console.restore(state));
        let record = session.run_frame(self.input(session.frame()));
        session.host_mut().messages.clear();
        session
            .take_errors()
            .into_iter()
            .next()
            .map_or(Ok(record), |error| Err(error.into()))
    }
}
