//! `hitscope run`: no window, full speed.

mod outputs;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
use hitscope_collide::{Object, Rect};
use hitscope_core::{Cheat, Outputs};
use hitscope_runtime::files::{self, named};
use hitscope_runtime::saves::Battery;
use hitscope_runtime::{Change, MovieFrame, Palette, ScriptError, Session, Severity};

use super::note;
use crate::cli::Play;
use crate::{interrupt, values};
use outputs::{ClosingFiles, Recordings};

/// Ten seconds, when there is neither a movie nor `--frames`.
const DEFAULT_FRAMES: u64 = 600;

#[derive(Args, Default)]
pub struct Arguments {
    #[command(flatten)]
    pub play: Play,
    /// How many frames to run [default: to the movie's end, else 600]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Write the last frame
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// Write the run at true speed
    #[arg(long, value_name = "FILE")]
    pub gif: Option<PathBuf>,
    /// Write every frame with its sound, as MP4 or WebM; this needs ffmpeg
    #[arg(long, value_name = "FILE.mp4")]
    pub video: Option<PathBuf>,
    /// Show each frame of the GIF and the video this many times as long
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=16))]
    pub slow: u32,
    /// Show the first pad's buttons in the GIF and the video
    #[arg(long)]
    pub show_input: bool,
    /// Show the frame's number in the GIF and the video
    #[arg(long)]
    pub show_frame: bool,
    /// Write the cells of the last frame's terrain, as the script declares them
    #[arg(long, value_name = "FILE.json")]
    pub terrain: Option<PathBuf>,
    /// Write the sound, 16-bit mono at 48 kHz
    #[arg(long, value_name = "FILE")]
    pub wav: Option<PathBuf>,
    /// The first frame of the GIF, the video and the WAV
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub from: u64,
    /// Enlarge the screenshot, the GIF and the video
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=16))]
    pub scale: u8,
    /// Show only this part of the screen in the screenshot, the GIF and the video
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::area)]
    pub crop: Option<Rect>,
    /// Keep an object in the middle of that part, as in player or 'enemy 3' [default part: 96 by 96]
    #[arg(long, value_name = "KIND", value_parser = values::object)]
    pub follow: Option<Object>,
    /// Leave the overlay out of the screenshot, the GIF and the video
    #[arg(long)]
    pub no_overlay: bool,
    /// Colours from a .pal file
    #[arg(long, value_name = "FILE")]
    pub palette: Option<PathBuf>,
    /// Write every recorded test, as JSON Lines
    #[arg(long, value_name = "FILE.jsonl")]
    pub trace: Option<PathBuf>,
    /// Write the CRC-32 of each frame's colour indices
    #[arg(long, value_name = "FILE")]
    pub hashes: Option<PathBuf>,
    /// Write $0000-$07FF and $6000-$7FFF at the end
    #[arg(long, value_name = "FILE")]
    pub dump_ram: Option<PathBuf>,
    /// Load a savestate before the first frame
    #[arg(long, value_name = "FILE")]
    pub load_state: Option<PathBuf>,
    /// Write a savestate after the last frame
    #[arg(long, value_name = "FILE")]
    pub save_state: Option<PathBuf>,
    /// A battery save to start from, if it exists, and to update
    #[arg(long, value_name = "FILE.sav")]
    pub battery: Option<PathBuf>,
    /// A Game Genie code, or address:value in hexadecimal; repeatable
    #[arg(long, value_name = "CODE")]
    pub cheat: Vec<Cheat>,
}

/// Returns the exit status that a script has asked for, or else 0.
pub fn run(arguments: &Arguments) -> Result<u8> {
    let printed = &mut outputs::prepare(arguments)?;
    interrupt::listen();
    let (mut session, battery) = start(arguments, printed)?;
    let frames = frames_to_run(arguments, &session)?;
    let mut closing_files = ClosingFiles::create(arguments)?;
    let mut recordings = Recordings::create(arguments, &mut session)?;
    let ending = play(arguments, frames, &mut session, &mut recordings, printed)?;

    let last_record = session.finish();
    relay(&mut session, printed)?;
    let script_error = ending.script_error.or_else(|| session.take_errors().pop());
    let is_interrupted = interrupt::has_come();
    ensure!(
        arguments.terrain.is_none() || script_error.is_some() || session.knows_terrain(),
        "no script declares the terrain; `hitscope discover` can write one that does"
    );
    // A run that was cut short still writes what it has, but replaces no file.
    if script_error.is_some() || is_interrupted {
        recordings.spare_old_files(arguments);
        closing_files.spare_old_files(arguments);
    }
    recordings.finish(last_record, &session)?;
    if let Some(error) = script_error {
        return Err(error.into());
    }
    closing_files.write(arguments, &mut session)?;
    if let Some(mut battery) = battery {
        battery.flush(&session)?;
        for notice in battery.take_notices() {
            note(notice);
        }
    }
    let frame = session.frame();
    ensure!(
        !is_interrupted,
        "interrupted before frame {frame}; new files hold the run up to there, and old ones are as they were"
    );
    Ok(session.take_requests().exit.or(ending.exit_status).unwrap_or(0))
}

