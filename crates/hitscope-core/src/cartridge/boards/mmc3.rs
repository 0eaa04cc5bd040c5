//! Nintendo's MMC3 and MMC6 and Acclaim's MC-ACC, with the TxSROM, TQROM and multicart wirings.

use serde::{Deserialize, Serialize};

use super::counter::LineCounter;
use super::{Board, PpuWait, Senses, bit};
use crate::cartridge::banks::Wiring;
use crate::cartridge::{Banks, Chips, Rom};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Mmc3 {
    /// `CPR. .NNN`: swap the CHR halves, swap $8000 with $C000, enable MMC6 RAM, register number.
    select: u8,
    banks: [u8; 8],
    ram_protect: u8,
    counter: LineCounter,
    /// Which game of a multicart runs.
    #[serde(default)]
    game: u8,
    /// The MC-ACC raises its IRQ only when A12 falls again.
    #[serde(default)]
    awaits_fall: bool,
}

/// The part of a ROM that the chip can reach.
struct Window {
    start: u8,
    mask: u8,
}

impl Window {
    const WHOLE: Self = Self { start: 0, mask: 0xFF };

    fn bank(&self, bank: u8) -> u8 {
        self.start | bank & self.mask
    }
}

fn is_mmc6(wiring: &Wiring) -> bool {
    (wiring.mapper, wiring.submapper) == (4, 1)
}

fn is_multicart(wiring: &Wiring) -> bool {
    matches!(wiring.mapper, 37 | 47)
}

impl Mmc3 {
    pub fn new(_: &Rom, map: &mut Banks) -> Self {
        let mmc3 = Self {
            banks: [0, 2, 4, 5, 6, 7, 0, 1],
            ..Self::default()
        };
        if is_mmc6(&map.wiring) {
            map.unmap_8k(0x6000);
        }
        mmc3.apply_prg(map);
        mmc3.apply_chr(map);
        mmc3
    }

    fn prg_window(&self, wiring: &Wiring) -> Window {
        match (wiring.mapper, self.game & 7) {
            (37, 0..=2) => Window { start: 0, mask: 7 },
            (37, 3) => Window { start: 8, mask: 7 },
            (37, 4..=6) => Window { start: 16, mask: 15 },
            (37, _) => Window { start: 24, mask: 7 },
            (47, game) => Window {
                start: (game & 1) << 4,
                mask: 15,
            },
            _ => Window::WHOLE,
        }
    }

    fn chr_window(&self, wiring: &Wiring) -> Window {
        match wiring.mapper {
            37 => Window {
                start: (self.game & 4) << 5,
                mask: 0x7F,
            },
            47 => Window {
                start: (self.game & 1) << 7,
                mask: 0x7F,
            },
            _ => Window::WHOLE,
        }
    }

    fn apply_prg(&self, map: &mut Banks) {
        let swap = u16::from(self.select & 0x40) << 8;
        let window = self.prg_window(&map.wiring);
        map.prg_8k(0x8000 ^ swap, window.bank(self.banks[6]));
        map.prg_8k(0xA000, window.bank(self.banks[7]));
        if is_multicart(&map.wiring) {
            map.prg_8k(0xC000 ^ swap, window.bank(0xFE));
            map.prg_8k(0xE000, window.bank(0xFF));
        } else {
            map.prg_8k(0xC000 ^ swap, -2);
        }
    }

    /// $A001. A game that may be an MMC6's keeps its RAM while it uses the bits that only that chip has.
    fn protect_ram(&mut self, map: &mut Banks, value: u8) {
        let acts_as_mmc6 = bit(self.select, 5) || value & 0x30 != 0;
        if is_multicart(&map.wiring) {
            self.ram_protect = value;
        } else if map.wiring.is_guessed && acts_as_mmc6 {
            map.enable_ram(true);
        } else if bit(value, 7) {
            map.ram_8k(0x6000, 0, !bit(value, 6));
        } else {
            map.unmap_8k(0x6000);
        }
    }

