//! Follows one run of a test, with a sum of atoms as the shadow of each value.

use std::collections::HashMap;

use hitscope_core::Console;

use crate::routines::machine::{Step, address_of, cell_of};
use crate::routines::shadow::Shadows;
use crate::routines::symbolic::{Atoms, Place, Source, Sum};

pub struct Tracer<'a> {
    atoms: &'a mut Atoms,
    /// `None` until it is written: it still holds what it did at the entry.
    registers: [Option<Sum>; 3],
    written: HashMap<usize, Sum>,
    entry: [u8; 3],
    /// The two operands of the sum that set the carry, where they were atoms.
    carry: [Option<usize>; 2],
}

impl<'a> Tracer<'a> {
    pub fn new(console: &Console, atoms: &'a mut Atoms) -> Self {
        let registers = console.registers();
        Self {
            atoms,
            registers: Default::default(),
            written: HashMap::new(),
            entry: [registers.a, registers.x, registers.y],
            carry: [None; 2],
        }
    }

    /// The byte at `address`, which the test worked out by `formula`.
    fn byte(&mut self, console: &Console, address: u16, formula: Sum) -> Sum {
        let place = match (cell_of(address), console.prg_offset(address)) {
            (_, Some(offset)) if !formula.terms.is_empty() => Place::Rom(offset.0),
            (Some(cell), None) if self.written.contains_key(&cell) => return self.written[&cell].clone(),
            (Some(cell), None) => Place::Ram(address_of(cell)),
            _ => return Sum::default(),
        };
        let source = Source::Byte(self.atoms.fitted(formula, address.into()));
        Sum::of(self.atoms.add(source, Some(place), console.peek(address).into()))
    }

    /// Wraps a sum in an operation that is not linear, and that turns the byte `old` into `new`.
    fn opaque(&mut self, inner: Sum, old: u8, source: impl FnOnce(Sum) -> Source, new: u8) -> Sum {
        if inner.terms.is_empty() {
            return inner;
        }
        let source = source(self.atoms.fitted(inner, old.into()));
        Sum::of(self.atoms.add(source, None, new.into()))
    }
}

impl Shadows for Tracer<'_> {
    type Shadow = Sum;

    fn register(&mut self, register: usize) -> Sum {
        if let Some(written) = &self.registers[register] {
            return written.clone();
        }
        let place = Some(Place::Register(register));
        Sum::of(
            self.atoms
                .add(Source::Register(register), place, self.entry[register].into()),
        )
    }

    fn set_register(&mut self, register: usize, sum: Sum) {
        self.registers[register] = Some(sum);
    }

    fn load(&mut self, step: &Step, console: &Console) -> Sum {
        let Some(address) = step.address else {
            return Sum::default();
        };
        let mut formula = step.index.map(|register| self.register(register)).unwrap_or_default();
        if let Some(pointer) = step.pointer {
            let low = self.byte(console, pointer, Sum::default());
            let high = self.byte(console, (pointer + 1) & 0xFF, Sum::default());
            formula = formula.plus(&low, 1).plus(&high, 256);
        }
        self.atoms.mark_selector(&formula);
        self.byte(console, address, formula)
    }

    fn store(&mut self, address: u16, sum: Sum) -> Sum {
        if let Some(cell) = cell_of(address) {
            self.written.insert(cell, sum.clone());
        }
        sum
    }

    fn sum(first: Sum, second: &Sum, sign: i8) -> Sum {
        first.plus(second, sign.into())
    }

    fn doubled(sum: Sum) -> Sum {
        Sum::default().plus(&sum, 2)
    }

    fn halved(&mut self, sum: Sum, value: u8) -> Sum {
        self.opaque(sum, value, |inner| Source::Shifted(inner, 1), value >> 1)
    }

    fn masked(&mut self, sum: Sum, value: u8, mask: u8) -> Sum {
        self.opaque(sum, value, |inner| Source::Masked(inner, mask), value & mask)
    }

    fn carry_from(&mut self, operands: [&Sum; 2], takes_carry: bool) {
        let operands = operands.map(Sum::sole_atom);
        for (low, high) in self.carry.into_iter().zip(operands) {
            if takes_carry && let Some(low) = low {
                self.atoms.0[low].high_byte = self.atoms.0[low].high_byte.or(high);
            }
        }
        self.carry = operands;
    }

    fn forget_carry(&mut self) {
        self.carry = [None; 2];
    }
}

#[cfg(test)]
mod tests {
    use hitscope_core::{Memory, Registers};
    use hitscope_formats::Game;

    use super::*;

    /// The addresses of each low byte and its high byte, as this code shows them.
    fn words_in(code: &[u8]) -> Vec<[Option<Place>; 2]> {
        const START: u16 = 0x400;
        let mut console = Console::new(&Game::lab().rom, Default::default());
        console.step();
        for (offset, &byte) in code.iter().enumerate() {
            console.write(Memory::Cpu, usize::from(START) + offset, byte);
        }
        console.set_registers(Registers {
            pc: START,
            ..console.registers()
        });
        let mut atoms = Atoms::default();
        let mut tracer = Tracer::new(&console, &mut atoms);
        while console.registers().pc < START + code.len() as u16 {
            crate::routines::shadow::follow(&mut tracer, &Step::next(&console), &console);
            console.step();
        }
        let word = |low: &crate::routines::symbolic::Atom| Some([low.place, atoms.0[low.high_byte?].place]);
        atoms.0.iter().filter_map(word).collect()
    }

    #[test]
    fn the_carry_ties_a_low_byte_to_its_high_byte_wherever_that_is() {
        // LDA $10, CMP $20, INC $50, LDA $47, SBC $33
        let words = words_in(&[0xA5, 0x10, 0xC5, 0x20, 0xE6, 0x50, 0xA5, 0x47, 0xE5, 0x33]);
        let word = |low, high| [Some(Place::Ram(low)), Some(Place::Ram(high))];
        assert_eq!(words, [word(0x10, 0x47), word(0x20, 0x33)]);
    }

    #[test]
    fn setting_the_carry_begins_another_sum() {
        // LDA $10, CMP $20, SEC, LDA $47, SBC $33
        assert!(words_in(&[0xA5, 0x10, 0xC5, 0x20, 0x38, 0xA5, 0x47, 0xE5, 0x33]).is_empty());
    }
}
