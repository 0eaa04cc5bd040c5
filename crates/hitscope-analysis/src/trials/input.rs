//! The input of a trial: the take's, with the variations.

use std::ops::Range;

use anyhow::{Context, Result};
use hitscope_core::Buttons;
use hitscope_formats::{MovieFrame, Take};

use super::{Trials, Variation};

/// Buttons of one pad that are held through some frames of a take.
#[derive(Clone, Debug, PartialEq)]
pub struct Press {
    pub buttons: Buttons,
    pub frames: Range<u64>,
}

impl Press {
    /// The first press that begins in `from` or later.
    pub fn next(take: &Take, pad: usize, buttons: Buttons, from: u64) -> Option<Self> {
        let is_held = |frame: u64| take.input(frame).input.pads[pad].contains(buttons);
        let start = (from..take.end()).find(|&frame| is_held(frame) && (frame == 0 || !is_held(frame - 1)))?;
        let end = (start..).find(|&frame| !is_held(frame))?;
        Some(Self {
            buttons,
            frames: start..end,
        })
    }

    /// The press that goes on in `frame`.
    pub fn around(take: &Take, pad: usize, buttons: Buttons, frame: u64) -> Option<Self> {
        let is_held = |frame: &u64| take.input(*frame).input.pads[pad].contains(buttons);
        let start = (0..=frame).rev().take_while(is_held).last()?;
        Self::next(take, pad, buttons, start)
    }
}

/// Gives each trial its input.
pub(super) struct Score<'a> {
    trials: &'a Trials,
    /// For each dimension, the press that it moves.
    presses: Vec<Option<Press>>,
    lead: u64,
}

impl<'a> Score<'a> {
    pub fn new(trials: &'a Trials) -> Result<Self> {
        let first = trials.situation.first_frame();
        let mut presses = Vec::new();
        let mut earliest = first as i64;
        for dimension in &trials.dimensions {
            let least = *dimension.values.start();
            let mut moved = None;
            match dimension.variation {
                Variation::Move(buttons) | Variation::Release(buttons) => {
                    let press = Press::next(trials.situation.replay.take(), trials.pad, buttons, first);
                    let press = press.filter(|press| press.frames.start < first.saturating_add(trials.frames));
                    let press = press.with_context(|| {
                        format!(
                            "no press of {} begins in the {} frames from frame {first}",
                            dimension.name, trials.frames
                        )
                    })?;
                    if matches!(dimension.variation, Variation::Move(_)) {
                        earliest = earliest.min((press.frames.start as i64).saturating_add(least));
                    }
                    moved = Some(press);
                }
                Variation::Press(_) => earliest = earliest.min((first as i64).saturating_add(least)),
                Variation::Shift | Variation::Ram(_) => {}
            }
            presses.push(moved);
        }
        Ok(Self {
            trials,
            presses,
            lead: earliest.abs_diff(first as i64),
        })
    }

    /// The frames before the situation at which trials must begin, for a press that comes early.
    pub fn lead(&self) -> u64 {
        self.lead
    }

    pub fn presses(&self) -> &[Option<Press>] {
        &self.presses
    }

    fn sum_of(&self, variation: Variation, values: &[i64]) -> i64 {
        let settings = self.trials.dimensions.iter().zip(values);
        settings
            .filter(|(dimension, _)| dimension.variation == variation)
            .map(|(_, value)| value)
            .sum()
    }

    pub fn input(&self, frame: u64, values: &[i64]) -> MovieFrame {
        let first = self.trials.situation.first_frame() as i64;
        let frame = frame as i64;
        // Late input leaves a gap at the start, and early input skips what was there.
        let row = if frame >= first {
            frame - self.sum_of(Variation::Shift, values)
        } else {
            frame
        };
        let is_in_gap = frame >= first && row < first;
        let mut step = if is_in_gap {
            MovieFrame::default()
        } else {
            self.trials.situation.replay.input(row as u64)
        };

        let pad = &mut step.input.pads[self.trials.pad];
        for press in self.presses.iter().flatten() {
            let start = press.frames.start as i64;
            let end = press.frames.end as i64;
            if (start..end).contains(&row) {
                pad.remove(press.buttons);
            }
            let late = self.sum_of(Variation::Move(press.buttons), values);
            let longer = self.sum_of(Variation::Release(press.buttons), values);
            if (start + late..end + late + longer).contains(&row) {
                pad.insert(press.buttons);
            }
        }
        for (dimension, &value) in self.trials.dimensions.iter().zip(values) {
            if let Variation::Press(buttons) = dimension.variation
                && (value..value + i64::from(self.trials.hold)).contains(&(frame - first))
            {
                pad.insert(buttons);
            }
        }
        step
    }
}
