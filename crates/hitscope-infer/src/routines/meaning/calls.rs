//! Plays again with the routines, and keeps a few calls of each routine from each of its callers.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hitscope_collide::{Rect, Test};
use hitscope_core::{Console, Mnemonic, Mode, Snapshot, Stop};
use hitscope_session::{Outcome, Progress, Replay, Session};

use super::ids::IdScores;
use crate::routines::FoundRoutine;
use crate::routines::callers::Callers;
use crate::routines::sifting::with_drafts;

/// Of one caller, and of one routine.
const MOST_CALLS: usize = 12;
const MOST_CALLERS: usize = 32;
/// Two calls with the same objects that are closer than this are of one encounter.
const ENCOUNTER_FRAMES: u64 = 90;

/// The tables in RAM that the code around the test and its callers reads with an index. A game that tells kinds of object
/// apart after a test does so there.
fn tables_nearby(console: &Console, callers: Callers) -> BTreeSet<u16> {
    const REACH: u16 = 96;

    let [inner, outer] = callers.0;
    let mut tables = BTreeSet::new();
    for place in [console.registers().pc, inner.address, outer.address] {
        for address in place.saturating_sub(REACH)..place.saturating_add(REACH) {
            let instruction = console.instruction_at(address);
            let is_indexed = matches!(
                instruction.mode,
                Mode::AbsoluteX | Mode::AbsoluteY | Mode::ZeroPageX | Mode::ZeroPageY
            );
            let is_read = matches!(
                instruction.mnemonic,
                Mnemonic::Lda | Mnemonic::Ldx | Mnemonic::Ldy | Mnemonic::Cmp
            );
            if is_indexed && is_read && instruction.operand < 0x800 {
                tables.insert(instruction.operand);
            }
        }
    }
    tables
}

/// The console at a test's entry.
pub struct Call {
    pub state: Snapshot,
    pub callers: Callers,
    pub shapes: [Rect; 2],
    pub ids: [Option<i64>; 2],
    /// X and Y, and console RAM.
    pub indices: [u8; 2],
    pub ram: Vec<u8>,
    pub tables: BTreeSet<u16>,
    frame: u64,
    gap: i32,
}

#[derive(Default)]
pub struct Seen {
    pub count: u64,
    pub ids: IdScores,
    by_callers: BTreeMap<Callers, Vec<Call>>,
}

impl Seen {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.by_callers.values().flatten()
    }

    /// The nearest encounters serve best: empty slots are often tested, at odd places.
    fn see(&mut self, session: &mut Session, test: &Test) {
        self.count += 1;
        let host = session.host();
        let cpu = host.console.registers();
        let callers = Callers::of(&host.console);
        self.ids.see(test, callers, cpu);
        if self.by_callers.len() >= MOST_CALLERS && !self.by_callers.contains_key(&callers) {
            return;
        }
        let kept = self.by_callers.entry(callers).or_default();
        // Of an encounter, the last moment before it touches is wanted.
        let gap = if test.gap() < 0 { 4 } else { test.gap() };
        let ids = test.shapes().map(|shape| shape.object.id);
        let same_encounter = kept
            .iter()
            .position(|call| call.ids == ids && test.frame.abs_diff(call.frame) < ENCOUNTER_FRAMES);
        let shapes = test.shapes().map(|shape| shape.geometry.bounds());
        if let Some(rival) = same_encounter.or_else(|| least_needed(kept, sizes(shapes))) {
            let rival_sizes = sizes(kept[rival].shapes);
            let rival_has_peers = kept.iter().filter(|call| sizes(call.shapes) == rival_sizes).count() > 1;
            let adds_variety = same_encounter.is_none() && rival_has_peers && rival_sizes != sizes(shapes);
            if kept[rival].gap <= gap && !adds_variety {
                return;
            }
            kept.remove(rival);
        }
        let ram = host.console.chip(hitscope_core::Memory::Ram).to_vec();
        let tables = tables_nearby(&host.console, callers);
        drop(host);
        let state = session.snapshot();
        kept.push(Call {
            state,
            callers,
            shapes,
            ids,
            indices: [cpu.x, cpu.y],
            ram,
            tables,
            frame: test.frame,
            gap,
        });
    }
}

type Sizes = [(i32, i32); 2];

fn sizes(shapes: [Rect; 2]) -> Sizes {
    shapes.map(|shape| (shape.w, shape.h))
}

/// The call that a new one may replace, if there is no more room. One caller may test coins and enemies, and a player
/// goes nearest to the coins; so each pair of sizes gets its share of the room.
fn least_needed(kept: &[Call], new_sizes: Sizes) -> Option<usize> {
    if kept.len() < MOST_CALLS {
        return None;
    }
    let count = |wanted: Sizes| kept.iter().filter(|call| sizes(call.shapes) == wanted).count();
    let commonest = kept.iter().map(|call| sizes(call.shapes)).max_by_key(|&of| count(of))?;
    let has_its_share = count(new_sizes) + 1 >= count(commonest);
    let giving_way = if has_its_share { new_sizes } else { commonest };
    // A size that is new among sizes that all differ meets the furthest of all.
    let is_rival = |at: &usize| count(giving_way) == 0 || sizes(kept[*at].shapes) == giving_way;
    (0..kept.len()).filter(is_rival).max_by_key(|&at| kept[at].gap)
}

/// The tests that the hooks have recorded at this very moment.
fn just_recorded(session: &Session) -> Vec<Test> {
    let host = session.host();
    let is_now = |test: &&Test| test.cycle == host.console.cycle() && !test.involves_tile();
    host.recorder
        .latest_tests()
        .take_while(|test| test.cycle == host.console.cycle())
        .filter(is_now)
        .cloned()
        .collect()
}

/// By routine.
pub fn observe(replay: &Replay, routines: &[FoundRoutine], progress: &Progress) -> Result<Vec<Seen>> {
    let of_objects: Vec<usize> = (0..routines.len())
        .filter(|&index| !routines[index].is_of_tiles())
        .collect();
    let drafted: Vec<FoundRoutine> = of_objects.iter().map(|&index| routines[index].clone()).collect();
    let replay = with_drafts(replay, &drafted);
    let mut all: Vec<Seen> = routines.iter().map(|_| Seen::default()).collect();
    let mut session = replay.session()?;
    progress.add_work(replay.frames().count() as u64);
    for frame in replay.frames() {
        while let Outcome::Stopped = session.run_until(replay.input(frame), false, |_, stop| stop.contains(Stop::EXEC))
        {
            for test in just_recorded(&session) {
                if let Some(&routine) = test.routine.parse().ok().and_then(|index: usize| of_objects.get(index)) {
                    all[routine].see(&mut session, &test);
                }
            }
        }
        progress.tick()?;
    }
    Ok(all)
}
