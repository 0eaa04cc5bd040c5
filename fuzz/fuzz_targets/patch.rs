//! The input as it is, as IPS records, and as a BPS body behind right checksums.
#![no_main]

use hitscope_runtime::apply_patch;

const ROM: &[u8] = b"a ROM that is longer than a header";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut bps = [b"BPS1", data, &crc32fast::hash(ROM).to_le_bytes(), &[0; 4]].concat();
    bps.extend(crc32fast::hash(&bps).to_le_bytes());
    for patch in [data, &[b"PATCH", data].concat(), &bps] {
        let _ = apply_patch(ROM, patch);
    }
});
