//! Nintendo's MMC5. Its extra RAM is the third screen of video RAM, and its fill tile the fourth.

use serde::{Deserialize, Serialize};

use super::{Board, Fetch, PpuWait, Senses, bit};
use crate::apu::Mixer;
use crate::cartridge::banks::Wiring;
use crate::cartridge::sound::Mmc5Sound;
use crate::cartridge::{Banks, Chips, Page, Rom};

const EXTRA_RAM: usize = 0x800;
const FILL: usize = 0xC00;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Mmc5 {
    prg_mode: u8,
    /// $5113-$5117.
    prg: [u8; 5],
    ram_keys: [u8; 2],
    chr_mode: u8,
    /// $5120-$5127 for sprites, then $5128-$512B for the background of games with tall sprites.
    chr: [u16; 12],
    chr_high: u8,
    wrote_background_last: bool,
    tall_sprites: bool,
    extra_mode: u8,
    screens: u8,
    /// $5200-$5202: side and width, scroll, bank.
    split: [u8; 3],
    irq_line: u8,
    irq_enabled: bool,
    irq_pending: bool,
    /// The line being rendered; the pre-render line is 255.
    line: Option<u8>,
    /// What the tile being fetched takes from extra RAM.
    tile_extra: u8,
    tile_in_split: Option<(u8, u8)>,
    factors: [u8; 2],
    sound: Mmc5Sound,
}

impl Mmc5 {
    pub fn new(_: &Rom, map: &mut Banks) -> Self {
        let mmc5 = Self {
            prg_mode: 3,
            prg: [0, 0xFF, 0xFF, 0xFF, 0xFF],
            factors: [0xFF; 2],
            ..Self::default()
        };
        mmc5.apply_prg(map);
        mmc5
    }

    fn in_frame(&self) -> bool {
        self.line.is_some_and(|line| line < 240)
    }

    fn apply_prg(&self, map: &mut Banks) {
        // The register behind each 8 KiB from $6000 up, and the bits of its bank that the address supplies.
        let layout = match self.prg_mode & 3 {
            0 => [(0, 0), (4, 3), (4, 3), (4, 3), (4, 3)],
            1 => [(0, 0), (2, 1), (2, 1), (4, 1), (4, 1)],
            2 => [(0, 0), (2, 1), (2, 1), (3, 0), (4, 0)],
            _ => [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0)],
        };
        for (slot, (register, inner)) in (3_u8..).zip(layout) {
            let (address, bank) = (u16::from(slot) << 13, self.prg[register] & !inner | slot & inner);
            if register == 4 || register != 0 && bit(bank, 7) {
                map.prg_8k(address, bank & 0x7F);
            } else {
                // With two 8 KiB chips, bit 2 chooses between them.
                map.ram_8k(
                    address,
                    if map.wiring.ram_size == 0x4000 {
                        bank >> 2 & 1
                    } else {
                        bank & 15
                    },
                    self.ram_keys == [2, 1],
                );
            }
        }
    }

    fn chr_page(&self, slot: u16, background: bool) -> i32 {
        let inner = 7 >> (self.chr_mode & 3);
        let register = if background {
            8 + ((slot | inner) & 3)
        } else {
            (slot | inner) & 7
        };
        i32::from(self.chr[usize::from(register)]) * i32::from(inner + 1) + i32::from(slot & inner)
    }

    fn apply_video(&self, map: &mut Banks) {
        (0..8).for_each(|slot| {
            map.chr_1k(
                slot,
                self.chr_page(slot, self.tall_sprites && self.wrote_background_last),
            )
        });
        for index in 0..4 {
            map.video[8 + index] = match self.screens >> (index * 2) & 3 {
                3 => Page::LockedRam(FILL as u32),
                screen => Banks::screen_page(screen),
            };
        }
    }

    fn pattern(chips: &Chips, page: i32, address: u16) -> u8 {
        chips.video_page(chips.map.chr_page(page))[usize::from(address & 0x3FF)]
    }

    /// The column and the row of pixels within the split screen, if `column` lies in it.
    fn split_position(&self, column: u8) -> Option<(u8, u8)> {
        let [setting, scroll, _] = self.split;
        let inside = (column & 31 < setting & 31) != bit(setting, 6);
        let line = self.line?.wrapping_add(u8::from(column < 2));
        let row = u16::from(scroll) + u16::from(line);
        (bit(setting, 7) && self.extra_mode < 2 && inside)
            .then_some((column & 31, if scroll < 240 { row % 240 } else { row } as u8))
    }
}

