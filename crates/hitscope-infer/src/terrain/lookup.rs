//! Finds the game's own look at its map: a load whose address follows both of the player's coordinates, and after it a
//! register whose value, over all the places that the player could be, fits the picture.

use std::collections::BTreeMap;

use hitscope_core::{Buttons, Console, Mnemonic, Mode, Rom, Stop};
use hitscope_profile::{CellSize, Map, Register, Site, Subject};
use hitscope_session::terrain::{Fork, Grid, Screen};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::moment::Moment;
use crate::trial::Trial;

/// A game may look at its map only in every other frame.
const TRACED_FRAMES: usize = 2;
/// A byte of a packed map can cover 128 pixels.
const MOVES: [i32; 4] = [40, -40, 136, -136];
/// A position of several bytes is read in several places, of which the first that counts is not known.
const FORKS_A_LOAD: usize = 3;
/// The instructions from the load to the last that may still work on what it gave.
const LONGEST_DECODING: usize = 70;
/// The answers of one slice that are tried with small cells too.
const MOST_REFINED: usize = 4;
const REGISTERS: [Register; 3] = [Register::A, Register::X, Register::Y];

/// One way to ask the game, and how well its answers fitted one picture.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub map: Map,
    pub fit: f32,
    fits: bool,
    pub worth: f32,
    /// The cycles from the fork to the answer.
    pub cycles: u64,
    /// Whether the answer has just been loaded from a table.
    pub is_loaded: bool,
}

impl Candidate {
    pub fn has_answer_of(&self, other: &Self) -> bool {
        (self.map.at, self.map.register) == (other.map.at, other.map.register)
    }
}

/// The first run of an instruction after a fork.
#[derive(Clone, Copy)]
struct Step {
    site: Site,
    cycle: u64,
    load: Option<u16>,
}

fn read_address(console: &Console) -> Option<(Mode, u16)> {
    use Mnemonic::{Jmp, Jsr, Sta, Stx, Sty};

    let instruction = console.instruction_at(console.registers().pc);
    let reads = !matches!(instruction.mnemonic, Sta | Stx | Sty | Jmp | Jsr) && !console.interrupt_pending();
    let address = console.operand_address(&instruction).filter(|_| reads)?;
    Some((instruction.mode, address))
}

/// Where the next instruction reads through an index or a pointer.
pub(super) fn indexed_load(console: &Console) -> Option<u16> {
    let (mode, address) = read_address(console)?;
    (!matches!(mode, Mode::ZeroPage | Mode::Absolute)).then_some(address)
}

fn first_runs(console: &mut Console) -> Vec<Step> {
    let start = console.cycle();
    let mut seen = FxHashSet::default();
    let mut steps = Vec::new();
    while console.cycle() < start + Fork::MOST_CYCLES {
        let site = Site::at(console, console.registers().pc);
        if !console.interrupt_pending() && seen.insert(site) {
            steps.push(Step {
                site,
                cycle: console.cycle(),
                load: indexed_load(console),
            });
        }
        console.step();
    }
    steps
}

/// The code that follows one read of the player's position.
struct Slice<'a> {
    fork: Fork<'a>,
    steps: Vec<Step>,
    /// The steps whose address depends on both coordinates.
    loads: Vec<usize>,
}

impl<'a> Slice<'a> {
    fn of(fork: Fork<'a>, console: &mut Console) -> Self {
        console.restore(&fork.state);
        let steps = first_runs(console);
        let usual: FxHashMap<Site, Option<u16>> = steps.iter().map(|step| (step.site, step.load)).collect();
        let mut follow = |offsets: [[i32; 2]; 4]| {
            let mut moved = FxHashSet::default();
            for offset in offsets {
                if fork.start_moved(console, offset) {
                    let has_moved = |step: &Step| usual.get(&step.site).is_some_and(|&load| load != step.load);
                    moved.extend(first_runs(console).into_iter().filter(has_moved).map(|step| step.site));
                }
            }
            moved
        };
        let follow_x = follow(MOVES.map(|pixels| [pixels, 0]));
        let follow_y = follow(MOVES.map(|pixels| [0, pixels]));
        let follows_both =
            |&index: &usize| follow_x.contains(&steps[index].site) && follow_y.contains(&steps[index].site);
        let loads = (0..steps.len()).filter(follows_both).collect();
        Self { fork, steps, loads }
    }

