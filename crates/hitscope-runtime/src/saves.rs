//! What the window keeps for a game: its battery save, state slots and bookmarks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{self, ROM_LIMIT, has_extension, named};
use crate::{Game, SaveState, Session};

pub const SLOTS: std::ops::RangeInclusive<u8> = 1..=9;

#[derive(Clone, Debug)]
pub struct Folders {
    pub settings_file: PathBuf,
    pub data: PathBuf,
    /// Screenshots, GIFs and movies.
    pub captures: PathBuf,
}

impl Folders {
    pub fn of_user() -> Self {
        match directories::ProjectDirs::from("", "", "hitscope") {
            Some(folders) => {
                let pictures = directories::UserDirs::new().and_then(|user| Some(user.picture_dir()?.join("hitscope")));
                let data = folders.data_dir().to_owned();
                Self {
                    settings_file: folders.config_dir().join("settings.toml"),
                    captures: pictures.unwrap_or_else(|| data.join("captures")),
                    data,
                }
            }
            None => Self::within(Path::new("hitscope-data")),
        }
    }

    pub fn within(folder: &Path) -> Self {
        Self {
            settings_file: folder.join("settings.toml"),
            data: folder.to_owned(),
            captures: folder.join("captures"),
        }
    }

    /// A name for a new file that replaces no other.
    pub fn new_capture(&self, stem: &str, extension: &str) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.captures).with_context(named(&self.captures))?;
        let mut names = (1..).map(|number| self.captures.join(format!("{stem}-{number}.{extension}")));
        names.find(|path| !path.exists()).context("there is no free name")
    }
}

pub(crate) fn write_in_folder(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .with_context(named(path))?;
    files::write(path, bytes)
}

/// A `.sav` file, written only when the game has changed it.
pub struct Battery {
    path: PathBuf,
    written: Option<Vec<u8>>,
}

impl Battery {
    pub fn attach(path: PathBuf, session: &mut Session) -> Result<Self> {
        if path.exists() {
            session.host_mut().console.load_battery(&files::read(&path, ROM_LIMIT)?);
        }
        Ok(Self {
            path,
            written: session.host().console.battery(),
        })
    }

    pub fn flush(&mut self, session: &Session) -> Result<()> {
        let save = session.host().console.battery();
        if let Some(bytes) = save.as_ref().filter(|_| save != self.written) {
            files::write(&self.path, bytes)?;
            self.written = save;
        }
        Ok(())
    }
}

enum Undo {
    Load(Box<SaveState>),
    Overwrite(PathBuf, Vec<u8>),
}

pub struct States {
    folder: PathBuf,
    undo: Option<Undo>,
}

impl States {
    /// The folder is named by checksum, so that renaming a ROM loses nothing.
    pub fn new(folders: &Folders, game: &Game) -> Self {
        Self {
            folder: folders.data.join(format!("{:08X}", game.rom.crc32)),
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
        write_in_folder(path, &session.save_state().to_bytes())?;
        self.undo = replaced.map(|bytes| Undo::Overwrite(path.to_owned(), bytes));
        Ok(())
    }

    pub fn load(&mut self, path: &Path, session: &mut Session) -> Result<()> {
        ensure!(path.exists(), "nothing has been saved there");
        let (state, before) = (SaveState::open(path)?, session.save_state());
        session.load_state(&state).with_context(named(path))?;
        self.undo = Some(Undo::Load(Box::new(before)));
        Ok(())
    }

    /// Takes back the last load or overwrite.
    pub fn undo(&mut self, session: &mut Session) -> Result<()> {
        match self.undo.as_ref().context("there is no load or overwrite to undo")? {
            Undo::Load(state) => session.load_state(state)?,
            Undo::Overwrite(path, bytes) => files::write(path, bytes)?,
        }
        self.undo = None;
        Ok(())
    }
}
