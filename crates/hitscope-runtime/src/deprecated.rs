//! What earlier releases offered and this one has replaced.
#![allow(deprecated)]

use std::collections::BTreeSet;

use hitscope_core::Console;

use crate::Host;
use crate::debugger::{Change, Disassembly, ValueSearch};

#[deprecated(note = "use `ValueSearch`")]
#[derive(Default)]
pub struct RamSearch {
    /// Each address still in the running, with its value at the last look.
    pub candidates: Vec<(u16, u8)>,
    pub watched: BTreeSet<u16>,
}

impl RamSearch {
    pub fn restart(&mut self, console: &Console) {
        self.candidates = ValueSearch::addresses(console)
            .map(|address| (address, console.peek(address)))
            .collect();
    }

    pub fn keep(&mut self, console: &Console, change: Change) {
        self.candidates.retain_mut(|(address, value)| {
            let old = std::mem::replace(value, console.peek(*address));
            change.holds(old.into(), (*value).into())
        });
    }
}

#[deprecated(note = "use `Disassembly`")]
pub struct Line {
    pub address: u16,
    pub label: Option<String>,
    pub text: String,
}

/// Fourteen lines of the code around `centre`.
#[deprecated(note = "use `Disassembly`")]
pub fn listing(host: &Host, centre: u16, prg: Option<u32>) -> Vec<Line> {
    let code = Disassembly::around(&host.console, centre, prg, &Default::default());
    let first = code.row_of(centre).saturating_sub(4);
    let name = |address| host.symbols.name_at(&host.console, address);
    let mut lines = Vec::new();
    for row in first..code.row_count().min(first + 14) {
        let instruction = code.row(row).instruction;
        let label = name(instruction.address).map(str::to_owned);
        lines.push(Line {
            address: instruction.address,
            label,
            text: instruction.text(name(instruction.operand)),
        });
    }
    lines
}
