//! What decided an attempt. Its last presses are moved one at a time, to see which timings would have got through.

use std::ops::{Range, RangeInclusive};

use anyhow::{Result, ensure};
use hitscope_analysis::Situation;
use hitscope_core::Buttons;
use hitscope_formats::MovieFrame;
use hitscope_infer::{Trial, has_control};
use hitscope_lua::{Replay, Session};
use hitscope_session::{Checkpoint, Progress};
use serde::{Deserialize, Serialize};

use super::{Attempt, Drill, Ending, Run};
use crate::{know, why};

/// A timing that works is looked for up to this many frames each way. A window that has an edge so near is followed to
/// its other edge, up to `FURTHEST`.
const REACH: i64 = 24;
const FURTHEST: i64 = 120;
/// A press that was never made is tried on each of this many frames before the failure, and held for `USUAL_HOLD`.
const MISSING_REACH: i64 = 48;
const USUAL_HOLD: i64 = 20;
const MOST_PRESSES: usize = 4;
/// A failure is avoided if the player is alive, and this many pixels further, this many frames after it.
const FRAMES_AFTER_FAILURE: usize = 50;
const LEAST_GAIN: i32 = 8;
/// A harm has shown this many frames after the frame that decided it.
const FRAMES_TO_SHOW: u64 = 10;
const DIRECTIONS: Buttons = Buttons::LEFT
    .union(Buttons::RIGHT)
    .union(Buttons::UP)
    .union(Buttons::DOWN);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether its presses could be tried at other times.
    pub was_rehearsed: bool,
    /// The least move that avoids the harm.
    pub pixels: Option<i32>,
    pub timing: Option<Timing>,
}

/// When a press was made, and when it works. Frames count from the attempt's start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub button: String,
    pub is_release: bool,
    /// `None` if it was not made at all.
    pub frame: Option<i64>,
    pub window: RangeInclusive<i64>,
    /// The window may go on beyond the frames that were tried.
    pub is_open: bool,
}

fn frames(count: i64) -> String {
    format!("{count} frame{}", if count == 1 { "" } else { "s" })
}

impl Timing {
    pub fn width(&self) -> i64 {
        self.window.end().saturating_sub(*self.window.start()).saturating_add(1)
    }

    /// The frames by which it came after the window, or before it if negative.
    pub fn miss(&self) -> Option<i64> {
        let frame = self.frame?;
        Some(frame.saturating_sub(frame.max(*self.window.start()).min(*self.window.end())))
    }

    /// The same from the window's middle.
    pub fn offset(&self) -> Option<f32> {
        Some(self.frame? as f32 - (*self.window.start() as f32 + *self.window.end() as f32) / 2.0)
    }

    pub fn text(&self) -> String {
        let subject = match self.is_release {
            true => format!("Letting go of {}", self.button),
            false => self.button.clone(),
        };
        let how = match self.miss() {
            None => "was not pressed in time".to_owned(),
            Some(0) => "was in time".to_owned(),
            Some(late @ 1..) => format!("was {} late", frames(late)),
            Some(early) => format!("was {} early", frames(early.saturating_neg())),
        };
        let at_least = if self.is_open { "at least " } else { "" };
        format!("{subject} {how}; the window is {at_least}{}", frames(self.width()))
    }
}

/// One way to change an attempt's input.
struct Variation {
    button: Buttons,
    /// The frames in which the button is held.
    held: Range<i64>,
    /// Only the end of the press moves.
    is_release: bool,
    was_made: bool,
    shifts: RangeInclusive<i64>,
}

impl Variation {
    fn own_frame(&self) -> i64 {
        if self.is_release {
            self.held.end
        } else {
            self.held.start
        }
    }

    fn apply(&self, shift: i64, frame: i64, pad: &mut Buttons) {
        if self.was_made && self.held.contains(&frame) {
            pad.remove(self.button);
        }
        let start = self.held.start + if self.is_release { 0 } else { shift };
        if (start..self.held.end + shift).contains(&frame) {
            pad.insert(self.button);
        }
    }
}

