//! The user's own labels and comments, kept for each game in Mesen's label format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hitscope_core::PrgOffset;
use hitscope_lua::Location;

use crate::files::{self, TEXT_LIMIT};
use crate::saves::{Folders, write_in_folder};
use crate::{Game, Sort};

#[derive(Default)]
struct Note {
    label: String,
    comment: String,
}

pub struct Notes {
    path: PathBuf,
    /// By the place as the file spells it, such as `P:1C000`.
    notes: BTreeMap<String, Note>,
}

fn spell(location: Location) -> String {
    match location {
        Location::Cpu(address) => format!("G:{address:04X}"),
        Location::Prg(offset) => format!("P:{:04X}", offset.0),
    }
}

impl Notes {
    pub(crate) fn open(folders: &Folders, game: &Game) -> Self {
        let mut notes = Self {
            path: folders.of_game(game).join("labels.mlb"),
            notes: BTreeMap::new(),
        };
        // A file that cannot be read is reported, and left alone, when a note is set.
        let _ = notes.reload();
        notes
    }

    fn reload(&mut self) -> Result<()> {
        if !self.path.exists() {
            return Ok(());
        }
        let bytes = files::read(&self.path, TEXT_LIMIT)?;
        for line in files::text(&bytes).lines() {
            let mut fields = line.splitn(4, ':').map(str::trim);
            let mut next = || fields.next().unwrap_or("").to_owned();
            let place = format!("{}:{}", next(), next());
            let label = next();
            self.notes.insert(place, Note { label, comment: next() });
        }
        Ok(())
    }

    pub fn label(&self, location: Location) -> Option<&str> {
        Some(self.notes.get(&spell(location))?.label.as_str()).filter(|label| !label.is_empty())
    }

    pub fn comment(&self, location: Location) -> Option<&str> {
        Some(self.notes.get(&spell(location))?.comment.as_str()).filter(|comment| !comment.is_empty())
    }

    pub fn find(&self, label: &str) -> Option<Location> {
        let (place, _) = self.notes.iter().find(|(_, note)| note.label == label)?;
        let (memory, digits) = place.split_once(':')?;
        let number = u32::from_str_radix(digits, 16).ok()?;
        Some(if memory == "P" {
            Location::Prg(PrgOffset(number))
        } else {
            Location::Cpu(number as u16)
        })
    }

    /// Writes the file at once, with what another window has added to it.
    pub fn set(&mut self, location: Location, label: &str, comment: &str) -> Result<()> {
        let label = label.trim().to_owned();
        let is_plain = label
            .chars()
            .all(|letter| letter.is_alphanumeric() || "_@".contains(letter));
        ensure!(is_plain, "a label is letters, digits, _ and @");
        self.reload()?;
        let comment = comment.trim().replace(char::is_control, " ");
        self.notes.insert(spell(location), Note { label, comment });
        self.notes
            .retain(|_, note| !note.label.is_empty() || !note.comment.is_empty());
        let mut text = String::new();
        for (place, note) in &self.notes {
            writeln!(text, "{place}:{}:{}", note.label, note.comment)?;
        }
        write_in_folder(Sort::Symbols, &self.path, text.as_bytes())
    }
}
