//! Finds the places where two objects' positions are compared, on one axis and soon after on the other.

use std::collections::{BTreeMap, HashSet, VecDeque};

use anyhow::Result;
use hitscope_core::{Console, Mnemonic, Mode, Snapshot, Stop};
use hitscope_runtime::{Progress, Replay};

use crate::machine::{CELLS, Flow, Site, Step, address_of};
use crate::symbolic::Place;
use crate::taint::{Reach, Shadow, Taint};

/// The most instructions between a test's two axes, and before its first comparison.
const REACH: usize = 200;
const SAMPLES: usize = 10;
const MOST_CANDIDATES: usize = 64;
const MOST_COMPARISONS: usize = 1 << 21;

/// One object's position less another's.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub cycle: u64,
    pub site: Site,
    pub axis: usize,
    pub cells: [usize; 2],
    pub upload: usize,
    count: u64,
    difference: i8,
}

/// A test that compared both axes.
#[derive(Clone)]
struct Moment {
    frame: u64,
    /// Where it could be hooked: at the start of its straight-line code, or as late as possible.
    entries: [u64; 2],
    first: Comparison,
    /// By object, then axis.
    cells: [[usize; 2]; 2],
    differences: [i8; 2],
}

pub struct Candidate {
    pub site: Site,
    pub seen: u64,
    moments: Vec<Moment>,
}

/// The left, top, right and bottom of an object's sprites.
pub type Extent = [i32; 4];

#[derive(Default)]
pub struct Survey {
    pub candidates: Vec<Candidate>,
    pub comparisons: Vec<Comparison>,
    /// For each upload, the sprites of each axis and position cell.
    pub uploads: Vec<Vec<((usize, usize), Extent)>>,
    /// For each cell, a bit for each axis on which it has placed a sprite.
    axes: Vec<u8>,
    reach: Reach,
    pub tile_lookups: BTreeMap<Site, u64>,
}

/// The console at a test's entry.
pub struct Sample {
    pub state: Snapshot,
    pub first: Comparison,
    /// By object and axis, the bytes that hold its position and the sign with which they do.
    pub holders: [[Vec<(Place, i32)>; 2]; 2],
    pub differences: [i8; 2],
}

struct Past {
    cycle: u64,
    pc: u16,
    depth: i32,
    jumps: bool,
}

struct Surveyor {
    survey: Survey,
    taint: Taint,
    /// The x and y cells that have placed one sprite.
    objects: HashSet<[usize; 2]>,
    past: VecDeque<Past>,
    count: u64,
    depth: i32,
    /// The first of the latest comparisons of the same two cells.
    opening: Option<Comparison>,
    found: BTreeMap<(Site, u16), Candidate>,
}

/// Runs one instruction, shown first to `before` unless an interrupt comes instead. Returns whether the frame ended.
fn step(console: &mut Console, before: impl FnOnce(&Console, &Step)) -> bool {
    if !console.interrupt_pending() {
        before(console, &Step::next(console));
    }
    console.step().contains(Stop::FRAME)
}

fn starts_upload(step: &Step) -> Option<u8> {
    if let (Flow::Store(register), Some(0x4014)) = (step.flow, step.address) {
        Some(step.register(register))
    } else {
        None
    }
}

impl Surveyor {
    fn see(&mut self, console: &Console, step: &Step) {
        self.count += 1;
        if self.past.len() == REACH * 2 {
            self.past.pop_front();
        }
        let jumps = step.instruction.mode == Mode::Relative
            || matches!(step.instruction.mnemonic, Mnemonic::Jmp | Mnemonic::Rti);
        self.past.push_back(Past { cycle: console.cycle(), pc: step.registers.pc, depth: self.depth, jumps });
        self.depth += step.depth_change();
        if let Some(page) = starts_upload(step) {
            self.see_upload(console, page);
        }
        if matches!(step.flow, Flow::Load(_)) && step.index.is_some() {
            let address = self.taint.of_address(step);
            if self
                .position(address, 0, true)
                .zip(self.position(address, 1, true))
                .is_some_and(|(x, y)| x != y && self.objects.contains(&[x, y]))
            {
                *self.survey.tile_lookups.entry(Site::at(console, step.registers.pc)).or_default() += 1;
            }
        }
        let Some((shadow, value)) = self.taint.follow(step, console) else { return };
        for axis in 0..2 {
            if let Some(cells) = self.position(shadow, axis, true).zip(self.position(shadow, axis, false)) {
                let (cycle, site, upload) =
                    (console.cycle(), Site::at(console, step.registers.pc), self.survey.uploads.len());
                return self.see_comparison(
                    console,
                    Comparison {
                        cycle,
                        site,
                        axis,
                        cells: cells.into(),
                        upload,
                        count: self.count,
                        difference: value as i8,
                    },
                );
            }
        }
    }

