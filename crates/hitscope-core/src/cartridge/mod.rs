//! The cartridge: its memories, the page tables into them, and the board that rewrites those. This is the CPU's side.

mod banks;
mod boards;
mod cheat;
mod memories;
mod plain;
mod rom;
mod sound;
mod video;

pub use boards::{BOARDS, BoardInfo};
pub(crate) use boards::{Fetch, PpuWait};
pub use cheat::{Cheat, CheatError};
pub(crate) use plain::PlainPages;
pub use rom::{Mirroring, Rom, RomError};

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::apu::Mixer;
use banks::{Banks, CHR_RAM_START, PRG_PAGE, Page, VIDEO_PAGE};
use boards::{AnyBoard, Board, Senses};
use plain::PageIndex;

/// An offset in PRG ROM, without the file's header. Unlike a CPU address it names one piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrgOffset(pub u32);

/// What a board works on.
#[derive(Clone, Serialize, Deserialize)]
struct Chips {
    map: Banks,
    #[serde(skip)]
    prg: Arc<[u8]>,
    #[serde(skip)]
    chr: Arc<[u8]>,
    /// All of `prg` once the game has rewritten its flash.
    flashed: Option<Arc<[u8]>>,
    #[serde(with = "serde_bytes")]
    ram: Vec<u8>,
    #[serde(with = "serde_bytes")]
    video_ram: Vec<u8>,
    irq: bool,
    /// The CPU cycle that the board has run to.
    cycle: u64,
}

impl Chips {
    #[inline]
    fn peek(&self, address: u16) -> Option<u8> {
        let within = usize::from(address) % PRG_PAGE as usize;
        match self.map.cpu[usize::from(address >> 12)] {
            Page::Open => None,
            Page::Rom(offset) => self.prg.get(offset as usize + within).copied(),
            Page::Ram(offset) | Page::LockedRam(offset) => self
                .ram
                .get((offset as usize + within) % self.ram.len().max(1))
                .copied(),
        }
    }

