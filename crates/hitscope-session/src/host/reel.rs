//! The take as it runs through the console: where in it the console is, and what is written to it.

use hitscope_core::Console;
use hitscope_formats::{Change, Edit, MOST_FRAMES, Moment, MovieFrame, Take};

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Before,
    During,
    After,
}

/// The first frame whose facts are out of date, and the first whose checkpoint is.
#[derive(Clone, Copy)]
pub(crate) struct Stale {
    pub facts: u64,
    pub checkpoints: u64,
}

#[derive(Default)]
pub(crate) struct Reel {
    pub take: Take,
    /// Earlier frames have been played as the take now has them. They repeat exactly, whatever scripts try.
    pub played: u64,
    /// Whether new input and changes are written to the take.
    pub is_recording: bool,
    /// Something has reached the console that was not written to the take.
    pub has_strayed: bool,
    /// Changes now come from the user, and not from a script's own hooks.
    pub is_by_hand: bool,
    /// Until the session has dropped what is out of date.
    pub stale: Option<Stale>,
    /// A script has tried to change a frame that was played.
    pub has_refused: bool,
    /// Goes up whenever the take changes.
    pub revision: u64,
    /// The index of the next edit to make.
    pub next_edit: usize,
    /// The frame that `phase` is of. The console's own number is already the next when a picture is complete.
    frame: u64,
    phase: Phase,
}

impl Reel {
    pub fn new(take: Take) -> Self {
        let mut reel = Self {
            take,
            ..Self::default()
        };
        reel.go_to(reel.take.start.frame(), 0);
        reel
    }

    /// The console has been put at the start of `frame`.
    pub fn go_to(&mut self, frame: u64, next_edit: usize) {
        self.next_edit = next_edit.min(self.take.edits.len());
        let has_begun = self.take.edits[..self.next_edit]
            .last()
            .is_some_and(|edit| edit.frame >= frame);
        if frame <= self.take.start.frame() || has_begun {
            self.frame = frame;
            self.phase = Phase::Before;
        } else {
            self.frame = frame - 1;
            self.phase = Phase::After;
        }
    }

    pub fn begin_frame(&mut self, frame: u64) {
        self.frame = frame;
        self.phase = Phase::Before;
    }

    pub fn enter_frame(&mut self) {
        self.phase = Phase::During;
    }

    pub fn leave_frame(&mut self) {
        self.phase = Phase::After;
    }

    /// Call when the last handler of the frame has run.
    pub fn finish_frame(&mut self) {
        if self.is_recording && self.phase == Phase::After {
            self.played = self.played.max(self.frame + 1);
        }
    }

    pub fn moment(&self, console: &Console) -> Moment {
        match self.phase {
            Phase::Before => Moment::Before,
            Phase::During => Moment::During(console.cycle()),
            Phase::After => Moment::After,
        }
    }

    pub fn frame(&self) -> u64 {
        self.frame
    }

    pub fn is_replaying(&self) -> bool {
        self.frame < self.played
    }

    pub fn is_closed_to_change(&mut self) -> bool {
        let is_closed = self.is_replaying() && !self.is_by_hand;
        self.has_refused |= is_closed;
        is_closed
    }

    /// The cycle at which the run must stop for an edit, if this frame has one left.
    pub fn next_edit_cycle(&self) -> Option<u64> {
        match self.take.edits.get(self.next_edit) {
            Some(&Edit {
                frame,
                moment: Moment::During(cycle),
                ..
            }) if frame == self.frame => Some(cycle),
            _ => None,
        }
    }

    pub fn take_due_edit(&mut self, console: &Console) -> Option<Edit> {
        let edit = self.take.edits.get(self.next_edit)?;
        if (edit.frame, edit.moment) > (self.frame, self.moment(console)) {
            return None;
        }
        self.next_edit += 1;
        Some(edit.clone())
    }

    /// Whether a script is making the very change that the take has next, which then counts as made.
    pub fn take_edit_if_next(&mut self, change: &Change, console: &Console) -> bool {
        let now = (self.frame, self.moment(console));
        let is_it = |edit: &Edit| (edit.frame, edit.moment) == now && edit.change == *change;
        let is_next = self.take.edits.get(self.next_edit).is_some_and(is_it);
        self.next_edit += usize::from(is_next);
        is_next
    }

    pub fn note_input(&mut self, input: MovieFrame) {
        let is_known = self.frame < self.take.end();
        if self.is_recording && self.frame < MOST_FRAMES as u64 {
            if !is_known || self.take.input(self.frame) != input {
                *self.take.row_mut(self.frame) = input;
                self.revision += 1;
            }
        } else {
            self.has_strayed |= self.take.input(self.frame) != input;
        }
    }

    pub fn note_change(&mut self, change: Change, console: &Console) {
        if !self.is_recording {
            self.has_strayed = true;
            return;
        }
        let edit = Edit {
            frame: self.frame,
            moment: self.moment(console),
            change,
            by_script: !self.is_by_hand,
        };
        self.take.edits.insert(self.next_edit, edit);
        self.next_edit += 1;
        self.revision += 1;
        if self.is_by_hand {
            self.drop_later_script_edits();
            match self.phase {
                Phase::After => self.mark_stale(self.frame + 1),
                _ => self.mark_stale(self.frame),
            }
        }
    }

    /// The console has just loaded `state`. The take goes on from that frame with the state as its first edit.
    pub fn note_jump(&mut self, state: Change, console: &Console) {
        self.frame = console.frame();
        if self.phase == Phase::After {
            self.phase = Phase::Before;
        }
        self.next_edit = self.take.first_edit_from(self.frame);
        if !self.is_recording {
            self.has_strayed = true;
            return;
        }
        if self.frame < self.take.start.frame() {
            // Nothing is known of the play before this state either.
            if let (Some(start), Change::State(bytes)) = (&mut self.take.start.state, &state) {
                start.frame = self.frame;
                start.console = bytes.clone();
            }
        }
        let replaced = self.next_edit..self.take.first_edit_from(self.frame + 1);
        let edit = Edit {
            frame: self.frame,
            moment: Moment::Before,
            change: state,
            by_script: !self.is_by_hand,
        };
        self.take.edits.splice(replaced, [edit]);
        self.next_edit += 1;
        self.take.pad_to(self.frame);
        if self.phase == Phase::During {
            *self.take.row_mut(self.frame) = MovieFrame {
                input: console.input(),
                ..MovieFrame::default()
            };
        }
        self.revision += 1;
        self.drop_later_script_edits();
        self.mark_stale(self.frame);
    }

    pub fn drop_later_script_edits(&mut self) {
        let later = self.take.edits.split_off(self.next_edit);
        self.take.edits.extend(later.into_iter().filter(|edit| !edit.by_script));
    }

    /// `frame` and all after it may now play differently.
    pub fn mark_stale(&mut self, frame: u64) {
        self.widen_stale(Stale {
            facts: frame,
            checkpoints: frame,
        });
    }

    /// The same, but the console is as it was when `frame` begins.
    pub fn mark_input_stale(&mut self, frame: u64) {
        self.widen_stale(Stale {
            facts: frame,
            checkpoints: frame + 1,
        });
    }

    fn widen_stale(&mut self, more: Stale) {
        self.played = self.played.min(more.facts);
        let stale = self.stale.get_or_insert(more);
        stale.facts = stale.facts.min(more.facts);
        stale.checkpoints = stale.checkpoints.min(more.checkpoints);
    }
}