impl Board for Mmc5 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let index = usize::from(address & 0xF);
        match address {
            0x5000..=0x5015 => self.sound.write(address, value),
            0x5100 => self.prg_mode = value,
            0x5101 => self.chr_mode = value,
            0x5102..=0x5103 => self.ram_keys[index - 2] = value & 3,
            0x5104 => self.extra_mode = value & 3,
            0x5105 => self.screens = value,
            0x5106 => chips.video_ram[FILL..][..0x3C0].fill(value),
            0x5107 => chips.video_ram[FILL + 0x3C0..][..0x40].fill((value & 3) * 0x55),
            0x5113..=0x5117 => self.prg[index - 3] = value,
            0x5120..=0x512B => {
                (self.chr[index], self.wrote_background_last) = (u16::from_le_bytes([value, self.chr_high]), index >= 8)
            }
            0x5130 => self.chr_high = value & 3,
            0x5200..=0x5202 => self.split[index] = value,
            0x5203 => self.irq_line = value,
            0x5204 => self.irq_enabled = bit(value, 7),
            0x5205..=0x5206 => self.factors[index - 5] = value,
            0x5C00..0x6000 if self.extra_mode != 3 => chips.video_ram[EXTRA_RAM + usize::from(address & 0x3FF)] = value,
            _ => {}
        }
        chips.irq = self.irq_pending && self.irq_enabled;
        if (0x5100..0x5200).contains(&address) {
            self.apply_prg(&mut chips.map);
            self.apply_video(&mut chips.map);
        }
    }

    fn senses(&self, _: &Wiring) -> Senses {
        Senses {
            read_pages: 0x20,
            ppu_pages: 0x20,
            fetches: true,
            ..Senses::default()
        }
    }

    fn peek(&self, chips: &Chips, address: u16, _: u8) -> Option<u8> {
        let product = u16::from(self.factors[0]) * u16::from(self.factors[1]);
        match address {
            0x5015 => Some(self.sound.status()),
            0x5204 => Some(u8::from(self.irq_pending) << 7 | u8::from(self.in_frame()) << 6),
            0x5205..=0x5206 => Some(product.to_le_bytes()[usize::from(address - 0x5205)]),
            0x5C00.. if self.extra_mode >= 2 => Some(chips.video_ram[EXTRA_RAM + usize::from(address & 0x3FF)]),
            _ => None,
        }
    }

    fn after_read(&mut self, chips: &mut Chips, address: u16) {
        if address == 0x5204 {
            (self.irq_pending, chips.irq) = (false, false);
        }
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, mixer: &mut Mixer) {
        self.sound.run(chips.cycle, cycles, mixer);
    }

    fn ppu_irq_wait(&self) -> Option<PpuWait> {
        let ahead = self
            .line
            .filter(|&line| line < self.irq_line)
            .map_or(1, |line| self.irq_line - line);
        self.irq_enabled.then_some(PpuWait::Lines(ahead.into()))
    }

    fn see_line(&mut self, chips: &mut Chips, line: Option<u16>) {
        let was_in_frame = self.in_frame();
        // The chip counts lines from when rendering begins.
        self.line = line.map(|line| {
            if line >= 240 {
                255
            } else {
                self.line.map_or(0, |last| last.wrapping_add(1))
            }
        });
        self.irq_pending = (self.irq_pending || self.line == Some(self.irq_line)) && was_in_frame && self.in_frame();
        chips.irq = self.irq_pending && self.irq_enabled;
    }

    fn see_control(&mut self, value: u8) {
        self.tall_sprites = bit(value, 5);
    }

    fn fetch(&mut self, chips: &mut Chips, address: u16, kind: Fetch, mapped: u8) -> u8 {
        let extra = |offset: u16| chips.video_ram[EXTRA_RAM + usize::from(offset & 0x3FF)];
        if let Fetch::Tile(column) = kind {
            (self.tile_extra, self.tile_in_split) = (extra(address), self.split_position(column));
        }
        let per_tile = self.extra_mode == 1;
        let within_4k = i32::from(address >> 10 & 3);
        match (
            kind,
            self.tile_in_split
                .map(|(column, row)| (u16::from(column), u16::from(row))),
        ) {
            (Fetch::Tile(_), Some((column, row))) => extra(row >> 3 << 5 | column),
            (Fetch::Attribute, Some((column, row))) => {
                (extra(0x3C0 | row >> 5 << 3 | column >> 2) >> (row >> 2 & 4 | column & 2) & 3) * 0x55
            }
            (Fetch::Background, Some((_, row))) => {
                Self::pattern(chips, i32::from(self.split[2]) * 4 + within_4k, address & !7 | row & 7)
            }
            (Fetch::Attribute, _) if per_tile => (self.tile_extra >> 6) * 0x55,
            (Fetch::Background, _) if per_tile => Self::pattern(
                chips,
                i32::from(self.chr_high << 6 | self.tile_extra & 0x3F) * 4 + within_4k,
                address,
            ),
            (Fetch::Background, _) => Self::pattern(chips, self.chr_page(address >> 10, self.tall_sprites), address),
            (Fetch::Sprite, _) => Self::pattern(chips, self.chr_page(address >> 10, false), address),
            _ => mapped,
        }
    }
}
