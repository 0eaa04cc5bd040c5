//! Painting a line, eight pixels to a word.

use super::sprites::{BEHIND, Unit};
use super::{Mask, Picture, Ppu, WIDTH};

pub(super) const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
pub(super) const TILE_HEIGHT: usize = 8;
/// A line's pixels come from this many tiles.
pub(super) const TILES: usize = 33;
/// A sprite can reach seven pixels past the last tile.
const PADDED_TILES: usize = TILES + 1;

/// For a bit plane, a word whose byte `i` is $FF where pixel `i` is set.
static PIXELS: [u64; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (plane, pixel) = (index / 8, index % 8);
        table[plane] |= ((plane as u64 >> (7 - pixel) & 1) * 0xFF) << (pixel * 8);
        index += 1;
    }
    table
};

/// Four colours as a polynomial in the two plane bits, so that eight pixels are chosen without a lookup.
#[derive(Clone, Copy, Default)]
pub(super) struct Colours(pub [u64; 4]);

impl Colours {
    pub fn new([backdrop, one, two, three]: [u8; 4]) -> Self {
        let terms = [backdrop, backdrop ^ one, backdrop ^ two, backdrop ^ one ^ two ^ three];
        Self(terms.map(|term| u64::from(term) * EACH_BYTE))
    }

    #[inline(always)]
    pub fn paint(&self, planes: [u8; 2]) -> u64 {
        let low = PIXELS[usize::from(planes[0])];
        let high = PIXELS[usize::from(planes[1])];
        self.0[0] ^ low & self.0[1] ^ high & (self.0[2] ^ low & self.0[3])
    }
}

/// All eight palettes, kept until palette RAM or the greyscale bit changes.
#[derive(Clone, Default)]
pub(super) struct Palettes {
    made_from: ([u8; 32], u8),
    colours: [Colours; 8],
}

impl Palettes {
    #[inline(always)]
    pub fn background(&self, palette: u8) -> Colours {
        self.colours[usize::from(palette & 3)]
    }

    fn backdrop(&self) -> u64 {
        self.colours[0].paint([0, 0])
    }

    pub fn blank_line(&self) -> Line {
        Line {
            pixels: [self.backdrop() as u8; PADDED_TILES * 8],
            opaque: [0; PADDED_TILES],
        }
    }
}

/// A line before the fine scroll is applied.
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(super) struct Line {
    pixels: [u8; PADDED_TILES * 8],
    /// A bit for each pixel that the background covers, leftmost first.
    opaque: [u8; PADDED_TILES],
}

impl Line {
    #[inline(always)]
    pub fn set_tile(&mut self, column: usize, colours: Colours, planes: [u8; 2]) {
        self.set_pixels(column, colours.paint(planes), planes[0] | planes[1]);
    }

    #[inline(always)]
    pub fn set_pixels(&mut self, column: usize, pixels: u64, opaque: u8) {
        self.pixels.as_chunks_mut().0[column] = pixels.to_le_bytes();
        self.opaque[column] = opaque;
    }

    /// Of the eight pixels from `at` on, changes those that have a bit in `chosen`.
    #[inline(always)]
    pub fn overpaint(&mut self, at: usize, chosen: u8, pixels: u64) {
        let bytes = self.pixels[at..].first_chunk_mut().expect("the line is padded");
        let mask = PIXELS[usize::from(chosen)];
        *bytes = (u64::from_le_bytes(*bytes) & !mask | pixels & mask).to_le_bytes();
    }
}

/// The lines of one row of tiles.
pub(super) type Strip = [Line; TILE_HEIGHT];

#[inline(always)]
pub(super) fn paint_tile(strip: &mut Strip, column: usize, colours: Colours, pattern: &[u8; 16]) {
    for (row, line) in strip.iter_mut().enumerate() {
        line.set_tile(column, colours, [pattern[row], pattern[row + TILE_HEIGHT]]);
    }
}

/// Eight bits of a line that is kept a bit to a pixel, leftmost first.
fn bits_at(bits: &[u8; PADDED_TILES], at: usize) -> u8 {
    (u16::from_be_bytes([bits[at / 8], bits[at / 8 + 1]]) << (at % 8) >> 8) as u8
}

impl Ppu {
    #[inline]
    pub(super) fn refresh_palettes(&mut self) {
        if self.palettes.made_from != (self.palette, self.colour_mask()) {
            self.remake_palettes();
        }
    }

    #[cold]
    fn remake_palettes(&mut self) {
        let mask = self.colour_mask();
        let colours = |palette: usize| {
            let entries = [0, palette * 4 + 1, palette * 4 + 2, palette * 4 + 3];
            Colours::new(entries.map(|entry| self.palette[entry] & mask))
        };
        self.palettes = Palettes {
            made_from: (self.palette, mask),
            colours: std::array::from_fn(colours),
        };
    }

    pub(super) fn hide_left_background(&self, line: &mut Line) {
        if self.mask.contains(Mask::BACKGROUND_LEFT) {
            return;
        }
        let scroll = usize::from(self.fine_x & 7);
        line.pixels[scroll..][..8].copy_from_slice(&self.palettes.backdrop().to_le_bytes());
        line.opaque[0] = 0;
        line.opaque[1] &= 0xFF >> scroll;
    }

    /// The pixels of a sprite that are opaque and not hidden at the left edge.
    fn solid_pixels(&self, unit: &Unit) -> u8 {
        let solid = unit.planes[0] | unit.planes[1];
        if unit.start() < 8 && !self.mask.contains(Mask::SPRITES_LEFT) {
            return solid & (0xFF_u16 >> (8 - unit.start())) as u8;
        }
        solid
    }

    /// The x of the first pixel in which a sprite meets the background.
    pub(super) fn first_overlap(&self, line: &Line, unit: &Unit) -> Option<usize> {
        let at = unit.start() + usize::from(self.fine_x & 7);
        let overlap = self.solid_pixels(unit) & bits_at(&line.opaque, at);
        (overlap != 0).then(|| unit.start() + overlap.leading_zeros() as usize)
    }

    pub(super) fn draw_sprites(&self, line: &mut Line, units: &[Unit]) {
        let mut taken = [0; PADDED_TILES];
        for unit in units.iter().filter(|unit| unit.planes != [0, 0]) {
            let at = unit.start() + usize::from(self.fine_x & 7);
            let solid = self.solid_pixels(unit);
            // A sprite behind the background still hides the sprites after it.
            let mut hidden = bits_at(&taken, at);
            if unit.attributes & BEHIND != 0 {
                hidden |= bits_at(&line.opaque, at);
            }
            let [left, right] = (u16::from(solid) << (8 - at % 8)).to_be_bytes();
            taken[at / 8] |= left;
            taken[at / 8 + 1] |= right;
            let colours = self.palettes.colours[4 + usize::from(unit.attributes & 3)];
            line.overpaint(at, solid & !hidden, colours.paint(unit.planes));
        }
    }

    #[inline]
    pub(super) fn show_line(&self, line: &Line, number: usize, picture: &mut Picture) {
        let start = number * WIDTH;
        let scroll = usize::from(self.fine_x & 7);
        picture.indices[start..][..WIDTH].copy_from_slice(&line.pixels[scroll..][..WIDTH]);
        picture.emphasis[start..][..WIDTH].fill(self.emphasis());
    }
}
