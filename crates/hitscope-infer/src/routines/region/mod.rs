//! Finds the code that runs only while one object is near another, by sliding it along each axis.

mod slide;

use std::collections::BTreeSet;
use std::rc::Rc;

use hitscope_profile::Reading;
use rustc_hash::FxHashMap;

use crate::routines::experiment::{Experiment, Verdict};
use crate::routines::machine::Site;
use slide::{STRIDE, Slide, Span, Stretch, Visit, run_at};

/// How soon after each other the branches of one verdict come together.
const JOINING_STEPS: usize = 12;
const MOST_TRIED: usize = 3;

/// The regions that are looked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sides {
    Four,
    /// One side may be open, as when a ball hits anywhere behind a bat.
    Three,
    /// A band across the screen: only one axis is tested.
    Two,
    /// Four, with one verdict after a search for the nearest of several objects.
    Nearest,
    /// The first or the second of two ranges on one axis that lead to one verdict, as the halves of a gate do.
    Part(usize),
}

impl Sides {
    /// Whether the game's verdict is on other pairs of shapes too.
    pub fn shares_verdict(self) -> bool {
        matches!(self, Self::Nearest | Self::Part(_))
    }
}

/// The side that a test leaves open: the first object can go as far as it likes in this direction.
#[derive(Clone, Copy, PartialEq)]
pub struct OpenSide {
    pub axis: usize,
    pub direction: i32,
}

pub struct Region {
    pub hit: Site,
    pub verdict: Verdict,
    pub middle: [i32; 2],
    pub open: Option<OpenSide>,
    /// The axis that the test leaves out.
    pub free_axis: Option<usize>,
    /// The verdict is reached only after the return, so it may hold for one caller alone.
    pub is_callers: bool,
    /// It is in another subroutine of the caller's, which may be another test altogether.
    pub is_in_sibling: bool,
    /// The subroutines that return on the way to the hit.
    pub returns: usize,
    pub sides: Sides,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Area {
    x: Span,
    y: Span,
}

impl Area {
    fn size(self) -> i32 {
        (self.x.length() + 1) * (self.y.length() + 1)
    }

    fn lies_within(self, outer: Self, margin: i32) -> bool {
        self.x.lies_within(outer.x, margin) && self.y.lies_within(outer.y, margin)
    }

    fn corners(self) -> [[i32; 2]; 4] {
        let Self { x, y } = self;
        [[x.start, y.start], [x.end, y.start], [x.start, y.end], [x.end, y.end]]
    }
}

/// A visit that is bounded in two slides which cross each other.
struct Cross {
    visit: Visit,
    area: Area,
    earliest: usize,
    /// Its corners are cut off.
    is_round: bool,
    open: Option<OpenSide>,
    slides: [Rc<Slide>; 2],
}

impl Cross {
    /// A test by distance has a branch for each side, which is a smaller box and soon joins the whole.
    fn is_part_of(&self, whole: &Self) -> bool {
        let joins_soon = (self.earliest..=self.earliest + JOINING_STEPS).contains(&whole.earliest);
        self.area != whole.area && self.area.lies_within(whole.area, 0) && joins_soon
    }

    /// A quick test with room to spare often comes before the real one.
    fn only_prepares(&self, finer: &Self) -> bool {
        let margin = if finer.is_round && !self.is_round { 0 } else { STRIDE };
        let is_no_coarser = finer.is_round || !self.is_round;
        finer.earliest > self.earliest && is_no_coarser && finer.area.lies_within(self.area, margin)
    }

    fn stretches(&self) -> impl Iterator<Item = &Stretch> {
        self.slides.iter().flat_map(|slide| &slide.stretches)
    }

    /// Where in a stretch's path the hit is, if it has one.
    fn hit_in(&self, stretch: &Stretch) -> Option<usize> {
        stretch.path.iter().position(|visit| *visit == self.visit)
    }

    /// Code after the return belongs to one caller, while a flag that tells the same serves all.
    fn returned_flag(&self) -> Option<Reading> {
        let depth = self.visit.depth;
        if depth.calls >= 0 || !depth.is_own {
            return None;
        }
        for reading in Reading::usual() {
            let tells_verdict = |stretch: &Stretch| {
                let is_hit = self.hit_in(stretch).is_some();
                stretch
                    .returns
                    .iter()
                    .all(|cpu| cpu.map(|cpu| reading.is_hit(cpu)) == Some(is_hit))
            };
            if self.stretches().all(tells_verdict) {
                return Some(reading);
            }
        }
        None
    }

    /// Whether every miss comes to this visit, and no hit has passed it on its way.
    fn ends_a_miss(&self, visit: &Visit) -> bool {
        self.stretches().all(|stretch| match self.hit_in(stretch) {
            Some(hit) => stretch.path[..=hit].iter().all(|before| before.site != visit.site),
            None => stretch.path.contains(visit),
        })
    }

    fn miss(&self) -> Option<Site> {
        let missing = self.stretches().find(|stretch| self.hit_in(stretch).is_none())?;
        let visit = missing.path.iter().find(|visit| self.ends_a_miss(visit))?;
        Some(visit.site)
    }

