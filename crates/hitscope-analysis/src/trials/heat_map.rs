//! A sweep's results as a picture: the first dimension across and the second down. Any others are averaged.

use hitscope_collide::{Geometry, Rect, Rgba};
use hitscope_overlay::{Canvas, GLYPH, Mark};

use super::{Question, Results, Trial};

const MOST_CELLS: u64 = 2048;
const MARGIN: usize = 4;
const COLD: Rgba = [30, 70, 120, 255];
const HOT: Rgba = [255, 80, 60, 255];
const SAFE: Rgba = [80, 210, 130, 255];

#[derive(Clone, Copy, Default)]
struct Share {
    met: u32,
    all: u32,
}

impl Share {
    fn color(self, of_all_met: Rgba) -> Rgba {
        let mix = |channel: usize| {
            u32::from(COLD[channel]) * (self.all - self.met) + u32::from(of_all_met[channel]) * self.met
        };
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

    /// The colour of the trials that met the outcome, and its name.
    fn met_color(&self) -> (Rgba, &str) {
        let wanted = [Question::AsGood, Question::Unhurt];
        if wanted.iter().any(|question| question.word() == self.word) {
            (SAFE, "green")
        } else {
            (HOT, "red")
        }
    }

    fn legend(&self) -> String {
        let mut text = format!("{}: {}", self.met_color().1, self.odds());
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
        // A single row is kept narrow, so that its legend can be read in a panel of the window.
        let width_for_cells = if rows == 1 && columns <= 70 { 280 } else { 512 };
        let size = (width_for_cells / columns.max(rows)).clamp(1, 48);
        let top = GLYPH[1] as usize * 3 + 6;
        let mut marks = Vec::new();
        for (index, share) in shares.iter().enumerate().filter(|(_, share)| share.all > 0) {
            let x = (MARGIN + index % columns * size) as i32;
            let y = (top + index / columns * size) as i32;
            let side = (size - usize::from(size > 5)) as i32;
            let geometry = Geometry::Box(Rect { x, y, w: side, h: side });
            let color = share.color(self.met_color().0);
            marks.push(Mark::Shape {
                geometry,
                outline: color,
                fill: color,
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
