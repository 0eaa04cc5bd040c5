//! Irem's discrete boards.

use crate::cartridge::boards::bit;
use crate::cartridge::{Banks, Mirroring};

/// `CCCC MPPP`
pub fn holy_diver(map: &mut Banks, value: u8) {
    map.prg_16k(0x8000, value & 7);
    map.chr_8k(value >> 4);
    map.horizontal_if(!bit(value, 3));
}

/// `CCCC PPPP`. Only the first 2 KiB of patterns are ROM.
pub fn lrog017(map: &mut Banks, value: u8) {
    map.prg_32k(value & 15);
    map.chr_2k(0_u8, value >> 4);
    for slot in 2..8 {
        map.video[slot] = map.chr_ram_page(slot as i32);
    }
    map.mirror(Mirroring::FourScreen);
}

/// `M..P PPPP`. The fixed bank comes first.
pub fn tam_s1(map: &mut Banks, value: u8) {
    map.prg_16k(0xC000, value & 31);
    map.horizontal_if(!bit(value, 7));
}