    fn region(&self, sides: Sides, free_axis: Option<usize>) -> Region {
        let Visit { site, depth } = self.visit;
        let flag = self.returned_flag();
        let by_code = || Verdict::Reaches {
            hit: site,
            miss: self.miss(),
        };
        Region {
            hit: site,
            verdict: flag.map_or_else(by_code, Verdict::Returns),
            middle: [self.area.x.middle(), self.area.y.middle()],
            open: self.open,
            free_axis,
            is_callers: (depth.calls < 0 || !depth.is_own) && flag.is_none(),
            is_in_sibling: !depth.is_own,
            returns: depth.calls.min(0).unsigned_abs() as usize,
            sides,
        }
    }
}

/// Makes each slide once.
struct Slider<'a, 'b> {
    experiment: &'a mut Experiment<'b>,
    sides: Sides,
    /// By axis, and by the place on the other axis.
    made: FxHashMap<(usize, i32), Rc<Slide>>,
}

impl Slider<'_, '_> {
    fn through(&mut self, point: [i32; 2], axis: usize) -> Rc<Slide> {
        let make = || Rc::new(Slide::along(self.experiment, point, axis, self.sides));
        self.made.entry((axis, point[1 - axis])).or_insert_with(make).clone()
    }

    fn crosses_at(&mut self, point: [i32; 2]) -> Vec<Cross> {
        let slides = [self.through(point, 0), self.through(point, 1)];
        let mut crosses = Vec::new();
        for (&visit, x) in &slides[0].bounded {
            let Some(y) = slides[1].bounded.get(&visit) else {
                continue;
            };
            let has_its_part = x.is_part != y.is_part || !matches!(self.sides, Sides::Part(_));
            if has_its_part && (x.open.is_none() || y.open.is_none()) {
                let area = Area { x: x.span, y: y.span };
                let open = x.open.or(y.open);
                crosses.push(Cross {
                    visit,
                    area,
                    earliest: x.earliest,
                    is_round: false,
                    open,
                    slides: slides.clone(),
                });
            }
        }
        crosses
    }

    /// The visits that are bounded along `axis`, and after which the other axis has no say.
    fn bands_at(&mut self, point: [i32; 2], axis: usize) -> Vec<Cross> {
        let slides = [self.through(point, 0), self.through(point, 1)];
        let mut bands = Vec::new();
        for (&visit, range) in &slides[axis].bounded {
            if slides[1 - axis].changes_nothing_after(visit) {
                let mut spans = point.map(|at| Span { start: at, end: at });
                spans[axis] = range.span;
                let area = Area {
                    x: spans[0],
                    y: spans[1],
                };
                bands.push(Cross {
                    visit,
                    area,
                    earliest: range.earliest,
                    is_round: false,
                    open: None,
                    slides: slides.clone(),
                });
            }
        }
        bands
    }
}

/// The largest cross of each visit, the earliest reached first.
fn all_crosses(experiment: &mut Experiment, sides: Sides) -> Vec<Cross> {
    let axis = experiment.sample.first.axis;
    let mut point = experiment
        .sample
        .differences
        .map(|difference| -i32::from(difference.unwrap_or(0)));
    let mut slider = Slider {
        experiment,
        sides,
        made: FxHashMap::default(),
    };
    let mut crosses = Vec::new();
    for along in slider.through(point, axis).middles() {
        point[axis] = along;
        if sides == Sides::Two {
            crosses.extend(slider.bands_at(point, axis));
            continue;
        }
        for across in slider.through(point, 1 - axis).middles() {
            point[1 - axis] = across;
            crosses.extend(slider.crosses_at(point));
        }
    }
    crosses.sort_by_key(|cross| (cross.earliest, cross.visit, -cross.area.size()));
    let mut visits = BTreeSet::new();
    crosses.retain(|cross| visits.insert(cross.visit));
    crosses
}

/// Both sides of the one edge of an open region can have code of their own, and a hit has more to do than a miss.
fn open_region(crosses: &[Cross], sides: Sides) -> Option<Region> {
    let length_of_code = |cross: &&Cross| crosses.iter().filter(|other| other.area == cross.area).count();
    let open = crosses.iter().filter(|cross| cross.open.is_some());
    open.rev()
        .max_by_key(length_of_code)
        .map(|cross| cross.region(sides, None))
}

fn mark_round(experiment: &mut Experiment, crosses: &mut [Cross]) {
    let mut corner_paths = FxHashMap::default();
    for cross in crosses {
        let run_corners = || cross.area.corners().map(|corner| run_at(experiment, corner).path);
        let paths = corner_paths.entry(cross.area).or_insert_with(run_corners);
        cross.is_round = paths.iter().all(|path| !path.contains(&cross.visit));
    }
}

/// The regions that are bounded on both axes, the earliest reached first, and then any with an open side.
pub fn find(experiment: &mut Experiment, sides: Sides) -> Vec<Region> {
    let mut crosses = all_crosses(experiment, sides);
    let free_axis = (sides == Sides::Two).then_some(1 - experiment.sample.first.axis);
    let open = open_region(&crosses, sides);
    crosses.retain(|cross| cross.open.is_none());
    mark_round(experiment, &mut crosses);
    let mut shapes = BTreeSet::new();
    crosses.retain(|cross| shapes.insert((cross.area, cross.is_round)));

    let is_whole = |cross: &&Cross| !crosses.iter().any(|other| cross.is_part_of(other));
    let wholes: Vec<&Cross> = crosses.iter().filter(is_whole).collect();
    let mut ranked = wholes.clone();
    ranked.sort_by_key(|coarse| wholes.iter().any(|finer| coarse.only_prepares(finer)));
    ranked
        .into_iter()
        .take(MOST_TRIED)
        .map(|cross| cross.region(sides, free_axis))
        .chain(open)
        .collect()
}
