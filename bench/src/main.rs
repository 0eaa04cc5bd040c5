//! Times hitscope beside two other cores, on one thread. Arguments: pairs of ROM and movie; the lab is always run.

mod nestopia;

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use hitscope_core::{Outputs, Watch};
use hitscope_runtime::{Game, Movie, MovieFrame, Session, bundled_script};
use tetanes_core::input::{JoypadBtnState, Player};
use tetanes_core::prelude::ControlDeck;

const LAB: &[u8] = include_bytes!("../../roms-test/lab/lab.nes");
const FRAMES: usize = 1500;
const ROUNDS: usize = 5;
/// The demo's frames in which the lab runs 130 tests on nearly every frame.
const CROWD: std::ops::Range<usize> = 2720..2870;

fn time(frames: &[MovieFrame], run: impl FnMut(&MovieFrame)) -> f64 {
    let start = Instant::now();
    frames.iter().for_each(run);
    start.elapsed().as_secs_f64()
}

fn hitscope(game: &Game, frames: &[MovieFrame], prepare: impl Fn(&mut hitscope_core::Console)) -> f64 {
    let mut console = hitscope_core::Console::new(&game.rom, Default::default());
    prepare(&mut console);
    time(frames, |frame| {
        console.set_input(frame.input);
        console.run_frame();
    })
}

fn tetanes(rom: &[u8], frames: &[MovieFrame]) -> Result<f64> {
    let mut deck = ControlDeck::new();
    deck.load_rom("game", &mut &rom[..])?;
    Ok(time(frames, |frame| {
        deck.joypad_mut(Player::One).buttons = JoypadBtnState::from_bits_truncate(frame.input.pads[0].bits().into());
        let _ = black_box(deck.clock_frame());
    }))
}

/// The best of several rounds for each, taken in turn so that all meet the same load.
fn best<const N: usize>(runs: [&dyn Fn() -> Result<f64>; N]) -> Result<[f64; N]> {
    (0..ROUNDS).try_fold([f64::MAX; N], |mut best, _| {
        best.iter_mut().zip(runs).try_for_each(|(best, run)| run().map(|seconds| *best = best.min(seconds)))?;
        Ok(best)
    })
}

fn compare(name: &str, rom: &[u8], movie: &Movie) -> Result<()> {
    let (game, frames) = (Game::from_bytes(name, rom)?, &movie.frames[..FRAMES.min(movie.frames.len())]);
    let [peer, ours, blind, hooked, watched] = best([
        &|| nestopia::time(rom, frames),
        &|| Ok(hitscope(&game, frames, |_| {})),
        &|| Ok(hitscope(&game, frames, |console| console.set_outputs(Outputs::NONE))),
        &|| Ok(hitscope(&game, frames, |console| console.watch(0x5000..=0x50FF, Watch::EXEC))),
        &|| Ok(hitscope(&game, frames, |console| console.watch(0x5000..=0x50FF, Watch::all()))),
    ])?;
    let mut console = hitscope_core::Console::new(&game.rom, Default::default());
    let snapshots = time(frames, |_| {
        let snapshot = black_box(console.snapshot());
        console.restore(&snapshot);
    });
    let [hooks, watches, snapshot] =
        [hooked / ours - 1.0, watched / ours - 1.0, snapshots / ours].map(|share| share * 100.0);
    let (rate, other) = (frames.len() as f64 / ours, peer / tetanes(rom, frames)?);
    println!(
        "| {name} | {rate:.0} | {:.2} | {other:.2} | {:.2} | {hooks:+.1}% | {watches:+.1}% | {snapshot:.1}% |",
        peer / ours,
        ours / blind
    );
    Ok(())
}

fn scripted_crowd() -> Result<()> {
    let (game, movie) = (Game::lab(), Game::lab_movie());
    let ours = || {
        let mut session = Session::playing(&game, &movie);
        bundled_script(&game).map(|script| session.add_script(script)).transpose()?;
        (0..CROWD.start).for_each(|_| drop(session.run_frame(MovieFrame::default())));
        Ok(time(&movie.frames[CROWD], |&frame| {
            drop(black_box((session.run_frame(frame), session.render(Some(&Default::default()), 1))))
        }))
    };
    let [ours, before, after] = best([&ours, &|| nestopia::time(LAB, &movie.frames[..CROWD.start]), &|| {
        nestopia::time(LAB, &movie.frames[..CROWD.end])
    }])?;
    println!(
        "\nThe lab's crowd with its script and overlay, against Nestopia with neither: {:.2}x",
        (after - before) / ours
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
    bundled_script(&game).map(|script| session.add_script(script)).transpose()?;
    session.keep_history();
    movie.frames.iter().cycle().take(36_000).for_each(|&frame| drop(session.run_frame(frame)));
    println!("Ten minutes of rewind with the lab's script: {:.0} MiB\n", (resident_kib()? - before) / 1024.0);
    Ok(())
}

fn main() -> Result<()> {
    rewind_memory()?;
    println!(
        "| game | frames a second | × Nestopia | tetanes-core × Nestopia | gain without outputs | idle code hooks | idle data hooks | snapshot and restore, of a frame |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    compare("lab", LAB, &Game::lab_movie())?;
    for [rom, movie] in std::env::args_os().skip(1).map(std::path::PathBuf::from).collect::<Vec<_>>().as_chunks().0 {
        compare(&movie.file_stem().unwrap_or_default().to_string_lossy(), &std::fs::read(rom)?, &Movie::open(movie)?)?;
    }
    scripted_crowd()
}
