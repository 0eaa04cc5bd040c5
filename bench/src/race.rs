//! Times two runners against each other, on a machine whose load changes.

use std::ops::Range;
use std::time::Instant;

use anyhow::Result;
use hitscope_runtime::{Movie, MovieFrame};

const ROUNDS: usize = 5;
const FRAMES_A_TURN: usize = 30;

/// Runs one frame.
pub type Runner = Box<dyn FnMut(&MovieFrame)>;

fn seconds_for(runner: &mut Runner, frames: &[MovieFrame]) -> f64 {
    let began = Instant::now();
    for frame in frames {
        runner(frame);
    }
    began.elapsed().as_secs_f64()
}

/// The seconds that one runner took, for each turn and each round.
struct Times {
    turns: Vec<Vec<f64>>,
}

impl Times {
    fn sum_of_medians(mut self) -> f64 {
        let mut sum = 0.0;
        for rounds in &mut self.turns {
            rounds.sort_by(f64::total_cmp);
            sum += rounds[rounds.len() / 2];
        }
        sum
    }
}

/// How many times as long the second runner takes over the `timed` frames as the first. They take short turns, so that
/// both meet the same load. The order alternates, as one runner warms the caches for the next.
pub fn race(
    movie: &Movie,
    timed: Range<usize>,
    first: impl Fn() -> Result<Runner>,
    second: impl Fn() -> Result<Runner>,
) -> Result<f64> {
    let turns: Vec<_> = movie.frames[timed.clone()].chunks(FRAMES_A_TURN).collect();
    let no_times = || Times {
        turns: vec![Vec::new(); turns.len()],
    };
    let mut times = [no_times(), no_times()];
    for _ in 0..ROUNDS {
        let mut runners = [first()?, second()?];
        for runner in &mut runners {
            seconds_for(runner, &movie.frames[..timed.start]);
        }
        for (turn, frames) in turns.iter().enumerate() {
            for side in [turn % 2, 1 - turn % 2] {
                let seconds = seconds_for(&mut runners[side], frames);
                times[side].turns[turn].push(seconds);
            }
        }
    }
    let [first, second] = times.map(Times::sum_of_medians);
    Ok(second / first)
}
