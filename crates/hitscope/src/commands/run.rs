use std::io::{Write, stdout};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use hitscope_core::{Cheat, Outputs};
use hitscope_overlay::Style;
use hitscope_runtime::capture::{Gif, Trace, with_wav};
use hitscope_runtime::files::{self, Output, named};
use hitscope_runtime::saves::Battery;
use hitscope_runtime::{MovieFrame, Palette, SaveState, Session, Severity};

use super::note;
use crate::cli::Play;

/// Ten seconds, when there is neither a movie nor `--frames`.
const DEFAULT_FRAMES: u64 = 600;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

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
    /// Write the sound, 16-bit mono at 48 kHz
    #[arg(long, value_name = "FILE")]
    pub wav: Option<PathBuf>,
    /// The first frame of the GIF and the WAV
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub from: u64,
    /// Enlarge the screenshot and the GIF
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=16))]
    pub scale: u8,
    /// Leave the overlay out of the screenshot and the GIF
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

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        screenshot,
        gif,
        wav,
        trace,
        hashes,
        dump_ram,
        save_state,
        battery,
        ..
    } = arguments;
    let outputs = [screenshot, gif, wav, trace, hashes, dump_ram, save_state, battery];
    files::check_outputs(
        arguments
            .play
            .files()
            .chain(&arguments.load_state)
            .chain(&arguments.palette),
        outputs.into_iter().flatten(),
    )?;

    let (mut session, mut battery) = start(arguments)?;
    // Everything is opened first, so that a bad path is found before the run and not after it.
    let create = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
    let closing = [create(screenshot)?, create(dump_ram)?, create(save_state)?];
    let style = (!arguments.no_overlay).then(Style::default);
    // A second interrupt does not wait for the files.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });

    let mut played = Ok(());
    with_wav(wav.as_deref(), |sound| {
        played = play(arguments, &mut session, style.clone(), sound)?;
        Ok(())
    })?;
    played?;

    type Content<'a> = &'a dyn Fn(&mut Session) -> Vec<u8>;
    let contents: [Content; 3] = [
        &|session| session.render(style.as_ref(), arguments.scale.into()).to_png(),
        &|session| {
            (0..0x800)
                .chain(0x6000..0x8000)
                .map(|address| session.host().console.peek(address))
                .collect()
        },
        &|session| session.save_state().to_bytes(),
    ];
    for (mut output, content) in closing
        .into_iter()
        .zip(contents)
        .filter_map(|(output, content)| Some((output?, content)))
    {
        output.write_all(&content(&mut session))?;
        output.commit()?;
    }
    battery.iter_mut().try_for_each(|battery| battery.flush(&session))?;
    ensure!(
        !INTERRUPTED.load(Ordering::Relaxed),
        "interrupted before frame {}; the files hold the run up to there",
        session.frame()
    );
    Ok(())
}

fn start(arguments: &Arguments) -> Result<(Session, Option<Battery>)> {
    let source = &arguments.play.source;
    let game = source.game()?;
    let mut session = match source.movie()? {
        Some(movie) => Session::playing(&game, &movie),
        None => Session::new(&game, source.movie_or_empty()?.power_on),
    };
    if let Some(path) = &arguments.palette {
        session.host_mut().palette =
            Palette::from_file(&files::read(path, files::TEXT_LIMIT)?).with_context(named(path))?;
    }
    session.host_mut().console.set_cheats(arguments.cheat.clone());
    let battery = arguments
        .battery
        .clone()
        .map(|path| Battery::attach(path, &mut session))
        .transpose()?;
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

/// The inner result is the scripts'. When one fails, the files still get what ran until then.
fn play(
    arguments: &Arguments,
    session: &mut Session,
    style: Option<Style>,
    sound: &mut dyn FnMut(&[i16]) -> Result<()>,
) -> Result<Result<()>> {
    let mut gif = arguments
        .gif
        .as_deref()
        .map(|path| Gif::create(path, style, arguments.scale.into()))
        .transpose()?;
    let mut trace = arguments
        .trace
        .as_deref()
        .map(|path| Trace::create(path, session))
        .transpose()?;
    let mut hashes = arguments.hashes.as_deref().map(Output::create).transpose()?;
    let movie_frames = session
        .host()
        .movie
        .as_ref()
        .map(|(_, length)| length.saturating_sub(session.frame()));
    let frames = arguments.frames.or(movie_frames).unwrap_or(DEFAULT_FRAMES);
    ensure!(
        gif.is_none() || arguments.from < session.frame().saturating_add(frames),
        "the run ends before frame {}, so the GIF would be empty",
        arguments.from
    );

    let mut failure = None;
    for left in (0..frames).rev() {
        let captured = session.frame() >= arguments.from;
        // Scripts may look at the picture.
        let picture = hashes.is_some() || gif.is_some() && captured || left == 0 || session.has_scripts();
        session.set_outputs(Outputs {
            picture,
            sound: arguments.wav.is_some(),
        });
        if let Some((trace, record)) = trace.as_mut().zip(session.run_frame(MovieFrame::default())) {
            trace.add(&record, session)?;
        }
        if let Some(hashes) = &mut hashes {
            writeln!(
                hashes,
                "{:08x}",
                crc32fast::hash(&session.host().console.picture().indices)
            )?;
        }
        if captured {
            gif.iter_mut().try_for_each(|gif| gif.add(session))?;
            sound(session.host().console.samples())?;
        }
        relay(session)?;
        failure = session.take_errors().into_iter().next();
        if failure.is_some() || session.host().wants_exit || INTERRUPTED.load(Ordering::Relaxed) {
            break;
        }
    }
    if let Some((trace, record)) = trace.as_mut().zip(session.finish()) {
        trace.add(&record, session)?;
    }
    relay(session)?;
    gif.map(Gif::finish).transpose()?;
    trace.map(Trace::finish).transpose()?;
    hashes.map(Output::commit).transpose()?;
    Ok(failure
        .or_else(|| session.take_errors().pop())
        .map_or(Ok(()), |error| Err(error.into())))
}

/// Passes on what the scripts and the session have said.
fn relay(session: &mut Session) -> Result<()> {
    for message in session.host_mut().messages.drain(..) {
        match message.severity {
            Severity::Output => writeln!(stdout(), "{}", message.text)?,
            Severity::Notice => note(message.text),
            _ => note(format_args!("warning: {}", message.text)),
        }
    }
    Ok(())
}
