//! Leaving a room by its edge takes control away and changes counters, as a death does.

use hitscope_collide::Rect;

use crate::player::guesses::Player;
use crate::trial::{Footage, Trial};

const FRAMES_BETWEEN_LOOKS: usize = 5;
const LONGEST_FADE: u64 = 50;
const LONGEST_PASSAGE: u64 = 120;
/// For each axis, the middle of a figure is at one edge below the first of these, and at the other above the second.
const EDGES: [[f32; 2]; 2] = [[36.0, 220.0], [72.0, 180.0]];
/// Along the edge. A player may be falling as it leaves by a side.
const FURTHEST_DRIFTS: [f32; 2] = [56.0, 40.0];

fn first_sight(footage: &Footage, frames: impl Iterator<Item = u64>) -> Option<(u64, Rect)> {
    let mut looks = frames.step_by(FRAMES_BETWEEN_LOOKS);
    looks.find_map(|frame| Some((frame, Player::by_sight(footage, frame)?.figure.area)))
}

/// Whether the player goes out at one edge of the screen in `frame`, and after the signal comes in at the same place of the
/// opposite one.
pub(super) fn leaves_by_an_edge(footage: &Footage, frame: u64, signalled: u64) -> bool {
    let earlier = (footage.before(frame, LONGEST_FADE)..footage.before(frame, 8)).rev();
    let later = signalled + 2..(signalled + LONGEST_PASSAGE).min(footage.frames.end);
    let Some(((left_in, from), (came_in, to))) = first_sight(footage, earlier).zip(first_sight(footage, later)) else {
        return false;
    };
    let [from, to] = [from.centre(), to.centre()];
    let crosses = |axis: usize| {
        let [near, far] = EDGES[axis];
        let is_opposite = from[axis].min(to[axis]) < near && from[axis].max(to[axis]) > far;
        is_opposite && (from[1 - axis] - to[1 - axis]).abs() <= FURTHEST_DRIFTS[axis]
    };
    // A player who has fallen into a pit may start again at the top of the same screen.
    let scene_at = |frame: u64| Trial::at(footage, frame).scene();
    crosses(0) || crosses(1) && !scene_at(left_in).is_like(&scene_at(came_in))
}
