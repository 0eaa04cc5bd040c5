//! The selected rows and button, and what can be done with them.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use hitscope_analysis::trials::{Dimension, Press, Question, Trials, Variation, WIDEST_WINDOW_REACH};
use hitscope_core::Buttons;
use hitscope_runtime::capture::Look;
use hitscope_runtime::player::{Player, RowEdit};
use hitscope_runtime::{Marker, MovieFrame, Take};

use crate::command::Command;
use crate::panels::outcome::situation_at;
use crate::studies::Request;

/// At first a press is moved by up to this many frames each way.
const WINDOW_REACH: u64 = 12;
/// Its outcome is judged this many frames after it ends.
const AFTERMATH_FRAMES: u64 = 60;
/// The buttons of a pad, from the left, as in an FM2.
pub const LETTERS: [&str; 8] = ["R", "L", "D", "U", "T", "S", "B", "A"];

/// One button of one pad, counted from the left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Column(pub usize);

impl Column {
    pub fn pad(self) -> usize {
        self.0 / 8
    }

    pub fn button(self) -> Buttons {
        Buttons::from_bits_retain(0x80 >> (self.0 % 8))
    }

    pub fn letter(self) -> &'static str {
        LETTERS[self.0 % 8]
    }

    pub fn is_down(self, take: &Take, row: u64) -> bool {
        take.input(row).input.pads[self.pad()].contains(self.button())
    }

    pub fn paint(self, rows: Range<u64>, is_down: bool, continues: bool) -> Command {
        Command::Edit(RowEdit::Paint {
            rows,
            pad: self.pad(),
            buttons: self.button(),
            is_down,
            continues,
        })
    }
}

pub enum Operation {
    Flip,
    Insert,
    Delete,
    Clear,
    Copy,
    Cut,
    Paste(String),
    Show,
    Mark,
    Window,
    WindowOfTwo,
}

#[derive(Default)]
pub struct Selection {
    /// The end that moves.
    pub row: u64,
    pub column: Column,
    anchor: u64,
}

/// Rows as an FM2 has them: the console's own buttons, and then each pad.
fn parse_rows(text: &str) -> Result<Vec<MovieFrame>> {
    let mut rows = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let advice = "the clipboard holds no input; its lines look like |0|R......A|";
        let mut fields = line.strip_prefix('|').context(advice)?.split('|');
        let console: u8 = fields
            .next()
            .and_then(|field| field.trim().parse().ok())
            .context(advice)?;
        let mut row = MovieFrame {
            reset: console & 1 != 0,
            power: console & 2 != 0,
            ..MovieFrame::default()
        };
        for (pad, field) in row.input.pads.iter_mut().zip(fields) {
            ensure!(field.is_empty() || field.len() == LETTERS.len(), advice);
            for (column, letter) in field.chars().enumerate() {
                pad.set(Column(column).button(), !". ".contains(letter));
            }
        }
        rows.push(row);
    }
    ensure!(!rows.is_empty(), "no rows have been copied");
    Ok(rows)
}

impl Selection {
    pub fn rows(&self) -> Range<u64> {
        self.row.min(self.anchor)..self.row.max(self.anchor) + 1
    }

    pub fn move_to(&mut self, row: u64, extends: bool) {
        self.row = row;
        if !extends {
            self.anchor = row;
        }
    }

    pub fn move_across(&mut self, by: isize, pads: usize) {
        self.column = Column(self.column.0.saturating_add_signed(by).min(pads * 8 - 1));
    }

    pub fn as_text(&self, take: &Take) -> String {
        let mut text = String::new();
        for row in self.rows().map(|row| take.input(row)) {
            let console = u8::from(row.reset) | u8::from(row.power) << 1;
            text += &format!("|{console}|{}|\n", row.input.pads.map(Look::spell_buttons).join("|"));
        }
        text
    }

