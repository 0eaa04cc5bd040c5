//! A session as a person drives it. All that the window does is here, so that it can be tested without one.

use std::collections::VecDeque;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use hitscope_core::{Cheat, Input, PowerOn};
use hitscope_lua::{Message, ScriptError, ScriptSource, Severity};

use crate::debugger::{Breakpoint, Step};
use crate::microscope::Microscope;
use crate::saves::{Battery, Folders, States};
use crate::timeline::Timeline;
use crate::{Game, Movie, MovieFrame, Outcome, Session, bundled_script, read_script};

const LOG_LINES: usize = 2000;
/// A step over or out of code that never returns gives up after this many frames.
const LONGEST_STEP: u32 = 120;

pub struct LoadedScript {
    pub source: ScriptSource,
    id: Option<usize>,
    modified: Option<SystemTime>,
}

pub struct Player {
    pub session: Session,
    pub timeline: Timeline,
    pub microscope: Microscope,
    pub states: States,
    pub paused: bool,
    pub log: VecDeque<Message>,
    /// Messages that deserve to be seen at once, until the window takes them.
    pub news: Vec<Message>,
    scripts: Vec<LoadedScript>,
    breakpoints: Vec<Breakpoint>,
    battery: Option<Battery>,
    /// An empty script, whose state evaluates expressions when there is no other.
    prompt: usize,
    pending: MovieFrame,
}

fn modified(source: &ScriptSource) -> Option<SystemTime> {
    source.path.as_ref()?.metadata().ok()?.modified().ok()
}

impl Player {
    /// With a movie the battery save is left alone, as movies start from a blank cartridge.
    pub fn new(game: &Game, movie: Option<&Movie>, power_on: PowerOn, folders: &Folders) -> Result<Self> {
        let mut session = movie.map_or_else(|| Session::new(game, power_on), |movie| Session::playing(game, movie));
        let save_file = game
            .info
            .path
            .as_ref()
            .filter(|_| movie.is_none())
            .map(|rom| rom.with_file_name(format!("{}.sav", game.info.name)));
        let battery = save_file.map(|path| Battery::attach(path, &mut session)).transpose()?;
        session.keep_history();
        let prompt = session.engine.load(ScriptSource::native("prompt", ""))?;
        Ok(Self {
            session,
            timeline: Timeline::default(),
            microscope: Microscope::default(),
            states: States::new(folders, game),
            paused: false,
            log: VecDeque::new(),
            news: Vec::new(),
            scripts: Vec::new(),
            breakpoints: Vec::new(),
            battery,
            prompt,
            pending: MovieFrame::default(),
        })
    }

    pub fn say(&mut self, severity: Severity, text: impl Into<String>) {
        let message = Message {
            severity,
            text: text.into(),
        };
        if severity != Severity::Output && self.news.len() < 8 {
            self.news.push(message.clone());
        }
        self.log.push_back(message);
        self.log.drain(..self.log.len().saturating_sub(LOG_LINES));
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
        error
            .traceback
            .into_iter()
            .for_each(|line| self.say(Severity::Output, format!("    {line}")));
    }

    fn hear_scripts(&mut self) {
        let messages = std::mem::take(&mut self.session.host_mut().messages);
        messages
            .into_iter()
            .for_each(|message| self.say(message.severity, message.text));
        self.session
            .take_errors()
            .into_iter()
            .for_each(|error| self.show_error(error));
        let mut host = self.session.host_mut();
        self.paused = host.wants_pause.take().unwrap_or(self.paused) || std::mem::take(&mut host.wants_exit);
    }

    /// Each script, with whether it is running.
    pub fn scripts(&self) -> impl Iterator<Item = (&ScriptSource, bool)> {
        self.scripts.iter().map(|script| {
            (
                &script.source,
                script.id.is_some_and(|id| self.session.engine.is_running(id)),
            )
        })
    }

    pub fn load_bundled_script(&mut self) -> bool {
        bundled_script(self.session.game())
            .map(|script| self.load_script(script))
            .is_some()
    }

