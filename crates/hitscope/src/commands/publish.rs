//! The commands that make one file of a play, to be taken elsewhere: `map`, `share`, `atlas` and `export-script`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use hitscope_runtime::{Progress, Replay, Sort, files};
use hitscope_workbench::script::{Emulator, export, is_export};
use hitscope_workbench::share::Sharing;

use super::{note, prepare_outputs, with_progress};
use crate::cli::Stretch;

#[derive(Args)]
pub struct MapArguments {
    #[command(flatten)]
    stretch: Stretch,
    /// Do not look for terrain and close calls, which takes most of the time
    #[arg(long)]
    plain: bool,
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
}

#[derive(Args)]
pub struct ShareArguments {
    #[command(flatten)]
    stretch: Stretch,
    /// Put the ROM into the page. Do so only if you may pass it on
    #[arg(long)]
    with_rom: bool,
    /// [default: the game's name]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

#[derive(Args)]
pub struct AtlasArguments {
    #[command(flatten)]
    stretch: Stretch,
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum EmulatorName {
    Fceux,
    Mesen2,
    Bizhawk,
}

#[derive(Args)]
pub struct ScriptArguments {
    #[command(flatten)]
    stretch: Stretch,
    /// The emulator that is to run the script
    #[arg(long = "for", value_name = "EMULATOR")]
    emulator: EmulatorName,
    #[arg(short, long, value_name = "FILE.lua")]
    output: PathBuf,
}

fn publish(
    stretch: &Stretch,
    output: &PathBuf,
    extension: &str,
    make: impl FnOnce(&mut Replay, &Progress) -> Result<Vec<u8>> + Send,
) -> Result<()> {
    let sort = if extension == "lua" { Sort::Script } else { Sort::Other };
    files::check_name(output, extension)?;
    prepare_outputs(stretch.files(), &[(sort, output)])?;
    let mut replay = stretch.replay(&stretch.play.source.game()?)?;
    let bytes = with_progress(|progress| make(&mut replay, progress))?;
    files::write_as(sort, output, &bytes)
}

pub fn map(arguments: &MapArguments) -> Result<()> {
    publish(&arguments.stretch, &arguments.output, "png", |replay, progress| {
        let map = hitscope_workbench::map::map(replay, arguments.plain, progress)?;
        for text in &map.notes {
            note(text);
        }
        Ok(map.picture.to_png())
    })
}

pub fn share(arguments: &ShareArguments) -> Result<()> {
    let sharing = Sharing {
        title: arguments.title.clone(),
        with_rom: arguments.with_rom,
    };
    publish(&arguments.stretch, &arguments.output, "html", |replay, progress| {
        Ok(hitscope_workbench::share::share(replay, &sharing, progress)?.into())
    })
}

pub fn atlas(arguments: &AtlasArguments) -> Result<()> {
    publish(&arguments.stretch, &arguments.output, "html", |replay, progress| {
        Ok(hitscope_workbench::atlas::atlas(replay, progress)?.into())
    })
}

pub fn export_script(arguments: &ScriptArguments) -> Result<()> {
    let output = &arguments.output;
    let old = output
        .is_file()
        .then(|| files::read(output, files::TEXT_LIMIT))
        .transpose()?;
    anyhow::ensure!(
        old.is_none_or(|old| old.is_empty() || is_export(&files::text(&old))),
        "{}: this is no script that was exported, and the output would replace it; choose another name",
        output.display()
    );
    let emulator = Emulator::ALL[arguments.emulator as usize];
    publish(&arguments.stretch, output, "lua", |replay, progress| {
        Ok(export(replay, emulator, progress)?.into())
    })
}
