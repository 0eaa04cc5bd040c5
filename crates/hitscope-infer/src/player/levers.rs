//! The bytes that say where things are, found by changing each and seeing which sprites move.

use hitscope_collide::Rect;
use hitscope_core::Buttons;
use hitscope_profile::{Address, Coordinate};
use hitscope_session::backdrop::{self, Tile};
use rayon::prelude::*;

use super::high_byte;
use crate::trial::Footage;
use crate::trial::{Cell, Edge, Trial};
use crate::trial::{Shown, View, shown_sprites};

/// Sprites show a change a frame or two late, and one that flickers is missing from some of the views.
const VIEWS: usize = 5;
/// The view that shows the positions of a trial's first frame.
const OWN_VIEW: usize = 1;
const STEERED_FRAMES: usize = 12;
/// A position that was changed may still fall or be pushed by this many pixels.
const DRIFT: i32 = 3;

/// An amount to add to a byte, and the pixels for each unit that this can tell.
const NUDGES: [(i32, &[i32]); 4] = [
    (-10, &[1, 2, 4]),
    (10, &[1, 2, 4]),
    (-1, &[8, 16, 32]),
    (1, &[8, 16, 32]),
];

/// Sprites that touch each other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure {
    pub area: Rect,
    /// A bit for each tile that they show.
    pub tiles: [u128; 2],
}

impl Figure {
    pub fn of(sprite: &Shown) -> Self {
        let mut tiles = [0; 2];
        tiles[usize::from(sprite.tile / 128)] = 1 << (sprite.tile % 128);
        Self {
            area: sprite.area,
            tiles,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            area: self.area.union(other.area),
            tiles: [0, 1].map(|half| self.tiles[half] | other.tiles[half]),
        }
    }

    pub fn shared_tiles(self, other: Self) -> u32 {
        (0..2)
            .map(|half| (self.tiles[half] & other.tiles[half]).count_ones())
            .sum()
    }

    /// Another view may show the same figure in its next pose, so the same bounds count too.
    pub fn is_part_of(self, whole: Self) -> bool {
        let has_no_other_tile = self.union(whole).tiles == whole.tiles;
        has_no_other_tile && self.area.overlaps(whole.area) || self.area == whole.area
    }
}

/// A byte that places some sprites along one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lever {
    pub cell: Cell,
    /// 0 for x, 1 for y.
    pub axis: usize,
    /// The pixels for each unit of the byte; negative if it counts upward or leftward.
    pub scale: i32,
    pub figure: Figure,
    /// Whether the background moves with it.
    pub scrolls: bool,
}

/// Compares trials with the play as it goes on from one frame.
pub(crate) struct Survey<'a> {
    footage: &'a Footage<'a>,
    frame: u64,
    /// Barred in every trial, so that the harm does not disturb the sprites.
    mute: Option<Edge>,
    pub usual: Vec<View>,
    /// Sprites that no steering changes. Those that do not scroll either are a status bar, and not a followed player.
    fixtures: Vec<Shown>,
}

/// Sprites that touch each other and have moved as one.
struct Displaced {
    axis: usize,
    pixels: i32,
    figure: Figure,
    scrolls: bool,
}

impl<'a> Survey<'a> {
    pub fn new(footage: &'a Footage<'a>, frame: u64, mute: Option<Edge>) -> Self {
        let mut survey = Self {
            footage,
            frame,
            mute,
            usual: Vec::new(),
            fixtures: Vec::new(),
        };
        survey.usual = survey.views(|_| {});
        survey.fixtures = survey.usual[0].sprites.clone();
        for way in [Buttons::LEFT, Buttons::RIGHT] {
            let mut trial = survey.trial();
            for _ in 0..STEERED_FRAMES {
                trial.press(way);
            }
            let shown = shown_sprites(&trial.console);
            survey.fixtures.retain(|sprite| sprite.is_among(&shown));
        }
        survey
    }

    pub fn own_view(&self) -> &View {
        &self.usual[OWN_VIEW]
    }

    /// The background in the same picture.
    pub fn tiles(&self) -> Vec<Tile> {
        let mut trial = self.trial();
        trial.view(|trial| trial.play_to(self.frame + 1 + OWN_VIEW as u64));
        backdrop::tiles(&trial.console)
    }

