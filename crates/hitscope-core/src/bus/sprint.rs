//! Runs whole instructions for as long as no event, hook or register can fall inside one.

use super::Bus;
use super::idle::IdleLoop;
use crate::cartridge::PlainPages;
use crate::cpu::{Cpu, Lines, MOST_CYCLES, PlainBus};
use crate::hooks::Watch;

/// Code below this address may be in the stack's page, where a JSR can write over its own operand.
const ABOVE_THE_STACK: u16 = 0x200;

/// With `WATCHED` false, the checks for read and write hooks compile away.
struct Sprint<'a, const WATCHED: bool> {
    cycle: u64,
    next_event: u64,
    open_bus: u8,
    ram: &'a mut [u8; 0x800],
    pages: PlainPages<'a>,
    idle: &'a mut IdleLoop,
    watched: &'a [Watch; 0x10000],
    return_level: u16,
    irq_is_raised: bool,
}

impl Bus {
    /// Returns before the first instruction that needs its cycles one by one.
    #[inline(always)]
    pub fn sprint(&mut self, cpu: &mut Cpu) {
        let has_room = self.machine.cycle + MOST_CYCLES < self.next_event;
        if !has_room || !self.stop.is_empty() || cpu.interrupted || cpu.would_take(self.machine.lines) {
            return;
        }
        if self.hooks.any.intersects(Watch::READ | Watch::WRITE) {
            self.run_whole_instructions::<true>(cpu);
        } else {
            self.run_whole_instructions::<false>(cpu);
        }
    }

    #[inline(never)]
    fn run_whole_instructions<const WATCHED: bool>(&mut self, stored: &mut Cpu) {
        let machine = &mut self.machine;
        let mut sprint = Sprint::<WATCHED> {
            cycle: machine.cycle,
            next_event: self.next_event,
            open_bus: machine.open_bus,
            ram: &mut machine.ram,
            pages: machine.cartridge.plain_pages(),
            idle: &mut self.idle,
            watched: &self.hooks.watched,
            return_level: self.hooks.return_level,
            irq_is_raised: machine.lines.contains(Lines::IRQ),
        };
        // A local copy lets the registers live in the host's.
        let mut cpu = *stored;
        let end = sprint.next_event - MOST_CYCLES;
        while sprint.cycle < end && !sprint.watched[usize::from(cpu.pc)].contains(Watch::EXEC) {
            let Some(code) = sprint.code_at(cpu.pc) else {
                break;
            };
            if cpu.step_whole(&mut sprint, code).is_none() {
                break;
            }
        }
        *stored = cpu;
        machine.cycle = sprint.cycle;
        machine.open_bus = sprint.open_bus;
    }
}

impl<const WATCHED: bool> Sprint<'_, WATCHED> {
    #[inline(always)]
    fn code_at(&self, pc: u16) -> Option<u32> {
        if let Some(code) = self.pages.rom_word(pc) {
            return Some(code);
        }
        rarely();
        if pc < 0x2000 && pc & 0x7FF < ABOVE_THE_STACK {
            return None;
        }
        let opcode = self.peek(pc)?;
        let low = self.peek(pc.wrapping_add(1))?;
        let high = self.peek(pc.wrapping_add(2))?;
        Some(u32::from_le_bytes([opcode, low, high, 0]))
    }

    #[inline(always)]
    fn watches(&self, kind: Watch, address: u16) -> bool {
        WATCHED && self.watched[usize::from(address)].contains(kind)
    }
}

/// Tells the compiler that the branch which calls it is seldom taken.
#[cold]
fn rarely() {}

impl<const WATCHED: bool> PlainBus for Sprint<'_, WATCHED> {
    #[inline(always)]
    fn peek(&self, address: u16) -> Option<u8> {
        match address {
            0..0x2000 => Some(self.ram[usize::from(address & 0x7FF)]),
            _ => self.pages.read(address),
        }
    }

    #[inline(always)]
    fn read(&self, address: u16) -> Option<u8> {
        if self.watches(Watch::READ, address) {
            return None;
        }
        self.peek(address)
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8) -> Option<()> {
        if self.watches(Watch::WRITE, address) {
            return None;
        }
        let cell = match address {
            0..0x2000 => &mut self.ram[usize::from(address & 0x7FF)],
            _ => self.pages.cell(address)?,
        };
        self.idle.write(cell, value);
        Some(())
    }

    #[inline(always)]
    fn finish(&mut self, cycles: u64, last_byte: u8) {
        self.cycle += cycles;
        self.open_bus = last_byte;
    }

    #[inline(always)]
    fn irq_is_raised(&self) -> bool {
        self.irq_is_raised
    }

    #[inline(always)]
    fn watches_return(&self, s: u8) -> bool {
        u16::from(s) > self.return_level
    }

    #[inline(always)]
    fn looped(&mut self, cpu: &Cpu) {
        self.cycle = self.idle.skip(cpu, self.cycle, self.next_event);
    }
}
