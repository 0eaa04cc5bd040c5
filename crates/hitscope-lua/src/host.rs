//! What scripts and their owner share.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use hitscope_collide::{Contacts, Kinds, Name};
use hitscope_core::{Buttons, Console, Input, Snapshot, Watch};

use crate::hooks::Hooks;
use crate::{Palette, Recorder, Symbols};

/// Messages past this many between two looks are dropped.
const MOST_MESSAGES: usize = 100_000;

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

impl Event {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "frame_start" => Self::FrameStart,
            "frame" => Self::FrameEnd,
            "paint" => Self::Paint,
            "nmi" => Self::Nmi,
            "irq" => Self::Irq,
            "reset" => Self::Reset,
            "state_loaded" => Self::StateLoaded,
            "state_saved" => Self::StateSaved,
            "contact" => Self::Contact,
            "drag" => Self::Drag,
            "exit" => Self::Exit,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// What a script printed.
    Output,
    Notice,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub severity: Severity,
    pub text: String,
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

#[derive(Clone, Debug, Default)]
pub struct GameInfo {
    pub name: String,
    pub path: Option<PathBuf>,
    pub md5: [u8; 16],
    pub sha1: [u8; 20],
}

pub struct Host {
    pub console: Console,
    pub game: GameInfo,
    pub symbols: Symbols,
    pub palette: Palette,
    pub recorder: Recorder,
    pub contacts: Contacts,
    pub kinds: Kinds,
    pub options: BTreeMap<String, ScriptOption>,
    /// The kinds that a script knows how to move.
    pub movable: BTreeSet<Name>,
    pub mouse: Mouse,
    pub keys: BTreeSet<String>,
    /// The name and length of the movie being played.
    pub movie: Option<(String, u64)>,
    pub messages: Vec<Message>,
    /// A script has asked to pause, or to go on.
    pub wants_pause: Option<bool>,
    pub wants_exit: bool,
    pub(crate) hooks: Hooks,
    pub(crate) debugger_watches: Vec<(Watch, RangeInclusive<u16>)>,
    /// For each pad, the buttons that scripts hold and those that they keep up, until the frame ends.
    pub(crate) forced: [(Buttons, Buttons); 4],
    /// Routine and kind names, which scripts pass by number.
    pub(crate) names: Vec<Name>,
    pub(crate) pending_events: Vec<Event>,
    pub(crate) jumps_this_frame: u32,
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
            options: BTreeMap::new(),
            movable: BTreeSet::new(),
            mouse: Mouse::default(),
            keys: BTreeSet::new(),
            movie: None,
            messages: Vec::new(),
            wants_pause: None,
            wants_exit: false,
            hooks: Hooks::default(),
            debugger_watches: Vec::new(),
            forced: Default::default(),
            names: Vec::new(),
            pending_events: Vec::new(),
            jumps_this_frame: 0,
        }
    }

    pub fn say(&mut self, severity: Severity, text: impl Into<String>) {
        if self.messages.len() < MOST_MESSAGES {
            self.messages.push(Message {
                severity,
                text: text.into(),
            });
        }
    }

    /// Watches that stop the run for the owner's sake, beside the scripts' own.
    pub fn set_debugger_watches(&mut self, watches: Vec<(Watch, RangeInclusive<u16>)>) {
        (self.debugger_watches, self.hooks.watches_are_stale) = (watches, true);
    }

    pub(crate) fn apply_input(&mut self, mut input: Input) {
        for (pad, (held, released)) in input.pads.iter_mut().zip(self.forced) {
            *pad = (*pad | held) - released;
        }
        self.console.set_input(input);
    }

    /// Restores the console alone; scripts keep their variables, as they do in other emulators.
    pub fn jump_to(&mut self, snapshot: &Snapshot) {
        self.console.restore(snapshot);
        self.recorder.forget_tests();
        self.contacts = Contacts::default();
        self.hooks
            .remove(|hook| matches!(hook.trigger, crate::hooks::Trigger::Return(_)));
        self.hooks.verdicts.clear();
        self.pending_events.push(Event::StateLoaded);
    }
}
