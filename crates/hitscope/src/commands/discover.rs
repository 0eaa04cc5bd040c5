use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use hitscope_discover::{discover, exploring_movie};
use hitscope_runtime::{Replay, files};

use super::{note, with_progress};
use crate::cli::Source;

const EXPLORING_FRAMES: u64 = 5400;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Where to write the script
    #[arg(short, long, value_name = "FILE.lua")]
    output: PathBuf,
    /// Also list the routines, and what was not understood
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write the input that was watched, to see the script on it
    #[arg(long, value_name = "FILE.fm2")]
    save_movie: Option<PathBuf>,
    /// How many frames to watch [default: the movie's; without one, 5400 of hitscope's own input]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=216_000))]
    frames: Option<u64>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        source,
        output,
        json,
        save_movie,
        frames,
    } = arguments;
    files::check_outputs(source.files(), [output].into_iter().chain(json).chain(save_movie))?;
    let game = source.game()?;
    // A bad path is found before the search and not after it.
    [output]
        .into_iter()
        .chain(json)
        .try_for_each(|path| files::Output::create(path).map(drop))?;
    let mut movie = source.movie_for(&game)?;
    if movie.frames.is_empty() {
        movie = exploring_movie(&game, movie.power_on, frames.unwrap_or(EXPLORING_FRAMES));
    }
    frames
        .iter()
        .for_each(|&frames| movie.frames.resize(frames as usize, Default::default()));
    save_movie
        .iter()
        .try_for_each(|path| files::write(path, movie.to_fm2(&game).as_bytes()))?;
    let found = with_progress(|progress| discover(&Replay::of_movie(&game, &movie, Vec::new()), progress))?;
    files::write(output, found.script()?.as_bytes())?;
    json.iter()
        .try_for_each(|path| files::write(path, &serde_json::to_vec_pretty(&found)?))?;
    if found.routines.is_empty() {
        note("no routine was understood; a movie in which objects touch, or nearly do, gives the best chance");
    }
    writeln!(stdout(), "{}", found.headline())?;
    Ok(found.routines.iter().try_for_each(|routine| {
        writeln!(
            stdout(),
            "  {:24} {:7} calls  confidence {:.2}",
            routine.name,
            routine.calls,
            routine.confidence
        )
    })?)
}
