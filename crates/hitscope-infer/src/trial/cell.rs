//! The bytes that may hold a game's state.

use hitscope_core::{Console, Memory};

const CONSOLE_RAM: usize = 0x800;
const CARTRIDGE_RAM_AT: usize = 0x6000;
const CARTRIDGE_RAM_SEEN: usize = 0x2000;

/// A byte of console RAM or, after those, of cartridge RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell(pub usize);

impl Cell {
    /// Those that may hold the game's state, which the top of the stack does not. Simple games keep it in their sprites.
    pub fn all(console: &Console) -> impl Iterator<Item = Self> + use<> {
        let count = CONSOLE_RAM + console.memory_size(Memory::PrgRam).min(CARTRIDGE_RAM_SEEN);
        let holds_state = |index: &usize| !(0x1D0..0x200).contains(index);
        (0..count).filter(holds_state).map(Self)
    }

    pub fn at(address: u16) -> Self {
        match usize::from(address).checked_sub(CARTRIDGE_RAM_AT) {
            Some(in_cartridge) => Self(CONSOLE_RAM + in_cartridge),
            None => Self(address.into()),
        }
    }

    pub fn get(self, console: &Console) -> u8 {
        match self.0.checked_sub(CONSOLE_RAM) {
            Some(in_cartridge) => console.chip(Memory::PrgRam)[in_cartridge],
            None => console.chip(Memory::Ram)[self.0],
        }
    }

    pub fn set(self, console: &mut Console, value: u8) {
        match self.0.checked_sub(CONSOLE_RAM) {
            Some(in_cartridge) => console.write(Memory::PrgRam, in_cartridge, value),
            None => console.write(Memory::Ram, self.0, value),
        }
    }

    pub fn address(self) -> u16 {
        match self.0.checked_sub(CONSOLE_RAM) {
            Some(in_cartridge) => (CARTRIDGE_RAM_AT + in_cartridge) as u16,
            None => self.0 as u16,
        }
    }
}

/// Each cell's byte.
pub(crate) fn all_ram(console: &Console) -> Vec<u8> {
    [console.chip(Memory::Ram), console.chip(Memory::PrgRam)].concat()
}
