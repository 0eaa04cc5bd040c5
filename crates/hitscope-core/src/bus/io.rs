//! Reads and writes that are more than RAM or ROM.

use super::Bus;
use crate::input::Ports;

impl Bus {
    #[inline(never)]
    pub(super) fn read_slowly(&mut self, address: u16) -> u8 {
        if self.machine.cycle >= self.next_event {
            self.service();
            if self.dma_wants_bus() {
                self.run_dma(address);
            }
        }
        let value = self.read_device(address);
        self.internal_bus = None;
        value
    }

    #[inline(never)]
    pub(super) fn write_slowly(&mut self, address: u16, value: u8) {
        if self.machine.cycle >= self.next_event {
            self.service();
        }
        self.write_device(address, value);
    }

    pub(super) fn read_device(&mut self, address: u16) -> u8 {
        let value = match address {
            // This register is inside the CPU's chip, so its value never reaches the console's bus.
            0x4015 => return self.read_apu_status() | self.internal_bus.unwrap_or(self.machine.open_bus) & 0x20,
            0x4016 | 0x4017 => self.read_port(address) | self.machine.open_bus & 0xE0,
            _ => self.read_outside(address).unwrap_or(self.machine.open_bus),
        };
        self.machine.open_bus = value;
        value
    }

    /// What the chips outside the 2A03 put on the bus, if any does.
    pub(super) fn read_outside(&mut self, address: u16) -> Option<u8> {
        match address {
            0..0x2000 => Some(self.machine.ram[usize::from(address & 0x7FF)]),
            0x2000..0x4000 => Some(self.read_ppu(address)),
            0x4000..0x4020 => None,
            _ if self.machine.cartridge.has_register_at(address) => {
                self.sync_cartridge(address);
                let open_bus = self.machine.open_bus;
                self.machine.cartridge.read_register(address, open_bus)
            }
            _ => self.machine.cartridge.peek(address),
        }
    }

    pub(super) fn read_apu_status(&mut self) -> u8 {
        self.run_apu(self.machine.cycle);
        self.apu_changed();
        self.machine.apu.read_status()
    }

    pub(super) fn read_port(&mut self, address: u16) -> u8 {
        self.disturb();
        if self.machine.controllers.ports == Ports::Zapper {
            self.sync_ppu();
        }
        let machine = &mut self.machine;
        machine.controllers.read(
            usize::from(address & 1),
            machine.cycle,
            &self.picture,
            machine.ppu.beam(),
        )
    }

    fn read_ppu(&mut self, address: u16) -> u8 {
        let region = self.machine.region;
        if address & 7 == 2 && self.machine.cycle < self.schedule.status {
            self.idle.holds_until = self.idle.holds_until.min(self.schedule.status);
            return self.machine.ppu.peek_register(address);
        }
        self.sync_ppu();
        let machine = &mut self.machine;
        let value = machine.ppu.read(address, &mut machine.cartridge, &mut self.picture);
        // Only a read that found nothing to clear can be repeated without the PPU.
        let repeatable = address & 7 == 2 && value & 0x80 == 0;
        self.schedule.status = if repeatable {
            region.cycle_of(machine.ppu.next_status_change())
        } else {
            0
        };
        self.ppu_changed();
        value
    }

    pub fn write_device(&mut self, address: u16, value: u8) {
        self.machine.open_bus = value;
        let now = self.machine.cycle;
        match address {
            0..0x2000 => return self.write_ram(address, value),
            0x2000..0x4000 => {
                self.sync_ppu();
                self.schedule.status = 0;
                let machine = &mut self.machine;
                machine.ppu.write(address, value, &mut machine.cartridge);
                let idle_upload = address & 7 == 4 && !machine.ppu.is_rendering();
                if address & 7 < 2 || machine.cartridge.watches_ppu() && !idle_upload {
                    self.ppu_changed();
                }
            }
            0x4014 => {
                self.machine.oam_dma_page = Some(value);
                self.next_event = 0;
            }
            0x4016 => {
                let get_cycle = self.on_get_cycle();
                self.machine.controllers.write(value, now, get_cycle);
            }
            0x4000..0x4018 => {
                self.run_apu(now);
                self.machine.apu.write(address, value);
                if address >= 0x4010 {
                    self.apu_changed();
                }
            }
            0x4018..0x4020 => {}
            _ => self.write_cartridge(address, value),
        }
        self.disturb();
    }

    fn sync_cartridge(&mut self, address: u16) {
        if self.machine.cartridge.register_needs_ppu(address) {
            self.sync_ppu();
            self.ppu_changed();
        }
        self.run_board(self.machine.cycle);
        self.board_changed();
    }

    fn write_cartridge(&mut self, address: u16, value: u8) {
        if !self.machine.cartridge.write_ram(address, value) {
            return;
        }
        self.sync_cartridge(address);
        self.machine.cartridge.write_register(address, value);
        // Most bank switches are of program code, and the PPU can go on sleeping through those.
        if self.machine.cartridge.video_is_stale() {
            self.sync_ppu();
            self.machine.cartridge.commit_video();
        }
    }
}
