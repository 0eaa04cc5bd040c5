//! Turns the moves that escape a harm into two boxes.
//!
//! Two opposite escapes add up to the sizes of both boxes together. How that sum is shared is not seen from outside,
//! so it is shared as the sprites' sizes are.

use hitscope_collide::Rect;
use hitscope_profile::Subject;

const TILE: i32 = 8;

/// For each axis, the least pixels backward and forward that avoid the harm.
#[derive(Clone, Copy, Default)]
pub(super) struct Escapes(pub [[Option<i32>; 2]; 2]);

impl Escapes {
    pub fn least(&self) -> Option<[i32; 2]> {
        let [[left, right], [up, down]] = self.0;
        let moves = [
            left.map(|pixels| [-pixels, 0]),
            right.map(|pixels| [pixels, 0]),
            up.map(|pixels| [0, -pixels]),
            down.map(|pixels| [0, pixels]),
        ];
        moves.into_iter().flatten().min_by_key(|[x, y]| x.abs() + y.abs())
    }

    /// Bytes that avoid the harm with nearly any other value are no position.
    pub fn are_too_close(&self, subject: &Subject) -> bool {
        let is_narrow = |axis: usize| {
            let coarse = subject.axis(axis).filter(|coordinate| coordinate.fraction.is_none());
            let step = coarse.map_or(1, |coordinate| i32::from(coordinate.scale).abs());
            matches!(self.0[axis], [Some(back), Some(forward)] if back + forward <= (2 * step).max(3))
        };
        is_narrow(0) || is_narrow(1)
    }

    /// A touch begins at the edge. A wall may block the way out, and then the way through is longer.
    pub fn are_too_far(&self) -> bool {
        const DEEPEST_TOUCH: i32 = 20;

        self.least().is_some_and(|[x, y]| x.abs() + y.abs() > DEEPEST_TOUCH)
    }

    /// Whether there are escapes, and each is about what it takes to get clear of these sprites.
    pub fn lead_away(&self, figure: Rect, sprites: Rect) -> bool {
        let fits_along = |axis: usize| {
            let (ours, theirs) = (Span::of(figure, axis), Span::of(sprites, axis));
            let clearing = [ours.end() - theirs.start, theirs.end() - ours.start];
            let fits = |way: usize| self.0[axis][way].is_none_or(|pixels| (pixels - clearing[way]).abs() <= 12);
            fits(0) && fits(1)
        };
        self.least().is_some() && fits_along(0) && fits_along(1)
    }
}

/// A box along one axis.
#[derive(Clone, Copy)]
struct Span {
    start: i32,
    size: i32,
}

impl Span {
    fn of(area: Rect, axis: usize) -> Self {
        Self {
            start: [area.x, area.y][axis],
            size: [area.w, area.h][axis],
        }
    }

    fn end(self) -> i32 {
        self.start + self.size
    }

    fn middle(self) -> i32 {
        self.start + self.size / 2
    }
}

fn rect(x: Span, y: Span) -> Rect {
    Rect {
        x: x.start,
        y: y.start,
        w: x.size,
        h: y.size,
    }
}

/// The player's span and the culprit's, if the escapes are those of two boxes about as large as the sprites.
fn measured_spans(figure: Span, culprit: Span, escapes: [Option<i32>; 2]) -> Option<[Span; 2]> {
    let (back, forward) = (escapes[0]?, escapes[1]?);
    let both = back + forward;
    let size = (both * figure.size / (figure.size + culprit.size)).clamp(1, both - 1);
    // The boxes' place on the sprites is not seen either, so what does not fit is shared too.
    let start_by_figure = figure.middle() - size / 2;
    let start_by_culprit = culprit.middle() - (both - size) / 2 + back - size;
    let is_plausible = both <= figure.size + culprit.size + TILE && (start_by_figure - start_by_culprit).abs() <= TILE;
    let start = (start_by_figure + start_by_culprit) / 2;
    let theirs = Span {
        start: start + size - back,
        size: both - size,
    };
    is_plausible.then_some([Span { start, size }, theirs])
}

/// The player's box and the culprit's. Along an axis on which a wall or a floor spoils an escape, they are the sprites'.
pub(super) fn of_objects(figure: Rect, culprit: Rect, escapes: &Escapes) -> [Rect; 2] {
    let [x, y] = [0, 1].map(|axis| {
        let sprites = [Span::of(figure, axis), Span::of(culprit, axis)];
        measured_spans(sprites[0], sprites[1], escapes.0[axis]).unwrap_or(sprites)
    });
    [rect(x[0], y[0]), rect(x[1], y[1])]
}

/// The tiles beside the player from which the escapes lead away.
pub(super) fn of_terrain(figure: Rect, escapes: &Escapes, scroll: [i32; 2]) -> Rect {
    let [x, y] = [0, 1].map(|axis| {
        let figure = Span::of(figure, axis);
        let [back, forward] = escapes.0[axis].map(|pixels| pixels.unwrap_or(i32::from(u8::MAX)));
        let nearest = (figure.end() - back).max(figure.start - TILE);
        let furthest = (figure.start + forward).min(figure.end() + TILE);
        // If the game tests less of the player than its sprites cover, the two pass each other.
        let middle = (nearest + furthest) / 2;
        let on_grid = |at: i32| (at + scroll[axis] + TILE / 2).div_euclid(TILE) * TILE - scroll[axis];
        let start = on_grid(nearest.min(middle - TILE / 2));
        let end = on_grid(furthest.max(middle + TILE / 2));
        Span {
            start,
            size: end - start,
        }
    });
    rect(x, y)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(x: i32, y: i32, size: i32) -> Rect {
        Rect { x, y, w: size, h: size }
    }

    #[test]
    fn boxes_of_objects_have_the_escapes_that_were_measured() {
        let escapes = Escapes([[Some(2), Some(22)], [Some(12), Some(12)]]);
        let [player, by] = of_objects(square(100, 100, 16), square(110, 100, 16), &escapes);
        assert_eq!([player, by], [square(102, 102, 12), square(112, 102, 12)]);
        assert_eq!(escapes.least(), Some([-2, 0]));
    }

    #[test]
    fn a_floor_of_spikes_lies_under_the_feet() {
        let escapes = Escapes([[None, None], [Some(1), Some(31)]]);
        let tiles = of_terrain(square(96, 97, 16), &escapes, [0, 0]);
        assert_eq!((tiles.x, tiles.w, tiles.y), (88, 32, 112));
    }
}