    fn apply_chr(&self, map: &mut Banks) {
        let [a, b, c, d, e, f, ..] = self.banks;
        for (index, bank) in [a & !1, a | 1, b & !1, b | 1, c, d, e, f].into_iter().enumerate() {
            let slot = index ^ usize::from(self.select >> 7) << 2;
            match map.wiring.mapper {
                119 if bit(bank, 6) => map.video[slot] = map.chr_ram_page((bank & 7).into()),
                118 if slot < 4 => {
                    map.chr_1k(slot, bank);
                    map.video[8 + slot] = Banks::screen_page(bank >> 7);
                }
                _ => map.chr_1k(slot, self.chr_window(&map.wiring).bank(bank)),
            }
        }
    }

    /// The read and write enables of the half of MMC6 RAM that holds `address`.
    fn mmc6_access(&self, address: u16) -> u8 {
        self.ram_protect >> if address & 0x200 == 0 { 4 } else { 6 } & 3
    }
}

impl Board for Mmc3 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let map = &mut chips.map;
        let mmc6 = is_mmc6(&map.wiring);
        match address & 0xE001 {
            0x6000 | 0x6001 if mmc6 && address >= 0x7000 && self.mmc6_access(address) == 3 => {
                chips.ram[usize::from(address & 0x3FF)] = value
            }
            // The latch is where RAM would be, so it needs RAM to be writable.
            0x6000 | 0x6001 if is_multicart(&map.wiring) && self.ram_protect & 0xC0 == 0x80 => {
                self.game = value;
                self.apply_prg(map);
                self.apply_chr(map);
            }
            0x8000 => {
                let changed = value ^ std::mem::replace(&mut self.select, value);
                if !bit(value, 5) && mmc6 {
                    self.ram_protect = 0;
                }
                if changed & 0xC0 != 0 {
                    self.apply_prg(map);
                    self.apply_chr(map);
                }
            }
            0x8001 => {
                self.banks[usize::from(self.select & 7)] = value;
                if self.select & 7 < 6 {
                    self.apply_chr(map)
                } else {
                    self.apply_prg(map)
                }
            }
            0xA000 if map.wiring.mapper != 118 => map.horizontal_if(bit(value, 0)),
            0xA001 if mmc6 => self.ram_protect = if bit(self.select, 5) { value } else { 0 },
            0xA001 => self.protect_ram(map, value),
            0xC000 => self.counter.latch = value,
            0xC001 => self.counter.request_reload(),
            0xE000 => {
                self.counter.enabled = false;
                self.awaits_fall = false;
                chips.irq = false;
            }
            0xE001 => self.counter.enabled = true,
            _ => {}
        }
    }

    fn reset(&mut self, chips: &mut Chips) {
        if is_multicart(&chips.map.wiring) {
            self.game = 0;
            self.apply_prg(&mut chips.map);
            self.apply_chr(&mut chips.map);
        }
    }

    fn senses(&self, wiring: &Wiring) -> Senses {
        Senses {
            read_pages: if is_mmc6(wiring) { 0x80 } else { 0 },
            ppu_pages: 0xF000,
            addresses: true,
            ..Senses::default()
        }
    }

    fn peek(&self, chips: &Chips, address: u16, _: u8) -> Option<u8> {
        let value = if bit(self.mmc6_access(address), 1) {
            chips.ram[usize::from(address & 0x3FF)]
        } else {
            0
        };
        (self.ram_protect & 0xA0 != 0).then_some(value)
    }

    fn ppu_irq_wait(&self) -> Option<PpuWait> {
        if self.awaits_fall {
            Some(PpuWait::Nothing)
        } else {
            self.counter.wait()
        }
    }

    #[inline]
    fn see_address(&mut self, chips: &mut Chips, address: u16, time: u64) {
        let submapper = chips.map.wiring.submapper;
        if self.counter.filter.rises(address, time) && self.counter.clock(matches!(submapper, 1 | 4)) {
            self.awaits_fall = submapper == 3;
            chips.irq |= !self.awaits_fall;
        } else if self.awaits_fall && address & 0x1000 == 0 {
            self.awaits_fall = false;
            chips.irq = true;
        }
    }
}
