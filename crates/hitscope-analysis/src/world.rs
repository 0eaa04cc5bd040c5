//! The places of a game, as its backgrounds show them.
//!
//! A *room* is all that the screen can scroll through without a cut, so it may be a whole level. It is known again by its
//! tiles, and has coordinates of its own in which its first screen begins near 0, 0.

use std::hash::BuildHasher;

use hitscope_collide::Rect;
use hitscope_core::{Console, HEIGHT, WIDTH};
use hitscope_session::backdrop;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Tiles are compared in blocks. Their height divides a nametable's.
const BLOCK: [i32; 2] = [32, 24];
const SCREEN: [i32; 2] = [WIDTH as i32, HEIGHT as i32];
/// Games rewrite the tiles at the edges while they scroll.
const STEADY: Rect = Rect {
    x: 8,
    y: 8,
    w: 240,
    h: 224,
};
/// With fewer blocks that show anything, a screen could be anywhere.
const LEAST_EVIDENCE: usize = 4;
/// The shares of the blocks that must agree for a screen to be known again, and for it to be still the same place.
const KNOWN_AGAIN: f32 = 0.8;
const STILL_THERE: f32 = 0.5;
/// A block that recurs more often says too little about where it is.
const MOST_PLACES_A_BLOCK: usize = 32;

/// Where the screen is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub room: usize,
    /// The top left corner of the screen.
    pub camera: [i32; 2],
}

/// A digest of a block's tiles and of where it lies in its nametable. A block of one tile has none.
type Pattern = Option<u64>;

/// The blocks on screen, each with its corner.
struct Screen {
    blocks: Vec<([i32; 2], Pattern)>,
    scroll: [i32; 2],
}

impl Screen {
    /// `None` if no background is shown.
    fn of(console: &Console) -> Option<Self> {
        let picture = console.picture();
        let scroll = backdrop::scroll(picture)?;
        let mut blocks = Vec::new();
        for y in (-(scroll[1] % BLOCK[1])..SCREEN[1]).step_by(BLOCK[1] as usize) {
            for x in (-(scroll[0] % BLOCK[0])..SCREEN[0]).step_by(BLOCK[0] as usize) {
                let [w, h] = BLOCK;
                let is_steady = STEADY.union(Rect { x, y, w, h }) == STEADY;
                let scrolls_too = |line: i32| backdrop::origin_of(picture, line) == Some(scroll);
                if is_steady && scrolls_too(y) && scrolls_too(y + h - 1) {
                    blocks.push(([x, y], pattern_at(console, [scroll[0] + x, scroll[1] + y])));
                }
            }
        }
        Some(Self { blocks, scroll })
    }
}

fn pattern_at(console: &Console, [left, top]: [i32; 2]) -> Pattern {
    const COLUMNS: i32 = BLOCK[0] / 8;
    const TILES: usize = (COLUMNS * BLOCK[1] / 8) as usize;
    let tile = |index: i32| backdrop::tile_number(console, [left + index % COLUMNS * 8, top + index / COLUMNS * 8]);
    let tiles: [u8; TILES] = std::array::from_fn(|index| tile(index as i32));
    let is_plain = tiles.iter().all(|&number| number == tiles[0]);
    (!is_plain).then(|| FxBuildHasher.hash_one((tiles, left % SCREEN[0], top % SCREEN[1])))
}

fn sum(one: [i32; 2], other: [i32; 2]) -> [i32; 2] {
    [one[0] + other[0], one[1] + other[1]]
}

/// How well a screen fits a place.
#[derive(Default)]
struct Fit {
    alike: usize,
    unlike: usize,
}

impl Fit {
    fn share(&self) -> f32 {
        self.alike as f32 / (self.alike + self.unlike).max(1) as f32
    }

    fn is_known_again(&self) -> bool {
        self.alike >= LEAST_EVIDENCE && self.share() >= KNOWN_AGAIN
    }

    fn is_contradicted(&self) -> bool {
        self.unlike >= LEAST_EVIDENCE && self.share() < STILL_THERE
    }
}

