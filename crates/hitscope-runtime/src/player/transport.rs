//! Playing, recording and seeking.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use hitscope_collide::Test;
use hitscope_core::Input;

use super::Player;
use crate::timeline::{Incident, Pair};
use crate::{MovieFrame, Outcome, Severity};

/// A picture shows the tests of one of this many frames up to its own.
const PICTURE_DELAY: u64 = 4;

/// What the pads do to frames for which the take already has input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputMode {
    /// Playing on replaces all the rest.
    Replace,
    /// The take plays, and the pads count only past its end.
    Keep,
    /// Each frame that is played takes the pads' input, and the rest stays.
    Overwrite,
}

/// A seek that takes more than one turn of the window.
pub(super) struct Seek {
    from: u64,
    to: u64,
}

impl Player {
    pub fn is_playing_movie(&self) -> bool {
        self.mode == InputMode::Keep && self.session.frame() < self.session.input_end()
    }

    /// Drops the rest of the take, which undo brings back.
    pub fn take_over(&mut self) {
        self.finish_seek();
        if self.session.frame() < self.session.input_end() {
            self.states.forget_undo();
        }
        self.session.take_over();
        self.mode = InputMode::Replace;
    }

    /// Presses reset, or switches off and on, as the next frame begins.
    pub fn reset(&mut self, power: bool) {
        if self.mode != InputMode::Overwrite {
            self.take_over();
        }
        self.pending = MovieFrame {
            reset: !power,
            power,
            ..MovieFrame::default()
        };
    }

    /// Runs a frame, or up to a breakpoint. While paused with no button held, it repeats what was played before.
    pub fn advance(&mut self, input: Input) {
        self.finish_seek();
        let live = MovieFrame {
            input,
            ..std::mem::take(&mut self.pending)
        };
        let is_hands_on = !self.paused || input.pads.iter().any(|pad| !pad.is_empty());
        match self.mode {
            InputMode::Replace if is_hands_on && self.session.frame() < self.session.input_end() => self.take_over(),
            InputMode::Overwrite => self.session.record_over(live),
            _ => {}
        }
        let conditions = self
            .breakpoints
            .iter()
            .map(|breakpoint| self.script_for(&breakpoint.condition));
        let scripts: Vec<usize> = conditions.collect();
        let mut has_broken = false;
        let outcome = self.session.run_until(live, false, |session, stop| {
            let mut breakpoints = self.breakpoints.iter().zip(&scripts);
            has_broken = breakpoints.any(|(breakpoint, &script)| breakpoint.is_met(session, stop, script));
            has_broken
        });
        self.paused |= has_broken;
        self.absorb(&outcome);
    }

    pub(super) fn absorb(&mut self, outcome: &Outcome) {
        if matches!(outcome, Outcome::Frame(_))
            && let Some(test) = self.look()
            && !self.paused
        {
            let what = if test.hit {
                "Hit".to_owned()
            } else {
                format!("Miss by {} px", test.gap())
            };
            self.say(
                Severity::Notice,
                format!("{what}: {} and {}", test.a.object, test.b.object),
            );
            self.paused = true;
            self.microscope.chosen = Some(test.a.object);
        }
        self.hear_scripts();
    }

    /// Returns the test to pause on, if the picture has one.
    fn look(&mut self) -> Option<Test> {
        self.microscope.observe(&self.session.host())
    }

    pub fn seek(&mut self, frame: u64) {
        self.start_seek(frame);
        self.finish_seek();
    }

    /// Sets out for a frame. `continue_seek` gets there.
    pub fn start_seek(&mut self, frame: u64) {
        self.before_going_back();
        let from = if frame < self.session.frame() {
            0
        } else {
            self.session.frame()
        };
        self.seeking = Some(Seek {
            from,
            to: frame.min(self.session.input_end()),
        });
    }

    /// Works on a seek for about this long.
    pub fn continue_seek(&mut self, time: Duration) {
        self.seek_until(Some(Instant::now() + time));
    }

    pub(super) fn finish_seek(&mut self) {
        if self.seeking.is_none() && self.session.is_adrift() {
            self.start_seek(self.shown_frame());
        }
        self.seek_until(None);
    }

    fn seek_until(&mut self, deadline: Option<Instant>) {
        let Some(seek) = &self.seeking else {
            return;
        };
        let is_time_up = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if self.session.seek_until(seek.to, is_time_up, drop) {
            self.seeking = None;
        }
        self.look();
        self.hear_scripts();
    }

    /// Stays on the frame that the seek has reached.
    pub fn cancel_seek(&mut self) {
        self.seeking = None;
    }

    /// The frame that a seek is going to, and how much of the way it has come.
    pub fn seeking(&self) -> Option<(u64, f32)> {
        let seek = self.seeking.as_ref()?;
        let done = self.session.frame().saturating_sub(seek.from) as f32;
        Some((seek.to, done / seek.to.saturating_sub(seek.from).max(1) as f32))
    }

    /// Pauses on the picture that shows the tests of `frame`, and chooses what was hit in it.
    pub fn show_tests_of(&mut self, frame: u64) {
        self.paused = true;
        let mut pictures = frame..frame + PICTURE_DELAY;
        let is_found = pictures.any(|picture| {
            self.seek(picture);
            self.session
                .host()
                .recorder
                .scene
                .tests
                .iter()
                .any(|test| test.frame == frame)
        });
        if !is_found {
            self.seek(frame + 1);
        }
        let host = self.session.host();
        let hits = host.recorder.scene.tests.iter().filter(|test| test.hit);
        if let Some(gravest) = hits.min_by_key(|test| host.effects.of(test)) {
            self.microscope.chosen = Some(gravest.a.object.clone());
        }
    }

    /// The frame whose tests the picture shows.
    pub fn tested_frame(&self) -> u64 {
        let shown = self.session.host().recorder.scene.tests.first().map(|test| test.frame);
        shown.unwrap_or(self.shown_frame().saturating_sub(1))
    }

    fn show_pair(&mut self, found: Option<(u64, Pair)>, what: &str) -> Result<()> {
        let Some((frame, pair)) = found else {
            match self.catching_up() {
                Some(_) => bail!("there is no {what} in the frames read so far; try again in a moment"),
                None if !self.session.records_tests() => bail!("no hitboxes are known, and so no {what}"),
                None => bail!("there is no {what}"),
            }
        };
        self.show_tests_of(frame);
        let [object, _] = pair.objects;
        self.microscope.chosen = Some(object);
        Ok(())
    }

    /// Goes to the last frame before this one with a hit that the filters heed.
    pub fn show_last_hit(&mut self) -> Result<()> {
        let heeds = |pair: &Pair| self.microscope.heeds(&self.session.host(), pair);
        let found = self
            .timeline
            .last_wanted_hit_before(self.shown_frame().saturating_sub(1), heeds);
        self.show_pair(found, "earlier hit")
    }

    /// Goes to where the next or the previous hit or near miss begins.
    pub fn show_incident(&mut self, incident: Incident, is_forward: bool) -> Result<()> {
        let heeds = |pair: &Pair| self.microscope.heeds(&self.session.host(), pair);
        let here = self.tested_frame();
        let found = match is_forward {
            true => self.timeline.find(incident, here + 1..self.session.played(), heeds),
            false => self.timeline.find(incident, (0..here).rev(), heeds),
        };
        let when = if is_forward { "later" } else { "earlier" };
        let what = if incident == Incident::Hit { "hit" } else { "near miss" };
        self.show_pair(found, &format!("{when} {what}"))
    }
}
