//! Tells a search for the nearest object from other loops, by the byte in which it keeps the least distance so far.

use std::collections::BTreeSet;

use hitscope_core::Memory;

use crate::routines::experiment::Experiment;
use crate::routines::machine::{Flow, Step, cell_of};

/// A move that changes any distance.
const NUDGE: [i32; 2] = [5, 2];

/// The bytes of RAM that one turn of the loop compares something with.
fn compared_bytes(experiment: &mut Experiment) -> BTreeSet<u16> {
    let mut bytes = BTreeSet::new();
    experiment.set_up([0, 0], None);
    experiment.run(|console, _, _| {
        let step = Step::next(console);
        if matches!(step.flow, Flow::Compare(_) | Flow::Add(-1)) {
            bytes.extend(step.address.filter(|&address| cell_of(address).is_some()));
        }
        false
    });
    bytes
}

fn after_one_turn(experiment: &mut Experiment, address: u16, before: u8, moved: [i32; 2]) -> u8 {
    experiment.set_up(moved, None);
    experiment.console.write(Memory::Cpu, address.into(), before);
    experiment.run(|_, _, _| false);
    experiment.console.peek(address)
}

/// Whether some byte stays at nothing, but takes a value that depends on the object's place if it is large.
pub fn is_kept(experiment: &mut Experiment) -> bool {
    compared_bytes(experiment).into_iter().any(|address| {
        let mut after = |before: u8, moved: [i32; 2]| after_one_turn(experiment, address, before, moved);
        after(0, [0, 0]) == 0 && after(u8::MAX, [0, 0]) != after(u8::MAX, NUDGE)
    })
}
