//! A test fixes only how far apart two boxes are. Where they are on screen, and whose they are, comes from the sprites.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hitscope_core::{Stop, Watch};
use hitscope_runtime::{Progress, Replay};

use crate::machine::{CELLS, Site, address_of};
use crate::model::{Model, Spans};
use crate::survey::{Extent, Survey};
use crate::symbolic::Place;

const MOST_CALLS_KEPT: usize = 400;
const LARGEST_OBJECT: i32 = 80;
/// How far, in pixels, a box's middle may be from where it usually is among its sprites.
const TOLERANCE: i32 = 6;
const LEAST_ON_SPRITES: f64 = 0.5;

struct Call {
    /// By axis and object: start and size.
    spans: [[[i32; 2]; 2]; 2],
    cells: [usize; 2],
    sprites: [Option<Extent>; 2],
    /// A, X, Y, then every RAM cell.
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Observations {
    pub calls: u64,
    kept: Vec<Call>,
    /// One call in two to this power is kept.
    thinning: u32,
}

/// How a pair's total size is shared.
#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    /// The code keeps each object's size.
    Own,
    /// The first object gets this many pixels of a fixed total.
    Fixed(i32),
    /// The positions are middles, and the first object gets this many sixteenths.
    Centred(i32),
}

pub struct AxisPlacement {
    pub split: Split,
    pub camera: Option<(u16, i32)>,
    pub offset: i32,
}

pub struct Placement {
    pub axes: [AxisPlacement; 2],
    /// The object that is on screen more often. The other is placed relative to it.
    pub anchor: usize,
    pub ids: [Option<Place>; 2],
    pub kinds: [&'static str; 2],
    pub on_sprites: f64,
}

fn place_of(byte: usize) -> Place {
    byte.checked_sub(3).map_or(Place::Register(byte), |cell| Place::Ram(address_of(cell)))
}

/// Plays again, counting each routine's calls and keeping an even spread of them.
pub fn observe(replay: &Replay, survey: &Survey, models: &[Model], progress: &Progress) -> Result<Vec<Observations>> {
    let mut all: Vec<Observations> = models.iter().map(|_| Observations::default()).collect();
    let mut console = replay.console();
    models.iter().for_each(|model| console.watch(model.entry.pc..=model.entry.pc, Watch::EXEC));
    for _ in replay.frames() {
        replay.begin_frame(&mut console);
        while !console.run().contains(Stop::FRAME) {
            let (cpu, cycle) = (console.registers(), console.cycle());
            for (model, seen) in
                models.iter().zip(&mut all).filter(|(model, _)| model.entry == Site::at(&console, cpu.pc))
            {
                seen.calls += 1;
                let following =
                    &survey.comparisons[survey.comparisons.partition_point(|comparison| comparison.cycle < cycle)..];
                let own = following
                    .iter()
                    .take_while(|comparison| comparison.cycle < cycle + 1000)
                    .find(|comparison| comparison.site == model.first.site);
                // Scattered, so that no slot of a loop is always skipped.
                let chosen = (seen.calls.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32).trailing_zeros() >= seen.thinning;
                let Some((own, upload)) =
                    own.filter(|_| chosen).and_then(|own| Some((own, survey.uploads.get(own.upload)?)))
                else {
                    continue;
                };
                let small = |extent: &Extent| {
                    extent[2] - extent[0] <= LARGEST_OBJECT && extent[3] - extent[1] <= LARGEST_OBJECT
                };
                seen.kept.push(Call {
                    spans: [0, 1].map(|axis| model.spans(axis, &console)),
                    cells: own.cells,
                    sprites: own.cells.map(|cell| {
                        upload.iter().find(|(key, _)| *key == (own.axis, cell)).map(|(_, extent)| *extent).filter(small)
                    }),
                    bytes: [cpu.a, cpu.x, cpu.y]
                        .into_iter()
                        .chain((0..CELLS).map(|cell| console.peek(address_of(cell))))
                        .collect(),
                });
                if seen.kept.len() == MOST_CALLS_KEPT {
                    seen.kept = std::mem::take(&mut seen.kept).into_iter().step_by(2).collect();
                    seen.thinning += 1;
                }
            }
        }
        progress.tick()?;
    }
    Ok(all)
}

fn median(mut values: Vec<i32>) -> Option<i32> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

impl Split {
    fn choose(spans: &Spans, calls: &[Call], axis: usize) -> Self {
        let [a, b] = [0, 1].map(|object| {
            median(
                calls
                    .iter()
                    .filter_map(|call| call.sprites[object])
                    .map(|extent| extent[axis + 2] - extent[axis])
                    .collect(),
            )
            .unwrap_or(8)
        });
        match &spans.sizes {
            [first, second] if first.terms.keys().any(|atom| second.terms.get(atom) == first.terms.get(atom)) => {
                Self::Centred((16 * a / (a + b)).clamp(1, 15))
            }
            [first, second] if first.terms.is_empty() && second.terms.is_empty() => {
                Self::Fixed(((first.constant + second.constant) * a / (a + b)).max(1))
            }
            _ => Self::Own,
        }
    }

