//! For a game whose lookup is not found: learns which looks of tiles are solid, by letting the player fall or walk into them.

use std::collections::BTreeMap;

use anyhow::Result;
use hitscope_core::{Buttons, Rom};
use hitscope_profile::Subject;
use hitscope_session::Progress;
use hitscope_session::backdrop::Tile;
use rayon::prelude::*;

use super::footing::{self, Footing};
use super::moment::Moment;
use super::{Looks, MOMENT_WORK, PLAYFIELD, Share};
use crate::harm::aftermath::{Aftermath, Witness};
use crate::player::Sighting;
use crate::player::push::Push;
use crate::trial::Trial;

/// Trials of one look at one moment, and in all, before and after they have disagreed.
const TRIALS_AT_ONCE: usize = 6;
const ENOUGH_TRIALS: u32 = 18;
const ENOUGH_DISPUTED_TRIALS: u32 = 90;
/// So many moments from all over the play are tried first. If they show no wall, the rest are left out.
const MOMENTS_TO_MEET_A_WALL: usize = 8;
/// The share of trials in which a solid tile stops the player. An open one beside a wall does so too, but less often.
const SOLID_SHARE: f64 = 0.7;
/// A one-way platform beside a wall is firm in a few trials too.
const FIRM_SHARE: f64 = 0.6;
/// No object goes further than this in a frame by itself.
const LONGEST_STEP: i32 = 24;

/// What one tile did to the player.
struct TileTrial {
    tile: Tile,
    stops: bool,
    /// The same of the tile above it.
    stops_above: bool,
    /// For one that stops: whether it holds the player who is inside it, or who comes from the side.
    is_firm: Option<bool>,
    hurts: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    stops: Share,
    /// For a map whose cells begin on even rows of tiles, and on odd ones: whether the tile's cell stops.
    cell_stops: [Share; 2],
    is_firm: Share,
    hurts: Share,
}

impl Tally {
    fn add(&mut self, tried: &TileTrial) {
        self.stops.add(Some(tried.stops));
        for (first_row, share) in self.cell_stops.iter_mut().enumerate() {
            let is_lower_half = tried.tile.place[1] as usize % 2 != first_row;
            share.add(Some(tried.stops || is_lower_half && tried.stops_above));
        }
        self.is_firm.add(tried.is_firm);
        self.hurts.add(tried.hurts);
    }

    fn is_settled(self) -> bool {
        let is_disputed = self.stops.yes != 0 && self.stops.yes != self.stops.all;
        self.stops.all
            >= if is_disputed {
                ENOUGH_DISPUTED_TRIALS
            } else {
                ENOUGH_TRIALS
            }
    }

    /// `first_row` is for a map of 16-pixel cells, in which a game may catch a fall only at the top of each.
    fn class(self, first_row: Option<usize>) -> &'static str {
        let stops = first_row.map_or(self.stops, |row| self.cell_stops[row]);
        if self.hurts.all >= 3 && self.hurts.is_at_least(SOLID_SHARE) {
            "hazard"
        } else if !stops.is_at_least(SOLID_SHARE) {
            "open"
        } else if self.is_firm.all == 0 || self.is_firm.is_at_least(FIRM_SHARE) {
            "solid"
        } else {
            "platform"
        }
    }
}

struct Learner<'a> {
    rom: &'a Rom,
    subject: &'a Subject,
    tallies: BTreeMap<u32, Tally>,
    /// For even rows of tiles and for odd ones, how many trials found the top of something solid there.
    surfaces: [u32; 2],
    /// In how many of the moments that were tried the player fell.
    falls: Share,
}

/// One moment, ready for trials.
struct Stage<'a> {
    subject: &'a Subject,
    sighting: Sighting,
    push: Push,
    witness: Option<(Witness, Aftermath)>,
}

