//! iNES and NES 2.0 files.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::boards::{self, BoardInfo};
use crate::region::Region;

const HEADER: usize = 16;
const TRAINER: usize = 512;
const KIB: usize = 1024;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum RomError {
    #[error("this is {0}, not a cartridge in iNES format; hitscope runs .nes files")]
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

/// A cartridge as its file describes it. Clones share the data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rom {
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
    /// CRC-32 of PRG and CHR together, which names a game whatever its header says.
    pub crc32: u32,
    pub header: [u8; HEADER],
    pub(super) trainer: Option<Arc<[u8]>>,
}

/// NES 2.0 sizes are a 12-bit count, or an exponent and a multiplier.
fn rom_size(low: u8, high: u8, unit: usize) -> u128 {
    match high {
        0xF => (u128::from(low & 3) * 2 + 1) << (low >> 2),
        _ => (u128::from(high) << 8 | u128::from(low)) * unit as u128,
    }
}

fn ram_size(shifts: u8) -> usize {
    [shifts & 15, shifts >> 4]
        .iter()
        .filter(|&&shift| shift != 0)
        .map(|shift| 64 << shift)
        .sum()
}

fn take<'a>(data: &mut &'a [u8], size: u128, chip: &'static str) -> Result<&'a [u8], RomError> {
    let error = RomError::Truncated {
        chip,
        promised: size.div_ceil(1024),
        found: data.len() / KIB,
    };
    usize::try_from(size)
        .ok()
        .and_then(|size| data.split_off(..size))
        .ok_or(error)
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
        let (mut header, mut data) = match file {
            [b'F', b'D', b'S', 0x1A, ..] | [1, b'*', b'N', b'I', b'N', ..] => {
                return Err(RomError::OtherFormat("an FDS disk image"));
            }
            [b'N', b'E', b'S', b'M', ..] | [b'N', b'S', b'F', b'E', ..] => {
                return Err(RomError::OtherFormat("an NSF music file"));
            }
            [b'U', b'N', b'I', b'F', ..] => return Err(RomError::OtherFormat("a UNIF file")),
            [b'N', b'E', b'S', 0x1A, ..] if file.len() >= HEADER => {
                (std::array::from_fn(|at| file[at]), &file[HEADER..])
            }
            _ => return Err(RomError::NoHeader),
        };
        let as_found = header;
        let nes2 = header[7] & 0x0C == 0x08;
        // Old tools signed their names over bytes 7-15, which nothing read at the time.
        if !nes2 && (header[7] & 0x0C != 0 || header[12..] != [0; 4]) {
            header[7..].fill(0);
        }
        let extended = |at: usize| if nes2 { header[at] } else { 0 };
        let mapper = u16::from(extended(8) & 15) << 8 | u16::from(header[7] & 0xF0 | header[6] >> 4);
        let board = boards::find(mapper).ok_or(RomError::UnknownMapper(mapper))?;

        let trainer = (header[6] & 4 != 0)
            .then(|| take(&mut data, TRAINER as u128, "trainer"))
            .transpose()?;
        let prg = take(&mut data, rom_size(header[4], extended(9) & 15, 16 * KIB), "PRG ROM")?;
        let chr = take(&mut data, rom_size(header[5], extended(9) >> 4, 8 * KIB), "CHR ROM")?;
        if prg.is_empty() {
            return Err(RomError::NoProgram);
        }
        let mut crc = crc32fast::Hasher::new();
        crc.update(prg);
        crc.update(chr);

        let mut rom = Self {
            prg: whole_pages(prg, 4 * KIB),
            chr: whole_pages(chr, KIB),
            mapper,
            submapper: extended(8) >> 4,
            board,
            mirroring: match header[6] & 9 {
                0 => Mirroring::Horizontal,
                1 => Mirroring::Vertical,
                _ => Mirroring::FourScreen,
            },
            region: match if nes2 { header[12] & 3 } else { header[9] & 1 } {
                1 => Region::Pal,
                3 => Region::Dendy,
                _ => Region::Ntsc,
            },
            battery: header[6] & 2 != 0,
            prg_ram_size: if nes2 { ram_size(header[10]) } else { 8 * KIB },
            chr_ram_size: ram_size(extended(11)),
            nes2,
            crc32: crc.finalize(),
            header: as_found,
            trainer: trainer.map(Arc::from),
        };
        rom.complete();
        Ok(rom)
    }

    /// Fills in what the header leaves unsaid, from what the boards are known to carry.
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
        if !self.nes2 {
            self.prg_ram_size = match self.mapper {
                5 => 64 * KIB,
                16 | 159 | 30 | 111 => 0,
                _ => 8 * KIB,
            };
        }
        // These chips hold their RAM inside, where headers often do not count it.
        match (self.mapper, self.submapper) {
            (4, 1) => self.prg_ram_size = KIB,
            (80 | 207, _) => self.prg_ram_size = 128,
            (82, _) => self.prg_ram_size = 8 * KIB,
            (16 | 159, _) => self.prg_ram_size = 0,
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
