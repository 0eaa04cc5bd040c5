//! An object whose position can be read and changed.

mod finding;

use hitscope_collide::Rect;
use hitscope_core::{Buttons, Console, Memory, Snapshot};
use hitscope_session::backdrop::scrolled;

use crate::Bench;
use crate::bench::View;

/// A moved object shows in the second picture, or in the third if the game runs its logic across frames.
const FRAMES_TO_SHOW: usize = 3;
/// Far enough to tell from a step of the object's own, and near enough to stay out of most walls.
const NUDGE: i32 = 8;
/// Sprites that spread further than this have only a camera in common.
const LARGEST_FIGURE: i32 = 80;

/// Where an object's x or y is kept.
#[derive(Clone, Debug, PartialEq)]
struct Coordinate {
    /// The addresses of a number's bytes, the lowest first.
    bytes: Vec<u16>,
    /// How many of its bits are fractions of a pixel.
    fraction_bits: u32,
    /// Minus one if the number grows to the left or upward.
    sign: i32,
}

impl Coordinate {
    fn raw(&self, console: &Console) -> i32 {
        self.bytes
            .iter()
            .rev()
            .fold(0, |number, &address| number << 8 | i32::from(console.peek(address)))
    }

    fn set_raw(&self, console: &mut Console, mut number: i32) {
        for &address in &self.bytes {
            console.write(Memory::Cpu, address.into(), number as u8);
            number >>= 8;
        }
    }

    fn pixels_between(&self, from: i32, to: i32) -> i32 {
        let spare_bits = 32 - 8 * self.bytes.len() as u32;
        let distance = (to - from) << spare_bits >> spare_bits;
        self.sign * distance / (1 << self.fraction_bits)
    }
}

/// The numbers that say where a subject is. Only the subject can make pixels of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position([i32; 2]);

#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    /// An object that moves along one axis only may have no byte for the other.
    axes: [Option<Coordinate>; 2],
}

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
fn watch(bench: &mut Bench) -> (View, Snapshot) {
    bench.run(Buttons::empty(), FRAMES_TO_SHOW as u32 - 1);
    let before = bench.console.snapshot();
    (bench.watch_frame(Buttons::empty()), before)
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
fn sprites_moved(usual: &View, changed: &View, axis: usize, pixels: i32) -> Vec<usize> {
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

impl Subject {
    pub fn position(&self, console: &Console) -> Position {
        Position(
            self.axes
                .each_ref()
                .map(|axis| axis.as_ref().map_or(0, |coordinate| coordinate.raw(console))),
        )
    }

    /// In pixels. A position of one byte wraps, so it is right for less than half a screen.
    pub fn distance(&self, from: Position, to: Position) -> [i32; 2] {
        let along = |axis: usize| {
            self.axes[axis]
                .as_ref()
                .map(|it| it.pixels_between(from.0[axis], to.0[axis]))
        };
        [along(0).unwrap_or(0), along(1).unwrap_or(0)]
    }

    /// Puts it this many pixels from `origin`.
    pub fn put(&self, console: &mut Console, origin: Position, offset: [i32; 2]) {
        for (axis, pixels) in offset.into_iter().enumerate() {
            self.put_along(console, origin, axis, pixels);
        }
    }

    pub(crate) fn put_along(&self, console: &mut Console, origin: Position, axis: usize, pixels: i32) {
        if let Some(coordinate) = &self.axes[axis] {
            let units = (coordinate.sign * pixels) << coordinate.fraction_bits;
            coordinate.set_raw(console, origin.0[axis] + units);
        }
    }

    pub fn moves_along(&self, axis: usize) -> bool {
        self.axes[axis].is_some()
    }

    /// The addresses of the bytes that hold its position along an axis, the lowest first.
    pub fn bytes(&self, axis: usize) -> &[u16] {
        self.axes[axis].as_ref().map_or(&[], |coordinate| &coordinate.bytes)
    }

    /// Finds its sprites by moving it. The bench is left before the frame that draws the picture in which it was seen,
    /// two frames on. `None` if it is not drawn, or cannot be moved.
    pub fn sight(&self, bench: &mut Bench) -> Option<Sighting> {
        let start = bench.console.snapshot();
        let home = self.position(&bench.console);
        let (usual, before_picture) = watch(bench);
        let mut figures = Vec::new();
        for axis in (0..2).filter(|&axis| self.moves_along(axis)) {
            for pixels in [-NUDGE, NUDGE] {
                bench.console.restore(&start);
                let mut offset = [0, 0];
                offset[axis] = pixels;
                self.put(&mut bench.console, home, offset);
                let moved = sprites_moved(&usual, &watch(bench).0, axis, pixels);
                figures.extend(bounds(&usual, &largest_cluster(&usual, &moved)));
            }
        }
        bench.console.restore(&before_picture);
        figures.retain(|figure| figure.w.max(figure.h) <= LARGEST_FIGURE);
        let agreement = |figure: &Rect| figures.iter().filter(|other| *other == figure).count();
        let figure = *figures
            .iter()
            .max_by_key(|figure| (agreement(figure), figure.w * figure.h))?;
        Some(Sighting {
            figure,
            position: self.position(&bench.console),
            scroll: usual.scroll,
        })
    }

    /// Whether holding one direction or its opposite for some frames leaves it in different places.
    pub fn is_steerable(&self, bench: &mut Bench) -> bool {
        const FRAMES: u32 = 14;

        let start = bench.console.snapshot();
        let mut position_after = |buttons: Buttons| {
            bench.run(buttons, FRAMES);
            let position = self.position(&bench.console);
            bench.console.restore(&start);
            position
        };
        position_after(Buttons::LEFT) != position_after(Buttons::RIGHT)
            || position_after(Buttons::UP) != position_after(Buttons::DOWN)
            || position_after(Buttons::A) != position_after(Buttons::empty())
    }
}
