//! Changing a take's rows, which are its frames. Edits and markers move with the input.

use std::ops::Range;

use super::{MovieFrame, Take};

impl Take {
    /// The row of `frame`. Blank rows are added up to it.
    pub fn row_mut(&mut self, frame: u64) -> &mut MovieFrame {
        self.pad_to(frame + 1);
        &mut self.frames[frame as usize]
    }

    pub fn pad_to(&mut self, end: u64) {
        if self.end() < end {
            self.frames.resize(end as usize, MovieFrame::default());
        }
    }

    /// Drops the input and the edits of `frame` and all later ones.
    pub fn cut_from(&mut self, frame: u64) {
        self.frames.truncate(frame as usize);
        self.edits.truncate(self.first_edit_from(frame));
    }

    pub fn insert_rows(&mut self, at: u64, rows: &[MovieFrame]) {
        self.pad_to(at);
        self.frames.splice(at as usize..at as usize, rows.iter().copied());
        self.renumber(|frame| if frame >= at { frame + rows.len() as u64 } else { frame });
    }

    pub fn delete_rows(&mut self, rows: Range<u64>) {
        let end = rows.end.min(self.end());
        let start = rows.start.min(end);
        self.frames.drain(start as usize..end as usize);
        self.edits.retain(|edit| !(start..end).contains(&edit.frame));
        self.renumber(|frame| {
            if frame >= end {
                frame - (end - start)
            } else {
                frame.min(start)
            }
        });
    }

    /// A loaded state carries its frame number with it, so it cannot move to another row.
    fn renumber(&mut self, moved: impl Fn(u64) -> u64) {
        for edit in &mut self.edits {
            if !matches!(edit.change, super::Change::State(_)) {
                edit.frame = moved(edit.frame);
            }
        }
        self.edits.sort_by_key(|edit| edit.frame);
        for marker in self.markers.iter_mut().filter(|marker| !marker.fixed) {
            marker.frame = moved(marker.frame);
        }
    }
}
