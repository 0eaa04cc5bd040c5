//! Replays one situation many times, a little differently each time.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use hitscope_collide::Geometry;
use hitscope_core::{Buttons, Memory};
use hitscope_overlay::{Canvas, GLYPH, Mark};
use hitscope_runtime::{Checkpoint, Dialect, MovieFrame, Progress, Replay, SaveState, ScriptSource, Session};
use rayon::prelude::*;

use crate::output::as_text;
use crate::report::listed;

pub const MOST_TRIALS: u64 = 4 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Knob {
    /// The input comes this many frames late.
    Shift,
    /// The buttons go down this many frames after the start.
    Press(Buttons),
    Ram(u16),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub name: String,
    pub knob: Knob,
    pub values: RangeInclusive<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// A hit between kinds; an empty list takes any hit.
    Hit(Vec<String>),
    /// A Lua expression, asked after each frame.
    Predicate(String),
}

pub struct Sweep {
    pub replay: Replay,
    pub state: Option<SaveState>,
    /// The movie's frame to start at, if there is no state.
    pub start: u64,
    pub frames: u64,
    pub axes: Vec<Axis>,
    pub goal: Goal,
    /// Frames that a press is held.
    pub hold: u32,
    /// Sets RAM before every frame, not only the first.
    pub pin: bool,
    /// This shard's index from 0, and the number of shards.
    pub shard: (u64, u64),
}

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
    word: &'static str,
}

impl Sweep {
    pub fn run(&self, progress: &Progress) -> Result<Outcomes> {
        let total =
            self.axes.iter().try_fold(1_u64, |total, axis| total.checked_mul(axis.values.clone().count() as u64));
        let total = total
            .filter(|&total| total <= MOST_TRIALS)
            .with_context(|| format!("the sweep has more than the limit of {MOST_TRIALS} trials"))?;
        ensure!(
            matches!(self.goal, Goal::Predicate(_)) || !self.replay.scripts.is_empty(),
            "no script is loaded, so no hit can be seen; give --script or --until"
        );
        let numbers: Vec<u64> = (self.shard.0..total).step_by(self.shard.1 as usize).collect();
        progress.add_work(numbers.len() as u64);
        // Lua states cannot cross threads, so each builds its own start.
        let shares = numbers.par_chunks(numbers.len().div_ceil(rayon::current_num_threads()).max(1)).map(|share| {
            let (mut session, start, script) = self.prepare()?;
            let trial = |&number| progress.tick().and_then(|()| self.trial(&mut session, &start, script, number));
            share.iter().map(trial).collect::<Result<Vec<Trial>>>()
        });
        let trials = shares.collect::<Result<Vec<_>>>()?.concat();
        Ok(Outcomes {
            axes: self.axes.clone(),
            trials,
            word: if matches!(self.goal, Goal::Hit(_)) { "hit" } else { "true" },
        })
    }

    fn prepare(&self) -> Result<(Session, Checkpoint, usize)> {
        let mut session = self.replay.session()?;
        let script = session.add_script(ScriptSource {
            name: "--until".into(),
            code: Vec::new(),
            path: None,
            dialect: Some(Dialect::Native),
            trusted: false,
        })?;
        match &self.state {
            Some(state) => session.load_state(state)?,
            None => (0..self.start).try_for_each(|_| self.replay.run_frame(&mut session).map(drop))?,
        }
        if let Goal::Hit(kinds) = &self.goal {
            let known = &session.host().kinds.0;
            for kind in kinds.iter().filter(|_| !known.is_empty()) {
                ensure!(
                    known.contains_key(kind.as_str()),
                    "the script has no kind `{kind}`; it has {}",
                    listed(known.keys())
                );
            }
        }
        let start = session.checkpoint();
        Ok((session, start, script))
    }

