//! Draws display lists into pixels. The work for a mark is bounded by the canvas, however large the mark.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_6X9};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};
use hitscope_collide::{Geometry, Rect, Rgba};

use crate::{GLYPH, Mark};

#[derive(Clone, Debug, PartialEq)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Rgba>,
}

/// A colour with its alpha multiplied in, its channels 16 bits apart so that one multiplication blends them all.
#[derive(Clone, Copy)]
struct Paint {
    channels: u64,
    keeps: u64,
}

impl Paint {
    fn spread(color: Rgba) -> u64 {
        let word = u64::from(u32::from_le_bytes(color));
        (word | word << 24) & 0xFF_00FF_00FF
    }

    fn new(color: Rgba) -> Self {
        let alpha = u64::from(color[3]) + u64::from(color[3] >> 7);
        Self {
            channels: Self::spread(color) * alpha,
            keeps: 256 - alpha,
        }
    }

    #[inline(always)]
    fn cover(self, under: &mut Rgba) {
        let mixed = (Self::spread(*under) * self.keeps + self.channels) >> 8 & 0xFF_00FF_00FF;
        *under = ((mixed | mixed >> 24) as u32 | 0xFF00_0000).to_le_bytes();
    }
}

impl Canvas {
    pub fn scaled(self, scale: usize) -> Self {
        if scale == 1 {
            return self;
        }
        let rows = self
            .pixels
            .chunks(self.width)
            .flat_map(|row| std::iter::repeat_n(row, scale));
        let pixels = rows
            .flatten()
            .flat_map(|&pixel| std::iter::repeat_n(pixel, scale))
            .collect();
        Self {
            width: self.width * scale,
            height: self.height * scale,
            pixels,
        }
    }

    /// Draws onto a picture that has been enlarged `scale` times.
    pub fn draw(&mut self, marks: &[Mark], scale: i32) {
        let mut pen = Pen {
            size: [self.width as i32 / scale, self.height as i32 / scale],
            canvas: self,
            scale,
            color: [0; 4],
        };
        for mark in marks.iter() {
            pen.draw(mark);
        }
    }

    #[inline]
    fn dot(&mut self, [x, y]: [i32; 2], color: Rgba) {
        if (x as usize) < self.width && (y as usize) < self.height {
            Paint::new(color).cover(&mut self.pixels[y as usize * self.width + x as usize]);
        }
    }

    fn line(&mut self, ends: [[i32; 2]; 2], color: Rgba) {
        let paint = Paint::new(color);
        let width = self.width;
        let height = self.height;
        let pixels = &mut self.pixels[..];
        let is_inside = |&[x, y]: &[i32; 2]| (x as usize) < width && (y as usize) < height;
        if ends.iter().all(is_inside) {
            let Steps { long, count, slope } = Steps::between(ends);
            let [along, across] = [long, 1 - long]
                .map(|axis| (ends[1][axis] - ends[0][axis]).signum() as isize * [1, width as isize][axis]);
            let mut start = ends[0][1] as isize * width as isize + ends[0][0] as isize;
            let mut side = Steps::ROUNDING;
            for _ in 0..=count {
                paint.cover(&mut pixels[(start + (side >> 32) as isize * across) as usize]);
                start += along;
                side += slope;
            }
            return;
        }
        line(ends, [width as i32, height as i32], |[x, y]| {
            if is_inside(&[x, y]) {
                paint.cover(&mut pixels[y as usize * width + x as usize]);
            }
        });
    }

    fn fill(&mut self, rect: Rect, color: Rgba) {
        let clip = |from: i32, size: i32, limit: usize| {
            from.clamp(0, limit as i32) as usize..(from + size.max(0)).clamp(0, limit as i32) as usize
        };
        let paint = Paint::new(color);
        for y in clip(rect.y, rect.h, self.height).filter(|_| color[3] != 0) {
            for pixel in self.pixels[y * self.width..][clip(rect.x, rect.w, self.width)].iter_mut() {
                paint.cover(pixel);
            }
        }
    }
}

