//! Finds the bytes that hold an object's position: each byte that the game reads is changed, and the sprites are watched.

use hitscope_collide::Rect;
use hitscope_core::{Buttons, Memory, Rom, Snapshot};
use rayon::prelude::*;

use super::{
    Coordinate, FRAMES_TO_SHOW, LARGEST_FIGURE, NUDGE, Subject, bounds, largest_cluster, sprites_moved, watch,
};
use crate::Bench;
use crate::bench::{Shown, View, shown_sprites};
use crate::high_byte::{self, Ran};

/// How long a direction is held, to see which bytes it changes.
const STEERING_FRAMES: u32 = 16;

/// What is added to a byte, and the pixels for each unit that would then move a sprite by about `NUDGE`. A byte counts
/// pixels, or is the high byte of a number with fractions.
const TRIES: [(i32, &[i32]); 4] = [(NUDGE, &[1, -1]), (1, &[16, 8]), (2, &[4]), (4, &[2])];
/// A changed position has moved its sprites equally far this many frames later, while a changed speed has not.
const LATER_FRAMES: u32 = 2;

/// A byte that moves some sprites.
#[derive(Clone, Debug)]
struct Lever {
    address: u16,
    axis: usize,
    /// Pixels for each unit of the byte.
    gain: i32,
    sprites: Vec<usize>,
    /// The byte keeps what was written to it, as a copy that is worked out anew does not.
    lasts: bool,
}

struct Finder<'a> {
    rom: &'a Rom,
    state: &'a Snapshot,
    usual: View,
    usual_end: Snapshot,
    usual_later: View,
    trace: Vec<Ran>,
}

fn later_view(bench: &mut Bench) -> View {
    bench.run(Buttons::empty(), LATER_FRAMES - 1);
    bench.watch_frame(Buttons::empty())
}

impl<'a> Finder<'a> {
    fn new(rom: &'a Rom, state: &'a Snapshot) -> Self {
        let mut bench = Bench::at(rom, state);
        let (usual, _) = watch(&mut bench);
        let usual_end = bench.console.snapshot();
        let usual_later = later_view(&mut bench);
        bench.console.restore(state);
        bench.hold(Buttons::RIGHT);
        let trace = high_byte::trace_frames(&mut bench.console, FRAMES_TO_SHOW as u32);
        Self {
            rom,
            state,
            usual,
            usual_end,
            usual_later,
            trace,
        }
    }

    /// The view after adding to a byte; `None` if the byte would wrap.
    fn view_after(&self, bench: &mut Bench, address: u16, by: i32) -> Option<View> {
        bench.console.restore(self.state);
        let value = u8::try_from(i32::from(bench.console.peek(address)) + by).ok()?;
        bench.console.write(Memory::Cpu, address.into(), value);
        Some(watch(bench).0)
    }

    fn lever_with_gain(&self, bench: &mut Bench, address: u16, by: i32, gains: &[i32]) -> Option<Lever> {
        let changed = self.view_after(bench, address, by)?;
        let value = bench.console.peek(address);
        let later = later_view(bench);
        bench.console.restore(&self.usual_end);
        let kept = i32::from(value.wrapping_sub(bench.console.peek(address)) as i8);
        let mut best: Option<Lever> = None;
        for axis in 0..2 {
            for &gain in gains {
                let moved = sprites_moved(&self.usual, &changed, axis, by * gain);
                let sprites = largest_cluster(&self.usual, &moved);
                if sprites.len() > best.as_ref().map_or(0, |best| best.sprites.len()) {
                    let is_speed = sprites_moved(&self.usual_later, &later, axis, 2 * by * gain).len() >= sprites.len();
                    let lasts = (kept - by).abs() <= by.abs() / 4 && !is_speed;
                    best = Some(Lever {
                        address,
                        axis,
                        gain,
                        sprites,
                        lasts,
                    });
                }
            }
        }
        best
    }

    /// A wall may be in the way on one side.
    fn lever(&self, bench: &mut Bench, address: u16) -> Option<Lever> {
        let has_no_effect = |bench: &mut Bench, by| {
            let changed = self.view_after(bench, address, by);
            changed.map(|changed| changed.sprites == self.usual.sprites && changed.scroll == self.usual.scroll)
        };
        if [-NUDGE, NUDGE]
            .into_iter()
            .all(|by| has_no_effect(bench, by) != Some(false))
        {
            return None;
        }
        let mut levers = Vec::new();
        for (by, gains) in TRIES.into_iter().rev() {
            levers.extend(self.lever_with_gain(bench, address, by, gains));
            levers.extend(self.lever_with_gain(bench, address, -by, gains));
        }
        levers
            .into_iter()
            .max_by_key(|lever| (self.is_one_object(lever), lever.lasts, lever.sprites.len()))
    }

