#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for bank in [None, Some(1)] {
        hitscope_lua::Symbols::default().read(text, bank);
    }
});
