//! `hitscope compare`: where one play gains time on another.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use hitscope_runtime::{Sort, files};
use hitscope_workbench::compare::compare;

use super::{note, of_sort, prepare_outputs, with_progress};
use crate::cli::{Scripts, Source};

#[derive(Args)]
pub struct Arguments {
    rom: PathBuf,
    /// A movie or a take
    a: PathBuf,
    /// The one to compare it with
    b: PathBuf,
    /// The ROM to open, in an archive that holds several
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
    /// An IPS, BPS or UPS patch to apply; repeatable
    #[arg(long, value_name = "FILE")]
    patch: Vec<PathBuf>,
    #[command(flatten)]
    scripts: Scripts,
    /// Write the table, and the closer splits of the plot
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let [a, b] = [&arguments.a, &arguments.b].map(|movie| Source {
        rom: Some(arguments.rom.clone()),
        member: arguments.member.clone(),
        patch: arguments.patch.clone(),
        movie: Some(movie.clone()),
        ..Source::default()
    });
    let inputs = a.files().chain(b.files()).chain(arguments.scripts.files());
    let mut printed = prepare_outputs(inputs, &of_sort(Sort::Other, &arguments.json))?;
    let game = a.game()?;
    let mut replay = arguments.scripts.replay(&game, &a.movie_for(&game)?)?;
    let other = b.movie_for(&game)?.take(&game);
    let comparison = with_progress(|progress| compare(&mut replay, other, progress))?;
    for text in &comparison.notes {
        note(text);
    }
    if let Some(path) = &arguments.json {
        files::write(path, &serde_json::to_vec_pretty(&comparison)?)?;
    }
    Ok(printed.write_all(comparison.table().as_bytes())?)
}
