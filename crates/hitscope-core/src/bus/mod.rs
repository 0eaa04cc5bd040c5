//! The CPU's bus. A cycle costs one increment and one comparison: the other chips catch up only when the CPU
//! touches them, or when they could touch it.

mod dma;
mod idle;
mod io;
mod pins;
mod schedule;
mod sprint;

use serde::{Deserialize, Serialize};

use crate::apu::{Apu, Mixer};
use crate::cartridge::Cartridge;
use crate::cpu::Lines;
use crate::hooks::{Hooks, Stop};
use crate::input::Controllers;
use crate::ppu::{Picture, Ppu};
use crate::region::Region;
use idle::IdleLoop;
pub(crate) use pins::Pins;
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
}