    /// The registers at each of these steps, with the player on each cell.
    fn sweep(&self, console: &mut Console, size: CellSize, wanted: &[usize]) -> Grid<Vec<Option<[u8; 3]>>> {
        let mut number_at = vec![None; 0x10000];
        for (number, &index) in wanted.iter().enumerate() {
            number_at[usize::from(self.steps[index].site.pc)] = Some(number);
        }
        let deadline = wanted.last().map_or(0, |&last| self.steps[last].cycle) + 100;
        self.fork.sweep(console, size, |console| {
            let mut seen = vec![None; wanted.len()];
            while console.cycle() <= deadline {
                let cpu = console.registers();
                if let Some(number) = number_at[usize::from(cpu.pc)] {
                    seen[number].get_or_insert(REGISTERS.map(|register| register.of(cpu)));
                }
                console.step();
            }
            Some(seen)
        })
    }

    fn candidates(&self, console: &mut Console, screen: &Screen, size: CellSize, wanted: &[usize]) -> Vec<Candidate> {
        let seen = self.sweep(console, size, wanted);
        let mut tried: Vec<Grid<u8>> = Vec::new();
        let mut candidates = Vec::new();
        for (number, &index) in wanted.iter().enumerate() {
            for (nth, register) in REGISTERS.into_iter().enumerate() {
                let cells = seen.cells.iter().map(|cell| Some(cell.as_ref()?[number]?[nth]));
                let grid = Grid {
                    size,
                    cells: cells.collect(),
                };
                if !can_be_a_map(&grid) || tried.iter().any(|earlier| is_part_of(&grid, earlier)) {
                    continue;
                }
                candidates.extend(screen.lay(&grid).map(|reading| Candidate {
                    map: Map {
                        from: vec![self.steps[0].site],
                        at: self.steps[index].site,
                        register,
                        size,
                        player: self.fork.player.clone(),
                        classes: BTreeMap::new(),
                    },
                    fit: reading.fit,
                    fits: reading.fits(),
                    worth: reading.worth,
                    cycles: self.steps[index].cycle - self.steps[0].cycle,
                    is_loaded: self.steps[index - 1].load.is_some(),
                }));
                tried.push(grid);
            }
        }
        candidates
    }

    /// The steps that may have the answer of a load.
    fn decoding(&self) -> Vec<usize> {
        let follows_a_load = |&index: &usize| {
            let mut loads = self.loads.iter();
            loads.any(|&load| (load + 1..load + LONGEST_DECODING).contains(&index))
        };
        (0..self.steps.len()).filter(follows_a_load).collect()
    }
}

/// A coordinate is the same all along a row or a column, and an address is seldom the same twice.
fn can_be_a_map(grid: &Grid<u8>) -> bool {
    let share_alike = |distance: usize| {
        let pairs = grid.cells.iter().zip(&grid.cells[distance..]);
        let answered: Vec<bool> = pairs.filter_map(|(a, b)| Some(a.as_ref()? == b.as_ref()?)).collect();
        answered.iter().filter(|&&is_alike| is_alike).count() as f32 / answered.len() as f32
    };
    let alike = [share_alike(1), share_alike(grid.width())];
    alike.iter().all(|&share| share < 1.0) && alike.iter().any(|&share| share > 0.3)
}

/// Whether a grid says nothing that another does not, as when a value is only copied or passed on.
fn is_part_of(grid: &Grid<u8>, other: &Grid<u8>) -> bool {
    let mut pairs = grid.cells.iter().zip(&other.cells);
    pairs.all(|(ours, theirs)| ours.is_none() || ours == theirs)
}

