//! Finds the byte into which another carries, from the game's own arithmetic.

use std::collections::BTreeMap;

use hitscope_core::{Console, Mnemonic, Stop};

/// The most instructions between the two halves of a 16-bit sum.
const REACH: usize = 7;

/// An instruction that has run, with the address of its operand.
#[derive(Clone, Copy)]
pub(crate) struct Ran {
    mnemonic: Mnemonic,
    address: Option<u16>,
}

pub(crate) fn trace_frames(console: &mut Console, frames: u32) -> Vec<Ran> {
    let mut trace = Vec::new();
    for _ in 0..frames {
        loop {
            if !console.interrupt_pending() {
                let instruction = console.instruction_at(console.registers().pc);
                trace.push(Ran {
                    mnemonic: instruction.mnemonic,
                    address: console.operand_address(&instruction),
                });
            }
            if console.step_past_waits().contains(Stop::FRAME) {
                break;
            }
        }
    }
    trace
}

pub(crate) fn written_in(trace: &[Ran]) -> Vec<u16> {
    use Mnemonic::{Dec, Inc, Sta, Stx, Sty};

    let stores = trace
        .iter()
        .filter(|ran| matches!(ran.mnemonic, Sta | Stx | Sty | Inc | Dec));
    stores.filter_map(|ran| ran.address).collect()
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
