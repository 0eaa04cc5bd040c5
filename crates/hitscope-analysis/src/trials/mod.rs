//! Sweeps: one situation is replayed many times, a little differently each time.

mod heat_map;
mod input;
mod question;
mod results;
mod wounds;

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use hitscope_core::{Buttons, Memory};
use hitscope_formats::Change;
use hitscope_lua::Session;
use hitscope_session::{Checkpoint, Progress};
use rayon::prelude::*;

use crate::Situation;
pub use input::Press;
use input::Score;
pub use question::Question;
use question::{Baseline, Referee};
pub use results::{Results, Trial};

pub const MOST_TRIALS: u64 = 4 << 20;
/// A press that still works when it is moved by this many frames needs no timing.
pub const WIDEST_WINDOW_REACH: i64 = 96;

/// What one dimension of a sweep changes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Variation {
    /// All the input comes this many frames late.
    Shift,
    /// The buttons go down this many frames after the start.
    Press(Buttons),
    /// The take's next press of the buttons comes this many frames late.
    Move(Buttons),
    /// That press begins as it does, and ends this many frames late.
    Release(Buttons),
    /// The byte at this address gets the value.
    Ram(u16),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    pub name: String,
    pub variation: Variation,
    pub values: RangeInclusive<i64>,
}

impl Dimension {
    fn count(&self) -> u64 {
        self.values.end().abs_diff(*self.values.start()).saturating_add(1)
    }
}

#[derive(Clone)]
#[non_exhaustive]
pub struct Trials {
    pub situation: Situation,
    /// The length of each trial.
    pub frames: u64,
    pub dimensions: Vec<Dimension>,
    pub question: Question,
    /// The pad that is pressed, from 0.
    pub pad: usize,
    /// Frames that a `Variation::Press` is held.
    pub hold: u32,
    /// Sets RAM before every frame, not only the first.
    pub pin: bool,
    /// This shard's index from 0, and the number of shards.
    pub shard: (u64, u64),
}

/// One thread's copy of the session, which goes back to the start for each trial.
struct Stand {
    session: Session,
    start: Checkpoint,
    /// The script among whose globals the question is asked.
    script: usize,
    is_used: bool,
}

/// What one thread has found.
#[derive(Default)]
struct Share {
    trials: Vec<Trial>,
    /// The scripts whose variables could not go back.
    inexact_scripts: Vec<String>,
    has_seen_tests: bool,
}

impl Trials {
    pub fn new(situation: Situation, frames: u64, dimensions: Vec<Dimension>, question: Question) -> Self {
        Self {
            situation,
            frames,
            dimensions,
            question,
            pad: 0,
            hold: 1,
            pin: false,
            shard: (0, 1),
        }
    }

    pub fn run(&self, progress: &Progress) -> Result<Results> {
        let total = self
            .dimensions
            .iter()
            .try_fold(1_u64, |total, dimension| total.checked_mul(dimension.count()));
        let total = total.filter(|&total| total <= MOST_TRIALS);
        let total = total.with_context(|| format!("the sweep has more than the limit of {MOST_TRIALS} trials"))?;
        let score = Score::new(self)?;
        let mut first_stand = self.stand(&score, progress)?;
        self.question.check(&first_stand.session)?;
        let baseline = Baseline::of(self, &mut first_stand.session, &score)?;
        drop(first_stand);

        let numbers: Vec<u64> = (self.shard.0..total).step_by(self.shard.1 as usize).collect();
        progress.add_work(numbers.len() as u64);
        // Lua states cannot cross threads, so each share builds its own start.
        let share_size = numbers.len().div_ceil(rayon::current_num_threads()).max(1);
        let run_share = |share: &[u64]| self.run_share(share, &score, baseline.as_ref(), progress);
        let shares: Vec<Share> = numbers.par_chunks(share_size).map(run_share).collect::<Result<_>>()?;
        let is_blind = !shares.is_empty() && shares.iter().all(|share| !share.has_seen_tests);
        ensure!(
            !is_blind || !matches!(self.question, Question::Hit(_)),
            "the scripts recorded no test in any trial, so it is not known whether anything hit"
        );

        let mut results = Results::new(self.dimensions.clone(), Vec::new(), self.question.word());
        results.presses = score.presses().to_vec();
        results.notes.extend(baseline.and_then(|baseline| baseline.caveat()));
        results.is_partial = self.shard.1 > 1;
        for share in shares {
            results.trials.extend(share.trials);
            for name in share.inexact_scripts {
                let note =
                    format!("{name}: its variables cannot go back in time, so each trial was played from the start");
                if !results.notes.contains(&note) {
                    results.notes.push(note);
                }
            }
        }
        Ok(results)
    }

