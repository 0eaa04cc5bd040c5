//! A sweep's results as a picture: the first dimension across and the second down. Any others are averaged.

use hitscope_collide::{Geometry, Rect, Rgba};
use hitscope_overlay::{Canvas, GLYPH, Mark};

use super::{Results, Trial};

const MOST_CELLS: u64 = 2048;
const MARGIN: usize = 4;
const COLD: Rgba = [30, 70, 120, 255];
const HOT: Rgba = [255, 80, 60, 255];

#[derive(Clone, Copy, Default)]
struct Share {
    met: u32,
    all: u32,
}

impl Share {
    fn color(self) -> Rgba {
        let mix =
            |channel: usize| u32::from(COLD[channel]) * (self.all - self.met) + u32::from(HOT[channel]) * self.met;
        std::array::from_fn(|channel| (mix(channel) / self.all) as u8)
    }
}

impl Results {
    fn cells_along(&self, dimension: usize) -> usize {
        self.dimensions
            .get(dimension)
            .map_or(1, |dimension| dimension.count().min(MOST_CELLS) as usize)
    }

    fn cell_of(&self, trial: &Trial, index: usize) -> usize {
        let Some(dimension) = self.dimensions.get(index) else {
            return 0;
        };
        let from_start = trial.values[index].abs_diff(*dimension.values.start());
        (from_start * self.cells_along(index) as u64 / dimension.count()) as usize
    }

    fn legend(&self) -> String {
        let mut text = format!("red: {}", self.odds());
        for (dimension, way) in self.dimensions.iter().zip(["across", "down"]) {
            text += &format!(
                "\n{way}: {} {}..{}",
                dimension.name,
                dimension.values.start(),
                dimension.values.end()
            );
        }
        text
    }

    pub fn heat_map(&self) -> Canvas {
        let columns = self.cells_along(0);
        let rows = self.cells_along(1);
        let mut shares = vec![Share::default(); columns * rows];
        for trial in &self.trials {
            let share = &mut shares[self.cell_of(trial, 1) * columns + self.cell_of(trial, 0)];
            share.met += u32::from(trial.met.is_some());
            share.all += 1;
        }
        let size = (512 / columns.max(rows)).clamp(1, 48);
        let top = GLYPH[1] as usize * 3 + 6;
        let mut marks = Vec::new();
        for (index, share) in shares.iter().enumerate().filter(|(_, share)| share.all > 0) {
            let x = (MARGIN + index % columns * size) as i32;
            let y = (top + index / columns * size) as i32;
            let side = (size - usize::from(size > 5)) as i32;
            let geometry = Geometry::Box(Rect { x, y, w: side, h: side });
            marks.push(Mark::Shape {
                geometry,
                outline: share.color(),
                fill: share.color(),
            });
        }
        marks.push(Mark::Text {
            at: [4, 3],
            text: self.legend(),
            color: [255; 4],
            background: [0; 4],
        });
        let width = (columns * size).max(280) + 2 * MARGIN;
        let height = rows * size + top + MARGIN;
        let mut canvas = Canvas {
            width,
            height,
            pixels: vec![[17, 21, 28, 255]; width * height],
        };
        canvas.draw(&marks, 1);
        canvas
    }
}
