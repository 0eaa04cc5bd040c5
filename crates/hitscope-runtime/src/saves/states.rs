//! Savestate slots and bookmarks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Folders, write_in_folder};
use crate::files::{self, has_extension, named};
use crate::{Game, SaveState, Session, Sort};

pub const SLOTS: std::ops::RangeInclusive<u8> = 1..=9;

enum Undo {
    Load(Box<SaveState>),
    Overwrite(PathBuf, Vec<u8>),
}

pub struct States {
    folder: PathBuf,
    undo: Option<Undo>,
}

impl States {
    pub fn new(folders: &Folders, game: &Game) -> Self {
        Self {
            folder: folders.of_game(game),
            undo: None,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn slot(&self, slot: u8) -> PathBuf {
        self.folder.join(format!("slot-{slot}.state"))
    }

    pub fn bookmark(&self, name: &str) -> Result<PathBuf> {
        let plain = name
            .chars()
            .all(|letter| letter.is_alphanumeric() || " -_,'()+#".contains(letter));
        ensure!(
            plain && !name.trim().is_empty(),
            "a bookmark's name is letters, digits, spaces and - _ , ' ( ) + #"
        );
        Ok(self.folder.join("bookmarks").join(format!("{}.state", name.trim())))
    }

    pub fn bookmarks(&self) -> Vec<String> {
        let paths = self
            .folder
            .join("bookmarks")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut names: Vec<String> = paths
            .filter(|path| has_extension(path, "state"))
            .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
            .collect();
        names.sort();
        names
    }

    pub fn save(&mut self, path: &Path, session: &mut Session) -> Result<()> {
        let replaced = std::fs::read(path).ok();
        write_in_folder(Sort::State, path, &session.save_state().to_bytes())?;
        self.undo = replaced.map(|bytes| Undo::Overwrite(path.to_owned(), bytes));
        Ok(())
    }

    pub fn load(&mut self, path: &Path, session: &mut Session) -> Result<()> {
        ensure!(path.exists(), "nothing has been saved there");
        let state = SaveState::open(path)?;
        let before = session.save_state();
        session.load_state(&state).with_context(named(path))?;
        self.undo = Some(Undo::Load(Box::new(before)));
        Ok(())
    }

    /// Whether a load or an overwrite is the last thing that can be taken back.
    pub(crate) fn can_undo(&self) -> bool {
        self.undo.is_some()
    }

    pub(crate) fn forget_undo(&mut self) {
        self.undo = None;
    }

    /// Takes back the last load or overwrite.
    pub fn undo(&mut self, session: &mut Session) -> Result<()> {
        match self.undo.as_ref().context("there is no load or overwrite to undo")? {
            Undo::Load(state) => session.load_state(state)?,
            Undo::Overwrite(path, bytes) => files::write_as(Sort::State, path, bytes)?,
        }
        self.undo = None;
        Ok(())
    }
}
