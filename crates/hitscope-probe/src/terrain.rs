//! Learns which background tiles are solid, by letting the player fall or walk into them.
//!
//! The game's own code decides each trial, so it does not matter how its map is stored. The result is kept by the tiles'
//! looks, which follow the scroll by themselves.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::Rect;
use hitscope_core::{Buttons, Rom, Snapshot};
use hitscope_session::backdrop::{self, Tile};
use rayon::prelude::*;

use crate::push::Push;
use crate::{Bench, Sighting, Subject, Witness};

/// Trials of one look at one moment, and in all, before and after they have disagreed.
const TRIALS_AT_ONCE: usize = 6;
const ENOUGH_TRIALS: u32 = 18;
const ENOUGH_DISPUTED_TRIALS: u32 = 90;
/// The share of trials in which a solid tile stops the player. An open one beside a wall does so too, but less often.
const SOLID_SHARE: f64 = 0.8;
/// Games treat the edges of the screen in ways of their own.
const PLAYFIELD: Rect = Rect { x: 12, y: 20, w: 232, h: 208 };

/// For each class, the looks that have it.
pub type Looks = BTreeMap<&'static str, BTreeSet<u32>>;

#[derive(Clone, Copy, Default)]
struct Tally {
    trials: u32,
    stops: u32,
    /// Trials that began with the feet inside the tile, and those of them that ended there or higher.
    inside_trials: u32,
    inside_stops: u32,
    harm_trials: u32,
    harms: u32,
}

impl Tally {
    fn is_settled(self) -> bool {
        let is_disputed = self.stops != 0 && self.stops != self.trials;
        self.trials >= if is_disputed { ENOUGH_DISPUTED_TRIALS } else { ENOUGH_TRIALS }
    }

    fn class(self) -> &'static str {
        let is_mostly = |count: u32, trials: u32| trials > 0 && f64::from(count) >= SOLID_SHARE * f64::from(trials);
        if self.harm_trials >= 2 && is_mostly(self.harms, self.harm_trials) {
            "hazard"
        } else if !is_mostly(self.stops, self.trials) {
            "open"
        } else if self.inside_trials >= 3 && self.inside_stops * 5 <= self.inside_trials {
            "platform"
        } else {
            "solid"
        }
    }

    fn add(&mut self, more: Self) {
        self.trials += more.trials;
        self.stops += more.stops;
        self.inside_trials += more.inside_trials;
        self.inside_stops += more.inside_stops;
        self.harm_trials += more.harm_trials;
        self.harms += more.harms;
    }
}

pub struct TerrainLearner {
    rom: Rom,
    subject: Subject,
    tallies: BTreeMap<u32, Tally>,
}

/// One moment, ready for trials.
struct Stage<'a> {
    subject: &'a Subject,
    sighting: Sighting,
    push: Push,
    witness: Option<(Witness, crate::Aftermath)>,
}

impl Stage<'_> {
    /// The move that puts the middle of the figure's bottom edge on a point.
    fn feet_at(&self, x: i32, y: i32) -> [i32; 2] {
        let figure = self.sighting.figure;
        [x - figure.x - figure.w / 2, y - figure.y - figure.h]
    }

    fn travel_from(&self, bench: &mut Bench, x: i32, y: i32) -> [i32; 2] {
        self.push.travel(self.subject, bench, self.sighting.position, self.feet_at(x, y))
    }

    fn try_tile(&self, bench: &mut Bench, tile: Tile, tries_harm: bool) -> Tally {
        let middle = tile.x + 4;
        let mut tally = Tally { trials: 1, ..Tally::default() };
        let is_stopped = self.push.is_stopped(self.travel_from(bench, middle, tile.y - 1));
        tally.stops = is_stopped.into();
        if is_stopped {
            tally.inside_trials = 1;
            tally.inside_stops = self.push.is_stopped(self.travel_from(bench, middle, tile.y + 7)).into();
        }
        if let Some((witness, usual)) = self.witness.as_ref().filter(|_| tries_harm) {
            bench.console.restore(&self.push.state);
            let feet = if is_stopped { tile.y } else { tile.y + 7 };
            for _ in 0..3 {
                self.subject.put(&mut bench.console, self.sighting.position, self.feet_at(middle, feet));
                bench.run(Buttons::empty(), 1);
            }
            self.subject.put(&mut bench.console, self.sighting.position, [0, 0]);
            tally.harm_trials = 1;
            tally.harms = witness.watch(bench).is_hurt(usual).into();
        }
        tally
    }
}

