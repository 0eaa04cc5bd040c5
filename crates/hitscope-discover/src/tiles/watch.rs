//! Plays again, to see whether the point caught at the cuts always tells which tile is read.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use hitscope_core::{Console, Stop, Watch};
use hitscope_runtime::{Progress, Replay};

use super::TileTest;
use crate::machine::{Site, Step};
use crate::observe::{Call, Observations};
use crate::survey::Survey;

/// A map stays in place for at least this many frames.
const STEADY_FRAMES: u64 = 16;

#[derive(Default)]
pub struct Watched {
    point: [u8; 2],
    pub seen: Observations,
    /// For each tile, and for each address, what the other last was and when.
    addresses: HashMap<[i32; 2], (u16, u64)>,
    tiles: HashMap<u16, ([i32; 2], u64)>,
    pub conflicts: u64,
    pub values: BTreeSet<u8>,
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

pub fn watch(replay: &Replay, survey: &Survey, tests: &[TileTest], progress: &Progress) -> Result<Vec<Watched>> {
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
