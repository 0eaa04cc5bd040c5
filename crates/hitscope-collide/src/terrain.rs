//! The cells of a game's map.

use serde::Serialize;

use crate::{Name, Rect};

/// A cell that is not open, in screen pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Cell {
    #[serde(flatten)]
    pub area: Rect,
    /// `solid`, `platform` (solid from above), `hazard`, or another word.
    pub class: Name,
}
