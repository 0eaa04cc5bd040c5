//! Writing a run to files.

mod gif;
mod trace;
mod wav;

pub use gif::Gif;
pub use trace::{Trace, trace_header};
pub use wav::with_wav;
