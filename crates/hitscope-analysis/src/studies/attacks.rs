//! Attacks: shapes that are tested for a few frames, the same way each time.

use std::collections::BTreeMap;

use hitscope_collide::{Kind, Name, Object, Rect, Shape, Test};
use serde_json::json;

use super::{Frame, bounded, size_text};
use crate::report::{Category, Evidence, Report, listed, times};

const BUTTONS: [(u8, &str); 2] = [(1, "A"), (2, "B")];
const LONGEST_ATTACK: u64 = 40;
const LONGEST_WIND_UP: u64 = 60;
/// A pause longer than this ends an attack.
const LONGEST_PAUSE: u64 = 4;
/// One unchanging box that goes further is a projectile, whose life depends on what it meets.
const FARTHEST_SWING: i32 = 32;

/// Each size in turn, with the frames that it lasted.
type Sequence = Vec<([i32; 2], u32)>;

struct Burst {
    first: (u64, u64, Rect),
    last: (u64, Rect),
    /// For each button, the frame of the attack counting its last press as 1.
    since_press: [Option<u64>; 2],
    sequence: Sequence,
}

#[derive(Default)]
struct Pattern {
    evidence: Evidence,
    /// By button and frame after it.
    starts: BTreeMap<(usize, u64), u64>,
    length: u64,
}

#[derive(Default)]
pub(crate) struct Attacks {
    held: u8,
    pressed_at: [Option<u64>; 2],
    open: BTreeMap<(Name, Object), Burst>,
    /// By routine and kind: every burst, and those of each sequence.
    seen: BTreeMap<[Name; 2], (u64, BTreeMap<Sequence, Pattern>)>,
}

/// The target is tested on the same frames as the attack, so only one side is followed.
fn attacker(test: &Test) -> Option<&Shape> {
    let is_target = |shape: &Shape| Kind::usual(&shape.object.kind) == Kind::usual("enemy");
    let shape = if is_target(&test.a) && !is_target(&test.b) {
        &test.b
    } else {
        &test.a
    };
    (&*shape.object.kind != "player" && !test.involves_tile()).then_some(shape)
}

impl Attacks {
    pub fn add(&mut self, frame: &Frame) {
        let tick = frame.tick;
        let pressed = frame.note.buttons & !self.held;
        if !frame.note.lag {
            self.held = frame.note.buttons;
            for button in (0..2).filter(|&button| pressed & BUTTONS[button].0 != 0) {
                self.pressed_at[button] = Some(tick);
            }
        }
        self.close(|burst| burst.last.0 + LONGEST_PAUSE < tick);
        let mut previous = None;
        for (test, shape) in frame.tests.iter().filter_map(|test| Some((test, attacker(test)?))) {
            if previous.replace((&test.routine, shape)) == Some((&test.routine, shape)) {
                continue;
            }
            let bounds = shape.geometry.bounds();
            let since_press = self
                .pressed_at
                .map(|at| at.map(|at| tick - at + 1).filter(|&frames| frames <= LONGEST_WIND_UP));
            let fresh = || Burst {
                first: (tick, test.frame, bounds),
                last: (tick, bounds),
                since_press,
                sequence: Vec::new(),
            };
            let burst = self
                .open
                .entry((test.routine.clone(), shape.object.clone()))
                .or_insert_with(fresh);
            let is_new_frame = std::mem::replace(&mut burst.last, (tick, bounds)).0 != tick;
            match burst.sequence.last_mut() {
                _ if tick - burst.first.0 > LONGEST_ATTACK => {}
                Some(_) if !is_new_frame => {}
                Some((size, frames)) if *size == [bounds.w, bounds.h] => *frames += 1,
                _ => burst.sequence.push(([bounds.w, bounds.h], 1)),
            }
        }
    }

