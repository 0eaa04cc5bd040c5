//! The circuit boards, and what a board can do.

mod action53;
mod bandai;
mod counter;
mod disk_system;
mod eeprom;
mod flash;
mod irem;
mod jaleco;
mod latch;
mod mmc1;
mod mmc2;
mod mmc3;
mod mmc5;
mod namco108;
mod namco163;
mod rambo1;
mod sunsoft;
mod table;
mod taito;
mod vrc;

pub(super) use table::find;
pub use table::{BOARDS, BoardInfo};

use enum_dispatch::enum_dispatch;
use serde::{Deserialize, Serialize};

use super::Chips;
use super::banks::Wiring;
use crate::apu::Mixer;

/// What the PPU is reading.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fetch {
    /// The name of the tile in this column of the screen.
    Tile(u8),
    Attribute,
    Background,
    Sprite,
    Unused,
    Cpu,
}

/// The least that the PPU must do before the board can raise an IRQ.
#[derive(Clone, Copy)]
pub(crate) enum PpuWait {
    A12Rises(u16),
    Lines(u16),
    /// It may come on any dot.
    Nothing,
}

/// What a board listens to. The console spares it, and itself, the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Senses {
    /// A bit for each 4 KiB of CPU space whose reads the board answers itself.
    pub read_pages: u16,
    /// The same for registers that are tied to what the PPU is doing.
    pub ppu_pages: u16,
    pub writes_to_ram: bool,
    pub addresses: bool,
    pub fetches: bool,
    pub flash: bool,
    /// The save is the disk, and not the RAM.
    pub disk: bool,
    pub saves_without_battery: bool,
}

#[enum_dispatch]
#[allow(unused_variables)]
pub(super) trait Board {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8);

    fn senses(&self, wiring: &Wiring) -> Senses {
        Senses::default()
    }

    fn peek(&self, chips: &Chips, address: u16, open_bus: u8) -> Option<u8> {
        chips.peek(address)
    }

    fn after_read(&mut self, chips: &mut Chips, address: u16) {}

    fn reset(&mut self, chips: &mut Chips) {}

    /// Runs the CPU cycles that follow `chips.cycle`.
    fn run(&mut self, chips: &mut Chips, cycles: u32, mixer: &mut Mixer) {}

    /// At least this many cycles pass before `run` raises an IRQ.
    fn cycles_to_irq(&self) -> Option<u32> {
        None
    }

    fn ppu_irq_wait(&self) -> Option<PpuWait> {
        None
    }

    fn see_address(&mut self, chips: &mut Chips, address: u16, time: u64) {}

    fn see_line(&mut self, chips: &mut Chips, line: Option<u16>) {}

    fn see_control(&mut self, value: u8) {}

    /// May replace `mapped`, the byte that the page tables give.
    fn fetch(&mut self, chips: &mut Chips, address: u16, kind: Fetch, mapped: u8) -> u8 {
        mapped
    }

    /// Memory inside the board's own chips that is part of a battery save.
    fn saved(&self) -> &[u8] {
        &[]
    }

    fn saved_mut(&mut self) -> &mut [u8] {
        &mut []
    }
}

#[enum_dispatch(Board)]
#[derive(Clone, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant)] // There is one per console.
pub(super) enum AnyBoard {
    Action53(action53::Action53),
    Bandai(bandai::Bandai),
    DiskSystem(disk_system::DiskSystem),
    Flash(flash::FlashBoard),
    Fme7(sunsoft::Fme7),
    Irem(irem::Irem),
    Latch(latch::Latch),
    Mmc1(mmc1::Mmc1),
    Mmc2(mmc2::Mmc2),
    Mmc3(mmc3::Mmc3),
    Mmc5(mmc5::Mmc5),
    Namco108(namco108::Namco108),
    Namco163(namco163::Namco163),
    Rambo1(rambo1::Rambo1),
    Ss88006(jaleco::Ss88006),
    Sunsoft3(sunsoft::Sunsoft3),
    Sunsoft4(sunsoft::Sunsoft4),
    Tc0190(taito::Tc0190),
    Vrc1(vrc::Vrc1),
    Vrc3(vrc::Vrc3),
    Vrc4(vrc::Vrc4),
    Vrc6(vrc::Vrc6),
    Vrc7(vrc::Vrc7),
    X1(taito::X1),
}

fn bit(value: u8, index: u8) -> bool {
    value >> index & 1 != 0
}

/// Replaces `width` bits of a register, from bit `shift` up.
fn set_field(register: &mut u16, shift: u16, width: u16, value: u8) {
    let mask = ((1_u16 << width) - 1) << shift;
    *register = *register & !mask | u16::from(value) << shift & mask;
}
