//! Small whole-number expressions over registers and memory, such as `enemy_x[cpu.x] - camera_x + 2`.

mod parse;
mod spell;

use std::ops::{Add, Mul, Sub};

use anyhow::{Context, Result, ensure};
use hitscope_collide::Name;
use hitscope_core::{Console, Registers};
use serde::{Deserialize, Serialize};

use crate::{Address, Value, stored_as_text};
pub use spell::Spelling;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Formula {
    Number(i32),
    Register(Register),
    /// The byte at an address.
    Byte(Box<Formula>),
    /// The two bytes from an address, the low one first.
    Word(Box<Formula>),
    /// One of a routine's values, or the byte at a named address and an offset. `resolve` tells which.
    Named {
        name: Name,
        offset: Option<Box<Formula>>,
        is_word: bool,
    },
    /// One of a routine's values, by its place among them.
    Value(usize),
    Binary(Box<Formula>, Operator, Box<Formula>),
    Call(Function, Box<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Register {
    A,
    X,
    Y,
    P,
    S,
}

/// They bind, divide and round as Lua's do. Truth is 1, and falsehood 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    Or,
    And,
    Equals,
    BitAnd,
    Plus,
    Minus,
    Times,
    Over,
    Modulo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Function {
    /// The low byte, as a number from -128 to 127.
    Signed,
    SignedWord,
    /// The whole part of the square root.
    Root,
    /// A coordinate that has wrapped, from -4 to 251.
    OnScreen,
    /// The return address that lies this many bytes down the stack.
    Caller,
}

const REGISTERS: [(Register, &str); 5] = [
    (Register::A, "a"),
    (Register::X, "x"),
    (Register::Y, "y"),
    (Register::P, "p"),
    (Register::S, "s"),
];

/// Each with how tightly it binds.
const OPERATORS: [(Operator, &str, u8); 9] = [
    (Operator::Or, "or", 1),
    (Operator::And, "and", 2),
    (Operator::Equals, "==", 3),
    (Operator::BitAnd, "&", 4),
    (Operator::Plus, "+", 5),
    (Operator::Minus, "-", 5),
    (Operator::Times, "*", 6),
    (Operator::Over, "//", 6),
    (Operator::Modulo, "%", 6),
];

const FUNCTIONS: [(Function, &str); 5] = [
    (Function::Signed, "signed"),
    (Function::SignedWord, "signed_word"),
    (Function::Root, "root"),
    (Function::OnScreen, "on_screen"),
    (Function::Caller, "caller"),
];

impl Register {
    /// A, X, Y or P.
    pub fn nth(index: usize) -> Self {
        REGISTERS[index].0
    }

    pub fn name(self) -> &'static str {
        REGISTERS[self as usize].1
    }

    pub fn of(self, cpu: Registers) -> u8 {
        [cpu.a, cpu.x, cpu.y, cpu.p.bits(), cpu.s][self as usize]
    }
}

impl Operator {
    fn apply(self, left: i32, right: i32) -> i32 {
        let quotient = || (f64::from(left) / f64::from(right)).floor() as i32;
        match self {
            Self::Or => (left != 0 || right != 0).into(),
            Self::And => (left != 0 && right != 0).into(),
            Self::Equals => (left == right).into(),
            Self::BitAnd => left & right,
            Self::Plus => left.wrapping_add(right),
            Self::Minus => left.wrapping_sub(right),
            Self::Times => left.wrapping_mul(right),
            Self::Over | Self::Modulo if right == 0 => 0,
            Self::Over => quotient(),
            Self::Modulo => left.wrapping_sub(quotient().wrapping_mul(right)),
        }
    }
}

fn word_at(console: &Console, address: i32) -> i32 {
    let low = address as u16;
    u16::from_le_bytes([console.peek(low), console.peek(low.wrapping_add(1))]).into()
}

impl Function {
    fn apply(self, value: i32, console: &Console) -> i32 {
        match self {
            Self::Signed => (value as i8).into(),
            Self::SignedWord => (value as i16).into(),
            Self::Root => value.unsigned_abs().isqrt() as i32,
            Self::OnScreen => value.wrapping_add(4).rem_euclid(256) - 4,
            Self::Caller => word_at(console, value.wrapping_add(0x101 + i32::from(console.registers().s))),
        }
    }
}

/// What the names in a formula stand for.
pub struct Scope<'a> {
    pub values: &'a [Name],
    pub address_of: &'a dyn Fn(&str) -> Option<u16>,
}

impl Formula {
    pub fn byte_at(address: impl Into<Self>) -> Self {
        Self::Byte(Box::new(address.into()))
    }

    pub fn named(name: &str) -> Self {
        Self::Named {
            name: name.into(),
            offset: None,
            is_word: false,
        }
    }

    pub fn with(self, operator: Operator, right: impl Into<Self>) -> Self {
        Self::Binary(Box::new(self), operator, Box::new(right.into()))
    }

    pub fn passed_to(self, function: Function) -> Self {
        Self::Call(function, Box::new(self))
    }

