//! What panels ask of the app.

use std::path::PathBuf;

use hitscope_collide::{Effect, Object};
use hitscope_core::RamFill;
use hitscope_overlay::Style;
use hitscope_runtime::capture::Look;
use hitscope_runtime::debugger::{Breakpoint, Watched};
use hitscope_runtime::microscope::PauseRule;
use hitscope_runtime::player::{InputMode, RowEdit};
use hitscope_runtime::settings::Settings;
use hitscope_runtime::{Change, Location, Mouse, OptionValue, ScriptSource};

use crate::action::Action;
use crate::dock::{Layout, Tab};
use crate::studies::{Export, Request};

/// An instruction, which may be in a bank that is not mapped now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CodePlace {
    pub address: u16,
    pub prg: Option<u32>,
}

pub enum Command {
    Do(Action),
    Fail(anyhow::Error),
    Settings(Box<Settings>),
    Show(Tab),
    Arrange(Layout),
    ShowCode(CodePlace),
    Study(Request),
    Export(Export),
    Screenshot(Look),
    /// Says what the next click in the picture means.
    Aim(Aim),
    /// Where the player is in this frame.
    MarkGoalAt(u64),
    WatchAttempt(usize),
    CompareWith(PathBuf),
    /// Stops the job at this place in the list.
    CancelJob(usize),
    CancelSeek,
    Dismiss(Finding),

    Open(PathBuf),
    OpenMember {
        archive: PathBuf,
        member: String,
    },
    ReplayMovie {
        offset: i64,
        ram: RamFill,
    },

    GoTo(u64),
    ShowTestsOf(u64),
    GoToInstruction {
        frame: u64,
        cycle: u64,
    },

    Point(Mouse),
    /// A click on this pixel of the picture.
    Click([i32; 2]),
    Grab([i32; 2]),
    Drag([i32; 2]),
    Look(Lens),

    Edit(RowEdit),
    SetMode(InputMode),
    Branch(String),
    LoadBranch(usize),
    RemoveBranch(usize),

    ChooseSlot(u8),
    LoadBookmark(String),
    SaveBookmark(String),

    LoadScript(ScriptSource),
    UnloadScript(String),
    SetOption(String, OptionValue),
    Evaluate(String),

    Change(Change),
    Cheats(String),
    ToggleWatch(Watched),
    NameWatch(usize, String),
    ToggleBreakpoint(Breakpoint),
    Annotate {
        location: Location,
        label: String,
        comment: String,
    },
    StartRoutine(CodePlace),
    SaveText {
        extension: &'static str,
        text: String,
    },
}

/// A change of the microscope.
pub enum Lens {
    Choose(Object),
    Style(Style),
    ZoomTo(f32),
    Trails(bool),
    Linger(bool),
    PauseRule(PauseRule),
    Heed(Effect, bool),
}

/// A result that is drawn over the picture.
pub enum Finding {
    Probe,
    Ghost,
}

/// What a click in the picture is awaited for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    Goal,
    Destination,
    Player,
}

impl Aim {
    pub fn prompt(self) -> &'static str {
        match self {
            Self::Goal => "Click the drill's goal. Escape cancels.",
            Self::Destination => "Click where the player should get to. Escape cancels.",
            Self::Player => "Click the player. Escape cancels.",
        }
    }
}
