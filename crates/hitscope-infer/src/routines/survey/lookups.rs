//! Finds the loads whose address comes from an object's x and y, and the instructions that cut those down to tiles.

use std::collections::{BTreeMap, VecDeque};

use hitscope_core::{Console, Mode};

use crate::routines::machine::{A, Flow, Site, Step, cell_of};
use crate::routines::survey::Comparison;
use crate::routines::survey::positions::Positions;
use crate::routines::survey::taint::Taint;
use crate::routines::survey::trail::{Past, Trail};

/// The most instructions from a cut to its lookup.
pub const REACH: u64 = 400;
/// A cut this near the start of a subroutine may be a compiler's shift helper.
const HELPER_START: u64 = 6;
const MOST_MOMENTS: usize = 48;
const MOST_CALLS: usize = 1 << 16;

/// A shift or mask that drops the low bits of a position.
#[derive(Clone, Copy)]
pub struct Cut {
    pub at: Past,
    pub axis: usize,
    /// Where the position is, if not in A.
    pub address: Option<u16>,
}

struct RecentCut {
    cut: Cut,
    count: u64,
    call: Option<Past>,
}

pub struct Moment {
    pub frame: u64,
    pub cycle: u64,
    pub cuts: Vec<Cut>,
}

#[derive(Default)]
pub struct Lookup {
    pub seen: u64,
    /// Reached in different ways, where there are several.
    pub moments: Vec<Moment>,
    pub calls: Vec<Comparison>,
}

#[derive(Default)]
pub struct Lookups {
    pub found: BTreeMap<Site, Lookup>,
    recent: VecDeque<RecentCut>,
    last_shift: u64,
}

impl Lookups {
    pub fn see(
        &mut self,
        console: &Console,
        step: &Step,
        now: Past,
        taint: &Taint,
        positions: &Positions,
        trail: &Trail,
    ) {
        let masks =
            step.flow == Flow::And && step.instruction.mode == Mode::Immediate && step.instruction.operand & 7 == 0;
        if masks || step.flow == Flow::ShiftRight && step.index.is_none() {
            let shadow = if step.address.is_some() {
                taint.at(step.address)
            } else {
                taint.registers[A]
            };
            let is_helper = |&(count, call): &(u64, Past)| trail.count - count <= HELPER_START && call.a == now.a;
            let call = trail
                .caller()
                .filter(is_helper)
                .filter(|_| step.address.is_none())
                .map(|(_, call)| call);
            // Part of the way through a run of shifts, a value is in no unit at all.
            let goes_on = trail.count - std::mem::replace(&mut self.last_shift, trail.count) <= 2;
            let is_whole = |cell| !goes_on || positions.is_in_pixels(cell, shadow);
            if let Some(axis) = (0..2).find(|&axis| positions.find(shadow, axis, true).is_some_and(is_whole)) {
                while self
                    .recent
                    .pop_front_if(|old| trail.count - old.count > REACH)
                    .is_some()
                {}
                self.recent.push_back(RecentCut {
                    cut: Cut {
                        at: now,
                        axis,
                        address: step.address,
                    },
                    count: trail.count,
                    call,
                });
            }
        }
        if !matches!(step.flow, Flow::Load(_)) || step.index.is_none() && step.pointer.is_none() {
            return;
        }
        let address = taint.of_address(step);
        let cells = positions.find(address, 0, true).zip(positions.find(address, 1, true));
        let is_memory = step
            .address
            .is_some_and(|address| cell_of(address).is_some() || address >= 0x8000);
        if let Some((x, _)) = cells.filter(|&cells| is_memory && positions.are_one_object(cells.into())) {
            self.see_lookup(console, now, x as u16, positions, trail);
        }
    }

    fn see_lookup(&mut self, console: &Console, now: Past, x: u16, positions: &Positions, trail: &Trail) {
        let Lookup { seen, moments, calls } = self.found.entry(now.site).or_default();
        *seen += 1;
        if calls.len() < MOST_CALLS {
            let upload = positions.uploads() as u32;
            calls.push(Comparison {
                cycle: now.cycle,
                site: now.site,
                axis: 0,
                cells: [Some(x), None],
                upload,
            });
        }
        let recent = || self.recent.iter().filter(|recent| trail.count - recent.count <= REACH);
        // A helper serves both axes, so it is hooked where it is called.
        let hooked = |recent: &RecentCut| {
            let call = recent
                .call
                .filter(|_| trail.level_since(recent.count) < recent.cut.at.depth);
            Cut {
                at: call.unwrap_or(recent.cut.at),
                ..recent.cut
            }
        };
        if moments.len() >= MOST_MOMENTS {
            return;
        }
        let cuts: Vec<Cut> = recent().map(hooked).collect();
        let is_new = |cut: &Cut| {
            moments
                .iter()
                .flat_map(|moment| &moment.cuts)
                .all(|old| old.at.site != cut.at.site)
        };
        // The 1st, 2nd, 3rd, 4th, 6th, 8th, 12th and so on.
        let is_sampled = matches!(*seen >> seen.trailing_zeros(), 1 | 3);
        if cuts.iter().any(is_new) || is_sampled {
            moments.push(Moment {
                frame: console.frame(),
                cycle: now.cycle,
                cuts,
            });
        }
    }
}
