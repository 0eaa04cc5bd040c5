//! What belongs over one picture, and how it looks.

use std::collections::BTreeSet;

use hitscope_collide::{Effects, Geometry, Kinds, Name, Object, Rgba, Shape, Test};
use rustc_hash::FxHashMap;

use crate::{Mark, effect_color};

/// The kind of the boxes that other emulators' scripts draw.
pub const DRAWN_KIND: &str = "drawn";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub tests: Vec<Test>,
    /// Shapes that a script shows without their being tested.
    pub shown: Vec<Shape>,
    pub drawings: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    pub links: bool,
    pub colour_blind: bool,
    pub hidden_kinds: BTreeSet<Name>,
    pub hidden_routines: BTreeSet<Name>,
    /// Only kinds in one of these categories are drawn.
    pub categories: u16,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            links: true,
            colour_blind: false,
            hidden_kinds: BTreeSet::new(),
            hidden_routines: BTreeSet::new(),
            categories: 0xFFFF,
        }
    }
}

pub(crate) fn faded([red, green, blue, alpha]: Rgba, opacity: f32) -> Rgba {
    [red, green, blue, (f32::from(alpha) * opacity) as u8]
}

impl Style {
    pub const HIT: Rgba = [255, 240, 0, 255];

    pub fn color(&self, kinds: &Kinds, kind: &str) -> Rgba {
        let color @ [red, green, blue, _] = kinds.get(kind).color;
        // Okabe and Ito's colours, which stay apart under the common forms of colour blindness.
        match [red, green, blue].map(|channel| channel > 170) {
            _ if !self.colour_blind => color,
            [true, false, false] => [213, 94, 0, 255],
            [false, true, false] => [0, 158, 115, 255],
            [false, _, true] => [86, 180, 233, 255],
            [true, false, true] => [204, 121, 167, 255],
            [true, true, false] => [230, 159, 0, 255],
            _ => color,
        }
    }

    pub fn shows_kind(&self, kinds: &Kinds, kind: &str) -> bool {
        !self.hidden_kinds.contains(kind)
            && (self.categories == 0xFFFF || kinds.get(kind).filter.category & self.categories != 0)
    }

    pub fn shows(&self, kinds: &Kinds, test: &Test) -> bool {
        !self.hidden_routines.contains(&test.routine)
            && test
                .shapes()
                .iter()
                .all(|shape| self.shows_kind(kinds, &shape.object.kind))
            && kinds.meet(&test.a.object.kind, &test.b.object.kind)
    }

    pub fn mark(&self, kinds: &Kinds, shape: &Shape, opacity: f32) -> Mark {
        let color = faded(self.color(kinds, &shape.object.kind), opacity);
        Mark::Shape {
            geometry: shape.geometry.clone(),
            outline: color,
            fill: faded(color, 0.2),
        }
    }
}

impl Scene {
    /// Tests come in runs of one routine and pair of kinds, so the style is asked once for each run.
    fn visible_tests(&self, kinds: &Kinds, style: &Style) -> impl Iterator<Item = &[Test]> {
        let alike = |one: &Test, next: &Test| {
            Name::ptr_eq(&one.routine, &next.routine)
                && Name::ptr_eq(&one.a.object.kind, &next.a.object.kind)
                && Name::ptr_eq(&one.b.object.kind, &next.b.object.kind)
        };
        self.tests.chunk_by(alike).filter(|run| style.shows(kinds, &run[0]))
    }

    /// Each visible shape once, lowest layer first, with whether it was hit.
    pub fn shapes(&self, kinds: &Kinds, style: &Style) -> Vec<(&Shape, bool)> {
        let tested = self
            .visible_tests(kinds, style)
            .flatten()
            .flat_map(|test| test.shapes().map(|shape| (shape, test.hit)));
        let shown = self
            .shown
            .iter()
            .filter(|shape| style.shows_kind(kinds, &shape.object.kind))
            .map(|shape| (shape, false));
        let (mut shapes, mut places) = (Vec::<(&Shape, bool)>::new(), FxHashMap::default());
        for (shape, hit) in shown.chain(tested) {
            let place = *places.entry(shape).or_insert_with(|| {
                shapes.push((shape, false));
                shapes.len() - 1
            });
            shapes[place].1 |= hit;
        }
        shapes.sort_by_cached_key(|(shape, _)| kinds.get(&shape.object.kind).layer);
        shapes
    }

    pub fn display_list(&self, kinds: &Kinds, style: &Style) -> Vec<Mark> {
        self.marks(kinds, &Effects::default(), style)
    }

    /// The display list, with each hit in the colour of what it does.
    pub fn marks(&self, kinds: &Kinds, effects: &Effects, style: &Style) -> Vec<Mark> {
        let hits: Vec<&Test> = self
            .visible_tests(kinds, style)
            .flatten()
            .filter(|test| test.hit)
            .collect();
        let link = |test: &Test, color| Mark::Link {
            ends: test.shapes().map(|shape| shape.geometry.bounds().centre()),
            color,
        };
        let linked = || self.visible_tests(kinds, style).filter(|_| style.links);
        let mut marks = Vec::new();
        for run in linked() {
            let color = faded(style.color(kinds, &run[0].a.object.kind), 0.4);
            marks.extend(run.iter().filter(|test| !test.hit).map(|test| link(test, color)));
        }
        for (shape, hit) in self.shapes(kinds, style) {
            marks.push(style.mark(kinds, shape, 1.0));
            if hit {
                let its_hits = hits.iter().filter(|test| test.shapes().contains(&shape));
                let gravest = its_hits.map(|test| effects.of(test)).min().unwrap_or_default();
                let color = effect_color(gravest);
                let halo = Geometry::Box(shape.geometry.bounds().grown(2));
                marks.push(Mark::Shape {
                    geometry: halo,
                    outline: color,
                    fill: faded(color, 0.35),
                });
            }
        }
        for test in hits.iter().filter(|_| style.links) {
            marks.push(link(test, effect_color(effects.of(test))));
        }
        marks.extend(self.drawings.iter().cloned());
        marks
    }

    /// The boxes that scripts drew by hand, as shapes numbered in drawing order.
    pub fn drawn_boxes(&self) -> impl Iterator<Item = Shape> {
        let boxes = self.drawings.iter().filter_map(|mark| match mark {
            Mark::Shape {
                geometry: geometry @ Geometry::Box(_),
                ..
            } => Some(geometry.clone()),
            _ => None,
        });
        boxes.zip(0..).map(|(geometry, id)| Shape {
            geometry,
            object: Object {
                kind: DRAWN_KIND.into(),
                id: Some(id),
            },
        })
    }

    /// The top shape at a pixel. Thin shapes are given a little room, and win over what surrounds them.
    pub fn pick(&self, kinds: &Kinds, style: &Style, pixel: [i32; 2]) -> Option<Shape> {
        let shapes = self
            .shapes(kinds, style)
            .into_iter()
            .map(|(shape, _)| shape.clone())
            .chain(self.drawn_boxes());
        let near = shapes.filter(|shape| {
            shape.geometry.bounds().grown(2).contains(pixel) && shape.geometry.gap(&Geometry::Point(pixel)) < 2
        });
        near.max_by_key(|shape| {
            (
                kinds.get(&shape.object.kind).layer,
                -i64::from(shape.geometry.bounds().w) * i64::from(shape.geometry.bounds().h),
            )
        })
    }
}
