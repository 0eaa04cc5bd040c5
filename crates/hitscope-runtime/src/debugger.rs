//! Breakpoints, stepping, disassembly and the call stack.

use anyhow::{Context, Result};
use hitscope_core::{Console, Instruction, Memory, Mnemonic, Stop, Watch};
use hitscope_lua::{Engine, Host, Location};

use crate::Replay;
pub use crate::ram_search::{Change, RamSearch};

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
    pub(crate) fn is_met(&self, engine: &Engine, stop: Stop, prompt: usize) -> bool {
        let touched = match self.watch {
            Watch::EXEC => stop.contains(Stop::EXEC) && engine.host().console.registers().pc == self.address,
            watch => engine
                .accesses()
                .iter()
                .any(|access| (access.kind, access.address) == (watch, self.address)),
        };
        touched && (self.condition.trim().is_empty() || engine.holds(prompt, &self.condition).unwrap_or(true))
    }
}

/// A label, or a hexadecimal address with or without `$`.
pub fn parse_address(host: &Host, text: &str) -> Result<u16> {
    let text = text.trim();
    let address = match host.symbols.find(text) {
        Some(Location::Cpu(address)) => Some(address),
        Some(Location::Prg(offset)) => (6..16)
            .rev()
            .map(|page| page << 12 | offset.0 as u16 & 0xFFF)
            .find(|&at| host.console.prg_offset(at) == Some(offset)),
        None => u16::from_str_radix(text.trim_start_matches('$').trim_start_matches("0x"), 16).ok(),
    };
    address.with_context(|| format!("`{text}` is neither a hexadecimal address nor a label in a mapped bank"))
}

pub struct Line {
    pub address: u16,
    pub label: Option<String>,
    pub text: String,
}

/// The code around `centre`. With `prg`, that of the bank it was in, whether or not it is mapped now.
pub fn listing(host: &Host, centre: u16, prg: Option<u32>) -> Vec<Line> {
    const BEFORE: u16 = 4;
    let in_bank = |address: u16| {
        host.console.read(
            Memory::PrgRom,
            prg?.checked_add_signed((address.wrapping_sub(centre) as i16).into())? as usize,
        )
    };
    let decode = |address| {
        Instruction::decode(address, |address| {
            in_bank(address).unwrap_or_else(|| host.console.peek(address))
        })
    };
    let from = |start: u16| std::iter::successors(Some(decode(start)), |last| Some(decode(last.next_address())));
    // It starts where decoding falls into step with the centre.
    let mut starts = (0..=BEFORE * 3).rev().map(|back| centre.wrapping_sub(back));
    let start = starts.find(|&start| {
        from(start)
            .take(usize::from(BEFORE) + 1)
            .any(|instruction| instruction.address == centre)
    });
    let name = |address| host.symbols.name_at(&host.console, address);
    let line = |instruction: Instruction| Line {
        address: instruction.address,
        label: name(instruction.address).map(str::to_owned),
        text: instruction.text(name(instruction.operand)),
    };
    from(start.unwrap_or(centre)).take(14).map(line).collect()
}

/// The JSRs whose return addresses are on the stack, innermost first. Pushed data can look like one.
pub fn call_stack(console: &Console) -> Vec<Instruction> {
    let (mut calls, mut at) = (Vec::new(), 0x101 + u16::from(console.registers().s));
    while at < 0x1FF {
        let call = console.instruction_at(u16::from_le_bytes([console.peek(at), console.peek(at + 1)]).wrapping_sub(2));
        let is_call = call.mnemonic == Mnemonic::Jsr && console.prg_offset(call.address).is_some();
        calls.extend(is_call.then_some(call));
        at += 1 + u16::from(is_call);
    }
    calls
}

/// The instructions that last wrote a sprite's Y, tile, attributes and X before they were uploaded, by replaying.
pub fn sprite_writers(replay: &Replay, console: &Console, sprite: u8) -> [Option<u16>; 4] {
    let likeness = |page: &u16| {
        (0..256)
            .filter(|&at| console.peek(page << 8 | at) == console.chip(Memory::Oam)[usize::from(at)])
            .count()
    };
    let first = (0..8).chain(0x60..0x80).max_by_key(likeness).unwrap_or(2) << 8 | u16::from(sprite & 63) << 2;
    let (mut scratch, mut written, mut uploaded) = (replay.console(), [None; 4], [None; 4]);
    scratch.watch(first..=first + 3, Watch::WRITE);
    scratch.watch(0x4014..=0x4014, Watch::WRITE);
    for _ in replay.frames() {
        replay.begin_frame(&mut scratch);
        loop {
            let stop = scratch.run();
            for access in scratch.accesses() {
                match written.get_mut(usize::from(access.address.wrapping_sub(first))) {
                    Some(writer) => *writer = Some(access.pc),
                    None => uploaded = written,
                }
            }
            if stop.contains(Stop::FRAME) {
                break;
            }
        }
    }
    uploaded
}
