//! The CPU's bus. A cycle costs one increment and one comparison: the other chips catch up only when the CPU
//! touches them, or when they could touch it.

mod dma;
mod idle;
mod io;
mod schedule;

use serde::{Deserialize, Serialize};

use crate::apu::{Apu, Mixer};
use crate::cartridge::Cartridge;
use crate::cpu::{Cpu, CpuBus, Lines};
use crate::hooks::{Access, Hooks, Stop, Watch};
use crate::input::Controllers;
use crate::ppu::{Picture, Ppu};
use crate::region::Region;
use idle::IdleLoop;
use schedule::Schedule;

pub(crate) const NEVER: u64 = u64::MAX >> 8;

/// Everything but the CPU that a savestate holds.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Machine {
    /// Cycles begun since power-on. Odd ones are the APU's "get" cycles, even ones "put".
    pub cycle: u64,
    #[serde(with = "serde_bytes")]
    pub ram: [u8; 0x800],
    /// The value left on the console's data bus, which is what a read of nothing returns.
    open_bus: u8,
    lines: Lines,
    nmi_level: bool,
    oam_dma_page: Option<u8>,
    pub oam_uploads: u64,
    pub region: Region,
    pub frame: u64,
    pub lagged: bool,
    pub lag_frames: u64,
    pub ppu: Ppu,
    pub apu: Apu,
    pub cartridge: Cartridge,
    pub controllers: Controllers,
}

impl Machine {
    pub fn new(cartridge: Cartridge, region: Region, ram: [u8; 0x800]) -> Self {
        Self {
            cycle: 0,
            ram,
            open_bus: 0,
            lines: Lines::empty(),
            nmi_level: false,
            oam_dma_page: None,
            oam_uploads: 0,
            region,
            frame: 0,
            lagged: false,
            lag_frames: 0,
            ppu: Ppu::new(region),
            apu: Apu::new(region),
            cartridge,
            controllers: Controllers::default(),
        }
    }

    #[inline]
    pub fn peek(&self, address: u16) -> u8 {
        match address {
            0..0x2000 => self.ram[usize::from(address & 0x7FF)],
            0x2000..0x4000 => self.ppu.peek_register(address),
            _ => self.cartridge.peek(address).unwrap_or(0),
        }
    }
}

pub(crate) struct Bus {
    /// The first cycle that must begin by looking at the other chips.
    next_event: u64,
    pub stop: Stop,
    pub machine: Machine,
    schedule: Schedule,
    idle: IdleLoop,
    /// The CPU's own copy of the data bus while DMA drives the console's.
    internal_bus: Option<u8>,
    pub hooks: Hooks,
    pub picture: Picture,
    pub mixer: Mixer,
    /// Turns off every shortcut, to check them against.
    pub plain: bool,
}

impl Bus {
    pub fn new(machine: Machine) -> Self {
        Self {
            next_event: 0,
            stop: Stop::empty(),
            mixer: Mixer::new(machine.region),
            machine,
            schedule: Schedule::default(),
            idle: IdleLoop::default(),
            internal_bus: None,
            hooks: Hooks::default(),
            picture: Picture::default(),
            plain: false,
        }
    }

    fn on_get_cycle(&self) -> bool {
        self.machine.cycle & 1 == 1
    }

    #[cold]
    fn note(&mut self, kind: Watch, address: u16, value: u8, previous: u8) {
        let (pc, cycle) = (self.hooks.instruction, self.machine.cycle);
        self.hooks.accesses.push(Access { kind, address, value, previous, pc, cycle });
        self.stop |= Stop::ACCESS;
    }
}

/// The bus as the CPU sees it. With `WATCHED` false, the checks for read and write hooks compile away.
pub(crate) struct Pins<'a, const WATCHED: bool>(pub &'a mut Bus);

impl<const WATCHED: bool> Pins<'_, WATCHED> {
    #[inline(always)]
    fn watches(&self, kind: Watch, address: u16) -> bool {
        WATCHED && self.0.hooks.watched[usize::from(address)].contains(kind)
    }

    #[inline(always)]
    fn read_cycle(&mut self, address: u16, likely_rom: bool) -> u8 {
        let bus = &mut *self.0;
        bus.machine.cycle += 1;
        if bus.machine.cycle < bus.next_event {
            let plain = match address {
                0..0x2000 if !likely_rom => Some(bus.machine.ram[usize::from(address & 0x7FF)]),
                _ => bus.machine.cartridge.plain_rom(address),
            };
            if let Some(value) = plain {
                bus.machine.open_bus = value;
                return value;
            }
        }
        bus.read_slowly(address)
    }
}

impl<const WATCHED: bool> CpuBus for Pins<'_, WATCHED> {
    #[inline(always)]
    fn fetch(&mut self, address: u16) -> u8 {
        self.read_cycle(address, true)
    }

    #[inline(always)]
    fn read(&mut self, address: u16) -> u8 {
        let value = self.read_cycle(address, false);
        if self.watches(Watch::READ, address) {
            self.0.note(Watch::READ, address, value, value);
        }
        value
    }

    #[inline(always)]
    fn dummy_read(&mut self, address: u16) {
        self.read_cycle(address, false);
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8) {
        self.0.machine.cycle += 1;
        if self.watches(Watch::WRITE, address) {
            self.0.note(Watch::WRITE, address, value, self.0.machine.peek(address));
        }
        let bus = &mut *self.0;
        if bus.machine.cycle < bus.next_event && address < 0x2000 {
            bus.machine.open_bus = value;
            bus.write_ram(address, value);
        } else {
            bus.write_slowly(address, value);
        }
    }

    #[inline(always)]
    fn lines(&self) -> Lines {
        self.0.machine.lines
    }

    #[inline(always)]
    fn acknowledge_nmi(&mut self) {
        self.0.machine.lines.remove(Lines::NMI);
    }

    #[inline(always)]
    fn cycle(&self) -> u64 {
        self.0.machine.cycle
    }

    #[inline(always)]
    fn looped(&mut self, cpu: &Cpu) {
        self.0.skip_if_idle(cpu);
    }

    #[inline(always)]
    fn returned(&mut self, s: u8) {
        if u16::from(s) > self.0.hooks.return_level {
            self.0.stop |= Stop::RETURN;
        }
    }

    #[inline(always)]
    fn entered(&mut self, interrupt: Lines) {
        self.0.stop |= self.0.hooks.interrupts & if interrupt == Lines::NMI { Stop::NMI } else { Stop::IRQ };
    }
}
