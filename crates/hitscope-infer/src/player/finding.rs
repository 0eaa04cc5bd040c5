//! Chooses the player of a play, or the object under a pixel, and finds the bytes into which its position carries.

use anyhow::Result;
use hitscope_collide::Rect;
use hitscope_core::{Buttons, Rom, Snapshot};
use hitscope_formats::Take;
use hitscope_profile::{Address, Coordinate, Subject};
use hitscope_session::backdrop::scrolled;
use hitscope_session::{Progress, Replay};
use rayon::prelude::*;

use super::control::{STEERINGS, steered_apart};
use super::guesses::Player;
use super::high_byte::{self, Ran};
use super::levers::{Lever, Survey, likeness};
use super::sighting::{NUDGE, sprites_moved, watch};
use crate::stretches;
use crate::trial::{Cell, Footage, Trial};

/// The object that has a sprite at, or close to, a pixel of the state's picture.
pub fn subject_under(rom: &Rom, state: &Snapshot, pixel: [i32; 2]) -> Option<Subject> {
    /// A click may be a little off, and the object has moved on by the time that a change shows.
    const REACH: i32 = 16;
    let footage = Footage::standing(rom, state, 1);
    let survey = Survey::new(&footage, state.frame(), None);
    let levers = survey.levers(&Trial::at(&footage, state.frame()).live_cells(4));
    let point = Rect::around([pixel])?;
    let distance = |area: Rect| area.gaps(point).into_iter().fold(0, i32::max);
    let figures_moved = |lever: &Lever| levers.iter().filter(|other| other.cell == lever.cell).count();
    let written = survey.written_bytes();
    let rank = |lever: &&Lever| {
        let is_constant = !written.contains(&lever.cell.address());
        (lever.scale < 0, figures_moved(lever), lever.scale.abs(), is_constant)
    };

    let near = levers.iter().filter(|lever| distance(lever.figure.area) <= REACH);
    let anchor = near.min_by_key(|lever| (distance(lever.figure.area) / 4, rank(lever)))?;
    let figure = anchor.figure.area;
    let coordinate_along = |axis: usize| {
        let is_its = |lever: &&Lever| lever.axis == axis && likeness(lever.figure.area, figure) >= Player::SAME_FIGURE;
        Some(survey.coordinate_of(levers.iter().filter(is_its).min_by_key(rank)?))
    };
    let subject = Subject::of_axes([0, 1].map(coordinate_along));
    Some(Carries::at(&footage).complete(&subject, figure))
}

/// The player of a replay: its profile's, or else the one that is found.
pub fn player_of_replay(replay: &Replay, progress: &Progress) -> Result<Option<Subject>> {
    if let Some(player) = replay.profile.as_ref().and_then(|profile| profile.player.as_ref()) {
        return Ok(Some(player.subject.clone()));
    }
    Ok(player_of_play(&replay.game.rom, &stretches::moments(replay, progress)?))
}

/// The player from `state` on. It is looked for at several moments, as one alone can mislead.
pub fn player_from(rom: &Rom, take: &Take, state: &Snapshot) -> Result<Option<Subject>> {
    const MOMENTS: usize = 6;
    const FRAMES_BETWEEN: u32 = 25;
    let mut console = Trial::from_state(rom, state).console;
    let mut moments = Vec::new();
    for _ in 0..MOMENTS {
        moments.push(console.snapshot());
        for _ in 0..FRAMES_BETWEEN {
            take.run_frame(&mut console)?;
        }
    }
    Ok(player_of_play(rom, &moments))
}

