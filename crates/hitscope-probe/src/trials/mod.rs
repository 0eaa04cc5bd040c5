//! Trials on copies of a play, and what they find out without knowing the game: whether the player has control, which
//! bytes place it, and whether two pictures show the same place.

pub mod control;
pub mod figures;
pub mod footage;
pub mod player;
pub mod scene;
pub mod trial;
