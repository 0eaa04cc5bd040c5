//! Going to any frame of the take.

use std::ops::Range;
use std::sync::Arc;

use hitscope_core::Outputs;
use hitscope_formats::MovieFrame;

use super::Session;
use crate::history::History;
use crate::replay::Shortcut;
use crate::revisions::Revisions;
use crate::{Checkpoint, FrameRecord, Observer, Recorder, Replay, Severity};

/// A history has about 1,500 checkpoints, so it leaves out the variables of a script with more values than this.
const MOST_VALUES_IN_HISTORY: usize = 20_000;
/// A picture shows the tests of a few frames before it, which a script that was loaded later has to see run.
const LEAD_IN: u64 = 4;

impl<O: Observer> Session<O> {
    /// From here on the take is recorded, and the session can go back.
    pub fn keep_history(&mut self) {
        self.history = Some(History::default());
        if self.host().reel.has_strayed {
            self.start_take_here();
        }
        let frame = self.frame();
        let mut host = self.runner.host_mut();
        host.reel.is_recording = true;
        host.reel.played = frame;
        host.reel.take.pad_to(frame);
        self.revisions = Revisions::new(&host.reel.take);
    }

    fn start_take_here(&mut self) {
        let frame = self.frame();
        let console = Arc::new(self.snapshot().to_bytes().into());
        let mut host = self.runner.host_mut();
        let reel = &mut host.reel;
        reel.take.start.state = Some(hitscope_formats::StartState { frame, console });
        reel.take.edits.drain(..reel.next_edit);
        reel.has_strayed = false;
        reel.go_to(frame, 0);
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        self.runner.capture(usize::MAX)
    }

