//! The sizes that each kind uses, the odd ones out, and how they fit their sprites.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::{Geometry, Name, Rect};
use serde_json::json;

use super::{Frame, LONGEST_GAP, MOST_KEYS, bounded, runs, size_text};
use crate::report::{Category, Evidence, Report, listed};

/// How many times larger or smaller in area than the usual box an outlier is.
const FAR: i64 = 4;
const LEAST_FITS: u64 = 3;
/// A box whose middle moves further than this from one test to the next belongs to another object in the same slot.
const LONGEST_STEP: f32 = 24.0;

/// One object, for as long as it can be followed.
#[derive(Default)]
struct Life {
    tick: u64,
    middle: [f32; 2],
    sizes: BTreeSet<[i32; 2]>,
}

/// The most sizes that one object of a kind has had.
#[derive(Default)]
struct Variety {
    lives: BTreeMap<Option<i64>, Life>,
    sizes: BTreeSet<[i32; 2]>,
    evidence: Evidence,
}

impl Variety {
    fn add(&mut self, frame: &Frame, id: Option<i64>, bounds: Rect) {
        let Some(life) = bounded(&mut self.lives, id) else {
            return;
        };
        let middle = bounds.centre();
        let has_jumped = (0..2).any(|axis| (middle[axis] - life.middle[axis]).abs() > LONGEST_STEP);
        if has_jumped || life.tick + LONGEST_GAP < frame.tick {
            life.sizes.clear();
        }
        life.tick = frame.tick;
        life.middle = middle;
        if life.sizes.len() < MOST_KEYS {
            life.sizes.insert([bounds.w, bounds.h]);
        }
        if life.sizes.len() > self.sizes.len() {
            self.sizes.clone_from(&life.sizes);
            self.evidence = Evidence::default();
            self.evidence.add(frame.note.frame, bounds);
        }
    }

    fn report(&self, report: &mut Report, routine: &Name, kind: &Name) {
        if self.sizes.len() < 3 {
            return;
        }
        let sizes = listed(self.sizes.iter().take(12).copied().map(size_text));
        let text = format!("{kind} uses {} boxes: {sizes}", self.sizes.len());
        let values = json!({ "kind": kind, "boxes": self.sizes });
        report.find(Category::BoxSet, routine, text, &self.evidence, values);
    }
}

#[derive(Default)]
struct Use {
    evidence: Evidence,
    ids: BTreeSet<Option<i64>>,
}

#[derive(Default)]
struct Fit {
    evidence: Evidence,
    opaque: u64,
    covered: u64,
    sprites: BTreeMap<[i32; 2], u64>,
}

#[derive(Default)]
pub(crate) struct Boxes {
    /// By routine and kind, then size.
    sizes: BTreeMap<[Name; 2], BTreeMap<[i32; 2], Use>>,
    varieties: BTreeMap<[Name; 2], Variety>,
    fits: BTreeMap<(Name, [i32; 2]), Fit>,
}

fn area([w, h]: [i32; 2]) -> i64 {
    i64::from(w) * i64::from(h)
}

impl Boxes {
    pub fn add(&mut self, frame: &Frame) {
        for ([routine, kinds @ ..], tests) in runs(frame) {
            for (side, kind) in kinds.into_iter().enumerate() {
                let key = [routine.clone(), kind];
                let Some(sizes) = bounded(&mut self.sizes, key.clone()) else {
                    continue;
                };
                let variety = self.varieties.entry(key).or_default();
                for shape in tests
                    .iter()
                    .map(|test| test.shapes()[side])
                    .filter(|shape| !matches!(shape.geometry, Geometry::Tile(_)))
                {
                    let bounds = shape.geometry.bounds();
                    variety.add(frame, shape.object.id, bounds);
                    let Some(used) = bounded(sizes, [bounds.w, bounds.h]) else {
                        continue;
                    };
                    used.evidence.add(frame.note.frame, bounds);
                    if used.ids.len() < MOST_KEYS {
                        used.ids.insert(shape.object.id);
                    }
                }
            }
        }
        for sample in &frame.note.fits {
            let bounds = sample.shape.geometry.bounds();
            let Some(fit) = bounded(&mut self.fits, (sample.shape.object.kind.clone(), [bounds.w, bounds.h])) else {
                continue;
            };
            // A fit is measured in the picture, which shows the frame before's tests.
            fit.evidence
                .add(frame.note.frame.saturating_sub(1), bounds.union(sample.sprite));
            fit.opaque += u64::from(sample.opaque);
            fit.covered += u64::from(sample.covered);
            if let Some(count) = bounded(&mut fit.sprites, [sample.sprite.w, sample.sprite.h]) {
                *count += 1;
            }
        }
    }

