//! Slides one object along an axis, and notes which code runs only within a range of the slide.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_core::Registers;
use rustc_hash::FxHashMap;

use super::{MOST_TRIED, OpenSide, Sides};
use crate::routines::experiment::{Depth, Experiment};
use crate::routines::machine::Site;

/// A wider range of hits, in pixels, is a part of the screen and no object.
const WIDEST_REGION: i32 = 150;
pub const STRIDE: i32 = 2;
/// Both reaches are multiples of it.
const LONG_STRIDE: i32 = 6;
const THIN_REGIONS_LIE_WITHIN: i32 = 18;
/// How far to slide from where the two positions are equal, and from anywhere.
const REACH_IF_KNOWN: i32 = 84;
const REACH_IF_UNKNOWN: i32 = 168;
/// Of a range with an open side, this much next to its one end is kept.
const OPEN_PART: i32 = 8;

/// An instruction that ran, and where it did.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Visit {
    pub site: Site,
    pub depth: Depth,
}

/// Moves along one axis. Both ends count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: i32,
    pub end: i32,
}

impl Span {
    pub fn middle(self) -> i32 {
        (self.start + self.end).div_euclid(2)
    }

    pub fn length(self) -> i32 {
        self.end - self.start
    }

    pub fn lies_within(self, outer: Self, margin: i32) -> bool {
        outer.start + margin <= self.start && self.end + margin <= outer.end
    }

    /// A byte wraps, so a long slide can meet the same span again.
    fn repeats(self, other: Self) -> bool {
        (self.start - other.start) % 256 == 0 || (self.end - other.end) % 256 == 0
    }
}

/// A span of a slide in which a visit is made.
#[derive(Clone, Copy)]
pub struct Range {
    pub span: Span,
    /// How early in the run it is made.
    pub earliest: usize,
    pub open: Option<OpenSide>,
    /// It is one of two in which the visit is made.
    pub is_part: bool,
}

/// A stretch of a slide over which the code takes one path.
pub struct Stretch {
    span: Span,
    pub path: Vec<Visit>,
    /// The registers at each run's return.
    pub returns: Vec<Option<Registers>>,
}

/// One run of a test.
pub struct Run {
    pub path: Vec<Visit>,
    returned: Option<Registers>,
}

pub fn run_at(experiment: &mut Experiment, moved: [i32; 2]) -> Run {
    let mut run = Run {
        path: Vec::new(),
        returned: None,
    };
    experiment.set_up(moved, None);
    experiment.run(|console, cpu, depth| {
        if depth.calls < 0 && run.returned.is_none() {
            run.returned = Some(cpu);
        }
        if depth.calls <= 0 {
            run.path.push(Visit {
                site: Site::at(console, cpu.pc),
                depth,
            });
        }
        false
    });
    run
}

/// How far a slide goes, and where a half-plane only looks bounded because a byte wraps.
struct Track {
    axis: usize,
    whole: Span,
    wraps: Vec<i32>,
    sides: Sides,
}

impl Track {
    fn wraps_after(&self, at: i32) -> bool {
        self.wraps.iter().any(|wrap| (wrap - at - 1).rem_euclid(256) < STRIDE)
    }

    /// The range as a side of a region, if its ends are true edges.
    fn bounded(&self, range: Range) -> Option<Range> {
        let Span { start, end } = range.span;
        let starts_at_edge = start > self.whole.start && !self.wraps_after(start - STRIDE);
        let ends_at_edge = end < self.whole.end && !self.wraps_after(end);
        let (span, direction) = match (starts_at_edge, ends_at_edge) {
            (true, true) => return (range.span.length() <= WIDEST_REGION).then_some(range),
            (true, false) => (
                Span {
                    start,
                    end: end.min(start + OPEN_PART),
                },
                1,
            ),
            (false, true) => (
                Span {
                    start: start.max(end - OPEN_PART),
                    end,
                },
                -1,
            ),
            (false, false) => return None,
        };
        let open = Some(OpenSide {
            axis: self.axis,
            direction,
        });
        (self.sides == Sides::Three || range.is_part).then_some(Range { span, open, ..range })
    }

    /// The bounded range nearest to the middle, if all the others only repeat it.
    fn only_range(&self, ranges: &[Range]) -> Option<Range> {
        let usable = ranges.iter().filter_map(|&whole| Some((whole, self.bounded(whole)?)));
        let remoteness = |range: &Range| (range.open.is_some(), (range.span.middle() - self.whole.middle()).abs());
        let (whole, nearest) = usable.min_by_key(|(_, range)| remoteness(range))?;
        ranges
            .iter()
            .all(|range| range.span.repeats(whole.span))
            .then_some(nearest)
    }

