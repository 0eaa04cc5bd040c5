//! A console loses a blanking when the game reads the flag at the very dot on which it rises. FCEUX and QuickNES have
//! other timing, and as a rule do not lose the same one. It matters only in the waits of a game's start-up, where it makes
//! the game a frame late for good.

use hitscope_core::{Console, Outputs, Rom, Stop, Watch};

use crate::{MovieFrame, Take};

const PPU_STATUS: u16 = 0x2002;
/// No game waits longer for the PPU before it reads a controller.
const START_UP_FRAMES: u64 = 12;
/// The flag rises a line after a frame begins.
const RISES_AT_CYCLE: u64 = 114;
/// A wait loop reads the flag at least this often.
const POLLING_CYCLES: u64 = 24;

/// Runs a frame. Returns whether the game read the flag without a pause across the moment of its rise, and never saw it.
fn run_and_lose(console: &mut Console, take: &Take) -> bool {
    let frame = console.frame();
    for edit in take.edits_in(frame) {
        // A foreign movie's edits only fill RAM.
        let _ = edit.change.apply(console);
    }
    take.input(frame).apply(console);
    let has_blanking = console.cycle() > RISES_AT_CYCLE;
    let rise = console.cycle() + RISES_AT_CYCLE;
    let mut reads_around = [false; 2];
    let mut has_seen_flag = false;
    loop {
        let stop = console.run();
        for read in console.accesses() {
            reads_around[usize::from(read.cycle > rise)] |= read.cycle.abs_diff(rise) < POLLING_CYCLES;
            has_seen_flag |= read.value & 0x80 != 0;
        }
        if stop.contains(Stop::FRAME) {
            return has_blanking && reads_around == [true; 2] && !has_seen_flag;
        }
    }
}

/// Plays the take as far as its last start-up, and calls `on_loss` with each frame in which one loses a blanking.
fn find_losses(take: &mut Take, rom: &Rom, mut on_loss: impl FnMut(&mut Take, u64)) {
    let Ok(mut console) = take.start.console(rom) else {
        return;
    };
    console.set_outputs(Outputs::NONE);
    let mut restarts_left = take.frames.iter().filter(|frame| frame.restarts()).count();
    let mut start_up_end = START_UP_FRAMES;
    while console.frame() < take.end() && (restarts_left > 0 || console.frame() < start_up_end) {
        let frame = console.frame();
        if take.input(frame).restarts() {
            restarts_left -= 1;
            start_up_end = frame + START_UP_FRAMES;
        }
        if frame == 0 || take.input(frame).restarts() {
            console.watch(PPU_STATUS..=PPU_STATUS, Watch::READ);
        }
        if run_and_lose(&mut console, take) && frame < start_up_end {
            on_loss(take, frame);
        }
        if frame < start_up_end && (!console.lagged() || frame + 1 == start_up_end) {
            start_up_end = frame;
            console.clear_watches();
        }
    }
}

/// Gives a take from another emulator a frame for each blanking that it loses here.
pub(super) fn add_frames(take: &mut Take, rom: &Rom) {
    find_losses(take, rom, |take, frame| {
        let again = MovieFrame {
            input: take.input(frame).input,
            ..MovieFrame::default()
        };
        take.insert_rows(frame + 1, &[again]);
    });
}

/// The reverse, for an export.
pub(super) fn without_added_frames(take: &Take, rom: &Rom) -> Vec<MovieFrame> {
    let mut added = Vec::new();
    find_losses(&mut take.clone(), rom, |_, frame| added.push(frame + 1));
    let is_kept = |&frame: &u64| !added.contains(&frame) || take.input(frame).restarts();
    (0..take.end()).filter(is_kept).map(|frame| take.input(frame)).collect()
}