    #[inline]
    fn video_page(&self, page: Page) -> &[u8; VIDEO_PAGE as usize] {
        let memory = match page {
            Page::Open => None,
            Page::Rom(offset) => self.chr.get(offset as usize..),
            Page::Ram(offset) | Page::LockedRam(offset) => self.video_ram.get(offset as usize..),
        };
        memory
            .and_then(|memory| memory.first_chunk())
            .unwrap_or(&[0xFF; VIDEO_PAGE as usize])
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Cartridge {
    chips: Chips,
    board: AnyBoard,
    /// The PPU runs behind the CPU, so it keeps the old pages until it has caught up with a bank switch.
    video: [Page; 12],
    #[serde(skip)]
    pages: PageIndex,
    #[serde(skip)]
    senses: Senses,
    /// The level of PPU A12 that the board last saw, if known.
    #[serde(skip)]
    a12: Option<bool>,
    #[serde(skip)]
    cheats: Vec<Cheat>,
}

impl Cartridge {
    pub fn new(rom: &Rom) -> Self {
        let mut chips = Chips {
            map: Banks::new(rom),
            prg: rom.prg.clone(),
            chr: rom.chr.clone(),
            flashed: None,
            ram: vec![0; rom.prg_ram_size],
            video_ram: vec![0; CHR_RAM_START as usize + rom.chr_ram_size],
            irq: false,
            cycle: 0,
        };
        if let (Some(trainer), Some(ram)) = (&rom.trainer, chips.ram.get_mut(0x1000..0x1200)) {
            ram.copy_from_slice(trainer);
        }
        let board = rom.board.build(rom, &mut chips.map);
        let senses = board.senses(&chips.map.wiring);
        let mut cartridge = Self {
            video: chips.map.video,
            chips,
            board,
            pages: PageIndex::default(),
            senses,
            a12: None,
            cheats: Vec::new(),
        };
        cartridge.index_pages();
        cartridge
    }

    /// Gives a cartridge read from a savestate its ROM back. Returns whether it can be a state of `rom`.
    pub fn reattach(&mut self, running: &Self, rom: &Rom, cycle: u64) -> bool {
        let mut source = running.clone();
        if !self.is_built_like(running) {
            // The state may be of the board that the header names, or of one with RAM that the real cartridge lacks.
            // Or `running` may have come from such a state.
            let with_ram = Rom {
                prg_ram_size: 0x2000,
                ..rom.clone()
            };
            let others = rom.as_headed.as_deref().into_iter().chain([&with_ram]);
            let fitting = others.map(Self::new).find(|other| self.is_built_like(other));
            source = fitting.unwrap_or_else(|| Self::new(rom));
        }
        self.chips.prg = self.chips.flashed.clone().unwrap_or(source.chips.prg.clone());
        self.chips.chr = source.chips.chr.clone();
        if !self.is_built_like(&source) || self.chips.prg.len() != source.chips.prg.len() || self.chips.cycle != cycle {
            return false;
        }
        self.grow_into(running);
        self.senses = self.board.senses(&self.chips.map.wiring);
        self.set_cheats(running.cheats.clone());
        true
    }

    fn has_board_of(&self, other: &Self) -> bool {
        std::mem::discriminant(&self.board) == std::mem::discriminant(&other.board)
            && self.board.saved().len() == other.board.saved().len()
            && self.chips.video_ram.len() == other.chips.video_ram.len()
    }

    fn is_built_like(&self, other: &Self) -> bool {
        self.has_board_of(other)
            && self.chips.map.wiring == other.chips.map.wiring
            && self.chips.ram.len() == other.chips.ram.len()
    }

    /// Takes on the corrected board if that loses nothing. The RAM repeats, as it did on the smaller board.
    fn grow_into(&mut self, corrected: &Self) {
        let ours = self.chips.map.wiring;
        let theirs = corrected.chips.map.wiring;
        let has_same_roms = (ours.prg_size, ours.chr_size) == (theirs.prg_size, theirs.chr_size);
        if self.has_board_of(corrected) && has_same_roms && ours.ram_size > 0 && theirs.ram_size >= ours.ram_size {
            self.chips.ram = self
                .chips
                .ram
                .iter()
                .copied()
                .cycle()
                .take(corrected.chips.ram.len())
                .collect();
            self.chips.map.wiring = theirs;
        }
    }

    pub fn disk_side(&self) -> Option<u8> {
        match &self.board {
            AnyBoard::DiskSystem(adapter) => adapter.drive.side(),
            _ => None,
        }
    }

    pub fn insert_disk(&mut self, side: Option<u8>) {
        if let AnyBoard::DiskSystem(adapter) = &mut self.board {
            adapter.drive.insert(side);
        }
    }

    pub fn ram_size(&self) -> usize {
        self.chips.ram.len() + self.chips.video_ram.len()
    }

    pub fn reset(&mut self) {
        self.board.reset(&mut self.chips);
        self.index_pages();
        self.commit_video();
    }

    pub fn map_prg(&mut self, address: u16, offset: PrgOffset) {
        self.chips.map.prg_8k(address & 0xE000, (offset.0 >> 13) as i32);
        self.index_pages();
    }

    pub fn cheats(&self) -> &[Cheat] {
        &self.cheats
    }

    pub fn set_cheats(&mut self, cheats: Vec<Cheat>) {
        self.cheats = cheats;
        self.index_pages();
    }

    #[inline]
    pub fn peek(&self, address: u16) -> Option<u8> {
        self.plain_rom(address).or_else(|| self.peek_with_cheats(address))
    }

    fn peek_with_cheats(&self, address: u16) -> Option<u8> {
        let value = self.board_peek(address)?;
        let cheat = self
            .cheats
            .iter()
            .find(|cheat| cheat.address == address && cheat.replaces.is_none_or(|old| old == value));
        Some(cheat.map_or(value, |cheat| cheat.value))
    }

    #[inline]
    fn board_peek(&self, address: u16) -> Option<u8> {
        if self.has_register_at(address) {
            self.board.peek(&self.chips, address, 0)
        } else {
            self.chips.peek(address)
        }
    }

    #[inline]
    pub fn prg_offset(&self, address: u16) -> Option<PrgOffset> {
        match self.chips.map.cpu[usize::from(address >> 12)] {
            Page::Rom(offset) => Some(PrgOffset(offset | (u32::from(address) % PRG_PAGE))),
            _ => None,
        }
    }

    #[inline]
    pub fn has_register_at(&self, address: u16) -> bool {
        self.senses.read_pages >> (address >> 12) & 1 != 0
    }

    pub fn register_needs_ppu(&self, address: u16) -> bool {
        self.senses.ppu_pages >> (address >> 12) & 1 != 0
    }

    pub fn read_register(&mut self, address: u16, open_bus: u8) -> Option<u8> {
        let value = self.board.peek(&self.chips, address, open_bus);
        self.board.after_read(&mut self.chips, address);
        value
    }

    /// Returns whether the board should see the write too.
    pub fn write_ram(&mut self, address: u16, value: u8) -> bool {
        let Page::Ram(offset) = self.chips.map.cpu[usize::from(address >> 12)] else {
            return true;
        };
        let index = (offset as usize + usize::from(address) % PRG_PAGE as usize) % self.chips.ram.len().max(1);
        if let Some(cell) = self.chips.ram.get_mut(index) {
            *cell = value;
        }
        self.senses.writes_to_ram
    }

    pub fn write_register(&mut self, address: u16, value: u8) {
        self.board.write(&mut self.chips, address, value);
        self.senses = self.board.senses(&self.chips.map.wiring);
        self.index_pages();
    }

    pub fn run(&mut self, cycle: u64, mixer: &mut Mixer) {
        if cycle > self.chips.cycle {
            let cycles = (cycle - self.chips.cycle) as u32;
            self.board.run(&mut self.chips, cycles, mixer);
            self.chips.cycle = cycle;
        }
    }

    pub fn irq(&self) -> bool {
        self.chips.irq
    }

    pub fn cycles_to_irq(&self) -> Option<u32> {
        self.board.cycles_to_irq()
    }
}
