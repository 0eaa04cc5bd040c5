//! Times hitscope beside two other cores, on one thread. Arguments: pairs of ROM and movie; the lab is always run.
//! If a script with the movie's name lies beside it, its cost is timed too.

mod answers;
mod nestopia;
mod race;
mod states;

use std::hint::black_box;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hitscope_core::{Console, Outputs, Watch};
use hitscope_runtime::{Game, Movie, ScriptSource, Session, bundled_script, read_script};
use nestopia::Nestopia;
use race::{Runner, race};
use tetanes_core::input::{JoypadBtnState, Player};
use tetanes_core::prelude::ControlDeck;

const LAB: &[u8] = include_bytes!("../../roms-test/lab/lab.nes");
const FRAMES: usize = 1800;
const FRAMES_WITH_SCRIPT: usize = 15_000;
/// The demo's frames in which the lab runs 130 tests on nearly every frame.
const CROWD: Range<usize> = 2720..2870;
const UNUSED_RAM_MIRROR: RangeInclusive<u16> = 0x1800..=0x18FF;
const TWO_HOURS: usize = 432_000;

fn hitscope(game: &Game, prepare: impl Fn(&mut Console)) -> Result<Runner> {
    let mut console = Console::new(&game.rom, Default::default());
    prepare(&mut console);
    Ok(Box::new(move |frame| {
        console.set_input(frame.input);
        console.run_frame();
    }))
}

fn nestopia(rom: &[u8]) -> Result<Runner> {
    let core = Nestopia::load(rom)?;
    Ok(Box::new(move |frame| core.run_frame(frame)))
}

fn tetanes(rom: &[u8]) -> Result<Runner> {
    let mut deck = ControlDeck::new();
    deck.load_rom("game", &mut &rom[..])?;
    Ok(Box::new(move |frame| {
        deck.joypad_mut(Player::One).buttons = JoypadBtnState::from_bits_truncate(frame.input.pads[0].bits().into());
        let _ = black_box(deck.clock_frame());
    }))
}

fn snapshots(game: &Game) -> Result<Runner> {
    let mut console = Console::new(&game.rom, Default::default());
    Ok(Box::new(move |_| {
        let snapshot = black_box(console.snapshot());
        console.restore(&snapshot);
    }))
}

fn with_script(mut session: Session, script: Option<ScriptSource>) -> Result<Session> {
    if let Some(script) = script {
        session.add_script(script)?;
    }
    Ok(session)
}

fn compare(name: &str, rom: &[u8], movie: &Movie) -> Result<()> {
    let game = Game::from_bytes(name, rom)?;
    let frames = FRAMES.min(movie.frames.len());
    let against = |other: &dyn Fn() -> Result<Runner>| race(movie, 0..frames, || hitscope(&game, |_| {}), other);
    let prepared = |prepare: fn(&mut Console)| against(&|| hitscope(&game, prepare));

    let speed = against(&|| nestopia(rom))?;
    let other = race(movie, 0..frames / 6, || tetanes(rom), || nestopia(rom))?;
    let gain = 1.0 / prepared(|console| console.set_outputs(Outputs::NONE))?;
    let hooks = 100.0 * (prepared(|console| console.watch(UNUSED_RAM_MIRROR, Watch::EXEC))? - 1.0);
    let watches = 100.0 * (prepared(|console| console.watch(UNUSED_RAM_MIRROR, Watch::all()))? - 1.0);
    let snapshot = 100.0 * against(&|| snapshots(&game))?;
    println!("| {name} | {speed:.1} | {other:.2} | {gain:.2} | {hooks:+.1}% | {watches:+.1}% | {snapshot:.1}% |");
    Ok(())
}