    /// Replaces the script of the same name, if there is one. The game goes on as it was.
    pub fn load_script(&mut self, source: ScriptSource) {
        self.unload_script(&source.name);
        let id = self
            .session
            .add_script(source.clone())
            .map_err(|error| self.show_error(error))
            .ok();
        self.scripts.push(LoadedScript {
            modified: modified(&source),
            source,
            id,
        });
        self.hear_scripts();
        if self.paused && !self.session.is_mid_frame() {
            // Going over the last frames again lets the new script draw on the paused picture.
            let shown = self.shown_frame();
            self.seek(shown.saturating_sub(4));
            self.seek(shown);
        }
    }

    pub fn unload_script(&mut self, name: &str) {
        let ids: Vec<usize> = self
            .scripts
            .extract_if(.., |script| script.source.name == name)
            .filter_map(|script| script.id)
            .collect();
        ids.into_iter().for_each(|id| self.session.remove_script(id));
    }

    /// Call about once a second: reloads scripts that were saved, and writes the battery save.
    pub fn housekeep(&mut self) {
        let is_stale =
            |script: &&LoadedScript| modified(&script.source).is_some_and(|time| Some(time) != script.modified);
        let stale: Vec<ScriptSource> = self
            .scripts
            .iter()
            .filter(is_stale)
            .map(|script| script.source.clone())
            .collect();
        for old in &stale {
            if let Some(Ok(source)) = old
                .path
                .as_ref()
                .map(|path| read_script(path, old.dialect, old.trusted))
            {
                self.say(Severity::Notice, format!("Reloaded {}", source.name));
                self.load_script(source);
            }
        }
        let flushed = self.flush_battery();
        self.report(flushed, "");
    }

    pub fn flush_battery(&mut self) -> Result<()> {
        self.battery
            .as_mut()
            .map_or(Ok(()), |battery| battery.flush(&self.session))
    }

    /// Evaluates Lua among the globals of the last script that is running.
    pub fn evaluate(&mut self, code: &str) {
        let script = self
            .scripts
            .iter()
            .rev()
            .filter_map(|script| script.id)
            .find(|&id| self.session.engine.is_running(id));
        self.say(Severity::Output, format!("> {code}"));
        let result = self.session.engine.evaluate(script.unwrap_or(self.prompt), code);
        self.session.note_edit();
        self.hear_scripts();
        self.say(Severity::Output, result.unwrap_or_else(|error| error.message));
    }

    /// The frame whose picture is on screen.
    pub fn shown_frame(&self) -> u64 {
        self.session.frame().saturating_sub(1)
    }

    pub fn is_playing_movie(&self) -> bool {
        self.session
            .host()
            .movie
            .as_ref()
            .is_some_and(|(_, length)| self.session.frame() < *length)
    }

    pub fn take_over(&mut self) {
        self.session.take_over();
        self.timeline.forget_from(self.session.frame());
    }

    /// Presses reset, or switches off and on, as the next frame begins.
    pub fn reset(&mut self, power: bool) {
        self.take_over();
        self.pending = MovieFrame {
            reset: !power,
            power,
            ..MovieFrame::default()
        };
    }

    pub fn set_cheats(&mut self, codes: &str) -> Result<()> {
        let cheats = codes
            .split([' ', ',', '+'])
            .filter(|code| !code.is_empty())
            .map(str::parse::<Cheat>)
            .collect::<Result<_, _>>()?;
        self.session.host_mut().console.set_cheats(cheats);
        self.session.note_edit();
        Ok(())
    }

    /// Runs a frame, or up to a breakpoint. While paused with no button held, it repeats what was played before.
    pub fn advance(&mut self, input: Input) {
        let hands_on = !self.paused || input.pads.iter().any(|pad| !pad.is_empty());
        if hands_on && !self.is_playing_movie() && self.session.frame() < self.session.input_end() {
            self.take_over();
        }
        let live = MovieFrame {
            input,
            ..std::mem::take(&mut self.pending)
        };
        let (breakpoints, prompt, mut broke) = (&self.breakpoints, self.prompt, false);
        let outcome = self.session.run_until(live, false, |engine, stop| {
            broke = breakpoints
                .iter()
                .any(|breakpoint| breakpoint.is_met(engine, stop, prompt));
            broke
        });
        self.paused |= broke;
        self.absorb(outcome);
    }

