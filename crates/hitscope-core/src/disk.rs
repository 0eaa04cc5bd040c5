//! The Disk System from outside: changing sides, and the calls that our own BIOS lacks.

use crate::console::Console;

const BIOS_START: u16 = 0xE000;
/// The instruction that fills the gaps of `bios/bios.s`.
const JAM: u8 = 0x02;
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
        let address = self.registers().pc;
        if !self.rom.has_own_bios() || address < BIOS_START || self.peek(address) != JAM {
            return None;
        }
        let known = LACKING.iter().find(|(known, _)| *known == address);
        Some(format!(
            "{} at ${address:04X}",
            known.map_or("an undocumented routine", |(_, name)| name)
        ))
    }
}
