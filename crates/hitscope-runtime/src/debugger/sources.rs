//! The source files that a debug file names, each read when it is first needed.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::{Game, Location, files};

#[derive(Default)]
pub struct Sources(HashMap<Arc<str>, Vec<String>>);

/// A build runs in the ROM's folder, or in one above it.
fn read_lines(rom: &Path, file: &str) -> Option<Vec<String>> {
    let rom = std::path::absolute(rom).ok()?;
    let name = file.replace('\\', "/");
    let mut candidates = rom.ancestors().skip(1).map(|folder| folder.join(&name));
    let path = candidates.find(|path| path.is_file())?;
    let bytes = files::read(&path, files::TEXT_LIMIT).ok()?;
    Some(files::text(&bytes).lines().map(str::to_owned).collect())
}

impl Sources {
    /// `main.s:12`, and that line's text if the file is there.
    pub fn line_at(&mut self, game: &Game, location: Location) -> Option<String> {
        let Location::Prg(offset) = location else {
            return None;
        };
        let line = game.symbols.source_line(offset)?;
        let rom = game.info.path.as_ref()?;
        let read = || read_lines(rom, &line.file).unwrap_or_default();
        let lines = self.0.entry(line.file.clone()).or_insert_with(read);
        let text = lines.get(line.number.wrapping_sub(1)).map_or("", |text| text.trim());
        let name = line.file.rsplit(['/', '\\']).next()?;
        Some(format!("{name}:{}  {text}", line.number))
    }
}
