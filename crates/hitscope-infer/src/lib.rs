//! Learns a game by experiments on copies of its play. Each module knows only those above it here.
//!
//! 1. `trial` is the one way to run a copy, with other input, changed bytes or a forced branch.
//! 2. `player` finds the bytes that place an object, which object the controller moves, and whether it has control.
//! 3. [`harm`] finds when the player was hurt, by what, and the sign that shows it.
//! 4. `terrain` learns which background tiles stop the player, and `probe` maps where the game reacts to an object.
//! 5. `routines` finds the game's collision tests, and what their hits do.
//! 6. `study` takes a play through those steps, and makes a profile of the answers.

mod explore;
pub mod harm;
mod player;
mod probe;
mod routines;
mod stretches;
mod study;
mod terrain;
mod trial;

pub use explore::exploring_movie;
pub use player::{Sighting, can_steer, has_control, player_from, player_of_play, player_of_replay, subject_under};
pub use probe::{Probe, Reaction, Region, RegionMap};
pub use routines::{Discovery, FoundRoutine, Unexplained, first_routines};
pub use study::{Study, discover, frames_around, study};
pub use terrain::{Findings, Looks, learn_terrain};
pub use trial::{Shown, Trial, shown_sprites};
