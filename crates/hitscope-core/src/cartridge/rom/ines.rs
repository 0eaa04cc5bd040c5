//! iNES and NES 2.0 files, taken at their word.

use std::sync::Arc;

use super::{DISK_MAPPER, HEADER, KIB, Mirroring, Rom, RomError};
use crate::input::Ports;
use crate::region::Region;

const TRAINER: usize = 512;

#[derive(Clone, Copy)]
pub struct Header {
    as_found: [u8; HEADER],
    bytes: [u8; HEADER],
    pub is_nes2: bool,
}

/// NES 2.0 sizes are a 12-bit count, or an exponent and a multiplier.
fn rom_size(low: u8, high: u8, unit: usize) -> u128 {
    match high {
        0xF => (u128::from(low & 3) * 2 + 1) << (low >> 2),
        _ => (u128::from(high) << 8 | u128::from(low)) * unit as u128,
    }
}

/// Each half of the byte is a shift count, for plain and for saved RAM.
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

impl Header {
    /// Also returns what follows it.
    pub fn of(file: &[u8]) -> Option<(Self, &[u8])> {
        let (&as_found, data) = file.split_first_chunk().filter(|_| file.starts_with(b"NES\x1A"))?;
        let mut bytes: [u8; HEADER] = as_found;
        let is_nes2 = bytes[7] & 0x0C == 0x08;
        // Old tools signed their names over bytes 7-15, which nothing read at the time.
        if !is_nes2 && (bytes[7] & 0x0C != 0 || bytes[12..] != [0; 4]) {
            bytes[7..].fill(0);
        }
        Some((
            Self {
                as_found,
                bytes,
                is_nes2,
            },
            data,
        ))
    }

    fn extended(&self, at: usize) -> u8 {
        if self.is_nes2 { self.bytes[at] } else { 0 }
    }

    pub fn mapper(&self) -> u16 {
        u16::from(self.extended(8) & 15) << 8 | u16::from(self.bytes[7] & 0xF0 | self.bytes[6] >> 4)
    }

    pub fn mirroring(&self) -> Mirroring {
        match self.bytes[6] & 9 {
            0 => Mirroring::Horizontal,
            1 => Mirroring::Vertical,
            _ => Mirroring::FourScreen,
        }
    }

    pub fn has_battery(&self) -> bool {
        self.bytes[6] & 2 != 0
    }

    pub fn prg_size(&self) -> u128 {
        rom_size(self.bytes[4], self.extended(9) & 15, 16 * KIB)
    }

    pub fn chr_size(&self) -> u128 {
        rom_size(self.bytes[5], self.extended(9) >> 4, 8 * KIB)
    }

    fn region(&self) -> Region {
        match if self.is_nes2 {
            self.bytes[12] & 3
        } else {
            self.bytes[9] & 1
        } {
            1 => Region::Pal,
            3 => Region::Dendy,
            _ => Region::Ntsc,
        }
    }

    /// NES 2.0 names the device that the game expects.
    fn ports(&self) -> Ports {
        match self.extended(15) & 0x3F {
            2 => Ports::FourScore,
            8 => Ports::Zapper,
            _ => Ports::Controllers,
        }
    }

    /// The cartridge in `data`, on the board of this mapper.
    pub fn read(&self, mut data: &[u8], mapper: u16) -> Result<Rom, RomError> {
        if mapper == DISK_MAPPER || super::boards::find(mapper).is_none() {
            return Err(RomError::UnknownMapper(mapper));
        }
        let has_trainer = self.bytes[6] & 4 != 0;
        let trainer = has_trainer
            .then(|| take(&mut data, TRAINER as u128, "trainer"))
            .transpose()?;
        let prg = take(&mut data, self.prg_size(), "PRG ROM")?;
        let chr = take(&mut data, self.chr_size(), "CHR ROM")?;
        let mut rom = Rom::bare(prg, chr, mapper, if self.is_nes2 { "NES 2.0" } else { "iNES" })?;
        rom.submapper = self.extended(8) >> 4;
        rom.mirroring = self.mirroring();
        rom.region = self.region();
        rom.battery = self.has_battery();
        if self.is_nes2 {
            rom.prg_ram_size = ram_size(self.bytes[10]);
        }
        rom.chr_ram_size = ram_size(self.extended(11));
        rom.ports = self.ports();
        rom.nes2 = self.is_nes2;
        rom.header = self.as_found;
        rom.trainer = trainer.map(Arc::from);
        rom.complete();
        Ok(rom)
    }
}
