//! The bus as the CPU sees it: one cycle at a time.

use super::Bus;
use crate::cpu::{Cpu, CpuBus, Lines};
use crate::hooks::{Access, Stop, Watch};

pub(crate) struct Pins<'a> {
    pub bus: &'a mut Bus,
    /// The machine's count, kept here so that it can live in a host register.
    cycle: u64,
}

impl<'a> Pins<'a> {
    #[inline(always)]
    pub fn with<T>(bus: &'a mut Bus, run: impl FnOnce(&mut Self) -> T) -> T {
        let mut pins = Self {
            cycle: bus.machine.cycle,
            bus,
        };
        let result = run(&mut pins);
        pins.bus.machine.cycle = pins.cycle;
        result
    }

    #[inline(always)]
    fn slowly<T>(&mut self, access: impl FnOnce(&mut Bus) -> T) -> T {
        self.bus.machine.cycle = self.cycle;
        let result = access(self.bus);
        self.cycle = self.bus.machine.cycle;
        result
    }

    /// Begins a cycle, and tells whether nothing else has to know of it.
    #[inline(always)]
    fn is_quiet(&mut self, kind: Watch, address: u16) -> bool {
        self.cycle += 1;
        self.cycle < self.bus.next_event && !self.bus.hooks.watches(kind, address)
    }

    /// `kind` is empty for the reads that hooks do not see.
    #[inline(always)]
    fn read_cycle(&mut self, kind: Watch, address: u16, likely_rom: bool) -> u8 {
        if self.is_quiet(kind, address) {
            let machine = &mut self.bus.machine;
            let plain = match address {
                0..0x2000 if !likely_rom => Some(machine.ram[usize::from(address & 0x7FF)]),
                _ => machine.cartridge.plain_rom(address),
            };
            if let Some(value) = plain {
                machine.open_bus = value;
                return value;
            }
        }
        let watched = !kind.is_empty();
        self.slowly(|bus| {
            if watched {
                bus.read_watched(address)
            } else {
                bus.read_slowly(address)
            }
        })
    }
}

impl Bus {
    #[inline(never)]
    fn read_watched(&mut self, address: u16) -> u8 {
        let value = self.read_slowly(address);
        self.note(Watch::READ, address, value);
        value
    }

    #[inline(never)]
    fn write_watched(&mut self, address: u16, value: u8) {
        self.note(Watch::WRITE, address, value);
        self.write_slowly(address, value);
    }

    fn note(&mut self, kind: Watch, address: u16, value: u8) {
        if self.hooks.watches(kind, address) {
            let previous = if kind == Watch::WRITE {
                self.machine.peek(address)
            } else {
                value
            };
            let (pc, cycle) = (self.hooks.instruction, self.machine.cycle);
            self.hooks.accesses.push(Access {
                kind,
                address,
                value,
                previous,
                pc,
                cycle,
            });
            self.stop |= Stop::ACCESS;
        }
    }
}

impl CpuBus for Pins<'_> {
    #[inline(always)]
    fn fetch(&mut self, address: u16) -> u8 {
        self.read_cycle(Watch::empty(), address, true)
    }

    #[inline(always)]
    fn read(&mut self, address: u16) -> u8 {
        self.read_cycle(Watch::READ, address, false)
    }

    #[inline(always)]
    fn dummy_read(&mut self, address: u16) {
        self.read_cycle(Watch::empty(), address, false);
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8) {
        if self.is_quiet(Watch::WRITE, address) && address < 0x2000 {
            self.bus.machine.open_bus = value;
            self.bus.write_ram(address, value);
        } else {
            self.slowly(|bus| bus.write_watched(address, value));
        }
    }

    #[inline(always)]
    fn lines(&self) -> Lines {
        self.bus.machine.lines
    }

    #[inline(always)]
    fn acknowledge_nmi(&mut self) {
        self.bus.machine.lines.remove(Lines::NMI);
    }

    #[inline(always)]
    fn cycle(&self) -> u64 {
        self.cycle
    }

    #[inline(always)]
    fn looped(&mut self, cpu: &Cpu) {
        self.cycle = self.bus.skip_if_idle(cpu, self.cycle);
    }

    #[inline(always)]
    fn returned(&mut self, s: u8) {
        if u16::from(s) > self.bus.hooks.return_level {
            self.bus.stop |= Stop::RETURN;
        }
    }

    #[inline(always)]
    fn entered(&mut self, interrupt: Lines) {
        self.bus.stop |= self.bus.hooks.interrupts & if interrupt == Lines::NMI { Stop::NMI } else { Stop::IRQ };
    }
}
