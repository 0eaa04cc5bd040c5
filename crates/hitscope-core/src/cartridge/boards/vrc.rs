//! Konami's VRC chips.

use serde::{Deserialize, Serialize};

use super::counter::VrcCounter;
use super::{Board, Senses, bit, set_field};
use crate::apu::Mixer;
use crate::cartridge::banks::Wiring;
use crate::cartridge::sound::{Vrc6Sound, Vrc7Sound};
use crate::cartridge::{Banks, Chips};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Vrc1 {
    chr: [u16; 2],
}

impl Board for Vrc1 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        match address >> 12 {
            8 | 0xA | 0xC => chips.map.prg_8k(address & 0xE000, value & 15),
            9 => {
                chips.map.horizontal_if(bit(value, 0));
                set_field(&mut self.chr[0], 4, 1, value >> 1);
                set_field(&mut self.chr[1], 4, 1, value >> 2);
            }
            page @ (0xE | 0xF) => set_field(&mut self.chr[usize::from(page & 1)], 0, 4, value),
            _ => return,
        }
        (0..2).for_each(|slot: usize| chips.map.chr_4k(slot, self.chr[slot]));
    }
}

/// The VRC4 and the VRC2, which is a part of it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Vrc4 {
    prg: u8,
    swapped: bool,
    chr: [u16; 8],
    counter: VrcCounter,
    /// A VRC2 without RAM keeps one bit at $6000, which games check.
    spare_bit: u8,
}

impl Vrc4 {
    /// Each board ties other address lines to the chip's two register pins. No game minds if both candidates are.
    fn register(wiring: &Wiring, address: u16) -> u16 {
        let (first, second): (u16, u16) = match (wiring.mapper, wiring.submapper) {
            (21, 1) => (0x02, 0x04),
            (21, 2) => (0x40, 0x80),
            (21, _) => (0x42, 0x84),
            (22, _) | (25, 1 | 3) => (0x02, 0x01),
            (23, 1 | 3) => (0x01, 0x02),
            (23, 2) => (0x04, 0x08),
            (23, _) => (0x05, 0x0A),
            (_, 2) => (0x08, 0x04),
            _ => (0x0A, 0x05),
        };
        u16::from(address & first != 0) | u16::from(address & second != 0) << 1
    }
}

