//! Going back in a session, and replaying what it remembers.

use std::rc::Rc;

use hitscope_core::{Outputs, PowerOn};
use hitscope_lua::FrameRecord;

use super::{Checkpoint, Session};
use crate::history::History;
use crate::{Movie, MovieFrame, Replay};

impl Session {
    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint(Rc::new(self.engine.capture()))
    }

    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        self.engine.restore(&checkpoint.0);
        self.in_frame = false;
    }

    /// From here on the input is logged, and the session can go back.
    pub fn keep_history(&mut self) {
        self.history = Some(History::default());
    }

    pub(super) fn remember(&mut self, edited: bool) {
        let (frame, checkpoint) = (self.frame(), self.checkpoint());
        if let Some(history) = &mut self.history {
            history.add(frame, checkpoint, edited);
        }
    }

    /// Drops the known future, a movie's included, so that the player has control.
    pub fn take_over(&mut self) {
        let frame = self.frame();
        self.log
            .truncate((frame + u64::from(self.in_frame)).saturating_sub(self.log_start) as usize);
        self.host_mut().movie = None;
        if let Some(history) = &mut self.history {
            history.forget_after(frame);
        }
    }

    /// Call after changing the console by hand, so that going back and forward again keeps the change.
    pub fn note_edit(&mut self) {
        let frame = self.frame();
        if let Some(history) = &mut self.history {
            history.forget_after(frame);
            if !self.in_frame {
                self.remember(true);
            }
        }
    }

    /// The frames whose pictures `seek` can show.
    pub fn reach(&self) -> std::ops::Range<u64> {
        self.history
            .as_ref()
            .and_then(History::first_frame)
            .map_or(0..0, |first| first..self.input_end())
    }

    /// Goes to just after `frame`, with its picture and overlay. `each` gets the records of the frames replayed.
    pub fn seek(&mut self, frame: u64, mut each: impl FnMut(FrameRecord)) {
        let reach = self.reach();
        let frame = frame.min(reach.end.saturating_sub(1)).max(reach.start);
        let Some(start) = self
            .history
            .as_ref()
            .and_then(|history| history.at_or_before(frame))
            .cloned()
        else {
            return;
        };
        if self.in_frame || !(start.0.console.frame()..=frame).contains(&self.frame()) {
            self.restore(&start);
        }
        let (outputs, said) = (self.outputs, self.host().messages.len());
        for at in self.frame()..=frame {
            self.set_outputs(if at == frame { Outputs::PICTURE } else { Outputs::NONE });
            self.run_frame(MovieFrame::default()).map(&mut each);
        }
        self.set_outputs(outputs);
        // Scripts have said all this before.
        self.host_mut().messages.truncate(said);
        self.host_mut().wants_pause = None;
    }

    /// At least the last `frames` of the play up to now, as far as it is remembered, for another thread to go through.
    pub fn replay_of_last(&self, frames: u64) -> Replay {
        let from = self.frame().saturating_sub(frames).max(self.reach().start);
        let states: Vec<_> = self
            .history
            .iter()
            .flat_map(|history| history.landmarks(from))
            .map(|checkpoint| checkpoint.0.console.clone())
            .collect();
        let (reach, running) = (
            states.first().map_or(0..0, |start| start.frame()..self.frame()),
            self.scripts.iter().filter(|(id, _)| self.engine.is_running(*id)),
        );
        let input = reach
            .clone()
            .map(|frame| self.logged_input(frame).unwrap_or_default())
            .collect();
        Replay {
            game: self.game.clone(),
            power_on: self.power_on,
            scripts: running.map(|(_, source)| source.clone()).collect(),
            states,
            first_frame: reach.start,
            input,
        }
    }

    /// The input from power-on to now, if it is all known.
    pub fn movie(&self) -> Option<Movie> {
        let power_on = PowerOn {
            ports: self.host().console.ports(),
            ..self.power_on
        };
        Some(Movie::new(
            power_on,
            self.log
                .get(..self.frame() as usize)
                .filter(|_| self.log_start == 0)?
                .to_vec(),
        ))
    }
}
