//! Which instructions run when the subject is at a place.

use std::collections::BTreeMap;

use anyhow::Result;
use hitscope_collide::Rect;
use hitscope_core::{Buttons, Stop, Watch};
use hitscope_session::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{PITCH, Probe};
use crate::trial::Trial;

/// A test may run only on every fourth frame.
pub(super) const FRAMES: u8 = 4;

/// An instruction, and the frame of a trial in which it ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sign {
    pub frame: u8,
    pub pc: u16,
    pub prg: Option<u32>,
}

/// Signs that show at exactly the same places of the grid.
pub(super) struct SignClass {
    /// The first of them to run.
    pub sign: Sign,
    /// By index in the grid.
    pub places: Vec<usize>,
}

pub(super) struct Grid {
    pub columns: usize,
    pub places: Vec<[i32; 2]>,
    pub classes: Vec<SignClass>,
}

pub(super) struct SignReader<'a> {
    probe: &'a Probe,
    /// By CPU address: whether code ran there at every place that was sampled. All else is watched for.
    is_common: Vec<bool>,
}

/// The grid's lines take in the area's last pixel too.
fn lines(start: i32, size: i32) -> Vec<i32> {
    let mut lines: Vec<i32> = (start..start + size).step_by(PITCH as usize).collect();
    lines.push(start + size - 1);
    lines.dedup();
    lines
}

impl<'a> SignReader<'a> {
    pub fn new(probe: &'a Probe, area: Rect) -> Self {
        let mut reader = Self {
            probe,
            is_common: vec![false; 0x10000],
        };
        let scattered = (0..24).map(|nth| [area.x + nth * 89 % area.w, area.y + nth * 53 % area.h]);
        let samples: Vec<[i32; 2]> = scattered.chain([probe.home_place()]).collect();
        let read = |trial: &mut Trial, &place: &[i32; 2]| reader.read(trial, place, FRAMES);
        let runs: Vec<Vec<Sign>> = samples.par_iter().map_init(|| reader.trial(), read).collect();
        let mut counts = vec![0; 0x10000];
        for signs in runs {
            let mut addresses: Vec<u16> = signs.iter().map(|sign| sign.pc).collect();
            addresses.sort_unstable();
            addresses.dedup();
            for address in addresses {
                counts[usize::from(address)] += 1;
            }
        }
        reader.is_common = counts.into_iter().map(|count| count == samples.len()).collect();
        reader
    }

    fn trial(&self) -> Trial<'static> {
        self.trial_for((0..=u16::MAX).filter(|&address| !self.is_common[usize::from(address)]))
    }

    /// A trial on which only the code at these addresses is seen.
    pub fn trial_for(&self, addresses: impl Iterator<Item = u16>) -> Trial<'static> {
        let mut trial = Trial::blank(&self.probe.rom);
        for address in addresses {
            trial.console.watch(address..=address, Watch::EXEC);
        }
        trial
    }

    /// Holds the subject at a place for some frames. Returns the signs in the order in which they first showed.
    pub fn read(&self, trial: &mut Trial, place: [i32; 2], frames: u8) -> Vec<Sign> {
        let probe = self.probe;
        trial.console.restore(&probe.state);
        trial.hold(Buttons::empty());
        let mut signs = Vec::new();
        let mut is_seen = [0_u64; 0x10000 / 64];
        for frame in 0..frames {
            probe
                .subject
                .put(&mut trial.console, probe.home, probe.offset_to(place));
            is_seen.fill(0);
            while !trial.console.run().contains(Stop::FRAME) {
                let pc = trial.console.registers().pc;
                let word = &mut is_seen[usize::from(pc) / 64];
                if *word >> (pc % 64) & 1 == 0 {
                    *word |= 1 << (pc % 64);
                    signs.push(Sign {
                        frame,
                        pc,
                        prg: trial.console.prg_offset(pc).map(|offset| offset.0),
                    });
                }
            }
        }
        signs
    }

    pub fn read_grid(&self, area: Rect, progress: &Progress) -> Result<Grid> {
        let columns = lines(area.x, area.w);
        let rows = lines(area.y, area.h);
        let places: Vec<[i32; 2]> = rows
            .iter()
            .flat_map(|&y| columns.iter().map(move |&x| [x, y]))
            .collect();
        progress.add_work(3 * places.len() as u64);
        let read = |trial: &mut Trial, &place: &[i32; 2]| progress.tick().map(|()| self.read(trial, place, FRAMES));
        let runs: Vec<Vec<Sign>> = places
            .par_iter()
            .map_init(|| self.trial(), read)
            .collect::<Result<_>>()?;
        Ok(Grid {
            columns: columns.len(),
            classes: classes(&runs, columns.len()),
            places,
        })
    }
}

