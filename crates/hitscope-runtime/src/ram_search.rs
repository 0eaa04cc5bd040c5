//! Finding the byte that holds something.

use std::collections::BTreeSet;

use hitscope_core::{Console, Memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Same,
    Different,
    Greater,
    Less,
    Equals(u8),
}

/// Narrows down which byte holds something, by how it changes.
#[derive(Default)]
pub struct RamSearch {
    /// Each address still in the running, with its value at the last look.
    pub candidates: Vec<(u16, u8)>,
    pub watched: BTreeSet<u16>,
}

impl RamSearch {
    pub fn restart(&mut self, console: &Console) {
        let cartridge = 0x6000..0x6000 + console.memory_size(Memory::PrgRam).min(0x2000) as u16;
        self.candidates = (0..0x800)
            .chain(cartridge)
            .map(|address| (address, console.peek(address)))
            .collect();
    }

    pub fn keep(&mut self, console: &Console, change: Change) {
        self.candidates.retain_mut(|(address, value)| {
            let old = std::mem::replace(value, console.peek(*address));
            match change {
                Change::Same => *value == old,
                Change::Different => *value != old,
                Change::Greater => *value > old,
                Change::Less => *value < old,
                Change::Equals(wanted) => *value == wanted,
            }
        });
    }
}
