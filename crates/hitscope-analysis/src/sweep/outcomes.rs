//! What a sweep found: as odds, a table, CSV and a heat map.

use anyhow::Result;
use hitscope_collide::Geometry;
use hitscope_overlay::{Canvas, GLYPH, Mark};

use super::Axis;
use crate::output::as_text;
use crate::report::listed;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    pub values: Vec<u32>,
    /// The frame in which the goal was met.
    pub met: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcomes {
    pub axes: Vec<Axis>,
    pub trials: Vec<Trial>,
    pub(super) word: &'static str,
}

impl Outcomes {
    fn successes(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| trial.met.is_some())
    }

    /// Such as "hit in 1 of 8".
    pub fn odds(&self) -> String {
        let (met, all) = (self.successes().count(), self.trials.len());
        let common = (1..=met)
            .rev()
            .find(|divisor| met.is_multiple_of(*divisor) && all.is_multiple_of(*divisor))
            .unwrap_or(1);
        let reduced = if common > 1 && met < all {
            format!(" ({} of {})", met / common, all / common)
        } else {
            String::new()
        };
        format!("{} in {met} of {all}{reduced}", self.word)
    }

    /// The table if it is short, the odds, and the values of each axis that work.
    pub fn summary(&self) -> String {
        let mut lines = Vec::new();
        if self.trials.len() <= 100 {
            lines.push(
                self.axes
                    .iter()
                    .map(|axis| format!("{:>10}", axis.name))
                    .collect::<String>()
                    + "  outcome",
            );
            lines.extend(self.trials.iter().map(|trial| {
                let values: String = trial.values.iter().map(|value| format!("{value:>10}")).collect();
                trial.met.map_or_else(
                    || format!("{values}  -"),
                    |frame| format!("{values}  {} in frame {frame}", self.word),
                )
            }));
        }
        lines.push(self.odds());
        for (index, axis) in self
            .axes
            .iter()
            .enumerate()
            .filter(|_| self.successes().next().is_some())
        {
            let mut working: Vec<u32> = self.successes().map(|trial| trial.values[index]).collect();
            working.sort_unstable();
            working.dedup();
            let windows = working.chunk_by(|a, b| a + 1 == *b).map(|run| {
                if let [only] = run {
                    only.to_string()
                } else {
                    format!("{}..{}", run[0], run[run.len() - 1])
                }
            });
            lines.push(format!("{}: {} at {}", axis.name, self.word, listed(windows)));
        }
        lines.join("\n") + "\n"
    }

    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(
            self.axes
                .iter()
                .map(|axis| as_text(&axis.name))
                .chain([self.word.into(), "frame".into()]),
        )?;
        for trial in &self.trials {
            let outcome = [
                u8::from(trial.met.is_some()).to_string(),
                trial.met.map_or(String::new(), |frame| frame.to_string()),
            ];
            writer.write_record(trial.values.iter().map(u32::to_string).chain(outcome))?;
        }
        Ok(writer.into_inner()?)
    }

    /// The first axis across and the second down; any others are averaged.
    pub fn heat_map(&self) -> Canvas {
        let range = |index: usize| self.axes.get(index).map_or(0..=0, |axis| axis.values.clone());
        let [columns, rows] = [0, 1].map(|index| range(index).count().min(2048));
        let mut cells = vec![(0_u32, 0_u32); columns * rows];
        for trial in &self.trials {
            let place = |index: usize, cells: usize| {
                trial.values.get(index).map_or(0, |value| {
                    (value - range(index).start()) as usize * cells / range(index).count()
                })
            };
            let cell = &mut cells[place(1, rows) * columns + place(0, columns)];
            *cell = (cell.0 + u32::from(trial.met.is_some()), cell.1 + 1);
        }
        let (size, top) = ((512 / columns.max(rows)).clamp(1, 48), GLYPH[1] as usize * 3 + 6);
        let (width, height) = ((columns * size).max(280) + 8, rows * size + top + 4);
        let mut marks: Vec<Mark> = (cells.iter().enumerate().filter(|(_, cell)| cell.1 > 0))
            .map(|(index, &(met, all))| {
                let color = [(30, 255), (70, 80), (120, 60), (255, 255)]
                    .map(|(cold, hot)| ((cold * (all - met) + hot * met) / all) as u8);
                let [x, y, w] = [
                    4 + index % columns * size,
                    top + index / columns * size,
                    size - usize::from(size > 5),
                ]
                .map(|value| value as i32);
                Mark::Shape {
                    geometry: Geometry::Box(hitscope_collide::Rect { x, y, w, h: w }),
                    outline: color,
                    fill: color,
                }
            })
            .collect();
        let legend = self
            .axes
            .iter()
            .zip(["across", "down"])
            .map(|(axis, way)| format!("\n{way}: {} {}..{}", axis.name, axis.values.start(), axis.values.end()));
        marks.push(Mark::Text {
            at: [4, 3],
            text: format!("red: {}{}", self.odds(), legend.collect::<String>()),
            color: [255; 4],
            background: [0; 4],
        });
        let mut canvas = Canvas {
            width,
            height,
            pixels: vec![[17, 21, 28, 255]; width * height],
        };
        canvas.draw(&marks, 1);
        canvas
    }
}
