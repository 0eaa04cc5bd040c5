//! What a sign means: the subject is held at one of its places, put back, and watched.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use hitscope_core::{Buttons, Console, Stop, Watch};
use hitscope_session::{HarmWatch, Progress};
use rayon::prelude::*;

use super::signs::{FRAMES, Grid, Sign, SignClass};
use super::{PITCH, Probe, Reaction};

use crate::harm::aftermath::{Aftermath, Witness};
use crate::trial::Trial;

/// The most places that are tried at first, and then to confirm each sign that seems to mean something.
const MOST_SAMPLES: usize = 110;
const CONFIRMATIONS: usize = 5;
const MOST_ROUNDS: usize = 4;
/// The region around an object is no larger than this, while one of terrain or of a camera is.
const LARGEST_OBJECT_REGION: i32 = 72;

/// What happened at one place.
struct Sample {
    is_hurt: bool,
    bounces: bool,
    changes: Vec<usize>,
}

struct Judge<'a> {
    probe: &'a Probe,
    grid: &'a Grid,
    witness: Witness,
    usual: Aftermath,
    /// A harm that comes wherever the subject is says nothing of a place.
    heeds_known_harms: bool,
    /// By index in the grid.
    samples: BTreeMap<usize, Sample>,
    /// By place, as it takes long to find out.
    health_costs: Mutex<BTreeMap<[i32; 2], bool>>,
}

fn visit(
    probe: &Probe,
    witness: &Witness,
    trial: &mut Trial,
    place: [i32; 2],
    prepare: &dyn Fn(&mut Console),
) -> Aftermath {
    trial.console.restore(&probe.state);
    prepare(&mut trial.console);
    for _ in 0..FRAMES {
        probe
            .subject
            .put(&mut trial.console, probe.home, probe.offset_to(place));
        trial.press_for(Buttons::empty(), 1);
    }
    probe.subject.put(&mut trial.console, probe.home, [0, 0]);
    witness.watch(trial)
}

fn shows_a_known_harm(probe: &Probe, place: [i32; 2]) -> bool {
    let mut console = Trial::from_state(&probe.rom, &probe.state).console;
    let mut watch = HarmWatch::new(probe.harms.clone());
    watch.install_watches(&mut console);
    console.set_input(Default::default());
    (0..FRAMES).any(|_| {
        probe.subject.put(&mut console, probe.home, probe.offset_to(place));
        watch.run_frame(&mut console)
    })
}

impl<'a> Judge<'a> {
    fn new(probe: &'a Probe, grid: &'a Grid) -> Self {
        let mut trial = Trial::from_state(&probe.rom, &probe.state);
        let witness = Witness::new(&probe.subject, &probe.sighting, &mut trial);
        let usual = visit(probe, &witness, &mut trial, probe.home_place(), &|_| {});
        let mut some_places = grid.places.iter().step_by(grid.places.len().div_ceil(8));
        let has_safe_place = some_places.any(|&place| !shows_a_known_harm(probe, place));
        Self {
            probe,
            grid,
            witness,
            usual,
            heeds_known_harms: !probe.harms.is_empty() && has_safe_place,
            samples: BTreeMap::new(),
            health_costs: Mutex::default(),
        }
    }

    fn sample(&self, trial: &mut Trial, place: [i32; 2]) -> Sample {
        let aftermath = visit(self.probe, &self.witness, trial, place, &|_| {});
        Sample {
            is_hurt: aftermath.is_hurt(&self.usual) || self.heeds_known_harms && shows_a_known_harm(self.probe, place),
            bounces: aftermath.bounces(&self.usual),
            changes: aftermath.lasting_changes(&self.usual),
        }
    }

    fn take_samples(&mut self, places: BTreeSet<usize>, progress: &Progress) -> Result<()> {
        let new: Vec<usize> = places
            .into_iter()
            .filter(|place| !self.samples.contains_key(place))
            .collect();
        let sample = |trial: &mut Trial, &place: &usize| {
            progress.tick()?;
            Ok((place, self.sample(trial, self.grid.places[place])))
        };
        let samples = new
            .par_iter()
            .map_init(|| Trial::blank(&self.probe.rom), sample)
            .collect::<Result<Vec<_>>>()?;
        self.samples.extend(samples);
        Ok(())
    }

    fn samples_of(&self, class: &SignClass) -> Vec<&Sample> {
        let is_inside = |place: &usize| class.places.binary_search(place).is_ok();
        self.samples
            .iter()
            .filter(|(place, _)| is_inside(place))
            .map(|(_, sample)| sample)
            .collect()
    }

    /// Whether each connected part of the class's places is of an object's size in both axes.
    fn is_compact(&self, class: &SignClass) -> bool {
        let most = (LARGEST_OBJECT_REGION / PITCH) as usize;
        let rows = self.grid.places.len() / self.grid.columns;
        let spans_area = |step: usize, length: usize| {
            let has = |place: usize| class.places.binary_search(&place).is_ok();
            let length = length.min(most);
            length > 1
                && class
                    .places
                    .iter()
                    .any(|&first| (0..length).all(|nth| has(first + nth * step)))
        };
        !spans_area(1, self.grid.columns) && !spans_area(self.grid.columns, rows)
    }

    /// Whether some byte is changed for good at all of the class's samples, and at few others.
    fn leaves_a_mark(&self, inside: &[&Sample]) -> bool {
        let is_mark = |byte: &usize| {
            let changes = |sample: &&Sample| sample.changes.binary_search(byte).is_ok();
            let everywhere = self.samples.values().filter(changes).count();
            inside.iter().all(changes) && (everywhere - inside.len()) * 4 <= self.samples.len()
        };
        inside[0].changes.iter().any(is_mark)
    }

