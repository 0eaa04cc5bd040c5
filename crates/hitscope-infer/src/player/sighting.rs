//! Where an object whose bytes are known is in the picture.

use hitscope_collide::Rect;
use hitscope_core::{Buttons, Snapshot};
use hitscope_profile::{Position, Subject};
use hitscope_session::backdrop::scrolled;

use crate::trial::{Trial, View};

/// A moved object shows in the second picture, or in the third if the game runs its logic across frames.
const FRAMES_TO_SHOW: usize = 3;
/// Far enough to tell from a step of the object's own, and near enough to stay out of most walls.
pub(super) const NUDGE: i32 = 8;
/// Sprites that spread further than this have only a camera in common.
const LARGEST_FIGURE: i32 = 80;

/// Where a subject is in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// The bounds of its sprites.
    pub figure: Rect,
    pub position: Position,
    pub scroll: [i32; 2],
}

impl Sighting {
    /// Where its figure is when it has that position and the screen has that scroll.
    pub fn figure_at(&self, subject: &Subject, position: Position, scroll: [i32; 2]) -> Rect {
        let [moved_x, moved_y] = subject.distance(self.position, position);
        let [scrolled_x, scrolled_y] = scrolled(self.scroll, scroll);
        Rect {
            x: self.figure.x + moved_x - scrolled_x,
            y: self.figure.y + moved_y - scrolled_y,
            ..self.figure
        }
    }
}

/// The pictures of a few frames, and the state before the last of them.
pub(super) fn watch(trial: &mut Trial) -> (View, Snapshot) {
    trial.press_for(Buttons::empty(), FRAMES_TO_SHOW as u32 - 1);
    let before = trial.console.snapshot();
    (trial.watch_frame(Buttons::empty()), before)
}

/// How far each sprite has moved against the background from one view to the other.
fn shifts(usual: &View, changed: &View) -> Vec<(usize, [i32; 2])> {
    let [scrolled_x, scrolled_y] = scrolled(usual.scroll, changed.scroll);
    let mut shifts = Vec::new();
    for before in &usual.sprites {
        if let Some(after) = changed
            .sprite(before.index)
            .filter(|after| after.palette == before.palette)
        {
            let shift = [
                after.area.x - before.area.x + scrolled_x,
                after.area.y - before.area.y + scrolled_y,
            ];
            shifts.push((before.index, shift));
        }
    }
    shifts
}

/// The sprites that have moved by about `pixels` along an axis, and hardly along the other.
pub(super) fn sprites_moved(usual: &View, changed: &View, axis: usize, pixels: i32) -> Vec<usize> {
    const SLACK: i32 = 2;

    let is_so = |shift: [i32; 2]| (shift[axis] - pixels).abs() <= SLACK && shift[1 - axis].abs() <= 2 * SLACK;
    let mut moved: Vec<usize> = shifts(usual, changed)
        .into_iter()
        .filter(|(_, shift)| is_so(*shift))
        .map(|(index, _)| index)
        .collect();
    // When the camera follows, the sprites of a status display seem to move with the object.
    let has_scrolled = usual.scroll != changed.scroll;
    let area_in = |view: &View, index: usize| view.sprite(index).map(|sprite| sprite.area);
    let stays_on_screen = |index: &usize| area_in(usual, *index) == area_in(changed, *index);
    if has_scrolled && !moved.iter().all(stays_on_screen) {
        moved.retain(|index| !stays_on_screen(index));
    }
    moved
}

fn bounds(view: &View, sprites: &[usize]) -> Option<Rect> {
    sprites
        .iter()
        .filter_map(|&index| view.sprite(index))
        .map(|sprite| sprite.area)
        .reduce(Rect::union)
}

/// The largest group of these sprites that lie close together.
fn largest_cluster(view: &View, sprites: &[usize]) -> Vec<usize> {
    let mut largest = Vec::new();
    for &first in sprites {
        let mut cluster = vec![first];
        let is_near = |cluster: &[usize], index: usize| {
            let whole = bounds(view, cluster).zip(bounds(view, &[index]));
            whole.is_some_and(|(whole, area)| whole.grown(2).overlaps(area))
        };
        while let Some(&next) = sprites
            .iter()
            .find(|&&index| !cluster.contains(&index) && is_near(&cluster, index))
        {
            cluster.push(next);
        }
        if cluster.len() > largest.len() {
            largest = cluster;
        }
    }
    largest
}

impl Sighting {
    /// Finds a subject's sprites by moving it. The trial is left before the frame that draws the picture in which it was seen,
    /// two frames on. `None` if it is not drawn, or cannot be moved.
    pub fn of(subject: &Subject, trial: &mut Trial) -> Option<Sighting> {
        let start = trial.console.snapshot();
        let home = subject.position(&trial.console);
        let (usual, before_picture) = watch(trial);
        let mut figures = Vec::new();
        for axis in (0..2).filter(|&axis| subject.moves_along(axis)) {
            for pixels in [-NUDGE, NUDGE] {
                trial.console.restore(&start);
                let mut offset = [0, 0];
                offset[axis] = pixels;
                subject.put(&mut trial.console, home, offset);
                let moved = sprites_moved(&usual, &watch(trial).0, axis, pixels);
                figures.extend(bounds(&usual, &largest_cluster(&usual, &moved)));
            }
        }
        trial.console.restore(&before_picture);
        figures.retain(|figure| figure.w.max(figure.h) <= LARGEST_FIGURE);
        let agreement = |figure: &Rect| figures.iter().filter(|other| *other == figure).count();
        let figure = *figures
            .iter()
            .max_by_key(|figure| (agreement(figure), figure.w * figure.h))?;
        Some(Sighting {
            figure,
            position: subject.position(&trial.console),
            scroll: usual.scroll,
        })
    }
}