    fn trial(&self, session: &mut Session, start: &Checkpoint, script: usize, mut number: u64) -> Result<Trial> {
        let mut values = vec![0; self.axes.len()];
        for (value, axis) in values.iter_mut().zip(&self.axes).rev() {
            let count = axis.values.clone().count() as u64;
            (*value, number) = (axis.values.start() + (number % count) as u32, number / count);
        }
        session.restore(start);
        let first = session.frame();
        let settings = || self.axes.iter().map(|axis| &axis.knob).zip(values.iter().map(|&value| u64::from(value)));
        let shift: u64 = settings().filter(|(knob, _)| **knob == Knob::Shift).map(|(_, frames)| frames).sum();
        // One frame more, as a routine may give its verdict in the frame after it began.
        for offset in 0..=self.frames {
            let mut step =
                offset.checked_sub(shift).map_or_else(MovieFrame::default, |late| self.replay.input(first + late));
            for (knob, value) in settings() {
                match *knob {
                    Knob::Press(buttons) if (value..value + u64::from(self.hold)).contains(&offset) => {
                        step.input.pads[0] |= buttons
                    }
                    Knob::Ram(address) if offset == 0 || self.pin => {
                        session.host_mut().console.write(Memory::Cpu, address.into(), value as u8)
                    }
                    _ => {}
                }
            }
            let record = session.run_frame(step).filter(|record| record.note.frame >= first);
            session.host_mut().messages.clear();
            session.take_errors().into_iter().next().map_or(Ok(()), Err)?;
            let met = match &self.goal {
                Goal::Hit(kinds) => record
                    .iter()
                    .flat_map(|record| &record.tests)
                    .find(|test| test.hit && is_between(test, kinds))
                    .map(|test| test.frame),
                Goal::Predicate(code) => {
                    (offset < self.frames && session.holds(script, code)?).then_some(first + offset)
                }
            };
            if met.is_some() {
                return Ok(Trial { values, met });
            }
        }
        Ok(Trial { values, met: None })
    }
}

fn is_between(test: &hitscope_collide::Test, kinds: &[String]) -> bool {
    [[&test.a, &test.b], [&test.b, &test.a]]
        .iter()
        .any(|shapes| kinds.iter().zip(shapes).all(|(kind, shape)| **kind == *shape.object.kind))
}

impl Outcomes {
    fn successes(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| trial.met.is_some())
    }

    /// Such as "hit in 1 of 8".
    pub fn odds(&self) -> String {
        let (met, all) = (self.successes().count(), self.trials.len());
        let common =
            (1..=met).rev().find(|divisor| met.is_multiple_of(*divisor) && all.is_multiple_of(*divisor)).unwrap_or(1);
        let reduced =
            if common > 1 && met < all { format!(" ({} of {})", met / common, all / common) } else { String::new() };
        format!("{} in {met} of {all}{reduced}", self.word)
    }

    /// The table if it is short, the odds, and the values of each axis that work.
    pub fn summary(&self) -> String {
        let mut lines = Vec::new();
        if self.trials.len() <= 100 {
            lines.push(self.axes.iter().map(|axis| format!("{:>10}", axis.name)).collect::<String>() + "  outcome");
            lines.extend(self.trials.iter().map(|trial| {
                let values: String = trial.values.iter().map(|value| format!("{value:>10}")).collect();
                trial
                    .met
                    .map_or_else(|| format!("{values}  -"), |frame| format!("{values}  {} in frame {frame}", self.word))
            }));
        }
        lines.push(self.odds());
        for (index, axis) in self.axes.iter().enumerate().filter(|_| self.successes().next().is_some()) {
            let mut working: Vec<u32> = self.successes().map(|trial| trial.values[index]).collect();
            working.sort_unstable();
            working.dedup();
            let windows = working.chunk_by(|a, b| a + 1 == *b).map(|run| {
                if let [only] = run { only.to_string() } else { format!("{}..{}", run[0], run[run.len() - 1]) }
            });
            lines.push(format!("{}: {} at {}", axis.name, self.word, listed(windows)));
        }
        lines.join("\n") + "\n"
    }

    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer
            .write_record(self.axes.iter().map(|axis| as_text(&axis.name)).chain([self.word.into(), "frame".into()]))?;
        for trial in &self.trials {
            let outcome =
                [u8::from(trial.met.is_some()).to_string(), trial.met.map_or(String::new(), |frame| frame.to_string())];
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
                trial
                    .values
                    .get(index)
                    .map_or(0, |value| (value - range(index).start()) as usize * cells / range(index).count())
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
                let [x, y, w] =
                    [4 + index % columns * size, top + index / columns * size, size - usize::from(size > 5)]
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
        let mut canvas = Canvas { width, height, pixels: vec![[17, 21, 28, 255]; width * height] };
        canvas.draw(&marks, 1);
        canvas
    }
}