    fn levers(&self, addresses: &[u16]) -> Vec<Lever> {
        let lever = |bench: &mut Bench, &address: &u16| self.lever(bench, address);
        let levers = addresses.par_iter().map_init(|| Bench::new(self.rom), lever).flatten();
        levers.filter(|lever| self.is_one_object(lever)).collect()
    }

    fn is_one_object(&self, lever: &Lever) -> bool {
        bounds(&self.usual, &lever.sprites).is_some_and(|figure| figure.w.max(figure.h) <= LARGEST_FIGURE)
    }

    /// Whether moving the coordinate by `pixels` moves the lever's sprites so far.
    fn moves_truly(&self, coordinate: &Coordinate, lever: &Lever, pixels: i32) -> bool {
        let mut bench = Bench::at(self.rom, self.state);
        let raw = coordinate.raw(&bench.console) + ((coordinate.sign * pixels) << coordinate.fraction_bits);
        coordinate.set_raw(&mut bench.console, raw);
        let (changed, _) = watch(&mut bench);
        // The sprites may be dealt out anew when others come into view.
        let mut expected = bounds(&self.usual, &lever.sprites).unwrap_or_default();
        let scrolled = hitscope_session::backdrop::scrolled(self.usual.scroll, changed.scroll);
        let mut shift = [-scrolled[0], -scrolled[1]];
        shift[lever.axis] += pixels;
        expected.x += shift[0];
        expected.y += shift[1];
        let palette = self.usual.sprite(lever.sprites[0]).map(|sprite| sprite.palette);
        let is_there = |sprite: &Shown| Some(sprite.palette) == palette && sprite.area.overlaps(expected);
        changed.sprites.iter().any(is_there)
    }

    /// The byte below one that counts tiles, which holds pixels and their fractions.
    fn low_byte(&self, lever: &Lever, addresses: &[u16]) -> Option<u16> {
        let half_tile = |bench: &mut Bench, &address: &u16| {
            // Half of a smaller unit is too little to see.
            lever.gain >= NUDGE
                && [-128, 128].into_iter().any(|by| {
                    let changed = self.view_after(bench, address, by);
                    let pixels = by * lever.gain / 256;
                    let moved = changed.map(|changed| sprites_moved(&self.usual, &changed, lever.axis, pixels));
                    moved.is_some_and(|moved| moved.contains(&lever.sprites[0]))
                })
        };
        let carries_into = |low: &u16| high_byte::candidates(&self.trace, *low).contains(&lever.address);
        let mut bench = Bench::new(self.rom);
        let mut likely = addresses
            .iter()
            .copied()
            .filter(|low| carries_into(low) || low + 1 == lever.address);
        likely
            .clone()
            .find(|low| half_tile(&mut bench, low))
            .or_else(|| likely.clone().find(carries_into))
            .or_else(|| likely.next().filter(|_| lever.gain < NUDGE))
    }

    fn coordinate(&self, lever: &Lever, addresses: &[u16]) -> Option<Coordinate> {
        if lever.gain.abs() > 1 {
            let bytes = vec![self.low_byte(lever, addresses)?, lever.address];
            return Some(Coordinate {
                bytes,
                fraction_bits: 8 - lever.gain.ilog2(),
                sign: 1,
            });
        }
        let alone = Coordinate {
            bytes: vec![lever.address],
            fraction_bits: 0,
            sign: lever.gain,
        };
        let with_high = |high: u16| Coordinate {
            bytes: vec![lever.address, high],
            ..alone.clone()
        };
        let by_arithmetic = high_byte::candidates(&self.trace, lever.address);
        let is_in_ram = |high: &u16| addresses.contains(high);
        let Some(pixels) = self.move_across_carry(lever) else {
            return Some(
                by_arithmetic
                    .into_iter()
                    .find(is_in_ram)
                    .map_or(alone.clone(), with_high),
            );
        };
        let works = |coordinate: &Coordinate| self.moves_truly(coordinate, lever, pixels);
        let likeliest = by_arithmetic.into_iter().filter(is_in_ram).map(with_high).find(works);
        if likeliest.is_some() || works(&alone) {
            return Some(likeliest.unwrap_or(alone));
        }
        Some(
            addresses
                .par_iter()
                .map(|&high| with_high(high))
                .find_first(works)
                .unwrap_or(alone),
        )
    }

    /// A move that makes the lever's byte wrap and keeps its sprites on screen, if there is one.
    fn move_across_carry(&self, lever: &Lever) -> Option<i32> {
        let value = i32::from(Bench::at(self.rom, self.state).console.peek(lever.address));
        let figure = bounds(&self.usual, &lever.sprites)?;
        let start = [figure.x, figure.y][lever.axis];
        let moves = [256 + 2 - value, -2 - value].map(|units| units * lever.gain);
        moves.into_iter().find(|pixels| (8..216).contains(&(start + pixels)))
    }

