//! Runs a test again from its entry, with bytes changed, to see what the game decides.

use std::collections::{HashMap, HashSet};

use hitscope_core::{Console, Memory, Registers, Status};

use crate::machine::{Site, Step};
use crate::survey::Sample;
use crate::symbolic::{Atoms, Place, Tracer};

const LONGEST_RUN: usize = 500;
/// The first object is tried on a grid of this many steps each way.
const GRID_REACH: i32 = 27;
const GRID_STEP: i32 = 3;
/// How soon after each other the branches of one verdict come together.
const JOINING_STEPS: usize = 12;
const MOST_BOXES: usize = 4;

/// An address, and how many calls deep from the entry it is reached.
pub type Visit = (Site, i32);

/// How the game gives its verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Reaches(Site),
    /// On return, this flag or register (as the script spells it) says so.
    Returns(&'static str),
}

type Reading = fn(Registers) -> bool;

const READINGS: [(&str, Reading); 8] = [
    ("carry", |cpu| cpu.p.contains(Status::CARRY)),
    ("not carry", |cpu| !cpu.p.contains(Status::CARRY)),
    ("a", |cpu| cpu.a != 0),
    ("not a", |cpu| cpu.a == 0),
    ("zero", |cpu| cpu.p.contains(Status::ZERO)),
    ("not zero", |cpu| !cpu.p.contains(Status::ZERO)),
    ("negative", |cpu| cpu.p.contains(Status::NEGATIVE)),
    ("not negative", |cpu| !cpu.p.contains(Status::NEGATIVE)),
];

/// Where on the grid an address is reached.
struct Region {
    corners: [[i32; 2]; 2],
    count: i32,
    earliest: usize,
    last_run: [i32; 2],
}

impl Region {
    fn is_box(&self) -> bool {
        let [low, high] = self.corners;
        (0..2).all(|axis| low[axis] > -GRID_REACH && high[axis] < GRID_REACH)
            && self.count == (high[0] - low[0] + 1) * (high[1] - low[1] + 1)
    }

    fn holds(&self, other: &Self) -> bool {
        (0..2).all(|axis| {
            self.corners[0][axis] <= other.corners[0][axis] && self.corners[1][axis] >= other.corners[1][axis]
        })
    }
}

pub struct Experiment<'a> {
    pub console: &'a mut Console,
    pub sample: &'a Sample,
}