    fn close(&mut self, is_over: impl Fn(&Burst) -> bool) {
        for ((routine, object), burst) in self.open.extract_if(.., |_, burst| is_over(burst)) {
            let Some((total, patterns)) = bounded(&mut self.seen, [routine, object.kind]) else {
                continue;
            };
            *total += 1;
            let ((began, frame, from), (ended, to)) = (burst.first, burst.last);
            let flies = burst.sequence.len() == 1 && (to.x - from.x).abs().max((to.y - from.y).abs()) > FARTHEST_SWING;
            if let Some(pattern) = (!flies && ended - began < LONGEST_ATTACK)
                .then(|| bounded(patterns, burst.sequence))
                .flatten()
            {
                pattern.evidence.add(frame, from);
                pattern.length = ended - began + 1;
                for (button, frames) in burst
                    .since_press
                    .into_iter()
                    .enumerate()
                    .filter_map(|(button, frames)| Some((button, frames?)))
                {
                    *pattern.starts.entry((button, frames)).or_default() += 1;
                }
            }
        }
    }

    pub fn finish(mut self, report: &mut Report) {
        self.close(|_| true);
        let mut rows = Vec::new();
        for ([routine, kind], (total, patterns)) in &self.seen {
            for (
                sequence,
                Pattern {
                    evidence,
                    starts,
                    length,
                },
            ) in patterns
                .iter()
                .filter(|(_, pattern)| pattern.evidence.count * 4 >= *total)
            {
                let usual = starts
                    .iter()
                    .filter(|(_, count)| **count * 2 > evidence.count)
                    .max_by_key(|((_, frames), count)| (**count, std::cmp::Reverse(*frames)));
                let start = usual.map(|((button, frames), _)| (BUTTONS[*button].1, *frames));
                if evidence.count < 2 && (start.is_none() || *total > 1) {
                    continue;
                }
                // With no button behind it, this is the player passing by something.
                if start.is_none() && kind.starts_with("player") {
                    continue;
                }
                let active: u32 = sequence.iter().map(|(_, frames)| frames).sum();
                let mut text = format!(
                    "{kind} is active for {active} frame{}",
                    if active == 1 { "" } else { "s" }
                );
                match start {
                    Some((button, first)) if active == 1 => {
                        text += &format!(", the {} counting from the press of {button}", ordinal(first))
                    }
                    Some((button, first)) => {
                        text += &format!(
                            ", the {} to the {} counting from the press of {button}",
                            ordinal(first),
                            ordinal(first + length - 1)
                        )
                    }
                    None => {}
                }
                let boxes = listed(sequence.iter().map(|&(size, frames)| {
                    if frames == 1 || sequence.len() == 1 {
                        size_text(size)
                    } else {
                        format!("{} for {frames}", size_text(size))
                    }
                }));
                text += &if sequence.len() == 1 {
                    format!(", as {boxes}")
                } else {
                    format!(", as {} boxes in turn: {boxes}", sequence.len())
                };
                rows.push(json!([
                    routine,
                    kind,
                    start.map(|start| start.0),
                    start.map(|start| start.1),
                    active,
                    boxes,
                    evidence.count
                ]));
                let sizes: Vec<_> = sequence.iter().map(|(size, _)| size).collect();
                let values = json!({ "kind": kind, "button": start.map(|start| start.0), "first_frame": start.map(|start| start.1), "active_frames": active, "boxes": sizes });
                report.find(
                    Category::Attack,
                    routine,
                    format!("{text} (seen {})", times(evidence.count)),
                    evidence,
                    values,
                );
            }
        }
        report.table(
            "Attacks",
            &[
                "routine",
                "kind",
                "button",
                "first frame",
                "active frames",
                "boxes",
                "seen",
            ],
            rows,
        );
    }
}

fn ordinal(number: u64) -> String {
    let suffix = if (11..=13).contains(&(number % 100)) {
        None
    } else {
        ["th", "st", "nd", "rd"].get((number % 10) as usize)
    };
    format!("{number}{}", suffix.unwrap_or(&"th"))
}