/// The last presses of an input, those of A and B first, and then a press of A that was not made.
fn variations(input: &[MovieFrame], has_failed: bool) -> Vec<Variation> {
    let end = input.len() as i64;
    let mut all = Vec::new();
    for button in (DIRECTIONS | Buttons::A | Buttons::B).iter() {
        let is_held = |frame: &MovieFrame| frame.input.pads[0].contains(button);
        let mut start = 0;
        for run in input.chunk_by(|one, next| is_held(one) == is_held(next)) {
            let mut held = start..start + run.len() as i64;
            start = held.end;
            if !is_held(&run[0]) {
                continue;
            }
            let was_released = held.end < end;
            if !was_released {
                // The attempt has cut it short.
                held.end = if DIRECTIONS.contains(button) {
                    i64::from(i32::MAX)
                } else {
                    end.max(held.start + USUAL_HOLD)
                };
            }
            let variation = |is_release: bool, earliest: i64| Variation {
                button,
                held: held.clone(),
                is_release,
                was_made: true,
                shifts: earliest.max(-FURTHEST)..=FURTHEST,
            };
            all.extend((held.start > 0).then(|| variation(false, -held.start)));
            all.extend(was_released.then(|| variation(true, held.start + 1 - held.end)));
        }
    }
    all.sort_by_key(|it| (it.is_release, DIRECTIONS.contains(it.button), -it.own_frame()));
    all.truncate(MOST_PRESSES);
    if has_failed {
        all.push(Variation {
            button: Buttons::A,
            held: end..end + USUAL_HOLD,
            is_release: false,
            was_made: false,
            shifts: -MISSING_REACH.min(end)..=0,
        });
    }
    all
}

/// Plays an attempt again with variations.
struct Rehearsal<'a> {
    drill: &'a Drill,
    /// Up to the failure, or to the goal.
    input: &'a [MovieFrame],
    session: Session,
    start: Checkpoint,
    /// How far the player had come when it failed.
    failed_at: Option<i32>,
}

impl Rehearsal<'_> {
    /// After its input has ended the player goes on the same way.
    fn input_at(&self, frame: usize) -> MovieFrame {
        let mut step = self.input.get(frame).or(self.input.last()).copied().unwrap_or_default();
        if frame >= self.input.len() {
            step.input.pads[0] &= DIRECTIONS | Buttons::B;
        }
        step
    }

    fn play(&mut self, frames: usize, change: impl Fn(i64, &mut Buttons)) -> (Run, Option<Ending>) {
        self.session.go_back(&self.start);
        let mut run = Run::begin(self.drill, &self.session);
        for frame in 0..frames {
            let mut step = self.input_at(frame);
            change(frame as i64, &mut step.input.pads[0]);
            self.session.run_frame(step);
            if let Some(ending) = run.see_frame(self.drill, &self.session, step) {
                return (run, Some(ending));
            }
        }
        (run, None)
    }

    fn gets_through(&mut self, variation: &Variation, shift: i64) -> bool {
        let frames = self.input.len() + FRAMES_AFTER_FAILURE;
        let (run, ending) = self.play(frames, |frame, pad| variation.apply(shift, frame, pad));
        let is_further = self
            .failed_at
            .is_some_and(|at| run.progress(self.drill) >= at + LEAST_GAIN);
        let is_through = ending.map_or(is_further, |ending| ending == Ending::Arrived);
        let state = self.session.snapshot();
        is_through && has_control(&mut Trial::from_state(&self.session.game().rom, &state))
    }

    /// The run of timings that work which is nearest to the attempt's own.
    fn timing_of(&mut self, variation: &Variation, progress: &Progress) -> Result<Option<Timing>> {
        let reach = if variation.was_made { REACH } else { MISSING_REACH };
        let mut shifts: Vec<i64> = variation.shifts.clone().filter(|shift| shift.abs() <= reach).collect();
        shifts.sort_by_key(|shift| shift.abs());
        let mut works = |shift: i64| {
            progress.advance(0)?;
            anyhow::Ok(variation.shifts.contains(&shift) && self.gets_through(variation, shift))
        };
        for nearest in shifts {
            if !works(nearest)? {
                continue;
            }
            let mut edge_from = |mut shift: i64, step: i64, limit: i64| {
                while shift * step < limit && works(shift + step)? {
                    shift += step;
                }
                anyhow::Ok(shift)
            };
            let mut first = edge_from(nearest, -1, reach)?;
            let mut last = edge_from(nearest, 1, reach)?;
            let has_no_edge = first == -reach && last == reach;
            if !has_no_edge {
                first = edge_from(first, -1, FURTHEST)?;
                last = edge_from(last, 1, FURTHEST)?;
            }
            if !variation.was_made && (first..=last) == variation.shifts {
                // It works at any time, so it was not what the attempt lacked.
                return Ok(None);
            }
            let own = variation.own_frame();
            let name = variation.button.iter_names().next().map_or("", |(name, _)| name);
            return Ok(Some(Timing {
                button: name[..1].to_owned() + &name[1..].to_lowercase(),
                is_release: variation.is_release,
                frame: variation.was_made.then_some(own),
                window: own + first..=own + last,
                is_open: has_no_edge || first == *variation.shifts.start() || last == *variation.shifts.end(),
            }));
        }
        Ok(None)
    }
}

