//! The objects of a game, and the one that the controller moves.
//!
//! Each byte that carries state is changed, to see which sprites it moves (`levers`). Those that steering changes too are
//! `guesses` at the player, and `finding` chooses among the guesses of several moments.

pub(crate) mod control;
mod finding;
pub(crate) mod guesses;
mod high_byte;
pub(crate) mod levers;
pub(crate) mod push;
mod sighting;

pub use control::{can_steer, has_control};
pub use finding::{player_from, player_of_play, player_of_replay, subject_under};
pub use sighting::Sighting;
