//! Tells whether two pictures show the same place, however far they have scrolled.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use hitscope_core::Console;
use hitscope_session::backdrop;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// The share of its strips that a scene must have in common with another to be the same place.
const LEAST_LIKENESS: f32 = 0.6;

/// The columns and the rows of background tiles on screen, each as a digest.
pub(super) struct Scene {
    strips: [FxHashSet<u64>; 2],
    /// Whether anything can be seen, as it cannot after a fade.
    pub is_lit: bool,
}

impl Scene {
    /// The console's last frame must have been drawn.
    pub fn of(console: &Console) -> Self {
        let mut columns: BTreeMap<i32, Vec<u32>> = BTreeMap::new();
        let mut rows: BTreeMap<i32, Vec<u32>> = BTreeMap::new();
        for tile in backdrop::tiles(console) {
            // Games rewrite the tiles at the edges while they scroll.
            if (8..240).contains(&tile.x) && (8..224).contains(&tile.y) {
                columns.entry(tile.x).or_default().push(tile.look);
                rows.entry(tile.y).or_default().push(tile.look);
            }
        }
        let digests = |strips: BTreeMap<i32, Vec<u32>>| strips.values().map(|it| FxBuildHasher.hash_one(it)).collect();
        let pixels = &console.picture().indices;
        Self {
            strips: [digests(columns), digests(rows)],
            is_lit: pixels.iter().any(|&colour| colour != pixels[0]),
        }
    }

    fn is_mostly(&self, is_known: impl Fn(u64) -> bool) -> bool {
        self.strips.iter().any(|strips| {
            let known = strips.iter().filter(|&&strip| is_known(strip)).count();
            known > 0 && known as f32 >= strips.len() as f32 * LEAST_LIKENESS
        })
    }

    fn has(&self, strip: u64) -> bool {
        self.strips.iter().any(|strips| strips.contains(&strip))
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.is_mostly(|strip| other.has(strip)) && other.is_mostly(|strip| self.has(strip))
    }
}

/// The frame in which each strip was first seen.
#[derive(Default)]
pub(super) struct SeenScenes(FxHashMap<u64, u64>);

impl SeenScenes {
    pub fn add(&mut self, scene: &Scene, frame: u64) {
        for &strip in scene.strips.iter().flatten() {
            self.0.entry(strip).or_insert(frame);
        }
    }

    pub fn had_before(&self, scene: &Scene, frame: u64) -> bool {
        scene.is_mostly(|strip| self.0.get(&strip).is_some_and(|&seen| seen < frame))
    }
}
