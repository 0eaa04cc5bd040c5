//! A test fixes only how far apart two shapes are. Where they are on screen, and whose they are, comes from the sprites.

use std::collections::BTreeMap;

use crate::routines::camera::{self, Fit};
use crate::routines::model::{Extent, Model, Outline};
use crate::routines::observe::{Call, Observations};
use crate::routines::region::Sides;
use crate::routines::scrolling::Cameras;
use crate::routines::steering::Steering;
use crate::routines::survey::positions::{LARGEST_OBJECT, Positions};
use crate::routines::symbolic::{Place, Source};

/// The share of a routine's shapes that must sit on their sprites.
const LEAST_ON_SPRITES: f64 = 0.5;
/// How far, in pixels, a box's middle may be from where it usually is among its sprites.
const SPRITE_TOLERANCE: i32 = 6;
/// Of a grid: the sizes of its cells, and the most cells that two objects span between them.
const CELL_SIZES: [i32; 2] = [8, 16];
const MOST_CELLS: i32 = 4;

/// How a pair's total size is shared.
#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    /// The code keeps each object's size.
    Own,
    /// The first object gets this many pixels from the second.
    Moved(i32),
    /// The positions are middles, and the first object gets this many sixteenths.
    Centred(i32),
    /// This object is a circle or a diamond, and the other a point.
    Round(usize),
}

