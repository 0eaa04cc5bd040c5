//! An object whose position can be read and changed.

use hitscope_core::{Console, Memory};
use serde::{Deserialize, Serialize};

use crate::Address;

/// Where an object's x or y is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Coordinate {
    pub byte: Address,
    /// The pixels for each unit of that byte; negative if it counts leftward or upward.
    #[serde(default = "one_pixel")]
    pub scale: i8,
    /// The byte of 256ths of a unit.
    pub fraction: Option<Address>,
    /// The byte into which it carries.
    pub high: Option<Address>,
    /// Other bytes that keep step with it, and so must be moved with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<Address>,
}

fn one_pixel() -> i8 {
    1
}

impl Coordinate {
    pub fn of_byte(byte: Address, scale: i8) -> Self {
        Self {
            byte,
            scale,
            fraction: None,
            high: None,
            copies: Vec::new(),
        }
    }

    pub fn lowest_byte(&self) -> Address {
        self.fraction.unwrap_or(self.byte)
    }

    pub fn bytes(&self) -> impl Iterator<Item = Address> {
        let own = [self.fraction, Some(self.byte), self.high];
        own.into_iter().flatten().chain(self.copies.iter().copied())
    }

    /// In 256ths of a unit.
    fn value(&self, read: impl Fn(u16) -> u8) -> i32 {
        let byte_at = |address: Option<Address>| address.map_or(0, |address| read(address.0));
        i32::from_le_bytes([byte_at(self.fraction), read(self.byte.0), byte_at(self.high), 0])
    }

    fn bits(&self) -> u32 {
        if self.high.is_some() { 24 } else { 16 }
    }

    /// What a move adds to the value.
    fn step_for(&self, pixels: i32) -> i32 {
        (pixels * 256).checked_div(self.scale.into()).unwrap_or(0)
    }

    fn set_value(&self, console: &mut Console, value: i32) {
        let [fraction, whole, high, _] = value.to_le_bytes();
        let moved = whole.wrapping_sub(console.peek(self.byte.0));
        for copy in &self.copies {
            console.write(Memory::Cpu, copy.0.into(), console.peek(copy.0).wrapping_add(moved));
        }
        for (address, byte) in [(self.fraction, fraction), (Some(self.byte), whole), (self.high, high)] {
            if let Some(address) = address {
                console.write(Memory::Cpu, address.0.into(), byte);
            }
        }
    }

    fn shifted(&self, console: &Console, pixels: i32) -> Option<i32> {
        let moved = self.value(|address| console.peek(address)) + self.step_for(pixels);
        let is_exact = self.fraction.is_some() || moved % 256 == 0;
        (is_exact && (0..1 << self.bits()).contains(&moved)).then_some(moved)
    }

    pub fn can_shift(&self, console: &Console, pixels: i32) -> bool {
        self.shifted(console, pixels).is_some()
    }

    /// False, and nothing is changed, if the bytes cannot hold the move.
    pub fn shift(&self, console: &mut Console, pixels: i32) -> bool {
        let moved = self.shifted(console, pixels);
        if let Some(moved) = moved {
            self.set_value(console, moved);
        }
        moved.is_some()
    }
}

/// The numbers that say where a subject is. Only the subject can make pixels of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position([i32; 2]);

/// An object that moves along one axis only may have no byte for the other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub x: Option<Coordinate>,
    pub y: Option<Coordinate>,
}

impl Subject {
    pub fn of_axes([x, y]: [Option<Coordinate>; 2]) -> Self {
        Self { x, y }
    }

    /// 0 is x, and 1 is y.
    pub fn axis(&self, axis: usize) -> Option<&Coordinate> {
        [&self.x, &self.y][axis].as_ref()
    }

    pub fn moves_along(&self, axis: usize) -> bool {
        self.axis(axis).is_some()
    }

    pub fn is_whole(&self) -> bool {
        self.moves_along(0) && self.moves_along(1)
    }

    pub fn bytes(&self) -> impl Iterator<Item = Address> {
        self.x.iter().chain(&self.y).flat_map(Coordinate::bytes)
    }

    pub fn position(&self, console: &Console) -> Position {
        self.position_in(|address| console.peek(address))
    }

    pub fn position_in(&self, read: impl Fn(u16) -> u8) -> Position {
        Position([0, 1].map(|axis| self.axis(axis).map_or(0, |coordinate| coordinate.value(&read))))
    }

    /// In 256ths of a pixel. A position of one byte wraps, so it is right for less than half a screen.
    pub fn fine_distance(&self, from: Position, to: Position) -> [i32; 2] {
        let along = |axis: usize| {
            let coordinate = self.axis(axis)?;
            let spare_bits = 32 - coordinate.bits();
            let difference = (to.0[axis] - from.0[axis]) << spare_bits >> spare_bits;
            Some(difference * i32::from(coordinate.scale))
        };
        [0, 1].map(|axis| along(axis).unwrap_or(0))
    }

    /// The same in pixels.
    pub fn distance(&self, from: Position, to: Position) -> [i32; 2] {
        self.fine_distance(from, to).map(|fine| fine / 256)
    }

    /// Puts it this many pixels from `origin`.
    pub fn put(&self, console: &mut Console, origin: Position, offset: [i32; 2]) {
        for (axis, pixels) in offset.into_iter().enumerate() {
            self.put_along(console, origin, axis, pixels);
        }
    }

    pub fn put_along(&self, console: &mut Console, origin: Position, axis: usize, pixels: i32) {
        if let Some(coordinate) = self.axis(axis) {
            coordinate.set_value(console, origin.0[axis] + coordinate.step_for(pixels));
        }
    }
}
