//! What a routine's hits do. A test is run again with its verdict forced each way, and the two courses are compared.

mod calls;
mod forcing;
mod ids;
mod roles;

use std::collections::BTreeSet;

use anyhow::Result;
use hitscope_collide::{Effect, Rect};
use hitscope_core::{Console, Rom};
use hitscope_profile::Subject;
use hitscope_session::{Progress, Replay};
use rayon::prelude::*;

use crate::harm::aftermath::{Aftermath, Witness};
use crate::player::Sighting;
use crate::routines::FoundRoutine;
use crate::routines::result::Draft;
use crate::routines::switch::Switch;
use crate::trial::Trial;
use calls::Call;

/// How far a shape's middle may be from the figure's, for it to be the player's own.
const PLAYER_REACH: f32 = 11.0;
/// A carried or stopped player is elsewhere within this many frames.
const SUPPORT_FRAMES: usize = 4;

/// What one forced hit showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Meaning {
    effect: Effect,
    /// Which of the two shapes is the player, if one is.
    player_side: Option<usize>,
}

pub fn add(
    replay: &Replay,
    routines: &mut [FoundRoutine],
    player: Option<&Subject>,
    progress: &Progress,
) -> Result<()> {
    if routines.iter().all(FoundRoutine::is_of_tiles) {
        return Ok(());
    }
    let observed = calls::observe(replay, routines, progress)?;
    for (routine, seen) in routines.iter_mut().zip(observed) {
        let Draft::Objects(described) = &mut routine.draft else {
            continue;
        };
        routine.calls = seen.count;
        seen.ids.improve(described);
        let (Some(switch), Some(player)) = (routine.switch, player) else {
            continue;
        };
        let calls: Vec<&Call> = seen.calls().collect();
        progress.add_work(calls.len() as u64);
        let free_axis = routine.free_axis;
        let judge = |call: &&Call| {
            progress
                .tick()
                .map(|()| judge(&replay.game.rom, switch, free_axis, player, call))
        };
        let meanings: Vec<Option<Meaning>> = calls.par_iter().map(judge).collect::<Result<_>>()?;
        let judged = calls
            .into_iter()
            .zip(meanings)
            .filter_map(|(call, meaning)| Some((call, meaning?)));
        roles::assign(described, &judged.collect::<Vec<_>>());
        let effects: BTreeSet<Effect> = described.roles.iter().map(|role| role.effect).collect();
        routine.effects = effects.into_iter().collect();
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
    let (mut trial, _) = switch.trial(rom, call, false);
    let position = player.position(&trial.console);
    trial.finish_frame();
    let after_miss = trial.console.snapshot();
    let sighting = Sighting::of(player, &mut trial)?;
    let witness = Witness::new(player, &sighting, &mut trial);
    let figure = sighting.figure_at(player, position, sighting.scroll);
    let player_side = player_side(call.shapes, free_axis, figure);

    let course = |is_hit: bool, prepare: &dyn Fn(&mut Console)| {
        let (mut trial, tests) = switch.trial(rom, call, is_hit);
        prepare(&mut trial.console);
        trial.finish_frame();
        let moved = player.distance(
            player.position(&Trial::from_state(rom, &after_miss).console),
            player.position(&trial.console),
        );
        let aftermath = witness.watch(&mut trial);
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
