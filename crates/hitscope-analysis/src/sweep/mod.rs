//! Replays one situation many times, a little differently each time.

mod outcomes;

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use hitscope_core::{Buttons, Memory};
use hitscope_runtime::{Checkpoint, MovieFrame, Progress, Replay, SaveState, ScriptSource, Session};
pub use outcomes::{Outcomes, Trial};
use rayon::prelude::*;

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

impl Sweep {
    pub fn run(&self, progress: &Progress) -> Result<Outcomes> {
        let total = self.axes.iter().try_fold(1_u64, |total, axis| {
            total.checked_mul(axis.values.clone().count() as u64)
        });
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
        let shares = numbers
            .par_chunks(numbers.len().div_ceil(rayon::current_num_threads()).max(1))
            .map(|share| {
                let (mut session, start, script) = self.prepare()?;
                let trial = |&number| {
                    progress
                        .tick()
                        .and_then(|()| self.trial(&mut session, &start, script, number))
                };
                share.iter().map(trial).collect::<Result<Vec<Trial>>>()
            });
        let trials = shares.collect::<Result<Vec<_>>>()?.concat();
        Ok(Outcomes {
            axes: self.axes.clone(),
            trials,
            word: if matches!(self.goal, Goal::Hit(_)) {
                "hit"
            } else {
                "true"
            },
        })
    }

    fn prepare(&self) -> Result<(Session, Checkpoint, usize)> {
        let mut session = self.replay.session()?;
        let script = session.add_script(ScriptSource::native("--until", ""))?;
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
        let settings = || {
            self.axes
                .iter()
                .map(|axis| &axis.knob)
                .zip(values.iter().map(|&value| u64::from(value)))
        };
        let shift: u64 = settings()
            .filter(|(knob, _)| **knob == Knob::Shift)
            .map(|(_, frames)| frames)
            .sum();
        // One frame more, as a routine may give its verdict in the frame after it began.
        for offset in 0..=self.frames {
            let mut step = offset
                .checked_sub(shift)
                .map_or_else(MovieFrame::default, |late| self.replay.input(first + late));
            for (knob, value) in settings() {
                match *knob {
                    Knob::Press(buttons) if (value..value + u64::from(self.hold)).contains(&offset) => {
                        step.input.pads[0] |= buttons
                    }
                    Knob::Ram(address) if offset == 0 || self.pin => {
                        session
                            .host_mut()
                            .console
                            .write(Memory::Cpu, address.into(), value as u8)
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
    [[&test.a, &test.b], [&test.b, &test.a]].iter().any(|shapes| {
        kinds
            .iter()
            .zip(shapes)
            .all(|(kind, shape)| **kind == *shape.object.kind)
    })
}
