//! The background tiles of the picture's playfield, each known by its look.

use hitscope_core::{Console, HEIGHT, Memory, Picture, WIDTH};

const PLANE_WIDTH: i32 = 512;
const PLANE_HEIGHT: i32 = 480;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// On screen.
    pub x: i32,
    pub y: i32,
    /// Its column and row in the four nametables.
    pub place: [i32; 2],
    pub number: u8,
    /// A digest of its number, its palette's number and its pattern. Scripts store these, so it must never change.
    pub look: u32,
}

/// Where the top of the screen would be in the nametables, if all of it scrolled as this line does.
pub fn origin_of(picture: &Picture, line: i32) -> Option<[i32; 2]> {
    let [x, y] = picture.scroll(usize::try_from(line).ok()?)?;
    Some([x, (y - line).rem_euclid(PLANE_HEIGHT)])
}

/// The scroll of the playfield, which is taken to be the part of the screen that has its middle.
pub fn scroll(picture: &Picture) -> Option<[i32; 2]> {
    origin_of(picture, HEIGHT as i32 / 2)
}

/// How far the playfield has scrolled from one picture to another, if that is less than a screen.
pub fn scrolled(from: [i32; 2], to: [i32; 2]) -> [i32; 2] {
    // With mirroring a game may leave out the nametable's bit, so the distance is taken within one screen.
    let nearest = |distance: i32, size: i32| (distance + size / 2).rem_euclid(size) - size / 2;
    [
        nearest(to[0] - from[0], PLANE_WIDTH / 2),
        nearest(to[1] - from[1], PLANE_HEIGHT / 2),
    ]
}

/// The number of the tile at a point of the nametables.
pub fn tile_number(console: &Console, [x, y]: [i32; 2]) -> u8 {
    let [x, y] = [x.rem_euclid(PLANE_WIDTH), y.rem_euclid(PLANE_HEIGHT)];
    let address = 0x2000 + (x / 256 + y / 240 * 2) * 0x400 + y % 240 / 8 * 32 + x % 256 / 8;
    console.read(Memory::Ppu, address as usize).unwrap_or(0)
}

/// The number and the look of the tile at a point of the nametables.
fn tile_at(console: &Console, patterns: usize, x: i32, y: i32) -> (u8, u32) {
    let read = |address: usize| console.read(Memory::Ppu, address).unwrap_or(0);
    let base = 0x2000 + (x / 256 + y / 240 * 2) as usize * 0x400;
    let column = (x % 256 / 8) as usize;
    let row = (y % 240 / 8) as usize;
    let number = tile_number(console, [x, y]);
    let palette = read(base + 0x3C0 + row / 4 * 8 + column / 4) >> ((row & 2) * 2 + (column & 2)) & 3;
    let mut digest = crc32fast::Hasher::new();
    digest.update(&[number, palette]);
    digest.update(&std::array::from_fn::<u8, 16, _>(|byte| {
        read(patterns + usize::from(number) * 16 + byte)
    }));
    (number, digest.finalize())
}

/// Row by row. A status bar that does not scroll with the playfield is left out. The frame must have been drawn.
pub fn tiles(console: &Console) -> Vec<Tile> {
    let picture = console.picture();
    let Some([left, top]) = scroll(picture) else {
        return Vec::new();
    };
    let patterns = picture.background_patterns().into();
    let mut tiles = Vec::new();
    for y in (-(top % 8)..HEIGHT as i32).step_by(8) {
        let line = (y + 4).clamp(1, HEIGHT as i32 - 1);
        if origin_of(picture, line) != Some([left, top]) {
            continue;
        }
        for x in (-(left % 8)..WIDTH as i32).step_by(8) {
            let in_plane = [(left + x) % PLANE_WIDTH, (top + y) % PLANE_HEIGHT];
            let (number, look) = tile_at(console, patterns, in_plane[0], in_plane[1]);
            tiles.push(Tile {
                x,
                y,
                place: in_plane.map(|pixels| pixels / 8),
                number,
                look,
            });
        }
    }
    tiles
}
