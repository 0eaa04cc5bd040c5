//! Lua scripts over a console.
//!
//! Rust supplies a small table of primitives (`api`). The native API, the sandbox and the other emulators' dialects are
//! written in Lua on top of it, in the `lua` folder.

mod api;
mod dialect;
mod engine;
mod hooks;
mod host;
mod lua51;
mod palette;
mod recorder;
mod script;
mod symbols;
mod watchdog;

pub use dialect::Dialect;
pub use engine::{Engine, ScriptState};
pub use host::{Event, GameInfo, Host, Message, Mouse, OptionValue, ScriptOption, Severity};
pub use palette::Palette;
pub use recorder::{FrameRecord, Recorder};
pub use script::{MEMORY_LIMIT, ScriptError, ScriptSource};
pub use symbols::{Location, Symbols};

/// The native API's LuaLS definitions.
pub const DEFINITIONS: &str = include_str!("../../../scripts/library/hitscope.lua");