/// A line as steps along its longer axis, each of which goes `slope` across, in 32.32 fixed point.
struct Steps {
    long: usize,
    count: i64,
    slope: i64,
}

impl Steps {
    /// Halves round toward the first end.
    const ROUNDING: i64 = (1 << 31) - 1;

    fn between([from, to]: [[i32; 2]; 2]) -> Self {
        let lengths = [0, 1].map(|axis| i64::from(to[axis] - from[axis]).abs());
        let long = usize::from(lengths[1] > lengths[0]);
        Self {
            long,
            count: lengths[long],
            slope: (lengths[1 - long] << 32) / lengths[long].max(1),
        }
    }
}

/// A line's pixels, as far as its longer axis is within `size`.
fn line(ends @ [from, to]: [[i32; 2]; 2], size: [i32; 2], mut plot: impl FnMut([i32; 2])) {
    let Steps { long, slope, .. } = Steps::between(ends);
    let origin = from[long];
    let side = from[1 - long];
    let sign = (to[1 - long] - from[1 - long]).signum();
    let points = (origin.min(to[long]).max(0)..(origin.max(to[long]) + 1).min(size[long])).map(|along| {
        (
            along,
            side + ((i64::from((along - origin).abs()) * slope + Steps::ROUNDING) >> 32) as i32 * sign,
        )
    });
    if long == 0 {
        for (x, y) in points {
            plot([x, y]);
        }
    } else {
        for (y, x) in points {
            plot([x, y]);
        }
    }
}

struct Pen<'a> {
    canvas: &'a mut Canvas,
    scale: i32,
    size: [i32; 2],
    /// The colour of text.
    color: Rgba,
}

