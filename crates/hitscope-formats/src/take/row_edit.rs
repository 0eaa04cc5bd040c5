//! What the input editor does to a take.

use std::ops::Range;

use hitscope_core::Buttons;

use super::{MOST_FRAMES, Marker, MovieFrame, Take};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RowEdit {
    /// `continues` is for a stroke that is still being drawn, which is undone as one.
    Paint {
        rows: Range<u64>,
        pad: usize,
        buttons: Buttons,
        is_down: bool,
        continues: bool,
    },
    /// Sets the console's own buttons.
    Restart {
        at: u64,
        reset: bool,
        power: bool,
    },
    Insert {
        at: u64,
        rows: Vec<MovieFrame>,
    },
    /// Puts these in place of the rows that are there.
    Replace {
        at: u64,
        rows: Vec<MovieFrame>,
    },
    Delete(Range<u64>),
    SetMarker(Marker),
    RemoveMarker(u64),
}

impl RowEdit {
    /// What undo calls it.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Paint { .. } | Self::Restart { .. } => "painting",
            Self::Insert { .. } => "inserting rows",
            Self::Replace { .. } => "replacing rows",
            Self::Delete(_) => "deleting rows",
            Self::SetMarker(_) | Self::RemoveMarker(_) => "a marker",
        }
    }

    pub fn first_row(&self) -> Option<u64> {
        match self {
            Self::Paint { rows, .. } | Self::Delete(rows) => Some(rows.start),
            Self::Insert { at, .. } | Self::Replace { at, .. } | Self::Restart { at, .. } => Some(*at),
            Self::SetMarker(_) | Self::RemoveMarker(_) => None,
        }
    }

    pub fn apply(self, take: &mut Take) {
        match self {
            Self::Paint {
                rows,
                pad,
                buttons,
                is_down,
                ..
            } => {
                for frame in rows.start..rows.end.min(MOST_FRAMES as u64) {
                    take.row_mut(frame).input.pads[pad].set(buttons, is_down);
                }
            }
            Self::Restart { at, reset, power } => {
                let row = take.row_mut(at);
                row.reset = reset;
                row.power = power;
            }
            Self::Insert { at, rows } => take.insert_rows(at, &rows),
            Self::Replace { at, rows } => {
                for (frame, row) in (at..).zip(rows) {
                    *take.row_mut(frame) = row;
                }
            }
            Self::Delete(rows) => take.delete_rows(rows),
            Self::SetMarker(_) | Self::RemoveMarker(_) => self.apply_to_markers(&mut take.markers),
        }
    }

    /// Only an edit of a marker does anything here.
    pub fn apply_to_markers(&self, markers: &mut Vec<Marker>) {
        match self {
            Self::SetMarker(marker) => {
                markers.retain(|known| known.frame != marker.frame);
                markers.push(marker.clone());
                markers.sort_by_key(|marker| marker.frame);
            }
            Self::RemoveMarker(frame) => markers.retain(|marker| marker.frame != *frame),
            _ => {}
        }
    }
}
