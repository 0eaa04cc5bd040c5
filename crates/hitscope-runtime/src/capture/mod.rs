//! Writing a run to files.

mod gif;
mod look;
mod trace;
mod video;
mod wav;

pub use gif::Gif;
pub use look::Look;
pub use trace::Trace;
pub use video::Video;
pub use wav::Wav;
