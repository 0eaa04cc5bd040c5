//! The input as a trace, analysed as far as it can be read.
#![no_main]

use hitscope_collide::trace::Reader;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok((header, mut reader)) = Reader::new(data) {
        let mut analyser = hitscope_analysis::Analyser::new(header);
        while let Ok(Some(record)) = reader.next_record() {
            analyser.push(record);
        }
        analyser.finish().summary();
    }
});
