//! Runs a test again from its entry, with bytes changed, to see what the game decides.

use std::collections::BTreeSet;

use hitscope_core::{Console, Memory, Registers};
use hitscope_profile::Reading;

use crate::routines::capture::Sample;
use crate::routines::machine::{Site, Step, depth_change};
use crate::routines::region::Sides;
use crate::routines::shadow;
use crate::routines::symbolic::{Atoms, Place};
use crate::routines::tracer::Tracer;

/// In instructions. A slow test gets as many as one axis took cycles, which is about three times its length.
const USUAL_RUN: u64 = 500;
/// A region with no more room than this can be lost by a small change.
pub const THIN: i32 = 2;

/// In instructions. A handler that takes longer holds the game's logic, and may change what the test reads.
const LONGEST_HANDLER: u32 = 3000;

/// Why a run of a test ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Stopped,
    /// The next test began, or the time was up.
    Over,
    /// An interrupt did not return, so the run says nothing.
    Inconclusive,
}

/// How the game gives its verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// By the code that it goes on to.
    Reaches { hit: Site, miss: Option<Site> },
    /// On return, this flag or register says so.
    Returns(Reading),
}

/// A test's own instructions, and those of the subroutines that it calls.
#[derive(Clone, Debug, Default)]
pub struct Path {
    pub own: BTreeSet<Site>,
    pub called: BTreeSet<Site>,
}

/// Where an instruction runs, seen from the test's entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Depth {
    /// Calls less returns.
    pub calls: i32,
    /// It is not in a subroutine that has been called since.
    pub is_own: bool,
}

/// An addition to a byte, or to the word that begins there.
#[derive(Clone, Copy)]
pub struct Change {
    pub place: Place,
    pub by: i32,
    pub carries: bool,
}

impl Change {
    fn apply(self, console: &mut Console) {
        let (memory, address) = match self.place {
            Place::Ram(address) => (Memory::Cpu, usize::from(address)),
            Place::Rom(offset) => (Memory::PrgRom, offset as usize),
            Place::Register(register) => {
                let mut cpu = console.registers();
                let value = [&mut cpu.a, &mut cpu.x, &mut cpu.y].into_iter().nth(register);
                if let Some(value) = value {
                    *value = value.wrapping_add(self.by as u8);
                }
                return console.set_registers(cpu);
            }
        };
        let mut carry = self.by;
        for address in address..=address + usize::from(self.carries) {
            carry += i32::from(console.read(memory, address).unwrap_or(0));
            console.write(memory, address, carry as u8);
            carry >>= 8;
        }
    }
}

pub struct Experiment<'a> {
    pub console: &'a mut Console,
    pub sample: &'a Sample,
    /// The object whose bytes are changed. Moves are given as the first object's, so the second goes the other way.
    pub mover: usize,
    /// By axis, the bytes that hold its position.
    pub holders: [Vec<(Place, i32)>; 2],
    /// A run goes on through the other turns of the loop that the test is in.
    finishes_loop: bool,
}

impl<'a> Experiment<'a> {
    pub fn new(console: &'a mut Console, sample: &'a Sample, mover: usize, sides: Sides) -> Self {
        Self {
            console,
            sample,
            mover,
            holders: sample.holders[mover].clone(),
            finishes_loop: sides == Sides::Nearest,
        }
    }

    pub fn sign(&self) -> i32 {
        [1, -1][self.mover]
    }

    /// Puts the console at the entry, with the first object moved and one byte changed.
    pub fn set_up(&mut self, moved: [i32; 2], change: Option<Change>) {
        self.console.restore(&self.sample.state);
        let moved = moved.map(|by| by * self.sign());
        let moves = self
            .holders
            .iter()
            .zip(moved)
            .flat_map(|(holders, by)| holders.iter().map(move |&(place, sign)| (place, sign * by)));
        let bits = self.sample.fraction_bits;
        let moves = moves.map(|(place, by)| Change {
            place,
            by: by << bits,
            carries: bits > 0,
        });
        for change in moves.chain(change) {
            change.apply(self.console);
        }
    }

    /// Runs through an interrupt's handler, and tells whether it returned.
    fn pass_interrupt(&mut self) -> bool {
        let before = self.console.registers();
        for _ in 0..LONGEST_HANDLER {
            self.console.step();
            let now = self.console.registers();
            if now.pc == before.pc && now.s == before.s && !self.console.interrupt_pending() {
                return true;
            }
        }
        false
    }

