//! Gives each input to every parser, and uses whatever one accepts. Seed it with one file of each sort.
#![no_main]

use std::sync::LazyLock;

use hitscope_collide::trace::Reader;
use hitscope_core::{Console, Rom};
use hitscope_runtime::{Game, Movie, SaveState, apply_patch};

static LAB: LazyLock<Game> = LazyLock::new(Game::lab);

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // A header needs data behind it to get anywhere.
    if let Some(Ok(rom)) = data.starts_with(b"NES\x1A").then(|| Rom::parse(&data.repeat(0x10000 / data.len() + 1))) {
        Console::new(&rom, Default::default()).run_frame();
    }
    if data.starts_with(b"\x82\xA3cpu") {
        let mut console = Console::new(&LAB.rom, Default::default());
        if let Ok(snapshot) = console.parse_snapshot(data) {
            console.restore(&snapshot);
            console.run_frame();
        }
    }
    if let Ok((header, mut reader)) = Reader::new(data) {
        let mut analyser = hitscope_analysis::Analyser::new(header);
        while let Ok(Some(record)) = reader.next_record() {
            analyser.push(record);
        }
        analyser.finish().summary();
    }
    let _ = (Movie::parse("movie", data), apply_patch(b"abcd", data), SaveState::from_bytes(data));
    hitscope_lua::Symbols::default().read(&String::from_utf8_lossy(data), Some(1));
});
