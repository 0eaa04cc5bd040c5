//! The levels of a play as one picture, with their terrain, the path taken and the close calls.

mod room;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use hitscope_analysis::track::{Followed, Track};
use hitscope_analysis::world::World;
use hitscope_collide::{Effect, Geometry, Rect, Rgba};
use hitscope_lua::Replay;
use hitscope_overlay::{Canvas, GLYPH, Mark, Style, effect_color, terrain_marks};
use hitscope_session::Progress;

use crate::close_calls::{CloseCall, close_calls};
use crate::compare::SHORTEST_STAY;
use crate::know;
use room::Room;

const BACKGROUND: Rgba = [17, 21, 28, 255];
const PATH: Rgba = [255, 255, 255, 255];
const PATH_SHADOW: Rgba = [0, 0, 0, 160];
/// Rooms are laid out in rows at least this wide.
const ROW_WIDTH: i32 = 1600;
const MARGIN: i32 = 6;
const MOST_PIXELS: i64 = 64 << 20;
/// A longer step of the path is a warp, and is not drawn.
const LONGEST_STEP: i32 = 32;
/// A screen on which the player is seen less often is a menu, or a transition.
const LEAST_SIGHTINGS: usize = 20;

pub struct LevelMap {
    pub picture: Canvas,
    /// Where the player is in the picture, frame by frame.
    pub path: Vec<(u64, [i32; 2])>,
    /// Each with its place in the picture.
    pub calls: Vec<(CloseCall, [i32; 2])>,
    /// The area of each room, and the frames from its first to its last.
    pub rooms: Vec<(Rect, Range<u64>)>,
    pub notes: Vec<String>,
}

/// With `is_plain` nothing is found out but the player, so terrain and close calls are only those already known.
pub fn map(replay: &mut Replay, is_plain: bool, progress: &Progress) -> Result<LevelMap> {
    let mut notes = Vec::new();
    let followed = know::player(replay, progress)?.map_or(Followed::Nothing, Followed::Player);
    if matches!(followed, Followed::Nothing) {
        notes.push("no object follows the controller, so the map has no path".into());
    }
    let mut calls = Vec::new();
    if !is_plain {
        know::terrain(replay, progress)?;
        calls = close_calls(replay, progress)?;
        if !replay.session()?.knows_terrain() {
            notes.push("the terrain was not understood, so the map does not show it".into());
        }
    }
    let track = Track::record(replay, &followed, &mut World::default(), progress)?;
    let mut rooms = rooms_of(&track);
    ensure!(
        !rooms.is_empty(),
        "the play shows no background, so there is nothing to map"
    );
    let (corners, [width, height]) = lay_out(&rooms);
    ensure!(
        i64::from(width) * i64::from(height) <= MOST_PIXELS,
        "the map would be {width}×{height}, and the limit is {} million pixels; map fewer frames",
        MOST_PIXELS >> 20
    );
    room::paint(&mut rooms, replay, &track, progress)?;

    let mut map = LevelMap {
        picture: Canvas::filled(width as usize, height as usize, BACKGROUND),
        path: Vec::new(),
        calls: Vec::new(),
        rooms: Vec::new(),
        notes,
    };
    let mut shifts = BTreeMap::new();
    for ((&number, room), corner) in rooms.iter().zip(corners) {
        shifts.insert(number, map.add_room(room, corner));
    }
    for (frame, glimpse) in track.glimpses() {
        if let (Some(figure), Some(&shift)) = (glimpse.figure, shifts.get(&glimpse.place.room)) {
            map.path.push((frame, figure.moved(shift).middle()));
        }
    }
    map.draw_path();
    map.add_calls(calls);
    Ok(map)
}

/// By their numbers, which are in the order of first visits.
fn rooms_of(track: &Track) -> BTreeMap<usize, Room> {
    let mut rooms = BTreeMap::<usize, Room>::new();
    for (frame, glimpse) in track.glimpses() {
        let room = rooms
            .entry(glimpse.place.room)
            .or_insert_with(|| Room::new(frame, glimpse));
        room.take_in(frame, glimpse);
    }
    let has_player = rooms.values().any(|room| room.sightings >= LEAST_SIGHTINGS);
    rooms.retain(|_, room| room.stay >= SHORTEST_STAY && (!has_player || room.sightings >= LEAST_SIGHTINGS));
    rooms
}

