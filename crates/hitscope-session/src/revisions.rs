//! Undo and redo for a take. A step holds only what differs, so there is no limit to their number.

use hitscope_formats::{Edit, Marker, MovieFrame, Start, Take};

/// What to put between an unchanged beginning and end of a list.
struct Splice<T> {
    same_at_start: usize,
    same_at_end: usize,
    middle: Vec<T>,
}

impl<T: Clone + PartialEq> Splice<T> {
    fn between(from: &[T], to: &[T]) -> Self {
        let same_at_start = from.iter().zip(to).take_while(|(one, other)| one == other).count();
        let from_end = from[same_at_start..].iter().rev();
        let to_end = to[same_at_start..].iter().rev();
        let same_at_end = from_end.zip(to_end).take_while(|(one, other)| one == other).count();
        let middle = to[same_at_start..to.len() - same_at_end].to_vec();
        Self {
            same_at_start,
            same_at_end,
            middle,
        }
    }

    fn apply(self, list: &mut Vec<T>) {
        list.splice(self.same_at_start..list.len() - self.same_at_end, self.middle);
    }
}

/// Turns one take into another.
struct Step {
    label: &'static str,
    start: Start,
    frames: Splice<MovieFrame>,
    edits: Splice<Edit>,
    markers: Splice<Marker>,
}

impl Step {
    fn between(label: &'static str, from: &Take, to: &Take) -> Self {
        Self {
            label,
            start: to.start.clone(),
            frames: Splice::between(&from.frames, &to.frames),
            edits: Splice::between(&from.edits, &to.edits),
            markers: Splice::between(&from.markers, &to.markers),
        }
    }

    /// Returns the step that takes it back.
    fn apply(self, take: &mut Take) -> Self {
        let before = take.clone();
        take.start = self.start;
        self.frames.apply(&mut take.frames);
        self.edits.apply(&mut take.edits);
        self.markers.apply(&mut take.markers);
        Self::between(self.label, take, &before)
    }
}

#[derive(Default)]
pub(crate) struct Revisions {
    /// The take at the end of the last step. What has been recorded since is a step yet to be made.
    settled: Take,
    undo: Vec<Step>,
    redo: Vec<Step>,
}

impl Revisions {
    pub fn new(take: &Take) -> Self {
        Self {
            settled: take.clone(),
            ..Self::default()
        }
    }

    /// Makes a step of all that has changed since the last.
    pub fn settle(&mut self, label: &'static str, take: &Take) {
        if self.settled != *take {
            self.undo.push(Step::between(label, take, &self.settled));
            self.redo.clear();
            self.settled.clone_from(take);
        }
    }

    /// Adds what has changed to the last step, if that has the same label.
    pub fn extend(&mut self, label: &'static str, take: &Take) {
        if let Some(last) = self.undo.pop_if(|last| last.label == label) {
            last.apply(&mut self.settled);
        }
        self.settle(label, take);
    }

    /// Returns the step's label, and the take as it was before it.
    pub fn undo(&mut self) -> Option<(&'static str, &Take)> {
        let back = self.undo.pop()?.apply(&mut self.settled);
        let label = back.label;
        self.redo.push(back);
        Some((label, &self.settled))
    }

    pub fn redo(&mut self) -> Option<(&'static str, &Take)> {
        let back = self.redo.pop()?.apply(&mut self.settled);
        let label = back.label;
        self.undo.push(back);
        Some((label, &self.settled))
    }
}
