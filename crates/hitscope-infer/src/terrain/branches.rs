//! Reads the terrain off the game's own branches, which needs no player who falls.
//!
//! The player is put on each tile of the screen. Some branch then goes one way at walls and the other way in the open. It is
//! known by following the tiles' looks, and by the player getting less far on one side of it.

use std::collections::BTreeMap;

use anyhow::Result;
use hitscope_core::{Buttons, Rom, Snapshot};
use hitscope_session::backdrop::{self, Tile};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::footing::{FRAMES_AT_REST, Footing, bear_out};
use super::{Looks, PLAYFIELD, Share};
use crate::player::guesses::Player;
use crate::trial::Footage;
use crate::trial::all_ram;
use crate::trial::{Edge, Trial};

const MOST_READINGS: usize = 8;
const MOST_ATTEMPTS: usize = 20;
/// A game may look at its map only in every other frame.
const TRACED_FRAMES: u8 = 2;
/// One lookup often serves several feelers, so its first few runs are told apart.
const RUNS_TOLD_APART: u8 = 4;
/// By then a player has begun to walk or to fall.
const PUSHED_FRAMES: u8 = 8;
/// A feeler is at most this many tiles from the middle of the figure.
const FURTHEST_FEELER: i32 = 3;
/// How well the looks must explain a branch, from 0 to 1.
const LEAST_FIT: f32 = 0.8;

/// A column and a row of tiles on screen.
type Place = [i32; 2];

/// One run of a branch in one frame of a visit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sign {
    edge: Edge,
    frame: u8,
    run: u8,
}

/// What happened with the player on one place.
struct Visit {
    place: Place,
    signs: FxHashSet<Sign>,
    /// The pixels that it got to the right and down.
    progress: i32,
    has_fallen: bool,
}

/// For each look, how often it was solid.
type Votes = BTreeMap<u32, Share>;

struct Screen<'a> {
    looks: FxHashMap<Place, u32>,
    footings: &'a [Footing],
    /// The place of the middle of the player.
    home: Place,
}

fn place_of(x: i32, y: i32, first_tile: [i32; 2]) -> Place {
    [(x - first_tile[0]).div_euclid(8), (y - first_tile[1]).div_euclid(8)]
}

fn visit(footage: &Footage, player: &Player, screen: &Screen, place: Place) -> Option<Visit> {
    let mut trial = Trial::at(footage, player.seen);
    let mut shift = |axis: usize| player.shift(&mut trial, axis, (place[axis] - screen.home[axis]) * 8);
    if !shift(0) || !shift(1) {
        return None;
    }
    let start = all_ram(&trial.console);
    trial.hold(Buttons::RIGHT);
    let mut signs = FxHashSet::default();
    for frame in 0..TRACED_FRAMES {
        let mut runs = FxHashMap::<u16, u8>::default();
        trial.trace(|edge| {
            let run = runs.entry(edge.pc).or_default();
            if *run < RUNS_TOLD_APART {
                signs.insert(Sign { edge, frame, run: *run });
                *run += 1;
            }
        });
    }
    for _ in TRACED_FRAMES..PUSHED_FRAMES {
        trial.press(Buttons::RIGHT);
    }
    let end = all_ram(&trial.console);
    // Being thrown out of a wall, or into another room, counts as no more than being stopped or running free.
    let travel = |axis: usize| (player.travel(&start, &end, axis) / 256).clamp(0, i32::from(PUSHED_FRAMES));
    Some(Visit {
        place,
        signs,
        progress: travel(0) + travel(1),
        has_fallen: travel(1) > 0,
    })
}

/// How much of the difference between two classes their keys explain, from 0 to 1.
fn fit<K>(votes: &BTreeMap<K, Share>) -> f32 {
    let mixture = |it: Share| (it.yes * (it.all - it.yes)) as f32 / (it.all - 1) as f32;
    let repeated: Vec<Share> = votes.values().copied().filter(|share| share.all > 1).collect();
    let whole = Share {
        yes: repeated.iter().map(|share| share.yes).sum(),
        all: repeated.iter().map(|share| share.all).sum(),
    };
    if whole.yes == 0 || whole.yes == whole.all {
        return 0.0;
    }
    1.0 - repeated.into_iter().map(mixture).sum::<f32>() / mixture(whole)
}