fn start(arguments: &Arguments, printed: &mut dyn Write) -> Result<(Session, Option<Battery>)> {
    let source = &arguments.play.source;
    let game = source.game()?;
    let mut session = match source.movie()? {
        Some(movie) => Session::playing(&game, &movie),
        None => Session::new(&game, source.power_on_without_movie(&game)),
    };
    relay(&mut session, printed)?;
    if let Some(path) = &arguments.palette {
        let bytes = files::read(path, files::TEXT_LIMIT)?;
        session.set_palette(Palette::from_file(&bytes).with_context(named(path))?);
    }
    if !arguments.cheat.is_empty() {
        session.change(Change::Cheats(arguments.cheat.clone()))?;
    }
    let mut battery = None;
    if let Some(path) = &arguments.battery {
        battery = Some(Battery::attach(path.clone(), &mut session)?);
    }
    session.set_profile(arguments.play.scripts.given_profile(&game)?.map(Into::into))?;
    for script in arguments.play.scripts.load(&game)? {
        let loaded = session.add_script(script);
        relay(&mut session, printed)?;
        loaded?;
    }
    if arguments.trace.is_some() && !session.records_tests() {
        note("no script is loaded, so the trace will hold no tests; `hitscope discover` can write one");
    }
    if let Some(object) = &arguments.follow {
        let is_known = session.host().kinds.0.contains_key(&object.kind);
        ensure!(
            is_known,
            "--follow: no script or profile has the kind `{}`",
            object.kind
        );
    }
    if let Some(path) = &arguments.load_state {
        session
            .load_state(&source.state(path, &game)?)
            .with_context(named(path))?;
    }
    Ok((session, battery))
}

fn frames_to_run(arguments: &Arguments, session: &Session) -> Result<u64> {
    let movie_end = session.host().movie.as_ref().map(|(_, length)| *length);
    let rest_of_movie = movie_end.map(|end| end.saturating_sub(session.frame()));
    let frames = arguments.frames.or(rest_of_movie).unwrap_or(DEFAULT_FRAMES);
    let has_clip = arguments.gif.is_some() || arguments.video.is_some();
    let from = arguments.from;
    ensure!(
        !has_clip || from.max(session.frame()) < session.frame().saturating_add(frames),
        "the run ends before frame {from}, so the clip would be empty"
    );
    Ok(frames)
}

/// What ended a run early, if a script did.
#[derive(Default)]
struct Ending {
    script_error: Option<ScriptError>,
    exit_status: Option<u8>,
}

fn play(
    arguments: &Arguments,
    frames: u64,
    session: &mut Session,
    recordings: &mut Recordings,
    printed: &mut dyn Write,
) -> Result<Ending> {
    let mut ending = Ending::default();
    let wants_sound = arguments.wav.is_some() || arguments.video.is_some();
    for left in (0..frames).rev() {
        let is_in_clip = session.frame() >= arguments.from;
        let is_seen = left == 0 || recordings.wants_picture(is_in_clip) || session.scripts_may_look();
        session.set_outputs(Outputs {
            picture: is_seen,
            sound: wants_sound,
        });
        let record = session.run_frame(MovieFrame::default());
        recordings.add(record, is_in_clip, session)?;
        relay(session, printed)?;
        ending.script_error = session.take_errors().into_iter().next();
        ending.exit_status = session.take_requests().exit;
        if ending.script_error.is_some() || ending.exit_status.is_some() || interrupt::has_come() {
            break;
        }
    }
    Ok(ending)
}

/// Passes on what the scripts and the session have said.
fn relay(session: &mut Session, printed: &mut dyn Write) -> Result<()> {
    for message in session.take_messages() {
        match message.severity {
            Severity::Output => writeln!(printed, "{}", message.text)?,
            Severity::Notice => note(message.text),
            Severity::Warning => note(format_args!("warning: {}", message.text)),
            Severity::Error => bail!(message.text),
        }
    }
    Ok(())
}