    fn position(&self, shadow: Shadow, axis: usize, added: bool) -> Option<usize> {
        shadow
            .terms()
            .find(|&(cell, sign)| sign == added && self.survey.axes[cell] >> axis & 1 != 0)
            .map(|(cell, _)| cell)
    }

    fn see_upload(&mut self, console: &Console, page: u8) {
        let (mut extents, height) = (BTreeMap::<_, Extent>::new(), i32::from(console.sprite(0).height));
        for first in
            (0..64).map(|sprite| u16::from(page) << 8 | sprite << 2).filter(|&first| console.peek(first) < 0xEF)
        {
            let (x, y) = (i32::from(console.peek(first + 3)), i32::from(console.peek(first)) + 1);
            let [xs, ys] = [first + 3, first]
                .map(|address| self.taint.at(Some(address)).terms().filter(|term| term.1).map(|term| term.0));
            let ys: Vec<usize> = ys.collect();
            for (axis, cell) in xs.map(|cell| (0, cell)).chain(ys.iter().map(|&cell| (1, cell))) {
                self.survey.axes[cell] |= 1 << axis;
                let extent = extents.entry((axis, cell)).or_insert([x, y, x, y]);
                *extent = [extent[0].min(x), extent[1].min(y), extent[2].max(x + 8), extent[3].max(y + height)];
                self.objects.extend(ys.iter().filter(|_| axis == 0).map(|&y_cell| [cell, y_cell]));
            }
        }
        self.survey.uploads.push(extents.into_iter().collect());
        self.taint.restart_after_upload(&self.survey.axes, self.survey.reach);
    }

    fn see_comparison(&mut self, console: &Console, second: Comparison) {
        let opening = self.opening.filter(|first| second.count - first.count < REACH as u64);
        let same_pair = |first: &Comparison| {
            first.axis == second.axis && first.cells.iter().all(|cell| second.cells.contains(cell))
        };
        if opening
            .is_some_and(|first| same_pair(&first) && (first.site != second.site || second.count - first.count < 60))
        {
            return;
        }
        self.opening = Some(second);
        if self.survey.comparisons.len() < MOST_COMPARISONS {
            self.survey.comparisons.push(second);
        }
        let Some(first) = opening.filter(|first| first.axis != second.axis) else { return };
        let paired = [false, true].into_iter().find_map(|swapped| {
            let cells = [0, 1].map(|object| {
                let both = [first.cells[object], second.cells[object ^ usize::from(swapped)]];
                if first.axis == 0 { both } else { [both[1], both[0]] }
            });
            cells.iter().all(|object| self.objects.contains(object)).then_some((cells, swapped))
        });
        let Some((cells, swapped)) = paired else { return };
        let mut differences = [first.difference; 2];
        differences[second.axis] = if swapped { second.difference.wrapping_neg() } else { second.difference };

        // The test lives in the innermost subroutine that holds both comparisons; compiled code makes them in helpers.
        let start = self.past.len() - 1 - (second.count - first.count) as usize;
        let level = self.past.range(start..).map(|past| past.depth).min().unwrap_or(0);
        let own = || {
            (start.saturating_sub(REACH)..=start)
                .rev()
                .take_while(|&at| self.past[at].depth >= level)
                .filter(|&at| self.past[at].depth == level)
        };
        let Some(late) = own().next() else { return };
        let early = own().take_while(|&at| at == late || !self.past[at].jumps).last().unwrap_or(late);
        let moment = Moment {
            frame: console.frame(),
            entries: [early, late].map(|at| self.past[at].cycle),
            first,
            cells,
            differences,
        };
        let site = Site::at(console, self.past[late].pc);
        let candidate = self.found.entry((site, self.past[early].pc)).or_insert_with(|| Candidate {
            site,
            seen: 0,
            moments: Vec::new(),
        });
        candidate.seen += 1;
        keep_if_useful(&mut candidate.moments, moment);
    }
}

