//! A session as a savestate, and back.

use anyhow::{Result, ensure};
use hitscope_core::Snapshot;
use hitscope_formats::Take;

use super::Session;
use crate::{Event, Observer, SaveState};

const LOADING: &str = "loading a state";

impl<O: Observer> Session<O> {
    pub fn save_state(&mut self) -> SaveState {
        if self.is_adrift {
            self.return_to_take();
        }
        self.runner.observer.notify(Event::StateSaved);
        let console = self.snapshot().to_bytes();
        let host = self.host();
        let picture = host.console.picture();
        let mut recorder = host.recorder.clone();
        recorder.settle(); // The last frame's tests belong to this run's trace, not to the next one's.
        let mut state = SaveState {
            rom_crc32: self.game.rom.crc32,
            rom_name: self.game.info.name.clone(),
            power_on: host.reel.take.start.power_on,
            frame: host.console.frame(),
            console,
            picture: [&picture.indices[..], &picture.emphasis].concat(),
            recorder,
            script_variables: self.runner.observer.save_variables(),
            input: None,
            take: None,
        };
        if let Some(mut take) = self.take_so_far() {
            if self.in_frame {
                // No frame begins here, so only the state itself leads to it.
                take.cut_from(state.frame);
                take.edits.push(state.as_edit());
            }
            state.take = Some(take);
        }
        state
    }

    /// On an error the running game is untouched. A movie being played goes on from the state's frame.
    pub fn load_state(&mut self, state: &SaveState) -> Result<()> {
        ensure!(
            state.rom_crc32 == self.game.rom.crc32,
            "the savestate is of another ROM ({})",
            state.rom_name
        );
        let snapshot = self.host().console.parse_snapshot(&state.console)?;
        ensure!(snapshot.frame() == state.frame, "the savestate is damaged");
        let next_edit = match self.history {
            Some(_) => self.lead_take_to(state)?,
            None => self.leave_take_for(state),
        };
        self.jump_to(&snapshot);
        let mut host = self.runner.host_mut();
        host.recorder = state.recorder.clone();
        host.console.set_picture(&state.picture());
        host.reel.go_to(state.frame, next_edit);
        if host.reel.is_recording {
            host.reel.played = host.reel.played.max(state.frame);
        }
        drop(host);
        self.runner.observer.load_variables(&state.script_variables);
        if self.history.is_some() {
            self.remember();
        }
        Ok(())
    }

    /// In a copy: puts the console into a state from another copy. Scripts keep their variables.
    pub fn jump_to(&mut self, snapshot: &Snapshot) {
        self.runner.host_mut().jump_to(snapshot);
        self.runner.observer.forget_calls();
        self.in_frame = false;
        self.is_adrift = false;
    }

    /// Whether the take passes through the moment in which `past` ends.
    fn continues(&self, past: &Take) -> bool {
        let take = self.take();
        let is_same_so_far = past.first_difference(&take).is_none_or(|frame| frame >= past.end());
        is_same_so_far && past.start == take.start && take.edits.starts_with(&past.edits)
    }

    /// Changes the take, if need be, so that it leads to the state. Returns how many of its edits come before that.
    fn lead_take_to(&mut self, state: &SaveState) -> Result<usize> {
        let past = state.past()?;
        let made = past.edits.len();
        if self.continues(&past) {
            return Ok(made);
        }
        let keeps_movie = self.host().movie.is_some() && state.frame >= self.take().start.frame();
        if !keeps_movie {
            self.replace_take(LOADING, past)?;
            return Ok(made);
        }
        let index = self.take().first_edit_from(state.frame);
        self.revise(LOADING, |take| {
            take.pad_to(state.frame);
            take.edits
                .splice(index..take.first_edit_from(state.frame + 1), [state.as_edit()]);
        })?;
        Ok(index + 1)
    }

    /// The same for a session that records nothing.
    fn leave_take_for(&mut self, state: &SaveState) -> usize {
        let past = state.take.as_ref().filter(|past| self.continues(past));
        let mut host = self.runner.host_mut();
        host.reel.has_strayed = past.is_none();
        past.map_or(host.reel.take.first_edit_from(state.frame), |past| past.edits.len())
    }
}
