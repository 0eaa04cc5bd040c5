//! Plays again, and keeps the console as it was at the moments that the survey chose.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use hitscope_core::{Console, Snapshot};
use hitscope_session::{Progress, Replay};

use crate::routines::machine::{Site, Step, address_of, cells_in_use};
use crate::routines::shadow;
use crate::routines::survey::taint::{Reach, Taint};
use crate::routines::survey::{Comparison, Moment, Survey};
use crate::routines::symbolic::Place;

/// The frames that are followed before a moment, so that the shadows are as the survey had them.
fn run_up(reach: Reach) -> u64 {
    match reach {
        Reach::OneFrame => 1,
        Reach::AcrossFrames => 4,
    }
}

/// The console at a test's entry.
pub struct Sample {
    pub state: Arc<Snapshot>,
    pub first: Comparison,
    /// By object and axis, the bytes that hold its position and the sign with which they do.
    pub holders: [[Vec<(Place, i32)>; 2]; 2],
    pub differences: [Option<i8>; 2],
    pub axis_cycles: u64,
    /// If not zero, the holders are the low bytes of words in which this many bits are fractions of a pixel.
    pub fraction_bits: u8,
}

/// A place where a candidate could be hooked.
pub struct Entry {
    site: Site,
    /// It is the last point before the comparison.
    pub is_late: bool,
    pub samples: Vec<Sample>,
}

/// The moment with its positions taken as bytes and, if they may be, as fixed-point words.
fn samples(console: &Console, state: &Arc<Snapshot>, taint: &Taint, survey: &Survey, moment: &Moment) -> Vec<Sample> {
    let Moment {
        first,
        second_cells,
        differences,
        axis_cycles,
        ..
    } = *moment;
    let cells = [0, 1].map(|object| {
        let Some(own) = first.cells[object].map(usize::from) else {
            return Default::default();
        };
        let others =
            second_cells[object].map_or_else(|| survey.positions.partners(first.axis, own), |cell| vec![cell.into()]);
        let mut cells = [vec![own], others];
        cells.rotate_left(first.axis);
        cells
    });
    let holders_of = |cells: &Vec<usize>| {
        let registers = (0..3).map(|register| (Place::Register(register), taint.registers[register]));
        let shadows =
            registers.chain(cells_in_use(console).map(|cell| (Place::Ram(address_of(cell)), taint.cell(cell))));
        shadows
            .filter_map(|(place, shadow)| Some((place, cells.iter().find_map(|&cell| shadow.sign_of(cell))?)))
            .collect()
    };
    let holders = cells.each_ref().map(|object| object.each_ref().map(holders_of));
    let bytes = Sample {
        state: state.clone(),
        first,
        holders,
        differences,
        axis_cycles,
        fraction_bits: 0,
    };
    let fraction_bits = first
        .cells
        .iter()
        .flatten()
        .find_map(|&cell| survey.positions.fraction_bits(cell.into()));
    let words = fraction_bits.map(|fraction_bits| {
        let word = |cells: &Vec<usize>| {
            cells
                .iter()
                .take(1)
                .map(|&cell| (Place::Ram(address_of(cell)), 1))
                .collect()
        };
        let holders = cells.each_ref().map(|object| object.each_ref().map(word));
        Sample {
            state: bytes.state.clone(),
            first,
            holders,
            differences: [None; 2],
            axis_cycles,
            fraction_bits,
        }
    });
    [bytes].into_iter().chain(words).collect()
}

/// Each candidate's entries, with their samples nearest first.
pub fn capture(replay: &Replay, survey: &Survey, progress: &Progress) -> Result<Vec<Vec<Entry>>> {
    let (mut wanted, mut frames) = (BTreeMap::<u64, Vec<_>>::new(), HashSet::new());
    for (index, candidate) in survey.candidates.iter().enumerate() {
        for (rank, moment) in candidate.moments.iter().enumerate() {
            frames.extend(moment.frame.saturating_sub(run_up(survey.reach))..=moment.frame);
            for (past, is_late) in survey.entries(moment) {
                wanted
                    .entry(past.cycle)
                    .or_default()
                    .push((index, rank, past.site, is_late, moment));
            }
        }
    }
    let mut console = replay.console();
    let mut taint = Taint::new();
    let mut taken = Vec::new();
    for frame in replay.frames() {
        replay.begin_frame(&mut console);
        progress.tick()?;
        if !frames.contains(&frame) {
            console.run_frame();
            taint.restart();
            continue;
        }
        loop {
            // Many candidates share a moment, and so one copy of the console.
            let mut state = None;
            let due = wanted.get(&console.cycle()).into_iter().flatten();
            for &(index, rank, site, is_late, moment) in due.filter(|wanted| wanted.4.frame.abs_diff(frame) <= 1) {
                let state = state.get_or_insert_with(|| Arc::new(console.snapshot()));
                let samples = samples(&console, state, &taint, survey, moment).into_iter();
                taken.extend(samples.map(|sample| (index, rank, site, is_late, sample)));
            }
            let follow = |console: &Console, step: &Step| {
                if step.uploaded_page().is_some() {
                    taint.restart_after_upload(&survey.positions, survey.reach);
                    taint.link(&survey.leaders);
                }
                shadow::follow(&mut taint, step, console);
            };
            if Step::run(&mut console, follow) {
                break;
            }
        }
    }
    taken.sort_by_key(|(_, rank, _, is_late, sample)| (sample.fraction_bits, !is_late, *rank));
    let mut all: Vec<Vec<Entry>> = survey.candidates.iter().map(|_| Vec::new()).collect();
    for (index, _, site, is_late, sample) in taken {
        match all[index]
            .iter_mut()
            .find(|entry| entry.site == site && entry.samples[0].fraction_bits == sample.fraction_bits)
        {
            Some(entry) => entry.samples.push(sample),
            None => all[index].push(Entry {
                site,
                is_late,
                samples: vec![sample],
            }),
        }
    }
    Ok(all)
}
