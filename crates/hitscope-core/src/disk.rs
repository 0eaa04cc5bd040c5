//! The Disk System from outside: changing sides, and the calls that our own BIOS lacks.

use crate::console::Console;

/// Where `bios/bios.s` waits, with the address that was called in the first two bytes of RAM.
const MISSING: u16 = 0xFFF0;
/// By the names that the NESdev Wiki gives them.
const LACKING: [(u16, &str); 11] = [
    (0xE1CE, "the disk transfer interrupt"),
    (0xE32A, "GetDiskInfo"),
    (0xE445, "CheckDiskHeader"),
    (0xE484, "GetNumFiles"),
    (0xE492, "SetNumFiles"),
    (0xE4A0, "FileMatchTest"),
    (0xE4DA, "SkipFiles"),
    (0xE8B3, "ReadVRAMBuffer"),
    (0xE94F, "GetVRAMBufferByte"),
    (0xEB13, "ReadKeyboard"),
    (0xEC22, "UploadObject"),
];

impl Console {
    /// The side that is in the drive or on its way there, from 0.
    pub fn disk_side(&self) -> Option<u8> {
        self.bus.machine.cartridge.disk_side()
    }

    /// `None` ejects. A side that takes the place of another goes in a second later, so that the game notices.
    pub fn insert_disk(&mut self, side: Option<u8>) {
        self.bus.sync();
        self.bus.machine.cartridge.insert_disk(side);
        self.bus.reschedule();
    }

    /// The call that the game has made and our own BIOS lacks, if the console has stopped on one.
    pub fn missing_bios_call(&self) -> Option<String> {
        if !self.rom.has_own_bios() || self.registers().pc != MISSING {
            return None;
        }
        let address = u16::from_le_bytes([self.peek(0), self.peek(1)]);
        let known = LACKING.iter().find(|(known, _)| *known == address);
        Some(format!(
            "{} at ${address:04X}",
            known.map_or("an undocumented routine", |(_, name)| name)
        ))
    }
}
