//! The Sunsoft-1 and Sunsoft-2 chips, which are little more than latches.

use crate::cartridge::Banks;
use crate::cartridge::boards::bit;

/// `.HHH .LLL`. The upper bank's top bit is always set.
pub fn first(map: &mut Banks, value: u8) {
    map.chr_4k(0_u8, value & 7);
    map.chr_4k(1_u8, value >> 4 & 7 | 4);
}

/// `CPPP MCCC`
pub fn second_on_board_3(map: &mut Banks, value: u8) {
    map.prg_16k(0x8000, value >> 4 & 7);
    map.chr_8k(value >> 4 & 8 | value & 7);
    map.one_screen(bit(value, 3));
}

/// `.PPP ....`
pub fn second_on_board_3r(map: &mut Banks, value: u8) {
    map.prg_16k(0x8000, value >> 4 & 7);
}