    /// Whether the sign stops showing while the subject stays at its place, as when a coin is gone.
    fn is_used_up(&self, class: &SignClass) -> bool {
        let probe = self.probe;
        let offset = probe.offset_to(self.grid.places[class.places[class.places.len() / 2]]);
        let mut trial = Trial::from_state(&probe.rom, &probe.state);
        trial.hold(Buttons::empty());
        trial.console.watch(class.sign.pc..=class.sign.pc, Watch::EXEC);
        let mut frames_shown = 0;
        for _ in 0..3 * FRAMES {
            probe.subject.put(&mut trial.console, probe.home, offset);
            let mut is_shown = false;
            while !trial.console.run().contains(Stop::FRAME) {
                is_shown |= trial.console.prg_offset(class.sign.pc).map(|offset| offset.0) == class.sign.prg;
            }
            frames_shown += usize::from(is_shown);
        }
        frames_shown == 1
    }

    fn costs_health(&self, class: &SignClass) -> bool {
        let probe = self.probe;
        let place = self.grid.places[class.places[class.places.len() / 2]];
        let mut trial = Trial::blank(&probe.rom);
        let mut again = |is_there: bool, prepare: &dyn Fn(&mut Console)| {
            visit(
                probe,
                &self.witness,
                &mut trial,
                if is_there { place } else { probe.home_place() },
                prepare,
            )
        };
        let compute = || again(true, &|_| {}).costs_health(&self.usual, again);
        *self
            .health_costs
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(place)
            .or_insert_with(compute)
    }

    /// What all of the class's samples agree on.
    fn reaction(&self, class: &SignClass) -> Option<Reaction> {
        let inside = self.samples_of(class);
        if inside.is_empty() {
            return None;
        }
        if inside.iter().all(|sample| sample.is_hurt) {
            return Some(Reaction::Hurts);
        }
        if self.is_compact(class) && self.leaves_a_mark(&inside) {
            if self.costs_health(class) {
                return Some(Reaction::Hurts);
            }
            let is_quiet = inside.iter().all(|sample| !sample.is_hurt && !sample.bounces);
            return Some(if is_quiet && self.is_used_up(class) {
                Reaction::Collects
            } else {
                Reaction::Reacts
            });
        }
        None
    }
}

/// Places from all over a class: its first and last, and some between.
fn spread(class: &SignClass, count: usize) -> impl Iterator<Item = usize> {
    let last = class.places.len() - 1;
    (0..count).map(move |nth| class.places[nth * last / (count - 1)])
}

/// Enough places that each class has one. The rarest go first, as a hit is rarer than the tests that lead to it.
fn first_samples(grid: &Grid) -> BTreeSet<usize> {
    let mut classes: Vec<&SignClass> = grid.classes.iter().collect();
    classes.sort_by_key(|class| (class.places.len() < 2, class.places.len()));
    let mut chosen: BTreeSet<usize> = (0..16).map(|nth| (nth * 2 + 1) * grid.places.len() / 32).collect();
    for class in classes {
        let has_one = chosen.iter().any(|place| class.places.binary_search(place).is_ok());
        if !has_one && chosen.len() < MOST_SAMPLES {
            chosen.insert(class.places[class.places.len() / 2]);
        }
    }
    chosen
}

/// Of the classes with a reaction, those that add places to the graver and the larger ones.
fn leading<'a>(judge: &Judge<'a>) -> Vec<(&'a SignClass, Reaction)> {
    let reacting = judge
        .grid
        .classes
        .iter()
        .filter_map(|class| Some((class, judge.reaction(class)?)));
    let mut ranked: Vec<(&SignClass, Reaction)> = reacting.collect();
    ranked.sort_by_key(|&(class, reaction)| (reaction, std::cmp::Reverse(class.places.len()), class.sign));
    let mut is_covered = vec![false; judge.grid.places.len()];
    ranked.retain(|(class, _)| {
        let new = class.places.iter().filter(|&&place| !is_covered[place]).count();
        let adds = new * 4 > class.places.len();
        for &place in class.places.iter().filter(|_| adds) {
            is_covered[place] = true;
        }
        adds
    });
    ranked
}

/// The signs that mean something, the gravest first, and what could not be found out.
pub(super) fn of_signs(probe: &Probe, grid: &Grid, progress: &Progress) -> Result<(Meanings, Vec<String>)> {
    let mut judge = Judge::new(probe, grid);
    judge.take_samples(first_samples(grid), progress)?;
    let is_confirmed =
        |judge: &Judge, class: &SignClass| spread(class, CONFIRMATIONS).all(|place| judge.samples.contains_key(&place));
    for _ in 0..MOST_ROUNDS {
        let doubtful = leading(&judge)
            .into_iter()
            .filter(|(class, _)| !is_confirmed(&judge, class));
        let places = doubtful
            .take(MOST_SAMPLES / CONFIRMATIONS)
            .flat_map(|(class, _)| spread(class, CONFIRMATIONS));
        judge.take_samples(places.collect(), progress)?;
    }
    let confirmed = leading(&judge)
        .into_iter()
        .filter(|(class, _)| is_confirmed(&judge, class));
    let mut notes = Vec::new();
    if !judge.usual.is_unharmed() {
        notes.push(
            "the object is out of control or flickers already, so harm to it may show only as `reacts`".to_owned(),
        );
    }

    Ok((
        confirmed.map(|(class, reaction)| (class.sign, reaction)).collect(),
        notes,
    ))
}

/// The signs that mean something, each with what it means.
type Meanings = Vec<(Sign, Reaction)>;
