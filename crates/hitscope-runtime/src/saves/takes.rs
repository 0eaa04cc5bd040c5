//! Keeps each game's takes on disk, so that neither quitting nor a kill loses one.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;

use super::{Folders, write_in_folder};
use crate::files::has_extension;
use crate::job::Job;
use crate::{Branch, Game, MovieFormat, Sort, Take};

/// Each run has a file of its own, so that two windows, or a short look at a game, replace nothing.
pub(crate) struct TakeKeeper {
    path: PathBuf,
    writing: Option<Job<()>>,
}

/// The takes in a folder, the newest first.
fn kept_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| entry.path())
        .filter(|path| has_extension(path, "take"))
        .collect();
    paths.sort_by_cached_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
    paths.reverse();
    paths
}

impl TakeKeeper {
    pub fn new(folders: &Folders, game: &Game) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let name = format!("{}-{}.take", now.as_millis(), std::process::id());
        Self {
            path: folders.of_game(game).join("takes").join(name),
            writing: None,
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The takes of earlier runs, the newest first.
    pub fn earlier(&self) -> Vec<PathBuf> {
        kept_in(self.folder())
            .into_iter()
            .filter(|path| *path != self.path)
            .collect()
    }

    pub fn is_busy(&self) -> bool {
        self.writing.as_ref().is_some_and(|job| !job.is_finished())
    }

    /// Starts writing in the background. The error is that of the write before.
    pub fn keep(&mut self, take: Take, branches: Vec<Branch>, game: &Game) -> Result<()> {
        let last_write = self.wait();
        let path = self.path.clone();
        let game = game.clone();
        self.writing = Some(Job::start("Keeping the take", move |_| {
            let bytes = MovieFormat::Take.export(&take, &branches, &game, &|| Ok(()))?;
            write_in_folder(Sort::Take, &path, &bytes)
        }));
        last_write
    }

    pub fn wait(&mut self) -> Result<()> {
        self.writing.take().map_or(Ok(()), Job::wait)
    }
}
