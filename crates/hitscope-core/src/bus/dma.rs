//! Sprite and sample DMA. Both halt the CPU on a read cycle, read on get cycles and write on put cycles.

use super::Bus;
use crate::region::Region;

/// After its halt cycle the DMC idles for one more before it may read.
const DMC_SETUP_CYCLES: u64 = 2;

impl Bus {
    pub(super) fn dma_wants_bus(&self) -> bool {
        self.machine.oam_dma_page.is_some() || self.dmc_wants_bus()
    }

    fn dmc_wants_bus(&self) -> bool {
        self.machine.apu.dmc.halt_cycle(self.machine.cycle) <= self.machine.cycle
    }

    fn begin_cycle(&mut self) {
        self.machine.cycle += 1;
        if self.machine.cycle >= self.next_event {
            self.service();
        }
    }

    /// Entered in the halt cycle; returns in the cycle in which the CPU reads `halted_at` for itself.
    #[cold]
    pub(super) fn run_dma(&mut self, halted_at: u16) {
        self.internal_bus = Some(self.machine.open_bus);
        let mut dmc_since = self.dmc_wants_bus().then_some(self.machine.cycle);
        let page = self.machine.oam_dma_page.take();
        let mut sprite_bytes = page.map_or(0..0, |page| u32::from(page) << 8..(u32::from(page) + 1) << 8);
        let mut carried = None;
        self.repeat_read(halted_at);
        if let Some(page) = page {
            self.machine.oam_uploads += 1;
            if self.copy_sprites_at_once(page, halted_at) {
                sprite_bytes = 0..0;
            }
        }
        loop {
            self.begin_cycle();
            let now = self.machine.cycle;
            match dmc_since {
                None if self.dmc_wants_bus() => dmc_since = Some(now),
                // A sample that stops just as its DMA halts the CPU costs that one cycle.
                Some(since) if since + 1 == now && !self.dmc_wants_bus() => dmc_since = None,
                _ => {}
            }
            if dmc_since.is_none() && sprite_bytes.is_empty() && carried.is_none() {
                return;
            }
            if !self.on_get_cycle() {
                match carried.take() {
                    Some(byte) => self.write_device(0x2004, byte),
                    None => self.repeat_read(halted_at),
                }
            } else if dmc_since.take_if(|since| now >= *since + DMC_SETUP_CYCLES).is_some() {
                self.run_apu(now);
                let byte = self.dma_read(self.machine.apu.dmc.address(), halted_at);
                self.machine.apu.dmc.fill(byte, now);
                self.apu_changed();
            } else if let Some(address) = sprite_bytes.next() {
                carried = Some(self.dma_read(address as u16, halted_at));
            } else {
                self.repeat_read(halted_at);
            }
        }
    }

    /// A halted 2A03 goes on reading, side effects and all. The PAL chip does not.
    fn repeat_read(&mut self, address: u16) {
        if self.machine.region != Region::Pal {
            self.read_device(address);
        }
    }

    /// The 2A03 enables its registers by the CPU's address, but chooses among them by the low bits of the DMA's.
    fn dma_read(&mut self, address: u16, halted_at: u16) -> u8 {
        let driven = self.read_outside(address);
        let outside = driven.unwrap_or(self.machine.open_bus);
        self.machine.open_bus = outside;
        if halted_at & 0xFFE0 != 0x4000 || self.machine.region == Region::Pal {
            return outside;
        }
        match address & 0x1F {
            0x15 => self.read_apu_status() | outside & 0x20,
            0x16 | 0x17 => {
                let port = self.read_port(address) | outside & 0xE0;
                // Console RAM overpowers the port's buffer; a cartridge does not.
                self.machine.open_bus = if address < 0x2000 { outside } else { port };
                self.machine.open_bus
            }
            _ => outside,
        }
    }

    /// The usual upload, from RAM during blanking with nothing else due, needs no cycle-by-cycle work.
    fn copy_sprites_at_once(&mut self, page: u8, halted_at: u16) -> bool {
        let now = self.machine.cycle;
        let last = now + 512 + u64::from(self.on_get_cycle());
        let undisturbed = last < self.next_chip_event().min(self.machine.apu.dmc.halt_cycle(now));
        if self.plain || page >= 0x20 || (0x2000..0x8000).contains(&halted_at) || !undisturbed {
            return false;
        }
        self.sync_ppu();
        let machine = &mut self.machine;
        let bytes = &machine.ram[usize::from(page & 7) << 8..][..0x100];
        if !machine.ppu.upload_sprites(bytes, machine.region.dots_after(last)) {
            return false;
        }
        (machine.cycle, machine.open_bus, self.schedule.status) = (last, bytes[0xFF], 0);
        true
    }
}
