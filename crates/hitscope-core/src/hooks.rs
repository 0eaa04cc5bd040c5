//! Reasons to stop a run. The console stops between instructions and its owner acts, so a hook may do anything.

use bitflags::bitflags;

bitflags! {
    /// What to watch at an address.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Watch: u8 {
        const EXEC = 1;
        const READ = 2;
        const WRITE = 4;
    }
}

bitflags! {
    /// Why [`Console::run`](crate::Console::run) returned. Several reasons can fall on one instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Stop: u8 {
        /// The picture is complete.
        const FRAME = 1;
        /// The instruction at the program counter is watched, and has not run yet.
        const EXEC = 2;
        /// The last instruction made watched reads or writes.
        const ACCESS = 4;
        /// An RTS or RTI took the stack pointer above the watched level.
        const RETURN = 8;
        /// The CPU is about to run a handler's first instruction.
        const NMI = 16;
        const IRQ = 32;
    }
}

impl Stop {
    /// Set beforehand, to end a run after one instruction.
    pub(crate) const STEPPED: Self = Self::from_bits_retain(128);
}

/// A watched read or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub kind: Watch,
    pub address: u16,
    pub value: u8,
    /// For a write to memory, what it replaced.
    pub previous: u8,
    /// The instruction that made the access.
    pub pc: u16,
    pub cycle: u64,
}

#[derive(Clone)]
pub(crate) struct Hooks {
    pub watched: Box<[Watch; 0x10000]>,
    /// The union of `watched`.
    pub any: Watch,
    pub interrupts: Stop,
    /// Above $FF when returns are not watched.
    pub return_level: u16,
    pub accesses: Vec<Access>,
    pub instruction: u16,
    /// The accumulator and the carry as that instruction found them.
    pub accumulator: u8,
    pub carry: bool,
    /// The cycle and address of the last `EXEC` stop, which must not stop again when the run goes on.
    pub reported: (u64, u16),
}

impl Hooks {
    #[inline(always)]
    pub fn watches(&self, kind: Watch, address: u16) -> bool {
        self.watched[usize::from(address)].intersects(kind)
    }
}

impl Default for Hooks {
    fn default() -> Self {
        Self {
            watched: Box::new([Watch::empty(); 0x10000]),
            any: Watch::empty(),
            interrupts: Stop::empty(),
            return_level: u16::MAX,
            accesses: Vec::new(),
            instruction: 0,
            accumulator: 0,
            carry: false,
            reported: (0, 0),
        }
    }
}