impl Stage<'_> {
    /// The move that puts the middle of the figure's bottom edge on a point.
    fn feet_at(&self, x: i32, y: i32) -> [i32; 2] {
        let figure = self.sighting.figure;
        [x - figure.x - figure.w / 2, y - figure.y - figure.h]
    }

    fn travel_from(&self, trial: &mut Trial, x: i32, y: i32) -> i32 {
        self.push
            .travel(self.subject, trial, self.sighting.position, self.feet_at(x, y))
    }

    /// Whether the player is kept out at an end of the row of stopping tiles that this one is in, if an end is near.
    fn is_walled(&self, trial: &mut Trial, tile: Tile) -> Option<bool> {
        const MOST_TILES: i32 = 8;

        let half_width = self.sighting.figure.w / 2;
        [(Buttons::RIGHT, 1), (Buttons::LEFT, -1)]
            .into_iter()
            .find_map(|(buttons, direction)| {
                let behind = (1..=MOST_TILES).map(|tiles| tile.x + 4 - direction * 8 * tiles);
                let mut on_screen = behind.take_while(|&x| PLAYFIELD.contains([x, tile.y]));
                let open = on_screen.find(|&x| !self.push.is_stopped(self.travel_from(trial, x, tile.y - 1)))?;
                let start = self.feet_at(open - direction * 4, tile.y + 7);
                Some(self.walk(trial, start, buttons) * direction < half_width + 10)
            })
    }

    /// How far the player gets sideways, held at one height.
    fn walk(&self, trial: &mut Trial, start: [i32; 2], buttons: Buttons) -> i32 {
        const FRAMES: u32 = 40;

        let home = self.sighting.position;
        trial.console.restore(&self.push.state);
        self.subject.put(&mut trial.console, home, start);
        let first = self.subject.position(&trial.console);
        for _ in 0..FRAMES {
            trial.press_for(buttons, 1);
            self.subject.put_along(&mut trial.console, home, 1, start[1]);
        }
        self.subject.distance(first, self.subject.position(&trial.console))[0]
    }

    /// In a game that is seen from above, the front of a wall stops only the player who comes from below.
    fn stops_from_below(&self, trial: &mut Trial, tile: Tile) -> bool {
        let offset = self.feet_at(tile.x + 4, tile.y + 9);
        let down = self
            .push
            .travel_holding(Buttons::UP, self.subject, trial, self.sighting.position, offset);
        self.push.is_stopped(-down)
    }

    fn hurts(&self, trial: &mut Trial, x: i32, feet: i32) -> Option<bool> {
        let (witness, usual) = self.witness.as_ref()?;
        trial.console.restore(&self.push.state);
        for _ in 0..3 {
            self.subject
                .put(&mut trial.console, self.sighting.position, self.feet_at(x, feet));
            let put_at = self.subject.position(&trial.console);
            trial.press_for(Buttons::empty(), 1);
            let moved = self.subject.distance(put_at, self.subject.position(&trial.console));
            // A change of room takes control away, as a death does.
            if moved.iter().any(|pixels| pixels.abs() > LONGEST_STEP) {
                return None;
            }
        }
        self.subject.put(&mut trial.console, self.sighting.position, [0, 0]);
        Some(witness.watch(trial).is_hurt(usual))
    }

    fn try_tile(&self, trial: &mut Trial, tile: Tile, tries_harm: bool) -> TileTrial {
        let middle = tile.x + 4;
        let mut stops_at = |feet: i32| self.push.is_stopped(self.travel_from(trial, middle, feet));
        let stops = stops_at(tile.y - 1);
        let stops_above = stops_at(tile.y - 9);
        let holds_inside = stops && stops_at(tile.y + 7);
        let is_walked = self.push.is_walked();
        let is_firm = match stops {
            true if holds_inside || is_walked => Some(true),
            true => self.is_walled(trial, tile),
            false => None,
        };
        let stops = stops || is_walked && self.stops_from_below(trial, tile);
        // A game may crush a player who is deep inside a wall.
        let feet = if stops { tile.y } else { tile.y + 7 };
        let hurts = if tries_harm && !stops_above {
            self.hurts(trial, middle, feet)
        } else {
            None
        };
        TileTrial {
            tile,
            stops,
            stops_above,
            is_firm,
            hurts,
        }
    }
}

/// A few of a look's tiles from all over the screen, and others at each moment.
fn spread(tiles: &[Tile], turn: usize) -> Vec<Tile> {
    let count = tiles.len().min(TRIALS_AT_ONCE);
    (0..count)
        .map(|nth| tiles[(nth * tiles.len() / count + turn * 7) % tiles.len()])
        .collect()
}

/// A weapon widens the figure, and then the feet are not in its middle; and at times only a part of it is found.
fn usual_size(moments: &[Moment]) -> Option<[i32; 2]> {
    let sizes = || moments.iter().map(|moment| [moment.figure.w, moment.figure.h]);
    let count = |size: [i32; 2]| sizes().filter(|&other| other == size).count();
    let weight = |&size: &[i32; 2]| if size == [8, 8] { count(size) } else { 4 * count(size) };
    sizes().max_by_key(weight)
}

/// The class of each look. There are none if the trials did not tell solid tiles from open ones, or if the play contradicts
/// them.
pub(super) fn classes(rom: &Rom, player: &Subject, moments: &[Moment], progress: &Progress) -> Result<Looks> {
    let [w, h] = usual_size(moments).unwrap_or_default();
    let has_usual_size = |moment: &&Moment| (moment.figure.w - w).abs() <= 4 && moment.figure.h >= h - 8;
    let usable: Vec<&Moment> = moments.iter().filter(has_usual_size).collect();
    let stride = usable.len() / MOMENTS_TO_MEET_A_WALL;
    let is_worth_sampling = stride > 2;
    if is_worth_sampling {
        let few: Vec<&Moment> = usable.iter().copied().step_by(stride).collect();
        if classes_at(rom, player, &few, progress)?.is_empty() {
            return Ok(Looks::new());
        }
    }
    classes_at(rom, player, &usable, progress)
}

