//! "What just happened?": the hit, and how near it came to being a miss.

use hitscope_collide::{Effect, Effects, Geometry, Test};

use super::Player;
use crate::timeline::{Incident, Pair};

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

fn moved(geometry: &Geometry, [dx, dy]: [i32; 2]) -> Geometry {
    let point = |[x, y]: [i32; 2]| [x + dx, y + dy];
    let bounds = geometry.bounds();
    let rect = hitscope_collide::Rect {
        x: bounds.x + dx,
        y: bounds.y + dy,
        ..bounds
    };
    match geometry {
        Geometry::Box(_) | Geometry::Tile(_) | Geometry::Point(_) => Geometry::Box(rect),
        Geometry::Line(ends) => Geometry::Line(ends.map(point)),
        &Geometry::Circle { centre, radius } => Geometry::Circle {
            centre: point(centre),
            radius,
        },
        Geometry::Polygon(corners) => Geometry::Polygon(corners.iter().copied().map(point).collect()),
    }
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
            .find(|&by| !moved(ours, by).overlaps(theirs))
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

impl Player {
    /// Goes to the latest hit of the last three seconds, one that hurts if there is one, and explains it.
    pub fn explain(&mut self) -> Option<Explanation> {
        self.finish_seek();
        let now = self.session.frame();
        let frames = now
            .saturating_sub(Explanation::LOOKS_BACK)
            .max(self.session.reach().start)..now;
        if !self.timeline.knows(frames.clone()) {
            // A script has just been loaded, and playing these frames again gives them its tests.
            for frame in frames.clone() {
                self.seek(frame);
            }
        }
        let recent = || frames.clone().rev();
        let effect_of = |pair: &Pair| self.session.host().effects.of_routine(&pair.routine);
        let hurt = self
            .timeline
            .find(Incident::Hit, recent(), |pair| effect_of(pair) == Effect::Hurts);
        let heeded = || {
            self.timeline.find(Incident::Hit, recent(), |pair| {
                self.microscope.heeds(&self.session.host(), pair)
            })
        };
        let (frame, pair) = hurt.or_else(heeded)?;

        let effect = effect_of(&pair);
        self.seek(frame);
        let is_it = |test: &Test| test.hit && test.routine == pair.routine && test.a.object == pair.objects[0];
        let test = self.session.last_tests().into_iter().find(is_it)?;
        self.show_tests_of(frame);
        self.microscope.chosen = Some(test.a.object.clone());
        Some(Explanation::of(&test, effect))
    }

    /// If the player has been hurt this very moment, goes to just before that, when it could still be hurt.
    pub fn go_before_fresh_hurt(&mut self) {
        const FRESH_FRAMES: u64 = 3;

        let now = self.session.frame();
        let fresh = now.saturating_sub(FRESH_FRAMES)..now;
        let hurts = |pair: &Pair| self.session.host().effects.of_routine(&pair.routine) == Effect::Hurts;
        if let Some((frame, _)) = self.timeline.find(Incident::Hit, fresh, hurts) {
            self.seek(frame.saturating_sub(2));
        }
    }
}
