//! Console, scripts, movie, rewind and saves: the one thing that front ends drive, through [`Session`].

pub mod capture;
pub mod debugger;
pub mod files;
mod fit;
mod game;
mod history;
pub mod job;
pub mod microscope;
mod movie;
pub mod pacing;
mod patch;
pub mod player;
mod ram_search;
mod replay;
pub mod saves;
mod savestate;
mod scripts;
mod session;
pub mod settings;
pub mod timeline;
pub mod viewers;

pub use game::Game;
pub use hitscope_lua::{
    DEFINITIONS, Dialect, FrameRecord, Host, Message, Mouse, OptionValue, Palette, ScriptError, ScriptSource, Severity,
};
pub use movie::{Movie, MovieFrame};
pub use patch::apply_patch;
pub use replay::{Progress, Replay};
pub use savestate::SaveState;
pub use scripts::{bundled_script, read_script};
pub use session::{Checkpoint, Outcome, Session};
