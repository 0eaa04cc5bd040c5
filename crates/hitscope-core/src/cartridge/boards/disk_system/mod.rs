//! The Famicom Disk System's RAM adapter: 32 KiB of RAM, a BIOS, a timer, a sound channel and the port of the drive.

mod drive;

use serde::{Deserialize, Serialize};

use super::{Board, Senses, bit, set_field};
use crate::apu::Mixer;
use crate::cartridge::banks::Wiring;
use crate::cartridge::sound::DiskSound;
use crate::cartridge::{Banks, Chips, Rom};
use drive::Control;
pub(in crate::cartridge) use drive::Drive;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Timer {
    reload: u16,
    count: u16,
    is_running: bool,
    repeats: bool,
    has_fired: bool,
}

impl Timer {
    fn cycles_to_fire(&self) -> Option<u32> {
        self.is_running.then_some(u32::from(self.count) + 1)
    }

    fn run(&mut self, cycles: u32) {
        let Some(wait) = self.cycles_to_fire() else {
            return;
        };
        let Some(over) = cycles.checked_sub(wait) else {
            self.count -= cycles as u16;
            return;
        };
        self.has_fired = true;
        self.is_running = self.repeats;
        let into_period = if self.repeats {
            over % (u32::from(self.reload) + 1)
        } else {
            0
        };
        self.count = self.reload - into_period as u16;
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::cartridge) struct DiskSystem {
    pub drive: Drive,
    timer: Timer,
    sound: DiskSound,
    /// $4023: bit 0 for the disk's registers, and bit 1 for the sound's.
    enables: u8,
    connector: u8,
}

impl DiskSystem {
    pub fn new(rom: &Rom, map: &mut Banks) -> Self {
        for bank in 0..4 {
            map.ram_8k(0x6000 + 0x2000 * u16::from(bank), bank, true);
        }
        map.prg_8k(0xE000, 0);
        Self {
            drive: Drive::new(rom),
            timer: Timer::default(),
            sound: DiskSound::default(),
            enables: 3,
            connector: 0xFF,
        }
    }

    fn set_control(&mut self, chips: &mut Chips, control: Control) {
        self.drive.set_control(control);
        chips.map.horizontal_if(control.contains(Control::HORIZONTAL_MIRRORING));
    }

    fn update_irq(&self, chips: &mut Chips) {
        chips.irq = self.timer.has_fired || self.drive.wants_irq;
    }

    fn status(&self) -> u8 {
        let mirroring = (self.drive.control & Control::HORIZONTAL_MIRRORING).bits();
        u8::from(self.drive.has_byte) << 7 | mirroring | u8::from(self.timer.has_fired)
    }
}

impl Board for DiskSystem {
    fn write(&mut self, chips: &mut Chips, address: u16, value: u8) {
        let disk_is_enabled = bit(self.enables, 0);
        match address {
            0x4020 | 0x4021 => set_field(&mut self.timer.reload, (address & 1) * 8, 8, value),
            0x4022 => {
                self.timer.repeats = bit(value, 0);
                self.timer.is_running = bit(value, 1) && disk_is_enabled;
                self.timer.has_fired &= self.timer.is_running;
                self.timer.count = self.timer.reload;
            }
            0x4023 => {
                self.enables = value;
                self.timer.is_running &= bit(value, 0);
                self.timer.has_fired &= bit(value, 0);
                if !bit(value, 0) {
                    self.set_control(chips, Control::HOLD_AT_START | Control::READ);
                }
            }
            0x4024 if disk_is_enabled => {
                self.drive.outgoing = value;
                self.drive.acknowledge();
            }
            0x4025 if disk_is_enabled => self.set_control(chips, Control::from_bits_retain(value)),
            0x4026 if disk_is_enabled => self.connector = value,
            0x4040..=0x408A if bit(self.enables, 1) => self.sound.write(address, value),
            _ => {}
        }
        self.update_irq(chips);
    }

    fn senses(&self, _: &Wiring) -> Senses {
        Senses {
            read_pages: 0x10,
            disk: true,
            ..Senses::default()
        }
    }

    fn peek(&self, _: &Chips, address: u16, open_bus: u8) -> Option<u8> {
        match address {
            0x4030 => Some(self.status() | open_bus & 0x24),
            0x4031 => Some(self.drive.incoming),
            0x4032 => Some(self.drive.status() | open_bus & 0xF8),
            // The top bit says that the drive's batteries are good.
            0x4033 => Some(self.connector | 0x80),
            _ => self.sound.peek(address).map(|value| value | open_bus & 0xC0),
        }
    }

    fn after_read(&mut self, chips: &mut Chips, address: u16) {
        if matches!(address, 0x4030 | 0x4031) {
            self.drive.acknowledge();
        }
        self.timer.has_fired &= address != 0x4030;
        self.update_irq(chips);
    }

    fn run(&mut self, chips: &mut Chips, cycles: u32, mixer: &mut Mixer) {
        self.timer.run(cycles);
        self.drive.run(cycles);
        self.sound.run(chips.cycle, cycles, mixer);
        self.update_irq(chips);
    }

    fn cycles_to_irq(&self) -> Option<u32> {
        let timer = self.timer.cycles_to_fire().filter(|_| !self.timer.has_fired);
        timer.into_iter().chain(self.drive.cycles_to_irq()).min()
    }

    fn saved(&self) -> &[u8] {
        self.drive.tracks()
    }

    fn saved_mut(&mut self) -> &mut [u8] {
        self.drive.tracks_mut()
    }
}
