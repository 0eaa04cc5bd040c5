//! The desktop player: a [`Session`] with its pacing, folders, settings, saves, captures and background jobs.

pub mod capture;
pub mod debugger;
pub mod job;
pub mod microscope;
pub mod pacing;
pub mod player;
pub mod saves;
mod scripts;
pub mod settings;
mod toml_changes;
pub mod viewers;

pub use hitscope_formats::{
    Branch, Change, Game, Location, MOST_FRAMES, Marker, Movie, MovieFormat, MovieFrame, SeveralRoms, Sort, Take,
    apply_patch, files, parse_cheats,
};
pub use hitscope_lua::{DEFINITIONS, Replay, Session};
pub use hitscope_session::{
    Checkpoint, Dialect, FrameRecord, Host, Message, Mouse, OptionValue, Outcome, Palette, Progress, SaveState,
    ScriptError, ScriptSource, Severity, backdrop, sprites, timeline,
};
pub use scripts::{bundled_script, read_script};
