//! What the player writes and loads: the battery save, states and the take.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Player;
use crate::{MovieFormat, MovieFrame, SaveState, Severity, files};

impl Player {
    /// While the player only looks at earlier frames, the save stays that of the latest.
    pub fn flush_battery(&mut self) -> Result<()> {
        let is_at_latest = self.session.frame() >= self.session.played() && !self.session.is_adrift();
        let Some(battery) = &mut self.battery else {
            return Ok(());
        };
        let flushed = if is_at_latest {
            battery.flush(&self.session)
        } else {
            Ok(())
        };
        for notice in battery.take_notices() {
            self.say(Severity::Warning, notice);
        }
        flushed
    }

    /// Writes the save as it is, and has it backed up before the past replaces it.
    pub(super) fn before_going_back(&mut self) {
        let flushed = self.flush_battery();
        self.report(flushed, "");
        if let Some(battery) = &mut self.battery {
            battery.back_up_before_next_write();
        }
    }

    pub fn load_state(&mut self, path: &Path) -> Result<()> {
        self.cancel_seek();
        self.before_going_back();
        self.states.load(path, &mut self.session)?;
        self.catch_up();
        if self.paused && self.session.frame() > self.session.reach().start {
            // A state has its picture, but not what is drawn over it.
            self.seek(self.shown_frame());
        }
        Ok(())
    }

    /// Goes to a state, to play on from there at once.
    pub fn play_from(&mut self, state: &SaveState) -> Result<()> {
        self.cancel_seek();
        self.before_going_back();
        self.session.load_state(state)?;
        self.take_over();
        self.paused = false;
        Ok(())
    }

    /// Writes the play up to now, in the format that the name asks for. Fails if that format cannot hold it.
    pub fn export_movie(&self, path: &Path) -> Result<()> {
        let take = self
            .session
            .take_so_far()
            .context("the play so far is not known, so there is no movie to save")?;
        let format = MovieFormat::of_path(path);
        let bytes = format.export(&take, &self.branches, self.session.game(), &|| Ok(()))?;
        files::write_as(format.sort(), path, &bytes)
    }

    /// Starts writing the take, if it has changed and anybody has played.
    pub(super) fn keep_take(&mut self) -> Result<()> {
        let revision = Some(self.session.revision());
        if self.kept_revision == revision {
            return Ok(());
        }
        self.kept_revision = revision;
        let take = self.session.take();
        let is_blank = take.frames.iter().all(|frame| *frame == MovieFrame::default());
        if is_blank && take.edits.is_empty() && take.markers.is_empty() && self.branches.is_empty() {
            return Ok(());
        }
        self.keeper
            .keep(take.clone(), self.branches.clone(), self.session.game())
    }

    /// Writes all that is unsaved, and waits for it.
    pub fn save_all(&mut self) -> Result<()> {
        let flushed = self.flush_battery();
        let kept = self.keep_take().and(self.keeper.wait());
        flushed.and(kept)
    }

    /// The takes that earlier runs of this game have left, the newest first.
    pub fn earlier_takes(&self) -> Vec<PathBuf> {
        self.keeper.earlier()
    }
}
