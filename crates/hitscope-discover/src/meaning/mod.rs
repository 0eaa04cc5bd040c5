//! What a routine's hits do. A test is run again with its verdict forced each way, and the two courses are compared.

mod calls;
mod forcing;
mod ids;
mod roles;

use anyhow::Result;
use hitscope_collide::{Effect, Rect};
use hitscope_core::{Console, Rom};
use hitscope_probe::{Aftermath, Bench, Subject, Witness};
use hitscope_runtime::{Progress, Replay};
use rayon::prelude::*;

use crate::Routine;
use crate::switch::Switch;
use crate::thresholds::PLAYER_REACH;
use calls::Call;

/// A carried or stopped player is elsewhere within this many frames.
const SUPPORT_FRAMES: usize = 4;

/// What one forced hit showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Meaning {
    effect: Effect,
    /// Which of the two shapes is the player, if one is.
    player_side: Option<usize>,
}

pub fn add(replay: &Replay, routines: &mut [Routine], player: Option<&Subject>, progress: &Progress) -> Result<()> {
    if routines.iter().all(|routine| routine.lua.is_of_tiles()) {
        return Ok(());
    }
    let observed = calls::observe(replay, routines, progress)?;
    for (routine, seen) in routines.iter_mut().zip(observed) {
        if routine.lua.is_of_tiles() {
            continue;
        }
        routine.calls = seen.count;
        seen.ids.improve(&mut routine.lua);
        let (Some(switch), Some(player)) = (routine.switch, player) else {
            continue;
        };
        let calls: Vec<&Call> = seen.calls().collect();
        progress.add_work(calls.len() as u64);
        let judge = |call: &&Call| {
            progress
                .tick()
                .map(|()| judge(&replay.game.rom, switch, routine.free_axis, player, call))
        };
        let meanings: Vec<Option<Meaning>> = calls.par_iter().map(judge).collect::<Result<_>>()?;
        let judged = calls
            .into_iter()
            .zip(meanings)
            .filter_map(|(call, meaning)| Some((call, meaning?)));
        roles::assign(routine, &judged.collect::<Vec<_>>());
    }
    Ok(())
}

fn player_side(shapes: [Rect; 2], free_axis: Option<usize>, figure: Rect) -> Option<usize> {
    let distance = |side: usize| {
        let tested_axes = (0..2).filter(|&axis| free_axis != Some(axis));
        let distances = tested_axes.map(|axis| (shapes[side].centre()[axis] - figure.centre()[axis]).abs());
        distances.fold(0.0, f32::max)
    };
    let nearer = usize::from(distance(1) < distance(0));
    (distance(nearer) <= PLAYER_REACH).then_some(nearer)
}

/// `None` if the experiment shows nothing, as when the player is dead or cannot be hurt just then.
fn judge(rom: &Rom, switch: Switch, free_axis: Option<usize>, player: &Subject, call: &Call) -> Option<Meaning> {
    let (mut bench, _) = switch.bench(rom, call, false);
    let position = player.position(&bench.console);
    bench.finish_frame();
    let after_miss = bench.console.snapshot();
    let sighting = player.sight(&mut bench)?;
    let witness = Witness::new(player, &sighting, &mut bench);
    let figure = sighting.figure_at(player, position, sighting.scroll);
    let player_side = player_side(call.shapes, free_axis, figure);

    let course = |is_hit: bool, prepare: &dyn Fn(&mut Console)| {
        let (mut bench, tests) = switch.bench(rom, call, is_hit);
        prepare(&mut bench.console);
        bench.finish_frame();
        let moved = player.distance(
            player.position(&Bench::at(rom, &after_miss).console),
            player.position(&bench.console),
        );
        let aftermath = witness.watch(&mut bench);
        Course {
            aftermath,
            moved,
            later_tests: tests.load(std::sync::atomic::Ordering::Relaxed),
        }
    };
    let missed = course(false, &|_| {});
    if !missed.aftermath.is_unharmed() {
        return None;
    }
    let hit = course(true, &|_| {});
    let again = |is_hit: bool, prepare: &dyn Fn(&mut Console)| course(is_hit, prepare).aftermath;
    let is_hurt = hit.aftermath.is_hurt(&missed.aftermath)
        || player_side.is_some() && hit.aftermath.costs_health(&missed.aftermath, again);
    let effect = if is_hurt {
        Effect::Hurts
    } else {
        harmless_effect(&hit, &missed, player_side.is_some())?
    };
    Some(Meaning { effect, player_side })
}

/// What followed one verdict.
struct Course {
    aftermath: Aftermath,
    /// Where the player was at the end of that very frame, from where a miss left it.
    moved: [i32; 2],
    /// How often the routine was called from the same place afterwards. An object that is gone is tested no more.
    later_tests: u32,
}

/// What a hit does that leaves the player unhurt.
fn harmless_effect(hit: &Course, miss: &Course, is_player: bool) -> Option<Effect> {
    /// A count of tests that differs by no more than this is chance.
    const STRAY_TESTS: u32 = 4;

    let after = &hit.aftermath;
    let usual = &miss.aftermath;
    let leaves_mark = !after.lasting_changes(usual).is_empty();
    let is_gone = hit.later_tests + STRAY_TESTS < miss.later_tests;
    if !is_player {
        return (leaves_mark || is_gone).then_some(Effect::HurtsOther);
    }
    if is_gone && after.bounces(usual) {
        return Some(Effect::HurtsOther);
    }
    if is_gone && after.raises_a_counter(usual) && !after.is_thrown_sideways(usual) {
        return Some(Effect::Collects);
    }
    let is_moved = hit.moved != [0, 0] || after.path[..SUPPORT_FRAMES] != usual.path[..SUPPORT_FRAMES];
    (is_moved && !leaves_mark).then_some(Effect::Supports)
}
