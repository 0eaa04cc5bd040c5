use std::sync::Arc;

use hitscope_collide::{Geometry, Rgba};
use serde::{Deserialize, Serialize};

/// The width and height of a character, in the picture's pixels.
pub const GLYPH: [i32; 2] = [6, 9];

/// One item of a display list, in the picture's pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    /// The outline lies on the shape's outermost pixels, and the fill inside it.
    Shape {
        geometry: Geometry,
        outline: Rgba,
        fill: Rgba,
    },
    Ellipse {
        corners: [[i32; 2]; 2],
        outline: Rgba,
        fill: Rgba,
    },
    /// Joins the two shapes of a test.
    Link { ends: [[f32; 2]; 2], color: Rgba },
    Text {
        at: [i32; 2],
        text: String,
        color: Rgba,
        background: Rgba,
    },
    Image {
        at: [i32; 2],
        width: usize,
        pixels: Arc<[Rgba]>,
    },
}
