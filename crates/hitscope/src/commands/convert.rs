//! `hitscope convert`: a movie in another format.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use hitscope_runtime::{MovieFormat, files};

use super::{prepare_outputs, with_progress};
use crate::cli::Source;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The movie to write: .fm2, .bk2 or .take
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { source, output } = arguments;
    let format = MovieFormat::of_path(output);
    files::check_name(output, format.extension())?;
    prepare_outputs(source.files(), &[(format.sort(), output)])?;
    source.movie()?.context("give the movie to convert with --movie")?;
    let game = source.game()?;
    let movie = source.movie_for(&game)?;
    let take = movie.take(&game);
    let bytes = with_progress(|progress| {
        progress.add_work(take.end());
        format.export(&take, movie.branches(), &game, &|| progress.tick())
    })?;
    files::write_as(format.sort(), output, &bytes)
}
