//! Invincibility after a hit: a byte that is wound up, runs down, and makes the player blink meanwhile.

use std::ops::Range;

use hitscope_collide::Rect;
use hitscope_profile::HarmSign;

use crate::player::control::steered_sprites;
use crate::trial::Footage;
use crate::trial::{Cell, Trial};
use crate::trial::{Shown, shown_sprites};

const WATCHED_FRAMES: u64 = 24;
/// A power-up that makes the player flash lasts longer.
const LONGEST_BLINKING: u64 = 200;
const LEAST_BLINKS: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Winding {
    pub cell: Cell,
    pub frame: u64,
    to: u8,
}

/// The bytes that are wound up in these frames, and then count down.
pub(super) fn windings(footage: &Footage, frames: Range<u64>) -> Vec<Winding> {
    let mut windings = Vec::new();
    for cell in Cell::all(&Trial::at(footage, frames.start).console) {
        let value = |frame: u64| footage.ram(frame)[cell.0];
        let is_winding = |&frame: &u64| frames.contains(&frame) && HarmSign::is_winding(value(frame), value(frame + 1));
        for frame in footage.changes_of(cell).iter().copied().filter(is_winding) {
            let course: Vec<u8> = (frame + 1..=frame + WATCHED_FRAMES).map(value).collect();
            let runs_down = course
                .windows(2)
                .all(|pair| matches!(pair[0].checked_sub(pair[1]), Some(0 | 1)));
            let last = course[course.len() - 1];
            let ends_soon = || (frame + 1..frame + LONGEST_BLINKING).any(|later| value(later) <= HarmSign::RUN_OUT);
            if runs_down && ends_soon() && (1..course[0]).contains(&last) {
                let to = course[0];
                windings.push(Winding { cell, frame, to });
            }
        }
    }
    windings
}

impl Winding {
    /// Winds the byte up at an earlier time, when nothing else happens, and watches the player.
    pub fn makes_player_blink(&self, footage: &Footage) -> bool {
        let has_room = |frame: &u64| (*frame..frame + WATCHED_FRAMES).all(|at| footage.ram(at)[self.cell.0] == 0);
        let earlier = (footage.frames.start..footage.before(self.frame, WATCHED_FRAMES)).rev();
        earlier
            .step_by(WATCHED_FRAMES as usize)
            .filter(has_room)
            .take(2)
            .any(|start| self.blinks_from(footage, start))
    }

    fn blinks_from(&self, footage: &Footage, start: u64) -> bool {
        let mut usual = Trial::at(footage, start);
        let mut wound_up = Trial::at(footage, start);
        wound_up.set(self.cell, self.to);
        let mut blinks = 0;
        let mut was_shown = true;
        for _ in 0..WATCHED_FRAMES {
            usual.play();
            wound_up.play();
            let ours = shown_sprites(&wound_up.console);
            let theirs = shown_sprites(&usual.console);
            let is_changed = |it: &&Shown| !ours.iter().any(|our| our.area == it.area && our.palette == it.palette);
            let changed: Vec<Rect> = theirs.iter().filter(is_changed).map(|sprite| sprite.area).collect();
            // A figure that has moved has not blinked.
            let has_moved = ours.iter().any(|our| theirs.iter().all(|it| it.area != our.area));
            if was_shown && !changed.is_empty() && !has_moved {
                let steered = steered_sprites(&mut usual);
                let is_players = |area: &&Rect| steered.iter().any(|it| it.grown(4).overlaps(**area));
                blinks += usize::from(changed.iter().filter(is_players).count() * 2 > changed.len());
            }
            was_shown = changed.is_empty();
        }
        blinks >= LEAST_BLINKS
    }
}
