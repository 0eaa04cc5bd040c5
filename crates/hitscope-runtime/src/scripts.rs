//! Where scripts come from.

use std::path::Path;

use anyhow::Result;
use hitscope_lua::{Dialect, ScriptSource};
use include_dir::{Dir, include_dir};

use crate::Game;
use crate::files::{self, TEXT_LIMIT};

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../scripts");

/// A bundled script names its game in a `-- crc32: XXXXXXXX` line.
pub fn bundled_script(game: &Game) -> Option<ScriptSource> {
    let line = format!("-- crc32: {:08X}", game.rom.crc32);
    let file = BUNDLED
        .files()
        .find(|file| file.contents_utf8().is_some_and(|code| code.contains(&line)))?;
    Some(ScriptSource::native(
        &file.path().display().to_string(),
        file.contents(),
    ))
}

pub fn read_script(path: &Path, dialect: Option<Dialect>, trusted: bool) -> Result<ScriptSource> {
    // Lua shortens long names from the front, so messages use the file's name alone.
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(ScriptSource {
        name,
        code: files::read(path, TEXT_LIMIT)?,
        path: Some(path.to_owned()),
        dialect,
        trusted,
    })
}
