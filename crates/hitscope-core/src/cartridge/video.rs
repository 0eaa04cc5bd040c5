//! The cartridge as the PPU sees it.

use super::banks::{Page, VIDEO_PAGE};
use super::boards::Board;
use super::{Cartridge, Fetch, PpuWait};

fn video_slot(address: u16) -> usize {
    usize::from(if address & 0x2000 == 0 {
        address >> 10 & 7
    } else {
        8 + (address >> 10 & 3)
    })
}

impl Cartridge {
    pub fn ppu_irq_wait(&self) -> Option<PpuWait> {
        self.board.ppu_irq_wait()
    }

    pub fn video_is_stale(&self) -> bool {
        self.video != self.chips.map.video
    }

    pub fn commit_video(&mut self) {
        self.video = self.chips.map.video;
    }

    #[inline]
    pub fn watches_ppu(&self) -> bool {
        self.senses.addresses || self.senses.fetches
    }

    #[inline]
    pub fn sees_fetches(&self) -> bool {
        self.senses.fetches
    }

    /// The PPU has put `address` on its bus at dot `time`.
    #[inline]
    pub fn see_address(&mut self, address: u16, time: u64) {
        // A board that does not see fetches watches only A12.
        let level = Some(address & 0x1000 != 0);
        if self.senses.addresses && (std::mem::replace(&mut self.a12, level) != level || self.senses.fetches) {
            self.show_address(address, time);
        }
    }

    pub fn sees_a12_high(&self) -> bool {
        self.a12 == Some(true)
    }

    fn show_address(&mut self, address: u16, time: u64) {
        self.board.see_address(&mut self.chips, address, time);
        if self.senses.fetches {
            self.commit_video();
        }
    }

    /// The PPU begins to render a line, or stops rendering.
    #[inline]
    pub fn see_line(&mut self, line: Option<u16>) {
        if self.senses.fetches {
            self.board.see_line(&mut self.chips, line);
        }
    }

    pub fn see_control(&mut self, value: u8) {
        self.board.see_control(value);
    }

    #[inline]
    pub fn video_page(&self, address: u16) -> &[u8; VIDEO_PAGE as usize] {
        self.chips.video_page(self.video[video_slot(address)])
    }

    #[inline]
    pub fn peek_video(&self, address: u16) -> u8 {
        self.video_page(address)[usize::from(address & 0x3FF)]
    }

    #[inline]
    pub fn fetch(&mut self, address: u16, kind: Fetch) -> u8 {
        let mapped = self.peek_video(address);
        if self.senses.fetches {
            self.fetch_through_board(address, kind, mapped)
        } else {
            mapped
        }
    }

    #[inline(never)]
    fn fetch_through_board(&mut self, address: u16, kind: Fetch, mapped: u8) -> u8 {
        let value = self.board.fetch(&mut self.chips, address & 0x3FFF, kind, mapped);
        self.commit_video();
        value
    }

    pub fn write_video(&mut self, address: u16, value: u8) {
        if let Page::Ram(offset) = self.video[video_slot(address)]
            && let Some(cell) = self
                .chips
                .video_ram
                .get_mut(offset as usize + usize::from(address & 0x3FF))
        {
            *cell = value;
        }
    }
}
