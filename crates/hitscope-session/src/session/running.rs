//! Running a session's frames.

use hitscope_collide::{Effect, Test};
use hitscope_core::{Mnemonic, Stop};
use hitscope_formats::MovieFrame;

use super::Session;
use crate::{Event, FrameRecord, Observer, Severity, fit};

pub enum Outcome {
    /// A frame ended. The record is of the frame before it, whose verdicts are all in.
    Frame(Option<FrameRecord>),
    Stopped,
}

impl<O: Observer> Session<O> {
    /// Runs to the end of a frame. `live` is the input if the take has none for it.
    pub fn run_frame(&mut self, live: MovieFrame) -> Option<FrameRecord> {
        match self.run_until(live, false, |_, _| false) {
            Outcome::Frame(record) => record,
            Outcome::Stopped => None,
        }
    }

    /// Runs until the frame ends or `stops` says so; with `stepping` it is asked after each instruction.
    pub fn run_until(
        &mut self,
        live: MovieFrame,
        stepping: bool,
        mut stops: impl FnMut(&Self, Stop) -> bool,
    ) -> Outcome {
        if self.is_adrift {
            self.return_to_take();
        }
        if !self.in_frame {
            self.begin_frame(live);
            self.in_frame = true;
        }
        loop {
            // An edit within the frame has to be met to the instruction.
            let awaits_edit = self.host().reel.next_edit_cycle().is_some();
            if awaits_edit && !self.host().console.is_at_watch() {
                self.runner.host_mut().apply_due_edits();
            }
            let stop = self.runner.run(stepping || awaits_edit);
            let is_asked = stepping || !stop.is_empty();
            let stopped = is_asked && stops(self, stop);
            if stop.contains(Stop::FRAME) {
                return Outcome::Frame(self.end_frame());
            }
            if stopped {
                return Outcome::Stopped;
            }
        }
    }

    fn begin_frame(&mut self, live: MovieFrame) {
        self.serve_movie_request();
        self.drop_what_is_stale();
        self.remember_if_due();
        let frame = self.frame();
        self.runner.host_mut().reel.begin_frame(frame);
        self.runner.begin_frame();
        self.serve_movie_request();

        let mut guard = self.runner.host_mut();
        let host = &mut *guard;
        host.apply_due_edits();
        // A script may just have loaded a state, so the frame's number is read again.
        let known = host.reel.take.frames.get(host.console.frame() as usize);
        let mut step = known.copied().unwrap_or(live);
        let forced = host.with_forced(step.input);
        if forced != step.input && !host.reel.is_closed_to_change() {
            step.input = forced;
        }
        host.reel.note_input(step);
        step.apply(&mut host.console);
        host.knowledge.harm.begin_frame(&host.console);
        host.reel.enter_frame();
        drop(guard);
        if step.restarts() {
            self.runner.observer.notify(Event::Reset);
        }
    }

    fn end_frame(&mut self) -> Option<FrameRecord> {
        self.in_frame = false;
        let mut host = self.runner.host_mut();
        host.apply_due_edits();
        host.reel.leave_frame();
        let frame = host.console.frame().saturating_sub(1);
        drop(host);

        let record = self.runner.end_frame();

        let mut host = self.runner.host_mut();
        host.apply_due_edits();
        host.reel.finish_frame();
        if self.measures_sprites {
            fit::measure(&mut host);
        }
        let has_refused = std::mem::take(&mut host.reel.has_refused);
        drop(host);
        self.report_jam();
        if has_refused && self.destination.is_none() {
            let text = "a script cannot press buttons or change memory in frames that were played; take over to let it";
            self.say(Severity::Warning, text.into());
        }
        self.drop_what_is_stale();
        if let Some(record) = &record {
            self.check_verdicts(record);
        }
        if self.history.is_some() && self.frame() == frame + 1 {
            if let Some(record) = &record {
                self.timeline.record(&record.note, &record.tests);
            }
            let last = self.last_record();
            self.timeline.record(&last.note, &last.tests);
        }
        record
    }

    /// Says once that the CPU has met an instruction that stops it for good.
    fn report_jam(&mut self) {
        let host = self.host();
        let pc = host.console.registers().pc;
        let is_jammed = host.console.instruction_at(pc).mnemonic == Mnemonic::Jam;
        let missing_call = host.console.missing_bios_call();
        drop(host);
        let was_jammed = std::mem::replace(&mut self.is_jammed, is_jammed);
        if !is_jammed || was_jammed {
            return;
        }
        if let Some(call) = missing_call {
            let advice = "put the Disk System's own BIOS beside the game, as disksys.rom";
            let text = format!("the game calls {call}, which hitscope's BIOS lacks; {advice}");
            return self.say(Severity::Error, text);
        }
        let frame = self.frame().saturating_sub(1);
        let text =
            format!("the CPU jammed at ${pc:04X} in frame {frame}: the game has crashed, and only a reset helps");
        self.say(Severity::Warning, text);
    }

    fn check_verdicts(&mut self, record: &FrameRecord) {
        for test in record.tests.iter().filter(|test| test.disagrees()) {
            if self.disagreeing.insert(test.routine.clone()) {
                self.say(Severity::Warning, describe_disagreement(test));
            }
        }
    }

    /// The tests of the frame that has just ended.
    pub fn last_tests(&self) -> Vec<Test> {
        self.runner.last_tests()
    }

    /// The frame that has just ended. A routine that straddles its end has not yet given its verdict.
    pub fn last_record(&self) -> FrameRecord {
        FrameRecord {
            tests: self.last_tests(),
            note: self.host().recorder.note().cloned().unwrap_or_default(),
        }
    }

    /// Whether a harm to the player would be noticed: by a sign, or by a hit that is known to hurt.
    pub fn knows_harm(&self) -> bool {
        self.host().knows_harm()
    }

    /// Whether the player was hurt in the frame that has just ended.
    pub fn was_hurt(&self) -> bool {
        let host = self.host();
        let mut tests = host.recorder.tests_of(host.console.frame().saturating_sub(1));
        let has_shown = host.recorder.note().is_some_and(|note| note.hurt);
        has_shown || tests.any(|test| test.hit && host.effects.of(test) == Effect::Hurts)
    }

    /// Ends the run: returns the last frame's record, and lets scripts say their last words.
    pub fn finish(&mut self) -> Option<FrameRecord> {
        self.runner.observer.finish();
        let record = self.runner.host_mut().recorder.settle();
        if let Some(record) = &record {
            self.check_verdicts(record);
        }
        self.runner.host_mut().count_up_warnings();
        record
    }
}

fn describe_disagreement(test: &Test) -> String {
    let (said, shapes) = if test.hit {
        ("a hit", "are apart")
    } else {
        ("no hit", "overlap")
    };
    format!(
        "{}: the script's shapes disagree with the game: in frame {} it found {said}, but the {} and the {} {shapes}",
        test.routine, test.frame, test.a.geometry, test.b.geometry
    )
}