/// Each room's corner, and the size of the whole.
fn lay_out(rooms: &BTreeMap<usize, Room>) -> (Vec<[i32; 2]>, [i32; 2]) {
    let row_width = rooms.values().map(|room| room.bounds.w).fold(ROW_WIDTH, i32::max);
    let mut corners = Vec::new();
    let mut next = [MARGIN, MARGIN + GLYPH[1] + 2];
    let mut size = [0, 0];
    for Room { bounds, .. } in rooms.values() {
        if next[0] + bounds.w > MARGIN + row_width {
            next = [MARGIN, size[1] + GLYPH[1] + 2];
        }
        corners.push(next);
        next[0] += bounds.w + MARGIN;
        size = [size[0].max(next[0]), size[1].max(next[1] + bounds.h + MARGIN)];
    }
    (corners, size)
}

impl LevelMap {
    /// Returns what takes the room's coordinates to the picture's.
    fn add_room(&mut self, room: &Room, corner: [i32; 2]) -> [i32; 2] {
        let shift = [corner[0] - room.bounds.x, corner[1] - room.bounds.y];
        let mut picture = room.picture.clone();
        picture.draw(&terrain_marks(&room.cells()), 1);
        self.picture.paste(&picture, corner);
        self.rooms.push((room.bounds.moved(shift), room.frames.clone()));
        let label = Mark::Text {
            at: [corner[0], corner[1] - GLYPH[1] - 1],
            text: format!("{}  from frame {}", self.rooms.len(), room.frames.start),
            color: [200, 210, 225, 255],
            background: [0; 4],
        };
        self.picture.draw(&[label], 1);
        shift
    }

    fn draw_path(&mut self) {
        for (color, offset) in [(PATH_SHADOW, 1), (PATH, 0)] {
            let mut lines = Vec::new();
            for pair in self.path.windows(2) {
                let ends = [pair[0].1, pair[1].1];
                let length = (0..2)
                    .map(|axis| (ends[0][axis] - ends[1][axis]).abs())
                    .fold(0, i32::max);
                if (1..=LONGEST_STEP).contains(&length) {
                    lines.push(Mark::Shape {
                        geometry: Geometry::Line(ends).moved([offset, offset]),
                        outline: color,
                        fill: [0; 4],
                    });
                }
            }
            self.picture.draw(&lines, 1);
        }
    }

    fn add_calls(&mut self, calls: Vec<CloseCall>) {
        for call in calls.into_iter().rev() {
            let Some(centre) = self.place_at(call.frame) else {
                continue;
            };
            let (radius, outline @ [red, green, blue, _]) = match call.is_harm {
                true => (9, effect_color(Effect::Hurts)),
                false => (6, Style::HIT),
            };
            let ring = Mark::Shape {
                geometry: Geometry::Circle { centre, radius },
                outline,
                fill: [red, green, blue, 130],
            };
            self.picture.draw(&[ring], 1);
            self.calls.push((call, centre));
        }
    }

    /// Where the player is in a frame, or was last seen shortly before.
    pub fn place_at(&self, frame: u64) -> Option<[i32; 2]> {
        const LONGEST_UNSEEN: u64 = 60;
        let seen = &self.path[..self.path.partition_point(|&(at, _)| at <= frame)];
        let &(at, place) = seen.last()?;
        (frame - at <= LONGEST_UNSEEN).then_some(place)
    }

    /// The frame that a click on a point of the picture stands for: a close call there, or else the nearest of the path.
    pub fn frame_at(&self, point: [i32; 2]) -> Option<u64> {
        const CALL_REACH: i32 = 10;
        let distance = |place: [i32; 2]| (place[0] - point[0]).abs().max((place[1] - point[1]).abs());
        if let Some((call, _)) = self
            .calls
            .iter()
            .rev()
            .find(|(_, place)| distance(*place) <= CALL_REACH)
        {
            return Some(call.frame);
        }
        let (area, frames) = self.rooms.iter().find(|(area, _)| area.contains(point))?;
        let within = self.path.iter().filter(|(_, place)| area.contains(*place));
        let nearest = within.min_by_key(|(_, place)| distance(*place));
        Some(nearest.map_or(frames.start, |&(frame, _)| frame))
    }
}
