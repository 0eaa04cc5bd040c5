//! The input as the MessagePack within a savestate of the lab, packed with a right checksum. What loads is run, with the script.
#![no_main]

use std::sync::LazyLock;

use hitscope_runtime::{Game, SaveState, Session, bundled_script};

static LAB: LazyLock<Game> = LazyLock::new(Game::lab);

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let packed = lz4_flex::compress(data);
    let words = [1, crc32fast::hash(&packed), data.len() as u32].map(u32::to_le_bytes);
    let file = [b"hitscope-state\n", words.as_flattened(), &packed].concat();
    for state in [data, &file].into_iter().flat_map(SaveState::from_bytes) {
        let mut session = Session::new(&LAB, Default::default());
        session.add_script(bundled_script(&LAB).unwrap()).unwrap();
        if session.load_state(&state).is_ok() {
            session.run_frame(Default::default());
            session.render(Some(&Default::default()), 1);
        }
    }
});
