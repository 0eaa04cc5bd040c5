//! Jaleco's discrete boards.

use crate::cartridge::Banks;
use crate::cartridge::boards::bit;

/// `.... ..LH`: the two bits of the CHR bank are swapped.
pub fn jf_05(map: &mut Banks, value: u8) {
    map.chr_8k((value & 1) << 1 | value >> 1 & 1);
}

/// `.CPP ..CC`
pub fn jf_13(map: &mut Banks, value: u8) {
    map.prg_32k(value >> 4 & 3);
    map.chr_8k(value >> 4 & 4 | value & 3);
}

/// `CCCC MPPP`
pub fn jf_16(map: &mut Banks, value: u8) {
    map.prg_16k(0x8000, value & 7);
    map.chr_8k(value >> 4);
    map.one_screen(bit(value, 3));
}

/// `PC.. BBBB`: a rise of `P` or `C` loads that bank. The JF-19 differs in which half of PRG it switches.
pub fn jf_17(map: &mut Banks, switched: u16, previous: &mut u8, value: u8) {
    let rising = value & !*previous;
    *previous = value;
    if bit(rising, 7) {
        map.prg_16k(switched, value & 15);
    }
    if bit(rising, 6) {
        map.chr_8k(value & 15);
    }
}
