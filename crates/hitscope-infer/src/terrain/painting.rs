//! Changes the game's map around the player, so that it gives one answer everywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use hitscope_collide::Rect;
use hitscope_core::{Console, Memory};
use hitscope_profile::Map;
use hitscope_session::terrain::{Fork, run_to_answer};

use super::PLAYFIELD;
use super::lookup::indexed_load;

/// How far the paint reaches from the player: to each side, and up and down.
const REACH: i32 = 80;
const ROWS: RangeInclusive<i32> = -32..=40;
const MOST_PATCHES: usize = 3;

/// A byte of RAM, or of PRG ROM.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Byte {
    Ram(u16),
    Rom(u32),
}

impl Byte {
    fn at(console: &Console, address: u16) -> Self {
        let in_rom = console.prg_offset(address);
        in_rom.map_or(Self::Ram(address), |offset| Self::Rom(offset.0))
    }

    fn place(self) -> (Memory, usize) {
        match self {
            Self::Ram(address) => (Memory::Cpu, address.into()),
            Self::Rom(offset) => (Memory::PrgRom, offset as usize),
        }
    }
}

/// The bytes that one load of the lookup reads, each with the move of the player for which it does.
#[derive(Default)]
struct Patch(Vec<([i32; 2], Byte)>);

impl Patch {
    fn size(&self) -> usize {
        let bytes: BTreeSet<Byte> = self.0.iter().map(|&(_, byte)| byte).collect();
        bytes.len()
    }

    /// A table of rows or of masks is no map.
    fn follows_both_axes(&self) -> bool {
        let changes_along = |axis: usize| {
            let mut by_line = BTreeMap::new();
            let is_another =
                |&(offset, byte): &([i32; 2], Byte)| *by_line.entry(offset[1 - axis]).or_insert(byte) != byte;
            self.0.iter().any(is_another)
        };
        changes_along(0) && changes_along(1)
    }
}

/// A value for the bytes of a patch, and the answers that it gives. A packed map may give one for each place in a byte.
pub(super) struct Paint {
    patch: Arc<Patch>,
    value: u8,
    pub answers: BTreeSet<u8>,
}

impl Paint {
    /// Paints the places that are at most `reach` to the left or the right of the player.
    pub fn apply_within(&self, console: &mut Console, reach: i32) {
        for (_, byte) in self.patch.0.iter().filter(|([x, _], _)| x.abs() <= reach) {
            let (memory, address) = byte.place();
            console.write(memory, address, self.value);
        }
    }

    pub fn apply(&self, console: &mut Console) {
        self.apply_within(console, REACH);
    }

    /// Gives the bytes the values that they have in another console.
    pub fn remove(&self, console: &mut Console, unpainted: &Console) {
        for (memory, address) in self.patch.0.iter().map(|(_, byte)| byte.place()) {
            console.write(memory, address, unpainted.read(memory, address).unwrap_or(0));
        }
    }

    /// Whether the game has changed the map next to the player.
    pub fn is_worn(&self, console: &Console) -> bool {
        let near = self.patch.0.iter().filter(|([x, _], _)| x.abs() <= REACH / 2);
        let mut places = near.map(|(_, byte)| byte.place());
        places.any(|(memory, address)| console.read(memory, address) != Some(self.value))
    }

    pub fn can_lie_beside(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.patch, &other.patch)
    }
}

pub(super) struct Painter<'a> {
    map: &'a Map,
    fork: &'a Fork<'a>,
    deadline: u64,
    /// The moves that keep the player on screen. Past its edge a lookup may read any of the game's variables.
    moves: Vec<[i32; 2]>,
}

impl<'a> Painter<'a> {
    pub fn new(map: &'a Map, fork: &'a Fork, figure: Rect, console: &mut Console) -> Option<Self> {
        let row = |y: i32| (-REACH..=REACH).step_by(8).map(move |x| [x, y]);
        let mut moves: Vec<[i32; 2]> = ROWS.step_by(8).flat_map(row).collect();
        let [x, y] = figure.centre().map(|pixels| pixels as i32);
        moves.retain(|[dx, dy]| PLAYFIELD.grown(8).contains([x + dx, y + dy]));
        Some(Self {
            map,
            fork,
            deadline: fork.deadline(console, map)?,
            moves,
        })
    }

    /// The first, which is the largest, is the map itself, and any others are tables through which it is read.
    fn patches(&self, console: &mut Console) -> Vec<Patch> {
        let mut by_load = BTreeMap::<u16, Patch>::new();
        for &offset in &self.moves {
            let mut last_reads = BTreeMap::new();
            let note = |console: &Console| {
                let read = indexed_load(console).map(|address| Byte::at(console, address));
                last_reads.extend(read.map(|byte| (console.registers().pc, byte)));
            };
            if self.fork.start_moved(console, offset) && run_to_answer(console, self.map, self.deadline, note).is_some()
            {
                for (load, byte) in last_reads {
                    by_load.entry(load).or_default().0.push((offset, byte));
                }
            }
        }
        let mut patches: Vec<Patch> = by_load.into_values().filter(Patch::follows_both_axes).collect();
        patches.sort_by_cached_key(|patch| std::cmp::Reverse(patch.size()));
        patches
    }

    fn paint(&self, patch: &Arc<Patch>, value: u8, console: &mut Console) -> Paint {
        let mut paint = Paint {
            patch: patch.clone(),
            value,
            answers: BTreeSet::new(),
        };
        console.restore(&self.fork.state);
        paint.apply(console);
        let painted = Fork {
            state: console.snapshot(),
            player: self.fork.player,
        };
        let is_sampled = |[x, y]: &&[i32; 2]| x.abs() <= 32 && (*y == 0 || *x == 2 * y);
        for &offset in self.moves.iter().filter(is_sampled) {
            if painted.start_moved(console, offset) {
                paint
                    .answers
                    .extend(run_to_answer(console, self.map, self.deadline, |_| {}));
            }
        }
        paint
    }

    /// No two have an answer in common, and those that give a single one are preferred.
    pub fn paints(&self, console: &mut Console) -> Vec<Paint> {
        let mut paints = Vec::new();
        for patch in self.patches(console).into_iter().take(MOST_PATCHES).map(Arc::new) {
            paints.extend((0..=u8::MAX).map(|value| self.paint(&patch, value, console)));
        }
        paints.sort_by_key(|paint| paint.answers.len() > 1);
        let mut given = BTreeSet::new();
        paints.retain(|paint| {
            let is_new = !paint.answers.is_empty() && paint.answers.is_disjoint(&given);
            if is_new {
                given.extend(&paint.answers);
            }
            is_new
        });
        paints
    }
}
