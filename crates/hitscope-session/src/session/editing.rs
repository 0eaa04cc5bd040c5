//! Changing a session's console and its take.

use anyhow::{Result, ensure};
use hitscope_core::{Memory, StateError};
use hitscope_formats::{Change, MOST_FRAMES, Movie, MovieFrame, Take};

use super::Session;
use crate::Observer;

/// What undo calls everything that was played between two revisions.
const RECORDING: &str = "recording";

impl<O: Observer> Session<O> {
    /// Changes the console as the user would. The change becomes an edit of the take.
    pub fn change(&mut self, change: Change) -> Result<(), StateError> {
        let mut host = self.runner.host_mut();
        host.reel.is_by_hand = true;
        let result = host.change(change);
        host.reel.is_by_hand = false;
        drop(host);
        self.drop_what_is_stale();
        result
    }

    /// Gives the cartridge a battery save to start from. Only a session that has not yet run can take one.
    pub fn load_battery(&mut self, save: Vec<u8>) {
        let has_run = self.frame() > 0 || self.in_frame;
        let mut host = self.runner.host_mut();
        host.console.load_battery(&save);
        if !has_run {
            let take = &mut host.reel.take;
            take.start.set_battery(save);
            // A movie may fill a cartridge that has no save, as its emulator does at power-on.
            take.edits.retain(|edit| {
                !matches!(
                    edit.change,
                    Change::Fill {
                        memory: Memory::PrgRam,
                        ..
                    }
                )
            });
            return;
        }
        drop(host);
        self.record_console_as_it_is();
    }

    /// For a console that was changed in some way that no `Change` describes.
    fn record_console_as_it_is(&mut self) {
        let mut guard = self.runner.host_mut();
        let host = &mut *guard;
        let state = Change::state(host.console.snapshot().to_bytes());
        host.reel.is_by_hand = true;
        host.reel.note_change(state, &host.console);
        host.reel.is_by_hand = false;
        drop(guard);
        self.drop_what_is_stale();
    }

    /// Changes the take, as one step to undo. If the past changes, the console returns to the take when it next runs or
    /// seeks. What scripts did after the change is dropped, as they will do it again.
    pub fn revise(&mut self, label: &'static str, revise: impl FnOnce(&mut Take)) -> Result<()> {
        self.revise_without_step(revise)?;
        self.revisions.settle(label, &self.runner.host().reel.take);
        Ok(())
    }

    /// As `revise`, but it is undone together with the last revision, which had the same label.
    pub fn revise_further(&mut self, label: &'static str, revise: impl FnOnce(&mut Take)) -> Result<()> {
        self.revise_without_step(revise)?;
        self.revisions.extend(label, &self.runner.host().reel.take);
        Ok(())
    }

    fn revise_without_step(&mut self, revise: impl FnOnce(&mut Take)) -> Result<()> {
        self.settle_recording();
        let mut revised = self.take().clone();
        revise(&mut revised);
        ensure!(
            revised.frames.len() <= MOST_FRAMES,
            "a take cannot be longer than {MOST_FRAMES} frames"
        );
        revised.pad_to(revised.start.frame());
        if let Some(changed) = revised.first_difference(&self.take()) {
            revised.edits.retain(|edit| !edit.by_script || edit.frame < changed);
        }
        self.adopt(revised);
        Ok(())
    }

    /// Puts another take in this one's place, such as a branch, as one step to undo.
    pub fn replace_take(&mut self, label: &'static str, take: Take) -> Result<()> {
        take.start.console(&self.game.rom)?;
        self.settle_recording();
        self.adopt(take);
        self.revisions.settle(label, &self.runner.host().reel.take);
        Ok(())
    }

    /// Returns the label of what was undone, if there was anything.
    pub fn undo(&mut self) -> Option<&'static str> {
        self.settle_recording();
        let (label, take) = self.revisions.undo()?;
        let take = take.clone();
        self.adopt(take);
        Some(label)
    }

    pub fn redo(&mut self) -> Option<&'static str> {
        self.settle_recording();
        let (label, take) = self.revisions.redo()?;
        let take = take.clone();
        self.adopt(take);
        Some(label)
    }

    fn settle_recording(&mut self) {
        self.revisions.settle(RECORDING, &self.runner.host().reel.take);
    }

    fn adopt(&mut self, take: Take) {
        let begun = self.frame() + u64::from(self.in_frame);
        let mut host = self.runner.host_mut();
        let reel = &mut host.reel;
        let changed = take.first_difference(&reel.take);
        let made = ..reel.next_edit;
        let keeps_past = take.start == reel.take.start && take.edits.get(made) == reel.take.edits.get(made);
        let keeps_edits_of = |frame| take.start == reel.take.start && take.edits_in(frame) == reel.take.edits_in(frame);
        let is_only_input = changed.is_some_and(keeps_edits_of);
        reel.take = take;
        reel.revision += 1;
        if let Some(changed) = changed {
            match is_only_input {
                true => reel.mark_input_stale(changed),
                false => reel.mark_stale(changed),
            }
            self.is_adrift |= changed < begun || !keeps_past;
        }
        drop(host);
        self.drop_what_is_stale();
    }

    /// Drops the known future, a movie's included, so that the player has control. It is undone together with what is
    /// then recorded.
    pub fn take_over(&mut self) {
        self.runner.host_mut().movie = None;
        let first_free = self.frame() + u64::from(self.in_frame);
        if self.is_adrift || self.input_end() <= first_free {
            return;
        }
        self.settle_recording();
        let mut host = self.runner.host_mut();
        let reel = &mut host.reel;
        reel.take.frames.truncate(first_free as usize);
        reel.take.edits.truncate(reel.next_edit);
        reel.revision += 1;
        let frame = host.console.frame();
        host.reel.mark_input_stale(frame);
        drop(host);
        self.drop_what_is_stale();
    }

    /// Replaces the input of the frame that runs next, and keeps the rest. It is undone as part of a recording.
    pub fn record_over(&mut self, input: MovieFrame) {
        let frame = self.frame();
        if self.in_frame || self.logged_input(frame).is_none_or(|known| known == input) {
            return;
        }
        let mut host = self.runner.host_mut();
        let reel = &mut host.reel;
        *reel.take.row_mut(frame) = input;
        reel.drop_later_script_edits();
        reel.revision += 1;
        reel.mark_input_stale(frame);
        drop(host);
        self.drop_what_is_stale();
    }

    /// In a copy: from here on it is given other input, so scripts are free and what they did no longer applies.
    /// `keeps_edits` keeps what the user did, such as a change of disk.
    pub fn leave_take(&mut self, keeps_edits: bool) {
        let has_scripts = self.has_scripts();
        let mut host = self.runner.host_mut();
        let reel = &mut host.reel;
        if !keeps_edits {
            reel.take.edits.truncate(reel.next_edit);
        } else if has_scripts {
            reel.drop_later_script_edits();
        }
        reel.played = 0;
    }

    /// The take from its start to now, if it holds all that has happened.
    pub fn take_so_far(&self) -> Option<Take> {
        self.host().take_so_far().filter(|_| !self.is_adrift)
    }

    /// The input from power-on to now, if that alone is the play.
    pub fn movie(&self) -> Option<Movie> {
        let take = self.take_so_far()?;
        let is_plain = take.edits.is_empty() && take.start.battery.is_none() && take.start.state.is_none();
        is_plain.then(|| Movie::new(take.start.power_on, take.frames))
    }
}
