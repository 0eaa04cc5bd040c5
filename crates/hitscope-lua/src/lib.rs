//! Lua scripts, as the observer of a session.
//!
//! Rust supplies a small table of primitives (`api`). The native API, the sandbox and the other emulators' dialects are
//! written in Lua on top of it, in the `lua` folder.

mod api;
mod context;
mod hooks;
mod lua51;
mod replaced_read;
mod script;
mod scripts;
mod watchdog;

pub use hitscope_formats::{GameInfo, Location, Symbols};
pub use hitscope_session::{
    Dialect, Event, FrameRecord, Host, Message, Mouse, OptionValue, Palette, Recorder, ScriptError, ScriptOption,
    ScriptSource, Severity,
};
pub use script::MEMORY_LIMIT;
pub use scripts::Scripts;

/// A session whose scripts are Lua.
pub type Session = hitscope_session::Session<Scripts>;
pub type Replay = hitscope_session::Replay<Scripts>;

/// The native API's LuaLS definitions.
pub const DEFINITIONS: &str = include_str!("../../../scripts/library/hitscope.lua");
