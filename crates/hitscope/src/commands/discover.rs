//! `hitscope discover`: a game's routines and terrain, as a script or a profile.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use hitscope_infer::FoundRoutine;
use hitscope_runtime::files::{self, named};
use hitscope_runtime::saves::{keep_profile, open_profile};
use hitscope_runtime::{Game, Movie, MovieFormat, Progress, Replay, ScriptSource, Sort, read_script};
use hitscope_workbench::discover::{
    Discovered, Study, discover, exploring_movie, frames_around, hit_before, without_recorded,
};
use hitscope_workbench::script;

use super::{note, of_sort, prepare_outputs, with_progress};
use crate::cli::Source;

const EXPLORING_FRAMES: u64 = 5400;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The script (.lua) or the profile (.profile) to write, or to add to
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also find what shows that the player is hurt, which takes about as long again
    #[arg(long)]
    harms: bool,
    /// Also list the routines, and what was not understood
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write the input that was watched, to see the script on it
    #[arg(long, value_name = "FILE.fm2")]
    save_movie: Option<PathBuf>,
    /// How many frames to watch [default: the movie's; without one, 5400 of hitscope's own input]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=216_000))]
    frames: Option<u64>,
    /// Search only the play just before this frame, and say what hit there
    #[arg(long, value_name = "FRAME", value_parser = clap::value_parser!(u64).range(..8_000_000))]
    at: Option<u64>,
}

fn movie_to_watch(arguments: &Arguments, game: &Game) -> Result<Movie> {
    let mut movie = arguments.source.movie_for(game)?;
    if movie.frames.is_empty() {
        let wanted = arguments.frames.or(arguments.at.map(|frame| frames_around(frame).end));
        movie = exploring_movie(game, movie.power_on, wanted.unwrap_or(EXPLORING_FRAMES));
    }
    if let Some(frames) = arguments.frames {
        movie.frames.resize(frames as usize, Default::default());
    }
    Ok(movie)
}

fn print_summary(printed: &mut dyn Write, found: &Study) -> Result<()> {
    writeln!(printed, "{}", found.headline())?;
    for routine in &found.discovery.routines {
        let FoundRoutine { calls, confidence, .. } = routine;
        writeln!(
            printed,
            "  {:24} {calls:7} calls  confidence {confidence:.2}",
            routine.name
        )?;
        for (name, effect) in routine.meanings() {
            writeln!(printed, "    {name}: {}", effect.phrase())?;
        }
    }
    Ok(())
}

/// Writes a new script, or adds to the one that is there, of which every byte stays. A script of another game or emulator
/// is first copied aside. A search that found nothing replaces nothing.
fn keep_script(path: &Path, found: &Discovered, replay: &Replay, progress: &Progress) -> Result<()> {
    let old = path.is_file().then(|| read_script(path, None, false)).transpose()?;
    if let Some(old) = old.filter(|old| !old.code.is_empty()) {
        if found.study.is_empty() {
            return Ok(());
        }
        if script::is_for(&files::text(&old.code), &replay.game) {
            let added = add_to_script(path, old, found, replay, progress);
            return added.with_context(|| format!("{}: nothing can be added to this script", path.display()));
        }
        let mut names = (1..).map(|number| path.with_added_extension(format!("old-{number}")));
        let copy = names.find(|name| !name.exists()).with_context(named(path))?;
        files::write_as(Sort::Script, &copy, &old.code)?;
        note(format_args!(
            "{} was no script for this game; it is kept as {}",
            path.display(),
            copy.display()
        ));
    }
    let text = script::script(&found.profile, &replay.game, &found.study.discovery.not_understood)?;
    files::write_as(Sort::Script, path, text.as_bytes())
}

fn add_to_script(
    path: &Path,
    mut old: ScriptSource,
    found: &Discovered,
    replay: &Replay,
    progress: &Progress,
) -> Result<()> {
    let mut scripted = replay.clone();
    scripted.scripts = vec![old.clone()];
    let new = without_recorded(&found.profile, &scripted, progress)?;
    let Some(addition) = script::addition_to(&files::text(&old.code), &new, &replay.game)? else {
        return Ok(());
    };
    old.code.extend(addition.bytes());
    scripted.scripts = vec![old.clone()];
    scripted.session()?;
    files::write_as(Sort::Script, path, &old.code)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        source,
        output,
        json,
        save_movie,
        ..
    } = arguments;
    let mut outputs = of_sort(Sort::Other, json);
    let sort = match Sort::of_name(output) {
        Sort::Profile => Sort::Profile,
        _ => Sort::Script,
    };
    outputs.push((sort, output));
    outputs.extend(save_movie.iter().map(|path| (MovieFormat::of_path(path).sort(), path)));
    let mut printed = prepare_outputs(source.files(), &outputs)?;
    let game = source.game()?;
    let mut replay = Replay::of_movie(&game, &movie_to_watch(arguments, &game)?, Vec::new());
    let mut movie = None;
    if let Some(path) = save_movie {
        let format = MovieFormat::of_path(path);
        files::check_name(path, format.extension())?;
        movie = Some((path, format, format.export(replay.take(), &[], &game, &|| Ok(()))?));
    }
    if let Some(frame) = arguments.at {
        let end = replay.frames().end;
        ensure!(frame < end, "--at {frame} is past the movie's {end} frames");
        replay = replay.part(frames_around(frame))?;
    }

    if sort == Sort::Profile && output.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        replay.profile = Some(open_profile(output, &game)?.into());
    }
    let found = with_progress(|progress| discover(&replay, arguments.harms, progress))?;
    with_progress(|progress| match sort {
        Sort::Profile => keep_profile(output, &without_recorded(&found.profile, &replay, progress)?, &game),
        _ => keep_script(output, &found, &replay, progress),
    })?;
    if let Some((path, format, bytes)) = movie {
        files::write_as(format.sort(), path, &bytes)?;
    }
    if let Some(path) = json {
        files::write(path, &serde_json::to_vec_pretty(&found.study)?)?;
    }
    if found.study.discovery.routines.is_empty() {
        note("no routine was understood; a movie in which objects touch, or nearly do, gives the best chance");
    }
    print_summary(&mut printed, &found.study)?;
    if let Some(frame) = arguments.at {
        match hit_before(frame, &replay, &found.profile)? {
            Some(explanation) => writeln!(printed, "{}", explanation.text())?,
            None => note(format_args!(
                "no routine that was understood hits just before frame {frame}; try `hitscope why`"
            )),
        }
    }
    Ok(())
}
