//! Breakpoints, stepping, disassembly and the call stack.

mod activity;
mod cdl;
mod disassembly;
mod notes;
mod past;
mod search;
mod sources;
mod watches;

use anyhow::{Context, Result};
use hitscope_core::{Console, Instruction, Mnemonic, Stop, Watch};
use hitscope_lua::{Host, Location};

use crate::Session;
pub use activity::{Activity, FrameEvent, Happening, RoutineCost, last_frames_activity};
pub use cdl::code_and_data_log;
pub use disassembly::{CodeLog, CodeRow, Disassembly};
pub use notes::Notes;
pub use past::{Executed, last_instructions, last_write, sprite_writers, values_over_time};
pub use search::{Candidate, Change, ValueSearch, ValueType};
pub use sources::Sources;
pub use watches::{Watched, parse_watches, spell_watches};

#[derive(Clone, Debug, PartialEq)]
pub struct Breakpoint {
    pub watch: Watch,
    pub address: u16,
    /// A Lua expression, which may use `cpu` and `ram`. Empty: always.
    pub condition: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Into,
    Over,
    Out,
}

impl Step {
    /// Whether the step that began with the stack pointer at `start` is done. `ran` is the last instruction.
    pub(crate) fn is_done(self, start: u8, ran: Mnemonic, console: &Console) -> bool {
        let depth = console.registers().s.wrapping_sub(start) as i8;
        match self {
            Self::Into => true,
            Self::Over => depth >= 0 || depth == -1 && matches!(ran, Mnemonic::Pha | Mnemonic::Php),
            Self::Out => depth > 0 && matches!(ran, Mnemonic::Rts | Mnemonic::Rti),
        }
    }
}

impl Breakpoint {
    /// A condition that fails to evaluate stops too, so that it is noticed.
    pub(crate) fn is_met(&self, session: &Session, stop: Stop, script: usize) -> bool {
        let host = session.host();
        let is_touched = match self.watch {
            Watch::EXEC => stop.contains(Stop::EXEC) && host.console.registers().pc == self.address,
            watch => host
                .console
                .accesses()
                .iter()
                .any(|access| access.kind == watch && access.address == self.address),
        };
        drop(host);
        is_touched && (self.condition.trim().is_empty() || session.holds(script, &self.condition).unwrap_or(true))
    }
}

/// Where the CPU sees a place now, if it does.
pub(crate) fn address_of(console: &Console, location: Location) -> Option<u16> {
    match location {
        Location::Cpu(address) => Some(address),
        Location::Prg(offset) => {
            let mut candidates = (6..16).rev().map(|page| page << 12 | offset.0 as u16 & 0xFFF);
            candidates.find(|&address| console.prg_offset(address) == Some(offset))
        }
    }
}

/// A label, or a hexadecimal address with or without `$`.
pub fn parse_address(host: &Host, text: &str) -> Result<u16> {
    let text = text.trim();
    let address = match host.symbols.find(text) {
        Some(location) => address_of(&host.console, location),
        None => u16::from_str_radix(text.trim_start_matches('$').trim_start_matches("0x"), 16).ok(),
    };
    address.with_context(|| format!("`{text}` is neither a hexadecimal address nor a label in a mapped bank"))
}

/// The JSRs whose return addresses are on the stack, innermost first. Pushed data can look like one.
pub fn call_stack(console: &Console) -> Vec<Instruction> {
    let mut calls = Vec::new();
    let mut at = 0x101 + u16::from(console.registers().s);
    while at < 0x1FF {
        let call = console.instruction_at(u16::from_le_bytes([console.peek(at), console.peek(at + 1)]).wrapping_sub(2));
        let is_call = call.mnemonic == Mnemonic::Jsr && console.prg_offset(call.address).is_some();
        calls.extend(is_call.then_some(call));
        at += 1 + u16::from(is_call);
    }
    calls
}
