//! Tells states apart by the bytes that matter to their future.

use std::hash::{BuildHasher, Hash, Hasher};

use hitscope_core::{Buttons, Console, Memory, Rom, Snapshot, Stop, Watch};
use hitscope_infer::{Trial, player_of_play};
use hitscope_profile::{Position, Subject};
use rustc_hash::{FxBuildHasher, FxHasher};

const RAM: usize = 0x800;
const SAMPLE_MOVES: usize = 60;
const FRAMES_A_MOVE: usize = 4;
const MOVES_BETWEEN_MOMENTS: usize = 10;

pub(super) struct Fingerprinter {
    /// For each byte of RAM: `$FF` if it counts.
    mask: Vec<u8>,
    player: Option<(Subject, Position)>,
}

/// What a stretch of random play shows about each byte.
struct Sample {
    /// A frame wrote it before reading it.
    is_written_first: Vec<bool>,
    is_read_first: Vec<bool>,
    /// The move, and the RAM after it.
    ends: Vec<(Buttons, Vec<u8>)>,
    /// At which to look for the player, who cannot be steered yet if the search starts with a level.
    moments: Vec<Snapshot>,
}

impl Sample {
    fn take(rom: &Rom, root: &Snapshot, moves: &[Buttons]) -> Self {
        let mut sample = Self {
            is_written_first: vec![false; RAM],
            is_read_first: vec![false; RAM],
            ends: Vec::new(),
            moments: Vec::new(),
        };
        let mut trial = Trial::from_state(rom, root);
        trial.console.watch(0..=RAM as u16 - 1, Watch::READ | Watch::WRITE);
        let mut dice = fastrand::Rng::with_seed(1);
        // A few moves come again and again, so that it shows which bytes only repeat them.
        let chosen: Vec<Buttons> = (0..8).map(|_| moves[dice.usize(..moves.len())]).collect();
        for nth in 0..SAMPLE_MOVES {
            if nth % MOVES_BETWEEN_MOMENTS == 0 {
                sample.moments.push(trial.console.snapshot());
            }
            let buttons = chosen[dice.usize(..chosen.len())];
            trial.hold(buttons);
            for _ in 0..FRAMES_A_MOVE {
                sample.watch_frame(&mut trial.console);
            }
            sample.ends.push((buttons, trial.console.chip(Memory::Ram).to_vec()));
        }
        sample
    }

    fn watch_frame(&mut self, console: &mut Console) {
        let mut is_touched = vec![false; RAM];
        loop {
            let stop = console.run();
            for access in console.accesses() {
                let byte = usize::from(access.address);
                if !std::mem::replace(&mut is_touched[byte], true) {
                    self.is_read_first[byte] |= access.kind == Watch::READ;
                    self.is_written_first[byte] |= access.kind == Watch::WRITE;
                }
            }
            if stop.contains(Stop::FRAME) {
                break;
            }
        }
    }

    /// A scratch byte is written anew before each use.
    fn is_scratch(&self, byte: usize) -> bool {
        self.is_written_first[byte] && !self.is_read_first[byte]
    }

    /// The game's copy of the pad has as many values as there are moves, and would keep alike states apart.
    fn is_copy_of_pad(&self, byte: usize) -> bool {
        let is_copy = |order: fn(u8) -> u8| {
            self.ends
                .iter()
                .all(|(buttons, ram)| ram[byte] == order(buttons.bits()))
        };
        let varies = self.ends.iter().any(|(_, ram)| ram[byte] != self.ends[0].1[byte]);
        varies && (is_copy(|bits| bits) || is_copy(u8::reverse_bits))
    }
}

impl Fingerprinter {
    pub fn learn(rom: &Rom, root: &Snapshot, moves: &[Buttons]) -> Self {
        let sample = Sample::take(rom, root, moves);
        let counts = |byte: usize| !sample.is_scratch(byte) && !sample.is_copy_of_pad(byte);
        let mask = (0..RAM).map(|byte| if counts(byte) { 0xFF } else { 0 }).collect();
        let player = player_of_play(rom, &sample.moments).map(|player| {
            let home = player.position(&Trial::from_state(rom, root).console);
            (player, home)
        });
        Self { mask, player }
    }

    /// States with the same fingerprint are taken to have the same future.
    pub fn of_state(&self, console: &Console) -> u64 {
        let ram = console.chip(Memory::Ram);
        let masked: [u8; RAM] = std::array::from_fn(|byte| ram[byte] & self.mask[byte]);
        let mut hasher = FxHasher::default();
        masked.hash(&mut hasher);
        console.chip(Memory::PrgRam).hash(&mut hasher);
        hasher.finish()
    }

    pub fn position(&self, console: &Console) -> Option<Position> {
        self.player.as_ref().map(|(player, _)| player.position(console))
    }

    /// States in the same niche look alike: the player has about the same place and speed, or else the sprites have the
    /// same places. `earlier` is its position so many `frames` ago.
    pub fn niche(&self, console: &Console, earlier: Option<Position>, frames: u32) -> u64 {
        let (Some((player, home)), Some(earlier)) = (&self.player, earlier) else {
            return FxBuildHasher.hash_one(console.chip(Memory::Oam));
        };
        let now = player.position(console);
        let place = player.distance(*home, now).map(|pixels| pixels >> 2);
        let pixels_a_frame = |fine: i32| (fine / frames as i32 + 128) >> 8;
        let speed = player.fine_distance(earlier, now).map(pixels_a_frame);
        FxBuildHasher.hash_one([place, speed])
    }
}