    fn trial(&self) -> Trial<'a> {
        let mut trial = Trial::at(self.footage, self.frame);
        if let Some(edge) = self.mute {
            trial.bar(edge);
        }
        trial
    }

    fn views(&self, change: impl FnOnce(&mut Trial)) -> Vec<View> {
        let mut trial = self.trial();
        change(&mut trial);
        (0..VIEWS).map(|_| trial.view(Trial::play)).collect()
    }

    /// The game keeps a position up, while an offset that serves only the drawing is seldom written.
    pub fn written_bytes(&self) -> Vec<u16> {
        let mut trial = Trial::at(self.footage, self.frame);
        trial.hold(Buttons::RIGHT | Buttons::A);
        high_byte::written_in(&high_byte::trace_frames(&mut trial.console, 3))
    }

    pub fn levers(&self, cells: &[Cell]) -> Vec<Lever> {
        cells.par_iter().flat_map(|&cell| self.levers_in(cell)).collect()
    }

    /// Most bytes do not, and to see that needs no picture.
    fn changes_sprites(&self, cell: Cell, value: u8) -> bool {
        let mut trial = self.trial();
        trial.set(cell, value);
        self.usual.iter().any(|usual| {
            trial.play();
            shown_sprites(&trial.console) != usual.sprites
        })
    }

    /// One for each group of sprites that the byte moves.
    pub fn levers_in(&self, cell: Cell) -> Vec<Lever> {
        let value = i32::from(self.footage.ram(self.frame)[cell.0]);
        for (units, scales) in NUDGES {
            let Ok(nudged) = u8::try_from(value + units) else {
                continue;
            };
            match self.changes_sprites(cell, nudged) {
                true => {}
                false if units == 10 => break,
                false => continue,
            }
            let views = self.views(|trial| trial.set(cell, nudged));
            let moves = self.moves_in(&views);
            let levers_with = |scale: i32| {
                let lever = move |moved: &Displaced| Lever {
                    cell,
                    axis: moved.axis,
                    scale,
                    figure: moved.figure,
                    scrolls: moved.scrolls,
                };
                lasting_moves(&moves, units * scale).into_iter().map(lever)
            };
            for &scale in scales {
                let levers: Vec<Lever> = levers_with(scale).chain(levers_with(-scale)).collect();
                if !levers.is_empty() {
                    return levers;
                }
            }
        }
        Vec::new()
    }

    /// The sprites that stay where they are in the level after a change. Those that flicker are in only some of the views.
    pub fn sprites_unmoved_by(&self, change: impl FnOnce(&mut Trial)) -> Vec<Shown> {
        let views = self.views(change);
        let mut unmoved = Vec::new();
        for (usual, changed) in self.usual.iter().zip(&views).skip(OWN_VIEW).take(2) {
            let scrolled = backdrop::scrolled(usual.scroll, changed.scroll);
            let stays = |sprite: &&Shown| {
                let is_there = |other: &Shown| likeness(other.area.moved(scrolled), sprite.area) > 0.5;
                changed
                    .sprites
                    .iter()
                    .any(|other| other.tile == sprite.tile && is_there(other))
            };
            unmoved.extend(usual.sprites.iter().filter(stays));
        }
        unmoved
    }

    fn moves_in(&self, views: &[View]) -> Vec<Vec<Displaced>> {
        let pairs = self.usual.iter().zip(views);
        pairs
            .map(|(usual, changed)| displaced(usual, changed, &self.fixtures))
            .collect()
    }

    pub fn coordinate_of(&self, lever: &Lever) -> Coordinate {
        Coordinate {
            fraction: self.fine_byte_of(lever).map(|cell| Address(cell.address())),
            ..Coordinate::of_byte(Address(lever.cell.address()), lever.scale as i8)
        }
    }

    /// The neighbour of a coarse byte in which half of the range moves the same sprites by half a unit.
    fn fine_byte_of(&self, coarse: &Lever) -> Option<Cell> {
        let ram = self.footage.ram(self.frame);
        let neighbours = [coarse.cell.0.wrapping_sub(1), coarse.cell.0 + 1];
        let is_fine = |&index: &usize| {
            let value = ram[index];
            let pixels = if value < 0x80 {
                coarse.scale / 2
            } else {
                -coarse.scale / 2
            };
            let moves = self.moves_in(&self.views(|trial| trial.set(Cell(index), value ^ 0x80)));
            let is_ours =
                |moved: &&Displaced| moved.axis == coarse.axis && moved.figure.area.overlaps(coarse.figure.area);
            lasting_moves(&moves, pixels).iter().any(is_ours)
        };
        let mut in_ram = neighbours.into_iter().filter(|&index| index < ram.len());
        in_ram.find(|index| coarse.scale.abs() > 1 && is_fine(index)).map(Cell)
    }
}

