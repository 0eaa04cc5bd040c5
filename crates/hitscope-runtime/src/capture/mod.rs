//! Writing a run to files.

mod gif;
mod look;
mod video;
mod trace;
mod wav;

pub use gif::Gif;
pub use look::Look;
pub use video::Video;
pub use trace::{Trace, trace_header};
pub use wav::with_wav;
