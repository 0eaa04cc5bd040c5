//! Which cuts give a lookup its point: those with which the point best tells the address that is read.

use std::collections::HashMap;

use super::PointSource;

/// A map stays in place for at least this many frames.
const STEADY_FRAMES: u64 = 16;
/// The most cycles between the two cuts of a pair.
const PAIR_CYCLES: u64 = 200;
const MOST_CHANGES: usize = 4;

#[derive(Clone, Copy)]
pub enum Event {
    Cut { source: usize, value: u8, cycle: u64 },
    Lookup { address: u16, frame: u64 },
}

/// Each lookup's point, address and frame. A session does the same. A source that is `None` is not used.
pub fn lookups(events: &[Event], sources: &[Option<PointSource>]) -> Vec<([u8; 2], u16, u64)> {
    let mut values = [[0; 2]; 2];
    let mut turn = 0;
    let mut all = Vec::new();
    for &event in events {
        match event {
            Event::Cut { source, value, .. } => {
                if let Some(PointSource { axis, is_second, .. }) = sources[source] {
                    values[axis] = [if is_second { values[axis][0] } else { value }, value];
                    turn = 0;
                }
            }
            Event::Lookup { address, frame } => {
                all.push((values.map(|pair| pair[turn]), address, frame));
                turn = 1 - turn;
            }
        }
    }
    all
}

/// The lookups that read another address for a tile than they just did, or the same one for another tile.
fn conflicts(events: &[Event], sources: &[Option<PointSource>], size: [i32; 2]) -> usize {
    let mut addresses = HashMap::new();
    let mut tiles = HashMap::new();
    let conflicts = |&(point, address, frame): &([u8; 2], u16, u64)| {
        let tile = [0, 1].map(|axis| i32::from(point[axis]) / size[axis]);
        let is_recent = |at: u64| frame - at < STEADY_FRAMES;
        let moved = addresses
            .insert(tile, (address, frame))
            .is_some_and(|(old, at)| old != address && is_recent(at));
        let shared = tiles
            .insert(address, (tile, frame))
            .is_some_and(|(old, at)| old != tile && is_recent(at));
        moved || shared
    };
    lookups(events, sources).into_iter().filter(conflicts).count()
}

/// Marks the cuts that mostly follow hard on another of their axis, as for an object's left and right foot.
fn paired(events: &[Event], sources: &[Option<PointSource>]) -> Vec<Option<PointSource>> {
    let mut last = [None; 2];
    let mut votes = vec![0; sources.len()];
    for &event in events {
        match event {
            Event::Cut { source, cycle, .. } => {
                if let Some(PointSource { axis, .. }) = sources[source] {
                    let follows = last[axis]
                        .replace(cycle)
                        .is_some_and(|last| cycle - last <= PAIR_CYCLES);
                    votes[source] += if follows { 1 } else { -1 };
                }
            }
            Event::Lookup { .. } => last = [None; 2],
        }
    }
    let mark = |(source, votes): (&Option<PointSource>, i32)| {
        source.map(|source| PointSource {
            is_second: votes > 0,
            ..source
        })
    };
    sources.iter().zip(votes).map(mark).collect()
}

/// A cut can change an address by chance, or serve other code too. So while it helps, one is dropped or they are paired.
pub fn choose(events: &[Event], all: &[PointSource], size: [i32; 2]) -> (Vec<Option<PointSource>>, usize) {
    let scored = |sources: Vec<Option<PointSource>>| {
        let conflicts = conflicts(events, &sources, size);
        (sources, conflicts)
    };
    let mut best = scored(all.iter().copied().map(Some).collect());
    for _ in 0..MOST_CHANGES {
        let without = |dropped: usize| {
            let mut sources = best.0.clone();
            sources[dropped] = None;
            sources
        };
        let fewer = (0..all.len()).map(without).chain([best.0.clone()]);
        let changes = fewer.flat_map(|sources| [sources.clone(), paired(events, &sources)]);
        match changes.map(scored).min_by_key(|(_, conflicts)| *conflicts) {
            Some(better) if (better.1 + events.len() / 1000) * 5 < best.1 * 4 => best = better,
            _ => break,
        }
    }
    best
}
