//! Nintendo's discrete boards.

use crate::cartridge::boards::bit;
use crate::cartridge::{Banks, Page};

pub fn uxrom(map: &mut Banks, value: u8) {
    map.prg_16k(0x8000, value);
}

pub fn un1rom(map: &mut Banks, value: u8) {
    map.prg_16k(0x8000, value >> 2 & 7);
}

pub fn unrom_with_fixed_start(map: &mut Banks, value: u8) {
    map.prg_16k(0xC000, value & 7);
}

pub fn cnrom(map: &mut Banks, value: u8) {
    map.chr_8k(value);
}

/// The latch selects the CHR chip instead of a bank. Without a submapper, the second rule fits every known game.
pub fn protected_cnrom(map: &mut Banks, value: u8) {
    let is_selected = match map.wiring.submapper {
        key @ 4.. => value & 3 == key & 3,
        _ => value & 15 != 0 && value != 0x13,
    };
    if is_selected {
        map.chr_8k(0);
    } else {
        map.video[..8].fill(Page::Open);
    }
}

/// `...M PPPP`
pub fn axrom(map: &mut Banks, value: u8) {
    map.prg_32k(value & 15);
    map.one_screen(bit(value, 4));
}

pub fn bnrom(map: &mut Banks, value: u8) {
    map.prg_32k(value);
}

pub fn cprom(map: &mut Banks, value: u8) {
    map.chr_4k(1_u8, value & 3);
}

/// `..PP CCCC`. Jaleco's JF-11 is the same latch at $6000.
pub fn gxrom(map: &mut Banks, value: u8) {
    map.prg_32k(value >> 4 & 3);
    map.chr_8k(value & 15);
}
