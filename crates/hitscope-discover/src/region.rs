//! Finds the code that runs only while one object is near another, by sliding it along each axis.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use hitscope_core::Registers;

use crate::experiment::{Depth, Experiment, READINGS, Verdict};
use crate::machine::Site;

const STRIDE: i32 = 2;
/// How far to slide from where the two positions are equal, and from anywhere.
const REACH_IF_KNOWN: i32 = 84;
const REACH_IF_UNKNOWN: i32 = 168;
const WIDEST: i32 = 150;
/// How soon after each other the branches of one verdict come together.
const JOINING_STEPS: usize = 12;
const OPEN_PART: i32 = 8;
const MOST_TRIED: usize = 3;

type Visit = (Site, Depth);

/// The regions that are looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Sides {
    Four,
    /// One side may be open, as when a ball hits anywhere behind a bat.
    Three,
}

/// The side that a test leaves open: the first object can go as far as it likes in this direction.
#[derive(Clone, Copy, PartialEq)]
pub struct OpenSide {
    pub axis: usize,
    pub direction: i32,
}

/// The one range of a slide in which a visit is made. Of an open one, only the part next to its end.
#[derive(Clone, Copy)]
struct Range {
    ends: [i32; 2],
    /// How early in the run it is made.
    earliest: usize,
    open: Option<OpenSide>,
}

/// A stretch of a slide over which the code takes one path.
struct Stretch {
    ends: [i32; 2],
    path: Vec<Visit>,
    /// The registers at each run's return.
    returns: Vec<Option<Registers>>,
}

struct Slide {
    stretches: Vec<Stretch>,
    bounded: BTreeMap<Visit, Range>,
}

pub struct Region {
    pub hit: Site,
    /// Where the misses go.
    pub miss: Option<Site>,
    pub verdict: Verdict,
    pub middle: [i32; 2],
    pub open: Option<OpenSide>,
    /// The verdict is reached only after the return, so it may hold for one caller alone.
    pub is_callers: bool,
    /// It is in another subroutine of the caller's, which may be another test altogether.
    pub is_in_sibling: bool,
}

struct Cross {
    visit: Visit,
    ends: [[i32; 2]; 2],
    earliest: usize,
    /// Its corners are cut off.
    round: bool,
    open: Option<OpenSide>,
    slides: [Rc<Slide>; 2],
}

fn middle([low, high]: [i32; 2]) -> i32 {
    (low + high).div_euclid(2)
}

/// The visits of a run, and the registers when it returns.
fn run_at(experiment: &mut Experiment, moved: [i32; 2]) -> (Vec<Visit>, Option<Registers>) {
    let (mut path, mut returned) = (Vec::new(), None);
    experiment.set_up(moved, None);
    experiment.run(|console, cpu, depth| {
        returned = returned.or((depth.calls < 0).then_some(cpu));
        path.extend((depth.calls <= 0).then(|| (Site::at(console, cpu.pc), depth)));
        false
    });
    (path, returned)
}

