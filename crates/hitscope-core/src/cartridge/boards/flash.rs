//! UNROM 512 and GTROM: homebrew boards that save by rewriting their own SST39SF flash chip.

use serde::{Deserialize, Serialize};

use super::{Board, Senses, bit};
use crate::cartridge::banks::Wiring;
use crate::cartridge::{Banks, Chips, Page, Rom};
use std::sync::Arc;

const SECTOR: usize = 0x1000;
const MAKER_AND_PART: [u8; 2] = [0xBF, 0xB7];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct FlashBoard {
    switches_screens: bool,
    /// How much of a command has been written.
    step: u8,
    identifying: bool,
}

impl FlashBoard {
    pub fn new(rom: &Rom, map: &mut Banks) -> Self {
        let board = Self {
            switches_screens: rom.header[6] & 9 == 8,
            ..Self::default()
        };
        map.wiring.battery |= rom.mapper == 111;
        map.wiring.four_screen &= !board.switches_screens;
        board.latch(map, 0);
        board
    }

    fn latch(&self, map: &mut Banks, value: u8) {
        let screens_from = if map.wiring.mapper == 111 {
            map.prg_32k(value & 15);
            map.chr_8k(value >> 4 & 1);
            Some(if bit(value, 5) { 24 } else { 16 })
        } else {
            map.prg_16k(0x8000, value & 31);
            map.chr_8k(value >> 5 & 3);
            match map.wiring.submapper {
                3 => map.horizontal_if(!bit(value, 7)),
                _ if self.switches_screens => map.one_screen(bit(value, 7)),
                _ => {}
            }
            map.wiring.four_screen.then_some(24)
        };
        if let Some(first) = screens_from {
            (0..4).for_each(|index| map.video[8 + index] = map.chr_ram_page(first + index as i32));
        }
    }

    fn command(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let Page::Rom(page) = chips.map.cpu[usize::from(address >> 12)] else {
            return;
        };
        let offset = (page as usize + usize::from(address) % SECTOR) % chips.prg.len();
        let mut rewrite = |range: std::ops::Range<usize>, change: &dyn Fn(u8) -> u8| {
            chips.flashed = None;
            Arc::make_mut(&mut chips.prg)
                .iter_mut()
                .take(range.end)
                .skip(range.start)
                .for_each(|byte| *byte = change(*byte));
            chips.flashed = Some(chips.prg.clone());
            0
        };
        self.step = match (self.step, offset & 0x7FFF, value) {
            (6, ..) => rewrite(offset..offset + 1, &|old| old & value), // Programming can only clear bits.
            (5, _, 0x30) => rewrite(offset / SECTOR * SECTOR..(offset / SECTOR + 1) * SECTOR, &|_| 0xFF),
            (5, 0x5555, 0x10) => rewrite(0..usize::MAX, &|_| 0xFF),
            (0 | 3, 0x5555, 0xAA) | (1 | 4, 0x2AAA, 0x55) | (2, 0x5555, 0x80) => self.step + 1,
            (2, 0x5555, 0xA0) => 6,
            (2, 0x5555, 0x90) | (_, _, 0xF0) => {
                self.identifying = value == 0x90;
                0
            }
            _ => 0,
        };
    }
}

impl Board for FlashBoard {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let Wiring {
            mapper,
            submapper,
            battery,
            ..
        } = chips.map.wiring;
        match (mapper, address) {
            (111, 0x5000..0x6000 | 0x7000..0x8000) | (30, 0xC000..) if battery => self.latch(&mut chips.map, value),
            (_, 0x8000..) if battery => self.command(chips, address, value),
            (_, 0x8000..) => {
                let rom = chips.peek(address).filter(|_| matches!(submapper, 0 | 2));
                self.latch(&mut chips.map, value & rom.unwrap_or(0xFF));
            }
            _ => {}
        }
    }

    fn senses(&self, wiring: &Wiring) -> Senses {
        Senses {
            read_pages: if self.identifying { 0xFF00 } else { 0 },
            flash: wiring.battery,
            ..Senses::default()
        }
    }

    fn peek(&self, _: &Chips, address: u16, _: u8) -> Option<u8> {
        Some(MAKER_AND_PART[usize::from(address & 1)])
    }
}
