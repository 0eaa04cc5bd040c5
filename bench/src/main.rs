//! Times hitscope beside two other cores, on one thread. Arguments: pairs of ROM and movie; the lab is always run.

mod nestopia;

use std::hint::black_box;
use std::ops::{Range, RangeInclusive};
use std::time::Instant;

use anyhow::Result;
use hitscope_core::{Console, Outputs, Watch};
use hitscope_runtime::{Game, Movie, MovieFrame, Session, bundled_script};
use nestopia::Nestopia;
use tetanes_core::input::{JoypadBtnState, Player};
use tetanes_core::prelude::ControlDeck;

const LAB: &[u8] = include_bytes!("../../roms-test/lab/lab.nes");
const FRAMES: usize = 1800;
const ROUNDS: usize = 5;
const FRAMES_A_TURN: usize = 30;
/// The demo's frames in which the lab runs 130 tests on nearly every frame.
const CROWD: Range<usize> = 2720..2870;
const UNUSED_RAM_MIRROR: RangeInclusive<u16> = 0x1800..=0x18FF;

/// Runs one frame.
type Runner = Box<dyn FnMut(&MovieFrame)>;

/// The seconds that each runner spends on the `timed` frames. They take short turns, so that all meet the same load,
/// and each turn counts with its median over the rounds. The order alternates, as one runner warms the caches for the next.
fn race<const N: usize>(
    movie: &Movie,
    timed: Range<usize>,
    start: impl Fn() -> Result<[Runner; N]>,
) -> Result<[f64; N]> {
    let turns: Vec<_> = movie.frames[timed.clone()].chunks(FRAMES_A_TURN).collect();
    let mut times = vec![[[0.0; ROUNDS]; N]; turns.len()];
    for round in 0..ROUNDS {
        let mut runners = start()?;
        runners
            .iter_mut()
            .for_each(|run| movie.frames[..timed.start].iter().for_each(run));
        for (turn, (frames, times)) in turns.iter().zip(&mut times).enumerate() {
            for runner in (0..N).map(|runner| (runner + turn) % N) {
                let began = Instant::now();
                frames.iter().for_each(&mut runners[runner]);
                times[runner][round] = began.elapsed().as_secs_f64();
            }
        }
    }
    let median = |mut rounds: [f64; ROUNDS]| *rounds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    Ok(std::array::from_fn(|runner| {
        times.iter().map(|turn| median(turn[runner])).sum()
    }))
}

fn hitscope(game: &Game, prepare: impl Fn(&mut Console)) -> Runner {
    let mut console = Console::new(&game.rom, Default::default());
    prepare(&mut console);
    Box::new(move |frame| {
        console.set_input(frame.input);
        console.run_frame();
    })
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

fn snapshots(game: &Game) -> Runner {
    let mut console = Console::new(&game.rom, Default::default());
    Box::new(move |_| {
        let snapshot = black_box(console.snapshot());
        console.restore(&snapshot);
    })
}

fn compare(name: &str, rom: &[u8], movie: &Movie) -> Result<()> {
    let (game, frames) = (Game::from_bytes(name, rom)?, FRAMES.min(movie.frames.len()));
    // How many times as long as plain hitscope another runner takes.
    let against = |other: &dyn Fn() -> Result<Runner>| {
        race(movie, 0..frames, || Ok([hitscope(&game, |_| {}), other()?])).map(|[ours, other]| other / ours)
    };
    let prepared = |prepare: fn(&mut Console)| against(&|| Ok(hitscope(&game, prepare)));
    let speed = against(&|| nestopia(rom))?;
    let gain = 1.0 / prepared(|console| console.set_outputs(Outputs::NONE))?;
    let hooks = 100.0 * (prepared(|console| console.watch(UNUSED_RAM_MIRROR, Watch::EXEC))? - 1.0);
    let watches = 100.0 * (prepared(|console| console.watch(UNUSED_RAM_MIRROR, Watch::all()))? - 1.0);
    let snapshot = 100.0 * against(&|| Ok(snapshots(&game)))?;
    let [peer, other] = race(movie, 0..frames / 6, || Ok([nestopia(rom)?, tetanes(rom)?]))?;
    let other = peer / other;
    println!("| {name} | {speed:.2} | {other:.2} | {gain:.2} | {hooks:+.1}% | {watches:+.1}% | {snapshot:.1}% |");
    Ok(())
}

fn scripted_crowd() -> Result<()> {
    let (game, movie) = (Game::lab(), Game::lab_movie());
    let [ours, peer] = race(&movie, CROWD, || {
        let mut session = Session::playing(&game, &movie);
        bundled_script(&game)
            .map(|script| session.add_script(script))
            .transpose()?;
        let ours = move |&frame: &MovieFrame| {
            drop(black_box((
                session.run_frame(frame),
                session.render(Some(&Default::default()), 1),
            )))
        };
        Ok([Box::new(ours), nestopia(LAB)?])
    })?;
    println!(
        "\nThe lab's crowd with its script and overlay, against Nestopia with neither: {:.2}x",
        peer / ours
    );
    Ok(())
}

fn rewind_memory() -> Result<()> {
    let resident_kib = || -> Result<f64> {
        let status = std::fs::read_to_string("/proc/self/status")?;
        Ok(status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse().ok())
            .unwrap_or(0.0))
    };
    let (game, movie, before) = (Game::lab(), Game::lab_movie(), resident_kib()?);
    let mut session = Session::new(&game, Default::default());
    bundled_script(&game)
        .map(|script| session.add_script(script))
        .transpose()?;
    session.keep_history();
    movie
        .frames
        .iter()
        .cycle()
        .take(36_000)
        .for_each(|&frame| drop(session.run_frame(frame)));
    println!(
        "Ten minutes of rewind with the lab's script: {:.0} MiB\n",
        (resident_kib()? - before) / 1024.0
    );
    Ok(())
}

fn main() -> Result<()> {
    rewind_memory()?;
    println!(
        "| game | × Nestopia | tetanes-core × Nestopia | gain without outputs | idle code hooks | idle data hooks | snapshot and restore, of a frame |"
    );
    println!("|---|---|---|---|---|---|---|");
    compare("lab", LAB, &Game::lab_movie())?;
    for [rom, movie] in std::env::args_os()
        .skip(1)
        .map(std::path::PathBuf::from)
        .collect::<Vec<_>>()
        .as_chunks()
        .0
    {
        compare(
            &movie.file_stem().unwrap_or_default().to_string_lossy(),
            &std::fs::read(rom)?,
            &Movie::open(movie)?,
        )?;
    }
    scripted_crowd()
}
