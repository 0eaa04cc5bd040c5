//! Which cuts give a lookup its column and row, and how large a tile is, found by flipping their bits.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hitscope_core::{Console, Memory, Snapshot};
use hitscope_session::{Progress, Replay};

use super::{PointSource, TileTest};
use crate::routines::machine::{Flow, Site, Step};
use crate::routines::model::Edges;
use crate::routines::survey::lookups::{Cut, Lookup, Moment, REACH};

/// Tiles are 8, 16 or 32 pixels.
const SIZE_BITS: std::ops::RangeInclusive<u32> = 3..=5;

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
    let state = console.snapshot();
    let mut nth = 1;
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
            None => console.set_registers(hitscope_core::Registers {
                a: cpu.a ^ 1 << bit,
                ..cpu
            }),
        }
        address_at(console, site, nth).is_some_and(|address| Some(address) != usual)
    });
    console.restore(&state);
    bit
}

/// `states` are at each moment's first cut.
pub fn understand(console: &mut Console, site: Site, states: &[(&Moment, Snapshot)]) -> Option<TileTest> {
    let mut found = Vec::new();
    let mut after = Vec::new();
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
    let usual = found
        .iter()
        .map(bits)
        .max_by_key(|usual| found.iter().filter(|cuts| bits(cuts) == *usual).count())?;
    let edges = Edges {
        tried: 2 * found.len() as u32,
        right: 0,
    };
    found.retain(|cuts| bits(cuts) == usual);
    console.restore(after.first()?);
    let sources = found
        .iter()
        .flatten()
        .map(|&(_, Cut { at, axis, address })| PointSource {
            axis,
            site: at.site,
            address,
            is_second: false,
        });
    Some(TileTest {
        lookup: site,
        after: Site::at(console, console.registers().pc),
        register,
        sources: sources.collect::<BTreeSet<_>>().into_iter().collect(),
        size: usual.map(|bit| 1 << bit),
        edges: Edges {
            right: 2 * found.len() as u32,
            ..edges
        },
        states: after,
    })
}

/// The console at the first cut of each lookup's moments.
pub fn capture<'a>(
    replay: &Replay,
    lookups: &[(&Site, &'a Lookup)],
    progress: &Progress,
) -> Result<Vec<Vec<(&'a Moment, Snapshot)>>> {
    let mut wanted = BTreeMap::<_, Vec<_>>::new();
    for (index, (_, lookup)) in lookups.iter().enumerate() {
        for (moment, cut) in lookup
            .moments
            .iter()
            .filter_map(|moment| Some((moment, moment.cuts.first()?)))
        {
            wanted
                .entry((moment.frame, cut.at.cycle))
                .or_default()
                .push((index, moment));
        }
    }
    let mut console = replay.console();
    let mut states = vec![Vec::new(); lookups.len()];
    for frame in replay.frames() {
        replay.begin_frame(&mut console);
        for (&(_, cycle), due) in wanted.range((frame, console.cycle())..(frame + 1, 0)) {
            while console.cycle() < cycle && console.frame() == frame {
                console.step();
            }
            for &(index, moment) in due.iter() {
                states[index].push((moment, console.snapshot()));
            }
        }
        if console.frame() == frame {
            console.run_frame();
        }
        progress.tick()?;
    }
    Ok(states)
}