/// The object that the first controller moves through most of a play. In a menu that is a cursor, and for a moment it may
/// be a weapon.
pub fn player_of_play(rom: &Rom, moments: &[Snapshot]) -> Option<Subject> {
    const MOST_SEARCHED: usize = 7;
    const MOST_TRIED: usize = 28;
    /// The search ends early when the first moments all have the same likeliest guess.
    const UNANIMOUS: usize = 3;
    let mut candidates = Vec::new();
    let mut likeliest = Vec::new();
    let mut in_play = Vec::new();
    for nth in 0..moments.len().min(MOST_TRIED) {
        // The step is a prime, so that those tried first are from all over the play.
        let state = &moments[(moments.len() / 2 + nth * 29) % moments.len()];
        let found = candidates_at(rom, state);
        let Some(first) = found.first() else {
            continue;
        };
        likeliest.push(first.clone());
        in_play.push(state.clone());
        candidates.extend(found);
        let is_settled = likeliest.iter().all(|other| *other == likeliest[0] && other.is_whole());
        if in_play.len() == MOST_SEARCHED || in_play.len() == UNANIMOUS && is_settled {
            break;
        }
    }
    best_player(&candidates, rom, &in_play)
}

/// A camera keeps step with the player too, so guesses with copies are left to the harms, which can prove them.
fn candidates_at(rom: &Rom, state: &Snapshot) -> Vec<Subject> {
    let footage = Footage::standing(rom, state, 1);
    let mut guesses = Player::guesses(&footage, state.frame());
    guesses.retain(|guess| !guess.has_copies());
    if guesses.is_empty() {
        return Vec::new();
    }
    let carries = Carries::at(&footage);
    let complete = |guess: &Player| carries.complete(&guess.subject, guess.figure.area);
    guesses.iter().map(complete).collect()
}

/// Each x of the candidates is tried with each y, as either may have been found wrong at some moment.
fn best_player(candidates: &[Subject], rom: &Rom, moments: &[Snapshot]) -> Option<Subject> {
    let distinct = |axis: usize| {
        let mut coordinates = Vec::new();
        for candidate in candidates {
            if !coordinates.contains(&candidate.axis(axis)) {
                coordinates.push(candidate.axis(axis));
            }
        }
        coordinates
    };
    let mut subjects = Vec::new();
    for x in distinct(0) {
        subjects.extend(
            distinct(1)
                .into_iter()
                .map(|y| Subject::of_axes([x.cloned(), y.cloned()])),
        );
    }
    let rank = |subject: &Subject| {
        let merit: usize = moments.iter().map(|state| merit(subject, rom, state)).sum();
        let votes = |axis: usize| {
            let is_alike = |other: &&Subject| other.axis(axis) == subject.axis(axis);
            candidates.iter().filter(is_alike).count()
        };
        let width = subject.x.as_ref().map_or(0, |x| x.bytes().count());
        (merit, width, votes(0) + votes(1))
    };
    let ranks: Vec<_> = subjects.par_iter().map(rank).collect();
    let best = subjects.into_iter().zip(ranks).rev().max_by_key(|(_, rank)| *rank);
    best.filter(|(_, (merit, ..))| *merit > 0).map(|(subject, _)| subject)
}

/// How much like the player an object is at one moment: it obeys, and the same sprites move with both its coordinates.
fn merit(subject: &Subject, rom: &Rom, state: &Snapshot) -> usize {
    let mut trial = Trial::from_state(rom, state);
    let obeys = |&&(ways, axis): &&([Buttons; 2], usize)| steered_apart(subject, &mut trial, ways)[axis] >= 256;
    let obedience = STEERINGS.iter().filter(obeys).count();
    if obedience == 0 {
        return 0;
    }
    let home = subject.position(&trial.console);
    let (usual, _) = watch(&mut trial);
    let mut sprites_moved_along = |axis: usize| {
        let nudges = [-NUDGE, NUDGE].map(|pixels| {
            trial.console.restore(state);
            subject.put_along(&mut trial.console, home, axis, pixels);
            sprites_moved(&usual, &watch(&mut trial).0, axis, pixels)
        });
        nudges.concat()
    };
    let across = sprites_moved_along(0);
    let down = sprites_moved_along(1);
    let is_one_figure = across.iter().any(|sprite| down.contains(sprite));
    obedience + usize::from(!across.is_empty()) + 2 * usize::from(is_one_figure)
}