    /// Runs a sweep whose one dimension moves a press, and widens it until the frame window has ended on both sides.
    pub fn run_to_ends_of_window(&self, progress: &Progress) -> Result<Results> {
        let mut trials = self.clone();
        let frames_before = self.situation.first_frame() - self.situation.replay.frames().start;
        loop {
            let results = trials.run(progress)?;
            let [is_open_early, is_open_late] = results.open_ends(0);
            let dimension = &mut trials.dimensions[0];
            let tried = dimension.values.clone();
            let room_before = match (dimension.variation, &results.presses[0]) {
                (Variation::Release(_), Some(press)) => press.frames.end - press.frames.start - 1,
                _ => frames_before,
            };
            let (mut least, mut most) = tried.clone().into_inner();
            if is_open_early {
                least = (2 * least).max(-WIDEST_WINDOW_REACH.min(room_before as i64));
            }
            if is_open_late {
                most = (2 * most).min(WIDEST_WINDOW_REACH);
            }
            dimension.values = least..=most;
            if dimension.values == tried {
                return Ok(results);
            }
            // A later press needs as much time to show what comes of it.
            trials.frames += most.abs_diff(*tried.end());
        }
    }

    fn stand(&self, score: &Score, progress: &Progress) -> Result<Stand> {
        let mut session = self.situation.session(score.lead(), progress)?;
        session.leave_take(true);
        let script = match self.question.code().and_then(|code| session.script_for(code)) {
            Some(script) => script,
            None => session.add_prompt("--until")?,
        };
        let start = session.checkpoint();
        Ok(Stand {
            session,
            start,
            script,
            is_used: false,
        })
    }

    fn run_share(
        &self,
        numbers: &[u64],
        score: &Score,
        baseline: Option<&Baseline>,
        progress: &Progress,
    ) -> Result<Share> {
        let mut stand = self.stand(score, progress)?;
        let mut share = Share::default();
        for &number in numbers {
            progress.tick()?;
            let inexact = if stand.is_used {
                stand.session.go_back(&stand.start)
            } else {
                Vec::new()
            };
            if !inexact.is_empty() {
                stand = self.stand(score, progress)?;
                share.inexact_scripts = inexact;
            }
            stand.is_used = true;
            let values = self.values_of(number);
            let mut referee = Referee::new(&self.question, baseline, stand.script);
            let met = self.play(&mut stand.session, score, &values, &mut referee)?;
            share.has_seen_tests |= referee.has_seen_tests;
            share.trials.push(Trial { values, met });
        }
        Ok(share)
    }

    /// The last dimension changes fastest.
    fn values_of(&self, mut number: u64) -> Vec<i64> {
        let mut values = vec![0; self.dimensions.len()];
        for (value, dimension) in values.iter_mut().zip(&self.dimensions).rev() {
            *value = dimension.values.start() + (number % dimension.count()) as i64;
            number /= dimension.count();
        }
        values
    }

    /// Returns the frame in which the question was answered with yes. With no values the take plays as it is.
    fn play(&self, session: &mut Session, score: &Score, values: &[i64], referee: &mut Referee) -> Result<Option<u64>> {
        let first = self.situation.first_frame();
        let counted = first - score.lead()..first.saturating_add(self.frames);
        // One frame more, as a routine may give its verdict in the frame after it began.
        for frame in counted.start..=counted.end {
            if frame == first || self.pin && frame > first {
                self.set_ram(session, values)?;
            }
            let record = session.run_frame(score.input(frame, values));
            if let Some(error) = session.take_errors().into_iter().next() {
                return Err(error.into());
            }
            if let Some(met) = referee.see_frame(session, frame, record, &counted, first)? {
                return Ok(Some(met));
            }
        }
        Ok(referee.verdict_at_end(session).then_some(counted.end - 1))
    }

    fn set_ram(&self, session: &mut Session, values: &[i64]) -> Result<()> {
        for (dimension, &value) in self.dimensions.iter().zip(values) {
            if let Variation::Ram(address) = dimension.variation {
                session.change(Change::Write {
                    memory: Memory::Cpu,
                    address: address.into(),
                    value: value as u8,
                })?;
            }
        }
        Ok(())
    }
}
