//! Turns tests and script drawing into a display list, and rasterises it.

mod canvas;
mod mark;
mod pieces;
mod png;
mod scene;
mod terrain;

pub use canvas::Canvas;
pub use mark::{GLYPH, Mark};
pub use scene::{DRAWN_KIND, Scene, Style};
pub use terrain::{effect_color, terrain_marks};
