use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use hitscope_discover::{Routine, Study, exploring_movie, frames_around, study};
use hitscope_runtime::player::Explanation;
use hitscope_runtime::{Game, Movie, MovieFormat, Replay, ScriptSource, Sort, files};

use super::{note, of_sort, prepare_outputs, with_progress};
use crate::cli::Source;

const EXPLORING_FRAMES: u64 = 5400;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The script to write, or to add to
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
        let Routine { calls, confidence, .. } = routine;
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

/// Says what the script that was found makes of the frames before `frame`.
fn print_hits_before(printed: &mut dyn Write, frame: u64, replay: &Replay, found: &Study) -> Result<()> {
    let mut replay =
        replay.part(frame.saturating_sub(Explanation::LOOKS_BACK).max(replay.frames().start)..frame + 1)?;
    replay.scripts = vec![ScriptSource::native("discovered.lua", found.script()?)];
    let mut session = replay.session()?;
    let mut hits = Vec::new();
    for _ in replay.frames() {
        replay.run_frame(&mut session)?;
        hits.extend(session.last_tests().into_iter().filter(|test| test.hit));
    }
    match Explanation::of_gravest(&hits, &session.host().effects) {
        Some(explanation) => writeln!(printed, "{}", explanation.text())?,
        None => note(format_args!(
            "no routine that was understood hits just before frame {frame}; try `hitscope probe`"
        )),
    }
    Ok(())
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
    outputs.push((Sort::Script, output));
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

    let found = with_progress(|progress| study(&replay, progress))?;
    if let Some(copy) = with_progress(|progress| found.keep(output, &replay, progress))? {
        note(format_args!(
            "{} was no script for this game; it is kept as {}",
            output.display(),
            copy.display()
        ));
    }
    if let Some((path, format, bytes)) = movie {
        files::write_as(format.sort(), path, &bytes)?;
    }
    if let Some(path) = json {
        files::write(path, &serde_json::to_vec_pretty(&found)?)?;
    }
    if found.discovery.routines.is_empty() {
        note("no routine was understood; a movie in which objects touch, or nearly do, gives the best chance");
    }
    print_summary(&mut printed, &found)?;
    if let Some(frame) = arguments.at {
        print_hits_before(&mut printed, frame, &replay, &found)?;
    }
    Ok(())
}
