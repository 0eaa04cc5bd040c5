//! Tracing the signs that mean something to the pixel, and the regions that they make.

use anyhow::Result;
use hitscope_collide::{Effect, Geometry, Rect, Rgba};
use hitscope_overlay::{Mark, effect_color};
use hitscope_session::Progress;
use rayon::prelude::*;
use serde::Serialize;

use super::signs::{Grid, Sign, SignReader};
use super::{Probe, SCREEN};
use crate::player::push::Push;
use crate::trial::Trial;

/// What the game does when the subject is at a place, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reaction {
    /// The subject loses control or begins to flicker.
    Hurts,
    /// Something is changed for good, and it happens only once.
    Collects,
    /// Something is changed for good, and what that means is not known.
    Reacts,
    /// The subject cannot fall or walk down from there.
    Stops,
}

impl Reaction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hurts => "hurts",
            Self::Collects => "collects",
            Self::Reacts => "reacts",
            Self::Stops => "stops",
        }
    }

    pub fn color(self) -> Rgba {
        effect_color(match self {
            Self::Hurts => Effect::Hurts,
            Self::Collects => Effect::Collects,
            Self::Reacts => Effect::Unknown,
            Self::Stops => Effect::Supports,
        })
    }
}

/// One connected set of places with one effect.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Region {
    #[serde(flatten)]
    pub bounds: Rect,
    pub places: usize,
    pub effect: Reaction,
    /// The first instruction that runs only there.
    pub pc: Option<u16>,
    pub prg: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RegionMap {
    /// The bounds of the object's sprites. A place is where their middle is.
    pub object: Rect,
    /// The places that were tried.
    pub area: Rect,
    pub regions: Vec<Region>,
    /// What could not be found out.
    pub notes: Vec<String>,
    /// For each pixel of the screen.
    #[serde(skip)]
    reactions: Vec<Option<Reaction>>,
}

/// What happens at a place, and the sign that shows it, if it was found by one.
pub(super) type Finding = Option<(Reaction, Option<Sign>)>;

fn pixel_index([x, y]: [i32; 2]) -> usize {
    (y * SCREEN.w + x) as usize
}

fn neighbours([x, y]: [i32; 2]) -> [[i32; 2]; 4] {
    [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]
}

/// The pixels between four points of the grid.
fn cell_pixels(corner: [i32; 2], opposite: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    (corner[1]..=opposite[1]).flat_map(move |y| (corner[0]..=opposite[0]).map(move |x| [x, y]))
}

/// The finding at each pixel of the screen. It is that of the grid's points around it if they agree, and else `exact`.
fn refine(
    grid: &Grid,
    at_points: &[Finding],
    trial: impl Fn() -> Trial<'static> + Send + Sync,
    exact: impl Fn(&mut Trial, [i32; 2]) -> Result<Finding> + Send + Sync,
) -> Result<Vec<Finding>> {
    let reaction = |point: usize| at_points[point].map(|(reaction, _)| reaction);
    let rows = grid.places.len() / grid.columns;
    let mut findings = vec![None; (SCREEN.w * SCREEN.h) as usize];
    let mut doubtful = Vec::new();
    for (first, &at_first) in at_points.iter().enumerate() {
        let across = usize::from(first % grid.columns + 1 < grid.columns);
        let down = if first / grid.columns + 1 < rows {
            grid.columns
        } else {
            0
        };
        let corners = [first, first + across, first + down, first + down + across];
        let pixels = cell_pixels(grid.places[first], grid.places[first + down + across]);
        if corners.iter().all(|&corner| reaction(corner) == reaction(first)) {
            for pixel in pixels {
                findings[pixel_index(pixel)] = at_first;
            }
        } else {
            doubtful.extend(pixels);
        }
    }
    doubtful.sort_unstable();
    doubtful.dedup();
    let tried = doubtful.par_iter().map_init(trial, |trial, &pixel| exact(trial, pixel));
    for (&pixel, finding) in doubtful.iter().zip(tried.collect::<Result<Vec<Finding>>>()?) {
        findings[pixel_index(pixel)] = finding;
    }
    Ok(findings)
}

