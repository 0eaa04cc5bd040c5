//! The cartridge's memories from outside the console: for debuggers, and as a battery save.

use std::sync::Arc;

use super::Cartridge;
use super::banks::CHR_RAM_START;
use super::boards::Board;
use crate::inspect::Memory;

impl Cartridge {
    pub fn chip(&self, memory: Memory) -> &[u8] {
        let (nametables, chr_ram) = self.chips.video_ram.split_at(CHR_RAM_START as usize);
        match memory {
            Memory::PrgRom => &self.chips.prg,
            Memory::PrgRam => &self.chips.ram,
            Memory::ChrRom => &self.chips.chr,
            Memory::ChrRam => chr_ram,
            Memory::Nametables if self.chips.map.wiring.four_screen => nametables,
            Memory::Nametables => &nametables[..0x800],
            _ => &[],
        }
    }

    pub fn write_chip(&mut self, memory: Memory, address: usize, value: u8) {
        let chips = &mut self.chips;
        match memory {
            Memory::PrgRom => Arc::make_mut(&mut chips.prg)[address] = value,
            Memory::ChrRom => Arc::make_mut(&mut chips.chr)[address] = value,
            Memory::PrgRam => chips.ram[address] = value,
            Memory::ChrRam => chips.video_ram[CHR_RAM_START as usize + address] = value,
            _ => chips.video_ram[address] = value,
        }
    }

    pub fn battery(&self) -> Option<Vec<u8>> {
        let chips = &self.chips;
        if self.senses.disk {
            return Some(self.board.saved().to_vec());
        }
        let save = match &chips.flashed {
            Some(flash) => flash.to_vec(),
            None if self.senses.flash => return None,
            None if chips.map.wiring.battery => [&chips.ram, self.board.saved()].concat(),
            None => self.board.saved().to_vec(),
        };
        Some(save).filter(|save| !save.is_empty() && (chips.map.wiring.battery || self.senses.saves_without_battery))
    }

    /// Takes as much of `save` as fits.
    pub fn load_battery(&mut self, save: &[u8]) {
        let chips = &mut self.chips;
        if self.senses.disk {
            if save.len() == self.board.saved().len() {
                self.board.saved_mut().copy_from_slice(save);
            }
            return;
        }
        // A save of 8 KiB does not say which bank of an MMC1's larger RAM it is from.
        if chips.map.wiring.mapper == 1 && save.len() == 0x2000 {
            for bank in chips.ram.chunks_exact_mut(save.len()) {
                bank.copy_from_slice(save);
            }
        }
        if self.senses.flash && save.len() == chips.prg.len() {
            chips.prg = save.into();
            chips.flashed = Some(chips.prg.clone());
        }
        for (cell, &byte) in chips.ram.iter_mut().chain(self.board.saved_mut()).zip(save) {
            *cell = byte;
        }
    }
}