    /// The same gaps, shared out anew. The script does the same.
    fn apply(self, [[a, a_size], [b, b_size]]: [[i32; 2]; 2]) -> [[i32; 2]; 2] {
        let (size, back) = match self {
            Self::Own => (a_size, 0),
            Self::Fixed(size) => (size, 0),
            Self::Centred(share) => ((a_size + b_size) * share / 16, (a_size + b_size) * share / 32),
        };
        [[a - back, size], [b - back + size - a_size, a_size + b_size - size]]
    }
}

/// Tries no camera, then each RAM byte as one, and returns the placement that puts most boxes on their sprites.
fn place_axis(spans: &Spans, calls: &[Call], axis: usize) -> (AxisPlacement, f64) {
    let split = Split::choose(spans, calls, axis);
    let errors: Vec<(i32, &Call)> = (calls.iter().flat_map(|call| [(0, call), (1, call)]))
        .filter_map(|(object, call)| {
            let ([start, size], extent) = (split.apply(call.spans[axis])[object], call.sprites[object]?);
            Some(((extent[axis] + extent[axis + 2]) / 2 - start - size / 2, call))
        })
        .collect();
    let fit = |camera: Option<(usize, i32)>| {
        let mut counts = [0; 256];
        errors.iter().for_each(|(error, call)| {
            counts[((error - camera.map_or(0, |(byte, sign)| sign * i32::from(call.bytes[byte]))) & 0xFF) as usize] += 1
        });
        let near =
            |offset: i32, reach: i32| (-reach..=reach).map(|by| counts[((offset + by) & 0xFF) as usize]).sum::<usize>();
        let offset = (-128..128)
            .filter(|&offset| near(offset, 0) > 0)
            .max_by_key(|&offset| near(offset, TOLERANCE) + near(offset, 1))
            .unwrap_or(0);
        (near(offset, TOLERANCE), near(offset, 1), near(0, TOLERANCE + 2), offset, camera)
    };
    let plain = fit(None);
    let varying = (3..3 + CELLS).filter(|&byte| calls.iter().any(|call| call.bytes[byte] != calls[0].bytes[byte]));
    let scrolled = varying
        .flat_map(|byte| [1, -1].map(|sign| fit(Some((byte, sign)))))
        .max_by_key(|fit| (fit.0 * 2 + fit.1 + fit.2, std::cmp::Reverse(fit.4)));
    let (count, _, unmoved, offset, camera) = scrolled
        .filter(|scrolled| scrolled.0 > plain.0 + (errors.len() / 50).max((errors.len() - plain.0) / 2))
        .unwrap_or(plain);
    // Boxes of their own that already sit on their sprites are where the game means them.
    let offset = if split == Split::Own && unmoved * 10 >= count * 8 { 0 } else { offset };
    (
        AxisPlacement { split, camera: camera.map(|(byte, sign)| (address_of(byte - 3), sign)), offset },
        count as f64 / errors.len().max(1) as f64,
    )
}

/// The register or RAM byte that best tells an object's slots apart.
fn identity(calls: &[Call], object: usize) -> Option<Place> {
    let consistent = |byte: usize| {
        let (mut by_cell, mut by_value) = (BTreeMap::new(), BTreeMap::new());
        let agrees = |call: &&Call| {
            *by_cell.entry(call.cells[object]).or_insert(call.bytes[byte]) == call.bytes[byte]
                && *by_value.entry(call.bytes[byte]).or_insert(call.cells[object]) == call.cells[object]
        };
        calls.iter().filter(agrees).count()
    };
    (0..3 + 0x800)
        .rev()
        .map(|byte| (consistent(byte), byte))
        .max_by_key(|(count, _)| *count)
        .filter(|(count, _)| count * 10 >= calls.len() * 6)
        .map(|(_, byte)| place_of(byte))
}

pub fn place(model: &Model, seen: &Observations) -> Option<Placement> {
    let calls = &seen.kept;
    let [(x, x_fit), (y, y_fit)] = [0, 1].map(|axis| place_axis(&model.axes[axis], calls, axis));
    let slots = [0, 1].map(|object| calls.iter().map(|call| call.cells[object]).collect::<BTreeSet<_>>().len());
    let visible = [0, 1].map(|object| calls.iter().filter(|call| call.sprites[object].is_some()).count());
    // The player is one object in most of its side's calls.
    let commonest = [0, 1].map(|object| {
        calls
            .iter()
            .map(|call| calls.iter().filter(|other| other.cells[object] == call.cells[object]).count())
            .max()
            .unwrap_or(0)
    });
    let ours = if commonest[0].max(commonest[1]) * 10 >= calls.len() * 7 { "player" } else { "friend" };
    let kinds = if commonest[0] >= commonest[1] { [ours, "enemy"] } else { ["enemy", ours] };
    let ids = [0, 1].map(|object| if slots[object] > 1 { identity(calls, object) } else { None });
    let on_sprites = x_fit.min(y_fit);
    let is_sane = |call: &&Call| {
        [&x, &y]
            .iter()
            .zip(call.spans)
            .flat_map(|(axis, spans)| axis.split.apply(spans))
            .all(|[_, size]| (0..=2 * LARGEST_OBJECT).contains(&size))
    };
    (on_sprites >= LEAST_ON_SPRITES && calls.iter().filter(is_sane).count() * 10 >= calls.len() * 9)
        .then_some(Placement { axes: [x, y], anchor: usize::from(visible[1] > visible[0]), ids, kinds, on_sprites })
}
