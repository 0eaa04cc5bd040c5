//! Making a picture from pieces of others.

use hitscope_collide::{Rect, Rgba};

use crate::{Canvas, Mark};

impl Canvas {
    pub fn filled(width: usize, height: usize, color: Rgba) -> Self {
        let pixels = vec![color; width * height];
        Self { width, height, pixels }
    }

    pub fn bounds(&self) -> Rect {
        Rect {
            x: 0,
            y: 0,
            w: self.width as i32,
            h: self.height as i32,
        }
    }

    /// Copies another picture's pixels over this one's, but for those that are wholly transparent.
    pub fn paste(&mut self, other: &Self, corner: [i32; 2]) {
        let Some(shared) = other.bounds().moved(corner).intersection(self.bounds()) else {
            return;
        };
        for y in shared.y..shared.y + shared.h {
            let from = (y - corner[1]) as usize * other.width + (shared.x - corner[0]) as usize;
            let to = y as usize * self.width + shared.x as usize;
            for (ours, theirs) in self.pixels[to..][..shared.w as usize]
                .iter_mut()
                .zip(&other.pixels[from..])
            {
                if theirs[3] > 0 {
                    *ours = *theirs;
                }
            }
        }
    }

    /// What lies outside this picture is black.
    pub fn cropped(&self, area: Rect) -> Self {
        let mut part = Self::filled(area.w as usize, area.h as usize, [0, 0, 0, 255]);
        part.paste(self, [-area.x, -area.y]);
        part
    }

    pub fn to_mark(&self, at: [i32; 2]) -> Mark {
        Mark::Image {
            at,
            width: self.width,
            pixels: self.pixels.as_slice().into(),
        }
    }
}
