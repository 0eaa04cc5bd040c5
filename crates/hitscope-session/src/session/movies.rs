//! Starting and stopping movies for scripts.

use anyhow::Result;
use hitscope_formats::Take;

use super::Session;
use crate::{MovieRequest, Observer, Severity};

impl<O: Observer> Session<O> {
    /// Call between two frames.
    pub(super) fn serve_movie_request(&mut self) {
        let Some(request) = self.runner.host_mut().movie_request.take() else {
            return;
        };
        let take = match request {
            MovieRequest::Stop => return self.take_over(),
            MovieRequest::Restart => self.take().clone(),
            MovieRequest::Play { take, .. } => *take,
            MovieRequest::Record => {
                self.runner.host_mut().reel.is_recording = true;
                Take::from_power_on(self.take().start.power_on)
            }
        };
        if let Err(error) = self.start_over(take) {
            self.say(Severity::Error, format!("{error:#}"));
        }
    }

    /// Unlike a seek, this leaves the scripts' variables as they are.
    fn start_over(&mut self, take: Take) -> Result<()> {
        self.replace_take("a script's movie", take)?;
        self.runner.host_mut().reel.mark_stale(0);
        self.drop_what_is_stale();
        self.first_variables = None;
        let forced = self.host().forced;
        self.restart();
        let mut host = self.runner.host_mut();
        host.forced = forced;
        host.states_loaded += 1;
        host.reel.has_strayed = false;
        Ok(())
    }
}
