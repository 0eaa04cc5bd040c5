//! Skips wait loops. A pass that ends with the registers and memory it began with will repeat until the next event.

use super::{Bus, NEVER};
use crate::cpu::Cpu;

#[derive(Default)]
pub(super) struct IdleLoop {
    registers: u64,
    began: u64,
    /// Non-zero once this pass has changed anything.
    changes: u8,
    /// The pass read $2002, whose value holds only until this cycle.
    pub holds_until: u64,
}

impl Bus {
    #[inline(always)]
    pub(super) fn write_ram(&mut self, address: u16, value: u8) {
        self.idle.changes |= value ^ std::mem::replace(&mut self.machine.ram[usize::from(address & 0x7FF)], value);
    }

    /// Something happened that the next pass would not repeat.
    #[inline(always)]
    pub fn disturb(&mut self) {
        self.idle.changes = 1;
    }

    /// Called at each backward jump. Returns the cycle to go on from.
    #[inline(always)]
    pub(super) fn skip_if_idle(&mut self, cpu: &Cpu, mut cycle: u64) -> u64 {
        if std::mem::take(&mut self.idle.changes) != 0 {
            self.idle.registers = 0;
            return cycle;
        }
        let registers = cpu.fingerprint();
        if registers == self.idle.registers && !cpu.interrupted {
            cycle = self.skip_passes(cycle);
        }
        self.idle = IdleLoop {
            registers,
            began: cycle,
            changes: 0,
            holds_until: NEVER,
        };
        cycle
    }

    #[inline(never)]
    fn skip_passes(&self, cycle: u64) -> u64 {
        if self.plain || !self.stop.is_empty() {
            return cycle;
        }
        let free = self.next_event.min(self.idle.holds_until).saturating_sub(cycle + 1);
        cycle + free - free % (cycle - self.idle.began)
    }
}