    /// Its names must have been resolved.
    pub fn evaluate(&self, console: &Console, values: &[i32]) -> i32 {
        let part = |formula: &Self| match *formula {
            Self::Number(number) => number,
            _ => formula.evaluate(console, values),
        };
        match self {
            Self::Number(number) => *number,
            Self::Register(register) => register.of(console.registers()).into(),
            Self::Byte(address) => console.peek(part(address) as u16).into(),
            Self::Word(address) => word_at(console, part(address)),
            Self::Named { .. } => 0,
            Self::Value(index) => values[*index],
            Self::Binary(left, operator, right) => operator.apply(part(left), part(right)),
            Self::Call(function, argument) => function.apply(part(argument), console),
        }
    }

    fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Number(_) | Self::Register(_) | Self::Value(_) => Vec::new(),
            Self::Byte(inner) | Self::Word(inner) | Self::Call(_, inner) => vec![inner],
            Self::Named { offset, .. } => offset.as_deref_mut().into_iter().collect(),
            Self::Binary(left, _, right) => vec![left, right],
        }
    }

    /// Replaces each name by what it stands for.
    pub fn resolve(&mut self, scope: &Scope) -> Result<()> {
        for part in self.parts_mut() {
            part.resolve(scope)?;
        }
        let Self::Named { name, offset, is_word } = self else {
            return Ok(());
        };
        if let Some(index) = scope.values.iter().rposition(|value| value == name) {
            ensure!(offset.is_none() && !*is_word, "`{name}` is a value, and has no address");
            *self = Self::Value(index);
            return Ok(());
        }
        let base = (scope.address_of)(name).with_context(|| format!("`{name}` is neither a name nor a label"))?;
        let address = Self::Number(base.into()) + offset.take().map_or(Self::Number(0), |offset| *offset);
        *self = match is_word {
            true => Self::Word(Box::new(address)),
            false => Self::Byte(Box::new(address)),
        };
        Ok(())
    }

    /// Resolves a routine's values, each among those before it. Returns their names.
    pub fn resolve_values(values: &mut [Value], address_of: &dyn Fn(&str) -> Option<u16>) -> Result<Vec<Name>> {
        let mut names = Vec::new();
        for value in values {
            let values = &names;
            value.formula.resolve(&Scope { values, address_of })?;
            names.push(value.name.clone());
        }
        Ok(names)
    }

    /// The number that a sum begins with, and the rest of it.
    fn split_base(&self) -> Option<(i32, Self)> {
        match self {
            Self::Number(base) => Some((*base, Self::Number(0))),
            Self::Binary(left, Operator::Plus, right) => {
                let (base, rest) = left.split_base()?;
                Some((base, rest + (**right).clone()))
            }
            _ => None,
        }
    }

    /// The address at which the byte or the table that it reads begins.
    pub fn base_address(&self) -> Option<Address> {
        let (Self::Byte(address) | Self::Word(address)) = self else {
            return None;
        };
        Some(Address(address.split_base()?.0.try_into().ok()?))
    }

    /// Reads through a name wherever an address has one. `name_of` is asked for each.
    pub fn use_names(&mut self, name_of: &mut dyn FnMut(Address) -> Option<Name>) {
        let name = self.base_address().and_then(&mut *name_of);
        if let (Self::Byte(address) | Self::Word(address), Some(name)) = (&*self, name) {
            let offset = address.split_base().map(|(_, rest)| Box::new(rest));
            *self = Self::Named {
                name,
                offset: offset.filter(|offset| **offset != Self::Number(0)),
                is_word: matches!(self, Self::Word(_)),
            };
        }
        for part in self.parts_mut() {
            part.use_names(name_of);
        }
    }

    /// Puts addresses in the place of those names that have one.
    pub fn drop_names(&mut self, address_of: &dyn Fn(&str) -> Option<u16>) {
        for part in self.parts_mut() {
            part.drop_names(address_of);
        }
        if matches!(self, Self::Named { .. }) {
            // A name without an address is one of a routine's values, and stays.
            let _ = self.resolve(&Scope {
                values: &[],
                address_of,
            });
        }
    }
}

impl From<i32> for Formula {
    fn from(number: i32) -> Self {
        Self::Number(number)
    }
}

impl<T: Into<Formula>> Add<T> for Formula {
    type Output = Self;

    fn add(self, right: T) -> Self {
        match (self, right.into()) {
            (Self::Number(left), Self::Number(right)) => Self::Number(left.wrapping_add(right)),
            (Self::Number(0), only) | (only, Self::Number(0)) => only,
            (left, Self::Number(right)) if right < 0 => left.with(Operator::Minus, right.wrapping_neg()),
            (left, right) => left.with(Operator::Plus, right),
        }
    }
}

impl<T: Into<Formula>> Sub<T> for Formula {
    type Output = Self;

    fn sub(self, right: T) -> Self {
        match right.into() {
            Self::Number(number) => self.add(number.wrapping_neg()),
            right => self.with(Operator::Minus, right),
        }
    }
}

impl Mul<i32> for Formula {
    type Output = Self;

    fn mul(self, factor: i32) -> Self {
        match factor {
            1 => self,
            _ => self.with(Operator::Times, factor),
        }
    }
}

stored_as_text!(Formula);
