//! Catching the other chips up, and predicting when they next matter. Predicting too early is always safe.

use super::{Bus, NEVER};
use crate::cpu::Lines;
use crate::hooks::Stop;

/// For each chip, the first cycle that could begin with its outputs changed.
#[derive(Default)]
pub(super) struct Schedule {
    pub ppu: u64,
    pub apu: u64,
    pub board: u64,
    /// $2002 reads as it last did in every cycle before this one.
    pub status: u64,
}

impl Bus {
    pub(super) fn run_ppu(&mut self, dots: u64) {
        let machine = &mut self.machine;
        machine
            .ppu
            .run(dots, &mut machine.cartridge, &mut self.picture, self.plain);
    }

    /// Runs the PPU to the moment of this cycle's access, one dot before the cycle ends.
    pub(super) fn sync_ppu(&mut self) {
        self.run_ppu(self.machine.region.dots_after(self.machine.cycle) - 1);
    }

    pub(super) fn run_apu(&mut self, cycle: u64) {
        self.machine.apu.run(cycle, &mut self.mixer);
    }

    pub(super) fn run_board(&mut self, cycle: u64) {
        self.machine.cartridge.run(cycle, &mut self.mixer);
    }

    pub(super) fn ppu_changed(&mut self) {
        (self.schedule.ppu, self.next_event) = (0, 0);
    }

    pub(super) fn apu_changed(&mut self) {
        (self.schedule.apu, self.next_event) = (0, 0);
    }

    pub(super) fn board_changed(&mut self) {
        (self.schedule.board, self.next_event) = (0, 0);
    }

    /// Brings every chip to the present, between two instructions.
    pub fn sync(&mut self) {
        self.run_ppu(self.machine.region.dots_after(self.machine.cycle));
        self.run_apu(self.machine.cycle);
        self.run_board(self.machine.cycle);
    }

    pub fn drop_nmi(&mut self) {
        self.machine.lines.remove(Lines::NMI);
        self.reschedule();
    }

    /// Forgets all predictions, after the state was changed from outside.
    pub fn reschedule(&mut self) {
        (self.schedule, self.next_event) = (Schedule::default(), 0);
        self.disturb();
    }

    /// Samples the interrupt lines as they stood when the previous cycle ended.
    pub(super) fn service(&mut self) {
        let (now, region) = (self.machine.cycle, self.machine.region);
        if now >= self.schedule.ppu {
            self.run_ppu(region.dots_after(now - 1));
            let machine = &mut self.machine;
            let level = machine.ppu.nmi_level();
            if level && !machine.nmi_level {
                machine.lines |= Lines::NMI;
            }
            machine.nmi_level = level;
            if machine.ppu.frames != machine.frame {
                self.stop |= Stop::FRAME;
            }
            self.schedule.ppu = region.cycle_of(machine.ppu.next_event(&machine.cartridge)) + 1;
        }
        if now >= self.schedule.apu {
            self.run_apu(now - 1);
            self.schedule.apu = self.machine.apu.next_event() + 1;
        }
        if now >= self.schedule.board {
            self.run_board(now - 1);
            self.schedule.board = self
                .machine
                .cartridge
                .cycles_to_irq()
                .map_or(NEVER, |wait| now + u64::from(wait));
        }
        let machine = &mut self.machine;
        machine
            .lines
            .set(Lines::IRQ, machine.apu.irq() || machine.cartridge.irq());
        let dma = if machine.oam_dma_page.is_some() {
            0
        } else {
            machine.apu.dmc.halt_cycle(now)
        };
        let Schedule { ppu, apu, board, .. } = self.schedule;
        self.next_event = ppu.min(apu).min(board).min(dma);
        if self.plain {
            self.reschedule();
        }
        self.disturb();
    }

    pub(super) fn next_chip_event(&self) -> u64 {
        self.schedule.ppu.min(self.schedule.apu).min(self.schedule.board)
    }
}
