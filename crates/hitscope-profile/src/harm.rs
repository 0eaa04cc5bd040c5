//! What shows that the player was hurt.

use hitscope_core::{Console, Status};
use serde::{Deserialize, Serialize};

use crate::{Address, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HarmSign {
    /// A byte of health or lives falls.
    Falls(Address),
    /// A timer starts that makes the player blink.
    Blinks(Address),
    /// The branch instruction here is taken.
    Taken(Site),
    NotTaken(Site),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownHarm {
    #[serde(flatten)]
    pub sign: HarmSign,
    #[serde(default)]
    pub evidence: String,
}

/// One of the two ways out of a branch instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Edge {
    pub pc: u16,
    pub prg: Option<u32>,
    #[serde(rename = "taken")]
    pub is_taken: bool,
}

impl Edge {
    /// The flag that a branch instruction tests. The two high bits of the opcode choose it.
    pub fn flag_tested_by(opcode: u8) -> Status {
        [Status::NEGATIVE, Status::OVERFLOW, Status::CARRY, Status::ZERO][usize::from(opcode >> 6)]
    }

    /// The way that the next instruction goes, if it is a branch.
    #[inline]
    pub fn ahead_of(console: &Console) -> Option<Self> {
        let registers = console.registers();
        let opcode = console.peek(registers.pc);
        if opcode & 0x1F != 0x10 || console.interrupt_pending() {
            return None;
        }
        let wants_flag_set = opcode & 0x20 != 0;
        Some(Self {
            pc: registers.pc,
            prg: console.prg_offset(registers.pc).map(|offset| offset.0),
            is_taken: registers.p.contains(Self::flag_tested_by(opcode)) == wants_flag_set,
        })
    }
}

impl From<Edge> for HarmSign {
    fn from(Edge { pc, prg, is_taken }: Edge) -> Self {
        match is_taken {
            true => Self::Taken(Site { pc, prg }),
            false => Self::NotTaken(Site { pc, prg }),
        }
    }
}

impl HarmSign {
    /// A player who stays in harm's way is hit again in the very frame in which the timer ends, so it may never show zero.
    pub const RUN_OUT: u8 = 1;

    /// A larger step down is a byte that has wrapped, or has been cleared.
    pub fn is_fall(from: u8, to: u8) -> bool {
        (1..=64).contains(&from.wrapping_sub(to))
    }

    pub fn edge(self) -> Option<Edge> {
        let (Self::Taken(Site { pc, prg }) | Self::NotTaken(Site { pc, prg })) = self else {
            return None;
        };
        let is_taken = matches!(self, Self::Taken(_));
        Some(Edge { pc, prg, is_taken })
    }

    pub fn is_winding(from: u8, to: u8) -> bool {
        from <= Self::RUN_OUT && to > Self::RUN_OUT
    }
}
