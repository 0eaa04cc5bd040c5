//! `hitscope run`: no window, full speed.

mod outputs;

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
use hitscope_core::{Cheat, Outputs};
use hitscope_runtime::capture::with_wav;
use hitscope_runtime::files::{self, named};
use hitscope_runtime::saves::Battery;
use hitscope_runtime::{Change, MovieFrame, Palette, SaveState, ScriptError, Session, Severity};

use super::note;
use crate::cli::Play;
use crate::interrupt;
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
    /// A Game Genie code; repeatable
    #[arg(long, value_name = "CODE")]
    pub cheat: Vec<Cheat>,
}

type SoundSink<'a> = &'a mut dyn FnMut(&[i16]) -> Result<()>;

pub fn run(arguments: &Arguments) -> Result<()> {
    outputs::check_names(arguments)?;
    interrupt::listen();
    let (mut session, battery) = start(arguments)?;
    let frames = frames_to_run(arguments, &session)?;

    // Everything is opened first, so that a bad path is found before the run and not after it.
    let closing_files = ClosingFiles::create(arguments)?;
    let mut recordings = Recordings::create(arguments, &mut session)?;
    let mut script_error = None;
    with_wav(arguments.wav.as_deref(), |sound| {
        script_error = play(arguments, frames, &mut session, &mut recordings, sound)?;
        Ok(())
    })?;

    // When a script has failed, the recordings still get what ran until then.
    let last_record = session.finish();
    relay(&mut session)?;
    recordings.finish(last_record, &session)?;
    if let Some(error) = script_error.or_else(|| session.take_errors().pop()) {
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
        !interrupt::has_come(),
        "interrupted before frame {frame}; the files hold the run up to there"
    );
    Ok(())
}

fn start(arguments: &Arguments) -> Result<(Session, Option<Battery>)> {
    let source = &arguments.play.source;
    let game = source.game()?;
    let mut session = match source.movie()? {
        Some(movie) => Session::playing(&game, &movie),
        None => Session::new(&game, source.power_on(Default::default())),
    };
    relay(&mut session)?;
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
    for script in arguments.play.scripts.load(&game)? {
        let loaded = session.add_script(script);
        relay(&mut session)?;
        loaded?;
    }
    if arguments.trace.is_some() && !session.has_scripts() {
        note("no script is loaded, so the trace will hold no tests; `hitscope discover` can write one");
    }
    if let Some(path) = &arguments.load_state {
        session.load_state(&SaveState::open(path)?).with_context(named(path))?;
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

/// Returns the error of the script that ended the run early, if one did.
fn play(
    arguments: &Arguments,
    frames: u64,
    session: &mut Session,
    recordings: &mut Recordings,
    sound: SoundSink,
) -> Result<Option<ScriptError>> {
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
        if is_in_clip {
            sound(session.host().console.samples())?;
        }
        relay(session)?;
        if let Some(error) = session.take_errors().into_iter().next() {
            return Ok(Some(error));
        }
        if session.take_requests().exit || interrupt::has_come() {
            break;
        }
    }
    Ok(None)
}

/// Passes on what the scripts and the session have said.
fn relay(session: &mut Session) -> Result<()> {
    for message in session.take_messages() {
        match message.severity {
            Severity::Output => writeln!(stdout(), "{}", message.text)?,
            Severity::Notice => note(message.text),
            Severity::Warning => note(format_args!("warning: {}", message.text)),
            Severity::Error => bail!(message.text),
        }
    }
    Ok(())
}
