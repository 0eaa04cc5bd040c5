//! Tests of a point against a tile map: where the point is known, how large a tile is, and which tiles the game reacts to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use hitscope_core::{Console, Memory, Snapshot, Status, Stop, Watch};
use hitscope_runtime::{Progress, Replay};

use crate::camera::{self, Fit};
use crate::lookups::{Cut, Lookup, Moment, REACH};
use crate::machine::{Flow, Site, Step};
use crate::model::Edges;
use crate::observe::{Call, Observations};
use crate::survey::Survey;

const MOST_LOOKUPS: usize = 24;
/// Tiles are 8, 16 or 32 pixels.
const SIZE_BITS: std::ops::RangeInclusive<u32> = 3..=5;
/// A map stays in place for at least this many frames.
const STEADY_FRAMES: u64 = 16;
/// How far from the middle of its sprites an object feels for tiles.
const FEELER_REACH: i32 = 20;
const LEAST_AT_SPRITES: f64 = 0.7;
const LEAST_SHARE: f64 = 0.9;

pub struct TileTest {
    pub lookup: Site,
    /// The next instruction, and the register in which it finds the tile.
    pub after: Site,
    pub register: usize,
    /// By axis: where the point is in A or at an address.
    pub cuts: [BTreeSet<(Site, Option<u16>)>; 2],
    pub size: [i32; 2],
    pub edges: Edges,
    /// The console just after some lookups.
    states: Vec<Snapshot>,
}

pub struct PlacedTileTest {
    pub test: TileTest,
    pub calls: u64,
    pub axes: [Fit; 2],
    pub solid: Vec<u8>,
}

#[derive(Default)]
struct Watched {
    point: [u8; 2],
    seen: Observations,
    /// For each tile, and for each address, what the other last was and when.
    addresses: HashMap<[i32; 2], (u16, u64)>,
    tiles: HashMap<u16, ([i32; 2], u64)>,
    conflicts: u64,
    values: BTreeSet<u8>,
}

/// Runs to the `nth` arrival at `site`, and returns the address that it reads.
fn address_at(console: &mut Console, site: Site, mut nth: usize) -> Option<u16> {
    for _ in 0..REACH + 100 {
        nth -= usize::from(console.registers().pc == site.pc);
        if nth == 0 {
            return Step::next(console).address;
        }
        console.step();
    }
    None
}

/// The lowest bit of a cut's value that changes the lookup's address, with the console at the cut.
fn lowest_bit(console: &mut Console, cut: &Cut, site: Site, moment: &Moment) -> Option<u32> {
    let (state, mut nth) = (console.snapshot(), 1);
    while console.cycle() < moment.cycle {
        nth += usize::from(console.registers().pc == site.pc);
        console.step();
    }
    let usual = Step::next(console).address;
    let bit = (0..=*SIZE_BITS.end()).find(|bit| {
        console.restore(&state);
        let cpu = console.registers();
        match cut.address {
            Some(address) => console.write(Memory::Cpu, address.into(), console.peek(address) ^ 1 << bit),
            None => console.set_registers(hitscope_core::Registers { a: cpu.a ^ 1 << bit, ..cpu }),
        }
        address_at(console, site, nth).is_some_and(|address| Some(address) != usual)
    });
    console.restore(&state);
    bit
}

/// `states` are at each moment's first cut.
fn understand(console: &mut Console, site: Site, states: &[(&Moment, Snapshot)]) -> Option<TileTest> {
    let (mut found, mut after) = (Vec::new(), Vec::new());
    let mut register = 0;
    for (moment, state) in states {
        console.restore(state);
        let mut widest: [Option<(u32, Cut)>; 2] = [None; 2];
        let mut cuts = moment.cuts.clone();
        cuts.dedup_by_key(|cut| cut.at.cycle);
        for cut in cuts {
            while console.cycle() < cut.at.cycle {
                console.step();
            }
            let bit = lowest_bit(console, &cut, site, moment).filter(|bit| SIZE_BITS.contains(bit));
            if bit > widest[cut.axis].map(|(bit, _)| bit) {
                widest[cut.axis] = bit.map(|bit| (bit, cut));
            }
        }
        while console.cycle() < moment.cycle {
            console.step();
        }
        if let ([Some(x), Some(y)], Flow::Load(loaded)) = (widest, Step::next(console).flow) {
            console.step();
            if !console.interrupt_pending() {
                after.push(console.snapshot());
            }
            register = loaded;
            found.push([x, y]);
        }
    }
    let bits = |cuts: &[(u32, Cut); 2]| cuts.map(|(bit, _)| bit);
    let usual = found.iter().map(bits).max_by_key(|usual| found.iter().filter(|cuts| bits(cuts) == *usual).count())?;
    let edges = Edges { tried: 2 * found.len() as u32, right: 0 };
    found.retain(|cuts| bits(cuts) == usual);
    console.restore(after.first()?);
    Some(TileTest {
        lookup: site,
        after: Site::at(console, console.registers().pc),
        register,
        cuts: [0, 1].map(|axis| found.iter().map(|cuts| (cuts[axis].1.at.site, cuts[axis].1.address)).collect()),
        size: usual.map(|bit| 1 << bit),
        edges: Edges { right: 2 * found.len() as u32, ..edges },
        states: after,
    })
}

