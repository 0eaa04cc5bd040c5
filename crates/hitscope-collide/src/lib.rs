//! Shapes, the tests that a game runs on them, and the trace format. It knows nothing of the NES.

mod contacts;
mod effect;
mod explanation;
mod geometry;
mod kind;
mod record;
mod terrain;
pub mod trace;

pub use contacts::{ContactChange, Contacts};
pub use effect::{Effect, Effects};
pub use explanation::Explanation;
pub use geometry::{Geometry, Rect};
pub use kind::{Filter, Kind, Kinds, Rgba};
pub use record::{FrameNote, Name, Object, Shape, SpriteFit, Test};
pub use terrain::Cell;
