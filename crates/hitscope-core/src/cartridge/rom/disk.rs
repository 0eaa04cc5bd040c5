//! Disk images for the Famicom Disk System. They hold each side's blocks without the gaps and checksums between them.

use super::{HEADER, KIB, Rom, RomError};

pub const DISK_MAPPER: u16 = 20;
/// The submapper while the BIOS is our own replacement.
pub const OWN_BIOS: u8 = 1;
/// A side as the drive's head passes over it, in bytes.
pub const TRACK_SIZE: usize = 80 * KIB;

const SIDE_SIZE: usize = 65_500;
const MOST_SIDES: usize = 16;
const BIOS_SIZE: usize = 8 * KIB;
const FIRST_GAP: usize = 28_300 / 8;
const GAP: usize = 976 / 8;
const LABEL_BLOCK: u8 = 1;
const START_MARK: u8 = 0x80;
/// The drive here finds every checksum right.
const CHECKSUM: [u8; 2] = [0x4D, 0x62];

pub fn parse(file: &[u8]) -> Result<Rom, RomError> {
    let data = if file.starts_with(b"FDS") {
        file.get(HEADER..).unwrap_or_default()
    } else {
        file
    };
    let sides = data.len() / SIDE_SIZE;
    let promised = if file.starts_with(b"FDS") {
        file.get(4).copied().unwrap_or(0).into()
    } else {
        0
    };
    if sides < promised.max(1) {
        return Err(RomError::OtherFormat("an FDS disk image that is cut short"));
    }
    if sides > MOST_SIDES {
        return Err(RomError::OtherFormat("an FDS disk image of more than 16 sides"));
    }
    if data[0] != LABEL_BLOCK {
        return Err(RomError::OtherFormat(
            "an FDS disk image whose first side is blank or damaged",
        ));
    }
    let data = &data[..sides * SIDE_SIZE];
    let mut rom = Rom::bare(include_bytes!("../../../bios/bios.bin"), &[], DISK_MAPPER, "FDS")?;
    rom.submapper = OWN_BIOS;
    rom.prg_ram_size = 32 * KIB;
    rom.crc32 = crc32fast::hash(data);
    rom.disk = data.into();
    rom.complete();
    Ok(rom)
}

fn track(mut side: &[u8]) -> Vec<u8> {
    let mut track = vec![0; FIRST_GAP];
    let mut file_size = 0;
    loop {
        let length = match side.first() {
            Some(&LABEL_BLOCK) => 56,
            Some(2) => 2,
            Some(3) => 16,
            Some(4) => 1 + file_size,
            _ => break,
        };
        let Some(block) = side.split_off(..length) else {
            break;
        };
        if block[0] == 3 {
            file_size = u16::from_le_bytes([block[13], block[14]]).into();
        }
        track.push(START_MARK);
        track.extend(block);
        track.extend(CHECKSUM);
        track.extend([0; GAP]);
    }
    track.resize(TRACK_SIZE, 0);
    track
}

impl Rom {
    pub fn disk_sides(&self) -> usize {
        self.disk.len() / SIDE_SIZE
    }

    /// Whether this is a disk that runs on hitscope's replacement for the BIOS.
    pub fn has_own_bios(&self) -> bool {
        (self.mapper, self.submapper) == (DISK_MAPPER, OWN_BIOS)
    }

    /// Gives a disk the real BIOS. Returns whether `file` can be that: 8 KiB, alone or in an iNES file.
    pub fn use_bios(&mut self, file: &[u8]) -> bool {
        let bios = match file.starts_with(b"NES\x1A") {
            true => file.get(HEADER + 3 * BIOS_SIZE..HEADER + 4 * BIOS_SIZE),
            false => Some(file),
        };
        let Some(bios) = bios.filter(|bios| bios.len() == BIOS_SIZE && self.mapper == DISK_MAPPER) else {
            return false;
        };
        self.prg = bios.into();
        self.submapper = 0;
        true
    }

    /// All sides as the head sees them, one after the other.
    pub(in crate::cartridge) fn tracks(&self) -> Vec<u8> {
        self.disk.chunks(SIDE_SIZE).flat_map(track).collect()
    }
}
