//! The pages of the CPU's space that are nothing but memory: no register, no cheat.

use super::Cartridge;
use super::banks::{PRG_PAGE, Page};

/// Far past the end of any memory, so that the bounds check doubles as the test for a plain page.
const NOT_PLAIN: u32 = 1 << 30;
/// The pages below $6000 belong to the console, or may have registers.
const FIRST_PLAIN_PAGE: u32 = 6;

/// For each plain page, its offset in its memory less its address.
#[derive(Clone, Copy)]
struct Biases([u32; 16]);

impl Default for Biases {
    fn default() -> Self {
        Self([NOT_PLAIN; 16])
    }
}

impl Biases {
    #[inline(always)]
    fn offset(&self, address: u16) -> usize {
        self.0[usize::from(address >> 12)].wrapping_add(address.into()) as usize
    }
}

#[derive(Clone, Default)]
pub(super) struct PageIndex {
    rom: Biases,
    readable_ram: Biases,
    writable_ram: Biases,
}

pub(crate) struct PlainPages<'a> {
    index: &'a PageIndex,
    rom: &'a [u8],
    ram: &'a mut [u8],
}

impl PlainPages<'_> {
    /// Four bytes, if they lie in one page of ROM.
    #[inline(always)]
    pub fn rom_word(&self, address: u16) -> Option<u32> {
        if u32::from(address) % PRG_PAGE > PRG_PAGE - 4 {
            return None;
        }
        let offset = self.index.rom.offset(address);
        let bytes = self.rom.get(offset..offset + 4)?;
        Some(u32::from_le_bytes(*bytes.first_chunk()?))
    }

    #[inline(always)]
    pub fn read(&self, address: u16) -> Option<u8> {
        if let Some(&value) = self.rom.get(self.index.rom.offset(address)) {
            return Some(value);
        }
        self.ram.get(self.index.readable_ram.offset(address)).copied()
    }

    #[inline(always)]
    pub fn cell(&mut self, address: u16) -> Option<&mut u8> {
        self.ram.get_mut(self.index.writable_ram.offset(address))
    }
}

impl Cartridge {
    /// To be called after anything that may have switched a bank.
    pub(super) fn index_pages(&mut self) {
        let mut special = self.senses.read_pages;
        for cheat in &self.cheats {
            special |= 1 << (cheat.address >> 12);
        }
        self.pages = PageIndex::default();
        for number in (FIRST_PLAIN_PAGE..16).filter(|number| special >> number & 1 == 0) {
            let page = number as usize;
            let bias = |offset: u32| offset.wrapping_sub(number * PRG_PAGE);
            match self.chips.map.cpu[page] {
                Page::Open => {}
                Page::Rom(offset) => self.pages.rom.0[page] = bias(offset),
                Page::Ram(offset) if !self.senses.writes_to_ram => {
                    self.pages.readable_ram.0[page] = bias(offset);
                    self.pages.writable_ram.0[page] = bias(offset);
                }
                Page::Ram(offset) | Page::LockedRam(offset) => self.pages.readable_ram.0[page] = bias(offset),
            }
        }
    }

    #[inline(always)]
    pub fn plain_rom(&self, address: u16) -> Option<u8> {
        self.chips.prg.get(self.pages.rom.offset(address)).copied()
    }

    #[inline(always)]
    pub fn plain_pages(&mut self) -> PlainPages<'_> {
        PlainPages {
            index: &self.pages,
            rom: &self.chips.prg,
            ram: &mut self.chips.ram,
        }
    }
}
