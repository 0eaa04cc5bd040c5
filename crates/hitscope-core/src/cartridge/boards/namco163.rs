//! Namco's 163, and its cut-down relatives the 175 and 340.

use serde::{Deserialize, Serialize};

use super::{Board, Senses, bit, set_field};
use crate::apu::Mixer;
use crate::cartridge::banks::Wiring;
use crate::cartridge::sound::Namco163Sound;
use crate::cartridge::{Banks, Chips, Mirroring, Rom};

const FULL: u16 = 0x7FFF;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Namco163 {
    /// Eight pattern pages and four nametables. From $E0 up they mean the console's own RAM.
    video: [u8; 12],
    /// Bits 6 and 7 turn that meaning off for each pattern table.
    rom_only: u8,
    /// Bit 15 enables it.
    counter: u16,
    sound: Namco163Sound,
    /// Without a submapper, a game is taken for a 340's once it sets the mirroring bits, which a 175 lacks.
    #[serde(default)]
    has_set_mirroring: bool,
}

impl Namco163 {
    pub fn new(rom: &Rom, _: &mut Banks) -> Self {
        let vertical = u8::from(rom.mirroring == Mirroring::Vertical);
        Self {
            video: [0, 1, 2, 3, 4, 5, 6, 7, 0xE0, 0xE0 + vertical, 0xE1 - vertical, 0xE1],
            ..Self::default()
        }
    }

    fn apply_video(&self, map: &mut Banks) {
        for (slot, &bank) in self.video.iter().enumerate() {
            let console_ram = bank >= 0xE0 && (slot >= 8 || !bit(self.rom_only, 6 + slot as u8 / 4));
            map.video[slot] = if console_ram {
                Banks::screen_page(bank & 1)
            } else {
                map.chr_page(bank.into())
            };
        }
    }
}

impl Board for Namco163 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let (full_chip, map) = (chips.map.wiring.mapper == 19, &mut chips.map);
        let register = address >> 11;
        match address {
            0x4800..0x5000 if full_chip => self.sound.write(value),
            0x5000..0x6000 if full_chip => {
                set_field(&mut self.counter, (register & 1) * 8, 8, value);
                chips.irq = false;
            }
            0x8000..0xE000 if full_chip => self.video[usize::from(register & 15)] = value,
            0x8000..0xC000 => map.chr_1k(register & 7, value),
            0xC000..0xC800 if map.wiring.submapper != 2 => map.enable_ram(bit(value, 0)),
            0xE000..0xF800 => map.prg_8k(0x8000 + (register & 3) * 0x2000, value & 0x3F),
            0xF800.. if full_chip => self.sound.address = value,
            _ => {}
        }
        match address {
            0xE000..0xE800 if full_chip => self.sound.muted = bit(value, 6),
            0xE000..0xE800 if map.wiring.submapper != 1 => {
                self.has_set_mirroring |= map.wiring.submapper == 2 || value >> 6 != 0;
                if self.has_set_mirroring {
                    map.mirror_code([2, 0, 3, 1][usize::from(value >> 6)]);
                }
            }
            0xE800..0xF000 => self.rom_only = value,
            _ => {}
        }
        if full_chip {
            self.apply_video(map);
        }
    }

    fn senses(&self, wiring: &Wiring) -> Senses {
        Senses {
            read_pages: if wiring.mapper == 19 { 0x30 } else { 0 },
            ..Senses::default()
        }
    }

    fn peek(&self, _: &Chips, address: u16, _: u8) -> Option<u8> {
        match address {
            0x4800..0x5000 => Some(self.sound.peek()),
            0x5000.. => Some(self.counter.to_le_bytes()[usize::from(address >> 11 & 1)]),
            _ => None,
        }
    }

    fn after_read(&mut self, _: &mut Chips, address: u16) {
        if (0x4800..0x5000).contains(&address) {
            self.sound.step_address();
        }
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, mixer: &mut Mixer) {
        if let Some(wait) = self.cycles_to_irq() {
            self.counter += cycles.min(wait) as u16;
            chips.irq |= cycles >= wait;
        }
        if chips.map.wiring.mapper == 19 {
            self.sound.run(chips.cycle, cycles, mixer);
        }
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        (self.counter > FULL && self.counter & FULL != FULL).then_some((FULL - (self.counter & FULL)).into())
    }

    fn saved(&self) -> &[u8] {
        &self.sound.ram
    }

    fn saved_mut(&mut self) -> &mut [u8] {
        &mut self.sound.ram
    }
}
