//! An attempt while it is being played.

use hitscope_analysis::Travel;
use hitscope_collide::{Geometry, Rect};
use hitscope_core::HEIGHT;
use hitscope_formats::MovieFrame;
use hitscope_lua::Session;
use hitscope_overlay::Mark;
use hitscope_session::backdrop;

use super::{Attempt, Drill, Ending, NEAR};

/// Five minutes.
const LONGEST_ATTEMPT: usize = 18_000;
const GOAL_COLOR: [u8; 3] = [80, 230, 190];

#[derive(Clone)]
pub struct Run {
    input: Vec<MovieFrame>,
    travel: Travel,
    /// The last picture's scroll, and how far the screen has come since the first.
    scroll: Option<[i32; 2]>,
    scrolled: [i32; 2],
}

impl Run {
    /// The session must be at the drill's start.
    pub fn begin(drill: &Drill, session: &Session) -> Self {
        Self {
            input: Vec::new(),
            travel: Travel::starting(drill.player(), &session.host().console),
            scroll: None,
            scrolled: [0, 0],
        }
    }

    pub fn frames(&self) -> usize {
        self.input.len()
    }

    /// Whether the session's next frame is this run's next, as it is not after a rewind.
    pub fn is_in_step(&self, drill: &Drill, frame: u64) -> bool {
        frame == drill.start.frame + self.input.len() as u64
    }

    pub(super) fn progress(&self, drill: &Drill) -> i32 {
        drill.goal.progress(self.travel.pixels())
    }

    /// Takes in the frame that the session has just run with this input.
    pub fn see_frame(&mut self, drill: &Drill, session: &Session, input: MovieFrame) -> Option<Ending> {
        let host = session.host();
        self.input.push(input);
        self.travel.follow(drill.player(), &host.console);
        let scroll = backdrop::scroll(host.console.picture());
        if let (Some(from), Some(to)) = (self.scroll, scroll) {
            let step = backdrop::scrolled(from, to);
            self.scrolled = [0, 1].map(|axis| self.scrolled[axis] + step[axis]);
        }
        self.scroll = scroll.or(self.scroll);
        if session.was_hurt() {
            Some(Ending::Hurt)
        } else if drill.goal.is_reached_after(self.travel.pixels()) {
            Some(Ending::Arrived)
        } else {
            (self.input.len() >= LONGEST_ATTEMPT).then_some(Ending::GivenUp)
        }
    }

    pub fn end(self, ending: Ending) -> Attempt {
        Attempt {
            input: self.input,
            ending,
            verdict: None,
        }
    }

    /// The goal, in the picture that was last seen.
    pub fn goal_mark(&self, drill: &Drill) -> Mark {
        const LONG: i32 = 2 * HEIGHT as i32;
        let goal = drill.goal;
        let [x, y] = [0, 1].map(|axis| drill.home[axis] + goal.travel[axis] - self.scrolled[axis]);
        let area = match (goal.is_passed, goal.axis()) {
            (true, 0) => Rect { x, y: 0, w: 2, h: LONG },
            (true, _) => Rect { x: 0, y, w: LONG, h: 2 },
            (false, _) => Rect { x, y, w: 1, h: 1 }.grown(NEAR),
        };
        let [red, green, blue] = GOAL_COLOR;
        Mark::Shape {
            geometry: Geometry::Box(area),
            outline: [red, green, blue, 220],
            fill: [red, green, blue, 70],
        }
    }
}
