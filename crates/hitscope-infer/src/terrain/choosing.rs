//! Chooses among the ways to ask the game about its map.

use hitscope_core::{Buttons, Rom};
use hitscope_profile::{Address, Coordinate, Map, Subject};
use rayon::prelude::*;

use super::lookup::{Candidate, candidates};
use super::moment::Moment;
use crate::trial::{Cell, Footage, Trial};

const MOST_SEARCHED: usize = 5;
const ENOUGH_FINDS: usize = 3;
const WAYS: [Buttons; 2] = [Buttons::RIGHT, Buttons::LEFT];

/// The likeliest first, and without classes.
pub(super) fn maps(rom: &Rom, player: &Subject, moments: &[Moment]) -> Vec<Map> {
    let players = players(rom, player, moments);
    let mut maps: Vec<(Map, f32)> = Vec::new();
    let mut finds = 0;
    for nth in 0..moments.len().min(MOST_SEARCHED) {
        let moment = &moments[(moments.len() / 2 + nth * (2 * moments.len() / 5 + 1)) % moments.len()];
        let found = candidates(rom, moment, &players, WAYS[nth % 2]);
        for (map, merit) in best_of(&found) {
            let is_same = |known: &Map| (known.at, known.register, known.size) == (map.at, map.register, map.size);
            match maps
                .iter_mut()
                .find(|(known, _)| is_same(known) && known.player == map.player)
            {
                Some((known, sum)) => {
                    known.merge(map);
                    *sum += merit;
                }
                None => maps.push((map.clone(), merit)),
            }
        }
        finds += usize::from(!found.is_empty());
        if finds == ENOUGH_FINDS || finds == 0 && nth + 1 == ENOUGH_FINDS {
            break;
        }
    }
    maps.par_iter_mut()
        .for_each(|(map, merit)| *merit *= share_answered(rom, map, moments));
    maps.retain(|&(_, merit)| merit > 0.0);
    maps.sort_by(|a, b| b.1.total_cmp(&a.1));
    maps.into_iter().map(|(map, _)| map).collect()
}

/// Some lookups run only while the player jumps, or attacks.
fn share_answered(rom: &Rom, map: &Map, moments: &[Moment]) -> f32 {
    const MOST_ASKED: usize = 5;

    let asked = moments.iter().step_by(moments.len().div_ceil(MOST_ASKED));
    let count = asked.len();
    let answered = asked.filter(|moment| moment.read(rom, map).is_some());
    (answered.count() as f32 / count as f32).powi(2)
}

/// The first answer that says nearly all, and one that a table makes of it. That has more merit, as it is likely to be the
/// class itself, and so to hold in a level with other blocks.
fn best_of(found: &[Candidate]) -> Vec<(&Map, f32)> {
    const CYCLES_TO_A_TABLE: u64 = 200;
    const MOST_OF_A_MOMENT: usize = 4;

    let most = found.iter().map(|it| it.worth).fold(0.0, f32::max);
    let telling = found.iter().filter(|it| it.worth >= 0.8 * most);
    let Some(first) = telling.min_by_key(|it| it.cycles) else {
        return Vec::new();
    };
    // Of forks that do equally well here, the earliest takes in most of the position.
    let same_answer = found.iter().filter(|it| it.has_answer_of(first));
    let rank = |it: &&Candidate| ((it.worth / most * 50.0).round() as u32, it.cycles);
    let first = same_answer.max_by_key(rank).unwrap_or(first);

    let is_from_a_table = |it: &&Candidate| {
        let follows =
            it.map.from == first.map.from && (1..CYCLES_TO_A_TABLE).contains(&it.cycles.wrapping_sub(first.cycles));
        follows && it.is_loaded && it.fit + 0.02 >= first.fit && it.worth >= 0.5 * first.worth
    };
    let tabled = found.iter().filter(is_from_a_table).min_by_key(|it| it.cycles);
    let mut best = vec![(&first.map, first.worth)];
    best.extend(tabled.map(|it| (&it.map, 1.5 * first.worth)));
    // That one may be of another map, as of palettes, or be one that is seldom asked.
    let mut loaded: Vec<&Candidate> = found.iter().filter(|it| it.is_loaded).collect();
    loaded.sort_by_key(|it| std::cmp::Reverse(rank(it)));
    for other in loaded {
        if best.len() < MOST_OF_A_MOMENT && best.iter().all(|(map, _)| map.at != other.map.at) {
            best.push((&other.map, 0.3 * other.worth));
        }
    }
    best
}

/// The player, and then the same with bytes that follow it. A game may look at its map by last frame's pixel, or by a cell.
fn players(rom: &Rom, player: &Subject, moments: &[Moment]) -> Vec<Subject> {
    const MOST_FOLLOWERS: usize = 2;

    let Some(middle) = moments.get(moments.len() / 2) else {
        return Vec::new();
    };
    let footage = Footage::standing(rom, &middle.state, 1);
    let mut steered = Trial::at(&footage, middle.state.frame());
    steered.press_for(Buttons::RIGHT, 2);
    let live = steered.live_cells(4);
    let trials: Vec<Trial> = moments.iter().map(|it| Trial::from_state(rom, &it.state)).collect();

    let [across, down] = [0, 1].map(|axis| {
        let others = live
            .iter()
            .filter(|cell| player.bytes().all(|own| own.0 != cell.address()));
        let followers = others.filter_map(|&cell| follower(cell, player, axis, &trials));
        let own = player.axis(axis).cloned();
        own.into_iter()
            .chain(followers.take(MOST_FOLLOWERS))
            .collect::<Vec<_>>()
    });
    let with_x = |y: &Coordinate| {
        let subject = |x: &Coordinate| Subject::of_axes([Some(x.clone()), Some(y.clone())]);
        across.iter().map(subject).collect::<Vec<_>>()
    };
    down.iter().flat_map(with_x).collect()
}

/// The byte as a coordinate, if it is about as far from the player's at nearly all moments.
fn follower(cell: Cell, player: &Subject, axis: usize, moments: &[Trial]) -> Option<Coordinate> {
    const LONGEST_STEP: i32 = 4;

    let origin = player.position(&moments[0].console);
    let pixels = |moment: &Trial| player.distance(origin, player.position(&moment.console))[axis];
    let keeps_near = |value_of: &dyn Fn(&Trial) -> i32, slack: i32, wrap: i32| {
        let gaps: Vec<i32> = moments.iter().map(|it| value_of(it) - pixels(it)).collect();
        let near = |gap: &i32| {
            gaps.iter()
                .filter(|&other| (other - gap).rem_euclid(wrap) <= slack)
                .count()
        };
        gaps.iter().any(|gap| near(gap) * 10 >= moments.len() * 9)
    };
    let follows = |&scale: &i32| {
        let slack = scale + LONGEST_STEP;
        keeps_near(&|it| i32::from(it.get(cell)) * scale, slack, 256) && !keeps_near(&|_| 0, slack, 256)
    };
    let scale = [1, 8, 16].into_iter().find(follows)?;

    // A compiler keeps the high byte next.
    let next = Address(cell.address() + 1);
    let word = |it: &Trial| i32::from(u16::from_le_bytes([it.get(cell), it.console.peek(next.0)]));
    let is_word = moments.iter().any(|it| word(it) > 0xFF) && keeps_near(&word, 1 + LONGEST_STEP, 1 << 16);
    Some(Coordinate {
        high: is_word.then_some(next),
        ..Coordinate::of_byte(Address(cell.address()), scale as i8)
    })
}