    /// One of the two ranges around the gap that is nearest to the middle.
    fn part(&self, ranges: &[Range]) -> Option<Range> {
        let Sides::Part(which) = self.sides else {
            return None;
        };
        let remoteness = |pair: &&[Range]| {
            let gap = Span {
                start: pair[0].span.end,
                end: pair[1].span.start,
            };
            (gap.middle() - self.whole.middle()).abs()
        };
        let pair = ranges.windows(2).min_by_key(remoteness)?;
        self.bounded(Range {
            is_part: true,
            ..pair[which]
        })
    }
}

pub struct Slide {
    pub stretches: Vec<Stretch>,
    pub bounded: BTreeMap<Visit, Range>,
}

/// The runs of a slide, in order. Away from its middle, places between two runs with one path are taken to have it too.
fn runs(experiment: &mut Experiment, through: [i32; 2], track: &Track) -> Vec<(i32, Run)> {
    let mut run_with = |at: i32| {
        let mut moved = through;
        moved[track.axis] = at;
        run_at(experiment, moved)
    };
    let Span { start, end } = track.whole;
    let mut runs = vec![(start, run_with(start))];
    for at in (start + LONG_STRIDE..=end).step_by(LONG_STRIDE as usize) {
        let run = run_with(at);
        let is_like_last = runs.last().is_some_and(|(_, last)| last.path == run.path);
        if !is_like_last || (at - track.whole.middle()).abs() <= THIN_REGIONS_LIE_WITHIN {
            for between in (at - LONG_STRIDE + STRIDE..at).step_by(STRIDE as usize) {
                runs.push((between, run_with(between)));
            }
        }
        runs.push((at, run));
    }
    runs
}

fn stretches(experiment: &mut Experiment, through: [i32; 2], track: &Track) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for (at, Run { path, returned }) in runs(experiment, through, track) {
        match stretches.last_mut().filter(|last| last.path == path) {
            Some(last) => {
                last.span.end = at;
                last.returns.push(returned);
            }
            None => stretches.push(Stretch {
                span: Span { start: at, end: at },
                path,
                returns: vec![returned],
            }),
        }
    }
    stretches
}

fn ranges_of_visits(stretches: &[Stretch]) -> FxHashMap<Visit, Vec<Range>> {
    let mut ranges = FxHashMap::<Visit, Vec<Range>>::default();
    for stretch in stretches {
        for (earliest, visit) in stretch.path.iter().enumerate() {
            let known = ranges.entry(*visit).or_default();
            match known
                .last_mut()
                .filter(|last| last.span.end + STRIDE >= stretch.span.start)
            {
                Some(last) => {
                    last.span.end = stretch.span.end;
                    last.earliest = last.earliest.min(earliest);
                }
                None => known.push(Range {
                    span: stretch.span,
                    earliest,
                    open: None,
                    is_part: false,
                }),
            }
        }
    }
    ranges
}

impl Slide {
    pub fn along(experiment: &mut Experiment, through: [i32; 2], axis: usize, sides: Sides) -> Self {
        let (centre, reach) = match experiment.sample.differences[axis] {
            Some(difference) => (-i32::from(difference), REACH_IF_KNOWN),
            None => (0, REACH_IF_UNKNOWN),
        };
        let whole = Span {
            start: centre - reach,
            end: centre + reach,
        };
        let track = Track {
            axis,
            whole,
            wraps: experiment.wraps(axis),
            sides,
        };
        let stretches = stretches(experiment, through, &track);
        let mut bounded = BTreeMap::new();
        for (visit, ranges) in ranges_of_visits(&stretches) {
            if let Some(range) = track.only_range(&ranges).or_else(|| track.part(&ranges)) {
                bounded.insert(visit, range);
            }
        }
        Self { stretches, bounded }
    }

    /// Whether the whole slide makes this visit, and goes on from it in one way.
    pub fn changes_nothing_after(&self, visit: Visit) -> bool {
        const STEPS_COMPARED: usize = 40;
        let sequel = |stretch: &Stretch| {
            let from_visit = stretch.path.iter().skip_while(|made| **made != visit);
            from_visit.take(STEPS_COMPARED).copied().collect::<Vec<_>>()
        };
        let first = sequel(&self.stretches[0]);
        !first.is_empty() && self.stretches.iter().all(|stretch| sequel(stretch) == first)
    }

    /// The middles of the narrowest ranges, and of the earliest, as the others may be those of the tests that follow.
    pub fn middles(&self) -> BTreeSet<i32> {
        let mut middles = BTreeSet::new();
        for is_open in [false, true] {
            let ranges = || self.bounded.values().filter(|range| range.open.is_some() == is_open);
            let by_length: BTreeSet<(i32, i32)> = ranges()
                .map(|range| (range.span.length(), range.span.middle()))
                .collect();
            middles.extend(by_length.into_iter().take(MOST_TRIED).map(|(_, middle)| middle));
            if let Some(earliest) = ranges().min_by_key(|range| range.earliest) {
                middles.insert(earliest.span.middle());
            }
        }
        middles
    }
}
