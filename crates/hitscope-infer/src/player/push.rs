//! Driving a subject forward, to see what stops it.

use std::cmp::Ordering;

use hitscope_collide::Rect;
use hitscope_core::{Buttons, Snapshot};
use hitscope_profile::{Position, Subject};

use crate::trial::Trial;

/// A state in which the subject is on its way down, and the button that keeps it going.
pub(crate) struct Push {
    pub state: Snapshot,
    pub buttons: Buttons,
    pub frames: u32,
    /// How far it goes in that time where nothing stops it.
    pub free_travel: i32,
}

/// More than a tile's height, so that a fall is told from a landing.
const WANTED_TRAVEL: i32 = 7;
const MOST_FRAMES: u32 = 20;
const LEAST_OPEN_PLACES: usize = 4;
const WAITS: u32 = 6;
const WAIT_OF_JUMP: u32 = 2;
const JUMP_LIFT: i32 = 12;
const FRAMES_A_WAIT: u32 = 12;

impl Push {
    /// Tries the subject, whose `figure` is at `home`, all over the screen. In the open it falls, or else walks down.
    pub fn find(subject: &Subject, trial: &mut Trial, home: Position, figure: Rect) -> Option<Self> {
        let scattered = |nth: i32| [16 + nth * 89 % 216 - figure.x, 24 + nth * 53 % 168 - figure.y];
        let offsets: Vec<[i32; 2]> = (0..48).map(scattered).collect();
        for wait in 0..WAITS {
            let state = trial.console.snapshot();
            for buttons in [Buttons::empty(), Buttons::DOWN, Buttons::RIGHT] {
                let mut times = Vec::new();
                for &offset in &offsets {
                    subject.put(&mut trial.console, home, offset);
                    times.extend(frames_to_travel(subject, trial, buttons));
                    trial.console.restore(&state);
                }
                times.sort_unstable();
                // A few places may throw it about, so the time must be a usual one.
                if times.len() >= LEAST_OPEN_PLACES {
                    let (frames, free_travel) = times[times.len() / 2];
                    return Some(Self {
                        state,
                        buttons,
                        frames,
                        free_travel,
                    });
                }
            }
            // It may be in a jump or an attack, which ends while it is held in its place. Some games let a figure that
            // stands fall only after a jump, so that is tried next.
            let (buttons, lift) = match wait.cmp(&WAIT_OF_JUMP) {
                Ordering::Less => (Buttons::empty(), 0),
                Ordering::Equal => (Buttons::A, JUMP_LIFT),
                Ordering::Greater => (Buttons::empty(), JUMP_LIFT),
            };
            for frame in 0..FRAMES_A_WAIT {
                trial.press_for(if frame < 2 { buttons } else { Buttons::empty() }, 1);
                subject.put(&mut trial.console, home, [0, -lift]);
            }
        }
        None
    }

    /// How far down the subject gets from this place. It is kept from drifting sideways.
    pub fn travel(&self, subject: &Subject, trial: &mut Trial, home: Position, offset: [i32; 2]) -> i32 {
        self.travel_holding(self.buttons, subject, trial, home, offset)
    }

    pub fn travel_holding(
        &self,
        buttons: Buttons,
        subject: &Subject,
        trial: &mut Trial,
        home: Position,
        offset: [i32; 2],
    ) -> i32 {
        trial.console.restore(&self.state);
        subject.put(&mut trial.console, home, offset);
        let start = subject.position(&trial.console);
        for _ in 0..self.frames {
            trial.press_for(buttons, 1);
            subject.put_along(&mut trial.console, home, 0, offset[0]);
        }
        subject.distance(start, subject.position(&trial.console))[1]
    }

    /// Whether the game is seen from above, so that nothing falls.
    pub fn is_walked(&self) -> bool {
        self.buttons == Buttons::DOWN
    }

    pub fn is_stopped(&self, travel: i32) -> bool {
        travel * 2 < self.free_travel
    }
}

/// The frames in which it goes far enough down, and how far that was.
fn frames_to_travel(subject: &Subject, trial: &mut Trial, buttons: Buttons) -> Option<(u32, i32)> {
    let start = subject.position(&trial.console);
    let mut last = 0;
    for frames in 1..=MOST_FRAMES {
        trial.press_for(buttons, 1);
        let [_, down] = subject.distance(start, subject.position(&trial.console));
        let is_at_rest = down == 0 && frames > MOST_FRAMES / 2;
        // A jump of many pixels at once is a wall throwing it out.
        if down < last - 1 || down > last + 8 || is_at_rest {
            return None;
        }
        if down >= WANTED_TRAVEL {
            return Some((frames, down));
        }
        last = down;
    }
    None
}
