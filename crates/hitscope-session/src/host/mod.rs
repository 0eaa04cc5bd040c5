//! What scripts and their session share.

mod messages;
mod reel;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use hitscope_collide::{Contacts, Effect, Effects, Kinds, Name, Test};
use hitscope_core::{Buttons, Console, Input, Snapshot, StateError, Watch};
use hitscope_formats::{Change, GameInfo, MOST_FRAMES, Moment, MovieFrame, RowEdit, Symbols, Take};

use crate::timeline::Timeline;
use crate::{Knowledge, Palette, Recorder};
pub use messages::{Message, Severity};
pub(crate) use reel::Reel;

pub type SharedHost = Rc<RefCell<Host>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    FrameStart,
    FrameEnd,
    /// After every script's `FrameEnd`.
    Paint,
    Nmi,
    Irq,
    Reset,
    StateLoaded,
    StateSaved,
    Contact,
    Drag,
    Exit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OptionValue {
    Switch(bool),
    Number(f64),
    Choice(String),
}

/// A setting that a script offers as a control in the window.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptOption {
    pub value: OptionValue,
    pub range: RangeInclusive<f64>,
    pub choices: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mouse {
    pub x: i32,
    pub y: i32,
    /// Left, right and middle.
    pub buttons: [bool; 3],
}

/// What passes between scripts and the input editor.
#[non_exhaustive]
pub struct Editor {
    pub selection: Range<u64>,
    pub timeline: Timeline,
    /// What scripts have asked for.
    pub edits: Vec<RowEdit>,
    pub destination: Option<u64>,
}

/// What a script wants done with the take, before the next frame.
pub enum MovieRequest {
    /// Drop the input that is still to come.
    Stop,
    Restart,
    Play {
        name: String,
        take: Box<Take>,
    },
    /// Begin an empty take at power-on, and write all input to it.
    Record,
}

/// What scripts do to a pad until the frame ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct Forced {
    held: Buttons,
    released: Buttons,
}

pub struct Host {
    pub console: Console,
    pub game: GameInfo,
    pub symbols: Symbols,
    pub palette: Palette,
    pub recorder: Recorder,
    pub contacts: Contacts,
    pub kinds: Kinds,
    pub effects: Effects,
    pub knowledge: Knowledge,
    pub options: BTreeMap<String, ScriptOption>,
    /// The kinds that a script knows how to move.
    pub movable: BTreeSet<Name>,
    pub mouse: Mouse,
    pub keys: BTreeSet<String>,
    /// The name and length of the movie being played.
    pub movie: Option<(String, u64)>,
    pub messages: Vec<Message>,
    /// The names of the scripts that the sandbox has refused something, which trust would allow.
    pub refused_scripts: BTreeSet<String>,
    /// A script has asked to pause, or to go on.
    pub wants_pause: Option<bool>,
    /// The status with which a script has asked to end the run.
    pub exit_status: Option<u8>,
    /// While the input editor is open.
    pub editor: Option<Editor>,
    pub(crate) movie_request: Option<MovieRequest>,
    pub(crate) reel: Reel,
    pub(crate) forced: [Forced; 4],
    pub(crate) pending_events: Vec<Event>,
    pub(crate) is_copy: bool,
    pub(crate) are_watches_stale: bool,
    pub(crate) states_loaded: u64,
    /// How often each warning has been given.
    warnings: BTreeMap<String, u64>,
    debugger_watches: Vec<(Watch, RangeInclusive<u16>)>,
}

impl Host {
    pub fn new(console: Console, game: GameInfo, symbols: Symbols) -> Self {
        Self {
            palette: Palette::of(console.region()),
            console,
            game,
            symbols,
            recorder: Recorder::default(),
            contacts: Contacts::default(),
            kinds: Kinds::default(),
            effects: Effects::default(),
            knowledge: Knowledge::default(),
            options: BTreeMap::new(),
            movable: BTreeSet::new(),
            mouse: Mouse::default(),
            keys: BTreeSet::new(),
            movie: None,
            messages: Vec::new(),
            refused_scripts: BTreeSet::new(),
            wants_pause: None,
            exit_status: None,
            editor: None,
            movie_request: None,
            reel: Reel::default(),
            forced: Default::default(),
            pending_events: Vec::new(),
            is_copy: false,
            are_watches_stale: false,
            states_loaded: 0,
            warnings: BTreeMap::new(),
            debugger_watches: Vec::new(),
        }
    }

    /// A copy of a session has no effect outside itself: its scripts write no file and print nothing.
    pub fn is_copy(&self) -> bool {
        self.is_copy
    }

    /// Each may have put older progress into the cartridge.
    pub fn states_loaded(&self) -> u64 {
        self.states_loaded
    }

    pub fn take(&self) -> &Take {
        &self.reel.take
    }

    /// The take from its start to now, unless something has happened that it does not hold.
    pub fn take_so_far(&self) -> Option<Take> {
        let frame = self.console.frame();
        if self.reel.has_strayed || frame > MOST_FRAMES as u64 {
            return None;
        }
        let mut take = self.reel.take.clone();
        take.frames.resize(frame as usize, MovieFrame::default());
        take.edits.truncate(self.reel.next_edit);
        Some(take)
    }