/// A few of a look's tiles from all over the screen, and others at each moment.
fn spread(tiles: &[Tile], turn: usize) -> Vec<Tile> {
    let count = tiles.len().min(TRIALS_AT_ONCE);
    (0..count).map(|nth| tiles[(nth * tiles.len() / count + turn * 7) % tiles.len()]).collect()
}

impl TerrainLearner {
    pub fn new(rom: &Rom, player: Subject) -> Self {
        Self { rom: rom.clone(), subject: player, tallies: BTreeMap::new() }
    }

    /// The tiles of the bench's next picture whose looks need more trials, by look.
    fn wanted(&self, bench: &mut Bench) -> BTreeMap<u32, Vec<Tile>> {
        let start = bench.console.snapshot();
        bench.watch_frame(Buttons::empty());
        let mut by_look = BTreeMap::<u32, Vec<Tile>>::new();
        for tile in backdrop::tiles(&bench.console) {
            let is_settled = self.tallies.get(&tile.look).is_some_and(|tally| tally.is_settled());
            if !is_settled && PLAYFIELD.contains([tile.x + 4, tile.y + 4]) {
                by_look.entry(tile.look).or_default().push(tile);
            }
        }
        bench.console.restore(&start);
        by_look
    }

    fn stage(&self, bench: &mut Bench) -> Option<Stage<'_>> {
        let sighting = self.subject.sight(bench)?;
        if !self.subject.moves_along(0) || !self.subject.moves_along(1) || !self.subject.is_steerable(bench) {
            return None;
        }
        let seen_at = bench.console.snapshot();
let push = Push::find(&self.subject, bench, sighting.position, sighting.figure)?;
let witness = Witness::new(&self.subject, &sighting, bench);
        bench.console.restore(&push.state);
        let usual = witness.watch(bench);
        bench.console.restore(&seen_at);
let witness = usual.is_unharmed().then_some((witness, usual));
        Some(Stage { subject: &self.subject, sighting, push, witness })
    }

    /// Tries the tiles on screen at one moment of play. A moment at which the player cannot be moved teaches nothing.
    pub fn learn(&mut self, state: &Snapshot) {
        let mut bench = Bench::at(&self.rom, state);
        if self.wanted(&mut bench).is_empty() {
            return;
        }
        let Some(stage) = self.stage(&mut bench) else {
            return;
        };
        let mut trials = Vec::new();
        for (look, tiles) in self.wanted(&mut bench) {
            let known = self.tallies.get(&look).copied().unwrap_or_default();
            // An enemy that happens to be there hurts too, so harm has to be seen again and again.
            let tries_harm = known.harms * 2 >= known.harm_trials && known.harm_trials < 8;
            let chosen = spread(&tiles, state.frame() as usize);
            let harm_trials = if known.harms > 0 { 3 } else { 1 };
            trials.extend(chosen.into_iter().enumerate().map(|(nth, tile)| (tile, tries_harm && nth < harm_trials)));
        }
        let try_tile = |bench: &mut Bench, &(tile, tries_harm): &(Tile, bool)| stage.try_tile(bench, tile, tries_harm);
        let results: Vec<Tally> = trials.par_iter().map_init(|| Bench::new(&self.rom), try_tile).collect();
        for ((tile, _), result) in trials.iter().zip(results) {
            self.tallies.entry(tile.look).or_default().add(result);
        }
    }

    /// Nothing, if the trials did not tell solid tiles from open ones.
    pub fn looks(&self) -> Looks {
        let mut looks = Looks::new();
        for (&look, tally) in &self.tallies {
            looks.entry(tally.class()).or_default().insert(look);
        }
        if looks.contains_key("open") && looks.len() > 1 { looks } else { Looks::new() }
    }
}
