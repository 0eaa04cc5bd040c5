//! What a question costs on one thread, in frames of the same game's silent replay.

use std::time::Instant;

use anyhow::Result;
use hitscope_core::Console;
use hitscope_infer::harm::{all_harms, last_harm};
use hitscope_runtime::{Game, Movie, Progress, Replay};

const A_MINUTE: u64 = 3600;
/// A user asks about this many frames after the harm.
const FRAMES_TO_ASK: u64 = 20;

fn seconds_of<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let began = Instant::now();
    work()?;
    Ok(began.elapsed().as_secs_f64())
}

/// For work that is over too soon to be timed well once.
fn median_seconds_of(work: impl Fn() -> Result<()>) -> Result<f64> {
    const ROUNDS: usize = 21;

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push(seconds_of(&work)?);
    }
    rounds.sort_by(f64::total_cmp);
    Ok(rounds[ROUNDS / 2])
}

fn measure(name: &str, game: &Game, movie: &Movie) -> Result<()> {
    let whole = Replay::of_movie(game, movie, Vec::new()).without_scripts();
    let replay = whole.part(0..whole.frames().end.min(A_MINUTE))?;
    let end = replay.frames().end;
    let progress = Progress::default();
    let play = |console: &mut Console| replay.begin_frame(console);

    let replay_all = || {
        let mut console = replay.console();
        (0..end).try_for_each(|_| replay.take().run_frame(&mut console))
    };
    let seconds_a_frame = median_seconds_of(replay_all)? / end as f64;
    let discovery = seconds_of(|| hitscope_infer::study(&replay, &progress))? / seconds_a_frame;

    let mut costs = Vec::new();
    for harm in all_harms(replay.console(), &play, end, &progress)? {
        let asked = harm.frame + FRAMES_TO_ASK;
        let seconds = seconds_of(|| last_harm(replay.console(), &play, asked, &progress))?;
        costs.push(seconds / seconds_a_frame - asked as f64);
    }
    let dearest = costs.into_iter().reduce(f64::max);
    let why = dearest.map_or("no harm".to_owned(), |frames| format!("{frames:.0}"));
    println!("| {name} | {why} | {discovery:.0} |");
    Ok(())
}

pub fn print_row(name: &str, game: &Game, movie: &Movie) -> Result<()> {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    one_thread.install(|| measure(name, game, movie))
}
