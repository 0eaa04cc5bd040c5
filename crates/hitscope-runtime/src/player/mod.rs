//! A session as a person drives it. All that the window does is here, so that it can be tested without one.

mod debugging;
mod editing;
mod explanation;
mod keeping;
mod profile;
mod scripts;
mod transport;

use std::collections::VecDeque;

use anyhow::Result;
use hitscope_core::PowerOn;

use crate::debugger::{Breakpoint, Notes};
use crate::job::Job;
use crate::microscope::Microscope;
use crate::saves::{Battery, Folders, States, TakeKeeper};
use crate::timeline::Timeline;
use crate::{Branch, Game, Message, Movie, MovieFrame, ScriptError, Session, Severity};
pub use hitscope_collide::Explanation;
pub use hitscope_formats::RowEdit;
pub use scripts::LoadedScript;
pub use transport::InputMode;

const LOG_LINES: usize = 2000;
const MOST_NEWS: usize = 8;

pub struct Player {
    pub session: Session,
    /// The session's own.
    pub timeline: Timeline,
    pub microscope: Microscope,
    pub states: States,
    pub notes: Notes,
    pub paused: bool,
    pub mode: InputMode,
    pub log: VecDeque<Message>,
    /// Messages that deserve to be seen at once, until the window takes them.
    pub news: Vec<Message>,
    folders: Folders,
    scripts: Vec<LoadedScript>,
    breakpoints: Vec<Breakpoint>,
    branches: Vec<Branch>,
    battery: Option<Battery>,
    keeper: TakeKeeper,
    /// The session's revision when the take was last kept; `None` if something else has changed since.
    kept_revision: Option<u64>,
    /// Finds the tests of the frames that were played before a script was loaded.
    catching_up: Option<Job<()>>,
    seeking: Option<transport::Seek>,
    /// An empty script, whose state evaluates expressions when there is no other.
    prompt: usize,
    /// The console's own buttons, for the next frame.
    pending: MovieFrame,
}

impl Player {
    /// With a movie the battery save is left alone, as a movie has its own start.
    pub fn new(game: &Game, movie: Option<&Movie>, power_on: PowerOn, folders: &Folders) -> Result<Self> {
        let mut session = match movie {
            Some(movie) => Session::playing(game, movie),
            None => Session::new(game, power_on),
        };
        let mut battery = None;
        if let (Some(rom), None) = (&game.info.path, movie) {
            let save_file = rom.with_file_name(format!("{}.sav", game.info.name));
            battery = Some(Battery::attach_with_refuge(
                save_file,
                folders.of_game(game),
                &mut session,
            )?);
        }
        session.keep_history();
        let prompt = session.add_prompt("prompt")?;
        Ok(Self {
            timeline: session.timeline().clone(),
            kept_revision: Some(session.revision()),
            session,
            microscope: Microscope::default(),
            states: States::new(folders, game),
            notes: Notes::open(folders, game),
            paused: false,
            mode: if movie.is_some() {
                InputMode::Keep
            } else {
                InputMode::Replace
            },
            log: VecDeque::new(),
            news: Vec::new(),
            folders: folders.clone(),
            scripts: Vec::new(),
            breakpoints: Vec::new(),
            branches: movie.map(|movie| movie.branches().to_vec()).unwrap_or_default(),
            battery,
            keeper: TakeKeeper::new(folders, game),
            catching_up: None,
            seeking: None,
            prompt,
            pending: MovieFrame::default(),
        })
    }

    pub fn say(&mut self, severity: Severity, text: impl Into<String>) {
        let message = Message {
            severity,
            text: text.into(),
        };
        if severity != Severity::Output && self.news.len() < MOST_NEWS {
            self.news.push(message.clone());
        }
        self.log.push_back(message);
        if self.log.len() > LOG_LINES {
            self.log.pop_front();
        }
    }

    /// Shows a failure, or `done` if it is not empty.
    pub fn report(&mut self, result: Result<()>, done: &str) {
        match result {
            Ok(()) if done.is_empty() => {}
            Ok(()) => self.say(Severity::Notice, done),
            Err(error) => self.say(Severity::Error, format!("{error:#}")),
        }
    }

    fn show_error(&mut self, error: ScriptError) {
        self.say(Severity::Error, error.message);
        for line in error.traceback {
            self.say(Severity::Output, format!("    {line}"));
        }
    }

    fn hear_scripts(&mut self) {
        for message in self.session.take_messages() {
            self.say(message.severity, message.text);
        }
        for error in self.session.take_errors() {
            self.show_error(error);
        }
        let requests = self.session.take_requests();
        self.paused = requests.pause.unwrap_or(self.paused) || requests.exit.is_some();
        let (edits, destination) = self.session.take_editor_requests();
        if !edits.is_empty() {
            let made = self.make_scripts_edits(edits);
            self.report(made, "");
        }
        if let Some(frame) = destination {
            self.start_seek(frame);
        }
    }

    /// The frame whose picture is on screen.
    pub fn shown_frame(&self) -> u64 {
        self.session.frame().saturating_sub(1)
    }

    /// The frame on screen, or the one that a seek will bring there.
    pub fn viewed_frame(&self) -> u64 {
        self.seeking().map_or(self.shown_frame(), |(frame, _)| frame)
    }

    /// Call about once a second: reloads scripts that were saved, and writes the battery save and the take.
    pub fn housekeep(&mut self) {
        self.reload_saved_scripts();
        if let Some(job) = self.catching_up.take_if(|job| job.is_finished()) {
            let result = job
                .wait()
                .map_err(|error| error.context("earlier frames have no tests"));
            self.report(result, "");
        }
        let flushed = self.flush_battery();
        self.report(flushed, "");
        if !self.keeper.is_busy() {
            let kept = self.keep_take();
            self.report(kept, "");
        }
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.stop_catching_up();
        let _ = self.keeper.wait();
    }
}
