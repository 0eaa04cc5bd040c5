//! Changing the take by hand: its rows, its branches, and the console itself.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use hitscope_core::{Buttons, Cheat, Input};
use hitscope_formats::MOST_FRAMES;

use super::{InputMode, Player};
use crate::{Branch, Change, Marker, MovieFrame, Severity, Take};

/// What the input editor does to a take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RowEdit {
    /// `continues` is for a stroke that is still being drawn, which is undone as one.
    Paint {
        rows: Range<u64>,
        pad: usize,
        buttons: Buttons,
        is_down: bool,
        continues: bool,
    },
    Insert {
        at: u64,
        rows: Vec<MovieFrame>,
    },
    /// Puts these in place of the rows that are there.
    Replace {
        at: u64,
        rows: Vec<MovieFrame>,
    },
    Delete(Range<u64>),
    SetMarker(Marker),
    RemoveMarker(u64),
}

impl RowEdit {
    fn label(&self) -> &'static str {
        match self {
            Self::Paint { .. } => "painting",
            Self::Insert { .. } => "inserting rows",
            Self::Replace { .. } => "replacing rows",
            Self::Delete(_) => "deleting rows",
            Self::SetMarker(_) | Self::RemoveMarker(_) => "a marker",
        }
    }

    fn first_row(&self) -> Option<u64> {
        match self {
            Self::Paint { rows, .. } | Self::Delete(rows) => Some(rows.start),
            Self::Insert { at, .. } | Self::Replace { at, .. } => Some(*at),
            Self::SetMarker(_) | Self::RemoveMarker(_) => None,
        }
    }

    fn apply(self, take: &mut Take) {
        match self {
            Self::Paint {
                rows,
                pad,
                buttons,
                is_down,
                ..
            } => {
                for frame in rows.start..rows.end.min(MOST_FRAMES as u64) {
                    take.row_mut(frame).input.pads[pad].set(buttons, is_down);
                }
            }
            Self::Insert { at, rows } => take.insert_rows(at, &rows),
            Self::Replace { at, rows } => {
                for (frame, row) in (at..).zip(rows) {
                    *take.row_mut(frame) = row;
                }
            }
            Self::Delete(rows) => take.delete_rows(rows),
            Self::SetMarker(marker) => {
                take.markers.retain(|known| known.frame != marker.frame);
                take.markers.push(marker);
                take.markers.sort_by_key(|marker| marker.frame);
            }
            Self::RemoveMarker(frame) => take.markers.retain(|marker| marker.frame != frame),
        }
    }
}

impl Player {
    /// The picture follows when the seek that this starts is done.
    pub fn edit_rows(&mut self, edit: RowEdit) -> Result<()> {
        let start = self.session.reach().start;
        let is_in_take = edit
            .first_row()
            .is_none_or(|row| (start..MOST_FRAMES as u64).contains(&row));
        ensure!(
            is_in_take,
            "a take's rows are from its start, frame {start}, up to frame {MOST_FRAMES}"
        );
        let label = edit.label();
        match edit {
            RowEdit::Paint { continues: true, .. } => self.session.revise_further(label, |take| edit.apply(take))?,
            _ => self.session.revise(label, |take| edit.apply(take))?,
        }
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

    /// Changes the console by hand.
    pub fn change(&mut self, change: Change) -> Result<()> {
        self.finish_seek();
        self.states.forget_undo();
        Ok(self.session.change(change)?)
    }

    pub fn switch_disk_side(&mut self) -> Result<()> {
todo!()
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
