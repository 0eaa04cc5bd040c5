//! The page tables that a board rewrites when it switches banks. Bank numbers wrap; negative ones count from the end.

use serde::{Deserialize, Serialize};

use super::rom::{Mirroring, Rom};

pub(super) const PRG_PAGE: u32 = 0x1000;
pub(super) const VIDEO_PAGE: u32 = 0x400;
/// Video RAM is four nametables, then the cartridge's CHR RAM.
pub(super) const CHR_RAM_START: u32 = 4 * VIDEO_PAGE;
pub(super) const LAST: i32 = -1;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Page {
    #[default]
    Open,
    Rom(u32),
    Ram(u32),
    LockedRam(u32),
}

/// What never changes about a cartridge.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Wiring {
    pub mapper: u16,
    pub submapper: u8,
    pub prg_size: u32,
    pub ram_size: u32,
    pub chr_size: u32,
    pub chr_ram_size: u32,
    pub four_screen: bool,
    pub battery: bool,
    /// Nothing says which of the mapper's boards this is, so it behaves as suits most of them.
    #[serde(default)]
    pub is_guessed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Banks {
    pub wiring: Wiring,
    pub cpu: [Page; 16],
    /// Eight pages of patterns, then four nametables.
    pub video: [Page; 12],
}

fn page_offset(bank: i32, pages_per_bank: usize, index: usize, page_size: u32, chip_size: u32) -> u32 {
    (bank * pages_per_bank as i32 + index as i32).rem_euclid(chip_size.div_ceil(page_size).max(1) as i32) as u32
        * page_size
}

impl Banks {
    /// The commonest layout: the first and last 16 KiB of PRG, RAM at $6000, and the header's mirroring.
    pub fn new(rom: &Rom) -> Self {
        let wiring = Wiring {
            mapper: rom.mapper,
            submapper: rom.submapper,
            prg_size: rom.prg.len() as u32,
            ram_size: rom.prg_ram_size as u32,
            chr_size: rom.chr.len() as u32,
            chr_ram_size: rom.chr_ram_size as u32,
            four_screen: rom.mirroring == Mirroring::FourScreen,
            battery: rom.battery,
            is_guessed: rom.is_guessed,
        };
        let mut map = Self {
            wiring,
            cpu: Default::default(),
            video: Default::default(),
        };
        map.ram_8k(0x6000, 0, true);
        map.prg_16k(0x8000, 0);
        map.prg_16k(0xC000, LAST);
        map.chr_8k(0);
        map.mirror(rom.mirroring);
        map
    }

    fn cpu_pages(&mut self, address: u16, count: usize, page: impl Fn(usize) -> Page) {
        for (index, slot) in self.cpu[usize::from(address >> 12)..]
            .iter_mut()
            .take(count)
            .enumerate()
        {
            *slot = page(index);
        }
    }

    fn prg(&mut self, address: u16, pages: usize, bank: i32) {
        let size = self.wiring.prg_size;
        self.cpu_pages(address, pages, |index| {
            Page::Rom(page_offset(bank, pages, index, PRG_PAGE, size))
        });
    }

    pub fn prg_4k(&mut self, address: u16, bank: impl Into<i32>) {
        self.prg(address, 1, bank.into());
    }

    pub fn prg_8k(&mut self, address: u16, bank: impl Into<i32>) {
        self.prg(address, 2, bank.into());
    }

    pub fn prg_16k(&mut self, address: u16, bank: impl Into<i32>) {
        self.prg(address, 4, bank.into());
    }

    pub fn prg_32k(&mut self, bank: impl Into<i32>) {
        self.prg(0x8000, 8, bank.into());
    }

    pub fn ram_8k(&mut self, address: u16, bank: u8, writable: bool) {
        let size = self.wiring.ram_size;
        self.cpu_pages(address, 2, |index| {
            match page_offset(bank.into(), 2, index, PRG_PAGE, size) {
                _ if size == 0 => Page::Open,
                offset if writable => Page::Ram(offset),
                offset => Page::LockedRam(offset),
            }
        });
    }

    pub fn unmap_8k(&mut self, address: u16) {
        self.cpu_pages(address, 2, |_| Page::Open);
    }

    pub fn enable_ram(&mut self, enabled: bool) {
        if enabled {
            self.ram_8k(0x6000, 0, true)
        } else {
            self.unmap_8k(0x6000)
        }
    }

    /// A 1 KiB page of CHR ROM, or of CHR RAM on a board that has only that.
    pub fn chr_page(&self, page: i32) -> Page {
        match self.wiring.chr_size {
            0 => self.chr_ram_page(page),
            size => Page::Rom(page_offset(page, 1, 0, VIDEO_PAGE, size)),
        }
    }

    pub fn chr_ram_page(&self, page: i32) -> Page {
        Page::Ram(CHR_RAM_START + page_offset(page, 1, 0, VIDEO_PAGE, self.wiring.chr_ram_size))
    }

    fn chr(&mut self, slot: usize, pages: usize, bank: i32) {
        for index in 0..pages {
            self.video[(slot * pages + index) & 7] = self.chr_page(bank * pages as i32 + index as i32);
        }
    }

    pub fn chr_1k(&mut self, slot: impl Into<usize>, bank: impl Into<i32>) {
        self.chr(slot.into(), 1, bank.into());
    }

    pub fn chr_2k(&mut self, slot: impl Into<usize>, bank: impl Into<i32>) {
        self.chr(slot.into(), 2, bank.into());
    }

    pub fn chr_4k(&mut self, slot: impl Into<usize>, bank: impl Into<i32>) {
        self.chr(slot.into(), 4, bank.into());
    }

    pub fn chr_8k(&mut self, bank: impl Into<i32>) {
        self.chr(0, 8, bank.into());
    }

    pub fn screen_page(screen: u8) -> Page {
        Page::Ram(u32::from(screen & 3) * VIDEO_PAGE)
    }

    pub fn screens(&mut self, screens: [u8; 4]) {
        self.video[8..].copy_from_slice(&screens.map(Self::screen_page));
    }

    /// A cartridge with four screens of its own ignores its mapper's choice.
    pub fn mirror(&mut self, mirroring: Mirroring) {
        self.screens(
            match if self.wiring.four_screen {
                Mirroring::FourScreen
            } else {
                mirroring
            } {
                Mirroring::Horizontal => [0, 0, 1, 1],
                Mirroring::Vertical => [0, 1, 0, 1],
                Mirroring::FirstScreen => [0; 4],
                Mirroring::SecondScreen => [1; 4],
                Mirroring::FourScreen => [0, 1, 2, 3],
            },
        );
    }

    pub fn horizontal_if(&mut self, horizontal: bool) {
        self.mirror(if horizontal {
            Mirroring::Horizontal
        } else {
            Mirroring::Vertical
        });
    }

    pub fn one_screen(&mut self, second: bool) {
        self.mirror(if second {
            Mirroring::SecondScreen
        } else {
            Mirroring::FirstScreen
        });
    }

    /// The commonest two-bit code: vertical, horizontal, first screen, second screen.
    pub fn mirror_code(&mut self, code: u8) {
        if code & 2 == 0 {
            self.horizontal_if(code & 1 != 0)
        } else {
            self.one_screen(code & 1 != 0)
        }
    }
}
