//! Plays again, and notes each lookup and the cuts before it.

use anyhow::Result;
use hitscope_core::{Console, Stop, Watch};
use hitscope_session::{Progress, Replay};

use super::TileTest;
use super::points::Event;
use crate::routines::machine::{Site, Step};
use crate::routines::observe::{Call, Observations};
use crate::routines::survey::Survey;

#[derive(Default)]
pub struct Watched {
    pub events: Vec<Event>,
    pub seen: Observations,
    /// The tile of each lookup.
    pub tiles: Vec<u8>,
}

impl Watched {
    fn see_lookup(&mut self, console: &Console, test: &TileTest, survey: &Survey) {
        let address = Step::next(console).address.unwrap_or(0);
        self.events.push(Event::Lookup {
            address,
            frame: console.frame(),
        });
        self.tiles.push(console.peek(address));
        let calls = &survey.lookups.found[&test.lookup].calls;
        let own = calls
            .binary_search_by_key(&console.cycle(), |call| call.cycle)
            .ok()
            .map(|at| &calls[at]);
        self.seen.see(own, |own| {
            Call::new(console, &survey.positions, own, Default::default())
        });
    }
}

pub fn watch(replay: &Replay, survey: &Survey, tests: &[TileTest], progress: &Progress) -> Result<Vec<Watched>> {
    let (mut console, mut all) = (
        replay.console(),
        tests.iter().map(|_| Watched::default()).collect::<Vec<_>>(),
    );
    for test in tests {
        let sites = test.sources.iter().map(|source| source.site).chain([test.lookup]);
        for site in sites {
            console.watch(site.pc..=site.pc, Watch::EXEC);
        }
    }
    for _ in replay.frames() {
        replay.begin_frame(&mut console);
        while !console.run().contains(Stop::FRAME) {
            let cpu = console.registers();
            let site = Site::at(&console, console.registers().pc);
            for (test, watched) in tests.iter().zip(&mut all) {
                for (source, here) in test
                    .sources
                    .iter()
                    .enumerate()
                    .filter(|(_, source)| source.site == site)
                {
                    let value = here.address.map_or(cpu.a, |address| console.peek(address));
                    watched.events.push(Event::Cut {
                        source,
                        value,
                        cycle: console.cycle(),
                    });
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