    pub fn finish(&self, report: &mut Report) {
        for (key @ [routine, kind], sizes) in &self.sizes {
            let is_attack = report
                .findings
                .iter()
                .any(|finding| finding.category == Category::Attack && finding.values["kind"] == **kind);
            if !is_attack && !find_outliers(report, routine, kind, sizes) {
                self.varieties[key].report(report, routine, kind);
            }
        }
        let rows = self.sizes.iter().flat_map(|([routine, kind], sizes)| {
            sizes.iter().map(move |(&size, used)| {
                json!([
                    routine,
                    kind,
                    size_text(size),
                    listed(used.ids.iter().flatten().take(16)),
                    used.evidence.count,
                    used.evidence.frames[0]
                ])
            })
        });
        report.table(
            "Boxes by kind",
            &["routine", "kind", "size", "ids", "tests", "first frame"],
            rows,
        );
        self.finish_fits(report);
    }

    fn finish_fits(&self, report: &mut Report) {
        let mut rows = Vec::new();
        for ((kind, size), fit) in self.fits.iter().filter(|(_, fit)| fit.evidence.count >= LEAST_FITS) {
            let Some((&sprite, _)) = fit.sprites.iter().max_by_key(|(_, count)| **count) else {
                continue;
            };
            let percent = fit.covered * 100 / fit.opaque.max(1);
            let box_text = size_text(*size);
            let sprite_text = size_text(sprite);
            rows.push(json!([
                kind,
                box_text,
                sprite_text,
                percent,
                area(*size) * 100 / area(sprite).max(1),
                fit.evidence.count
            ]));
            // A box that is mostly off the sprite's pixels, such as a kick, has no sprite of its own.
            let is_on_sprite = 4 * fit.covered as i64 >= area(*size) * fit.evidence.count as i64;
            let text = match percent {
                _ if *size == [1, 1] => format!("{kind} is a single point in its {sprite_text} sprite"),
                0..25 if is_on_sprite => format!(
                    "{kind}'s {box_text} box covers only {percent}% of the opaque pixels of its {sprite_text} sprite"
                ),
                _ if area(*size) >= FAR * area(sprite) => {
                    format!("{kind}'s {box_text} box is far larger than its {sprite_text} sprite")
                }
                _ => continue,
            };
            let user = self
                .sizes
                .iter()
                .filter(|([_, of], _)| of == kind)
                .filter_map(|([routine, _], sizes)| Some((sizes.get(size)?.evidence.count, routine)))
                .max();
            let values = json!({ "kind": kind, "box": size, "sprite": sprite, "covered_percent": percent });
            report.find(
                Category::Fit,
                user.map_or(&"shown".into(), |(_, routine)| routine),
                text,
                &fit.evidence,
                values,
            );
        }
        report.table(
            "Boxes against sprites",
            &[
                "kind",
                "box",
                "sprite",
                "opaque pixels covered (%)",
                "area of the sprite's (%)",
                "samples",
            ],
            rows,
        );
    }
}

/// Sizes are weighed by how many objects have them or, where objects have no ids, by how often they are tested.
fn find_outliers(report: &mut Report, routine: &Name, kind: &Name, sizes: &BTreeMap<[i32; 2], Use>) -> bool {
    let has_ids = sizes.values().any(|used| used.ids.len() > 1);
    let weight = |used: &Use| {
        if has_ids {
            used.ids.len() as u64
        } else {
            used.evidence.count
        }
    };
    let total: u64 = sizes.values().map(weight).sum();
    let mut by_area: Vec<_> = sizes.iter().collect();
    by_area.sort_by_key(|(size, _)| area(**size));
    let running = by_area.iter().scan(0, |sum, (size, used)| {
        *sum += weight(used);
        Some((**size, *sum))
    });
    let Some((usual, _)) = running.into_iter().find(|(_, sum)| sum * 2 > total) else {
        return false;
    };
    let near = |a: [i32; 2], b: [i32; 2], factor: i64| area(a) < factor * area(b) && area(b) < factor * area(a);
    let alike: u64 = sizes
        .iter()
        .filter(|(size, _)| near(**size, usual, 2))
        .map(|(_, used)| weight(used))
        .sum();
    // A size that most objects pass through is a phase, such as the start of an explosion.
    let objects = sizes.values().flat_map(|used| &used.ids).collect::<BTreeSet<_>>().len();
    let odd: Vec<_> = sizes
        .iter()
        .filter(|(size, used)| !near(**size, usual, FAR) && weight(used) * 3 <= alike && alike * 10 >= total * 6)
        .filter(|(_, used)| !has_ids || used.ids.len() * 2 <= objects)
        .collect();
    for &(&size, used) in &odd {
        let text = format!(
            "{kind} {} has a {} box among {}{}",
            listed(used.ids.iter().flatten().take(8)),
            size_text(size),
            size_text(usual),
            if size.iter().any(|&side| side < 0) {
                ": an edge has wrapped round the screen"
            } else {
                ""
            }
        );
        report.find(
            Category::Outlier,
            routine,
            text,
            &used.evidence,
            json!({ "kind": kind, "box": size, "usual": usual, "ids": used.ids }),
        );
    }
    !odd.is_empty()
}
