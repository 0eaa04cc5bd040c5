//! What hitscope reads and writes: ROMs, archives, patches, symbols, movies and takes.

mod archive;
mod cheats;
pub mod container;
pub mod files;
mod game;
mod movie;
mod patch;
mod sort;
mod symbols;
mod take;

pub use archive::SeveralRoms;
pub use cheats::parse_cheats;
pub use game::{Game, GameInfo};
pub use movie::{Movie, MovieFormat};
pub use patch::apply_patch;
pub use sort::Sort;
pub use symbols::{Location, SourceLine, Symbols};
pub use take::{
    Branch, Change, Credits, Edit, MOST_FRAMES, Marker, Moment, MovieFrame, RowEdit, Start, StartState, Subtitle, Take,
};