fn classes_at(rom: &Rom, player: &Subject, moments: &[&Moment], progress: &Progress) -> Result<Looks> {
    progress.add_work(moments.len() as u64 * MOMENT_WORK);
    let mut learner = Learner {
        rom,
        subject: player,
        tallies: BTreeMap::new(),
        surfaces: [0; 2],
        falls: Share::default(),
    };
    for moment in moments {
        progress.advance(MOMENT_WORK)?;
        learner.learn_at(moment);
    }
    let footings: Vec<Footing> = moments.iter().map(|moment| moment.footing()).collect();
    let looks = learner.looks(&footings);
    Ok(if has_enough_walls(&looks, moments) {
        looks
    } else {
        Looks::new()
    })
}

/// A rare look may have been tried only where the screen's edge stops the player.
fn has_enough_walls(looks: &Looks, moments: &[&Moment]) -> bool {
    const LEAST_SHARE: f64 = 0.01;

    let is_wall = |look: &u32| {
        looks
            .iter()
            .any(|(&class, members)| class != "open" && members.contains(look))
    };
    let mut walls = Share::default();
    for tile in moments.iter().flat_map(|moment| &moment.tiles) {
        walls.add(Some(is_wall(&tile.look)));
    }
    walls.is_at_least(LEAST_SHARE)
}

impl<'a> Learner<'a> {
    /// The tiles whose looks need more trials, by look.
    fn wanted(&self, tiles: &[Tile]) -> BTreeMap<u32, Vec<Tile>> {
        let mut by_look = BTreeMap::<u32, Vec<Tile>>::new();
        for &tile in tiles {
            let is_settled = self.tallies.get(&tile.look).is_some_and(|tally| tally.is_settled());
            if !is_settled && PLAYFIELD.contains([tile.x + 4, tile.y + 4]) {
                by_look.entry(tile.look).or_default().push(tile);
            }
        }
        by_look
    }

    fn stage(&self, trial: &mut Trial) -> Option<Stage<'a>> {
        let sighting = Sighting::of(self.subject, trial)?;
        let push = Push::find(self.subject, trial, sighting.position, sighting.figure)?;
        let witness = Witness::new(self.subject, &sighting, trial);
        trial.console.restore(&push.state);
        let usual = witness.watch(trial);
        let witness = usual.is_unharmed().then_some((witness, usual));
        Some(Stage {
            subject: self.subject,
            sighting,
            push,
            witness,
        })
    }

    fn learn_at(&mut self, moment: &Moment) {
        let wanted = self.wanted(&moment.tiles);
        if wanted.is_empty() {
            return;
        }
        let Some(stage) = self.stage(&mut Trial::from_state(self.rom, &moment.state)) else {
            return;
        };
        let mut trials = Vec::new();
        for (look, tiles) in wanted {
            let known = self.tallies.get(&look).copied().unwrap_or_default();
            // An enemy that happens to be there hurts too, so harm has to be seen again and again.
            let tries_harm = known.hurts.yes * 2 >= known.hurts.all && known.hurts.all < 8;
            let chosen = spread(&tiles, moment.state.frame() as usize);
            let harm_trials = if known.hurts.yes > 0 { 3 } else { 1 };
            trials.extend(
                chosen
                    .into_iter()
                    .enumerate()
                    .map(|(nth, tile)| (tile, tries_harm && nth < harm_trials)),
            );
        }
        let try_tile = |trial: &mut Trial, &(tile, tries_harm): &(Tile, bool)| stage.try_tile(trial, tile, tries_harm);
        let results: Vec<TileTrial> = trials
            .par_iter()
            .map_init(|| Trial::blank(self.rom), try_tile)
            .collect();
        self.falls.add(Some(!stage.push.is_walked()));
        for tried in results {
            self.tallies.entry(tried.tile.look).or_default().add(&tried);
            self.surfaces[tried.tile.place[1] as usize % 2] += u32::from(tried.stops && !tried.stops_above);
        }
    }

    fn looks(&self, footings: &[Footing]) -> Looks {
        let first_row = (0..2).find(|&row| self.surfaces[row] > 5 * self.surfaces[1 - row]);
        let mut looks = Looks::new();
        for (&look, tally) in &self.tallies {
            looks.entry(tally.class(first_row)).or_default().insert(look);
        }
        if footing::bear_out(footings, &looks, self.falls.is_at_least(0.5)) {
            looks
        } else {
            Looks::new()
        }
    }
}
