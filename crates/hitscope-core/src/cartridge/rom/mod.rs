//! A game's file: iNES, NES 2.0, UNIF or a disk image.

mod disk;
mod ines;
mod known;
mod unif;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::boards::{self, BoardInfo};
use crate::input::Ports;
use crate::region::Region;
pub(super) use disk::{DISK_MAPPER, TRACK_SIZE};

const HEADER: usize = 16;
const KIB: usize = 1024;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum RomError {
    #[error("this is {0}, which hitscope cannot run")]
    OtherFormat(&'static str),
    #[error("this is not a NES ROM: it does not start with an iNES header")]
    NoHeader,
    #[error("the header says that there is no PRG ROM")]
    NoProgram,
    #[error(
        "the header promises {promised} KiB of {chip} but the file holds {found} KiB; the download may be cut short"
    )]
    Truncated {
        chip: &'static str,
        promised: u128,
        found: usize,
    },
    #[error("mapper {0} is not supported; `hitscope boards` lists those that are")]
    UnknownMapper(u16),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mirroring {
    #[default]
    Horizontal,
    Vertical,
    FirstScreen,
    SecondScreen,
    FourScreen,
}

/// A cartridge as its file describes it, or as it is known to be. Clones share the data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rom {
    /// For a disk, the BIOS.
    pub prg: Arc<[u8]>,
    pub chr: Arc<[u8]>,
    pub mapper: u16,
    pub submapper: u8,
    pub board: &'static BoardInfo,
    pub mirroring: Mirroring,
    pub region: Region,
    pub battery: bool,
    pub prg_ram_size: usize,
    pub chr_ram_size: usize,
    pub nes2: bool,
    /// CRC-32 of PRG and CHR together, or of a disk's sides, which names a game whatever its header says.
    pub crc32: u32,
    pub header: [u8; HEADER],
    pub format: &'static str,
    /// The sides of a disk, one after the other. A cartridge has none.
    pub disk: Arc<[u8]>,
    /// What the game is known to be played with.
    pub ports: Ports,
    /// How this differs from what the header says, each in a few words.
    pub corrections: Vec<String>,
    pub(super) trainer: Option<Arc<[u8]>>,
    /// Neither the header nor the table says which of a mapper's boards this is.
    pub(super) is_guessed: bool,
    /// The cartridge by its header alone, if that is another. Savestates and movies may be of that one.
    pub(super) as_headed: Option<Arc<Rom>>,
}

/// A chip smaller than a page repeats within it.
fn whole_pages(data: &[u8], page: usize) -> Arc<[u8]> {
    data.iter()
        .copied()
        .cycle()
        .take(data.len().next_multiple_of(page))
        .collect()
}

impl Rom {
    pub fn parse(file: &[u8]) -> Result<Self, RomError> {
        Self::parse_patched(file, file)
    }

    /// What is known of the game in `original` counts for `file` too, which a patch has made of it.
    pub fn parse_patched(file: &[u8], original: &[u8]) -> Result<Self, RomError> {
        match file {
            [b'F', b'D', b'S', 0x1A, ..] | [1, b'*', b'N', b'I', b'N', ..] => disk::parse(file),
            [b'N', b'E', b'S', b'M', ..] | [b'N', b'S', b'F', b'E', ..] => {
                Err(RomError::OtherFormat("an NSF music file"))
            }
            [b'U', b'N', b'I', b'F', ..] => unif::parse(file),
            _ => known::parse(file, original),
        }
    }

    /// The region that the file itself names, which is the one that other emulators' movies assume.
    pub fn header_region(&self) -> Region {
        self.as_headed.as_ref().map_or(self.region, |headed| headed.region)
    }

    /// A cartridge of which only the ROMs and the mapper are known so far.
    fn bare(prg: &[u8], chr: &[u8], mapper: u16, format: &'static str) -> Result<Self, RomError> {
        let board = boards::find(mapper).ok_or(RomError::UnknownMapper(mapper))?;
        if prg.is_empty() {
            return Err(RomError::NoProgram);
        }
        let mut crc = crc32fast::Hasher::new();
        crc.update(prg);
        crc.update(chr);
        Ok(Self {
            prg: whole_pages(prg, 4 * KIB),
            chr: whole_pages(chr, KIB),
            mapper,
            submapper: 0,
            board,
            mirroring: Mirroring::Horizontal,
            region: Region::Ntsc,
            battery: false,
            prg_ram_size: match mapper {
                5 => 64 * KIB,
                30 | 111 => 0,
                _ => 8 * KIB,
            },
            chr_ram_size: 0,
            nes2: false,
            crc32: crc.finalize(),
            header: [0; HEADER],
            format,
            disk: Arc::default(),
            ports: Ports::Controllers,
            corrections: Vec::new(),
            trainer: None,
            is_guessed: false,
            as_headed: None,
        })
    }

    /// Fills in what a header leaves unsaid, from what the boards are known to carry.
    fn complete(&mut self) {
        if self.submapper == 0 {
            self.submapper = match self.mapper {
                // StarTropics (both regions) and its sequel are the MMC6 games.
                4 if [0x889129CB, 0xD054FFB0, 0x998422FC].contains(&self.crc32) => 1,
                34 if self.chr.len() > 8 * KIB => 1,
                34 => 2,
                // Holy Diver's dumps set the four-screen bit to tell it from Uchuusen.
                78 if self.mirroring == Mirroring::FourScreen => 3,
                78 => 1,
                _ => 0,
            };
        }
        if matches!(self.mapper, 7 | 70 | 78) && self.mirroring == Mirroring::FourScreen {
            self.mirroring = Mirroring::Horizontal;
        }
        // These chips hold their RAM inside, where headers often do not count it.
        match (self.mapper, self.submapper) {
            (4, 1) => self.prg_ram_size = KIB,
            (80 | 207, _) => self.prg_ram_size = 128,
            (82 | 552, _) => self.prg_ram_size = 8 * KIB,
            (16 | 37 | 47 | 157 | 159 | 188, _) => self.prg_ram_size = 0,
            _ => {}
        }
        if self.chr_ram_size == 0 {
            self.chr_ram_size = match self.mapper {
                77 | 119 => 8 * KIB,
                218 => 0,
                _ if !self.chr.is_empty() => 0,
                13 => 16 * KIB,
                28 | 30 | 96 | 111 => 32 * KIB,
                _ => 8 * KIB,
            };
        }
        self.chr_ram_size = self.chr_ram_size.next_multiple_of(KIB);
    }
}
