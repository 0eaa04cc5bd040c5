//! Where one play gains time on another.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use hitscope_analysis::track::{Followed, Track};
use hitscope_analysis::world::World;
use hitscope_formats::Take;
use hitscope_lua::Replay;
use hitscope_session::Progress;
use serde::Serialize;

use crate::ghost::Ghost;
use crate::know;

/// The table has a row for each screenful of a room, and the plot a point for each smaller square.
const SCREENFUL: [i32; 2] = [256, 240];
const SQUARE: [i32; 2] = [32, 240];
/// A room that is shown for less is a step of a transition.
pub(crate) const SHORTEST_STAY: usize = 30;

/// A room, and the column and row of a part of it.
type Zone = (usize, [i32; 2]);

/// A place that both plays reach, and the frame in which each first does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Split {
    pub a: u64,
    pub b: u64,
}

impl Split {
    /// The frames by which B is ahead.
    pub fn lead(self) -> i64 {
        self.a as i64 - self.b as i64
    }
}

/// From one split to the next.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Section {
    pub name: String,
    pub start: Split,
    pub end: Split,
}

impl Section {
    /// The frames that B wins here.
    pub fn gain(&self) -> i64 {
        self.end.lead() - self.start.lead()
    }

    pub fn frames(&self) -> [u64; 2] {
        [self.end.a - self.start.a, self.end.b - self.start.b]
    }
}

#[derive(Serialize)]
pub struct Comparison {
    pub sections: Vec<Section>,
    /// Closer together than the sections' ends.
    pub splits: Vec<Split>,
    pub notes: Vec<String>,
    /// Of B.
    #[serde(skip)]
    pub ghost: Ghost,
}

fn zone_at(track: &Track, frame: u64, size: [i32; 2]) -> Option<Zone> {
    let glimpse = track.at(frame)?;
    let point = glimpse.point();
    Some((
        glimpse.place.room,
        [0, 1].map(|axis| point[axis].div_euclid(size[axis])),
    ))
}

/// The frame in which each zone is first reached.
fn arrivals(track: &Track, size: [i32; 2]) -> BTreeMap<Zone, u64> {
    let mut stays = BTreeMap::<usize, usize>::new();
    let mut has_figure = BTreeMap::<usize, bool>::new();
    for (_, glimpse) in track.glimpses() {
        *stays.entry(glimpse.place.room).or_default() += 1;
        *has_figure.entry(glimpse.place.room).or_default() |= glimpse.figure.is_some();
    }
    let mut arrivals = BTreeMap::new();
    for (frame, glimpse) in track.glimpses() {
        let room = glimpse.place.room;
        // Where the player is known, the middle of the screen does not stand in for it.
        if stays[&room] >= SHORTEST_STAY && glimpse.figure.is_some() == has_figure[&room] {
            arrivals.extend(
                zone_at(track, frame, size)
                    .filter(|it| !arrivals.contains_key(it))
                    .map(|it| (it, frame)),
            );
        }
    }
    arrivals
}