    fn absorb(&mut self, outcome: Outcome) {
        if let Outcome::Frame(record) = outcome {
            record.inspect(|record| self.timeline.record(record.note.frame, record.note.lag, &record.tests));
            if let Some(test) = self.look().filter(|_| !self.paused) {
                let what = if test.hit {
                    "Hit".to_owned()
                } else {
                    format!("Miss by {} px", test.gap())
                };
                self.say(
                    Severity::Notice,
                    format!("{what}: {} and {}", test.a.object, test.b.object),
                );
                (self.paused, self.microscope.chosen) = (true, Some(test.a.object));
            }
        }
        self.hear_scripts();
    }

    fn look(&mut self) -> Option<hitscope_collide::Test> {
        self.timeline.record(
            self.shown_frame(),
            self.session.host().console.lagged(),
            &self.session.last_tests(),
        );
        self.microscope.observe(&self.session.host())
    }

    pub fn seek(&mut self, frame: u64) {
        self.session.seek(frame, |record| {
            self.timeline.record(record.note.frame, record.note.lag, &record.tests)
        });
        self.look();
        self.hear_scripts();
    }

    /// Pauses on the picture that shows the tests of `frame`, and chooses what was hit in it.
    pub fn show_tests_of(&mut self, frame: u64) {
        self.paused = true;
        let shows = |player: &Self| {
            player
                .session
                .host()
                .recorder
                .scene
                .tests
                .iter()
                .any(|test| test.frame == frame)
        };
        let picture = (frame..frame + 4).find(|&picture| {
            self.seek(picture);
            shows(self)
        });
        self.seek(picture.unwrap_or(frame + 1));
        let hit = self
            .session
            .host()
            .recorder
            .scene
            .tests
            .iter()
            .find(|test| test.hit)
            .map(|test| test.a.object.clone());
        self.microscope.chosen = hit.or(self.microscope.chosen.take());
    }

    /// Moves the chosen object. When paused, the game then runs until it has tested the object where it now is.
    pub fn drag(&mut self, by: [i32; 2]) {
        let Some(object) = self
            .microscope
            .chosen
            .clone()
            .filter(|object| self.session.host().movable.contains(&object.kind))
        else {
            return;
        };
        self.session.engine.drag(&object, by);
        self.session.note_edit();
        if self.paused {
            self.advance(Input::default());
            self.advance(Input::default());
        }
    }

    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    /// Adds the breakpoint, or removes it if it is there.
    pub fn toggle_breakpoint(&mut self, breakpoint: Breakpoint) {
        if self.breakpoints.extract_if(.., |known| *known == breakpoint).count() == 0 {
            self.breakpoints.push(breakpoint);
        }
        let watches = self
            .breakpoints
            .iter()
            .map(|breakpoint| (breakpoint.watch, breakpoint.address..=breakpoint.address))
            .collect();
        self.session.host_mut().set_debugger_watches(watches);
    }

    pub fn step(&mut self, step: Step) {
        self.paused = true;
        let next = |console: &hitscope_core::Console| console.instruction_at(console.registers().pc).mnemonic;
        let (start, mut about_to_run) = (
            self.session.host().console.registers().s,
            next(&self.session.host().console),
        );
        let mut done = false;
        for _ in 0..LONGEST_STEP {
            let outcome = self.session.run_until(MovieFrame::default(), true, |engine, stop| {
                let console = &engine.host().console;
                done = !stop.contains(hitscope_core::Stop::EXEC)
                    && step.is_done(start, std::mem::replace(&mut about_to_run, next(console)), console);
                done
            });
            self.absorb(outcome);
            if done {
                break;
            }
        }
    }

    pub fn load_state(&mut self, path: &Path) -> Result<()> {
        self.states.load(path, &mut self.session)?;
        self.timeline = Timeline::default();
        Ok(())
    }

    pub fn export_movie(&self, path: &Path) -> Result<()> {
        let movie = self
            .session
            .movie()
            .context("the input since power-on is not known, so there is no movie to save")?;
        crate::files::write(path, movie.to_fm2(self.session.game()).as_bytes())
    }
}