/// Gives an attempt its verdict. One that met a harm which had no known sign then counts as hurt, and the drill learns the
/// sign. `replay` gives the game and its scripts.
pub fn judge(drill: &mut Drill, attempt: &mut Attempt, replay: &Replay, progress: &Progress) -> Result<()> {
    ensure!(!attempt.input.is_empty(), "the attempt has no frames");
    let mut situation = Situation {
        replay: replay.with_take(drill.take_of(attempt)?),
        state: None,
        frame: drill.start.frame + attempt.input.len() as u64,
    };
    let end = situation.frame;
    if attempt.ending == Ending::Hurt {
        situation.frame += FRAMES_TO_SHOW;
    }
    know::add(&mut situation.replay, &drill.profile);
    let harm = why::last_harm_if_any(&mut situation, progress)?;
    let harm = harm.filter(|harm| (drill.start.frame..end).contains(&harm.frame));
    if let Some(harm) = &harm {
        attempt.ending = Ending::Hurt;
        attempt.input.truncate((harm.frame + 1 - drill.start.frame) as usize);
        drill.profile.harms = situation
            .replay
            .profile
            .iter()
            .flat_map(|it| it.harms.clone())
            .collect();
    }

    situation.state = Some(drill.start.clone());
    let mut session = situation.session(0, progress)?;
    session.leave_take(false);
    let mut rehearsal = Rehearsal {
        drill,
        input: &attempt.input,
        start: session.checkpoint(),
        session,
        failed_at: None,
    };
    let has_failed = attempt.ending != Ending::Arrived;
    let (as_played, _) = rehearsal.play(attempt.input.len(), |_, _| {});
    rehearsal.failed_at = has_failed.then(|| as_played.progress(drill));

    let variations = variations(&attempt.input, has_failed);
    progress.add_work(variations.len() as u64);
    let mut timings = Vec::new();
    for variation in &variations {
        progress.tick()?;
        timings.extend(rehearsal.timing_of(variation, progress)?);
    }
    attempt.verdict = Some(Verdict {
        was_rehearsed: true,
        pixels: harm.and_then(|harm| harm.pixels()),
        timing: deciding(timings, has_failed),
    });
    Ok(())
}

/// Of a failure, the smallest correction. Of a success, the tightest press.
fn deciding(timings: Vec<Timing>, has_failed: bool) -> Option<Timing> {
    if !has_failed {
        return timings.into_iter().filter(|it| !it.is_open).min_by_key(Timing::width);
    }
    // An attempt that was given up on its way may work as it is.
    let corrections = timings.into_iter().filter(|timing| timing.miss() != Some(0));
    corrections.min_by_key(|timing| timing.miss().map_or(i64::MAX, i64::abs))
}
