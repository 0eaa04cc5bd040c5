//! The player's profile, which grows with each answer and is kept for the game.

use std::path::Path;

use anyhow::Result;
use hitscope_profile::Profile;

use super::Player;
use crate::saves::{keep_profile, open_profile};

impl Player {
    /// Loads the profile that is kept for this game, if there is one.
    pub fn load_kept_profile(&mut self) -> Result<()> {
        let path = self.folders.profile(self.session.game());
        if path.exists() {
            self.load_profile(&path)
        } else {
            Ok(())
        }
    }

    pub fn load_profile(&mut self, path: &Path) -> Result<()> {
        let profile = open_profile(path, self.session.game())?;
        self.use_profile(profile)
    }

    pub fn use_profile(&mut self, profile: Profile) -> Result<()> {
        if self.session.profile().is_some_and(|known| **known == profile) {
            return Ok(());
        }
        self.session.set_profile(Some(profile.into()))?;
        self.show_new_knowledge();
        Ok(())
    }

    /// Shows routines that are not to be kept, or with `None` takes them away.
    pub fn preview(&mut self, routines: Option<&Profile>) -> Result<()> {
        self.session.set_preview(routines)?;
        self.show_new_knowledge();
        Ok(())
    }

    /// Adds to the session's profile alone.
    pub fn add_to_profile(&mut self, found: &Profile) -> Result<()> {
        let game = self.session.game();
        let blank = || Profile::of_game(&game.info.name, game.rom.crc32);
        let mut profile = self.session.profile().map_or_else(blank, |known| Profile::clone(known));
        profile.merge(found);
        self.use_profile(profile)
    }

    /// Adds to the session's profile, and to the one that is kept.
    pub fn learn(&mut self, found: &Profile) -> Result<()> {
        if self.session.profile().is_some_and(|known| **known == *found) {
            return Ok(());
        }
        self.add_to_profile(found)?;
        let game = self.session.game();
        keep_profile(&self.folders.profile(game), found, game)
    }
}
