//! Changing the take by hand: its rows, its branches, and the console itself.

use anyhow::{Context, Result, ensure};
use hitscope_core::{Cheat, Input};
use hitscope_formats::{MOST_FRAMES, RowEdit};

use super::{InputMode, Player};
use crate::{Branch, Change, Severity, Take};

impl Player {
    /// The picture follows when the seek that this starts is done.
    pub fn edit_rows(&mut self, edit: RowEdit) -> Result<()> {
        self.check_edit(&edit)?;
        let label = edit.label();
        match edit {
            RowEdit::Paint { continues: true, .. } => self.session.revise_further(label, |take| edit.apply(take))?,
            _ => self.session.revise(label, |take| edit.apply(take))?,
        }
        self.after_revision();
        Ok(())
    }

    fn check_edit(&self, edit: &RowEdit) -> Result<()> {
        let start = self.session.reach().start;
        let is_in_take = edit
            .first_row()
            .is_none_or(|row| (start..MOST_FRAMES as u64).contains(&row));
        ensure!(
            is_in_take,
            "a take's rows are from its start, frame {start}, up to frame {MOST_FRAMES}"
        );
        Ok(())
    }

    /// They are undone together.
    pub(super) fn make_scripts_edits(&mut self, edits: Vec<RowEdit>) -> Result<()> {
        for edit in &edits {
            self.check_edit(edit)?;
        }
        self.session.revise("a script's edits", |take| {
            for edit in edits {
                // `revise` refuses a take that has grown too long.
                if take.frames.len() <= MOST_FRAMES {
                    edit.apply(take);
                }
            }
        })?;
        self.after_revision();
        Ok(())
    }

    /// An edited take is not to be replaced by merely playing on.
    fn after_revision(&mut self) {
        if self.mode == InputMode::Replace {
            self.mode = InputMode::Keep;
        }
        self.states.forget_undo();
        if self.session.is_adrift() {
            self.start_seek(self.viewed_frame());
        }
    }

    /// Takes back the last load or overwrite of a state, or else the last change of the take.
    pub fn undo(&mut self) -> Result<()> {
        if self.states.can_undo() {
            self.before_going_back();
            return self.states.undo(&mut self.session);
        }
        let label = self.session.undo().context("there is nothing to undo")?;
        self.paused = true;
        self.after_revision();
        self.say(Severity::Notice, format!("Undid {label}"));
        Ok(())
    }

    pub fn redo(&mut self) -> Result<()> {
        let label = self.session.redo().context("there is nothing to redo")?;
        self.paused = true;
        self.after_revision();
        self.say(Severity::Notice, format!("Redid {label}"));
        Ok(())
    }

    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    pub fn add_branch(&mut self, branch: Branch) -> Result<()> {
        let frames: usize = self
            .branches
            .iter()
            .chain([&branch])
            .map(|branch| branch.take.frames.len())
            .sum();
        ensure!(
            frames <= Branch::MOST_FRAMES_IN_ALL,
            "the branches hold too many frames; remove one first"
        );
        self.branches.push(branch);
        self.kept_revision = None;
        Ok(())
    }

    /// Keeps the take as it is now, as a branch.
    pub fn branch_here(&mut self, name: &str) -> Result<()> {
        let take = self.session.take().clone();
        self.add_branch(Branch {
            name: name.to_owned(),
            frame: self.shown_frame(),
            take,
        })
    }

    pub fn remove_branch(&mut self, index: usize) {
        if index < self.branches.len() {
            self.branches.remove(index);
            self.kept_revision = None;
        }
    }

    /// Makes a branch the take, which undo takes back.
    pub fn load_branch(&mut self, index: usize) -> Result<()> {
        let branch = self.branches.get(index).context("there is no such branch")?.clone();
        self.session.replace_take("loading a branch", branch.take)?;
        self.paused = true;
        self.after_revision();
        self.start_seek(branch.frame);
        Ok(())
    }

    /// Plays another take from a frame on, which undo takes back.
    pub fn watch_take(&mut self, take: Take, first: u64) -> Result<()> {
        self.session.replace_take("watching an attempt", take)?;
        self.after_revision();
        self.seek(first.saturating_sub(1));
        self.mode = InputMode::Keep;
        self.paused = false;
        Ok(())
    }

    /// Changes the console by hand.
    pub fn change(&mut self, change: Change) -> Result<()> {
        self.finish_seek();
        self.states.forget_undo();
        Ok(self.session.change(change)?)
    }

    pub fn switch_disk_side(&mut self) -> Result<()> {
        let sides = self.session.game().rom.disk_sides() as u8;
        ensure!(sides > 0, "this game is not on a disk");
        let side = self
            .session
            .host()
            .console
            .disk_side()
            .map_or(0, |side| (side + 1) % sides);
        self.change(Change::Disk(Some(side)))?;
        let face = if side.is_multiple_of(2) { 'A' } else { 'B' };
        self.say(Severity::Notice, format!("Disk {}, side {face}", side / 2 + 1));
        Ok(())
    }

    pub fn set_cheats(&mut self, codes: &str) -> Result<()> {
        let codes = codes.split([' ', ',', '+']).filter(|code| !code.is_empty());
        let cheats = codes.map(str::parse::<Cheat>).collect::<Result<_, _>>()?;
        self.change(Change::Cheats(cheats))
    }

    /// Moves the chosen object. When paused, the game then runs until it has tested the object where it now is.
    pub fn drag(&mut self, by: [i32; 2]) {
        let Some(object) = self.microscope.chosen.clone() else {
            return;
        };
        if !self.session.host().movable.contains(&object.kind) {
            return;
        }
        self.finish_seek();
        self.session.drag(&object, by);
        if self.paused {
            self.advance(Input::default());
            self.advance(Input::default());
        }
    }
}