/// The most zones that both plays reach in the same order.
fn common_route(a: &Track, b: &Track, size: [i32; 2]) -> Vec<(Zone, Split)> {
    let of_b = arrivals(b, size);
    let both = |(zone, a): (Zone, u64)| {
        Some((
            zone,
            Split {
                a,
                b: *of_b.get(&zone)?,
            },
        ))
    };
    let mut common: Vec<(Zone, Split)> = arrivals(a, size).into_iter().filter_map(both).collect();
    common.sort_by_key(|(_, split)| split.a);

    // The longest run in which B's frames rise too. `ends[n]` is the zone with the earliest end of a run of n + 1.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous: Vec<Option<usize>> = Vec::new();
    for (index, (_, split)) in common.iter().enumerate() {
        let length = ends.partition_point(|&end| common[end].1.b < split.b);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let backward = std::iter::successors(ends.last().copied(), |&index| previous[index]);
    let mut route: Vec<(Zone, Split)> = backward.map(|index| common[index]).collect();
    route.reverse();
    route
}

fn sections_of(route: &[(Zone, Split)], start: Split, end: Option<Split>) -> Vec<Section> {
    let mut sections = Vec::new();
    if let Some(&(_, first)) = route.first().filter(|(_, first)| first.lead() != start.lead()) {
        let name = "the start".to_owned();
        sections.push(Section {
            name,
            start,
            end: first,
        });
    }
    let mut rooms: Vec<usize> = Vec::new();
    let ends = route.iter().skip(1).map(|&(_, split)| split).chain(end);
    for (index, (&((room, _), start), end)) in route.iter().zip(ends).enumerate() {
        if !rooms.contains(&room) {
            rooms.push(room);
        }
        let number = rooms.iter().take_while(|&&known| known != room).count() + 1;
        let is_of_room = |((other, _), _): &&(Zone, Split)| *other == room;
        let name = match route.iter().filter(is_of_room).count() {
            1 => format!("room {number}"),
            _ => format!(
                "room {number}, screen {}",
                route[..=index].iter().filter(is_of_room).count()
            ),
        };
        sections.push(Section { name, start, end });
    }
    sections
}

/// A is the replay's own take, and B the other.
pub fn compare(replay: &mut Replay, other: Take, progress: &Progress) -> Result<Comparison> {
    ensure!(
        !replay.frames().is_empty() && other.end() > 0,
        "a play without frames cannot be compared"
    );
    let mut notes = Vec::new();
    let followed = know::player(replay, progress)?.map_or(Followed::Nothing, Followed::Player);
    if matches!(followed, Followed::Nothing) {
        notes.push("no object follows the controller, so only the screen's way is compared".into());
    }
    let mut world = World::default();
    let a = Track::record(replay, &followed, &mut world, progress)?;
    let b = Track::record(&replay.with_take(other), &followed, &mut world, progress)?;

    let route = common_route(&a, &b, SCREENFUL);
    ensure!(!route.is_empty(), "the two plays have no place in common");
    let mut splits: Vec<Split> = common_route(&a, &b, SQUARE)
        .into_iter()
        .map(|(_, split)| split)
        .collect();
    let ends = Split {
        a: a.frames.end,
        b: b.frames.end,
    };
    let last_zone = |track: &Track| zone_at(track, track.glimpses().last()?.0, SQUARE);
    let end = if last_zone(&a) == last_zone(&b) {
        splits.push(ends);
        Some(ends)
    } else {
        notes.push("the plays end in different places, so the last row ends at the last place that both reach".into());
        let (_, last) = route[route.len() - 1];
        splits.last().copied().filter(|end| end.a > last.a && end.b > last.b)
    };
    let start = Split {
        a: a.frames.start,
        b: b.frames.start,
    };
    Ok(Comparison {
        sections: sections_of(&route, start, end),
        splits,
        notes,
        ghost: Ghost { track: b, world },
    })
}

impl Comparison {
    pub fn headline(&self) -> String {
        let lead: i64 = self.sections.iter().map(Section::gain).sum();
        let frames = if lead.abs() == 1 { "frame" } else { "frames" };
        match lead.signum() {
            0 => "A and B take the same time.".into(),
            1 => format!("B is {lead} {frames} faster than A."),
            _ => format!("A is {} {frames} faster than B.", -lead),
        }
    }

    pub fn table(&self) -> String {
        let mut table = format!(
            "{:22} {:>9} {:>8} {:>8} {:>7} {:>7}\n",
            "", "A's frame", "A takes", "B takes", "B wins", "in all"
        );
        let mut lead = 0;
        for section in &self.sections {
            let [a, b] = section.frames();
            let gain = section.gain();
            lead += gain;
            table += &format!(
                "{:22} {:9} {a:8} {b:8} {gain:+7} {lead:+7}\n",
                section.name, section.start.a
            );
        }
        table + &self.headline() + "\n"
    }
}
