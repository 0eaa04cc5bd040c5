//! Input for a game that nobody has played: from each moment several moves are tried, and the one that shows most is kept.

use std::collections::BTreeSet;

use hitscope_core::{Buttons, Console, HEIGHT, Memory, Outputs, PowerOn};
use hitscope_formats::{Game, Movie, MovieFrame};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const MOVE_FRAMES: u64 = 48;
const MOVES_TRIED: u64 = 6;
const FRAMES_BETWEEN_LOOKS: usize = 8;
const TAP_FRAMES: u64 = 6;
/// After this many moves that showed nothing new, the game is over or stuck.
const DULL_MOVES: u32 = 12;
/// Of a byte's second value, against 1 for a sprite in a new place.
const NEW_STATE: f64 = 8.0;

/// A sprite's tile, and its part of the screen.
type Sight = [u8; 3];

/// What the play has shown so far.
struct Known {
    sights: FxHashMap<Sight, u32>,
    /// By RAM byte.
    values: Vec<BTreeSet<u8>>,
}

struct Outcome {
    frames: Vec<MovieFrame>,
    sights: BTreeSet<Sight>,
    ram: Vec<u8>,
}

impl Known {
    /// A byte that takes few values is a mode or a flag, and says more than a counter.
    fn interest(&self, outcome: &Outcome) -> f64 {
        let sights = outcome
            .sights
            .iter()
            .map(|sight| f64::from(self.sights.get(sight).unwrap_or(&0) + 1).powi(-2));
        let new = self
            .values
            .iter()
            .zip(&outcome.ram)
            .filter(|(known, value)| !known.contains(value));
        sights
            .chain(new.map(|(known, _)| NEW_STATE / known.len().max(1).pow(2) as f64))
            .sum()
    }

    /// Returns whether a sprite was somewhere new.
    fn add(&mut self, outcome: &Outcome) -> bool {
        let before = self.sights.len();
        for &sight in outcome.sights.iter() {
            *self.sights.entry(sight).or_default() += 1;
        }
        for (known, &value) in self.values.iter_mut().zip(&outcome.ram) {
            known.insert(value);
        }
        self.sights.len() > before
    }
}

/// The last of a round's moves taps Start or A on both pads, as menus want. The others walk, jump and fire.
fn nth_move(round: u64, nth: u64) -> Vec<MovieFrame> {
    let none = Buttons::empty();
    let mut dice = fastrand::Rng::with_seed(round * MOVES_TRIED + nth);
    let across = [Buttons::RIGHT, Buttons::LEFT, Buttons::RIGHT, Buttons::LEFT, none][nth as usize % 5];
    let held = across | [Buttons::UP, Buttons::DOWN, none, none][dice.u8(..4) as usize];
    let jump = [0..0, 2..40, 12..44, 24..30][dice.u8(..4) as usize].clone();
    let fires = dice.u8(..4) > 0;
    let tapped = [Buttons::START, Buttons::START, Buttons::A][round as usize % 3];
    let frame = |frame: u64| {
        let mut step = MovieFrame::default();
        let pads = &mut step.input.pads;
        if nth + 1 < MOVES_TRIED {
            pads[0] = held;
            pads[0].set(Buttons::A, jump.contains(&frame));
            pads[0].set(Buttons::B, fires && frame % 12 < 4);
        } else if (1..=TAP_FRAMES).contains(&frame) {
            pads[0] = tapped;
            pads[1] = tapped & Buttons::A;
        }
        step
    };
    (0..MOVE_FRAMES).map(frame).collect()
}

fn play(console: &mut Console, frames: Vec<MovieFrame>) -> Outcome {
    let mut sights = BTreeSet::new();
    for stretch in frames.chunks(FRAMES_BETWEEN_LOOKS) {
        for step in stretch {
            console.set_input(step.input);
            step.press_buttons(console);
            console.run_frame();
        }
        let sprites = console
            .chip(Memory::Oam)
            .as_chunks::<4>()
            .0
            .iter()
            .filter(|[y, ..]| usize::from(*y) < HEIGHT - 1);
        sights.extend(sprites.map(|&[y, tile, _, x]| [tile, x / 16, y / 16]));
    }
    Outcome {
        frames,
        sights,
        ram: console.chip(Memory::Ram).to_vec(),
    }
}

/// The same every time.
pub fn exploring_movie(game: &Game, power_on: PowerOn, frames: u64) -> Movie {
    let mut consoles: Vec<_> = (0..MOVES_TRIED).map(|_| Console::new(&game.rom, power_on)).collect();
    for console in consoles.iter_mut() {
        console.set_outputs(Outputs::NONE);
    }
    let mut known = Known {
        sights: FxHashMap::default(),
        values: vec![BTreeSet::new(); 0x800],
    };
    let mut state = consoles[0].snapshot();
    let mut played = Vec::new();
    let mut dull = 0;
    for round in 0..frames.div_ceil(MOVE_FRAMES) {
        let tried = consoles.par_iter_mut().enumerate().map(|(nth, console)| {
            let mut frames = nth_move(round, nth as u64);
            frames[0].power = dull == DULL_MOVES;
            console.restore(&state);
            let outcome = play(console, frames);
            (known.interest(&outcome), nth, outcome)
        });
        let Some((_, best, outcome)) = tried.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) else {
            break;
        };
        dull = if known.add(&outcome) || dull == DULL_MOVES || known.sights.is_empty() {
            0
        } else {
            dull + 1
        };
        state = consoles[best].snapshot();
        played.extend(outcome.frames);
    }
    played.truncate(frames as usize);
    Movie::new(power_on, played)
}
