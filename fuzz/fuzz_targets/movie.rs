//! The input as a movie file, and as the members of a BK2, parted by zero bytes.
#![no_main]

use std::io::{Cursor, Write};

use hitscope_runtime::Movie;
use zip::write::SimpleFileOptions;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = Movie::parse("movie", data);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in ["Header.txt", "Input Log.txt", "SyncSettings.json"]
        .into_iter()
        .zip(data.splitn(3, |&byte| byte == 0))
    {
        archive
            .start_file(
                name,
                SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(text).unwrap();
    }
    let _ = Movie::parse("movie", archive.finish().unwrap().get_ref());
});
