//! Where a lookup's points are on screen, and which tiles are solid.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_core::{Console, Snapshot, Status};

use super::watch::Watched;
use super::{PlacedTileTest, TileTest, points};
use crate::routines::camera;
use crate::routines::model::Extent;
use crate::routines::observe::Call;
use crate::routines::scrolling::Cameras;

/// How far from the middle of its sprites an object feels for tiles.
const FEELER_REACH: i32 = 20;
/// The share of a tile test's points that must be within that reach.
const LEAST_AT_SPRITES: f64 = 0.7;
const LEAST_SHARE: f64 = 0.9;

pub const POINT_UNKNOWN: &str =
    "reads a map at an object's position, but the point that it reads at is not always known";

/// The values after which the game takes another path than after `empty`.
fn solid_values(console: &mut Console, test: &TileTest, empty: u8, values: impl Iterator<Item = u8>) -> Vec<u8> {
    let mut path = |state: &Snapshot, value: u8| {
        console.restore(state);
        let mut cpu = console.registers();
        *[&mut cpu.a, &mut cpu.x, &mut cpu.y][test.register] = value;
        cpu.p.set(Status::ZERO, value == 0);
        cpu.p.set(Status::NEGATIVE, value >= 0x80);
        console.set_registers(cpu);
        // Arithmetic on the value branches over a carry, and soon joins again.
        let visited: BTreeSet<u16> = (0..200).map(|_| (console.step(), console.registers().pc).1).collect();
        visited
    };
    let usual: Vec<_> = test.states.iter().map(|state| path(state, empty)).collect();
    let differs = |&value: &u8| {
        test.states
            .iter()
            .zip(&usual)
            .any(|(state, usual)| path(state, value).difference(usual).count() > 3)
    };
    values.filter(differs).collect()
}

pub fn place(
    console: &mut Console,
    mut test: TileTest,
    watched: Watched,
    cameras: &Cameras,
) -> Result<PlacedTileTest, &'static str> {
    let Watched {
        events,
        mut seen,
        tiles,
    } = watched;
    let (sources, conflicts) = points::choose(&events, &test.sources, test.size);
    if conflicts as f64 > (1.0 - LEAST_SHARE) * seen.calls as f64 {
        return Err(POINT_UNKNOWN);
    }
    let lookups = points::lookups(&events, &sources);
    for call in &mut seen.kept {
        let (point, ..) = lookups[call.number];
        call.spans = point.map(|at| {
            [Extent {
                start: at.into(),
                size: 1,
            }; 2]
        });
    }
    test.sources = sources.into_iter().flatten().collect();
    let error =
        |call: &Call, axis: usize| call.sprites[0].map(|extent| extent.middle(axis) - call.spans[axis][0].start);
    let axes = [0, 1].map(|axis| {
        let errors: Vec<_> = seen
            .kept
            .iter()
            .filter_map(|call| Some((error(call, axis)?, call)))
            .collect();
        // A slow camera hides within the feelers' reach, so a close fit wins if it explains as many points.
        let [close, loose] =
            [2, FEELER_REACH].map(|tolerance| camera::fit(&errors, tolerance, &seen, &cameras.0[axis]));
        let fit = if close.share >= loose.share.max(LEAST_SHARE) - 0.02 {
            close
        } else {
            loose
        };
        // Tiles lie on the background's grid, and feet reach further than heads.
        let grid = if (fit.offset + 6).rem_euclid(16) <= 12 { 16 } else { 8 };
        let offset = if fit.offset.abs() <= 12 {
            0
        } else {
            (fit.offset + grid / 2).div_euclid(grid) * grid
        };
        fit.with_offset(offset)
    });
    if axes.iter().any(|fit| fit.share < LEAST_AT_SPRITES) {
        return Err("reads a map at points that do not follow any sprites");
    }
    // An object is in free space, and its feet are what most often is not.
    let mut above_feet = BTreeMap::<u8, u32>::new();
    for call in seen
        .kept
        .iter()
        .filter(|call| error(call, 1).is_some_and(|error| axes[1].left_over(error, call) > -4))
    {
        *above_feet.entry(tiles[call.number]).or_default() += 1;
    }
    let commonest = above_feet
        .iter()
        .max_by_key(|(_, count)| **count)
        .map(|(value, _)| *value);
    let empty = commonest.filter(|_| !tiles.contains(&0)).unwrap_or(0);
    let highest = tiles
        .iter()
        .max()
        .map_or(0, |value| u16::from(*value) + 1)
        .next_power_of_two()
        .max(16);
    let solid = solid_values(console, &test, empty, (0..highest).map(|value| value as u8));
    if solid.is_empty() {
        return Err("reads a map at an object's position, but no branch soon depends on the tile");
    }
    Ok(PlacedTileTest {
        test,
        calls: seen.calls,
        axes,
        solid,
    })
}
