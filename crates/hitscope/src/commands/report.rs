use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use hitscope_analysis::{analyse_trace, illustrate};
use hitscope_runtime::{Game, Movie, Replay, files};

use super::{note, with_progress};
use crate::cli::Scripts;

#[derive(Args)]
pub struct Arguments {
    /// From `hitscope run --trace`
    trace: PathBuf,
    /// Write a self-contained page
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// With --movie: replay the run, for a picture of each finding
    #[arg(long, value_name = "FILE", requires = "movie")]
    rom: Option<PathBuf>,
    #[arg(long, value_name = "FILE", requires = "rom")]
    movie: Option<PathBuf>,
    #[command(flatten)]
    scripts: Scripts,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        trace,
        output,
        json,
        csv,
        rom,
        movie,
        scripts,
    } = arguments;
    files::check_outputs(
        [trace].into_iter().chain(rom).chain(movie).chain(&scripts.script),
        [output, json, csv].into_iter().flatten(),
    )?;
    let mut report = analyse_trace(trace)?;
    if let Some((rom, movie)) = rom.as_ref().zip(movie.as_ref()) {
        let game = Game::open(rom, &[])?;
        if !report.crc32.is_empty() && report.crc32 != format!("{:08x}", game.rom.crc32) {
            note(format_args!(
                "warning: {}: the trace was made with another ROM",
                rom.display()
            ));
        }
        let replay = Replay::of_movie(&game, &Movie::open(movie)?, scripts.load(&game)?);
        with_progress(|progress| illustrate(&mut report, &replay, progress))?;
    }
    output
        .iter()
        .try_for_each(|path| files::write(path, report.to_html()?.as_bytes()))?;
    json.iter()
        .try_for_each(|path| files::write(path, &serde_json::to_vec_pretty(&report)?))?;
    csv.iter().try_for_each(|path| files::write(path, &report.to_csv()?))?;
    Ok(std::io::stdout().write_all(report.summary().as_bytes())?)
}
