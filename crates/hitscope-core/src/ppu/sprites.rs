//! Sprite memory, the search for the next line's sprites, and the eight output units.

use serde::{Deserialize, Serialize};

use super::{Control, HEIGHT, Ppu};
use crate::cartridge::Cartridge;

pub(super) const BEHIND: u8 = 0x20;
const FLIP_X: u8 = 0x40;
const FLIP_Y: u8 = 0x80;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Unit {
    /// Dots until the sprite begins.
    pub x: u8,
    /// Set at dot 339. A unit that is not counting shifts its pixels out at once.
    pub counting: bool,
    pub attributes: u8,
    pub planes: [u8; 2],
}

impl Unit {
    /// The x of its first pixel, as a line begins.
    pub fn start(&self) -> usize {
        if self.counting { self.x.into() } else { 0 }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Search {
    /// Bytes of the current sprite still to copy.
    copying: u8,
    full: bool,
    finished: bool,
}

/// For each line, a bit for each sprite that covers it.
#[derive(Clone)]
pub(super) struct Coverage {
    /// The sprite height that this was built for, or 0 when sprite memory has changed since.
    height: u16,
    pub lines: [u64; 256],
}

impl Default for Coverage {
    fn default() -> Self {
        Self {
            height: 0,
            lines: [0; 256],
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sprites {
    #[serde(with = "serde_bytes")]
    oam: [u8; 256],
    pub address: u8,
    pub(super) secondary: [u8; 32],
    pub(super) secondary_address: u8,
    /// The byte in transit between the two memories, which is what $2004 reads while rendering.
    pub(super) buffer: u8,
    search: Search,
    pub(super) units: [Unit; 8],
    /// Whether the first sprite searched is on the next line, and on this one.
    pub(super) zero_next: bool,
    pub(super) zero_here: bool,
    /// After the skipped dot the units start counting one dot late.
    pub(super) late_start: bool,
    /// Stopping rendering mid-line leaves a row selected, and row 0 is copied over it when rendering resumes.
    pub(super) damaged_row: Option<u8>,
    #[serde(skip)]
    coverage: Coverage,
}

impl Default for Sprites {
    fn default() -> Self {
        Self {
            oam: [0; 256],
            address: 0,
            secondary: [0xFF; 32],
            secondary_address: 0,
            buffer: 0,
            search: Search::default(),
            units: Default::default(),
            zero_next: false,
            zero_here: false,
            late_start: false,
            damaged_row: None,
            coverage: Coverage::default(),
        }
    }
}

impl Sprites {
    pub fn oam(&self) -> &[u8; 256] {
        &self.oam
    }

    /// Bits 2-4 of the attribute byte do not exist.
    pub fn store(&mut self, address: u8, value: u8) {
        self.oam[usize::from(address)] = if address & 3 == 2 { value & 0xE3 } else { value };
        self.coverage.height = 0;
    }

    pub(super) fn is_plausible(&self) -> bool {
        self.secondary_address < 32 && self.damaged_row.is_none_or(|row| row < 32)
    }

    #[inline]
    pub(super) fn coverage(&mut self, height: u16) -> &[u64; 256] {
        if self.coverage.height != height {
            self.find_coverage(height);
        }
        &self.coverage.lines
    }

    #[inline(never)]
    fn find_coverage(&mut self, height: u16) {
        self.coverage.height = height;
        self.coverage.lines.fill(0);
        for (index, sprite) in self.oam.chunks_exact(4).enumerate() {
            let top = usize::from(sprite[0]);
            let bottom = (top + usize::from(height)).min(HEIGHT);
            for line in &mut self.coverage.lines[top.min(bottom)..bottom] {
                *line |= 1 << index;
            }
        }
    }

    pub(super) fn apply_damage(&mut self) {
        if let Some(row) = self.damaged_row.take().map(usize::from) {
            self.oam.copy_within(..8, row * 8);
            self.secondary[row] = self.secondary[0];
            self.coverage.height = 0;
        }
    }

    pub(super) fn restart_search(&mut self) {
        (self.search, self.secondary_address) = (Search::default(), 0);
    }

    pub(super) fn step_secondary(&mut self) {
        self.secondary_address = (self.secondary_address + 1) & 31;
    }

    pub(super) fn read_secondary(&mut self) {
        self.buffer = self.secondary[usize::from(self.secondary_address)];
    }

    fn step_address(&mut self, by: u8, keep: u8) {
        let (address, wrapped) = self.address.overflowing_add(by);
        self.address = address & keep;
        self.search.finished |= wrapped;
    }

    /// The first sprite pixel at this dot, as its unit's index and colour.
    pub(super) fn clock_units(&mut self, rendering: bool) -> Option<(usize, u8)> {
        let late = std::mem::take(&mut self.late_start);
        let mut front = None;
        for (index, unit) in self.units.iter_mut().enumerate() {
            unit.counting &= unit.x != 0;
            unit.x -= u8::from(unit.counting);
            if rendering && (late || !unit.counting) {
                let colour = unit.planes[0] >> 7 | unit.planes[1] >> 7 << 1;
                unit.planes = unit.planes.map(|plane| plane << 1);
                if colour != 0 && front.is_none() {
                    front = Some((index, colour));
                }
            }
        }
        front
    }
}

impl Ppu {
    /// The comparator sees eight bits of the line number, so the pre-render line counts as line 5.
    fn row_in_sprite(&self, y: u8) -> u16 {
        (self.line & 0xFF).wrapping_sub(y.into())
    }

    fn covers_line(&self, y: u8) -> bool {
        self.row_in_sprite(y) < self.sprite_height()
    }

    /// Dots 1-256 of a visible line: clear secondary OAM, then search. Odd dots read and even dots write.
    pub(super) fn search_dot(&mut self) {
        let in_range = self.covers_line(self.sprites.buffer);
        let sprites = &mut self.sprites;
        if self.dot == 1 || self.dot == 65 {
            sprites.restart_search();
        }
        if self.dot <= 64 {
            sprites.buffer = 0xFF;
            if self.dot & 1 == 0 {
                sprites.secondary[usize::from(sprites.secondary_address)] = 0xFF;
                sprites.step_secondary();
            }
            return;
        }
        if self.dot & 1 == 1 {
            sprites.buffer = sprites.oam[usize::from(sprites.address)];
            return;
        }
        if self.dot == 66 {
            sprites.zero_next = in_range;
        }
        let Search {
            copying,
            full,
            finished,
        } = sprites.search;
        if full || finished {
            sprites.read_secondary();
        } else {
            sprites.secondary[usize::from(sprites.secondary_address)] = sprites.buffer;
        }
        if finished {
            sprites.step_address(4, 0xFC);
        } else if copying > 0 || in_range {
            sprites.search.copying = if copying == 0 { 3 } else { copying - 1 };
            // X goes through the comparator too, and a miss there realigns a misaligned address.
            sprites.step_address(
                1,
                if copying == 1 && (full || !in_range) {
                    0xFC
                } else {
                    0xFF
                },
            );
            if !full {
                sprites.step_secondary();
                sprites.search.full = sprites.secondary_address == 0;
            } else if copying == 0 {
                self.delays.overflow = super::dot::OVERFLOW_DELAY;
            } else {
                sprites.search.finished |= copying == 1;
            }
        } else if full {
            // The overflow bug: a miss also steps to the sprite's next byte, which is then taken for a Y.
            let byte = sprites.address.wrapping_add(1) & 3;
            sprites.step_address(4, 0xFC);
            sprites.address |= byte;
        } else {
            sprites.step_address(4, 0xFC);
        }
    }

    /// The whole search at once, from address 0. Returns whether it sets the overflow flag.
    pub(super) fn search_line(&mut self) -> bool {
        let mut covering = self.sprites.coverage(self.sprite_height())[usize::from(self.line)];
        let sprites = &mut self.sprites;
        sprites.zero_next = covering & 1 != 0;
        sprites.secondary = [0xFF; 32];
        let mut searched = 0;
        for slot in sprites.secondary.chunks_exact_mut(4) {
            if covering == 0 {
                // Every Y is copied before it is judged, so the last sprite's stays behind.
                if searched < 64 {
                    slot[0] = sprites.oam[252];
                }
                return false;
            }
            let index = covering.trailing_zeros() as usize;
            slot.copy_from_slice(&sprites.oam[index * 4..][..4]);
            covering &= covering - 1;
            searched = index + 1;
        }
        (searched..64).any(|index| self.covers_line(self.sprites.oam[index * 4 + (index - searched) % 4]))
    }

    /// The address of the low plane of the sprite in a slot of secondary OAM.
    pub(super) fn sprite_pattern(&self, slot: usize) -> u16 {
        let [y, tile, attributes, _] = self.sprites.secondary.as_chunks().0[slot];
        self.pattern_of_row(tile, attributes, self.row_in_sprite(y))
    }

    /// What the fetches of `line` leave in a unit, for a sprite that covers that line.
    #[inline]
    pub(super) fn unit_for(&self, [y, tile, attributes, x]: [u8; 4], line: u16, cartridge: &Cartridge) -> Unit {
        let pattern = self.pattern_of_row(tile, attributes, line - u16::from(y));
        let page = cartridge.video_page(pattern);
        let at = usize::from(pattern & 0x3F7);
        let mut planes = [page[at], page[at | 8]];
        if attributes & FLIP_X != 0 {
            planes = planes.map(u8::reverse_bits);
        }
        Unit {
            x,
            counting: true,
            attributes,
            planes,
        }
    }

    fn pattern_of_row(&self, tile: u8, attributes: u8, row: u16) -> u16 {
        let row = row ^ if attributes & FLIP_Y != 0 { 15 } else { 0 };
        let tile = u16::from(tile);
        if self.control.contains(Control::TALL_SPRITES) {
            (tile & 1) << 12 | (tile & 0xFE) << 4 | (row & 8) << 1 | row & 7
        } else {
            u16::from(self.control.contains(Control::SPRITES_HIGH)) << 12 | tile << 4 | row & 7
        }
    }

    pub(super) fn load_sprite_plane(&mut self, slot: usize, plane: usize, fetched: u8) {
        let [y, _, attributes, _] = self.sprites.secondary.as_chunks().0[slot];
        self.sprites.units[slot].planes[plane] = match attributes & FLIP_X {
            _ if !self.covers_line(y) => 0,
            0 => fetched,
            _ => fetched.reverse_bits(),
        };
    }
}