/// The moments at which the game is about to read the player's position. A loop gives only its first two.
fn forks<'a>(trial: &mut Trial, player: &'a Subject) -> Vec<Fork<'a>> {
    let mut runs = FxHashMap::<u16, u32>::default();
    let mut forks = Vec::new();
    for _ in 0..TRACED_FRAMES {
        loop {
            let console = &mut trial.console;
            if read_address(console).is_some_and(|(_, address)| player.bytes().any(|byte| byte.0 == address)) {
                let run = runs.entry(console.registers().pc).or_default();
                *run += 1;
                if *run <= 2 {
                    let state = console.snapshot();
                    forks.push(Fork { state, player });
                }
            }
            if console.step_past_waits().contains(Stop::FRAME) {
                break;
            }
        }
    }
    forks
}

/// Keeps each load only in the last few slices that lead to it, which are the shortest.
fn keep_shortest(slices: &mut Vec<Slice>) {
    let mut uses = FxHashMap::<(Site, u64), usize>::default();
    let mut pairs = FxHashSet::default();
    for Slice { steps, loads, .. } in slices.iter_mut().rev() {
        loads.retain(|&load| {
            let used = uses.entry((steps[load].site, steps[load].cycle)).or_default();
            *used += 1;
            *used <= FORKS_A_LOAD && pairs.insert((steps[0].site, steps[load].site))
        });
    }
    slices.retain(|slice| !slice.loads.is_empty());
}

/// The ways to ask that fit a moment's picture. The first of the `players` that gives any is used.
pub(super) fn candidates(rom: &Rom, moment: &Moment, players: &[Subject], way: Buttons) -> Vec<Candidate> {
    const FRAMES_TO_GET_GOING: u32 = 2;
    /// A game may look at its map only when the player is on the grid.
    const MOST_ATTEMPTS: usize = 4;

    let Some(screen) = Screen::new(&moment.tiles, &mut Trial::from_state(rom, &moment.pictured).console) else {
        return Vec::new();
    };
    let mut trial = Trial::from_state(rom, &moment.pictured);
    trial.press_for(way, FRAMES_TO_GET_GOING);
    for _ in 0..MOST_ATTEMPTS {
        let start = trial.console.snapshot();
        for player in players {
            trial.console.restore(&start);
            let found = candidates_among(rom, forks(&mut trial, player), &screen);
            if !found.is_empty() {
                return found;
            }
        }
    }
    Vec::new()
}

fn candidates_among(rom: &Rom, forks: Vec<Fork>, screen: &Screen) -> Vec<Candidate> {
    let scratch = || Trial::blank(rom).console;
    let forks = forks.into_par_iter();
    let mut slices: Vec<Slice> = forks
        .map_init(scratch, |console, fork| Slice::of(fork, console))
        .collect();
    keep_shortest(&mut slices);

    let of_slice = |console: &mut Console, slice: &Slice| {
        let mut found = slice.candidates(console, screen, CellSize::TwoTiles, &slice.decoding());
        // Small cells take four times as long, so they are tried only for the answers that may be right.
        let is_promising = |&index: &usize| {
            let mut there = found.iter().filter(|it| it.map.at == slice.steps[index].site);
            there.any(|it| (0.3..0.97).contains(&it.fit))
        };
        let promising: Vec<usize> = (0..slice.steps.len()).filter(is_promising).take(MOST_REFINED).collect();
        found.retain(|it| it.fits);
        if !promising.is_empty() {
            let mut finer = slice.candidates(console, screen, CellSize::OneTile, &promising);
            let is_no_gain = |fine: &Candidate| {
                found
                    .iter()
                    .any(|it| it.has_answer_of(fine) && it.worth * 1.1 > fine.worth)
            };
            finer.retain(|fine| fine.fits && !is_no_gain(fine));
            found.extend(finer);
        }
        found
    };
    slices.par_iter().map_init(scratch, of_slice).flatten().collect()
}