impl Board for Vrc4 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let wiring = chips.map.wiring;
        let vrc2 = wiring.mapper == 22 || wiring.submapper == 3;
        match (address >> 12, Self::register(&wiring, address)) {
            (6, _) => self.spare_bit = value & 1,
            (8, _) => self.prg = value & 31,
            (9, _) if vrc2 => chips.map.mirror_code(value & 1),
            // Wai Wai World writes $FF to its VRC2, whose file may not say that it is one.
            (9, 0) => chips.map.mirror_code(if value == 0xFF { 1 } else { value }),
            (9, 2) => self.swapped = bit(value, 1),
            (0xA, _) => chips.map.prg_8k(0xA000, value & 31),
            (page @ 0xB..=0xE, register) => {
                let slot = usize::from((page - 0xB) * 2 + register / 2);
                set_field(&mut self.chr[slot], (register & 1) * 4, 4 + (register & 1), value);
                chips.map.chr_1k(slot, self.chr[slot] >> u8::from(wiring.mapper == 22));
            }
            (0xF, _) if vrc2 => {}
            (0xF, register @ (0 | 1)) => set_field(&mut self.counter.latch, register * 4, 4, value),
            (0xF, 2) => self.counter.set_control(chips, value),
            (0xF, _) => self.counter.acknowledge(chips),
            _ => {}
        }
        let swap = u16::from(self.swapped) << 14;
        chips.map.prg_8k(0x8000 ^ swap, self.prg);
        chips.map.prg_8k(0xC000 ^ swap, -2);
    }

    fn senses(&self, wiring: &Wiring) -> Senses {
        Senses {
            read_pages: if wiring.ram_size == 0 { 0x40 } else { 0 },
            ..Senses::default()
        }
    }

    fn peek(&self, _: &Chips, _: u16, open_bus: u8) -> Option<u8> {
        Some(open_bus & !1 | self.spare_bit)
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, _: &mut Mixer) {
        self.counter.run(chips, cycles);
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        self.counter.cycles_to_irq()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Vrc3 {
    latch: u16,
    count: u16,
    /// `.... .MEA`: count eight bits only, enable, enable after an acknowledgement.
    control: u8,
}

impl Vrc3 {
    fn counting_bits(&self) -> u16 {
        if bit(self.control, 2) { 0xFF } else { 0xFFFF }
    }
}

impl Board for Vrc3 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        match address >> 12 {
            page @ 8..=0xB => set_field(&mut self.latch, (page & 3) * 4, 4, value),
            0xC => {
                (self.control, chips.irq) = (value, false);
                if bit(value, 1) {
                    self.count = self.latch;
                }
            }
            0xD => (self.control, chips.irq) = (self.control & !2 | (self.control & 1) << 1, false),
            0xF => chips.map.prg_16k(0x8000, value & 7),
            _ => {}
        }
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, _: &mut Mixer) {
        let Some(wait) = self.cycles_to_irq() else { return };
        let bits = self.counting_bits();
        let counted = match cycles.checked_sub(wait) {
            Some(over) => (self.latch & bits) + (over % (u32::from(!self.latch & bits) + 1)) as u16,
            None => (self.count & bits) + cycles as u16,
        };
        self.count = self.count & !bits | counted;
        chips.irq |= cycles >= wait;
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        bit(self.control, 1).then_some(u32::from(!self.count & self.counting_bits()) + 1)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Vrc6 {
    chr: [u8; 8],
    /// $B003.
    style: u8,
    counter: VrcCounter,
    sound: Vrc6Sound,
}

impl Vrc6 {
    fn apply_video(&self, map: &mut Banks) {
        for slot in 0..8_u8 {
            let paired = |register: u8| {
                let bank = self.chr[usize::from(register)];
                if bit(self.style, 5) { bank & !1 | slot & 1 } else { bank }
            };
            let bank = match self.style & 3 {
                1 => paired(slot / 2),
                2 | 3 if slot >= 4 => paired(2 + slot / 2),
                _ => self.chr[usize::from(slot)],
            };
            map.chr_1k(slot, bank);
        }
        map.mirror_code(self.style >> 2);
    }
}

impl Board for Vrc6 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let register = if chips.map.wiring.mapper == 26 {
            (address & 1) << 1 | address >> 1 & 1
        } else {
            address & 3
        };
        match (address >> 12, register) {
            (8, _) => chips.map.prg_16k(0x8000, value & 15),
            (0xB, 3) => {
                self.style = value;
                chips.map.enable_ram(bit(value, 7));
            }
            (page @ 9..=0xB, _) => self.sound.write(usize::from(page - 9), register, value),
            (0xC, _) => chips.map.prg_8k(0xC000, value & 31),
            (page @ (0xD | 0xE), _) => self.chr[usize::from((page - 0xD) * 4 + register)] = value,
            (0xF, 0) => self.counter.latch = value.into(),
            (0xF, 1) => self.counter.set_control(chips, value),
            (0xF, 2) => self.counter.acknowledge(chips),
            _ => {}
        }
        self.apply_video(&mut chips.map);
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, mixer: &mut Mixer) {
        self.counter.run(chips, cycles);
        self.sound.run(chips.cycle, cycles, mixer);
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        self.counter.cycles_to_irq()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Vrc7 {
    counter: VrcCounter,
    sound: Vrc7Sound,
}

impl Board for Vrc7 {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        // One board tells a pair of registers apart by A4, the other by A3.
        match (address >> 12, u16::from(address & 0x18 != 0)) {
            (8, second) => chips.map.prg_8k(0x8000 + second * 0x2000, value & 0x3F),
            (9, 0) => chips.map.prg_8k(0xC000, value & 0x3F),
            (9, _) if address & 0x20 == 0 => self.sound.select = value,
            (9, _) => self.sound.write(value),
            (page @ 0xA..=0xD, second) => chips.map.chr_1k((page - 0xA) * 2 + second, value),
            (0xE, 0) => {
                chips.map.mirror_code(value);
                chips.map.enable_ram(bit(value, 7));
                if bit(value, 6) {
                    self.sound = Vrc7Sound::default();
                }
            }
            (0xE, _) => self.counter.latch = value.into(),
            (0xF, 0) => self.counter.set_control(chips, value),
            (0xF, _) => self.counter.acknowledge(chips),
            _ => {}
        }
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, mixer: &mut Mixer) {
        self.counter.run(chips, cycles);
        self.sound.run(chips.cycle, cycles, mixer);
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        self.counter.cycles_to_irq()
    }
}
