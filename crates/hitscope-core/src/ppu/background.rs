//! Background fetches, the scroll counters in `v`, and the shift registers.

use serde::{Deserialize, Serialize};

use super::{Control, Ppu};

const COARSE_X: u16 = 0x001F;
const HORIZONTAL: u16 = 0x041F;
const FINE_Y: u16 = 0x7000;

/// One tile's row, as fetched.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct TileRow {
    pub tile: u8,
    pub palette: u8,
    pub planes: [u8; 2],
}

impl TileRow {
    pub const CLEAR: Self = Self {
        tile: 0,
        palette: 0,
        planes: [0, 0],
    };
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Background {
    pub next: TileRow,
    pub planes: [u16; 2],
    /// The two palette bits, shifted beside the planes and fed from `palette_latch`.
    pub palette_planes: [u8; 2],
    pub palette_latch: u8,
}

impl Background {
    /// The palette entry of the pixel under `fine_x`, or 0 where it is transparent.
    pub fn pixel(&self, fine_x: u8) -> u8 {
        let colour = self.planes.map(|plane| (plane << fine_x >> 15) as u8);
        let palette = self.palette_planes.map(|plane| plane << fine_x >> 7);
        if colour == [0, 0] {
            0
        } else {
            colour[0] | colour[1] << 1 | palette[0] << 2 | palette[1] << 3
        }
    }

    /// Zeros enter the low plane and ones the high, which shows if a reload is missed.
    pub fn shift(&mut self) {
        self.planes = [self.planes[0] << 1, self.planes[1] << 1 | 1];
        self.palette_planes = [0, 1].map(|bit| self.palette_planes[bit] << 1 | self.palette_latch >> bit & 1);
    }

    pub fn reload(&mut self) {
        self.planes = [0, 1].map(|bit| self.planes[bit] & 0xFF00 | u16::from(self.next.planes[bit]));
        self.palette_latch = self.next.palette;
    }

    /// Eight shifts and a reload.
    pub fn push_tile(&mut self, row: TileRow) {
        self.planes = self.planes.map(|plane| plane << 8);
        self.palette_planes = [0, 1].map(|bit| (self.palette_latch >> bit & 1) * 0xFF);
        self.next = row;
        self.reload();
    }
}

pub(super) fn tile_address(v: u16) -> u16 {
    0x2000 | v & 0x0FFF
}

pub(super) fn attribute_address(v: u16) -> u16 {
    0x23C0 | v & 0x0C00 | v >> 4 & 0x38 | v >> 2 & 0x07
}

pub(super) fn palette_in(attribute: u8, v: u16) -> u8 {
    attribute >> (v >> 4 & 4 | v & 2) & 3
}

/// At most 32 columns. Past the last comes the nametable beside it.
pub(super) fn columns_on(v: u16, columns: u16) -> u16 {
    let column = (v & COARSE_X) + columns;
    (v & !COARSE_X | column & COARSE_X) ^ (column & 0x20) << 5
}

pub(super) fn next_column(v: u16) -> u16 {
    columns_on(v, 1)
}

pub(super) fn next_row(v: u16) -> u16 {
    if v & FINE_Y != FINE_Y {
        return v + 0x1000;
    }
    let v = v & !FINE_Y;
    match v >> 5 & 31 {
        29 => v & !0x03E0 ^ 0x0800,
        // Rows 30 and 31 are the attribute table; they wrap without changing nametable.
        31 => v & !0x03E0,
        _ => v + 0x20,
    }
}

pub(super) fn with_column_of(v: u16, t: u16) -> u16 {
    v & !HORIZONTAL | t & HORIZONTAL
}

impl Ppu {
    pub(super) fn background_pattern(&self, tile: u8) -> u16 {
        u16::from(self.control.contains(Control::BACKGROUND_HIGH)) << 12 | u16::from(tile) << 4 | self.v >> 12
    }

    pub(super) fn next_row(&mut self) {
        self.v = next_row(self.v);
    }

    pub(super) fn restore_column(&mut self) {
        self.v = with_column_of(self.v, self.t);
    }

    pub(super) fn restore_row(&mut self) {
        self.v = self.v & HORIZONTAL | self.t & !HORIZONTAL;
    }
}
