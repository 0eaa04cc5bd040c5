//! Addresses of bytes and of code.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use hitscope_core::Console;

use crate::stored_as_text;

/// An address of the CPU, written as `$0040`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u16);

/// A piece of code, written as `$C123`, or with its offset in PRG ROM as `$C123 P1C123`. The offset holds in any bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub prg: Option<u32>,
    pub pc: u16,
}

impl Site {
    pub fn at(console: &Console, pc: u16) -> Self {
        Self {
            pc,
            prg: console.prg_offset(pc).map(|offset| offset.0),
        }
    }

    /// Whether the CPU is here when it is at `place`.
    pub fn is_met_at(self, place: Self) -> bool {
        match self.prg {
            Some(_) => self.prg == place.prg,
            None => self.pc == place.pc,
        }
    }

    /// The CPU addresses at which it could appear. The smallest bank is 4 KiB.
    pub fn aliases(self) -> Vec<u16> {
        match self.prg {
            Some(offset) => (6..16).map(|page| page << 12 | offset as u16 & 0xFFF).collect(),
            None => vec![self.pc],
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "${:04X}", self.0)
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let number = match text.strip_prefix('$').or_else(|| text.strip_prefix("0x")) {
            Some(digits) => u16::from_str_radix(digits, 16),
            None => text.parse(),
        };
        let number = number.ok();
        Ok(Self(number.with_context(|| {
            format!("`{text}` is no address from $0000 to $FFFF")
        })?))
    }
}

impl fmt::Display for Site {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", Address(self.pc))?;
        self.prg.map_or(Ok(()), |offset| write!(out, " P{offset:05X}"))
    }
}

impl FromStr for Site {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (address, offset) = text.split_once('P').unzip();
        let prg = offset.map(|digits| u32::from_str_radix(digits.trim(), 16)).transpose();
        Ok(Self {
            pc: address.unwrap_or(text).parse::<Address>()?.0,
            prg: prg.with_context(|| format!("`{text}` is no place of code, such as `$C123 P1C123`"))?,
        })
    }
}

stored_as_text!(Address);
stored_as_text!(Site);