fn classes_of(votes: &Votes) -> Looks {
    let mut looks = Looks::new();
    for (&look, share) in votes {
        let class = if share.is_at_least(0.5) { "solid" } else { "open" };
        looks.entry(class).or_default().insert(look);
    }
    looks
}

/// One way to divide the places, with the side on which the player gets less far.
struct Division<'a> {
    visits: &'a [Visit],
    is_solid: Vec<bool>,
}

impl<'a> Division<'a> {
    fn of(visits: &'a [Visit], shows: &[bool]) -> Option<Self> {
        const LEAST_SIDE: usize = 40;
        const LEAST_HINDRANCE: f32 = 1.5;

        let mean_progress = |side: bool| {
            let on_side = visits.iter().zip(shows).filter(|&(_, &shown)| shown == side);
            let progress: Vec<i32> = on_side.map(|(visit, _)| visit.progress).collect();
            (progress.len() >= LEAST_SIDE).then(|| progress.iter().sum::<i32>() as f32 / progress.len() as f32)
        };
        let hindrance = mean_progress(false)? - mean_progress(true)?;
        let is_solid = shows.iter().map(|&shown| shown == (hindrance > 0.0)).collect();
        (hindrance.abs() >= LEAST_HINDRANCE).then_some(Self { visits, is_solid })
    }

    fn votes<K: Ord>(&self, key_of: impl Fn(Place) -> Option<K>) -> BTreeMap<K, Share> {
        let mut votes = BTreeMap::<K, Share>::new();
        for (visit, &is_solid) in self.visits.iter().zip(&self.is_solid) {
            if let Some(key) = key_of(visit.place) {
                votes.entry(key).or_default().add(Some(is_solid));
            }
        }
        votes
    }

    /// The looks' votes for the feeler that they explain best, and the worth of this reading.
    fn read(&self, screen: &Screen) -> Option<(f32, Votes)> {
        // The edges of the screen are tested too, and lie along plain rows of tiles as often as not.
        let is_a_limit = (0..2).any(|axis| fit(&self.votes(|place| Some(place[axis]))) > 0.98);
        if is_a_limit {
            return None;
        }
        let reach = || -FURTHEST_FEELER..=FURTHEST_FEELER;
        let feelers = reach().flat_map(|y| reach().map(move |x| [x, y]));
        let votes_of = |[dx, dy]: Place| self.votes(|[x, y]| screen.looks.get(&[x + dx, y + dy]).copied());
        let fitted = feelers.map(votes_of).map(|votes| (fit(&votes), votes));
        let open = self
            .visits
            .iter()
            .zip(&self.is_solid)
            .filter(|&(_, &is_solid)| !is_solid);
        let mut falls = Share::default();
        open.for_each(|(visit, _)| falls.add(Some(visit.has_fallen)));
        let is_possible = |votes: &Votes| bear_out(screen.footings, &classes_of(votes), falls.is_at_least(0.5));
        let possible = fitted.filter(|(fit, votes)| *fit >= LEAST_FIT && is_possible(votes));
        let (fit, votes) = possible.max_by(|a, b| a.0.total_cmp(&b.0))?;

        // A branch for one sort of wall fits as well as the one for all of them, but covers less.
        let solid = self.is_solid.iter().filter(|&&is_solid| is_solid).count() as f32;
        Some((fit.powi(4) * solid, votes))
    }
}

fn read_screen(footage: &Footage, player: &Player, screen: &Screen, places: &[Place]) -> Option<Votes> {
    let visits: Vec<Visit> = places
        .par_iter()
        .filter_map(|&place| visit(footage, player, screen, place))
        .collect();
    let signs: FxHashSet<&Sign> = visits.iter().flat_map(|visit| &visit.signs).collect();
    let where_shown = |sign: &Sign| visits.iter().map(|visit| visit.signs.contains(sign)).collect();
    let mut grids: Vec<Vec<bool>> = signs.into_iter().map(where_shown).collect();
    grids.sort_unstable();
    grids.dedup();
    let readings = grids
        .par_iter()
        .filter_map(|grid| Division::of(&visits, grid)?.read(screen));
    readings.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, votes)| votes)
}

/// A moment of the play at which the player can be steered.
struct Moment {
    footage: Footage<'static>,
    tiles: Vec<Tile>,
}