impl Pen<'_> {
    fn fill(&mut self, Rect { x, y, w, h }: Rect, color: Rgba) {
        let scale = self.scale;
        self.canvas.fill(
            Rect {
                x: x * scale,
                y: y * scale,
                w: w * scale,
                h: h * scale,
            },
            color,
        );
    }

    fn dot(&mut self, [x, y]: [i32; 2], color: Rgba) {
        if self.scale == 1 {
            self.canvas.dot([x, y], color)
        } else {
            self.fill(Rect { x, y, w: 1, h: 1 }, color)
        }
    }

    fn draw(&mut self, mark: &Mark) {
        match *mark {
            Mark::Shape {
                ref geometry,
                outline,
                fill,
            } => self.shape(geometry, outline, fill),
            Mark::Ellipse { corners, outline, fill } => {
                self.ellipse(Rect::around(corners).unwrap_or_default(), outline, fill)
            }
            Mark::Link { ends, color } => {
                let ends = ends.map(|end| end.map(|at| (at * self.scale as f32) as i32));
                self.canvas.line(ends, color);
            }
            Mark::Text {
                at: [x, top],
                ref text,
                color,
                background,
            } => {
                self.color = color;
                for (row, y) in text.lines().zip((top..self.size[1]).step_by(GLYPH[1] as usize)) {
                    self.fill(
                        Rect {
                            x,
                            y,
                            w: row.chars().count() as i32 * GLYPH[0],
                            h: GLYPH[1],
                        },
                        background,
                    );
                    let style = MonoTextStyle::new(&FONT_6X9, BinaryColor::On);
                    let Ok(_) = Text::with_baseline(row, Point::new(x, y), style, Baseline::Top).draw(self);
                }
            }
            Mark::Image {
                at: [left, top],
                width,
                ref pixels,
            } => {
                for (row, y) in pixels.chunks(width.max(1)).zip(top..self.size[1]) {
                    for (&color, x) in row.iter().zip(left..self.size[0]) {
                        self.dot([x, y], color);
                    }
                }
            }
        }
    }

    fn shape(&mut self, geometry: &Geometry, outline: Rgba, fill: Rgba) {
        match *geometry {
            Geometry::Box(rect @ Rect { x, y, w, h }) | Geometry::Tile(rect @ Rect { x, y, w, h }) => {
                self.fill(rect.grown(-1), fill);
                self.fill(Rect { x, y, w, h: h.min(1) }, outline);
                self.fill(
                    Rect {
                        x,
                        y: y + h - 1,
                        w,
                        h: (h - 1).min(1),
                    },
                    outline,
                );
                self.fill(
                    Rect {
                        x,
                        y: y + 1,
                        w: w.min(1),
                        h: h - 2,
                    },
                    outline,
                );
                self.fill(
                    Rect {
                        x: x + w - 1,
                        y: y + 1,
                        w: (w - 1).min(1),
                        h: h - 2,
                    },
                    outline,
                );
            }
            // One pixel is hard to find, so its fill is a small cross.
            Geometry::Point([x, y]) => {
                let arms = [fill[0], fill[1], fill[2], fill[3].saturating_mul(3)];
                self.fill(
                    Rect {
                        x: x - 2,
                        y,
                        w: 5,
                        h: 1,
                    },
                    arms,
                );
                self.fill(
                    Rect {
                        x,
                        y: y - 2,
                        w: 1,
                        h: 5,
                    },
                    arms,
                );
                self.dot([x, y], outline);
            }
            Geometry::Line(ends) => line(ends, self.size, |at| self.dot(at, outline)),
            Geometry::Circle { .. } => self.ellipse(geometry.bounds(), outline, fill),
            Geometry::Polygon(ref corners) => self.polygon(corners, outline, fill),
        }
    }

    fn ellipse(&mut self, bounds: Rect, outline: Rgba, fill: Rgba) {
        let [centre_x, centre_y] = bounds.centre();
        let inset = |y: i32| {
            let height = (y as f32 + 0.5 - centre_y) / (bounds.h as f32 / 2.0);
            (centre_x - bounds.x as f32 - (1.0 - height * height).max(0.0).sqrt() * bounds.w as f32 / 2.0).round()
                as i32
        };
        for y in bounds.y.max(0)..(bounds.y + bounds.h).min(self.size[1]) {
            let outer = inset(y);
            let inner = inset(y - 1).max(inset(y + 1)).max(inset(y) + 1);
            self.fill(
                Rect {
                    x: bounds.x + inner,
                    y,
                    w: bounds.w - 2 * inner,
                    h: 1,
                },
                fill,
            );
            for x in [outer, bounds.w - inner] {
                self.fill(
                    Rect {
                        x: bounds.x + x,
                        y,
                        w: inner - outer,
                        h: 1,
                    },
                    outline,
                );
            }
        }
    }

    fn polygon(&mut self, corners: &[[i32; 2]], outline: Rgba, fill: Rgba) {
        let edges = || {
            corners
                .iter()
                .zip(corners.iter().cycle().skip(1))
                .map(|(&from, &to)| [from, to])
        };
        for y in 0..self.size[1] {
            let crossing = edges().filter(|[from, to]| (from[1] <= y) != (to[1] <= y));
            let mut xs: Vec<i32> = crossing
                .map(|[from, to]| {
                    from[0] + (i64::from(y - from[1]) * i64::from(to[0] - from[0]) / i64::from(to[1] - from[1])) as i32
                })
                .collect();
            xs.sort_unstable();
            for run in xs.chunks_exact(2) {
                self.fill(
                    Rect {
                        x: run[0],
                        y,
                        w: run[1] - run[0],
                        h: 1,
                    },
                    fill,
                )
            }
        }
        for ends in edges() {
            line(ends, self.size, |at| self.dot(at, outline));
        }
    }
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new(self.size[0] as u32, self.size[1] as u32)
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(at, _) in pixels {
            self.dot([at.x, at.y], self.color);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_within_the_picture_has_the_pixels_of_a_clipped_line() {
        let white = [255; 4];
        for end in (0..81).map(|at| [at % 9, at / 9]) {
            let ends = [[5, 3], end];
            let blank = Canvas {
                width: 9,
                height: 9,
                pixels: vec![[0, 0, 0, 255]; 81],
            };
            let mut fast = blank.clone();
            let mut clipped = blank;
            fast.line(ends, white);
            line(ends, [9, 9], |at| clipped.dot(at, white));
            assert_eq!(fast, clipped, "to {end:?}");
        }
    }
}
