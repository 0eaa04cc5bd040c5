//! A hit, and how near it came to being a miss.

use crate::{Effect, Effects, Test};

/// Shapes that overlap by more than this cannot have missed.
const LONGEST_ESCAPE: i32 = 512;
/// Games test some pairs only every few frames, so a contact goes on through a pause of this many.
const LONGEST_PAUSE: u64 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub test: Test,
    pub effect: Effect,
    /// The pixels by which the shapes' bounds overlap in x and in y.
    pub overlap: [i32; 2],
    /// The smallest move of the first shape along one axis that would have missed.
    pub escape: Option<[i32; 2]>,
}

impl Explanation {
    /// A death or a flash is often noticed this many frames after the hit that caused it.
    pub const LOOKS_BACK: u64 = 180;

    /// Explains the start of the last contact among the hits, which are in order, that have the gravest effect.
    pub fn of_gravest(hits: &[Test], effects: &Effects) -> Option<Self> {
        let effect = hits
            .iter()
            .map(|test| effects.of(test))
            .filter(|&effect| effect != Effect::Supports)
            .min()?;
        let mut earlier = hits.iter().rev().filter(|test| effects.of(test) == effect);
        let mut first = earlier.next()?;
        for test in earlier {
            if test.routine == first.routine
                && test.b.object == first.b.object
                && first.frame - test.frame <= LONGEST_PAUSE
            {
                first = test;
            }
        }
        Some(Self::of(first, effect))
    }

    /// The pixels by which the bounds of a test's shapes overlap in x and in y. Less than none is a gap.
    pub fn overlap_of(test: &Test) -> [i32; 2] {
        let first = test.a.geometry.bounds();
        let second = test.b.geometry.bounds();
        let x = (first.x + first.w).min(second.x + second.w) - first.x.max(second.x);
        let y = (first.y + first.h).min(second.y + second.h) - first.y.max(second.y);
        [x, y]
    }

    pub fn of(test: &Test, effect: Effect) -> Self {
        let ours = &test.a.geometry;
        let theirs = &test.b.geometry;
        let mut moves = (1..=LONGEST_ESCAPE).flat_map(|by| [[-by, 0], [by, 0], [0, -by], [0, by]]);
        let escape = moves
            .find(|&by| !ours.moved(by).overlaps(theirs))
            .filter(|_| ours.overlaps(theirs));
        Self {
            test: test.clone(),
            effect,
            overlap: Self::overlap_of(test),
            escape,
        }
    }

    /// In whole sentences.
    pub fn text(&self) -> String {
        let Test { frame, a, b, .. } = &self.test;
        let [x, y] = self.overlap;
        let hit = format!(
            "In frame {frame}, {} hit {} ({}).",
            a.object,
            b.object,
            self.effect.phrase()
        );
        let Some([dx, dy]) = self.escape else {
            return format!("{hit} The game said so, but the script's shapes do not overlap.");
        };
        let direction = match (dx.signum(), dy.signum()) {
            (-1, _) => "to the left",
            (1, _) => "to the right",
            (_, -1) => "higher",
            _ => "lower",
        };
        let pixels = dx.abs() + dy.abs();
        format!(
            "{hit} They overlap by {x} px in x and {y} px in y. {} would have missed {pixels} px {direction}.",
            a.object
        )
    }
}