fn script_cost(rom: &Path, movie: &Path, script: &Path) -> Result<()> {
    let game = Game::from_bytes("game", &std::fs::read(rom)?)?;
    let movie = Movie::open(movie)?;
    let source = read_script(script, None, false)?;
    let runner = |source: Option<ScriptSource>, outputs: Outputs| -> Result<Runner> {
        let mut session = with_script(Session::playing(&game, &movie), source)?;
        session.set_outputs(outputs);
        Ok(Box::new(move |&frame| {
            black_box(session.run_frame(frame));
        }))
    };
    let frames = 0..FRAMES_WITH_SCRIPT.min(movie.frames.len());
    for (outputs, words) in [
        (Outputs::ALL, "with picture and sound"),
        (Outputs::NONE, "with neither"),
    ] {
        let without = || runner(None, outputs);
        let with = || runner(Some(source.clone()), outputs);
        let cost = race(&movie, frames.clone(), without, with)?;
        println!("{} makes its run {cost:.2} times as long, {words}", source.name);
    }
    Ok(())
}

fn scripted_crowd() -> Result<()> {
    let game = Game::lab();
    let movie = Game::lab_movie();
    let ours = || -> Result<Runner> {
        let mut session = with_script(Session::playing(&game, &movie), bundled_script(&game))?;
        Ok(Box::new(move |&frame| {
            black_box(session.run_frame(frame));
            black_box(session.render(Some(&Default::default()), 1));
        }))
    };
    let speed = race(&movie, CROWD, ours, || nestopia(LAB))?;
    println!("\nThe lab's crowd with its script and overlay, against Nestopia with neither: {speed:.2}x");
    Ok(())
}

fn resident_mib() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kib: f64 = line.context("no VmRSS")?.trim_end_matches("kB").trim().parse()?;
    Ok(kib / 1024.0)
}

fn long_take() -> Result<()> {
    let game = Game::lab();
    let movie = Game::lab_movie();
    let before = resident_mib()?;
    let mut session = with_script(Session::new(&game, Default::default()), bundled_script(&game))?;
    session.keep_history();
    for &frame in movie.frames.iter().cycle().take(TWO_HOURS) {
        session.run_frame(frame);
    }
    let mut slowest = Duration::ZERO;
    for frame in (1..TWO_HOURS as u64).step_by(4999) {
        let began = Instant::now();
        session.seek(frame, drop);
        slowest = slowest.max(began.elapsed());
        ensure!(session.frame().abs_diff(frame) <= 1, "frame {frame} was not reached");
    }
    let memory = resident_mib()? - before;
    println!("Two hours with the lab's script: {memory:.0} MiB, and the slowest seek takes {slowest:.0?}\n");
    Ok(())
}

fn print_states(quickernes: &Path, games: &[[PathBuf; 2]]) -> Result<()> {
    println!("\n| game | states a second, × quickerNES |\n|---|---|");
    for [rom, movie] in games {
        let name = movie.file_stem().unwrap_or_default().to_string_lossy();
        match states::against_quickernes(quickernes, &std::fs::read(rom)?, &Movie::open(movie)?) {
            Ok(ratio) => println!("| {name} | {ratio:.1} |"),
            Err(error) => println!("| {name} | {error} |"),
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (games, _) = arguments.as_chunks();
    long_take()?;
    println!(
        "| game | × Nestopia | tetanes-core × Nestopia | gain without outputs | idle code hooks | idle data hooks | snapshot and restore, of a frame |"
    );
    println!("|---|---|---|---|---|---|---|");
    compare("lab", LAB, &Game::lab_movie())?;
    for [rom, movie] in games {
        let name = movie.file_stem().unwrap_or_default().to_string_lossy();
        compare(&name, &std::fs::read(rom)?, &Movie::open(movie)?)?;
    }
    println!("\n| game | the dearest why | discovery |\n|---|---|---|");
    answers::print_row("lab", &Game::lab(), &Game::lab_movie())?;
    for [rom, movie] in games {
        let name = movie.file_stem().unwrap_or_default().to_string_lossy();
        answers::print_row(&name, &Game::open(rom, &[])?, &Movie::open(movie)?)?;
    }
    if let Some(library) = std::env::var_os("QUICKERNES_LIBRARY") {
        print_states(library.as_ref(), games)?;
    }
    scripted_crowd()?;
    for [rom, movie] in games {
        let script = movie.with_extension("lua");
        if script.is_file() {
            script_cost(rom, movie, &script)?;
        }
    }
    Ok(())
}