/// The console at the first cut of each lookup's moments.
fn capture<'a>(
    replay: &Replay,
    lookups: &[(&Site, &'a Lookup)],
    progress: &Progress,
) -> Result<Vec<Vec<(&'a Moment, Snapshot)>>> {
    let mut wanted = BTreeMap::<_, Vec<_>>::new();
    for (index, (_, lookup)) in lookups.iter().enumerate() {
        for (moment, cut) in lookup.moments.iter().filter_map(|moment| Some((moment, moment.cuts.first()?))) {
            wanted.entry((moment.frame, cut.at.cycle)).or_default().push((index, moment));
        }
    }
    let (mut console, mut states) = (replay.console(), vec![Vec::new(); lookups.len()]);
    for frame in replay.frames() {
        replay.begin_frame(&mut console);
        for (&(_, cycle), due) in wanted.range((frame, console.cycle())..(frame + 1, 0)) {
            while console.cycle() < cycle && console.frame() == frame {
                console.step();
            }
            due.iter().for_each(|&(index, moment)| states[index].push((moment, console.snapshot())));
        }
        if console.frame() == frame {
            console.run_frame();
        }
        progress.tick()?;
    }
    Ok(states)
}

impl Watched {
    fn see_lookup(&mut self, console: &Console, test: &TileTest, survey: &Survey) {
        let (frame, address) = (console.frame(), Step::next(console).address.unwrap_or(0));
        let tile = [0, 1].map(|axis| i32::from(self.point[axis]) / test.size[axis]);
        let moved = self
            .addresses
            .insert(tile, (address, frame))
            .is_some_and(|(old, at)| old != address && frame - at < STEADY_FRAMES);
        let shared = self
            .tiles
            .insert(address, (tile, frame))
            .is_some_and(|(old, at)| old != tile && frame - at < STEADY_FRAMES);
        self.conflicts += u64::from(moved || shared);
        let calls = &survey.lookups.found[&test.lookup].calls;
        let own = calls.binary_search_by_key(&console.cycle(), |call| call.cycle).ok().map(|at| &calls[at]);
        let value = console.peek(address);
        self.values.insert(value);
        self.seen.see(own, |own| {
            let spans = self.point.map(|at| [[at.into(), 1], [value.into(), 0]]);
            Call::new(console, &survey.positions, own, spans)
        });
    }
}

fn watch(replay: &Replay, survey: &Survey, tests: &[TileTest], progress: &Progress) -> Result<Vec<Watched>> {
    let (mut console, mut all) = (replay.console(), tests.iter().map(|_| Watched::default()).collect::<Vec<_>>());
    for test in tests {
        let sites = test.cuts.iter().flatten().map(|(site, _)| site).chain([&test.lookup]);
        sites.for_each(|site| console.watch(site.pc..=site.pc, Watch::EXEC));
    }
    for _ in replay.frames() {
        replay.begin_frame(&mut console);
        while !console.run().contains(Stop::FRAME) {
            let (cpu, site) = (console.registers(), Site::at(&console, console.registers().pc));
            for (test, watched) in tests.iter().zip(&mut all) {
                for (point, cuts) in watched.point.iter_mut().zip(&test.cuts) {
                    let here = cuts.iter().find(|cut| cut.0 == site);
                    *point = here.map_or(*point, |(_, address)| address.map_or(cpu.a, |address| console.peek(address)));
                }
                if site == test.lookup {
                    watched.see_lookup(&console, test, survey);
                }
            }
        }
        progress.tick()?;
    }
    Ok(all)
}

/// The values after which the game takes another path than after `empty`.
fn solid_values(console: &mut Console, test: &TileTest, empty: u8, values: impl Iterator<Item = u8>) -> Vec<u8> {
    let mut path = |state: &Snapshot, value: u8| {
        console.restore(state);
        let mut cpu = console.registers();
        *[&mut cpu.a, &mut cpu.x, &mut cpu.y][test.register] = value;
        cpu.p.set(Status::ZERO, value == 0);
        cpu.p.set(Status::NEGATIVE, value >= 0x80);
        console.set_registers(cpu);
        // Arithmetic on the value branches over a carry, and soon joins again.
        let visited: BTreeSet<u16> = (0..200).map(|_| (console.step(), console.registers().pc).1).collect();
        visited
    };
    let usual: Vec<_> = test.states.iter().map(|state| path(state, empty)).collect();
    let differs = |&value: &u8| {
        test.states.iter().zip(&usual).any(|(state, usual)| path(state, value).difference(usual).count() > 3)
    };
    values.filter(differs).collect()
}

fn place(console: &mut Console, test: TileTest, watched: Watched) -> Result<PlacedTileTest, &'static str> {
    let Watched { seen, conflicts, values, .. } = watched;
    if conflicts as f64 > (1.0 - LEAST_SHARE) * seen.calls as f64 {
        return Err("reads a map at an object's position, but the point that it reads at is not always known");
    }
    let error = |call: &Call, axis: usize| {
        call.sprites[0].map(|extent| (extent[axis] + extent[axis + 2]) / 2 - call.spans[axis][0][0])
    };
    let axes = [0, 1].map(|axis| {
        let errors: Vec<_> = seen.kept.iter().filter_map(|call| Some((error(call, axis)?, call))).collect();
        // A slow camera hides within the feelers' reach, so a close fit wins if it explains as many points.
        let [close, loose] = [2, FEELER_REACH].map(|tolerance| camera::fit(&errors, tolerance));
        let fit = if close.share >= loose.share.max(LEAST_SHARE) - 0.02 { close } else { loose };
        // Tiles lie on the background's grid, and feet reach further than heads.
        let grid = if (fit.offset + 6).rem_euclid(16) <= 12 { 16 } else { 8 };
        let offset = if fit.offset.abs() <= 12 { 0 } else { (fit.offset + grid / 2).div_euclid(grid) * grid };
        fit.with_offset(offset)
    });
    if axes.iter().any(|fit| fit.share < LEAST_AT_SPRITES) {
        return Err("reads a map at points that do not follow any sprites");
    }
    // An object is in free space, and its feet are what most often is not.
    let mut above_feet = BTreeMap::<u8, u32>::new();
    for call in seen.kept.iter().filter(|call| error(call, 1).is_some_and(|error| axes[1].left_over(error, call) > -4))
    {
        *above_feet.entry(call.spans[0][1][0] as u8).or_default() += 1;
    }
    let commonest = above_feet.iter().max_by_key(|(_, count)| **count).map(|(value, _)| *value);
    let empty = commonest.filter(|_| !values.contains(&0)).unwrap_or(0);
    let highest = values.last().map_or(0, |value| u16::from(*value) + 1).next_power_of_two().max(16);
    let solid = solid_values(console, &test, empty, (0..highest).map(|value| value as u8));
    if solid.is_empty() {
        return Err("reads a map at an object's position, but no branch soon depends on the tile");
    }
    Ok(PlacedTileTest { test, calls: seen.calls, axes, solid })
}

/// For each of the commonest lookups: where it is, how often it ran, and its test or why there is none.
pub type Outcome = (Site, u64, Result<PlacedTileTest, &'static str>);

pub const PASSES: u64 = 2;

pub fn find(replay: &Replay, survey: &Survey, progress: &Progress) -> Result<Vec<Outcome>> {
    let mut lookups: Vec<_> = survey.lookups.found.iter().collect();
    lookups.sort_by_key(|(_, lookup)| std::cmp::Reverse(lookup.seen));
    lookups.truncate(MOST_LOOKUPS);
    let (console, mut tests, mut outcomes) = (&mut replay.console(), Vec::new(), Vec::new());
    for (&(&site, lookup), states) in lookups.iter().zip(capture(replay, &lookups, progress)?) {
        match understand(console, site, &states) {
            Some(test) => tests.push(test),
            None => outcomes.push((site, lookup.seen, Err("reads a table at an object's position, but not by tiles"))),
        }
    }
    let watched = watch(replay, survey, &tests, progress)?;
    let placed =
        |(test, watched): (TileTest, Watched)| (test.lookup, watched.seen.calls, place(console, test, watched));
    outcomes.extend(tests.into_iter().zip(watched).map(placed));
    Ok(outcomes)
}
