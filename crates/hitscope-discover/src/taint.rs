//! Gives each register and RAM byte a shadow: a short signed sum of RAM cells as they were at the last sprite upload.

use hitscope_core::{Console, Mode};

use crate::machine::{A, CELLS, Flow, Step, cell_of};

const MOST_TERMS: usize = 6;

/// Each term is a cell plus one, with its sign; zeros follow.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shadow([i16; MOST_TERMS]);

impl Shadow {
    /// Each cell, with whether it is added.
    pub fn terms(self) -> impl Iterator<Item = (usize, bool)> {
        self.0.into_iter().take_while(|&term| term != 0).map(|term| (usize::from(term.unsigned_abs() - 1), term > 0))
    }

    pub fn sign_of(self, cell: usize) -> i32 {
        self.terms().find(|term| term.0 == cell).map_or(0, |(_, added)| if added { 1 } else { -1 })
    }

    fn plus(mut self, other: Self, sign: i8) -> Self {
        for term in other.0.into_iter().take_while(|&term| term != 0).map(|term| term * i16::from(sign)) {
            match self.0.iter().position(|known| known.abs() == term.abs() || *known == 0) {
                Some(at) if self.0[at] == -term => {
                    self.0.copy_within(at + 1.., at);
                    self.0[MOST_TERMS - 1] = 0;
                }
                Some(at) => self.0[at] = term,
                None => {}
            }
        }
        self
    }
}

pub struct Taint {
    pub registers: [Shadow; 3],
    /// Each with the upload that it was written after; an older one stands for its own cell.
    cells: Vec<(u64, Shadow)>,
    epoch: u64,
}

/// How long a byte that was worked out from a position, such as a box's edge, goes on standing for it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reach {
    #[default]
    OneFrame,
    AcrossFrames,
}

impl Taint {
    pub fn new() -> Self {
        Self { registers: Default::default(), cells: vec![Default::default(); CELLS], epoch: 1 }
    }

    pub fn restart(&mut self) {
        self.epoch += 1;
    }

    /// As `restart`, but keeps what is within `reach`.
    /// `axes` is not zero for the position cells.
    pub fn restart_after_upload(&mut self, axes: &[u8], reach: Reach) {
        for ((epoch, shadow), _) in
            self.cells.iter_mut().zip(axes).filter(|(_, own)| reach == Reach::AcrossFrames && **own == 0)
        {
            if *epoch == self.epoch && shadow.terms().any(|(cell, added)| added && axes[cell] != 0) {
                *epoch += 1;
            }
        }
        self.restart();
    }

    pub fn cell(&self, cell: usize) -> Shadow {
        match self.cells[cell] {
            (epoch, shadow) if epoch == self.epoch => shadow,
            _ => Shadow(std::array::from_fn(|index| if index == 0 { cell as i16 + 1 } else { 0 })),
        }
    }

    pub fn at(&self, address: Option<u16>) -> Shadow {
        address.and_then(cell_of).map_or_else(Shadow::default, |cell| self.cell(cell))
    }

    /// What went into the address of an instruction's operand.
    pub fn of_address(&self, step: &Step) -> Shadow {
        let index = step.index.map_or_else(Shadow::default, |register| self.registers[register]);
        index.plus(self.at(step.pointer), 1).plus(self.at(step.pointer.map(|low| low + 1)), 1)
    }

    /// Follows the instruction that is about to run. For a comparison or a sum, returns its shadow and its value.
    #[inline]
    pub fn follow(&mut self, step: &Step, console: &Console) -> Option<(Shadow, u8)> {
        let operand = self.at(step.address);
        let mut store = |shadow| {
            step.address.and_then(cell_of).into_iter().for_each(|cell| self.cells[cell] = (self.epoch, shadow))
        };
        match step.flow {
            Flow::Load(register) => self.registers[register] = operand,
            Flow::Pull => self.registers[A] = operand,
            Flow::Store(register) => store(self.registers[register]),
            Flow::Push => store(self.registers[A]),
            Flow::Copy { from, to } => self.registers[to] = self.registers[from],
            Flow::Add(sign) => {
                self.registers[A] = self.registers[A].plus(operand, sign);
                let value = step.registers.a.wrapping_add_signed((step.operand(console) as i8).wrapping_mul(sign));
                return (operand != Shadow::default()).then_some((self.registers[A], value));
            }
            Flow::Compare(register) if operand != Shadow::default() => {
                return Some((
                    self.registers[register].plus(operand, -1),
                    step.register(register).wrapping_sub(step.operand(console)),
                ));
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
