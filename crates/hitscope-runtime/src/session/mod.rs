//! One game being run.

mod rewind;
mod states;

use std::cell::{Ref, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use hitscope_collide::{Name, Test};
use hitscope_core::{Outputs, PowerOn, Stop};
use hitscope_lua::{Engine, Event, FrameRecord, Host, ScriptError, ScriptSource, ScriptState, Severity};
use hitscope_overlay::{Canvas, Style};

use crate::history::History;
use crate::{Game, Movie, MovieFrame, fit};

/// One disagreement can be a quirk of the game; this many point at the script.
const DISAGREEMENTS_TO_WARN: u32 = 5;

/// The console and the scripts' variables at the start of a frame.
#[derive(Clone)]
pub struct Checkpoint(Rc<ScriptState>);

pub enum Outcome {
    /// A frame ended. The record is of the frame before it, whose verdicts are all in.
    Frame(Option<FrameRecord>),
    Stopped,
}

pub struct Session {
    pub(crate) engine: Engine,
    game: Game,
    power_on: PowerOn,
    scripts: Vec<(usize, ScriptSource)>,
    /// The input of each frame from `log_start` on: a movie's, and with history, the player's.
    log: Vec<MovieFrame>,
    log_start: u64,
    history: Option<History>,
    in_frame: bool,
    outputs: Outputs,
    measures_sprites: bool,
    disagreements: BTreeMap<Name, u32>,
}

impl Session {
    pub fn new(game: &Game, power_on: PowerOn) -> Self {
        let host = Host::new(
            hitscope_core::Console::new(&game.rom, power_on),
            game.info.clone(),
            game.symbols.clone(),
        );
        Self {
            engine: Engine::new(host),
            game: game.clone(),
            power_on,
            scripts: Vec::new(),
            log: Vec::new(),
            log_start: 0,
            history: None,
            in_frame: false,
            outputs: Outputs::ALL,
            measures_sprites: false,
            disagreements: BTreeMap::new(),
        }
    }

    pub fn playing(game: &Game, movie: &Movie) -> Self {
        let mut session = Self::new(game, movie.power_on);
        session.log = movie.frames.clone();
        session.host_mut().movie = Some((movie.name.clone(), movie.frames.len() as u64));
        if movie.is_for_another_rom(game) {
            session.host_mut().say(
                Severity::Warning,
                format!(
                    "{}: the movie was made with another ROM, and may not stay in sync",
                    movie.name
                ),
            );
        }
        session
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn host(&self) -> Ref<'_, Host> {
        self.engine.host()
    }

    pub fn host_mut(&mut self) -> RefMut<'_, Host> {
        self.engine.host_mut()
    }

    /// The frame that runs next, which is the number of finished ones.
    pub fn frame(&self) -> u64 {
        self.host().console.frame()
    }

    pub fn is_mid_frame(&self) -> bool {
        self.in_frame
    }

    pub fn set_outputs(&mut self, outputs: Outputs) {
        self.outputs = outputs;
        self.host_mut().console.set_outputs(outputs);
    }

    /// Has records compare shapes with their sprites, now and then.
    pub fn measure_sprites(&mut self) {
        self.measures_sprites = true;
    }

    pub fn add_script(&mut self, source: ScriptSource) -> Result<usize, ScriptError> {
        let id = self.engine.load(source.clone())?;
        self.scripts.push((id, source));
        self.disagreements.clear();
        Ok(id)
    }

    pub fn remove_script(&mut self, id: usize) {
        self.engine.unload(id);
        self.scripts.retain(|(known, _)| *known != id);
    }

    pub fn has_scripts(&self) -> bool {
        !self.scripts.is_empty()
    }

    /// The errors that have stopped scripts since the last look.
    pub fn take_errors(&mut self) -> Vec<ScriptError> {
        self.engine.take_errors()
    }

    /// Whether a Lua expression is true among a script's globals.
    pub fn holds(&self, script: usize, condition: &str) -> Result<bool, ScriptError> {
        self.engine.holds(script, condition)
    }

    pub fn last_tests(&self) -> Vec<Test> {
        self.engine.last_tests()
    }

    /// The first frame for which no input is known.
    pub fn input_end(&self) -> u64 {
        self.log_start + self.log.len() as u64
    }

    pub fn logged_input(&self, frame: u64) -> Option<MovieFrame> {
        self.log.get(frame.checked_sub(self.log_start)? as usize).copied()
    }

    /// Runs to the end of a frame. `live` is the input if none is logged for it.
    pub fn run_frame(&mut self, live: MovieFrame) -> Option<FrameRecord> {
        match self.run_until(live, false, |_, _| false) {
            Outcome::Frame(record) => record,
            Outcome::Stopped => None,
        }
    }

    /// Runs until the frame ends or `stops` says so; with `stepping` it is asked after each instruction.
    pub(crate) fn run_until(
        &mut self,
        live: MovieFrame,
        stepping: bool,
        mut stops: impl FnMut(&Engine, Stop) -> bool,
    ) -> Outcome {
        if !std::mem::replace(&mut self.in_frame, true) {
            self.begin_frame(live);
        }
        loop {
            let stop = self.engine.run(stepping);
            let stopped = stops(&self.engine, stop);
            if stop.contains(Stop::FRAME) {
                return Outcome::Frame(self.end_frame());
            }
            if stopped {
                return Outcome::Stopped;
            }
        }
    }

    fn begin_frame(&mut self, live: MovieFrame) {
        let frame = self.frame();
        if let Some(edit) = self
            .history
            .as_ref()
            .and_then(|history| history.edit_at(frame))
            .cloned()
        {
            self.engine.restore(&edit.0);
        } else if self.history.as_ref().is_some_and(|history| history.wants(frame)) {
            self.remember(false);
        }
        self.engine.begin_frame();
        // A script may just have loaded a state.
        let frame = self.frame();
        if self.history.is_some() && !(self.log_start..self.input_end()).contains(&frame) {
            if frame != self.input_end() {
                (self.log, self.log_start) = (Vec::new(), frame);
            }
            self.log.push(live);
        }
        let step = self.logged_input(frame).unwrap_or(live);
        self.engine.apply_input(step.input);
        if step.power || step.reset {
            step.press_buttons(&mut self.host_mut().console);
            self.engine.emit(Event::Reset);
        }
    }

    fn end_frame(&mut self) -> Option<FrameRecord> {
        self.in_frame = false;
        let record = self.engine.end_frame();
        if self.measures_sprites {
            fit::measure(&mut self.host_mut());
        }
        record.inspect(|record| self.check_verdicts(record))
    }

    fn check_verdicts(&mut self, record: &FrameRecord) {
        for test in record.tests.iter().filter(|test| test.disagrees()) {
            let count = self.disagreements.entry(test.routine.clone()).or_default();
            *count += 1;
            if *count == DISAGREEMENTS_TO_WARN {
                let (said, shapes) = if test.hit {
                    ("a hit", "are apart")
                } else {
                    ("no hit", "overlap")
                };
                let text = format!(
                    "{}: the script's shapes disagree with the game: in frame {} it found {said}, but the {} and the {} {shapes}",
                    test.routine, test.frame, test.a.geometry, test.b.geometry
                );
                self.host_mut().say(Severity::Warning, text);
            }
        }
    }

    /// Ends the run: returns the last frame's record, and lets scripts say their last words.
    pub fn finish(&mut self) -> Option<FrameRecord> {
        self.engine.finish();
        self.host_mut().recorder.settle()
    }

    /// The picture, with the overlay in `style` if one is given.
    pub fn render(&self, style: Option<&Style>, scale: usize) -> Canvas {
        let host = self.host();
        let mut canvas = host.palette.paint(host.console.picture()).scaled(scale);
        if let Some(style) = style {
            canvas.draw(&host.recorder.scene.display_list(&host.kinds, style), scale as i32);
        }
        canvas
    }
}
