//! Gives each register and RAM byte a shadow: a short signed sum of RAM cells as they were at the last sprite upload.

use hitscope_core::Console;
use rustc_hash::FxHashMap;

use super::positions::Positions;
use crate::routines::machine::{CELLS, Step, cell_of};
use crate::routines::shadow::Shadows;

const MOST_TERMS: usize = 6;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shadow {
    /// Each is a cell plus one, with its sign; zeros follow.
    terms: [i16; MOST_TERMS],
    /// How many low bits have been shifted out.
    pub dropped_bits: u8,
}

impl Shadow {
    fn of(cell: usize) -> Self {
        Self {
            terms: std::array::from_fn(|index| if index == 0 { cell as i16 + 1 } else { 0 }),
            dropped_bits: 0,
        }
    }

    /// The cells that are added, or those that are subtracted.
    pub fn cells(self, added: bool) -> impl Iterator<Item = usize> {
        let terms = self.terms.into_iter().take_while(|&term| term != 0);
        terms
            .filter(move |&term| (term > 0) == added)
            .map(|term| usize::from(term.unsigned_abs() - 1))
    }

    pub fn sign_of(self, cell: usize) -> Option<i32> {
        self.terms
            .iter()
            .find(|term| usize::from(term.unsigned_abs()) == cell + 1)
            .map(|term| term.signum().into())
    }

    /// The first term is taken for the position, so a byte comes before the speed that was added to it in place.
    fn lead_with(&mut self, cell: usize) {
        if let Some(at) = self.terms.iter().position(|&term| term == cell as i16 + 1) {
            self.terms[..=at].rotate_right(1);
        }
    }

    fn plus(mut self, other: Self, sign: i8) -> Self {
        for term in other
            .terms
            .into_iter()
            .take_while(|&term| term != 0)
            .map(|term| term * i16::from(sign))
        {
            match self
                .terms
                .iter()
                .position(|known| known.abs() == term.abs() || *known == 0)
            {
                Some(at) if self.terms[at] == -term => {
                    self.terms.copy_within(at + 1.., at);
                    self.terms[MOST_TERMS - 1] = 0;
                }
                Some(at) => self.terms[at] = term,
                None => {}
            }
        }
        Self {
            dropped_bits: self.dropped_bits.max(other.dropped_bits),
            ..self
        }
    }
}

pub struct Taint {
    pub registers: [Shadow; 3],
    /// Each with the upload that it was written after; an older one stands for its own cell.
    cells: Vec<(u64, Shadow)>,
    epoch: u64,
    /// The cells that have this epoch.
    written: Vec<usize>,
}

/// How long a byte that was worked out from a position, such as a box's edge, goes on standing for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    OneFrame,
    AcrossFrames,
}

impl Taint {
    pub fn new() -> Self {
        Self {
            registers: Default::default(),
            cells: vec![Default::default(); CELLS],
            epoch: 1,
            written: Vec::new(),
        }
    }

    pub fn restart(&mut self) {
        self.epoch += 1;
        self.written.clear();
    }

    /// As `restart`, but keeps what is within `reach`.
    pub fn restart_after_upload(&mut self, positions: &Positions, reach: Reach) {
        let written = std::mem::take(&mut self.written);
        self.restart();
        if reach == Reach::OneFrame {
            return;
        }
        for cell in written {
            let (_, shadow) = self.cells[cell];
            if !positions.is_position(cell) && shadow.cells(true).any(|cell| positions.is_position(cell)) {
                self.write(cell, shadow);
            }
        }
    }

    fn write(&mut self, cell: usize, shadow: Shadow) {
        if self.cells[cell].0 != self.epoch {
            self.written.push(cell);
        }
        self.cells[cell] = (self.epoch, shadow);
    }

    /// Has each of these cells stand for its position, unless it was worked out from one.
    pub fn link(&mut self, leaders: &FxHashMap<usize, usize>) {
        for (&cell, &leader) in leaders {
            if self.cells[cell].0 != self.epoch {
                self.write(cell, Shadow::of(leader));
            }
        }
    }

    pub fn cell(&self, cell: usize) -> Shadow {
        match self.cells[cell] {
            (epoch, shadow) if epoch == self.epoch => shadow,
            _ => Shadow::of(cell),
        }
    }

    pub fn at(&self, address: Option<u16>) -> Shadow {
        address
            .and_then(cell_of)
            .map_or_else(Shadow::default, |cell| self.cell(cell))
    }

    /// What went into the address of an instruction's operand.
    pub fn of_address(&self, step: &Step) -> Shadow {
        let index = step
            .index
            .map_or_else(Shadow::default, |register| self.registers[register]);
        index
            .plus(self.at(step.pointer), 1)
            .plus(self.at(step.pointer.map(|low| low + 1)), 1)
    }
}

impl Shadows for Taint {
    type Shadow = Shadow;

    fn register(&mut self, register: usize) -> Shadow {
        self.registers[register]
    }

    fn set_register(&mut self, register: usize, shadow: Shadow) {
        self.registers[register] = shadow;
    }

    fn load(&mut self, step: &Step, _: &Console) -> Shadow {
        self.at(step.address)
    }

    fn store(&mut self, address: u16, mut shadow: Shadow) -> Shadow {
        if let Some(cell) = cell_of(address) {
            shadow.lead_with(cell);
            self.write(cell, shadow);
        }
        shadow
    }

    /// An entry that is filled from ROM, as a step of a fixed path is, stands for itself at once and not only a frame later.
    fn store_in_table(&mut self, address: u16, shadow: Shadow) -> Shadow {
        let own = cell_of(address).filter(|_| shadow == Shadow::default());
        let stored = self.store(address, own.map_or(shadow, Shadow::of));
        // The register may go on to fill other entries.
        if own.is_some() { shadow } else { stored }
    }

    fn sum(first: Shadow, second: &Shadow, sign: i8) -> Shadow {
        first.plus(*second, sign)
    }

    fn doubled(shadow: Shadow) -> Shadow {
        Shadow {
            dropped_bits: shadow.dropped_bits.saturating_sub(1),
            ..shadow
        }
    }

    fn halved(&mut self, shadow: Shadow, _: u8) -> Shadow {
        Shadow {
            dropped_bits: shadow.dropped_bits.saturating_add(1),
            ..shadow
        }
    }

    fn masked(&mut self, shadow: Shadow, _: u8, _: u8) -> Shadow {
        shadow
    }
}
