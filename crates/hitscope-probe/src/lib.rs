//! Experiments that need no script and no understood routine: the game's own code gives the answers.
//!
//! - A [`Subject`] is an object whose position can be read and changed.
//! - An [`Aftermath`] is what becomes of a subject in the second after something happened to it.
//! - [`harm::last_harm`] finds when the player was hurt, and by what.
//! - [`Probe`] puts a subject on every place of the screen, and groups the places by the code that ran.
//! - [`TerrainLearner`] pushes a subject into background tiles, to learn which of them stop it.

mod aftermath;
mod bench;
pub mod harm;
mod high_byte;
mod probe;
mod push;
mod subject;
mod terrain;
mod trials;

pub use aftermath::{Aftermath, Witness};
pub use bench::{Bench, Meddler};
pub use probe::{Probe, Reaction, Region, RegionMap};
pub use subject::{Position, Sighting, Subject};
pub use terrain::{Looks, TerrainLearner, looks_by_branches};