    pub fn command(&self, operation: Operation, player: &Player, question: Question) -> Result<Option<Command>> {
        let take = player.session.take();
        let rows = self.rows();
        let at = rows.start;
        let blank = || vec![MovieFrame::default(); rows.clone().count()];
        Ok(Some(match operation {
            Operation::Flip => self.column.paint(rows, !self.column.is_down(&take, self.row), false),
            Operation::Insert => Command::Edit(RowEdit::Insert { at, rows: blank() }),
            Operation::Delete | Operation::Cut => Command::Edit(RowEdit::Delete(rows)),
            Operation::Clear => Command::Edit(RowEdit::Replace { at, rows: blank() }),
            Operation::Copy => return Ok(None),
            Operation::Paste(text) => Command::Edit(RowEdit::Replace {
                at,
                rows: parse_rows(&text)?,
            }),
            Operation::Show => Command::GoTo(self.row),
            Operation::Mark => Command::Edit(match take.markers.iter().any(|marker| marker.frame == self.row) {
                true => RowEdit::RemoveMarker(self.row),
                false => RowEdit::SetMarker(Marker {
                    frame: self.row,
                    note: String::new(),
                    fixed: false,
                }),
            }),
            Operation::Window => Command::Study(self.frame_window(player, question)?),
            Operation::WindowOfTwo => Command::Study(self.window_of_two(player, question)?),
        }))
    }

    /// One sweep of the first two presses that begin in the selected rows, each moved against the other.
    fn window_of_two(&self, player: &Player, question: Question) -> Result<Request> {
        let take = player.session.take();
        let pad = self.column.pad();
        let rows = self.rows();
        let next_press = |buttons| Some((Press::next(&take, pad, buttons, rows.start)?.frames, buttons));
        let mut presses: Vec<_> = Buttons::all().iter().filter_map(next_press).collect();
        presses.retain(|(frames, _)| rows.contains(&frames.start));
        presses.sort_by_key(|(frames, _)| frames.start);
        ensure!(presses.len() >= 2, "select rows in which two different buttons go down");
        presses.truncate(2);
        let first = presses[0].0.start;
        let earliest = WINDOW_REACH.min(first.saturating_sub(player.session.reach().start)) as i64;
        let dimension = |&(_, buttons): &(_, Buttons)| Dimension {
            name: buttons.iter_names().map(|(name, _)| name).collect(),
            variation: Variation::Move(buttons),
            values: -earliest..=WINDOW_REACH as i64,
        };
        let frames = presses[1].0.start - first + 2 * AFTERMATH_FRAMES;
        let situation = situation_at(player, first, WINDOW_REACH);
        let mut trials = Trials::new(situation, frames, presses.iter().map(dimension).collect(), question);
        trials.pad = pad;
        Ok(Request::Sweep {
            sweeps: vec![trials],
            window_of: None,
        })
    }

    /// One sweep of the press's start, and one of its end.
    fn frame_window(&self, player: &Player, question: Question) -> Result<Request> {
        let pad = self.column.pad();
        let buttons = self.column.button();
        let press = Press::around(&player.session.take(), pad, buttons, self.row);
        let frames = press
            .context("select a button that is down: right-click it, or go there with the arrows")?
            .frames;
        let length = frames.end - frames.start;
        let earliest = WINDOW_REACH.min(frames.start.saturating_sub(player.session.reach().start)) as i64;
        let shortest = WINDOW_REACH.min(length - 1) as i64;
        let name: String = buttons.iter_names().map(|(name, _)| name).collect();
        let dimensions = [
            Dimension {
                name: name.clone(),
                variation: Variation::Move(buttons),
                values: -earliest..=WINDOW_REACH as i64,
            },
            Dimension {
                name: name + " end",
                variation: Variation::Release(buttons),
                values: -shortest..=WINDOW_REACH as i64,
            },
        ];
        let situation = situation_at(player, frames.start, WIDEST_WINDOW_REACH as u64);
        let mut sweeps = Vec::new();
        for dimension in dimensions {
            let mut trials = Trials::new(
                situation.clone(),
                length + AFTERMATH_FRAMES,
                vec![dimension],
                question.clone(),
            );
            trials.pad = pad;
            sweeps.push(trials);
        }
        Ok(Request::Sweep {
            sweeps,
            window_of: Some(pad),
        })
    }
}
