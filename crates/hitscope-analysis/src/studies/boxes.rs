//! The sizes that each kind uses, the odd ones out, and how they fit their sprites.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::{Geometry, Name};
use serde_json::json;

use super::{Frame, MOST_KEYS, bounded, runs, size_text};
use crate::report::{Category, Evidence, Report, listed};

/// How many times larger or smaller in area than the usual box an outlier is.
const FAR: i64 = 4;
const LEAST_FITS: u64 = 3;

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
    fits: BTreeMap<(Name, [i32; 2]), Fit>,
}

fn area([w, h]: [i32; 2]) -> i64 {
    i64::from(w) * i64::from(h)
}

impl Boxes {
    pub fn add(&mut self, frame: &Frame) {
        for ([routine, kinds @ ..], tests) in runs(frame) {
            for (side, kind) in kinds.into_iter().enumerate() {
                let Some(sizes) = bounded(&mut self.sizes, [routine.clone(), kind]) else {
                    continue;
                };
                for shape in tests
                    .iter()
                    .map(|test| test.shapes()[side])
                    .filter(|shape| !matches!(shape.geometry, Geometry::Tile(_)))
                {
                    let bounds = shape.geometry.bounds();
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
        for ([routine, kind], sizes) in &self.sizes {
            let is_attack = report
                .findings
                .iter()
                .any(|finding| finding.category == Category::Attack && finding.values["kind"] == **kind);
            if !is_attack && !find_outliers(report, routine, kind, sizes) {
                let most_of_one = sizes
                    .values()
                    .flat_map(|used| &used.ids)
                    .map(|id| sizes.values().filter(|used| used.ids.contains(id)).count())
                    .take(500)
                    .max();
                if let Some(used) = sizes.values().next().filter(|_| most_of_one >= Some(3)) {
                    let text = format!(
                        "{kind} uses {} boxes: {}",
                        sizes.len(),
                        listed(sizes.keys().take(12).copied().map(size_text))
                    );
                    report.find(
                        Category::BoxSet,
                        routine,
                        text,
                        &used.evidence,
                        json!({ "kind": kind, "boxes": sizes.keys().collect::<Vec<_>>() }),
                    );
                }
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
            let text = match percent {
                _ if *size == [1, 1] => format!("{kind} is a single point in its {sprite_text} sprite"),
                0..25 => format!(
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
