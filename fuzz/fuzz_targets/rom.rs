//! A header, and the input again and again as the chips behind it.
#![no_main]

use hitscope_core::{Console, Rom};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = Rom::parse(data);
    let file: Vec<u8> = b"NES\x1A"
        .iter()
        .chain(data.iter().cycle().take(0x10000))
        .copied()
        .collect();
    if let Ok(rom) = Rom::parse(&file) {
        Console::new(&rom, Default::default()).run_frame();
    }
});