fn slide(experiment: &mut Experiment, through: [i32; 2], axis: usize, sides: Sides) -> Slide {
    let known = experiment.sample.differences[axis];
    let (centre, reach) = known.map_or((0, REACH_IF_UNKNOWN), |difference| {
        (-i32::from(difference), REACH_IF_KNOWN)
    });
    let mut stretches: Vec<Stretch> = Vec::new();
    for at in (centre - reach..=centre + reach).step_by(STRIDE as usize) {
        let mut moved = through;
        moved[axis] = at;
        let (path, returned) = run_at(experiment, moved);
        match stretches.last_mut().filter(|last| last.path == path) {
            Some(last) => (last.ends[1], _) = (at, last.returns.push(returned)),
            None => stretches.push(Stretch {
                ends: [at, at],
                path,
                returns: vec![returned],
            }),
        }
    }
    let mut ranges = HashMap::<Visit, Vec<([i32; 2], usize)>>::new();
    for Stretch { ends, path, .. } in &stretches {
        for (earliest, visit) in path.iter().enumerate() {
            let known = ranges.entry(*visit).or_default();
            match known.last_mut().filter(|(last, _)| last[1] + STRIDE >= ends[0]) {
                Some((last, first)) => (last[1], *first) = (ends[1], earliest.min(*first)),
                None => known.push((*ends, earliest)),
            }
        }
    }
    // A half-plane looks bounded where a byte wraps.
    let wraps = experiment.wraps(axis);
    let wraps_after = |at: i32| wraps.iter().any(|wrap| (wrap - at - 1).rem_euclid(256) < STRIDE);
    let range = |&([low, high], earliest): &([i32; 2], usize)| {
        let is_edge = [
            low > centre - reach && !wraps_after(low - STRIDE),
            high < centre + reach && !wraps_after(high),
        ];
        let open = |ends, direction| {
            (sides == Sides::Three).then_some(Range {
                ends,
                earliest,
                open: Some(OpenSide { axis, direction }),
            })
        };
        match is_edge {
            [true, true] => (high - low <= WIDEST).then_some(Range {
                ends: [low, high],
                earliest,
                open: None,
            }),
            [true, false] => open([low, high.min(low + OPEN_PART)], 1),
            [false, true] => open([low.max(high - OPEN_PART), high], -1),
            [false, false] => None,
        }
    };
    let only_one = |(visit, ranges): (Visit, Vec<([i32; 2], usize)>)| {
        let usable = ranges.iter().filter_map(|whole| Some((whole.0, range(whole)?)));
        let (whole, nearest) =
            usable.min_by_key(|(_, range)| (range.open.is_some(), (middle(range.ends) - centre).abs()))?;
        // A byte wraps, so a long slide can meet the same range again.
        let is_again = |ends: &[i32; 2]| (0..2).any(|end| (ends[end] - whole[end]) % 256 == 0);
        ranges
            .iter()
            .all(|(ends, _)| is_again(ends))
            .then_some((visit, nearest))
    };
    Slide {
        bounded: ranges.into_iter().filter_map(only_one).collect(),
        stretches,
    }
}

impl Slide {
    /// The middles of the narrowest ranges, and of the earliest, as the others may be those of the tests that follow.
    fn middles(&self) -> BTreeSet<i32> {
        let mut middles = BTreeSet::new();
        for is_open in [false, true] {
            let ranges = || self.bounded.values().filter(|range| range.open.is_some() == is_open);
            let by_width: BTreeSet<_> = ranges()
                .map(|&Range { ends, .. }| (ends[1] - ends[0], middle(ends)))
                .collect();
            middles.extend(by_width.into_iter().take(MOST_TRIED).map(|(_, middle)| middle));
            middles.extend(
                ranges()
                    .min_by_key(|range| range.earliest)
                    .map(|range| middle(range.ends)),
            );
        }
        middles
    }
}

impl Cross {
    fn lies_within(&self, other: &Self, margin: i32) -> bool {
        (0..2).all(|axis| {
            other.ends[axis][0] + margin <= self.ends[axis][0] && self.ends[axis][1] + margin <= other.ends[axis][1]
        })
    }

    /// A test by distance has a branch for each side, which is a smaller box and soon joins the whole.
    fn is_part_of(&self, whole: &Self) -> bool {
        self.ends != whole.ends
            && self.lies_within(whole, 0)
            && (self.earliest..=self.earliest + JOINING_STEPS).contains(&whole.earliest)
    }

    /// A quick test with room to spare often comes before the real one.
    fn only_prepares(&self, finer: &Self) -> bool {
        let margin = if finer.round && !self.round { 0 } else { STRIDE };
        finer.earliest > self.earliest && (finer.round || !self.round) && finer.lies_within(self, margin)
    }

