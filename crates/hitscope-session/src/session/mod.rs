//! One game being played. Every change goes through the session, which drops the checkpoints and facts after it.

mod editing;
mod movies;
mod profile;
mod running;
mod scripts;
mod seeking;
mod states;

use std::cell::Ref;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use hitscope_collide::Name;
use hitscope_collide::trace::Header;
use hitscope_core::{Console, Outputs, PowerOn, PpuRegisters, Snapshot, Watch};
use hitscope_formats::{Game, Movie, MovieFrame, Take};
use hitscope_overlay::{Canvas, Mark, Style, terrain_marks};
use hitscope_profile::Profile;

use crate::history::History;
use crate::host::Reel;
use crate::revisions::Revisions;
use crate::timeline::Timeline;
use crate::{Host, Message, Mouse, NoScripts, Observer, Palette, Replay, Runner, ScriptSource, Severity, Variables};
pub use running::Outcome;
pub use scripts::Requests;

pub struct Session<O = NoScripts> {
    pub(crate) runner: Runner<O>,
    game: Game,
    scripts: Vec<(usize, ScriptSource)>,
    profile: Option<Arc<Profile>>,
    /// `None` in a session that only runs forward.
    history: Option<History>,
    /// The scripts' variables at the take's start, when the checkpoint that held them is out of date.
    first_variables: Option<Variables>,
    revisions: Revisions,
    timeline: Timeline,
    /// The frame that a seek is going to.
    destination: Option<u64>,
    /// The console is in a past that the take no longer has.
    is_adrift: bool,
    in_frame: bool,
    /// The CPU has stopped for good, and the user has been told.
    is_jammed: bool,
    outputs: Outputs,
    measures_sprites: bool,
    scripts_may_look: bool,
    /// The routines whose shapes have disagreed with the game.
    disagreeing: BTreeSet<Name>,
}

impl<O: Observer> Session<O> {
    pub fn new(game: &Game, power_on: PowerOn) -> Self {
        Self::around(game, Console::new(&game.rom, power_on), Take::from_power_on(power_on))
    }

    /// Fails if the take starts from a state that is not of this game.
    pub fn of_take(game: &Game, take: Take) -> Result<Self> {
        Ok(Self::around(game, take.start.console(&game.rom)?, take))
    }

    pub fn playing(game: &Game, movie: &Movie) -> Self {
        let mut session = Self::of_take(game, movie.take(game)).unwrap_or_else(|error| {
            let mut blank = Self::new(game, movie.power_on);
            blank.say(Severity::Error, format!("{}: {error:#}", movie.name));
            blank
        });
        let length = session.input_end();
        session.runner.host_mut().movie = Some((movie.name.clone(), length));
        if movie.is_for_another_rom(game) {
            let text = format!(
                "{}: the movie was made with another ROM, and may not stay in sync",
                movie.name
            );
            session.say(Severity::Warning, text);
        }
        session
    }

    fn around(game: &Game, console: Console, take: Take) -> Self {
        let mut host = Host::new(console, game.info.clone(), game.symbols.clone());
        host.reel = Reel::new(take);
        Self {
            runner: Runner::new(host),
            game: game.clone(),
            scripts: Vec::new(),
            profile: None,
            history: None,
            first_variables: None,
            revisions: Revisions::default(),
            timeline: Timeline::default(),
            destination: None,
            is_adrift: false,
            in_frame: false,
            is_jammed: false,
            outputs: Outputs::ALL,
            measures_sprites: false,
            scripts_may_look: false,
            disagreeing: BTreeSet::new(),
        }
    }

    pub(crate) fn copy_for(replay: &Replay<O>) -> Result<Self> {
        let original = replay.take();
        let take = Take {
            start: original.start.clone(),
            edits: original.edits.clone(),
            ..Take::default()
        };
        let mut copy = Self::of_take(&replay.game, take)?;
        let mut host = copy.runner.host_mut();
        host.is_copy = true;
        host.options = replay.options.clone();
        host.reel.played = replay.played;
        host.reel.is_recording = replay.records;
        if let Some(shortcut) = &replay.shortcut {
            host.console.restore(&shortcut.console);
            host.reel.go_to(shortcut.console.frame(), shortcut.next_edit);
        }
        drop(host);
        copy.set_profile(replay.profile.clone())?;
        Ok(copy)
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn host(&self) -> Ref<'_, Host> {
        self.runner.host()
    }