    /// Runs until `stop` is true, or until the next test begins.
    pub fn run(&mut self, mut stop: impl FnMut(&Console, Registers, Depth) -> bool) -> Ending {
        let entry = self.console.registers().pc;
        let mut calls = 0;
        let mut lowest = 0;
        let mut level_of_loop = None;
        let length = match self.finishes_loop {
            true => 2 * USUAL_RUN,
            false => self.sample.axis_cycles.clamp(USUAL_RUN, 2 * USUAL_RUN),
        };
        for count in 0..length {
            if self.console.interrupt_pending() && !self.pass_interrupt() {
                return Ending::Inconclusive;
            }
            let cpu = self.console.registers();
            if count > 0 && cpu.pc == entry {
                let has_left_loop = lowest < *level_of_loop.get_or_insert(lowest);
                if has_left_loop || !self.finishes_loop {
                    break;
                }
            }
            let is_own = calls == lowest;
            if stop(self.console, cpu, Depth { calls, is_own }) {
                return Ending::Stopped;
            }
            calls += depth_change(self.console.peek(cpu.pc));
            lowest = lowest.min(calls);
            self.console.step();
        }
        Ending::Over
    }

    /// `each` sees every instruction up to the verdict.
    fn judge(&mut self, verdict: Verdict, mut each: impl FnMut(&Console, Depth)) -> Option<bool> {
        let mut is_hit = None;
        let ending = self.run(|console, cpu, depth| {
            let is_at = |site: Site| site.pc == cpu.pc && site == Site::at(console, site.pc);
            is_hit = match verdict {
                Verdict::Reaches { hit, .. } if is_at(hit) => Some(true),
                Verdict::Reaches { miss, .. } => miss.is_some_and(is_at).then_some(false),
                Verdict::Returns(reading) => (depth.calls < 0).then(|| reading.is_hit(cpu)),
            };
            if is_hit.is_none() {
                each(console, depth);
            }
            is_hit.is_some()
        });
        match ending {
            Ending::Stopped => is_hit,
            Ending::Over => Some(false),
            Ending::Inconclusive => None,
        }
    }

    /// `None` if the experiment is inconclusive.
    pub fn hits(&mut self, verdict: Verdict, moved: [i32; 2], change: Option<Change>) -> Option<bool> {
        self.set_up(moved, change);
        self.judge(verdict, |_, _| {})
    }

    /// Adds the bytes that the test reads, and the code that it runs, on its way to a hit.
    pub fn trace(&mut self, verdict: Verdict, moved: [i32; 2], atoms: &mut Atoms, path: &mut Path) {
        self.set_up(moved, None);
        let mut tracer = Tracer::new(self.console, atoms);
        self.judge(verdict, |console, depth| {
            let step = Step::next(console);
            if depth.is_own { &mut path.own } else { &mut path.called }.insert(Site::at(console, step.registers.pc));
            shadow::follow(&mut tracer, &step, console);
        });
    }

    /// How far the first object can go from `from` along `direction` and still hit. The search begins at `guess`,
    /// and gives up `most` steps from there.
    pub fn room(
        &mut self,
        verdict: Verdict,
        (from, direction): ([i32; 2], [i32; 2]),
        change: Option<Change>,
        (guess, most): (i32, i32),
    ) -> Option<i32> {
        let mut hits = |steps: i32| self.hits(verdict, [0, 1].map(|axis| from[axis] + steps * direction[axis]), change);
        let mut inside = guess;
        if !hits(guess)? {
            // A change can carry a thin region clean past the start, either way.
            for steps in ((guess - most).max(-THIN)..guess).rev() {
                if hits(steps)? {
                    return Some(steps);
                }
            }
            inside = (guess + 1..=THIN).find(|&steps| hits(steps) == Some(true))?;
        }
        for steps in inside..guess + most {
            if !hits(steps + 1)? {
                return Some(steps);
            }
        }
        None
    }

    /// The moves along an axis, modulo 256, at which a byte of the position has just wrapped.
    pub fn wraps(&mut self, axis: usize) -> Vec<i32> {
        self.set_up([0, 0], None);
        let cpu = self.console.registers();
        let sign = self.sign();
        let wrap = |&(place, own_sign): &(Place, i32)| {
            let value = i32::from(match place {
                Place::Ram(address) => self.console.peek(address),
                Place::Register(register) => [cpu.a, cpu.x, cpu.y][register],
                Place::Rom(_) => 0,
            });
            if sign * own_sign > 0 { -value } else { value + 1 }
        };
        self.holders[axis]
            .iter()
            .filter(|_| self.sample.fraction_bits == 0)
            .map(wrap)
            .collect()
    }
}