    /// The subject that one sprite belongs to.
    fn subject_of(&self, sprite: usize, levers: &[Lever], addresses: &[u16]) -> Option<Subject> {
        let coordinate = |axis: usize| {
            let mut own: Vec<&Lever> = levers
                .iter()
                .filter(|it| it.axis == axis && it.sprites.contains(&sprite))
                .collect();
            // An offset that serves only the drawing is seldom written.
            let is_kept_up = |lever: &Lever| high_byte::is_written(&self.trace, lever.address);
            own.sort_by_key(|lever| {
                std::cmp::Reverse((lever.lasts, lever.gain > 0, is_kept_up(lever), lever.sprites.len()))
            });

            own.into_iter().find_map(|lever| self.coordinate(lever, addresses))
        };
        let axes = [coordinate(0), coordinate(1)];
        axes.iter().any(Option::is_some).then_some(Subject { axes })
    }
}

fn distance(one: Rect, other: Rect) -> i32 {
    (one.x - other.x).abs() + (one.y - other.y).abs()
}

/// The bytes that end up different after holding opposite directions.
fn steered_bytes(rom: &Rom, state: &Snapshot, addresses: &[u16]) -> Vec<u16> {
    let mut bench = Bench::new(rom);
    let mut values_after = |buttons: Buttons| -> Vec<u8> {
        bench.console.restore(state);
        bench.run(buttons, STEERING_FRAMES);
        addresses.iter().map(|&address| bench.console.peek(address)).collect()
    };
    let mut steered = Vec::new();
    for (one, other) in [
        (Buttons::LEFT, Buttons::RIGHT),
        (Buttons::UP, Buttons::DOWN),
        (Buttons::A, Buttons::empty()),
    ] {
        let first = values_after(one);
        let second = values_after(other);
        steered.extend(
            (0..addresses.len())
                .filter(|&at| first[at] != second[at])
                .map(|at| addresses[at]),
        );
    }
    steered
}

impl Subject {
    /// The object that has a sprite at, or close to, a pixel of the state's picture.
    pub fn under(rom: &Rom, state: &Snapshot, pixel: [i32; 2]) -> Option<Self> {
        const CLICK_REACH: i32 = 6;

        let point = Rect {
            x: pixel[0] - 4,
            y: pixel[1] - 4,
            w: 8,
            h: 8,
        };
        let mut bench = Bench::at(rom, state);
        let mut views = vec![shown_sprites(&bench.console)];
        for _ in 0..FRAMES_TO_SHOW {
            bench.run(Buttons::empty(), 1);
            views.push(shown_sprites(&bench.console));
        }
        let finder = Finder::new(rom, state);
        let addresses = high_byte::bytes_read(&finder.trace);
        let levers = finder.levers(&addresses);

        // Games deal their sprites out anew for each picture, and let some flicker.
        let is_clicked = |sprite: &&Shown| sprite.area.grown(CLICK_REACH).contains(pixel);
        let mut clicked: Vec<&Shown> = views[..2].iter().flatten().filter(is_clicked).collect();
        clicked.sort_by_key(|sprite| distance(sprite.area, point));
        clicked.into_iter().find_map(|first| {
            let later = finder
                .usual
                .sprites
                .iter()
                .filter(|sprite| sprite.palette == first.palette);
            let followed = later.min_by_key(|sprite| distance(sprite.area, first.area))?;
            let is_near = distance(followed.area, first.area) <= 8 * FRAMES_TO_SHOW as i32;
            finder
                .subject_of(followed.index, &levers, &addresses)
                .filter(|_| is_near)
        })
    }

    /// The object that the first controller moves, if there is one now.
    pub fn player(rom: &Rom, state: &Snapshot) -> Option<Self> {
        best_player(Self::steered(rom, state), rom, std::slice::from_ref(state))
    }

    /// The object that the first controller moves through most of a play. In a menu that is a cursor, and for a moment it
    /// may be a weapon.
    pub fn player_of_play(rom: &Rom, moments: &[Snapshot]) -> Option<Self> {
        const SEARCHED: usize = 7;
        const MOST_TRIED: usize = 28;

        // The step is a prime, so that those tried first are from all over the play.
        let scattered =
            (0..moments.len().min(MOST_TRIED)).map(|nth| &moments[(moments.len() / 2 + nth * 29) % moments.len()]);
        let mut candidates = Vec::new();
        let mut in_play = Vec::new();
        for state in scattered {
            let found = Self::steered(rom, state);
            if !found.is_empty() {
                in_play.push(state.clone());
            }
            candidates.extend(found);
            if in_play.len() == SEARCHED {
                break;
            }
        }
        best_player(candidates, rom, &in_play)
    }

