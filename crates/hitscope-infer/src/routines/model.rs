//! A test's two shapes, as sums of the bytes that it reads, proved by moving an object across their edges.

use hitscope_core::{Console, HEIGHT, WIDTH};
use hitscope_profile::Formula;

use crate::routines::experiment::{Experiment, Path, Verdict};
use crate::routines::machine::Site;
use crate::routines::region::{OpenSide, Sides};
use crate::routines::survey::Comparison;
use crate::routines::symbolic::{Atoms, Place, Sum};

/// The two objects along one axis.
#[derive(Clone, Debug)]
pub struct Spans {
    pub starts: [Sum; 2],
    pub sizes: [Sum; 2],
    pub sixteen_bits: bool,
}

impl Spans {
    /// Both objects reach from one edge of the screen to the other.
    pub fn whole_screen(axis: usize) -> Self {
        let size = Sum {
            constant: [WIDTH, HEIGHT][axis] as i32,
            ..Sum::default()
        };
        Self {
            starts: Default::default(),
            sizes: [size.clone(), size],
            sixteen_bits: false,
        }
    }
}

/// The predicted edges that were tried, and those at which the game's verdict flipped.
#[derive(Clone, Copy, Default)]
pub struct Edges {
    pub tried: u32,
    pub right: u32,
}

impl Edges {
    pub fn agreement(self) -> f64 {
        f64::from(self.right) / f64::from(self.tried.max(1))
    }

    /// Two failures are assumed, so that the four edges of a single moment prove nothing.
    pub fn confidence(self) -> f64 {
        f64::from(self.right) / f64::from(self.tried + 2)
    }
}

/// Of all but a box, the starts are centres, and each size is one more than the distance at which they hit.
#[derive(Clone, Copy, PartialEq)]
pub enum Outline {
    Box,
    Circle,
    /// The distances along the two axes are added.
    Diamond,
}

#[derive(Clone)]
pub struct Model {
    pub entry: Site,
    pub hit: Site,
    pub verdict: Verdict,
    /// As in `Region`.
    pub is_callers: bool,
    pub sides: Sides,
    /// What holds for the calls that are tests, if some are not: a search may also serve to take aim.
    pub guard: Option<Formula>,
    pub path: Path,
    pub first: Comparison,
    pub atoms: Atoms,
    pub axes: [Spans; 2],
    pub outline: Outline,
    pub open: Option<OpenSide>,
    /// The axis that the test leaves out.
    pub free_axis: Option<usize>,
    pub edges: Edges,
    /// The pixels in one unit of the game's positions.
    pub cell_size: i32,
}

/// Where an object begins along one axis, and how far it reaches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub start: i32,
    pub size: i32,
}

/// The moves of the first object along one axis with which it overlaps the second. Both ends count.
#[derive(Clone, Copy)]
struct Overlap {
    least: i32,
    most: i32,
}

impl Overlap {
    fn of([first, second]: [Extent; 2]) -> Self {
        Self {
            least: second.start - first.start - first.size + 1,
            most: second.start + second.size - first.start - 1,
        }
    }

    fn middle(self) -> i32 {
        (self.least + self.most).div_euclid(2)
    }

    fn edge(self, direction: i32) -> i32 {
        if direction < 0 { self.least } else { self.most }
    }
}

impl Extent {
    /// Moving changes low bytes only, so an end that would cross a carry cannot be moved.
    fn can_move_by(self, pixels: i32) -> bool {
        let end = self.start + self.size.clamp(1, 128) - 1;
        [self.start, end]
            .iter()
            .all(|at| (0..256).contains(&((at & 0xFF) + pixels)))
    }
}

impl Model {
    /// The two objects along an axis, with the console at the entry.
    pub fn extents(&self, axis: usize, console: &Console) -> [Extent; 2] {
        let Spans { starts, sizes, .. } = &self.axes[axis];
        let value = |sum: &Sum| self.atoms.value(sum, console);
        [0, 1].map(|object| Extent {
            start: value(&starts[object]),
            size: value(&sizes[object]),
        })
    }

    /// The same test, for a game that counts in cells of `pixels` each way.
    pub fn scaled(&self, pixels: i32) -> Self {
        let mut scaled = self.clone();
        for spans in &mut scaled.axes {
            for sum in spans.starts.iter_mut().chain(&mut spans.sizes) {
                *sum = Sum::default().plus(sum, pixels);
            }
        }
        scaled.cell_size = pixels;
        scaled
    }

    /// The register or byte that is the whole of a sum, apart from a constant.
    fn sole_place(&self, sum: &Sum, console: &Console) -> Option<Place> {
        self.atoms.place(sum.sole_atom()?, console)
    }

    /// An edge that is a byte of its own need not have been seen to come from the position, and must move with it.
    fn add_holders(&self, experiment: &mut Experiment) {
        for (spans, holders) in self.axes.iter().zip(&mut experiment.holders) {
            let near_edge = spans.starts[experiment.mover].clone();
            let far_edge = near_edge.clone().plus(&spans.sizes[experiment.mover], 1);
            for edge in [near_edge, far_edge] {
                let Some(place) = self.sole_place(&edge, experiment.console) else {
                    continue;
                };
                if holders.iter().all(|(held, _)| *held != place) {
                    holders.push((place, 1));
                }
            }
        }
    }

    /// Moves an object across each predicted edge, and counts those at which the verdict flips.
    pub fn check(&mut self, experiment: &mut Experiment) {
        experiment.set_up([0, 0], None);
        if self.outline == Outline::Box {
            self.add_holders(experiment);
        }
        let extents = [0, 1].map(|axis| self.extents(axis, experiment.console));
        let overlaps = extents.map(Overlap::of);
        // An object that is parked off screen may have an edge that has wrapped, and then nothing can hit it.
        if overlaps.iter().any(|overlap| overlap.least > overlap.most) {
            return;
        }
        let middle = overlaps.map(Overlap::middle);
        // Fractions of a pixel leave an edge uncertain by one.
        let doubt = i32::from(experiment.sample.fraction_bits > 0);
        let mover = extents.map(|objects| objects[experiment.mover]);
        let sign = experiment.sign();
        let can_reach = |moved: [i32; 2]| doubt > 0 || (0..2).all(|axis| mover[axis].can_move_by(sign * moved[axis]));
        for axis in (0..2).filter(|&axis| self.free_axis != Some(axis)) {
            for direction in [-1, 1] {
                let edge = overlaps[axis].edge(direction);
                let mut inside = middle;
                inside[axis] = edge - direction * doubt;
                let mut outside = middle;
                outside[axis] = edge + direction * (1 + doubt);
                if !can_reach(inside) || !can_reach(outside) {
                    continue;
                }
                let is_open = self.open == Some(OpenSide { axis, direction });
                let mut hits = |moved| experiment.hits(self.verdict, moved, None);
                let (Some(hits_inside), Some(hits_outside)) = (hits(inside), hits(outside)) else {
                    continue;
                };
                let is_as_predicted = hits_inside && hits_outside == is_open;
                self.edges.tried += 1;
                self.edges.right += u32::from(is_as_predicted);
            }
        }
    }
}
