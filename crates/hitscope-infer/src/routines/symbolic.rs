//! Which bytes a test reads, and how to find them again at another call: as sums of registers and other bytes.

use std::collections::BTreeMap;

use hitscope_core::Console;

use crate::routines::machine::{address_of, cell_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(usize),
    Ram(u16),
    Rom(u32),
}

/// A constant plus multiples of atoms, which are given by index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sum {
    pub constant: i32,
    pub terms: BTreeMap<usize, i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Register(usize),
    Byte(Sum),
    Masked(Sum, u8),
    Shifted(Sum, u8),
    Root(Sum),
    /// Another atom, as a number from -128 to 127.
    Signed(usize),
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub source: Source,
    /// Where it was, and what it held, in the sample.
    pub place: Option<Place>,
    pub value: i32,
    /// It goes into an address, so it selects data and is none.
    pub selects: bool,
    /// The atom that takes its carry.
    pub high_byte: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Atoms(pub Vec<Atom>);

impl Sum {
    pub fn of(atom: usize) -> Self {
        Self {
            constant: 0,
            terms: [(atom, 1)].into(),
        }
    }

    pub fn plus(mut self, other: &Self, factor: i32) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for (&atom, times) in &other.terms {
            let total = self.terms.entry(atom).or_default();
            *total = total.wrapping_add(times.wrapping_mul(factor));
        }
        self.terms.retain(|_, times| *times != 0);
        self
    }

    /// The atom that is the whole of it, apart from a constant.
    pub fn sole_atom(&self) -> Option<usize> {
        let (&atom, &times) = self.terms.first_key_value()?;
        (self.terms.len() == 1 && times == 1).then_some(atom)
    }

    fn evaluate(&self, atom: impl Fn(usize) -> i32) -> i32 {
        self.terms.iter().fold(self.constant, |total, (&index, times)| {
            total.wrapping_add(times.wrapping_mul(atom(index)))
        })
    }
}

impl Atoms {
    pub fn add(&mut self, source: Source, place: Option<Place>, value: i32) -> usize {
        self.0
            .iter()
            .position(|atom| place.is_some() && atom.place == place || atom.source == source)
            .unwrap_or_else(|| {
                self.0.push(Atom {
                    source,
                    place,
                    value,
                    selects: false,
                    high_byte: None,
                });
                self.0.len() - 1
            })
    }

    /// The atom itself or, for a fixed-point number, its low byte.
    pub fn low_byte(&self, atom: usize) -> &Atom {
        let Source::Shifted(number, 2..) = &self.0[atom].source else {
            return &self.0[atom];
        };
        &self.0[number
            .terms
            .iter()
            .find(|(_, times)| **times == 1)
            .map_or(atom, |(low, _)| *low)]
    }

    pub fn in_sample(&self, sum: &Sum) -> i32 {
        sum.evaluate(|atom| self.0[atom].value)
    }

    /// Sets the constant so that the sum has this value in the sample, which accounts for carries.
    pub fn fitted(&self, sum: Sum, value: i32) -> Sum {
        Sum {
            constant: sum.constant.wrapping_add(value.wrapping_sub(self.in_sample(&sum))),
            ..sum
        }
    }

    /// The value of a sum with the console at the test's entry.
    pub fn value(&self, sum: &Sum, console: &Console) -> i32 {
        sum.evaluate(|atom| match &self.0[atom].source {
            Source::Register(register) => {
                let registers = console.registers();
                [registers.a, registers.x, registers.y][*register].into()
            }
            Source::Byte(address) => console.peek(self.value(address, console) as u16).into(),
            Source::Masked(inner, mask) => self.value(inner, console) & i32::from(*mask),
            Source::Shifted(inner, bits) => self.value(inner, console) >> bits,
            Source::Root(inner) => self.value(inner, console).max(0).isqrt(),
            Source::Signed(byte) => (self.value(&Sum::of(*byte), console) as i8).into(),
        })
    }

    /// Takes the console, at the test's entry, as the sample.
    pub fn take_values(&mut self, console: &Console) {
        for atom in 0..self.0.len() {
            self.0[atom].value = self.value(&Sum::of(atom), console);
        }
    }

    /// Where a register or RAM byte is, with the console at the test's entry.
    pub fn place(&self, atom: usize, console: &Console) -> Option<Place> {
        match &self.0[atom].source {
            Source::Register(register) => Some(Place::Register(*register)),
            Source::Byte(address) => {
                cell_of(self.value(address, console) as u16).map(|cell| Place::Ram(address_of(cell)))
            }
            _ => None,
        }
    }

    pub fn mark_selector(&mut self, sum: &Sum) {
        for &atom in sum.terms.keys() {
            if self.0[atom].selects {
                continue;
            }
            self.0[atom].selects = true;
            if let Source::Masked(inner, _) | Source::Shifted(inner, _) = self.0[atom].source.clone() {
                self.mark_selector(&inner);
            }
        }
    }
}
