//! The discrete boards of unlicensed publishers and of homebrew.

use super::Write;
use crate::cartridge::boards::bit;
use crate::cartridge::{Banks, Rom};

/// `CCCC ..PP`
pub fn color_dreams(map: &mut Banks, value: u8) {
    map.prg_32k(value & 3);
    map.chr_8k(value >> 4);
}

/// Its registers lie over the last bytes of its RAM.
pub fn nina_001(map: &mut Banks, write: Write) {
    match write.address {
        0x7FFD => map.prg_32k(write.value),
        0x7FFE | 0x7FFF => map.chr_4k(write.address & 1, write.value),
        _ => {}
    }
}

/// `.... PCCC`
pub fn nina_03(map: &mut Banks, value: u8) {
    map.prg_32k(value >> 3 & 1);
    map.chr_8k(value & 7);
}

/// `MCPP PCCC`
pub fn hes(map: &mut Banks, value: u8) {
    map.prg_32k(value >> 3 & 7);
    map.chr_8k(value >> 3 & 8 | value & 7);
    map.horizontal_if(!bit(value, 7));
}

pub fn camerica(map: &mut Banks, write: Write) {
    match write.address {
        0x8000..0x9000 if map.wiring.submapper == 1 => map.one_screen(bit(write.value, 4)),
        // Only Fire Hawk writes here, so it needs no submapper.
        0x9000..0xA000 => map.one_screen(bit(write.value, 4)),
        0xC000.. => map.prg_16k(0x8000, write.value),
        _ => {}
    }
}

/// One latch chooses a block of 64 KiB, and the other a bank in it. The Aladdin Deck swaps the block's bits.
pub fn quattro(map: &mut Banks, [outer, inner]: &mut [u8; 2], write: Write) {
    match write.address {
        ..0xC000 => *outer = write.value,
        _ => *inner = write.value,
    }
    let mut block = *outer >> 3 & 3;
    if map.wiring.submapper == 1 {
        block = block >> 1 | (block & 1) << 1;
    }
    map.prg_16k(0x8000, block << 2 | *inner & 3);
    map.prg_16k(0xC000, block << 2 | 3);
}

/// It latches the address too. The third of four PRG sockets is empty, and files leave it out.
pub fn active_enterprises(map: &mut Banks, Write { address, value }: Write) {
    let socket = (address >> 11 & 3).min(2);
    let bank = socket << 5 | address >> 6 & 31;
    let pair = u16::from(address & 0x20 == 0);
    map.prg_16k(0x8000, bank & !pair);
    map.prg_16k(0xC000, bank | pair);
    map.chr_8k((address & 15) << 2 | u16::from(value & 3));
    map.horizontal_if(address & 0x2000 != 0);
}

pub fn nsf_banks(map: &mut Banks, write: Write) {
    map.prg_4k(0x8000 | (write.address & 7) << 12, write.value);
}

/// The console's own 2 KiB serves for patterns too; the header says which address line picks the half.
pub fn magic_floor(map: &mut Banks, rom: &Rom) {
    let flags = rom.header[6];
    let line = [1, 0, 2, 3][usize::from(flags & 1 | flags >> 2 & 2)];
    map.video = std::array::from_fn(|page| Banks::screen_page((page >> line) as u8 & 1));
}