impl Experiment<'_> {
    /// Puts the console at the entry, with the first object moved and one byte changed.
    pub fn set_up(&mut self, moved: [i32; 2], change: Option<(Place, i32)>) {
        self.console.restore(&self.sample.state);
        let moves = self.sample.holders[0]
            .iter()
            .zip(moved)
            .flat_map(|(holders, by)| holders.iter().map(move |&(place, sign)| (place, sign * by)));
        for (place, by) in moves.chain(change) {
            let (memory, address) = match place {
                Place::Ram(address) => (Memory::Cpu, address.into()),
                Place::Rom(offset) => (Memory::PrgRom, offset as usize),
                Place::Register(register) => {
                    let mut cpu = self.console.registers();
                    let value = [&mut cpu.a, &mut cpu.x, &mut cpu.y].into_iter().nth(register);
                    value.into_iter().for_each(|value| *value = value.wrapping_add(by as u8));
                    self.console.set_registers(cpu);
                    continue;
                }
            };
            self.console.write(memory, address, self.console.read(memory, address).unwrap_or(0).wrapping_add(by as u8));
        }
    }

    /// Runs until `stop` is true, which it returns, or until the next test or an interrupt begins.
    fn run(&mut self, mut stop: impl FnMut(&Console, &Step, i32) -> bool) -> bool {
        let (entry, mut depth) = (self.console.registers().pc, 0);
        for count in 0..LONGEST_RUN {
            let step = Step::next(self.console);
            if self.console.interrupt_pending() || count > 0 && step.registers.pc == entry {
                break;
            }
            if stop(self.console, &step, depth) {
                return true;
            }
            depth += step.depth_change();
            self.console.step();
        }
        false
    }

    /// `each` sees every instruction up to the verdict.
    fn judge(&mut self, verdict: Verdict, mut each: impl FnMut(&Console, &Step)) -> bool {
        let decided = self.run(|console, step, depth| {
            let decided = match verdict {
                Verdict::Reaches(site) => site.pc == step.registers.pc && site == Site::at(console, site.pc),
                Verdict::Returns(_) => depth < 0,
            };
            if !decided {
                each(console, step);
            }
            decided
        });
        decided
            && READINGS
                .iter()
                .all(|(name, reading)| verdict != Verdict::Returns(name) || reading(self.console.registers()))
    }

    pub fn hits(&mut self, verdict: Verdict, moved: [i32; 2], change: Option<(Place, i32)>) -> bool {
        self.set_up(moved, change);
        self.judge(verdict, |_, _| {})
    }

    /// What the test reads on its way to a hit.
    pub fn inputs(&mut self, verdict: Verdict, moved: [i32; 2]) -> Atoms {
        self.set_up(moved, None);
        let mut tracer = Tracer::new(self.console);
        self.judge(verdict, |console, step| tracer.follow(step, console));
        tracer.atoms
    }

    /// Finds code that runs only while the first object is within a box: its address, its verdict and the box's middle.
    /// The earliest come first. Some are no test's, but a half-plane cut off where a byte wraps.
    pub fn find_hits(&mut self) -> Vec<(Site, Verdict, [i32; 2])> {
        let differences = self.sample.differences;
        let moved = |point: [i32; 2]| [0, 1].map(|axis| point[axis] * GRID_STEP - i32::from(differences[axis]));
        let grid = || (-GRID_REACH..=GRID_REACH).flat_map(|y| (-GRID_REACH..=GRID_REACH).map(move |x| [x, y]));
        let (mut regions, mut returns) = (HashMap::<Visit, Region>::new(), Vec::new());
        for point in grid() {
            self.set_up(moved(point), None);
            let (mut count, mut returned) = (0, None);
            self.run(|console, step, depth| {
                count += 1;
                returned = returned.or((depth < 0).then_some(step.registers));
                if depth <= 0 {
                    let fresh = Region { corners: [point; 2], count: 0, earliest: count, last_run: [i32::MAX; 2] };
                    let region = regions.entry((Site::at(console, step.registers.pc), depth)).or_insert(fresh);
                    region.count += i32::from(std::mem::replace(&mut region.last_run, point) != point);
                    region.corners = [
                        [0, 1].map(|axis| region.corners[0][axis].min(point[axis])),
                        [0, 1].map(|axis| region.corners[1][axis].max(point[axis])),
                    ];
                    region.earliest = region.earliest.min(count);
                }
                false
            });
            returns.push(returned);
        }
        let mut boxes: Vec<_> = regions.iter().filter(|(_, region)| region.is_box()).collect();
        boxes.sort_by_key(|(visit, region)| (region.earliest, **visit));
        let mut seen = HashSet::new();
        boxes.retain(|(_, region)| seen.insert(region.corners));
        // A test by distance has a branch for each side, which is a smaller box and soon joins the whole.
        let is_part = |part: &Region| {
            boxes.iter().any(|(_, whole)| {
                whole.holds(part)
                    && whole.count > part.count
                    && (part.earliest..=part.earliest + JOINING_STEPS).contains(&whole.earliest)
            })
        };
        let describe = |&(&(site, depth), region): &(&Visit, &Region)| {
            let inside = |point: [i32; 2]| {
                (0..2).all(|axis| (region.corners[0][axis]..=region.corners[1][axis]).contains(&point[axis]))
            };
            // Code after the return belongs to one caller, and a flag serves all.
            let tells = |reading: Reading| {
                grid().zip(&returns).all(|(point, cpu)| cpu.is_some_and(|cpu| reading(cpu) == inside(point)))
            };
            let flag = READINGS.iter().find(|(_, reading)| depth < 0 && tells(*reading));
            let [low, high] = region.corners.map(moved);
            (
                site,
                flag.map_or(Verdict::Reaches(site), |(name, _)| Verdict::Returns(name)),
                [0, 1].map(|axis| (low[axis] + high[axis]).div_euclid(2)),
            )
        };
        boxes.iter().filter(|(_, region)| !is_part(region)).take(MOST_BOXES).map(describe).collect()
    }

    /// How far the first object can go from `from` along an axis and still hit.
    pub fn room(
        &mut self,
        verdict: Verdict,
        from: [i32; 2],
        axis: usize,
        direction: i32,
        change: Option<(Place, i32)>,
    ) -> Option<i32> {
        let misses = |&steps: &i32| {
            let mut moved = from;
            moved[axis] += steps * direction;
            !self.hits(verdict, moved, change)
        };
        (0..100).find(misses).filter(|&steps| steps > 0).map(|steps| steps - 1)
    }
}