/// The nearest encounters serve best, from different moments.
fn keep_if_useful(moments: &mut Vec<Moment>, moment: Moment) {
    let distance = |moment: &Moment| moment.differences.iter().map(|&difference| i32::from(difference).abs()).max();
    moments.push(moment);
    moments.sort_by_key(distance);
    let mut stretches = HashSet::new();
    moments.retain(|moment| stretches.insert((moment.frame / 8, moment.cells)));
    moments.truncate(SAMPLES);
}

pub fn survey(replay: &Replay, reach: Reach, progress: &Progress) -> Result<Survey> {
    let mut surveyor = Surveyor {
        survey: Survey { axes: vec![0; CELLS], reach, ..Survey::default() },
        taint: Taint::new(),
        objects: HashSet::new(),
        past: VecDeque::new(),
        count: 0,
        depth: 0,
        opening: None,
        found: BTreeMap::new(),
    };
    let mut console = replay.console();
    for _ in replay.frames() {
        replay.begin_frame(&mut console);
        while !step(&mut console, |console, step| surveyor.see(console, step)) {}
        progress.tick()?;
    }
    let mut survey = surveyor.survey;
    survey.candidates = surveyor.found.into_values().collect();
    survey.candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.seen));
    survey.candidates.truncate(MOST_CANDIDATES);
    Ok(survey)
}

/// Plays again, and stops at each candidate's moments: the samples for its early entry, and for its late one.
pub fn capture(replay: &Replay, survey: &Survey, progress: &Progress) -> Result<Vec<[Vec<Sample>; 2]>> {
    let mut wanted = BTreeMap::<u64, Vec<_>>::new();
    let mut frames = HashSet::new();
    for (index, candidate) in survey.candidates.iter().enumerate() {
        for moment in &candidate.moments {
            frames.extend(moment.frame.saturating_sub(4)..=moment.frame);
            (0..2).for_each(|entry| wanted.entry(moment.entries[entry]).or_default().push((index, entry, moment)));
        }
    }
    let mut samples: Vec<[Vec<Sample>; 2]> = survey.candidates.iter().map(|_| Default::default()).collect();
    let (mut console, mut taint) = (replay.console(), Taint::new());
    for frame in replay.frames() {
        replay.begin_frame(&mut console);
        progress.tick()?;
        if !frames.contains(&frame) {
            console.run_frame();
            taint.restart();
            continue;
        }
        loop {
            for &(index, entry, moment) in
                wanted.get(&console.cycle()).into_iter().flatten().filter(|wanted| wanted.2.frame.abs_diff(frame) <= 1)
            {
                let registers = (0..3).map(|register| (Place::Register(register), taint.registers[register]));
                let shadows: Vec<_> =
                    registers.chain((0..CELLS).map(|cell| (Place::Ram(address_of(cell)), taint.cell(cell)))).collect();
                let holders = moment.cells.map(|object| {
                    object.map(|cell| {
                        shadows
                            .iter()
                            .map(|(place, shadow)| (*place, shadow.sign_of(cell)))
                            .filter(|holder| holder.1 != 0)
                            .collect()
                    })
                });
                samples[index][entry].push(Sample {
                    state: console.snapshot(),
                    first: moment.first,
                    holders,
                    differences: moment.differences,
                });
            }
            let follow = |console: &Console, step: &Step| {
                starts_upload(step).inspect(|_| taint.restart_after_upload(&survey.axes, survey.reach));
                taint.follow(step, console);
            };
            if step(&mut console, follow) {
                break;
            }
        }
    }
    Ok(samples)
}