    /// Warns of each script whose variables cannot go back.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        for name in self.go_back(checkpoint) {
            self.say(
                Severity::Warning,
                format!("{name}: this script's variables cannot go back in time exactly"),
            );
        }
    }

    /// Returns the names of the scripts whose variables are not exactly as they were.
    pub fn go_back(&mut self, checkpoint: &Checkpoint) -> Vec<String> {
        self.in_frame = false;
        self.is_adrift = false;
        self.runner.restore(checkpoint)
    }

    pub(super) fn remember_if_due(&mut self) {
        let frame = self.frame();
        let destination = self.destination.unwrap_or(frame);
        if self
            .history
            .as_ref()
            .is_some_and(|history| history.wants(frame, destination))
        {
            self.remember();
        }
    }

    pub(super) fn remember(&mut self) {
        let checkpoint = self.runner.capture(MOST_VALUES_IN_HISTORY);
        if let Some(history) = &mut self.history {
            history.add(checkpoint.console().frame(), checkpoint);
        }
    }

    pub(super) fn drop_what_is_stale(&mut self) {
        let Some(stale) = self.runner.host_mut().reel.stale.take() else {
            return;
        };
        self.timeline.forget_from(stale.facts);
        let Some(history) = &mut self.history else {
            return;
        };

        let earliest = history.forget_from(stale.checkpoints);
        if let Some(first) = earliest.filter(|_| history.at_or_before(stale.checkpoints).is_none()) {
            self.first_variables = Some(first.variables().clone());
        }
    }

    /// Puts the console at the take's start, for when no checkpoint is that early.
    pub(super) fn restart(&mut self) {
        let cold = self.take().start.console(&self.game.rom);
        let Ok(mut cold) = cold else {
            return; // No take is accepted whose start cannot be made.
        };
        if let Some(variables) = &self.first_variables {
            self.runner.observer.restore(variables);
        }
        self.runner.observer.forget_calls();
        let mut host = self.runner.host_mut();
        host.console.restart_as(&mut cold);
        host.recorder = Recorder::default();
        host.contacts = Default::default();
        host.knowledge.calls = Default::default();
        host.forced = Default::default();
        host.reel.go_to(cold.frame(), 0);
        self.in_frame = false;
        self.is_adrift = false;
    }

    /// The past has been changed, so the console replays it up to where it was.
    pub(super) fn return_to_take(&mut self) {
        self.seek_to_start_of(self.frame());
    }

    /// Goes to the moment before `frame` runs.
    pub fn seek_to_start_of(&mut self, frame: u64) {
        if frame > self.reach().start && !self.reach().is_empty() {
            self.seek(frame - 1, drop);
        } else if self.history.is_some() || self.is_adrift {
            self.restart();
        }
    }

    /// Whether the picture is of a past that the take no longer has.
    pub fn is_adrift(&self) -> bool {
        self.is_adrift
    }

    /// The frames whose pictures `seek` can show.
    pub fn reach(&self) -> Range<u64> {
        match self.history {
            Some(_) => self.take().start.frame()..self.input_end(),
            None => 0..0,
        }
    }

    /// The frames before this one have been played as the take now is.
    pub fn played(&self) -> u64 {
        self.host().reel.played
    }

    /// Goes to just after `frame`, with its picture and overlay. `each` gets the records of the frames replayed.
    pub fn seek(&mut self, frame: u64, each: impl FnMut(FrameRecord)) {
        self.seek_until(frame, || false, each);
    }

    /// As `seek`, but it gives up when time is up, on some frame of the way. Returns whether it has arrived.
    pub fn seek_until(&mut self, frame: u64, is_time_up: impl Fn() -> bool, mut each: impl FnMut(FrameRecord)) -> bool {
        let reach = self.reach();
        if reach.is_empty() {
            if self.is_adrift {
                self.restart();
            }
            return true;
        }
        let frame = frame.clamp(reach.start, reach.end - 1);
        self.get_behind(frame);

        let outputs = self.outputs;
        let said = self.host().messages.len();
        self.destination = Some(frame);
        let mut arrived = true;
        // The frames are counted, as a script may load states for ever.
        for left in (0..=frame - self.frame()).rev() {
            let is_late = is_time_up();
            self.set_outputs(if left == 0 || is_late {
                Outputs::PICTURE
            } else {
                Outputs::NONE
            });
            if let Some(record) = self.run_frame(MovieFrame::default()) {
                each(record);
            }
            if is_late && left > 0 {
                arrived = false;
                break;
            }
        }
        self.destination = None;
        self.set_outputs(outputs);

        // Scripts are not heard in frames that are only passed through.
        let mut host = self.runner.host_mut();
        let passing = host.messages.split_off(said);
        let is_grave = |severity| matches!(severity, Severity::Warning | Severity::Error);
        host.messages
            .extend(passing.into_iter().filter(|message| is_grave(message.severity)));
        host.wants_pause = None;
        arrived
    }

    /// Gets to the nearest point from which running on leads to `frame`.
    fn get_behind(&mut self, frame: u64) {
        let checkpoint = self.checkpoint_before(frame.saturating_sub(LEAD_IN));
        let nearest = checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.console().frame());
        let is_on_the_way = (nearest..=frame).contains(&self.frame());
        if is_on_the_way && !self.in_frame && !self.is_adrift {
            return;
        }
        match checkpoint {
            Some(checkpoint) => self.restore(&checkpoint),
            None => self.restart(),
        }
    }

    fn checkpoint_before(&self, frame: u64) -> Option<Checkpoint> {
        let first = self.take().start.frame();
        self.history.as_ref()?.at_or_before(frame.max(first)).cloned()
    }

    /// At least these frames of the take, for another thread to go through.
    pub fn replay(&self, frames: Range<u64>) -> Replay<O> {
        let scripts = self.running_scripts().map(|(_, source)| source.clone()).collect();
        let mut replay = Replay::of_take(&self.game, self.take().clone(), scripts);
        replay.profile = self.profile.clone();
        replay.end = frames.end;
        replay.played = self.played();
        replay.options = self.host().options.clone();
        replay.shortcut = self.checkpoint_before(frames.start).map(|checkpoint| Shortcut {
            console: checkpoint.console().clone(),
            next_edit: checkpoint.next_edit(),
        });
        replay
    }

    /// At least the last `frames` of the play up to now.
    pub fn replay_of_last(&self, frames: u64) -> Replay<O> {
        self.replay(self.frame().saturating_sub(frames)..self.frame())
    }
}
