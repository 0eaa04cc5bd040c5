//! Skips wait loops. A pass that ends with the registers and memory it began with will repeat until the next event.

use super::{Bus, NEVER};
use crate::Stop;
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

impl IdleLoop {
    #[inline(always)]
    pub fn write(&mut self, cell: &mut u8, value: u8) {
        self.changes |= *cell ^ value;
        *cell = value;
    }

    /// Called at each backward jump. Returns the cycle to go on from.
    #[inline(always)]
    pub fn skip(&mut self, cpu: &Cpu, mut cycle: u64, next_event: u64) -> u64 {
        if std::mem::take(&mut self.changes) != 0 {
            self.registers = 0;
            return cycle;
        }
        let registers = cpu.fingerprint();
        if registers == self.registers && !cpu.interrupted {
            let free = next_event.min(self.holds_until).saturating_sub(cycle + 1);
            let pass = cycle - self.began;
            cycle += free - free % pass;
        }
        *self = Self {
            registers,
            began: cycle,
            changes: 0,
            holds_until: NEVER,
        };
        cycle
    }
}

impl Bus {
    #[inline(always)]
    pub(super) fn write_ram(&mut self, address: u16, value: u8) {
        self.idle
            .write(&mut self.machine.ram[usize::from(address & 0x7FF)], value);
    }

    /// Something happened that the next pass would not repeat.
    #[inline(always)]
    pub fn disturb(&mut self) {
        self.idle.changes = 1;
    }

    #[inline(never)]
    pub(super) fn skip_if_idle(&mut self, cpu: &Cpu, cycle: u64) -> u64 {
        if self.plain || !self.stop.difference(Stop::STEPPED).is_empty() {
            return cycle;
        }
        self.idle.skip(cpu, cycle, self.next_event)
    }
}
