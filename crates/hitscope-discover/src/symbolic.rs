//! Which bytes a test reads, and how to find them again at another call: as sums of registers and other bytes.

use std::collections::{BTreeMap, HashMap};

use hitscope_core::{Console, Mode};

use crate::machine::{A, Flow, Step, address_of, cell_of};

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

    fn mark_selector(&mut self, sum: &Sum) {
        for &atom in sum.terms.keys() {
            if let (false, Source::Masked(inner, _) | Source::Shifted(inner, _)) = (
                std::mem::replace(&mut self.0[atom].selects, true),
                self.0[atom].source.clone(),
            ) {
                self.mark_selector(&inner);
            }
        }
    }
}

pub struct Tracer<'a> {
    atoms: &'a mut Atoms,
    /// `None` until it is written: it still holds what it did at the entry.
    registers: [Option<Sum>; 3],
    written: HashMap<usize, Sum>,
    entry: [u8; 3],
}

impl<'a> Tracer<'a> {
    pub fn new(console: &Console, atoms: &'a mut Atoms) -> Self {
        let registers = console.registers();
        Self {
            atoms,
            registers: Default::default(),
            written: HashMap::new(),
            entry: [registers.a, registers.x, registers.y],
        }
    }

    fn register(&mut self, register: usize) -> Sum {
        let at_entry = || {
            Sum::of(self.atoms.add(
                Source::Register(register),
                Some(Place::Register(register)),
                self.entry[register].into(),
            ))
        };
        self.registers[register].clone().unwrap_or_else(at_entry)
    }

    fn byte(&mut self, console: &Console, address: u16, formula: Sum) -> Sum {
        let place = match (cell_of(address), console.prg_offset(address)) {
            (_, Some(offset)) if !formula.terms.is_empty() => Place::Rom(offset.0),
            (Some(cell), None) if self.written.contains_key(&cell) => return self.written[&cell].clone(),
            (Some(cell), None) => Place::Ram(address_of(cell)),
            _ => return Sum::default(),
        };
        self.atoms.mark_selector(&formula);
        let formula = self.atoms.fitted(formula, address.into());
        Sum::of(
            self.atoms
                .add(Source::Byte(formula), Some(place), console.peek(address).into()),
        )
    }

    fn operand(&mut self, step: &Step, console: &Console) -> Sum {
        let Some(address) = step.address else {
            return Sum::default();
        };
        let mut formula = step.index.map(|register| self.register(register)).unwrap_or_default();
        for (at, factor) in step
            .pointer
            .into_iter()
            .flat_map(|low| [(low, 1), ((low + 1) & 0xFF, 256)])
        {
            let half = self.byte(console, at, Sum::default());
            formula = formula.plus(&half, factor);
        }
        self.atoms.mark_selector(&formula);
        self.byte(console, address, formula)
    }

    fn store(&mut self, step: &Step, value: Sum) {
        match step.address.and_then(cell_of) {
            Some(cell) => _ = self.written.insert(cell, value),
            None if step.instruction.mode == Mode::Accumulator => self.registers[A] = Some(value),
            None => {}
        }
    }

    /// Wraps a sum in an operation that is not linear.
    fn opaque(&mut self, inner: Sum, old: u8, source: impl FnOnce(Sum) -> Source, new: u8) -> Sum {
        if inner.terms.is_empty() {
            return inner;
        }
        let source = source(self.atoms.fitted(inner, old.into()));
        Sum::of(self.atoms.add(source, None, new.into()))
    }

    /// Follows the instruction that is about to run.
    pub fn follow(&mut self, step: &Step, console: &Console) {
        let a = step.registers.a;
        let value = step.operand(console);
        match step.flow {
            Flow::Load(register) => self.registers[register] = Some(self.operand(step, console)),
            Flow::Pull => self.registers[A] = Some(self.operand(step, console)),
            Flow::Copy { from, to } => self.registers[to] = Some(self.register(from)),
            Flow::Store(_) | Flow::Push => {
                let stored = self.register(if let Flow::Store(register) = step.flow {
                    register
                } else {
                    A
                });
                self.store(step, stored);
            }
            Flow::Add(sign) => {
                self.registers[A] = Some(self.register(A).plus(&self.operand(step, console), sign.into()))
            }
            Flow::Xor if value == 0xFF && step.address.is_none() => {
                self.registers[A] = Some(Sum::default().plus(&self.register(A), -1))
            }
            Flow::Or | Flow::Xor => self.registers[A] = Some(self.register(A).plus(&self.operand(step, console), 1)),
            Flow::Compare(register) => _ = (self.register(register), self.operand(step, console)),
            Flow::And => {
                let inner = self.register(A);
                let _ = self.operand(step, console);
                self.registers[A] = Some(self.opaque(inner, a, |inner| Source::Masked(inner, value), a & value));
            }
            Flow::ShiftLeft | Flow::ShiftRight => {
                let (inner, old) = if step.address.is_some() {
                    (self.operand(step, console), value)
                } else {
                    (self.register(A), a)
                };
                let shifted = if step.flow == Flow::ShiftLeft {
                    Sum::default().plus(&inner, 2)
                } else {
                    self.opaque(inner, old, |inner| Source::Shifted(inner, 1), old >> 1)
                };
                self.store(step, shifted);
            }
            Flow::Other => {}
        }
    }
}
