//! What each answer of the game's map means.

use anyhow::Result;
use hitscope_core::Rom;
use hitscope_profile::{Map, Subject};
use hitscope_session::Progress;
use hitscope_session::backdrop::Tile;
use hitscope_session::terrain::{Answer, Fork};
use rayon::prelude::*;

use super::footing::{Footing, bear_out};
use super::moment::Moment;
use super::painting::{Paint, Painter};
use super::worlds::{Freedom, Worlds};
use super::{Class, Findings, elect};
use crate::trial::Trial;

const MOST_READ: usize = 24;
/// The moments at which each answer is tried.
const MOST_TRIALS: usize = 4;
/// The ways in which the game treats its answers that are told apart at one moment.
const MOST_TREATMENTS: usize = 24;

/// A moment at which the game has answered.
struct Answered<'a> {
    moment: &'a Moment,
    fork: Fork<'a>,
    tiles: Vec<(Tile, u8)>,
}

impl<'a> Answered<'a> {
    fn of(rom: &Rom, map: &'a Map, moment: &'a Moment) -> Option<Self> {
        let (reading, fork) = moment.read(rom, map)?;
        let mut tiles = Vec::new();
        for (&tile, answer) in moment.tiles.iter().zip(reading.answers) {
            if let Answer::Is(value) = answer {
                tiles.push((tile, value));
            }
        }
        Some(Self { moment, fork, tiles })
    }

    fn footing(&self) -> Footing {
        let keyed = |&(tile, answer): &(Tile, u8)| Tile {
            look: answer.into(),
            ..tile
        };
        let tiles: Vec<Tile> = self.tiles.iter().map(keyed).collect();
        Footing::of(&tiles, self.moment.figure, self.moment.is_at_rest)
    }

    /// A player who stands in the middle of the screen has most room.
    fn awkwardness(&self) -> i32 {
        let [x, y] = self.moment.figure.centre().map(|pixels| pixels as i32);
        (x - 128).abs() + (y - 120).abs() + if self.moment.is_at_rest { 0 } else { 60 }
    }

    fn tiles_of(&self, paint: &Paint) -> usize {
        let tiles = self.tiles.iter();
        tiles.filter(|(_, answer)| paint.answers.contains(answer)).count()
    }

    /// The commonest on screen first.
    fn paints(&self, rom: &Rom, map: &Map) -> Vec<Paint> {
        let mut console = Trial::blank(rom).console;
        let painter = Painter::new(map, &self.fork, self.moment.figure, &mut console);
        let mut paints = painter.map_or_else(Vec::new, |painter| painter.paints(&mut console));
        paints.sort_by_cached_key(|paint| std::cmp::Reverse(self.tiles_of(paint)));
        paints
    }
}

/// What the worlds of one moment have shown.
struct Verdicts {
    classes: Vec<(u8, Class)>,
    has_gravity: bool,
}

/// The most that the player can do in any world, and what it can do in the open.
struct Standard {
    best: Freedom,
    open: Freedom,
}

impl Standard {
    const LEAST_TRAVEL: i32 = 12;

    fn has_gravity(&self) -> bool {
        self.best.down >= Self::LEAST_TRAVEL
    }

    fn walks(&self, freedom: Freedom) -> bool {
        self.best.across >= Self::LEAST_TRAVEL && freedom.across * 20 >= self.best.across * 9
    }

    fn class_of(&self, freedom: Freedom) -> Class {
        let is_held_up = self.has_gravity() && freedom.down * 20 < self.best.down * 9;
        let is_slow = freedom.across * 3 < self.open.across * 2;
        match (is_held_up, self.walks(freedom)) {
            (true, true) => "platform",
            (true, false) => "solid",
            (false, true) if is_slow => "other",
            (false, true) => "open",
            (false, false) if self.walks(self.open) => "solid",
            // In some games a fall cannot be steered.
            (false, false) => "open",
        }
    }
}

