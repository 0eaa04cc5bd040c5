//! Nintendo's MMC3 and MMC6, with the TxSROM and TQROM wirings.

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
}

fn is_mmc6(wiring: &Wiring) -> bool {
    (wiring.mapper, wiring.submapper) == (4, 1)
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

    fn apply_prg(&self, map: &mut Banks) {
        let swap = u16::from(self.select & 0x40) << 8;
        map.prg_8k(0x8000 ^ swap, self.banks[6]);
        map.prg_8k(0xA000, self.banks[7]);
        map.prg_8k(0xC000 ^ swap, -2);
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
                _ => map.chr_1k(slot, bank),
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
        let (mmc6, map) = (is_mmc6(&chips.map.wiring), &mut chips.map);
        match address & 0xE001 {
            0x6000 | 0x6001 if mmc6 && address >= 0x7000 && self.mmc6_access(address) == 3 => {
                chips.ram[usize::from(address & 0x3FF)] = value
            }
            0x8000 => {
                let changed = value ^ std::mem::replace(&mut self.select, value);
                if !bit(value, 5) {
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
            0xA001 if bit(value, 7) => map.ram_8k(0x6000, 0, !bit(value, 6)),
            0xA001 => map.unmap_8k(0x6000),
            0xC000 => self.counter.latch = value,
            0xC001 => self.counter.request_reload(),
            0xE000 => (self.counter.enabled, chips.irq) = (false, false),
            0xE001 => self.counter.enabled = true,
            _ => {}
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
        self.counter.wait()
    }

    #[inline]
    fn see_address(&mut self, chips: &mut Chips, address: u16, time: u64) {
        if self.counter.filter.rises(address, time) {
            chips.irq |= self.counter.clock(matches!(chips.map.wiring.submapper, 1 | 4));
        }
    }
}
