//! Gives each register and RAM byte a shadow: a short signed sum of RAM cells as they were at the last sprite upload.

use hitscope_core::{Console, Mode};
use rustc_hash::FxHashMap;

use super::positions::Positions;
use crate::machine::{A, CELLS, Flow, Step, cell_of};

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
        }
    }

    pub fn restart(&mut self) {
        self.epoch += 1;
    }

    /// As `restart`, but keeps what is within `reach`.
    pub fn restart_after_upload(&mut self, positions: &Positions, reach: Reach) {
        let cells = self
            .cells
            .iter_mut()
            .enumerate()
            .filter(|_| reach == Reach::AcrossFrames);
        for (cell, (epoch, shadow)) in cells.filter(|(_, (epoch, _))| *epoch == self.epoch) {
            if !positions.is_position(cell) && shadow.cells(true).any(|cell| positions.is_position(cell)) {
                *epoch += 1;
            }
        }
        self.restart();
    }

    /// Has each of these cells stand for its position, unless it was worked out from one.
    pub fn link(&mut self, leaders: &FxHashMap<usize, usize>) {
        for (&cell, &leader) in leaders {
            if self.cells[cell].0 != self.epoch {
                self.cells[cell] = (self.epoch, Shadow::of(leader));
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

    /// Follows the instruction that is about to run. For a comparison or a sum with memory, returns its shadow and its value.
    #[inline]
    pub fn follow(&mut self, step: &Step, console: &Console) -> Option<(Shadow, u8)> {
        let operand = self.at(step.address);
        let mut store = |shadow| {
            if let Some(cell) = step.address.and_then(cell_of) {
                self.cells[cell] = (self.epoch, shadow);
            }
        };
        match step.flow {
            Flow::Load(register) => self.registers[register] = operand,
            Flow::Pull => self.registers[A] = operand,
            Flow::Store(register) => {
                let shadow = &mut self.registers[register];
                if let Some(cell) = step.address.and_then(cell_of) {
                    shadow.lead_with(cell);
                }
                store(*shadow)
            }
            Flow::Push => store(self.registers[A]),
            Flow::Copy { from, to } => self.registers[to] = self.registers[from],
            Flow::Add(sign) => {
                self.registers[A] = self.registers[A].plus(operand, sign);
                let value = step
                    .registers
                    .a
                    .wrapping_add_signed((step.operand(console) as i8).wrapping_mul(sign));
                return step.address.map(|_| (self.registers[A], value));
            }
            Flow::Compare(register) if step.address.is_some() => {
                return Some((
                    self.registers[register].plus(operand, -1),
                    step.register(register).wrapping_sub(step.operand(console)),
                ));
            }
            Flow::ShiftRight | Flow::ShiftLeft => {
                let mut shifted = if step.address.is_some() {
                    operand
                } else {
                    self.registers[A]
                };
                let by = if step.flow == Flow::ShiftRight { 1 } else { -1 };
                shifted.dropped_bits = shifted.dropped_bits.saturating_add_signed(by);
                if step.address.is_some() {
                    store(shifted)
                } else {
                    self.registers[A] = shifted
                }
            }
            Flow::Or => self.registers[A] = self.registers[A].plus(operand, 1),
            Flow::Xor if step.instruction.mode == Mode::Immediate && step.instruction.operand == 0xFF => {
                self.registers[A] = Shadow::default().plus(self.registers[A], -1);
            }
            _ => {}
        }
        None
    }
}
