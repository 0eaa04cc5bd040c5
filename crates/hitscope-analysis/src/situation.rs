//! The moment from which sweeps, searches and probes start.

use anyhow::{Context, Result, ensure};
use hitscope_core::{Outputs, Snapshot};
use hitscope_formats::Take;
use hitscope_lua::{Replay, Session};
use hitscope_session::backdrop;
use hitscope_session::{Progress, SaveState};

#[derive(Clone)]
pub struct Situation {
    pub replay: Replay,
    /// If there is one, it is the moment, and the replay gives only the input after it.
    pub state: Option<SaveState>,
    /// The frame of the replay that runs next, if there is no state.
    pub frame: u64,
}

impl Situation {
    pub fn first_frame(&self) -> u64 {
        self.state.as_ref().map_or(self.frame, |state| state.frame)
    }

    /// A copy of the session, `lead` frames before the moment, that has yet to leave the take.
    pub fn session(&self, lead: u64, progress: &Progress) -> Result<Session> {
        let session = match &self.state {
            Some(state) => {
                ensure!(
                    lead == 0,
                    "the trials reach {lead} frames back, before the savestate; start from a movie"
                );
                let mut session = self.replay.session()?;
                session.load_state(state)?;
                session
            }
            None => {
                let earliest = self.replay.frames().start;
                let frame = self.frame.checked_sub(lead).filter(|&frame| frame >= earliest);
                let frame = frame.with_context(|| format!("the trials would begin before frame {earliest}"))?;
                self.replay.session_at(frame, progress)?
            }
        };
        Ok(session)
    }

    /// The console at the moment, and the scroll of the picture on screen then.
    pub fn console(&self, progress: &Progress) -> Result<(Snapshot, Option<[i32; 2]>)> {
        let mut session = self.picture(progress)?;
        let scroll = backdrop::scroll(session.host().console.picture());
        Ok((session.snapshot(), scroll))
    }

    /// A copy of the session at the moment, with its picture.
    pub fn picture(&self, progress: &Progress) -> Result<Session> {
        if self.state.is_some() || self.frame <= self.replay.frames().start {
            return self.session(0, progress);
        }
        let mut session = self.replay.session_at(self.frame - 1, progress)?;
        session.set_outputs(Outputs::PICTURE);
        self.replay.run_frame(&mut session)?;
        Ok(session)
    }

    /// The play that leads to the moment, with no input after it.
    pub fn replay_of_past(&self) -> Result<Replay> {
        Ok(self.replay.with_take(self.past()?))
    }

    /// The take that leads to the moment.
    pub fn past(&self) -> Result<Take> {
        if let Some(state) = &self.state {
            return state.past();
        }
        let mut take = self.replay.take().clone();
        take.cut_from(self.frame);
        take.pad_to(self.frame);
        Ok(take)
    }
}
