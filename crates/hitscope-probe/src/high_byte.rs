//! Finds the byte into which another carries, from the game's own arithmetic.

use std::collections::BTreeMap;

use hitscope_core::{Console, Mnemonic, Mode, Stop};

/// The most instructions between the two halves of a 16-bit sum.
const REACH: usize = 7;

/// An instruction that has run, with the address of its operand.
#[derive(Clone, Copy)]
pub(crate) struct Ran {
    mnemonic: Mnemonic,
    address: Option<u16>,
}

fn operand_address(console: &Console) -> Option<u16> {
    let cpu = console.registers();
    let instruction = console.instruction_at(cpu.pc);
    let operand = instruction.operand;
    Some(match instruction.mode {
        Mode::ZeroPage | Mode::Absolute => operand,
        Mode::ZeroPageX => (operand + u16::from(cpu.x)) & 0xFF,
        Mode::ZeroPageY => (operand + u16::from(cpu.y)) & 0xFF,
        Mode::AbsoluteX => operand.wrapping_add(cpu.x.into()),
        Mode::AbsoluteY => operand.wrapping_add(cpu.y.into()),
        Mode::IndirectY => {
            let pointer = u16::from_le_bytes([console.peek(operand), console.peek((operand + 1) & 0xFF)]);
            pointer.wrapping_add(cpu.y.into())
        }
        _ => return None,
    })
}

pub(crate) fn trace_frames(console: &mut Console, frames: u32) -> Vec<Ran> {
    let mut trace = Vec::new();
    for _ in 0..frames {
        loop {
            if !console.interrupt_pending() {
                let mnemonic = console.instruction_at(console.registers().pc).mnemonic;
                trace.push(Ran {
                    mnemonic,
                    address: operand_address(console),
                });
            }
            if console.step().contains(Stop::FRAME) {
                break;
            }
        }
    }
    trace
}

/// The bytes of RAM that the trace reads.
pub(crate) fn bytes_read(trace: &[Ran]) -> Vec<u16> {
    use Mnemonic::{Jmp, Jsr, Sta, Stx, Sty};

    let reads = trace
        .iter()
        .filter(|ran| !matches!(ran.mnemonic, Sta | Stx | Sty | Jmp | Jsr));
    let in_ram = |address: &u16| matches!(address, 0..0x800 | 0x6000..0x8000);
    let mut addresses: Vec<u16> = reads.filter_map(|ran| ran.address).filter(in_ram).collect();
    addresses.sort_unstable();
    addresses.dedup();
    addresses
}

pub(crate) fn is_written(trace: &[Ran], address: u16) -> bool {
    use Mnemonic::{Dec, Inc, Sta, Stx, Sty};

    trace
        .iter()
        .any(|ran| ran.address == Some(address) && matches!(ran.mnemonic, Sta | Stx | Sty | Inc | Dec))
}

fn sets_carry(ran: &Ran) -> bool {
    matches!(ran.mnemonic, Mnemonic::Adc | Mnemonic::Sbc | Mnemonic::Cmp)
}

/// The high byte that goes with the use of a low byte at the start of `code`.
fn partner(code: &[Ran]) -> Option<u16> {
    let (low, rest) = code.split_first()?;
    let rest = &rest[..rest.len().min(REACH)];
    // A C compiler loads a word into A and X.
    if let (
        Mnemonic::Lda,
        Some(Ran {
            mnemonic: Mnemonic::Ldx,
            address,
        }),
    ) = (low.mnemonic, rest.first())
    {
        return address.filter(|&high| high.checked_sub(1) == low.address);
    }
    let is_loaded = low.mnemonic == Mnemonic::Lda;
    let first_sum = if is_loaded {
        rest.iter().take(2).position(sets_carry)? + 1
    } else {
        0
    };
    if !is_loaded && !sets_carry(low) {
        return None;
    }
    let mut loaded = None;
    for ran in &rest[first_sum..] {
        match ran.mnemonic {
            Mnemonic::Lda => loaded = ran.address,
            Mnemonic::Adc | Mnemonic::Sbc => return if is_loaded { loaded } else { ran.address },
            Mnemonic::Clc | Mnemonic::Sec | Mnemonic::Cmp | Mnemonic::Lsr | Mnemonic::Asl => return None,
            _ => {}
        }
    }
    None
}

/// The likeliest first.
pub(crate) fn candidates(trace: &[Ran], low: u16) -> Vec<u16> {
    let mut votes = BTreeMap::<u16, u32>::new();
    for start in (0..trace.len()).filter(|&at| trace[at].address == Some(low)) {
        if let Some(high) = partner(&trace[start..]).filter(|&high| high != low) {
            *votes.entry(high).or_default() += 1;
        }
    }
    let mut ranked: Vec<u16> = votes.keys().copied().collect();
    ranked.sort_by_key(|high| std::cmp::Reverse(votes[high]));
    ranked
}