    /// A copy has no movie, and frames that were played stay as they are.
    pub fn ask_for(&mut self, request: MovieRequest) {
        if self.is_copy || self.reel.is_replaying() && !self.reel.is_by_hand {
            return;
        }
        match &request {
            MovieRequest::Stop | MovieRequest::Record => self.movie = None,
            MovieRequest::Play { name, take } => self.movie = Some((name.clone(), take.end())),
            MovieRequest::Restart => {}
        }
        self.movie_request = Some(request);
    }

    /// The tests of the frame that is running, or that has just ended.
    pub fn tests_of_frame(&self) -> impl Iterator<Item = &Test> {
        self.recorder.tests_of(self.reel.frame())
    }

    /// Whether a harm to the player would be noticed: by a sign, or by a hit that is known to hurt.
    pub fn knows_harm(&self) -> bool {
        !self.knowledge.harm.is_empty() || self.effects.includes(Effect::Hurts)
    }

    /// Whether the player has been hurt in that frame.
    pub fn is_hurt(&self) -> bool {
        let hurts = |test: &Test| test.hit && self.effects.of(test) == Effect::Hurts;
        self.knowledge.harm.has_shown(&self.console) || self.tests_of_frame().any(hurts)
    }

    /// Watches that stop the run for the owner's sake, beside the scripts' own.
    pub fn set_debugger_watches(&mut self, watches: Vec<(Watch, RangeInclusive<u16>)>) {
        self.debugger_watches = watches;
        self.are_watches_stale = true;
    }

    /// Sets the host's own watches before a run. `return_level` is the observer's. Returns whether all watches were cleared,
    /// so that the observer must set its own again.
    pub fn prepare_watches(&mut self, return_level: Option<u8>, are_observers_stale: bool) -> bool {
        let levels = return_level.into_iter().chain(self.knowledge.return_level());
        self.console.watch_return(levels.min());
        let are_stale = std::mem::take(&mut self.are_watches_stale) || are_observers_stale;
        if are_stale {
            self.console.clear_watches();
            self.knowledge.install_watches(&mut self.console);
            for (watch, range) in &self.debugger_watches {
                self.console.watch(range.clone(), *watch);
            }
        }
        are_stale
    }

    /// Changes the console, and keeps the change in the take. A script cannot change a frame that has been played.
    pub fn change(&mut self, change: Change) -> Result<(), StateError> {
        if self.reel.take_edit_if_next(&change, &self.console) {
            return self.apply(&change);
        }
        if change.is_idle(&self.console) {
            return Ok(());
        }
        if self.reel.is_closed_to_change() {
            return Ok(());
        }
        if let Change::State(bytes) = &change {
            let snapshot = self.console.parse_snapshot(bytes)?;
            if self.reel.is_recording && snapshot.frame() >= MOST_FRAMES as u64 {
                return Err(StateError::Impossible);
            }
            self.jump_to(&snapshot);
            self.reel.note_jump(change, &self.console);
            return Ok(());
        }
        self.reel.note_change(change.clone(), &self.console);
        self.apply(&change)
    }

    fn apply(&mut self, change: &Change) -> Result<(), StateError> {
        match change {
            Change::State(bytes) => {
                let snapshot = self.console.parse_snapshot(bytes)?;
                self.jump_to(&snapshot);
                return Ok(());
            }
            Change::Reset | Change::Power => self.pending_events.push(Event::Reset),
            _ => {}
        }
        change.apply(&mut self.console)
    }

    /// Makes the take's edits that are due.
    pub(crate) fn apply_due_edits(&mut self) {
        while let Some(edit) = self.reel.take_due_edit(&self.console) {
            if let Err(error) = self.apply(&edit.change) {
                self.say(
                    Severity::Error,
                    format!("the take's edit in frame {} failed: {error}", edit.frame),
                );
            }
        }
    }

    /// Holds some buttons of a pad and keeps others up, until the frame ends.
    pub fn force_buttons(&mut self, pad: usize, held: Buttons, released: Buttons) {
        self.forced[pad] = Forced { held, released };
        let input = self.with_forced(self.console.input());
        if matches!(self.reel.moment(&self.console), Moment::During(_)) {
            // Only a state can fail to apply.
            let _ = self.change(Change::Input(input));
        } else {
            self.console.set_input(input);
        }
    }

    pub(crate) fn with_forced(&self, mut input: Input) -> Input {
        for (pad, forced) in input.pads.iter_mut().zip(self.forced) {
            *pad = (*pad | forced.held) - forced.released;
        }
        input
    }

    /// Restores the console alone; scripts keep their variables, as they do in other emulators.
    pub fn jump_to(&mut self, snapshot: &Snapshot) {
        self.console.restore(snapshot);
        self.states_loaded += 1;
        self.recorder.forget_tests();
        self.knowledge.calls = Default::default();
        self.knowledge.harm.begin_frame(&self.console);
        self.contacts = Contacts::default();
        self.pending_events.push(Event::StateLoaded);
    }
}
