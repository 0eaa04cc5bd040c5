//! What hitscope reads and writes: ROMs, archives, patches, symbols, movies and takes.

mod archive;
pub mod container;
pub mod files;
mod game;
mod movie;
mod patch;
mod symbols;
mod take;

pub use archive::SeveralRoms;
pub use game::{Game, GameInfo};
pub use movie::{Movie, MovieFormat};
pub use patch::apply_patch;
pub use symbols::{Location, Symbols};
pub use take::{Branch, Change, Edit, MOST_FRAMES, Marker, Moment, MovieFrame, RowEdit, Start, StartState, Take};
