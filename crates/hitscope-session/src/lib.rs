//! One game being played. A [`Session`] owns the console, the take, the way back and each frame's facts; scripts watch it
//! through the [`Observer`] trait.

pub mod backdrop;
mod dialect;
mod fit;
mod history;
mod host;
mod knowledge;
mod observer;
mod palette;
mod progress;
mod recorder;
mod replay;
mod revisions;
mod runner;
mod savestate;
mod session;
pub mod sprites;
pub mod terrain;
pub mod timeline;

pub use dialect::Dialect;
pub use host::{Editor, Event, Host, Message, Mouse, MovieRequest, OptionValue, ScriptOption, Severity, SharedHost};
pub use knowledge::{Choice, Choices, Declaration, HarmWatch, Knowledge, Source};
pub use observer::{NoScripts, Observer, ScriptError, ScriptSource, Variables};
pub use palette::Palette;
pub use progress::{Cancelled, Progress};
pub use recorder::{Due, FrameRecord, MOST_PER_FRAME, NewTest, Recorder};
pub use replay::Replay;
pub use runner::{Checkpoint, Runner};
pub use savestate::SaveState;
pub use session::{Outcome, Requests, Session};