/// The groups that are about `pixels` off in several views and stay so, as they would not if a speed had been changed.
fn lasting_moves(moves: &[Vec<Displaced>], pixels: i32) -> Vec<&Displaced> {
    const TRAVEL: i32 = 16;

    // Nothing falls sideways, and a change of pose can swap two columns of sprites, which are 8 pixels apart.
    let drift = [1, DRIFT.min(pixels.abs() / 3)];
    let fits = |moved: &Displaced| (moved.pixels - pixels).abs() <= drift[moved.axis];
    let mut lasting: Vec<&Displaced> = Vec::new();
    for view in (OWN_VIEW..VIEWS).chain(0..OWN_VIEW) {
        for moved in moves[view].iter().filter(|moved| fits(moved)) {
            let is_same = |other: &Displaced| {
                other.axis == moved.axis && other.figure.area.grown(TRAVEL).overlaps(moved.figure.area)
            };
            let shows_it = |in_view: &&Vec<Displaced>| in_view.iter().any(|other| is_same(other) && fits(other));
            let is_lasting = moves.iter().filter(shows_it).count() >= 2 && moves[2..].iter().any(|it| shows_it(&it));
            if is_lasting && !lasting.iter().any(|known| is_same(known)) {
                lasting.push(moved);
            }
        }
    }
    lasting
}

/// The sprites of `usual` that are elsewhere in the level in `changed`, by the one distance that explains most of them.
fn displaced(usual: &View, changed: &View, fixtures: &[Shown]) -> Vec<Displaced> {
    let scrolled = backdrop::scrolled(usual.scroll, changed.scroll);
    let offset = |from: &Shown, to: &Shown| {
        [
            to.area.x + scrolled[0] - from.area.x,
            to.area.y + scrolled[1] - from.area.y,
        ]
    };
    let is_same = |from: &Shown, to: &Shown| from.tile == to.tile && offset(from, to) == [0, 0];
    let is_status = |sprite: &Shown| sprite.is_among(fixtures) && sprite.is_among(&changed.sprites);
    let has_left = |from: &&Shown| !is_status(from) && !changed.sprites.iter().any(|to| is_same(from, to));
    let has_come = |to: &&Shown| !usual.sprites.iter().any(|from| is_same(from, to));
    let left: Vec<&Shown> = usual.sprites.iter().filter(has_left).collect();
    let come: Vec<&Shown> = changed.sprites.iter().filter(has_come).collect();

    // A figure that is lifted changes its pose, so a sprite with another tile counts too, but for less.
    let mut votes = std::collections::BTreeMap::<[i32; 2], usize>::new();
    for from in &left {
        for to in come.iter().filter(|to| to.palette == from.palette) {
            *votes.entry(offset(from, to)).or_default() += if from.tile == to.tile { 3 } else { 1 };
        }
    }
    let is_straight = |[x, y]: [i32; 2]| x.abs().min(y.abs()) <= DRIFT && x.abs() != y.abs();
    let straight = votes.into_iter().filter(|&(offset, _)| is_straight(offset));
    let Some((best, _)) = straight.max_by_key(|&(_, votes)| votes) else {
        return Vec::new();
    };
    let axis = usize::from(best[1].abs() > best[0].abs());
    let has_moved = |from: &&Shown| come.iter().any(|to| offset(from, to) == best);
    let (moved, rest): (Vec<&Shown>, Vec<&Shown>) = left.into_iter().partition(has_moved);
    // A mirror image goes as far the other way.
    let opposite = best.map(|pixels| -pixels);
    let is_mirrored = |from: &&Shown| {
        come.iter()
            .any(|to| to.palette == from.palette && offset(from, to) == opposite)
    };
    let mirrored = rest.into_iter().filter(is_mirrored).collect();
    let mut groups = Vec::new();
    for (sprites, pixels) in [(moved, best[axis]), (mirrored, opposite[axis])] {
        let group = |figure| Displaced {
            axis,
            pixels,
            figure,
            scrolls: scrolled != [0, 0],
        };
        groups.extend(clusters(sprites.into_iter().map(Figure::of)).into_iter().map(group));
    }
    groups
}

/// Joins the figures that touch.
pub(crate) fn clusters(figures: impl IntoIterator<Item = Figure>) -> Vec<Figure> {
    let mut clusters: Vec<Figure> = Vec::new();
    for mut figure in figures {
        while let Some(index) = clusters
            .iter()
            .position(|other| other.area.grown(2).overlaps(figure.area))
        {
            figure = figure.union(clusters.swap_remove(index));
        }
        clusters.push(figure);
    }
    clusters
}

/// The part of two areas' bounds that both cover, from 0 to 1.
pub(crate) fn likeness(a: Rect, b: Rect) -> f32 {
    let size = |area: Rect| (area.w * area.h) as f32;
    a.intersection(b).map_or(0.0, |shared| size(shared) / size(a.union(b)))
}
