//! A stretch of a take that any thread can play again, on a copy of the session.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail};
use hitscope_core::{Console, Outputs, Snapshot};
use hitscope_formats::{Game, Moment, Movie, MovieFrame, Take};
use hitscope_profile::Profile;

use crate::{FrameRecord, NoScripts, Observer, Progress, ScriptOption, ScriptSource, Session, Severity};

/// A point of the take from which to start, in place of its beginning.
#[derive(Clone)]
pub(crate) struct Shortcut {
    pub console: Snapshot,
    pub next_edit: usize,
}

pub struct Replay<O = NoScripts> {
    pub game: Game,
    pub scripts: Vec<ScriptSource>,
    pub profile: Option<Arc<Profile>>,
    /// Whether copies write their input, and what their scripts do, into their own take.
    pub records: bool,
    pub(crate) take: Arc<Take>,
    pub(crate) shortcut: Option<Shortcut>,
    pub(crate) end: u64,
    /// Scripts cannot change the frames before this one.
    pub(crate) played: u64,
    pub(crate) options: BTreeMap<String, ScriptOption>,
    observer: PhantomData<fn() -> O>,
}

impl<O> Clone for Replay<O> {
    fn clone(&self) -> Self {
        Self {
            game: self.game.clone(),
            scripts: self.scripts.clone(),
            profile: self.profile.clone(),
            take: self.take.clone(),
            shortcut: self.shortcut.clone(),
            options: self.options.clone(),
            ..*self
        }
    }
}

impl<O: Observer> Replay<O> {
    pub fn of_movie(game: &Game, movie: &Movie, scripts: Vec<ScriptSource>) -> Self {
        Self::of_take(game, movie.take(game), scripts)
    }

    pub fn of_take(game: &Game, take: Take, scripts: Vec<ScriptSource>) -> Self {
        Self {
            game: game.clone(),
            scripts,
            profile: None,
            records: false,
            end: take.end(),
            take: Arc::new(take),
            shortcut: None,
            played: 0,
            options: BTreeMap::new(),
            observer: PhantomData,
        }
    }

    /// Another take, with the same scripts and profile.
    pub fn with_take(&self, take: Take) -> Self {
        Self {
            profile: self.profile.clone(),
            options: self.options.clone(),
            ..Self::of_take(&self.game, take, self.scripts.clone())
        }
    }

    /// The same frames and profile, without scripts.
    pub fn without_scripts(&self) -> Replay {
        Replay {
            profile: self.profile.clone(),
            shortcut: self.shortcut.clone(),
            end: self.end,
            played: self.played,
            take: self.take.clone(),
            ..Replay::of_take(&self.game, Take::default(), Vec::new())
        }
    }

    /// The whole take, of which this may play only a part.
    pub fn take(&self) -> &Take {
        &self.take
    }

    pub fn frames(&self) -> Range<u64> {
        let shortcut = self.shortcut.as_ref().map(|shortcut| shortcut.console.frame());
        let first = shortcut.unwrap_or(self.take.start.frame());
        first..self.end.max(first)
    }

    /// Past the take's end no button is held.
    pub fn input(&self, frame: u64) -> MovieFrame {
        self.take.input(frame)
    }

    /// The part of this replay that has these frames. Getting to their start takes a silent run without scripts.
    pub fn part(&self, frames: Range<u64>) -> Result<Self> {
        let mut part = self.clone();
        part.end = frames.end;
        if frames.start > self.frames().start {
            let mut console = self.console();
            for _ in self.frames().start..frames.start {
                self.take.run_frame(&mut console)?;
            }
            let next_edit = self.take.first_edit_from(frames.start);
            part.shortcut = Some(Shortcut {
                console: console.snapshot(),
                next_edit,
            });
        }
        Ok(part)
    }

    /// A bare console at the start, without picture or sound.
    pub fn console(&self) -> Console {
        let start = &self.take.start;
        // `session` reports a first state that is damaged.
        let cold = || Console::new(&self.game.rom, start.power_on);
        let mut console = start.console(&self.game.rom).unwrap_or_else(|_| cold());
        console.set_outputs(Outputs::NONE);
        if let Some(shortcut) = &self.shortcut {
            console.restore(&shortcut.console);
        }
        console
    }

    /// Readies a bare console for the frame that it is about to run. The edits that a session makes within a frame or
    /// after it are made here before the next.
    pub fn begin_frame(&self, console: &mut Console) {
        let frame = console.frame();
        let previous = frame.checked_sub(1).filter(|_| frame > self.frames().start);
        let left_over = previous.map_or(&[][..], |previous| self.take.edits_in(previous));
        let late = left_over.iter().filter(|edit| edit.moment != Moment::Before);
        let early = self
            .take
            .edits_in(frame)
            .iter()
            .filter(|edit| edit.moment == Moment::Before);
        for edit in late.chain(early) {
            // `run_frame` reports a state that is damaged.
            let _ = edit.change.apply(console);
        }
        self.input(frame).apply(console);
    }

    /// A copy of the session at the start, with the scripts loaded. It has the take's edits, and is given its input.
    pub fn session(&self) -> Result<Session<O>> {
        let mut session = Session::copy_for(self)?;
        for script in &self.scripts {
            session.add_script(script.clone())?;
        }
        session.set_outputs(Outputs::NONE);
        Ok(session)
    }

    /// A copy of the session that is about to run `frame`.
    pub fn session_at(&self, frame: u64, progress: &Progress) -> Result<Session<O>> {
        let mut session = self.session()?;
        for _ in self.frames().start..frame {
            progress.advance(0)?;
            self.run_frame(&mut session)?;
        }
        Ok(session)
    }

    /// Runs one frame of the play in a session from `session`.
    pub fn run_frame(&self, session: &mut Session<O>) -> Result<Option<FrameRecord>> {
        let record = session.run_frame(self.input(session.frame()));
        for message in session.take_messages() {
            if message.severity == Severity::Error {
                bail!(message.text);
            }
        }
        match session.take_errors().into_iter().next() {
            Some(error) => Err(error.into()),
            None => Ok(record),
        }
    }
}
