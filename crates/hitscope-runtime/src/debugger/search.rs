//! Finding the address that holds something, by how it changes.

use hitscope_core::{Console, Memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Same,
    Different,
    Greater,
    Less,
    Equals(u8),
}

impl Change {
    pub(crate) fn holds(self, before: i32, now: i32) -> bool {
        match self {
            Self::Same => now == before,
            Self::Different => now != before,
            Self::Greater => now > before,
            Self::Less => now < before,
            Self::Equals(wanted) => now == i32::from(wanted),
        }
    }
}

/// How the bytes at an address are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ValueType {
    /// Two bytes, the low one first.
    pub is_wide: bool,
    pub is_signed: bool,
}

impl ValueType {
    fn of_bytes(self, bytes: [u8; 2]) -> i32 {
        match (self.is_wide, self.is_signed) {
            (false, false) => bytes[0].into(),
            (false, true) => (bytes[0] as i8).into(),
            (true, false) => u16::from_le_bytes(bytes).into(),
            (true, true) => i16::from_le_bytes(bytes).into(),
        }
    }

    pub fn read(self, console: &Console, address: u16) -> i32 {
        self.of_bytes(two_bytes(console, address))
    }
}

fn two_bytes(console: &Console, address: u16) -> [u8; 2] {
    [console.peek(address), console.peek(address.wrapping_add(1))]
}

/// An address that is still in the running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub address: u16,
    /// At the last look.
    bytes: [u8; 2],
}

impl Candidate {
    pub fn previous(self, value_type: ValueType) -> i32 {
        value_type.of_bytes(self.bytes)
    }
}

#[derive(Default)]
pub struct ValueSearch {
    pub value_type: ValueType,
    /// The candidates after each step, the present ones last.
    steps: Vec<Vec<Candidate>>,
}

impl ValueSearch {
    pub(crate) fn addresses(console: &Console) -> impl Iterator<Item = u16> + use<> {
        let cartridge_ram = console.memory_size(Memory::PrgRam).min(0x2000) as u16;
        (0..0x800).chain(0x6000..0x6000 + cartridge_ram)
    }

    pub fn candidates(&self) -> &[Candidate] {
        self.steps.last().map_or(&[], Vec::as_slice)
    }

    pub fn restart(&mut self, console: &Console) {
        let candidate = |address| Candidate {
            address,
            bytes: two_bytes(console, address),
        };
        self.steps.push(Self::addresses(console).map(candidate).collect());
    }

    pub fn keep(&mut self, console: &Console, change: Change) {
        self.keep_if(console, |before, now| change.holds(before, now));
    }

    pub fn keep_equal(&mut self, console: &Console, wanted: i32) {
        self.keep_if(console, |_, now| now == wanted);
    }

    fn keep_if(&mut self, console: &Console, holds: impl Fn(i32, i32) -> bool) {
        let mut kept = Vec::new();
        for candidate in self.candidates() {
            let now = Candidate {
                address: candidate.address,
                bytes: two_bytes(console, candidate.address),
            };
            if holds(candidate.previous(self.value_type), now.previous(self.value_type)) {
                kept.push(now);
            }
        }
        self.steps.push(kept);
    }

    pub fn undo(&mut self) {
        self.steps.pop();
    }
}
