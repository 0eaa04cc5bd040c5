//! PNG files, for scripts that draw pictures.

use std::io::Cursor;

use mlua::LuaString;
use png::{ColorType, Decoder, Limits, Transformations};

use super::{Primitives, fail};

const MOST_BYTES: usize = 16 << 20;

/// The width, and the pixels as RGBA.
fn decode(file: &[u8]) -> Option<(u32, Vec<u8>)> {
    let mut decoder = Decoder::new_with_limits(Cursor::new(file), Limits { bytes: MOST_BYTES });
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size().filter(|&size| size <= MOST_BYTES)?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    if frame.color_type == ColorType::GrayscaleAlpha {
        pixels = pixels
            .as_chunks()
            .0
            .iter()
            .flat_map(|&[grey, alpha]| [grey, grey, grey, alpha])
            .collect();
    }
    Some((frame.width, pixels))
}

pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    api.add("decode_png", |lua, _, (name, file): (String, LuaString)| {
        match decode(&file.as_bytes()) {
            Some((width, pixels)) => Ok((width, lua.create_string(pixels)?)),
            None => fail(format!(
                "{name}: hitscope draws only PNG files, of up to four million pixels"
            )),
        }
    })
}
