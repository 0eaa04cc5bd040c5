//! What menus and keys can ask for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    OpenRom,
    OpenScript,
    OpenMovie,
    OpenPalette,
    OpenLab,
    OpenOther,
    OpenDrill,
    Quit,
    Pause,
    StepForward,
    StepBack,
    Rewind,
    Hurry,
    SlowMotion,
    Reset,
    Power,
    SwitchSide,
    TakeOver,
    SaveSlot,
    LoadSlot,
    Undo,
    Redo,
    LastHit,
    PreviousHit,
    NextHit,
    PreviousNearMiss,
    NextNearMiss,
    Why,
    Probe,
    FindHitboxes,
    Analyse,
    CloseCalls,
    Map,
    Compare,
    PointOutPlayer,
    SearchToPlace,
    MarkStart,
    MarkGoal,
    Retry,
    EndPractice,
    EditInput,
    MarkIn,
    MarkOut,
    Screenshot,
    ExportGif,
    ExportTake,
    ExportFm2,
    ExportBk2,
    ExportDrill,
    ExportPage,
    ExportPageWithRom,
    ExportAtlas,
    ExportMap,
    ExportForFceux,
    ExportForMesen,
    ExportForBizhawk,
    Overlay,
    Links,
    Terrain,
    ZoomIn,
    ZoomOut,
    Panels,
    Timeline,
    Fullscreen,
    StepInto,
    StepOver,
    StepOut,
    StepInstructionBack,
}

/// Each action with its label and its usual key.
const ACTIONS: &[(Action, &str, &str)] = &[
    (Action::OpenRom, "Open ROM…", "Ctrl+O"),
    (Action::OpenScript, "Open script…", "Ctrl+L"),
    (Action::OpenMovie, "Play movie…", ""),
    (Action::OpenPalette, "Open palette…", ""),
    (Action::OpenLab, "Open the collision lab", ""),
    (
        Action::OpenOther,
        "Open a profile, drill, patch, cheats or watches…",
        "",
    ),
    (Action::OpenDrill, "Open a drill…", ""),
    (Action::Quit, "Quit", "Ctrl+Q"),
    (Action::Pause, "Pause or go on", "Space"),
    (Action::StepForward, "Next frame", "Period"),
    (Action::StepBack, "Previous frame", "Comma"),
    (Action::Rewind, "Rewind while held", "Backspace"),
    (Action::Hurry, "Hurry while held", "F"),
    (Action::SlowMotion, "Slow motion", "S"),
    (Action::Reset, "Reset", "Ctrl+R"),
    (Action::Power, "Power off and on", ""),
    (Action::SwitchSide, "Next disk side", "F6"),
    (Action::TakeOver, "Take over from here", ""),
    (Action::SaveSlot, "Save state", "F5"),
    (Action::LoadSlot, "Load state", "F7"),
    (Action::Undo, "Undo", "Ctrl+Z"),
    (Action::Redo, "Redo", "Ctrl+Y"),
    (Action::LastHit, "Last hit", "B"),
    (Action::PreviousHit, "Previous hit", "OpenBracket"),
    (Action::NextHit, "Next hit", "CloseBracket"),
    (Action::PreviousNearMiss, "Previous near miss", "Semicolon"),
    (Action::NextNearMiss, "Next near miss", "Quote"),
    (Action::Why, "What just happened?", "W"),
    (Action::Probe, "Probe the chosen object", "P"),
    (Action::FindHitboxes, "Find hitboxes", ""),
    (Action::Analyse, "Analyse the play so far", ""),
    (Action::CloseCalls, "List the close calls", ""),
    (Action::Map, "Map the take", ""),
    (Action::Compare, "Compare with a movie or take…", ""),
    (Action::PointOutPlayer, "Click the player", ""),
    (Action::SearchToPlace, "Click a place to search the way to", ""),
    (Action::MarkStart, "A drill starts here", "F2"),
    (Action::MarkGoal, "Its goal is here", "F3"),
    (Action::Retry, "Retry the drill", "Q"),
    (Action::EndPractice, "Close the drill", ""),
    (Action::EditInput, "Edit the input", "E"),
    (Action::MarkIn, "Clip starts here", "Ctrl+I"),
    (Action::MarkOut, "Clip ends here", "Ctrl+U"),
    (Action::Screenshot, "Export PNG", "F12"),
    (Action::ExportGif, "Export the last seconds as a GIF", "G"),
    (Action::ExportTake, "Export the take", "Ctrl+S"),
    (Action::ExportFm2, "Export movie (FM2)", ""),
    (Action::ExportBk2, "Export movie (BK2)", ""),
    (Action::ExportDrill, "Export the drill", ""),
    (Action::ExportPage, "Export a page to share", ""),
    (Action::ExportPageWithRom, "Export a page, with the ROM in it", ""),
    (Action::ExportAtlas, "Export an atlas", ""),
    (Action::ExportMap, "Export the map", ""),
    (Action::ExportForFceux, "Export a script for FCEUX", ""),
    (Action::ExportForMesen, "Export a script for Mesen 2", ""),
    (Action::ExportForBizhawk, "Export a script for BizHawk", ""),
    (Action::Overlay, "Overlay", "O"),
    (Action::Links, "Links", "L"),
    (Action::Terrain, "Terrain", "R"),
    (Action::ZoomIn, "Zoom in", "Equals"),
    (Action::ZoomOut, "Zoom out", "Minus"),
    (Action::Panels, "Show or hide the panels", "F1"),
    (Action::Timeline, "Show or hide the timeline", "T"),
    (Action::Fullscreen, "Fullscreen", "F11"),
    (Action::StepInto, "Step into", "F11"),
    (Action::StepOver, "Step over", "F10"),
    (Action::StepOut, "Step out", "Shift+F11"),
    (Action::StepInstructionBack, "Step back", "Shift+F10"),
];

impl Action {
    pub fn all() -> impl Iterator<Item = Self> {
        ACTIONS.iter().map(|&(action, _, _)| action)
    }

    /// What the settings file calls it.
    pub fn name(self) -> String {
        format!("{self:?}")
    }

    pub fn label(self) -> &'static str {
        let (_, label, _) = ACTIONS[self as usize];
        label
    }

    pub fn usual_key(self) -> &'static str {
        let (_, _, key) = ACTIONS[self as usize];
        key
    }

    /// Its key counts only while the debugger is on screen, and then comes before any other use of that key.
    pub fn needs_debugger(self) -> bool {
        matches!(
            self,
            Self::StepInto | Self::StepOver | Self::StepOut | Self::StepInstructionBack
        )
    }
}

#[test]
fn the_table_is_in_the_order_of_the_actions() {
    for (index, action) in Action::all().enumerate() {
        assert_eq!(action as usize, index);
    }
}
