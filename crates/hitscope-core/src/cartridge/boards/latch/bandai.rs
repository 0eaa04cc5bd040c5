//! Bandai's discrete boards.

use crate::cartridge::Banks;
use crate::cartridge::boards::bit;

/// `PPPP CCCC`
pub fn plain(map: &mut Banks, value: u8) {
    map.prg_16k(0x8000, value >> 4);
    map.chr_8k(value & 15);
}

/// `MPPP CCCC`
pub fn one_screen(map: &mut Banks, value: u8) {
    plain(map, value & 0x7F);
    map.one_screen(bit(value, 7));
}

/// `.... .CPP`. It holds the outer and the inner bank of CHR RAM.
pub fn oeka_kids(map: &mut Banks, [outer, inner]: &mut [u8; 2], value: u8) {
    *outer = value & 4;
    map.prg_32k(value & 3);
    map.chr_4k(0_u8, *outer | *inner);
    map.chr_4k(1_u8, *outer | 3);
}

/// It latches two address bits whenever the PPU moves into the nametables, so each quarter of the screen has its own tiles.
pub fn oeka_kids_sees(map: &mut Banks, [outer, inner]: &mut [u8; 2], address: u16) {
    if address & 0x3000 == 0x2000 && address & 0x3C0 != 0x3C0 {
        *inner = (address >> 8) as u8 & 3;
        map.chr_4k(0_u8, *outer | *inner);
    }
}

/// `..MI .PPP`, where `I` chooses the built-in ROM over the song cartridge, which files put after it.
pub fn karaoke_studio(map: &mut Banks, value: u8) {
    map.horizontal_if(bit(value, 5));
    if bit(value, 4) {
        map.prg_16k(0x8000, value & 7);
    } else if map.wiring.prg_size > 0x20000 {
        map.prg_16k(0x8000, 8 | value & 7);
    } else {
        map.unmap_8k(0x8000);
        map.unmap_8k(0xA000);
    }
}

/// Karaoke Studio's microphone is silent, and its two buttons are up.
pub fn idle_microphone(open_bus: u8) -> u8 {
    open_bus & 0xF8 | 3
}