    /// What a trace says of the game.
    pub fn trace_header(&self) -> Header {
        let region = self.host().console.region();
        let Game { info, rom, .. } = &self.game;
        Header::new(
            &info.name,
            rom.crc32,
            region.frames_per_second(),
            region.cycles_per_frame(),
        )
    }

    pub fn take(&self) -> Ref<'_, Take> {
        Ref::map(self.host(), |host| &host.reel.take)
    }

    /// Goes up whenever the take changes.
    pub fn revision(&self) -> u64 {
        self.host().reel.revision
    }

    /// The facts of the frames that have been played. Only a session that keeps its history has any.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// The frame that runs next, which is the number of finished ones.
    pub fn frame(&self) -> u64 {
        self.host().console.frame()
    }

    pub fn is_mid_frame(&self) -> bool {
        self.in_frame
    }

    /// The first frame for which no input is known.
    pub fn input_end(&self) -> u64 {
        self.take().end()
    }

    pub fn logged_input(&self, frame: u64) -> Option<MovieFrame> {
        let take = self.take();
        let is_known = (take.start.frame()..take.end()).contains(&frame);
        is_known.then(|| take.input(frame))
    }

    pub fn set_outputs(&mut self, outputs: Outputs) {
        self.outputs = outputs;
        self.runner.host_mut().console.set_outputs(outputs);
    }

    pub fn set_sample_rate(&mut self, samples_per_second: f64) {
        self.runner.host_mut().console.set_sample_rate(samples_per_second);
    }

    pub fn set_palette(&mut self, palette: Palette) {
        self.runner.host_mut().palette = palette;
    }

    /// The mouse and the keys, as scripts see them.
    pub fn set_desk(&mut self, mouse: Mouse, keys: BTreeSet<String>) {
        let mut host = self.runner.host_mut();
        host.mouse = mouse;
        host.keys = keys;
    }

    pub fn set_debugger_watches(&mut self, watches: Vec<(Watch, RangeInclusive<u16>)>) {
        self.runner.host_mut().set_debugger_watches(watches);
    }

    /// Has records compare shapes with their sprites, now and then.
    pub fn measure_sprites(&mut self) {
        self.measures_sprites = true;
    }

    /// The PPU has to catch up with the CPU first, which changes nothing that the game can see.
    pub fn ppu_registers(&mut self) -> PpuRegisters {
        self.runner.host_mut().console.ppu_registers()
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.runner.host_mut().console.snapshot()
    }

    fn say(&mut self, severity: Severity, text: String) {
        self.runner.host_mut().say(severity, text);
    }

    /// What the scripts and the session have said since the last look.
    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.runner.host_mut().messages)
    }

    /// The overlay of the picture: its terrain, unless the style hides the kind `terrain`, and then its tests.
    pub fn marks(&self, style: &Style) -> Vec<Mark> {
        let mut marks = Vec::new();
        if !style.hidden_kinds.contains("terrain") {
            // The script is stopped, with this error, when the next frame ends.
            marks = terrain_marks(&self.terrain().unwrap_or_default());
        }
        let host = self.host();
        marks.extend(host.recorder.scene.marks(&host.kinds, &host.effects, style));
        marks
    }

    /// The picture, with the overlay in `style` if one is given.
    pub fn render(&self, style: Option<&Style>, scale: usize) -> Canvas {
        let marks = style.map(|style| self.marks(style)).unwrap_or_default();
        let host = self.host();
        let mut canvas = host.palette.paint(host.console.picture()).scaled(scale);
        canvas.draw(&marks, scale as i32);
        canvas
    }
}
