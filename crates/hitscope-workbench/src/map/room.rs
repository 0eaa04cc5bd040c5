//! One room of a map, stitched from the backgrounds of the frames that show it.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use hitscope_analysis::track::{Glimpse, Track};
use hitscope_collide::{Cell, Name, Rect};
use hitscope_core::{HEIGHT, Memory, Outputs, WIDTH};
use hitscope_lua::{Replay, Session};
use hitscope_overlay::Canvas;
use hitscope_session::{Progress, backdrop, sprites};

const SCREEN: Rect = Rect {
    x: 0,
    y: 0,
    w: WIDTH as i32,
    h: HEIGHT as i32,
};
const FRAMES_BETWEEN_LOOKS: u64 = 6;
/// A line that has not scrolled with the playfield in this many looks is a status bar.
const LEAST_FIXED: u32 = 3;
/// A game may hide the edges of the screen, or rewrite the tiles there while it scrolls.
const EDGE: i32 = 16;
const BACKGROUND_COLORS: usize = 16;

type Colors = [u8; BACKGROUND_COLORS];

pub(super) struct Room {
    /// In its own coordinates.
    pub bounds: Rect,
    pub frames: Range<u64>,
    /// The frames that show it, and those that show the player in it.
    pub stay: usize,
    pub sightings: usize,
    pub picture: Canvas,
    /// For each pixel, how good the frame was from which it is taken.
    quality: Vec<u8>,
    /// How often each palette was in use. Fades and flashes are the rare ones.
    palettes: BTreeMap<Colors, u32>,
    /// For each line of the screen, the looks in which it did not scroll with the playfield.
    fixed_lines: [u32; HEIGHT],
    /// By their top and left in the picture.
    terrain: BTreeMap<[i32; 2], (Rect, Name)>,
}

fn colors_of(session: &Session) -> Colors {
    std::array::from_fn(|entry| session.host().console.chip(Memory::Palette)[entry])
}

impl Room {
    pub fn new(frame: u64, glimpse: &Glimpse) -> Self {
        Self {
            bounds: SCREEN.moved(glimpse.place.camera),
            frames: frame..frame,
            stay: 0,
            sightings: 0,
            picture: Canvas::filled(0, 0, [0; 4]),
            quality: Vec::new(),
            palettes: BTreeMap::new(),
            fixed_lines: [0; HEIGHT],
            terrain: BTreeMap::new(),
        }
    }

    pub fn take_in(&mut self, frame: u64, glimpse: &Glimpse) {
        self.bounds = self.bounds.union(SCREEN.moved(glimpse.place.camera));
        self.frames.end = frame + 1;
        self.stay += 1;
        self.sightings += usize::from(glimpse.figure.is_some());
    }

    pub fn cells(&self) -> Vec<Cell> {
        let cells = self.terrain.values().cloned();
        cells.map(|(area, class)| Cell { area, class }).collect()
    }

    fn survey(&mut self, session: &Session) {
        *self.palettes.entry(colors_of(session)).or_default() += 1;
        let host = session.host();
        let picture = host.console.picture();
        for (line, count) in (0..).zip(&mut self.fixed_lines) {
            let origin = backdrop::origin_of(picture, line);
            *count += u32::from(origin.is_some() && origin != backdrop::scroll(picture));
        }
    }

    fn is_playfield(&self, line: i32) -> bool {
        self.fixed_lines
            .get(line as usize)
            .is_some_and(|&count| count < LEAST_FIXED)
    }

    /// A pixel is better from the usual palette, from the middle of the screen, and with no sprite over it.
    fn stitch(&mut self, session: &Session, camera: [i32; 2]) -> Result<()> {
        let usual = self
            .palettes
            .iter()
            .max_by_key(|(_, count)| **count)
            .map(|(colors, _)| *colors);
        let alike = usual
            .iter()
            .flatten()
            .zip(colors_of(session))
            .filter(|(usual, now)| *usual == now);
        let of_palette = alike.count() as u8;
        let host = session.host();
        let picture = host.console.picture();
        let mut is_covered = vec![false; WIDTH * HEIGHT];
        for (pixel @ [x, y], _) in sprites::on_screen(&host.console).iter().flat_map(sprites::pixels) {
            if SCREEN.contains(pixel) {
                is_covered[y as usize * WIDTH + x as usize] = true;
            }
        }

        let shift = [camera[0] - self.bounds.x, camera[1] - self.bounds.y];
        for y in 0..SCREEN.h {
            if !self.is_playfield(y) || backdrop::origin_of(picture, y) != backdrop::scroll(picture) {
                continue;
            }
            for x in 0..SCREEN.w {
                let from = (y * SCREEN.w + x) as usize;
                let to = ((y + shift[1]) * self.bounds.w + x + shift[0]) as usize;
                let is_inside = SCREEN.grown(-EDGE).contains([x, y]);
                let quality = 1 + u8::from(is_inside) + 2 * of_palette + 64 * u8::from(!is_covered[from]);
                if quality > self.quality[to] {
                    self.quality[to] = quality;
                    self.picture.pixels[to] = host.palette.color(picture.indices[from], 0);
                }
            }
        }
        drop(host);

        for Cell { area, class } in session.terrain()? {
            let is_steady = area.x >= EDGE && area.x + area.w <= SCREEN.w - EDGE;
            let in_room = area.moved(shift);
            let is_at_the_end = in_room.x < EDGE || in_room.x + area.w > self.bounds.w - EDGE;
            if (is_steady || is_at_the_end) && self.is_playfield(area.middle()[1]) && &*class != "unknown" {
                // A script's camera may trail the picture's by a pixel or two.
                let on_grid = |at: i32, origin: i32| (at + origin + 4).div_euclid(8) * 8 - origin;
                let x = on_grid(in_room.x, self.bounds.x);
                let y = on_grid(in_room.y, self.bounds.y);
                self.terrain.entry([y, x]).or_insert((Rect { x, y, ..area }, class));
            }
        }
        Ok(())
    }
}

/// Plays the replay, and shows `look` every few pictures that are of one of the rooms.
fn look_through(
    rooms: &mut BTreeMap<usize, Room>,
    replay: &Replay,
    track: &Track,
    progress: &Progress,
    mut look: impl FnMut(&mut Room, &Session, [i32; 2]) -> Result<()>,
) -> Result<()> {
    let mut session = replay.session()?;
    progress.add_work(replay.frames().count() as u64);
    for frame in replay.frames() {
        progress.tick()?;
        let place = track.at(frame).map(|glimpse| glimpse.place);
        let wanted = place.filter(|_| frame.is_multiple_of(FRAMES_BETWEEN_LOOKS));
        session.set_outputs(wanted.map_or(Outputs::NONE, |_| Outputs::PICTURE));
        replay.run_frame(&mut session)?;
        if let Some(place) = wanted
            && let Some(room) = rooms.get_mut(&place.room)
        {
            look(room, &session, place.camera)?;
        }
    }
    Ok(())
}

pub(super) fn paint(
    rooms: &mut BTreeMap<usize, Room>,
    replay: &Replay,
    track: &Track,
    progress: &Progress,
) -> Result<()> {
    look_through(rooms, replay, track, progress, |room, session, _| {
        room.survey(session);
        Ok(())
    })?;
    for room in rooms.values_mut() {
        room.picture = Canvas::filled(room.bounds.w as usize, room.bounds.h as usize, [0; 4]);
        room.quality = vec![0; room.picture.pixels.len()];
    }
    look_through(rooms, replay, track, progress, Room::stitch)
}