fn try_worlds(rom: &Rom, player: &Subject, map: &Map, at: &Answered) -> Option<Verdicts> {
    let worlds = Worlds::new(rom, player, at.moment)?;
    let paints = at.paints(rom, map);
    let treatments: Vec<u64> = paints.par_iter().map(|paint| worlds.treatment(paint)).collect();
    let is_first_so_treated = |&index: &usize| !treatments[..index].contains(&treatments[index]);
    let tried: Vec<usize> = (0..paints.len())
        .filter(is_first_so_treated)
        .take(MOST_TREATMENTS)
        .collect();
    let try_paint = |&index: &usize| (&paints[index], worlds.freedom(&paints[index]));
    let freedoms: Vec<(&Paint, Freedom)> = tried.par_iter().map(try_paint).collect();

    // A value that no level has may do anything.
    let real = || freedoms.iter().filter(|(paint, _)| at.tiles_of(paint) > 0);
    let best = Freedom {
        across: real().map(|(_, freedom)| freedom.across).max()?,
        down: real().map(|(_, freedom)| freedom.down).max()?,
    };
    let falls = |freedom: &Freedom| freedom.down >= Standard::LEAST_TRAVEL && freedom.down * 4 >= best.down * 3;
    let &(open, in_the_open) = real().rev().max_by_key(|(_, it)| (falls(it), it.across))?;
    let standard = Standard {
        best,
        open: in_the_open,
    };
    let usual = worlds.aftermath(open);
    let judge = |&(paint, freedom): &(&Paint, Freedom)| {
        let class = standard.class_of(freedom);
        let hurts = worlds.aftermath(paint).is_hurt(&usual);
        match class {
            // The last coin of a level takes control away, as a death does.
            _ if (hurts || class != "open") && worlds.is_used_up(paint) => ("other", false),
            "platform" if worlds.stops_from_the_side(paint, open) => ("solid", hurts),
            _ => (class, hurts),
        }
    };
    let judged: Vec<(Class, bool)> = freedoms.par_iter().map(judge).collect();

    // If even the commonest ground hurts, the game may just crush a player who is inside it.
    let &(_, walls_crush) = judged
        .iter()
        .find(|(class, _)| matches!(*class, "solid" | "platform"))?;
    let settle = |nth: usize| {
        let (paint, _) = freedoms[nth];
        let (class, hurts) = judged[nth];
        let is_wall = matches!(class, "solid" | "platform");
        let only_crushes = || is_wall && walls_crush && !worlds.hurts_from_the_side(paint, open);
        if hurts && !only_crushes() { "hazard" } else { class }
    };
    let settled: Vec<Class> = (0..judged.len()).into_par_iter().map(settle).collect();
    let mut classes = Vec::new();
    for (paint, treatment) in paints.iter().zip(&treatments) {
        if let Some(nth) = tried.iter().position(|&index| treatments[index] == *treatment) {
            classes.extend(paint.answers.iter().map(|&answer| (answer, settled[nth])));
        }
    }
    let has_gravity = standard.has_gravity();
    Some(Verdicts { classes, has_gravity })
}

/// The map with its classes, and the looks that go with them. `None` if its answers do not tell what stops the player.
pub(super) fn classify(
    rom: &Rom,
    player: &Subject,
    map: &Map,
    moments: &[Moment],
    progress: &Progress,
) -> Result<Option<Findings>> {
    let read = moments.par_iter().step_by(moments.len().div_ceil(MOST_READ).max(1));
    let count = read.len();
    let mut answered: Vec<Answered> = read.filter_map(|moment| Answered::of(rom, map, moment)).collect();
    if answered.len() * 2 < count {
        return Ok(None);
    }

    answered.sort_by_key(Answered::awkwardness);
    let mut verdicts = Vec::new();
    for at in answered.iter().take(MOST_TRIALS + 2) {
        progress.advance(0)?;
        verdicts.extend(try_worlds(rom, player, map, at));
        if verdicts.len() == MOST_TRIALS {
            break;
        }
    }
    let votes = verdicts.iter().flat_map(|verdict| &verdict.classes);
    let classes = elect(votes.map(|&(answer, class)| (answer.into(), class)));
    let footings: Vec<Footing> = answered.iter().map(Answered::footing).collect();
    if !bear_out(&footings, &classes, verdicts.iter().all(|it| it.has_gravity)) {
        return Ok(None);
    }

    let mut map = map.clone();
    for (&class, answers) in &classes {
        let answers = answers.iter().map(|&answer| answer as u8);
        map.classes.insert(class.into(), answers.collect());
    }
    let vote_of = |&(tile, answer): &(Tile, u8)| {
        let (&class, _) = classes.iter().find(|(_, answers)| answers.contains(&answer.into()))?;
        Some((tile.look, class))
    };
    let looks = elect(answered.iter().flat_map(|at| &at.tiles).filter_map(vote_of));
    Ok(Some(Findings { map: Some(map), looks }))
}
