//! What the window keeps for a game: its battery save, state slots, bookmarks, takes, drills and profile.

mod battery;
mod profiles;
mod states;
mod takes;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{self, named};
use crate::{Game, Sort};
pub use battery::Battery;
pub use profiles::{keep_profile, open_profile};
pub use states::{SLOTS, States};
pub(crate) use takes::TakeKeeper;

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

    /// It is named by checksum, so that renaming a ROM loses nothing.
    pub fn of_game(&self, game: &Game) -> PathBuf {
        self.data.join(format!("{:08X}", game.rom.crc32))
    }

    pub fn profile(&self, game: &Game) -> PathBuf {
        self.of_game(game).join("game.profile")
    }

    pub fn watches(&self, game: &Game) -> PathBuf {
        self.of_game(game).join("watches.wch")
    }

    pub fn drills(&self, game: &Game) -> PathBuf {
        self.of_game(game).join("drills")
    }

    /// A script that is loaded with the game, if it is there.
    pub fn discovered_script(&self, game: &Game) -> PathBuf {
        self.of_game(game).join("discovered.lua")
    }

    /// A name for a new file that replaces no other.
    pub fn new_capture(&self, stem: &str, extension: &str) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.captures).with_context(named(&self.captures))?;
        let mut names = (1..).map(|number| self.captures.join(format!("{stem}-{number}.{extension}")));
        names.find(|path| !path.exists()).context("there is no free name")
    }
}

/// Makes the folder first, if need be.
pub fn write_in_folder(sort: Sort, path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .with_context(named(path))?;
    files::write_as(sort, path, bytes)
}