/// The points of a grid that lie beside one, or at its corners, and itself.
fn points_around(point: usize, columns: usize, count: usize) -> impl Iterator<Item = usize> {
    let (row, column) = (point / columns, point % columns);
    let rows = row.saturating_sub(1)..(row + 2).min(count / columns);
    let across = column.saturating_sub(1)..(column + 2).min(columns);
    rows.flat_map(move |row| across.clone().map(move |column| row * columns + column))
}

impl Grid {
    /// The points that are near a pixel of the grid's area.
    pub fn points_near(&self, [x, y]: [i32; 2]) -> impl Iterator<Item = usize> {
        let [left, top] = self.places[0];
        let point = ((y - top) / PITCH) as usize * self.columns + ((x - left) / PITCH) as usize;
        points_around(point, self.columns, self.places.len())
    }
}

/// Where an instruction ran in one frame of the trials.
struct Showing {
    sign: Sign,
    /// How early in its first run it came.
    order: usize,
    places: Vec<usize>,
}

/// Takes one connected patch out of the places that are marked.
fn take_patch(first: usize, is_marked: &mut [bool], columns: usize) -> Vec<usize> {
    let mut patch = Vec::new();
    let mut waiting = vec![first];
    while let Some(place) = waiting.pop() {
        if std::mem::take(&mut is_marked[place]) {
            patch.push(place);
            waiting.extend(points_around(place, columns, is_marked.len()));
        }
    }
    patch
}

/// Drops the patches that lie mostly on the earlier places: they are of the same objects, which have moved on.
fn drop_known_patches(places: &mut Vec<usize>, is_earlier: &[bool], columns: usize) {
    let mut is_marked = vec![false; is_earlier.len()];
    for &place in places.iter() {
        is_marked[place] = true;
    }
    for first in std::mem::take(places) {
        let patch = take_patch(first, &mut is_marked, columns);
        let known = patch.iter().filter(|&&place| is_earlier[place]).count();
        if known * 2 < patch.len() {
            places.extend(patch);
        }
    }
    places.sort_unstable();
}

/// A game may test some of its objects in one frame and the rest in the next, so every frame can add places.
fn showings(runs: &[Vec<Sign>], columns: usize) -> Vec<Showing> {
    let mut by_sign = FxHashMap::<Sign, Showing>::default();
    for (place, signs) in runs.iter().enumerate() {
        for (order, &sign) in signs.iter().enumerate() {
            let fresh = || Showing {
                sign,
                order,
                places: Vec::new(),
            };
            by_sign.entry(sign).or_insert_with(fresh).places.push(place);
        }
    }
    let mut all: Vec<Showing> = by_sign.into_values().collect();
    all.sort_by_key(|showing| (showing.sign.prg, showing.sign.pc, showing.sign.frame));
    let is_same_code = |one: &Showing, other: &Showing| (one.sign.prg, one.sign.pc) == (other.sign.prg, other.sign.pc);
    for frames in all.chunk_by_mut(is_same_code) {
        let mut is_earlier = vec![false; runs.len()];
        for showing in frames {
            let shown = showing.places.clone();
            drop_known_patches(&mut showing.places, &is_earlier, columns);
            for place in shown {
                is_earlier[place] = true;
            }
        }
    }
    all
}

fn classes(runs: &[Vec<Sign>], columns: usize) -> Vec<SignClass> {
    let mut firsts = BTreeMap::<Vec<usize>, (usize, Sign)>::new();
    let tells_places_apart = |showing: &Showing| (1..runs.len()).contains(&showing.places.len());
    for showing in showings(runs, columns).into_iter().filter(tells_places_apart) {
        let first = firsts.entry(showing.places).or_insert((showing.order, showing.sign));
        *first = (*first).min((showing.order, showing.sign));
    }
    firsts
        .into_iter()
        .map(|(places, (_, sign))| SignClass { sign, places })
        .collect()
}
