//! Tells whether two pictures show the same place, however far they have scrolled.

use std::hash::BuildHasher;

use hitscope_core::Console;
use hitscope_session::backdrop::{self, Tile};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// The side of a patch, in tiles. Levels that share their art share smaller ones.
const PATCH: usize = 4;
/// The share of its patches that a scene must have in common with another to be the same place.
const LEAST_LIKENESS: f32 = 0.5;

pub(crate) struct Scene {
    /// A digest of each square of background tiles on screen. Their numbers are used, as their patterns may be animated.
    patches: FxHashSet<u64>,
    /// Whether anything can be seen, as it cannot after a fade.
    pub is_lit: bool,
}

impl Scene {
    /// The console's last frame must have been drawn.
    pub fn of(console: &Console) -> Self {
        let mut tiles = backdrop::tiles(console);
        // Games rewrite the tiles at the edges while they scroll.
        tiles.retain(|tile| (8..240).contains(&tile.x) && (8..224).contains(&tile.y));
        let numbers = |row: &[Tile]| row.iter().map(|tile| tile.number).collect();
        let rows: Vec<Vec<u8>> = tiles.chunk_by(|a, b| a.y == b.y).map(numbers).collect();

        let mut patches = FxHashSet::default();
        for band in rows.windows(PATCH) {
            for end in PATCH..=band[0].len() {
                let patch: [&[u8]; PATCH] = std::array::from_fn(|row| &band[row][end - PATCH..end]);
                patches.insert(FxBuildHasher.hash_one(patch));
            }
        }
        let pixels = &console.picture().indices;
        Self {
            patches,
            is_lit: pixels.iter().any(|&colour| colour != pixels[0]),
        }
    }

    fn is_mostly(&self, is_known: impl Fn(&u64) -> bool) -> bool {
        let known = self.patches.iter().filter(|patch| is_known(patch)).count();
        known as f32 >= self.patches.len() as f32 * LEAST_LIKENESS
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.remains_in(other) && other.remains_in(self)
    }

    /// Whether another picture still shows this place, perhaps with a box of text over it.
    pub fn remains_in(&self, other: &Self) -> bool {
        self.is_mostly(|patch| other.patches.contains(patch))
    }
}

/// The frame in which each patch was first seen.
#[derive(Default)]
pub(crate) struct SeenScenes(FxHashMap<u64, u64>);

impl SeenScenes {
    pub fn add(&mut self, scene: &Scene, frame: u64) {
        for &patch in &scene.patches {
            self.0.entry(patch).or_insert(frame);
        }
    }

    /// The frame by which most of a scene had been seen.
    pub fn first_sight(&self, scene: &Scene) -> Option<u64> {
        let mut frames: Vec<u64> = scene
            .patches
            .iter()
            .filter_map(|patch| self.0.get(patch))
            .copied()
            .collect();
        frames.sort_unstable();
        frames.get(frames.len() * 3 / 4).copied()
    }

    pub fn had_before(&self, scene: &Scene, frame: u64) -> bool {
        scene.is_mostly(|patch| self.0.get(patch).is_some_and(|&seen| seen < frame))
    }
}
