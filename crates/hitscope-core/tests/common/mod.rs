//! Synthetic cartridges.
#![allow(dead_code)] // Each test file uses a part.

use hitscope_core::{Console, PowerOn, Rom};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Where the program is in every 4 KiB of PRG ROM, so that it survives any bank switch.
pub const ORIGIN: u16 = 0xF010;
pub const HANDLER: u16 = 0xFF80;
/// The handler counts interrupts here.
pub const INTERRUPTS: u16 = 0xF0;

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(
            RngAlgorithm::ChaCha,
            [seed.to_le_bytes(); 4].as_flattened(),
        ))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    pub fn byte(&mut self) -> u8 {
        self.below(256) as u8
    }
}

/// An NES 2.0 file with 512 KiB of PRG ROM and 256 KiB of CHR ROM, or 32 KiB of CHR RAM.
/// Byte 1 of each 4 KiB of PRG is its number, as is all of each 1 KiB of CHR. Spare PRG is $FF, so bus conflicts lose nothing.
pub fn image(mapper: u16, submapper: u8, chr_rom: bool, program: &[u8]) -> Vec<u8> {
    let mut file = b"NES\x1A\x20".to_vec();
    file.extend([
        if chr_rom { 32 } else { 0 },
        (mapper << 4) as u8,
        mapper as u8 & 0xF0 | 8,
        submapper << 4 | (mapper >> 8) as u8,
        0,
        7,
        if chr_rom { 0 } else { 9 },
        0,
        0,
        0,
        0,
    ]);
    for page in 0..128 {
        let mut bytes = [0xFF; 0x1000];
        bytes[1] = page;
        bytes[0x10..][..program.len()].copy_from_slice(program);
        // INC INTERRUPTS; then return with further IRQs masked: PLA; ORA #4; PHA; RTI.
        bytes[0xF80..][..7].copy_from_slice(&[0xE6, INTERRUPTS as u8, 0x68, 0x09, 0x04, 0x48, 0x40]);
        bytes[0xFFA..].copy_from_slice([HANDLER, ORIGIN, HANDLER].map(u16::to_le_bytes).as_flattened());
        file.extend(bytes);
    }
    file.extend((0..=255).filter(|_| chr_rom).flat_map(|page| [page; 0x400]));
    file
}

pub fn console(file: &[u8]) -> Console {
    Console::new(&Rom::parse(file).unwrap(), PowerOn::default())
}

pub fn store(address: u16, value: u8) -> [u8; 5] {
    [0xA9, value, 0x8D, address as u8, (address >> 8) as u8]
}

/// Makes the writes, allows IRQs, and waits for ever.
pub fn program(writes: &[(u16, u8)]) -> Vec<u8> {
    let mut code: Vec<u8> = [(0x4017, 0x40)]
        .iter()
        .chain(writes)
        .flat_map(|&(address, value)| store(address, value))
        .collect();
    code.extend([0x58, 0x4C]);
    code.extend((ORIGIN + code.len() as u16 - 1).to_le_bytes());
    code
}

pub fn after(mapper: u16, submapper: u8, chr_rom: bool, writes: &[(u16, u8)]) -> Console {
    let mut console = console(&image(mapper, submapper, chr_rom, &program(writes)));
    console.run_frame();
    console
}