/// Finds the other bytes of a number that is longer than one, at one moment.
struct Carries<'a> {
    footage: &'a Footage<'a>,
    trace: Vec<Ran>,
    live: Vec<Address>,
}

impl<'a> Carries<'a> {
    fn at(footage: &'a Footage<'a>) -> Self {
        let mut trial = Trial::at(footage, footage.frames.start);
        trial.hold(Buttons::RIGHT);
        let live = Trial::at(footage, footage.frames.start).live_cells(4);
        Self {
            footage,
            trace: high_byte::trace_frames(&mut trial.console, 3),
            live: live.into_iter().map(|cell| Address(cell.address())).collect(),
        }
    }

    /// The bytes into which the game's own sums carry from this one, the likeliest first.
    fn above(&self, low: Address) -> impl Iterator<Item = Address> {
        let candidates = high_byte::candidates(&self.trace, low.0).into_iter().map(Address);
        candidates.filter(|high| self.live.contains(high))
    }

    fn complete(&self, subject: &Subject, figure: Rect) -> Subject {
        let complete_axis = |axis: usize| {
            let mut coordinate = subject.axis(axis)?.clone();
            if coordinate.scale.abs() == 1 {
                coordinate.high = self.high_byte_of(&coordinate, axis, figure);
            } else if coordinate.fraction.is_none() {
                let carries_into = |&low: &Address| self.above(low).any(|high| high == coordinate.byte);
                coordinate.fraction = self.live.iter().copied().find(carries_into);
            }
            Some(coordinate)
        };
        Subject::of_axes([0, 1].map(complete_axis))
    }

    /// Where the figure can be moved across the byte's wrap and stay on screen, that move is the proof.
    fn high_byte_of(&self, low: &Coordinate, axis: usize, figure: Rect) -> Option<Address> {
        let value = i32::from(self.footage.ram(self.footage.frames.start)[Cell::at(low.byte.0).0]);
        let start = [figure.x, figure.y][axis];
        let moves = [256 + 2 - value, -2 - value].map(|units| units * i32::from(low.scale));
        let Some(pixels) = moves.into_iter().find(|pixels| (8..216).contains(&(start + pixels))) else {
            return self.above(low.byte).next();
        };
        let works = |high: Option<Address>| self.moves_truly(Coordinate { high, ..low.clone() }, axis, pixels, figure);
        let likeliest = self.above(low.byte).find(|&high| works(Some(high)));
        if likeliest.is_some() || works(None) {
            return likeliest;
        }
        self.live.par_iter().copied().find_first(|&high| works(Some(high)))
    }

    /// Whether moving the coordinate by `pixels` moves the figure so far.
    fn moves_truly(&self, coordinate: Coordinate, axis: usize, pixels: i32, figure: Rect) -> bool {
        let mut axes = [None, None];
        axes[axis] = Some(coordinate);
        let subject = Subject::of_axes(axes);
        let start = self.footage.frames.start;
        let (usual, _) = watch(&mut Trial::at(self.footage, start));
        let mut trial = Trial::at(self.footage, start);
        let home = subject.position(&trial.console);
        subject.put_along(&mut trial.console, home, axis, pixels);
        let (changed, _) = watch(&mut trial);

        let mut shift = scrolled(changed.scroll, usual.scroll);
        shift[axis] += pixels;
        let expected = figure.moved(shift);
        // The sprites may be dealt out anew when others come into view, so they are known by their palette.
        let own = usual.sprites.iter().filter(|sprite| sprite.area.overlaps(figure));
        let mut there = changed.sprites.iter().filter(|sprite| sprite.area.overlaps(expected));
        there.any(|sprite| own.clone().any(|ours| ours.palette == sprite.palette))
    }
}