pub struct Placement {
    pub splits: [Split; 2],
    pub fits: [Fit; 2],
    /// The player's side, which stays on screen. The other is placed relative to it.
    pub anchor: usize,
    pub ids: [Option<Place>; 2],
    pub kinds: [&'static str; 2],
    pub on_sprites: f64,
    /// The object with the wider sprites, which is drawn out through a side that the test leaves open.
    pub wider: usize,
}

fn median(values: impl Iterator<Item = i32>) -> Option<i32> {
    let mut values: Vec<i32> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// The usual size of an object's sprites.
fn drawn(calls: &[Call], object: usize, axis: usize) -> Option<i32> {
    median(
        calls
            .iter()
            .filter_map(|call| call.sprites[object])
            .map(|extent| extent.size(axis)),
    )
}

impl Split {
    fn choose(model: &Model, calls: &[Call], axis: usize) -> Self {
        let drawn = |object: usize, axis: usize| drawn(calls, object, axis);
        let [a, b] = [0, 1].map(|object| drawn(object, axis).or(drawn(1 - object, axis)).unwrap_or(8));
        let usual = [0, 1].map(|object| median(calls.iter().map(|call| call.spans[axis][object].size)).unwrap_or(1));
        let [first, second] = &model.axes[axis].sizes;
        if model.free_axis == Some(axis) {
            Self::Own
        } else if model.outline != Outline::Box {
            Self::Round(usize::from(drawn(1, 0) > drawn(0, 0)))
        } else if first
            .terms
            .keys()
            .any(|atom| second.terms.get(atom) == first.terms.get(atom))
        {
            Self::Centred((16 * a / (a + b)).clamp(1, 15))
        } else if first.terms.is_empty() && second.terms.is_empty() || usual.iter().any(|&size| size < 0) {
            let total = usual[0] + usual[1];
            let share = total * a / (a + b);
            // Beside a zone, an object is no larger than its sprites.
            let size = match [0, 1].map(|object| drawn(object, axis)) {
                [Some(_), None] => share.min(a),
                [None, Some(_)] => share.max(total - b),
                _ => share.min(2 * a),
            };
            Self::Moved(size.max(1) - usual[0])
        } else if usual.contains(&0) {
            Self::Moved(if usual[0] == 0 { 1 } else { -1 }) // A point that must lie strictly within a box.
        } else {
            Self::Own
        }
    }

    /// The same gaps, shared out anew. `describing` spells the same.
    fn apply(self, extents: [Extent; 2]) -> [Extent; 2] {
        let [first, second] = extents;
        let total = first.size + second.size;
        let (size, back) = match self {
            Self::Own => return extents,
            Self::Round(_) => return extents.map(|extent| Extent { size: 1, ..extent }),
            Self::Moved(given) => (first.size + given, 0),
            Self::Centred(share) => (total * share / 16, total * share / 32),
        };
        [
            Extent {
                start: first.start - back,
                size,
            },
            Extent {
                start: second.start - back + size - first.size,
                size: total - size,
            },
        ]
    }
}

fn fit_axis(split: Split, seen: &Observations, axis: usize, cameras: &Cameras) -> Fit {
    let calls = &seen.kept;
    let error = |object: usize, call: &Call| {
        let shape = split.apply(call.spans[axis])[object];
        Some(call.sprites[object]?.middle(axis) - shape.start - shape.size / 2)
    };
    // How far a box can be from its sprites' middle and still lie on them.
    let slack = [0, 1].map(|object| {
        let spare = |call: &Call| {
            call.sprites[object].map(|extent| extent.size(axis) - split.apply(call.spans[axis])[object].size)
        };
        median(calls.iter().filter_map(spare)).unwrap_or(0).abs() / 2 + 1
    });
    // A test of feet against a floor is off centre for both, so each takes its share of that.
    let apart = median(
        calls
            .iter()
            .filter_map(|call| Some(i32::from((error(1, call)? - error(0, call)?) as i8))),
    );
    let apart = apart
        .filter(|apart| apart.abs() <= slack[0] + slack[1] + SPRITE_TOLERANCE)
        .unwrap_or(0);
    let shares = [apart * slack[0], -apart * slack[1]].map(|share| share / (slack[0] + slack[1]));
    let errors = calls
        .iter()
        .flat_map(|call| (0..2).filter_map(move |object| Some((error(object, call)? + shares[object], call))));
    let fit = camera::fit(
        &errors.collect::<Vec<_>>(),
        SPRITE_TOLERANCE.max(slack[0].max(slack[1]).min(2 * SPRITE_TOLERANCE)),
        seen,
        &cameras.0[axis],
    );
    // Boxes of their own that already sit on their sprites are where the game means them.
    if matches!(split, Split::Own | Split::Round(_)) && fit.share_unmoved >= fit.share * 0.8 {
        fit.with_offset(0)
    } else {
        fit
    }
}

/// The index with which the test reads an object's position from a table.
fn table_index(model: &Model, object: usize) -> Option<Place> {
    let atoms = &model.atoms.0;
    model
        .axes
        .iter()
        .flat_map(|spans| spans.starts[object].terms.keys())
        .find_map(|&atom| {
            let atom = model.atoms.low_byte(atom);
            let Source::Byte(address) = &atom.source else {
                return None;
            };
            let index = &atoms[*address.terms.keys().next().filter(|_| address.terms.len() == 1)?];
            let is_in_one_place = !matches!(&index.source, Source::Byte(address) if !address.terms.is_empty());
            index
                .place
                .filter(|_| is_in_one_place && matches!(atom.place, Some(Place::Ram(_))))
        })
}

/// The register or RAM byte that best tells an object's slots apart.
fn identity(calls: &[Call], object: usize) -> Option<Place> {
    let consistent = |byte: usize| {
        let mut by_cell = BTreeMap::new();
        let mut by_value = BTreeMap::new();
        let agrees = |call: &&Call| {
            *by_cell.entry(call.cells[object]).or_insert(call.bytes[byte]) == call.bytes[byte]
                && *by_value.entry(call.bytes[byte]).or_insert(call.cells[object]) == call.cells[object]
        };
        calls.iter().filter(agrees).count()
    };
    let mut cells = calls.iter().filter_map(|call| call.cells[object]);
    cells.next().filter(|&first| cells.any(|cell| cell != first))?;
    let best = (0..Call::FIRST_CELL + 0x800)
        .rev()
        .map(|byte| (consistent(byte), byte))
        .max_by_key(|(count, _)| *count);
    best.filter(|(count, _)| count * 10 >= calls.len() * 6)
        .map(|(_, byte)| Call::place_of(byte))
}

/// The most calls in which a side is one and the same object.
fn commonest(calls: &[Call], object: usize) -> usize {
    let like = |call: &Call| {
        calls
            .iter()
            .filter(|other| other.cells[object] == call.cells[object])
            .count()
    };
    calls.iter().map(like).max().unwrap_or(0)
}

/// The player's side is in no table of objects, is moved by the controller, and is the same object in most calls.
fn our_side(calls: &[Call], steering: &Steering, has_sprites: [bool; 2], indices: [Option<Place>; 2]) -> usize {
    let rank = |object: usize| {
        let steered = calls
            .iter()
            .filter_map(|call| call.cells[object])
            .filter(|&cell| steering.moves(cell.into()));
        (
            has_sprites[object],
            indices[object].is_none(),
            steered.count() * 2 > calls.len(),
            commonest(calls, object),
        )
    };
    usize::from(rank(1) > rank(0))
}

/// What is known of the game, apart from its tests.
pub struct Surroundings<'a> {
    pub positions: &'a Positions,
    pub steering: &'a Steering,
    pub cameras: &'a Cameras,
}

/// The model in pixels, with its placement. A test of tiny shapes may be of the cells of a grid.
pub fn place(model: &Model, seen: &Observations, surroundings: &Surroundings) -> Option<(Model, Placement)> {
    if let Sides::Part(_) = model.sides {
        return Some((model.clone(), place_part(model, seen, surroundings)?));
    }
    let in_pixels = place_in_pixels(model, seen, surroundings);
    let mut best = in_pixels.map(|placement| (model.clone(), placement));
    let is_tiny = |call: &Call| {
        call.spans
            .iter()
            .all(|[first, second]| first.size + second.size <= MOST_CELLS)
    };
    if model.outline != Outline::Box || !seen.kept.iter().all(is_tiny) {
        return best;
    }
    for pixels in CELL_SIZES {
        let scaled = model.scaled(pixels);
        let to_beat = best.as_ref().map_or(0.0, |(_, placement)| placement.on_sprites);
        if let Some(placement) = place_in_pixels(&scaled, &seen.scaled(pixels), surroundings)
            && placement.on_sprites > to_beat
        {
            best = Some((scaled, placement));
        }
    }
    best
}

/// The sprites of an object in two parts do not say where either is, so it goes by the player's alone.
fn place_part(model: &Model, seen: &Observations, surroundings: &Surroundings) -> Option<Placement> {
    let has_sprites = [0, 1].map(|object| drawn(&seen.kept, object, 0).is_some());
    let indices = [0, 1].map(|object| table_index(model, object));
    let ours = our_side(&seen.kept, surroundings.steering, has_sprites, indices);
    let mut seen = seen.clone();
    for call in &mut seen.kept {
        call.sprites[1 - ours] = None;
    }
    let placement = place_in_pixels(model, &seen, surroundings)?;
    Some(Placement {
        wider: 1 - ours,
        ..placement
    })
}

fn place_in_pixels(model: &Model, seen: &Observations, surroundings: &Surroundings) -> Option<Placement> {
    let Surroundings {
        positions,
        steering,
        cameras,
    } = surroundings;
    let calls = &seen.kept;
    let splits = [0, 1].map(|axis| Split::choose(model, calls, axis));
    let is_tested = |axis: usize| model.free_axis != Some(axis);
    let fits = [0, 1].map(|axis| match is_tested(axis) {
        true => fit_axis(splits[axis], seen, axis, cameras),
        false => Fit::EXACT,
    });
    let shapes = |call: &Call| [0, 1].map(|axis| splits[axis].apply(call.spans[axis]));
    // The far edge of an object that is parked off screen may have wrapped.
    let is_sane = |call: &&Call| {
        let has_sane_size = |shape: &Extent| (0..=2 * LARGEST_OBJECT).contains(&(shape.size & 0xFF));
        (0..2).all(|axis| !is_tested(axis) || shapes(call)[axis].iter().all(has_sane_size))
    };
    let on_sprites = fits[0].share.min(fits[1].share);
    if on_sprites < LEAST_ON_SPRITES || calls.iter().filter(is_sane).count() * 2 < calls.len() {
        return None;
    }
    let visible = [0, 1].map(|object| calls.iter().filter(|call| call.sprites[object].is_some()).count());
    // Bytes that are kept in step with a position, and not worked out from it, have no sprites of their own.
    let covers_a_sprite = |object: usize, call: &Call| {
        positions.extents(call.upload).any(|extent| {
            (0..2).all(|axis| {
                let Extent { start, size } = shapes(call)[axis][object];
                fits[axis].left_over(extent.middle(axis) - start - size / 2, call).abs() <= 2 * SPRITE_TOLERANCE
            })
        })
    };
    let has_sprites = [0, 1].map(|object| {
        visible[object] > 0 || calls.iter().filter(|call| covers_a_sprite(object, call)).count() * 3 > calls.len()
    });
    // Being on the very pixel of something with no sprite is arrival at a target, not a collision.
    let is_exact = |call: &Call| call.spans.iter().all(|[first, second]| first.size + second.size <= 2);
    if has_sprites.contains(&false) && calls.iter().all(is_exact) {
        return None;
    }
    let indices = [0, 1].map(|object| table_index(model, object));
    let ours = our_side(calls, steering, has_sprites, indices);
    let ids = [0, 1].map(|object| indices[object].or_else(|| identity(calls, object)));
    let is_one = indices[ours].is_none() && (ids[ours].is_none() || commonest(calls, ours) * 10 >= calls.len() * 7);
    let mut kinds = [
        if is_one { "player" } else { "friend" },
        if has_sprites[1 - ours] { "enemy" } else { "zone" },
    ];
    kinds.rotate_left(ours);
    let across = model.open.map_or(0, |open| 1 - open.axis);
    let wider = usize::from(drawn(calls, 1, across) >= drawn(calls, 0, across));
    Some(Placement {
        splits,
        fits,
        anchor: ours,
        ids,
        kinds,
        on_sprites,
        wider,
    })
}
