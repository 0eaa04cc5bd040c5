use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use hitscope_analysis::{analyse_trace, illustrate};
use hitscope_collide::trace::{Reader, Record};
use hitscope_runtime::files::{self, named};
use hitscope_runtime::{Game, Movie, Replay, Sort};

use super::{note, of_sort, prepare_outputs, with_progress};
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

/// The first frame for which the trace has other buttons than the movie.
fn first_mismatch(trace: &Path, replay: &Replay) -> Result<Option<u64>> {
    let (_, mut reader) = Reader::new(BufReader::new(File::open(trace)?))?;
    while let Some(record) = reader.next_record()? {
        if let Record::Frame(note) = record
            && note.buttons != replay.input(note.frame).input.pads[0].bits()
        {
            return Ok(Some(note.frame));
        }
    }
    Ok(None)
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
    let mut printed = prepare_outputs(
        [trace].into_iter().chain(rom).chain(movie).chain(scripts.files()),
        &of_sort(Sort::Other, [output, json, csv].into_iter().flatten()),
    )?;
    let mut report = analyse_trace(File::open(trace).with_context(named(trace))?).with_context(named(trace))?;
    if let Some((rom, movie)) = rom.as_ref().zip(movie.as_ref()) {
        let game = Game::open(rom, &[])?;
        if !report.crc32.is_empty() && report.crc32 != format!("{:08x}", game.rom.crc32) {
            note(format_args!(
                "warning: {}: the trace was made with another ROM",
                rom.display()
            ));
        }
        let replay = scripts.replay(&game, &Movie::open(movie)?)?;
        if let Some(frame) = first_mismatch(trace, &replay)? {
            note(format_args!(
                "warning: {}: the trace was not made with this movie; they differ in frame {frame}",
                movie.display()
            ));
        }
        with_progress(|progress| illustrate(&mut report, &replay, progress))?;
    }
    if let Some(path) = output {
        files::write(path, report.to_html()?.as_bytes())?;
    }
    if let Some(path) = json {
        files::write(path, &serde_json::to_vec_pretty(&report)?)?;
    }
    if let Some(path) = csv {
        files::write(path, &report.to_csv()?)?;
    }
    Ok(printed.write_all(report.summary().as_bytes())?)
}