#[derive(Clone, Default)]
pub struct World {
    /// For each room, its blocks as they were first seen, by their corners.
    rooms: Vec<FxHashMap<[i32; 2], Pattern>>,
    /// For each pattern, the rooms and corners at which it was seen.
    sightings: FxHashMap<u64, Vec<(usize, [i32; 2])>>,
}

/// Follows the screen through one play.
#[derive(Default)]
pub struct Follower {
    /// The place and the scroll of the last picture that had a background.
    last: Option<(Place, [i32; 2])>,
    /// The screen has been off since then.
    was_blank: bool,
}

impl World {
    fn fit(&self, screen: &Screen, place: Place) -> Fit {
        let mut fit = Fit::default();
        for (corner, pattern) in &screen.blocks {
            match self.rooms[place.room].get(&sum(place.camera, *corner)) {
                Some(known) if known != pattern => fit.unlike += 1,
                Some(Some(_)) => fit.alike += 1,
                _ => {}
            }
        }
        fit
    }

    fn find(&self, screen: &Screen, near: Option<Place>) -> Option<Place> {
        let mut candidates = Vec::new();
        for ([x, y], pattern) in &screen.blocks {
            for &(room, corner) in pattern.and_then(|it| self.sightings.get(&it)).into_iter().flatten() {
                let camera = sum(corner, [-x, -y]);
                candidates.push((room, camera));
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        let remoteness = |place: Place| match near.filter(|near| near.room == place.room) {
            Some(near) => (0..2).map(|axis| (near.camera[axis] - place.camera[axis]).abs()).sum(),
            None => i32::MAX,
        };
        let places = candidates.into_iter().map(|(room, camera)| Place { room, camera });
        let fitted = places.map(|place| (place, self.fit(screen, place)));
        let known = fitted.filter(|(_, fit)| fit.is_known_again());
        let best = known.min_by_key(|(place, fit)| (fit.unlike, remoteness(*place), std::cmp::Reverse(fit.alike)));
        best.map(|(place, _)| place)
    }

    /// The known place that a console's picture shows. Of places that look alike, the one nearest to `near` is taken.
    pub fn locate(&self, console: &Console, near: Option<Place>) -> Option<Place> {
        let screen = Screen::of(console)?;
        // A screen with nothing on it still has its scroll.
        let by_scroll = near.map(|near| Place {
            camera: sum(near.camera, backdrop::scrolled(near.camera, screen.scroll)),
            ..near
        });
        self.find(&screen, near)
            .or(by_scroll.filter(|&place| self.fit(&screen, place).unlike == 0))
    }

    /// Takes in the next picture of a play, and says where it is.
    pub fn see(&mut self, console: &Console, follower: &mut Follower) -> Option<Place> {
        let Some(screen) = Screen::of(console) else {
            follower.was_blank = true;
            return None;
        };
        let expected = follower.last.map(|(place, scroll)| Place {
            camera: sum(place.camera, backdrop::scrolled(scroll, screen.scroll)),
            ..place
        });
        let was_blank = std::mem::take(&mut follower.was_blank);
        let goes_on = |place: &Place| match was_blank {
            true => self.fit(&screen, *place).unlike == 0,
            false => !self.fit(&screen, *place).is_contradicted(),
        };
        let known = expected.filter(goes_on).or_else(|| self.find(&screen, expected));
        let place = known.unwrap_or_else(|| self.new_room(&screen));
        self.learn(&screen, place);
        follower.last = Some((place, screen.scroll));
        Some(place)
    }

    fn new_room(&mut self, screen: &Screen) -> Place {
        self.rooms.push(FxHashMap::default());
        Place {
            room: self.rooms.len() - 1,
            camera: backdrop::scrolled([0, 0], screen.scroll),
        }
    }

    fn learn(&mut self, screen: &Screen, place: Place) {
        for &(on_screen, pattern) in &screen.blocks {
            let corner = sum(place.camera, on_screen);
            if self.rooms[place.room].contains_key(&corner) {
                continue;
            }
            self.rooms[place.room].insert(corner, pattern);
            let sightings = pattern.map(|pattern| self.sightings.entry(pattern).or_default());
            if let Some(sightings) = sightings.filter(|known| known.len() < MOST_PLACES_A_BLOCK) {
                sightings.push((place.room, corner));
            }
        }
    }
}