    /// The objects whose position depends on the controller.
    fn steered(rom: &Rom, state: &Snapshot) -> Vec<Self> {
        let finder = Finder::new(rom, state);
        let addresses = high_byte::bytes_read(&finder.trace);
        let steered = steered_bytes(rom, state, &addresses);
        if steered.is_empty() {
            return Vec::new();
        }
        let levers = finder.levers(&addresses);
        // A byte that counts tiles need not change in so short a time, but its low byte does.
        let is_steered = |subject: &Subject, axis| subject.bytes(axis).iter().any(|byte| steered.contains(byte));
        let mut firsts: Vec<&Lever> = levers.iter().filter(|lever| lever.lasts).collect();
        firsts.retain(|lever| lever.gain > 1 || steered.contains(&lever.address));
        firsts.sort_by_key(|lever| std::cmp::Reverse(lever.sprites.len()));
        let mut subjects: Vec<Subject> = Vec::new();
        for lever in firsts {
            if !subjects
                .iter()
                .any(|known| known.bytes(lever.axis).contains(&lever.address))
            {
                subjects.extend(finder.subject_of(lever.sprites[0], &levers, &addresses));
            }
        }
        subjects.retain(|subject| is_steered(subject, 0) || is_steered(subject, 1));
        subjects
    }
}

/// Each x of the candidates is tried with each y, as either may have been found wrong at some moment.
fn best_player(candidates: Vec<Subject>, rom: &Rom, moments: &[Snapshot]) -> Option<Subject> {
    let distinct = |axis: usize| {
        let mut coordinates = Vec::new();
        for candidate in &candidates {
            if !coordinates.contains(&candidate.axes[axis]) {
                coordinates.push(candidate.axes[axis].clone());
            }
        }
        coordinates
    };
    let mut subjects = Vec::new();
    for x in distinct(0) {
        subjects.extend(distinct(1).into_iter().map(|y| Subject { axes: [x.clone(), y] }));
    }
    let rank = |subject: &Subject| {
        let merit: usize = moments.iter().map(|state| merit(subject, rom, state)).sum();
        let votes = |axis: usize| {
            candidates
                .iter()
                .filter(|other| other.axes[axis] == subject.axes[axis])
                .count()
        };
        (merit, subject.bytes(0).len(), votes(0) + votes(1))
    };
    let ranks: Vec<_> = subjects.par_iter().map(rank).collect();
    let best = subjects.into_iter().zip(ranks).rev().max_by_key(|(_, rank)| *rank);
    best.filter(|(_, (merit, ..))| *merit > 0).map(|(subject, _)| subject)
}

/// How much like the player an object is at one moment: it obeys, and the same sprites move with both its coordinates.
fn merit(subject: &Subject, rom: &Rom, state: &Snapshot) -> usize {
    let obedience = obedience(subject, rom, state);
    if obedience == 0 {
        return 0;
    }
    let mut bench = Bench::at(rom, state);
    let (usual, _) = watch(&mut bench);
    let mut sprites_moved_along = |axis: usize| {
        let nudges = [-NUDGE, NUDGE].map(|pixels| {
            bench.console.restore(state);
            let mut offset = [0, 0];
            offset[axis] = pixels;
            let home = subject.position(&bench.console);
            subject.put(&mut bench.console, home, offset);
            sprites_moved(&usual, &watch(&mut bench).0, axis, pixels)
        });
        nudges.concat()
    };
    let across = sprites_moved_along(0);
    let down = sprites_moved_along(1);
    let is_one_figure = across.iter().any(|sprite| down.contains(sprite));
    obedience + usize::from(!across.is_empty()) + 2 * usize::from(is_one_figure)
}

/// In how many ways an object goes as the pad says: right of where left takes it, below where up does, up with A.
fn obedience(subject: &Subject, rom: &Rom, state: &Snapshot) -> usize {
    let mut bench = Bench::new(rom);
    let mut position_after = |buttons: Buttons| {
        bench.console.restore(state);
        bench.run(buttons, STEERING_FRAMES);
        subject.position(&bench.console)
    };
    let pairs = [
        (Buttons::LEFT, Buttons::RIGHT, 0),
        (Buttons::UP, Buttons::DOWN, 1),
        (Buttons::A, Buttons::empty(), 1),
    ];
    let obeys = |&(less, more, axis): &(Buttons, Buttons, usize)| {
        let from = position_after(less);
        subject.distance(from, position_after(more))[axis] > 0
    };
    pairs.iter().map(obeys).filter(|&obeys| obeys).count()
}