impl Moment {
    fn of(rom: &Rom, state: &Snapshot) -> Option<(Self, Footing)> {
        let frame = state.frame();
        let footage = Footage::standing(rom, state, FRAMES_AT_REST + 1);
        let figure = Player::by_sight(&footage, frame)?.figure.area;
        let mut trial = Trial::at(&footage, frame);
        trial.view(|trial| trial.play_to(frame + 2));
        let tiles = backdrop::tiles(&trial.console);
        let later = Player::by_sight(&footage, frame + FRAMES_AT_REST).map(|player| player.figure.area);
        let is_at_rest = later.is_some_and(|later| later.y + later.h == figure.y + figure.h);
        let footing = Footing::of(&tiles, figure, is_at_rest);
        (!tiles.is_empty()).then_some((Self { footage, tiles }, footing))
    }

    fn has_new_looks(&self, readings: &[Votes]) -> bool {
        let is_known = |look: u32| readings.iter().filter(|votes| votes.contains_key(&look)).count() >= 2;
        let unknown = self.tiles.iter().filter(|tile| !is_known(tile.look)).count();
        unknown * 12 > self.tiles.len()
    }

    /// The likeliest player, and the same with the bytes that keep step with it.
    fn players(&self) -> Vec<Player> {
        let mut guesses = Player::guesses(&self.footage, self.footage.frames.start);
        guesses.retain(|player| player.subject.is_whole());
        let with_copies = guesses.iter().find(|player| player.has_copies());
        guesses.first().into_iter().chain(with_copies).cloned().collect()
    }
}

fn read_moment(moment: &Moment, player: &Player, footings: &[Footing]) -> Option<Votes> {
    let tiles = &moment.tiles;
    let first_tile = [tiles[0].x, tiles[0].y];
    let in_playfield = tiles.iter().filter(|tile| PLAYFIELD.contains([tile.x + 4, tile.y + 4]));
    let places: Vec<Place> = in_playfield.map(|tile| place_of(tile.x, tile.y, first_tile)).collect();
    let [x, y] = player.figure.area.centre().map(|pixels| pixels as i32);
    let screen = Screen {
        looks: tiles
            .iter()
            .map(|tile| (place_of(tile.x, tile.y, first_tile), tile.look))
            .collect(),
        footings,
        home: place_of(x, y, first_tile),
    };
    read_screen(&moment.footage, player, &screen, &places)
}

/// Whether two screens that share some looks give nearly all of them the same class.
fn agree(one: &Votes, other: &Votes) -> bool {
    let mut alike = Share::default();
    for (look, ours) in one {
        alike.add(
            other
                .get(look)
                .map(|theirs| theirs.is_at_least(0.5) == ours.is_at_least(0.5)),
        );
    }
    alike.is_at_least(0.85)
}

/// The looks' classes, from the readings that another bears out. `each` is called for each moment, and can end the work.
pub fn looks_by_branches(rom: &Rom, moments: &[Snapshot], each: impl Fn() -> Result<()>) -> Result<Looks> {
    let (moments, footings): (Vec<_>, Vec<_>) = moments.par_iter().filter_map(|state| Moment::of(rom, state)).unzip();
    let mut readings = Vec::new();
    let mut attempts = 0;
    // Far apart at first, so that a few attempts see the whole play.
    let order = (0..8).flat_map(|first: usize| (first * 5 % 8..moments.len()).step_by(8));
    for moment in order.map(|index| &moments[index]) {
        each()?;
        let is_hopeless = readings.is_empty() && attempts >= MOST_ATTEMPTS / 2;
        if readings.len() == MOST_READINGS || attempts == MOST_ATTEMPTS || is_hopeless {
            break;
        }
        if moment.has_new_looks(&readings) {
            let players = moment.players();
            attempts += usize::from(!players.is_empty());
            readings.extend(players.iter().find_map(|player| read_moment(moment, player, &footings)));
        }
    }

    let mut merged = Votes::new();
    let is_borne_out = |ours: &&Votes| readings.iter().filter(|other| agree(ours, other)).count() >= 2;
    for (&look, share) in readings.iter().filter(is_borne_out).flatten() {
        let sum = merged.entry(look).or_default();
        sum.yes += share.yes;
        sum.all += share.all;
    }
    Ok(classes_of(&merged))
}