/// `meanings` has the gravest first.
pub(super) fn trace_signs(
    reader: &SignReader,
    grid: &Grid,
    meanings: &[(Sign, Reaction)],
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let mut at_points = vec![None; grid.places.len()];
    for &(sign, reaction) in meanings.iter().rev() {
        for class in grid.classes.iter().filter(|class| class.sign == sign) {
            for &place in &class.places {
                at_points[place] = Some((reaction, Some(sign)));
            }
        }
    }
    let frames = meanings.iter().map(|(sign, _)| sign.frame + 1).max().unwrap_or(1);
    let trial = || reader.trial_for(meanings.iter().map(|(sign, _)| sign.pc));
    refine(grid, &at_points, trial, |trial, pixel| {
        progress.tick()?;
        let shown = reader.read(trial, pixel, frames);
        // Elsewhere a later frame's sign shows where an object has moved to.
        let is_expected = |sign: Sign| {
            let mut near = grid.points_near(pixel).filter_map(|point| at_points[point]);
            near.any(|(_, found)| found.is_some_and(|found: Sign| found.frame == sign.frame))
        };
        let gravest = meanings
            .iter()
            .find(|(sign, _)| shown.contains(sign) && is_expected(*sign));
        Ok(gravest.map(|&(sign, reaction)| (reaction, Some(sign))))
    })
}

/// The places from which the subject does not get one pixel down.
pub(super) fn trace_stops(probe: &Probe, push: &Push, grid: &Grid, progress: &Progress) -> Result<Vec<Finding>> {
    let trial = || Trial::blank(&probe.rom);
    let exact = |trial: &mut Trial, place: [i32; 2]| {
        progress.tick()?;
        let down = push.travel(&probe.subject, trial, probe.home, probe.offset_to(place));
        Ok((down <= 0).then_some((Reaction::Stops, None)))
    };
    let tried = grid
        .places
        .par_iter()
        .map_init(trial, |trial, &place| exact(trial, place));
    refine(grid, &tried.collect::<Result<Vec<Finding>>>()?, trial, exact)
}

fn connected_regions(found: &[Finding]) -> Vec<Region> {
    let mut is_taken = vec![false; found.len()];
    let mut regions = Vec::new();
    for first in cell_pixels([0, 0], [SCREEN.w - 1, SCREEN.h - 1]) {
        let Some((effect, sign)) = found[pixel_index(first)].filter(|_| !is_taken[pixel_index(first)]) else {
            continue;
        };
        let mut pixels = Vec::new();
        let mut waiting = vec![first];
        while let Some(pixel) = waiting.pop() {
            let belongs = SCREEN.contains(pixel) && found[pixel_index(pixel)].is_some_and(|(its, _)| its == effect);
            if belongs && !std::mem::replace(&mut is_taken[pixel_index(pixel)], true) {
                pixels.push(pixel);
                waiting.extend(neighbours(pixel));
            }
        }
        let bounds = Rect::around(pixels.iter().copied()).unwrap_or_default();
        regions.push(Region {
            bounds,
            places: pixels.len(),
            effect,
            pc: sign.map(|sign| sign.pc),
            prg: sign.and_then(|sign| sign.prg),
        });
    }
    regions.sort_by_key(|region| region.effect);
    regions
}

impl RegionMap {
    pub(super) fn new(object: Rect, area: Rect, findings: &[Finding], notes: Vec<String>) -> Self {
        let reactions = findings
            .iter()
            .map(|finding| finding.map(|(reaction, _)| reaction))
            .collect();
        Self {
            object,
            area,
            regions: connected_regions(findings),
            notes,
            reactions,
        }
    }

    pub fn reaction_at(&self, pixel: [i32; 2]) -> Option<Reaction> {
        SCREEN
            .contains(pixel)
            .then(|| self.reactions[pixel_index(pixel)])
            .flatten()
    }

    /// The regions in their colours, with a stronger edge, and a dot on the object's own place.
    pub fn marks(&self) -> Vec<Mark> {
        let color_at = |pixel: [i32; 2]| {
            let Some(reaction) = self.reaction_at(pixel) else {
                return [0; 4];
            };
            let is_edge = neighbours(pixel)
                .iter()
                .any(|&other| self.reaction_at(other) != Some(reaction));
            let [red, green, blue, _] = reaction.color();
            [red, green, blue, if is_edge { 230 } else { 90 }]
        };
        let pixels = cell_pixels([0, 0], [SCREEN.w - 1, SCREEN.h - 1])
            .map(color_at)
            .collect();
        let middle = Geometry::Point([self.object.x + self.object.w / 2, self.object.y + self.object.h / 2]);
        vec![
            Mark::Image {
                at: [0, 0],
                width: SCREEN.w as usize,
                pixels,
            },
            Mark::Shape {
                geometry: middle,
                outline: [255; 4],
                fill: [255, 255, 255, 90],
            },
        ]
    }
}
