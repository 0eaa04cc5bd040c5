//! Looking closely at collisions: the chosen object, trails, the camera, and pausing on a hit.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::{Effect, Geometry, Name, Object, Rect, Shape, Test};
use hitscope_lua::Host;
use hitscope_overlay::{Mark, Style};
use hitscope_session::timeline::Pair;

const LINGER_FRAMES: u64 = 8;
const TRAIL_FRAMES: u64 = 40;
const FLASH_FRAMES: u64 = 12;
/// The share of the way to its target that the camera has left after a second.
const EASING: f32 = 0.0005;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PauseRule {
    pub on_hit: bool,
    /// Pause on a miss by at most this many pixels.
    pub near_miss: Option<i32>,
    /// `None` stands for any kind.
    pub kinds: [Option<Name>; 2],
}

impl PauseRule {
    pub fn matches(&self, test: &Test) -> bool {
        let fits = |shapes: [&Shape; 2]| {
            self.kinds
                .iter()
                .zip(shapes)
                .all(|(kind, shape)| kind.as_ref().is_none_or(|kind| *kind == shape.object.kind))
        };
        let wanted = if test.hit {
            self.on_hit
        } else {
            self.near_miss.is_some_and(|pixels| test.gap() <= pixels)
        };
        wanted && (fits([&test.a, &test.b]) || fits([&test.b, &test.a]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub zoom: f32,
    pub centre: [f32; 2],
}

/// The chosen object as it is in this picture.
pub struct Inspection {
    pub shape: Shape,
    /// Its tests in this picture, nearest first, each with the gap to the other shape.
    pub tests: Vec<(Test, i32)>,
}

pub struct Microscope {
    pub overlay: bool,
    pub style: Style,
    pub linger: bool,
    pub trails: bool,
    pub pause_rule: PauseRule,
    /// Hits with these effects are passed over when pausing and when looking for a hit.
    pub unheeded: BTreeSet<Effect>,
    pub chosen: Option<Object>,
    pub target_zoom: f32,
    pub camera: Camera,
    /// The shapes of the latest pictures, each with whether it was hit.
    recent: BTreeMap<u64, Vec<(Shape, bool)>>,
}

impl Default for Microscope {
    fn default() -> Self {
        Self {
            overlay: true,
            style: Style::default(),
            linger: false,
            trails: false,
            pause_rule: PauseRule::default(),
            unheeded: [Effect::Supports].into(),
            chosen: None,
            target_zoom: 1.0,
            camera: Camera {
                zoom: 1.0,
                centre: [128.0, 120.0],
            },
            recent: BTreeMap::new(),
        }
    }
}

impl Microscope {
    /// Takes in a new picture. Returns the test to pause on, if there is one that the last picture did not have.
    pub fn observe(&mut self, host: &Host) -> Option<Test> {
        let frame = host.console.frame();
        let scene = &host.recorder.scene;
        self.recent.retain(|&at, _| at < frame && at + TRAIL_FRAMES > frame);
        let was_hit = |shape: &Shape| {
            self.recent
                .values()
                .rev()
                .take(4)
                .flatten()
                .any(|(old, hit)| *hit && old.object == shape.object)
        };
        let is_new = |test: &&Test| !(test.hit && was_hit(&test.a) && was_hit(&test.b));
        let cause = scene
            .tests
            .iter()
            .filter(|test| self.pause_rule.matches(test) && self.style.shows(&host.kinds, test))
            .filter(|test| !self.unheeded.contains(&host.effects.of(test)))
            .find(is_new)
            .cloned();
        self.recent.insert(
            frame,
            scene
                .shapes(&host.kinds, &self.style)
                .into_iter()
                .map(|(shape, hit)| (shape.clone(), hit))
                .collect(),
        );
        cause
    }

    /// Whether the filters let a pair's hits and near misses count.
    pub fn heeds(&self, host: &Host, pair: &Pair) -> bool {
        let [first, second] = &pair.objects;
        let is_hidden = self.style.hidden_routines.contains(&pair.routine)
            || pair
                .objects
                .iter()
                .any(|object| !self.style.shows_kind(&host.kinds, &object.kind));
        let effect = host.effects.of_routine(&pair.routine);
        !is_hidden && host.kinds.meet(&first.kind, &second.kind) && !self.unheeded.contains(&effect)
    }

    pub fn zoom_by(&mut self, factor: f32) {
        self.target_zoom = (self.target_zoom * factor).clamp(1.0, 8.0);
    }

    pub fn pick(&mut self, host: &Host, pixel: [i32; 2]) {
        let lingering = || {
            self.lingering(host.console.frame())
                .into_iter()
                .find(|(shape, _)| shape.geometry.bounds().grown(2).contains(pixel))
        };
        let shape = host
            .recorder
            .scene
            .pick(&host.kinds, &self.style, pixel)
            .or_else(|| lingering().map(|(shape, _)| shape.clone()));
        self.chosen = shape.map(|shape| shape.object);
    }

    pub fn inspect(&self, host: &Host) -> Option<Inspection> {
        let chosen = self.chosen.as_ref()?;
        let scene = &host.recorder.scene;
        let drawn: Vec<Shape> = scene.drawn_boxes().collect();
        let known = self.recent.values().flatten().rev().map(|(shape, _)| shape);
        let shape = drawn.iter().chain(known).find(|shape| shape.object == *chosen)?.clone();
        let mut tests: Vec<Test> = scene
            .tests
            .iter()
            .filter(|test| test.shapes().iter().any(|shape| shape.object == *chosen))
            .cloned()
            .collect();
        // Boxes that a script only drew have no tests, so they are measured against each other.
        tests.extend(
            drawn
                .iter()
                .filter(|other| drawn.contains(&shape) && **other != shape)
                .map(|other| Test {
                    frame: host.console.frame().saturating_sub(1),
                    routine: shape.object.kind.clone(),
                    pc: 0,
                    prg: None,
                    hit: shape.geometry.overlaps(&other.geometry),
                    a: shape.clone(),
                    b: other.clone(),
                    cycle: 0,
                    cycles: None,
                    exact_overlap: None,
                }),
        );
        let mut tests: Vec<(Test, i32)> = tests.into_iter().map(|test| (test.clone(), test.gap())).collect();
        tests.sort_by_key(|(test, gap)| (!test.hit, test.involves_tile(), *gap));
        Some(Inspection { shape, tests })
    }

    /// The last shape of each object that this picture lacks, with its age.
    fn lingering(&self, frame: u64) -> Vec<(&Shape, u64)> {
        let mut latest = BTreeMap::new();
        for (at, shapes) in self.recent.range(frame.saturating_sub(LINGER_FRAMES)..) {
            latest.extend(
                shapes
                    .iter()
                    .map(|(shape, _)| (&shape.object, (shape, frame.saturating_sub(*at)))),
            );
        }
        latest.into_values().filter(|(_, age)| *age > 0).collect()
    }

    pub fn display_list(&self, host: &Host) -> Vec<Mark> {
        if !self.overlay {
            return Vec::new();
        }
        let frame = host.console.frame();
        let mut marks = Vec::new();
        let outline = |rect: Rect, color: [u8; 4], opacity: f32| Mark::Shape {
            geometry: Geometry::Box(rect),
            outline: [color[0], color[1], color[2], (opacity * 255.0) as u8],
            fill: [0; 4],
        };
        for (at, shapes) in self.recent.range(..frame) {
            let age = (frame - at) as f32;
            for (shape, hit) in shapes {
                if self.trails && self.chosen.as_ref().is_none_or(|chosen| *chosen == shape.object) {
                    marks.push(outline(
                        shape.geometry.bounds(),
                        self.style.color(&host.kinds, &shape.object.kind),
                        0.3 * (1.0 - age / TRAIL_FRAMES as f32),
                    ));
                }
                if *hit && frame - at < FLASH_FRAMES && (frame - at) % 4 == 1 {
                    marks.push(outline(
                        shape.geometry.bounds().grown(2 + age as i32 / 2),
                        Style::HIT,
                        0.7 * (1.0 - age / FLASH_FRAMES as f32),
                    ));
                }
            }
        }
        for (shape, age) in self.lingering(frame).into_iter().filter(|_| self.linger) {
            marks.push(
                self.style
                    .mark(&host.kinds, shape, 0.6 - 0.5 * age as f32 / LINGER_FRAMES as f32),
            );
        }
        marks.extend(host.recorder.scene.marks(&host.kinds, &host.effects, &self.style));
        marks
    }

    /// Eases the camera toward the chosen object. Returns whether it is still moving.
    pub fn ease(&mut self, host: &Host, seconds: f32) -> bool {
        let share = 1.0 - EASING.powf(seconds);
        let followed = self.inspect(host).map_or(self.camera.centre, |inspection| {
            inspection.shape.geometry.bounds().centre()
        });
        let camera = &mut self.camera;
        let before = *camera;
        camera.zoom = if (self.target_zoom - camera.zoom).abs() < 0.005 {
            self.target_zoom
        } else {
            camera.zoom + (self.target_zoom - camera.zoom) * share
        };
        for (axis, size) in [256.0, 240.0].into_iter().enumerate() {
            let half = size / 2.0 / camera.zoom.max(1.0);
            camera.centre[axis] =
                (camera.centre[axis] + (followed[axis] - camera.centre[axis]) * share).clamp(half, size - half);
        }
        camera.zoom != self.target_zoom || (0..2).any(|axis| (camera.centre[axis] - before.centre[axis]).abs() > 0.01)
    }
}
