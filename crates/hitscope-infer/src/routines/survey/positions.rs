//! Which RAM cells are positions: those whose values reach the sprites.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_core::Console;
use rustc_hash::FxHashMap;

use super::taint::{Shadow, Taint};
use crate::routines::machine::CELLS;

/// Sprites that spread further than this have only a camera or a counter in common.
pub const LARGEST_OBJECT: i32 = 80;
const FIRST_HIDDEN_LINE: u8 = 0xEF;

/// Of an object's sprites. Both are by axis.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub start: [i32; 2],
    pub end: [i32; 2],
}

impl Bounds {
    pub fn size(self, axis: usize) -> i32 {
        self.end[axis] - self.start[axis]
    }

    pub fn middle(self, axis: usize) -> i32 {
        (self.start[axis] + self.end[axis]) / 2
    }

    fn take_in(&mut self, other: Self) {
        for axis in 0..2 {
            self.start[axis] = self.start[axis].min(other.start[axis]);
            self.end[axis] = self.end[axis].max(other.end[axis]);
        }
    }
}

pub struct Positions {
    /// For each cell and axis, the uploads in which it placed a sprite.
    uses: Vec<[u32; 2]>,
    /// For each cell, the bits that were dropped on its last way to a sprite.
    fraction_bits: Vec<u8>,
    /// For an x cell and a y cell, the uploads in which they placed the same sprite.
    together: FxHashMap<[usize; 2], u32>,
    /// For each upload, the sprites of each axis and cell.
    uploads: Vec<Vec<((usize, usize), Bounds)>>,
}

impl Positions {
    pub fn new() -> Self {
        Self {
            uses: vec![[0; 2]; CELLS],
            fraction_bits: vec![0; CELLS],
            together: FxHashMap::default(),
            uploads: Vec::new(),
        }
    }

    pub fn uploads(&self) -> usize {
        self.uploads.len()
    }

    pub fn see_upload(&mut self, console: &Console, taint: &Taint, page: u8) {
        let (mut extents, mut pairs) = (BTreeMap::<_, Bounds>::new(), BTreeSet::new());
        let height = i32::from(console.sprite(0).height);
        let sprites = (0..64).map(|sprite| u16::from(page) << 8 | sprite << 2);
        for first in sprites.filter(|&first| console.peek(first) < FIRST_HIDDEN_LINE) {
            let x = i32::from(console.peek(first + 3));
            let y = i32::from(console.peek(first)) + 1;
            let shadows = [first + 3, first].map(|address| taint.at(Some(address)));
            let cells = |axis: usize| shadows[axis].cells(true);
            for key in (0..2).flat_map(|axis| cells(axis).map(move |cell| (axis, cell))) {
                self.fraction_bits[key.1] = shadows[key.0].dropped_bits;
                let sprite = Bounds {
                    start: [x, y],
                    end: [x + 8, y + height],
                };
                extents.entry(key).or_insert(sprite).take_in(sprite);
            }
            pairs.extend(cells(0).flat_map(|x| cells(1).map(move |y| [x, y])));
        }
        for &(axis, cell) in extents.keys() {
            self.uses[cell][axis] += 1;
        }
        for pair in pairs {
            *self.together.entry(pair).or_default() += 1;
        }
        extents.retain(|_, bounds| bounds.size(0).max(bounds.size(1)) <= LARGEST_OBJECT);
        self.uploads.push(extents.into_iter().collect());
    }

    /// If the cell is the low byte of a fixed-point position, its bits that are fractions of a pixel.
    pub fn fraction_bits(&self, cell: usize) -> Option<u8> {
        Some(self.fraction_bits[cell]).filter(|bits| (2..=6).contains(bits))
    }

    /// Whether a value that comes from the cell has not been shifted, or just as far as on its way to a sprite.
    pub fn is_in_pixels(&self, cell: usize, shadow: Shadow) -> bool {
        [0, self.fraction_bits[cell]].contains(&shadow.dropped_bits)
    }

    pub fn is_position(&self, cell: usize) -> bool {
        self.uses[cell] != [0, 0]
    }

    /// The first position on `axis` that is added to, or subtracted from, a shadow.
    pub fn find(&self, shadow: Shadow, axis: usize, added: bool) -> Option<usize> {
        shadow
            .cells(added)
            .find(|&cell| self.uses[cell][axis] * 4 > self.uses[cell][1 - axis])
    }

    pub fn are_one_object(&self, x_and_y: [usize; 2]) -> bool {
        x_and_y[0] != x_and_y[1] && self.together.contains_key(&x_and_y)
    }

    /// The cells that place the same sprites as `cell`, on the other axis.
    pub fn partners(&self, axis: usize, cell: usize) -> Vec<usize> {
        let likeness = |(pair, &both): (&[usize; 2], &u32)| {
            let either = self.uses[pair[0]][0] + self.uses[pair[1]][1] - both;
            (pair[axis] == cell && pair[0] != pair[1]).then(|| (pair[1 - axis], f64::from(both) / f64::from(either)))
        };
        let all: Vec<_> = self.together.iter().filter_map(likeness).collect();
        let best = all.iter().map(|partner| partner.1).fold(0.0, f64::max);
        let alike: BTreeSet<_> = all
            .iter()
            .filter(|partner| partner.1 >= 0.8 * best)
            .map(|partner| partner.0)
            .collect();
        alike.into_iter().collect()
    }

    pub fn extent(&self, upload: usize, axis: usize, cell: usize) -> Option<Bounds> {
        self.uploads
            .get(upload)?
            .iter()
            .find(|(key, _)| *key == (axis, cell))
            .map(|(_, extent)| *extent)
    }

    pub fn extents(&self, upload: usize) -> impl Iterator<Item = Bounds> {
        self.uploads
            .get(upload)
            .into_iter()
            .flatten()
            .map(|(_, extent)| *extent)
    }
}