    fn region(&self) -> Region {
        let (hit, depth) = self.visit;
        let stretches = || self.slides.iter().flat_map(|slide| &slide.stretches);
        let hits_at = |stretch: &Stretch| stretch.path.iter().position(|visit| *visit == self.visit);
        // Code after the return belongs to one caller, and a flag serves all.
        let flag = READINGS
            .iter()
            .filter(|_| depth.calls < 0 && depth.is_own)
            .find(|(_, reading)| {
                stretches().all(|stretch| {
                    stretch
                        .returns
                        .iter()
                        .all(|cpu| cpu.map(reading) == Some(hits_at(stretch).is_some()))
                })
            });
        let ends_a_miss = |visit: &&Visit| {
            stretches().all(|stretch| match hits_at(stretch) {
                Some(at) => stretch.path[..=at].iter().all(|before| before.0 != visit.0),
                None => stretch.path.contains(visit),
            })
        };
        let a_miss = stretches().find(|stretch| hits_at(stretch).is_none());
        Region {
            hit,
            miss: a_miss
                .and_then(|stretch| stretch.path.iter().find(ends_a_miss))
                .map(|visit| visit.0),
            verdict: flag.map_or(Verdict::Reaches(hit), |(name, _)| Verdict::Returns(name)),
            middle: self.ends.map(middle),
            open: self.open,
            is_callers: (depth.calls < 0 || !depth.is_own) && flag.is_none(),
            is_in_sibling: !depth.is_own,
        }
    }
}

/// The regions that are bounded on both axes, the earliest reached first, and then any with an open side.
pub fn find(experiment: &mut Experiment, sides: Sides) -> Vec<Region> {
    let axis = experiment.sample.first.axis;
    let mut point = experiment
        .sample
        .differences
        .map(|difference| -i32::from(difference.unwrap_or(0)));
    let mut slides = HashMap::new();
    let mut slide_through = |point: [i32; 2], axis: usize| {
        Rc::clone(
            slides
                .entry((axis, point[1 - axis]))
                .or_insert_with(|| Rc::new(slide(experiment, point, axis, sides))),
        )
    };
    let mut crosses = Vec::new();
    for along in slide_through(point, axis).middles() {
        point[axis] = along;
        for across in slide_through(point, 1 - axis).middles() {
            point[1 - axis] = across;
            let slides = [0, 1].map(|axis| slide_through(point, axis));
            for (&visit, x) in &slides[0].bounded {
                let cross = |y: &Range| Cross {
                    visit,
                    ends: [x.ends, y.ends],
                    earliest: x.earliest,
                    round: false,
                    open: x.open.or(y.open),
                    slides: slides.clone(),
                };
                crosses.extend(
                    slides[1]
                        .bounded
                        .get(&visit)
                        .filter(|y| x.open.and(y.open).is_none())
                        .map(cross),
                );
            }
        }
    }
    let area = |cross: &Cross| cross.ends.iter().map(|[low, high]| high - low + 1).product::<i32>();
    crosses.sort_by_key(|cross| (cross.earliest, cross.visit, -area(cross)));
    let (mut visits, mut shapes, mut corners) = (BTreeSet::new(), BTreeSet::new(), HashMap::new());
    crosses.retain(|cross| visits.insert(cross.visit));
    // Both sides of the one edge of an open region can have code of their own, and a hit has more to do than a miss.
    let length = |cross: &Cross| crosses.iter().filter(|other| other.ends == cross.ends).count();
    let open = crosses
        .iter()
        .filter(|cross| cross.open.is_some())
        .rev()
        .max_by_key(|cross| length(cross))
        .map(Cross::region);
    crosses.retain(|cross| cross.open.is_none());
    for cross in &mut crosses {
        let [xs, ys] = cross.ends;
        let paths = corners
            .entry(cross.ends)
            .or_insert_with(|| [0, 1, 2, 3].map(|at| run_at(experiment, [xs[at & 1], ys[at >> 1]]).0));
        cross.round = paths.iter().all(|path| !path.contains(&cross.visit));
    }
    crosses.retain(|cross| shapes.insert((cross.ends, cross.round)));
    let is_whole = |part: &&Cross| !crosses.iter().any(|whole| part.is_part_of(whole));
    let mut whole: Vec<&Cross> = crosses.iter().filter(is_whole).collect();
    let finer = whole.clone();
    whole.sort_by_key(|coarse| finer.iter().any(|finer| coarse.only_prepares(finer)));
    whole
        .into_iter()
        .take(MOST_TRIED)
        .map(Cross::region)
        .chain(open)
        .collect()
}
