//! The bus cycles of each addressing mode.

use super::{Cpu, CpuBus, Mode};

impl Cpu {
    #[inline(always)]
    pub(super) fn operand(&mut self, bus: &mut impl CpuBus) -> u8 {
        let value = bus.fetch(self.pc);
        self.pc = self.pc.wrapping_add(1);
        value
    }

    #[inline(always)]
    pub(super) fn operand_word(&mut self, bus: &mut impl CpuBus) -> u16 {
        u16::from_le_bytes([self.operand(bus), self.operand(bus)])
    }

    #[inline(always)]
    fn pointer(bus: &mut impl CpuBus, at: u8) -> u16 {
        u16::from_le_bytes([bus.read(at.into()), bus.read(at.wrapping_add(1).into())])
    }

    #[inline(always)]
    fn zero_page_indexed(&mut self, bus: &mut impl CpuBus, index: u8) -> u8 {
        let base = self.operand(bus);
        bus.dummy_read(base.into());
        base.wrapping_add(index)
    }

    /// The base and index of the three modes that can cross a page.
    #[inline(always)]
    fn base_and_index(&mut self, bus: &mut impl CpuBus, mode: Mode) -> (u16, u8) {
        match mode {
            Mode::AbsoluteX => (self.operand_word(bus), self.x),
            Mode::AbsoluteY => (self.operand_word(bus), self.y),
            _ => {
                let at = self.operand(bus);
                (Self::pointer(bus, at), self.y)
            }
        }
    }

    #[inline(always)]
    fn address(&mut self, bus: &mut impl CpuBus, mode: Mode, writes: bool) -> u16 {
        match mode {
            Mode::ZeroPage => self.operand(bus).into(),
            Mode::ZeroPageX => self.zero_page_indexed(bus, self.x).into(),
            Mode::ZeroPageY => self.zero_page_indexed(bus, self.y).into(),
            Mode::IndirectX => {
                let at = self.zero_page_indexed(bus, self.x);
                Self::pointer(bus, at)
            }
            Mode::AbsoluteX | Mode::AbsoluteY | Mode::IndirectY => {
                let (base, index) = self.base_and_index(bus, mode);
                let address = base.wrapping_add(index.into());
                // The carry into the high byte takes a cycle, in which the bus holds the uncorrected address.
                if writes || (base ^ address) > 0xFF {
                    bus.dummy_read(base & 0xFF00 | address & 0xFF);
                }
                address
            }
            _ => self.operand_word(bus),
        }
    }

    #[inline(always)]
    pub(super) fn load(&mut self, bus: &mut impl CpuBus, mode: Mode) -> u8 {
        match mode {
            Mode::Immediate => self.operand(bus),
            Mode::Implied => bus.fetch(self.pc),
            _ => {
                let address = self.address(bus, mode, false);
                bus.read(address)
            }
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, bus: &mut impl CpuBus, mode: Mode, value: u8) {
        let address = self.address(bus, mode, true);
        bus.write(address, value);
    }

    #[inline(always)]
    pub(super) fn modify(&mut self, bus: &mut impl CpuBus, mode: Mode, change: impl FnOnce(&mut Self, u8) -> u8) -> u8 {
        if mode == Mode::Accumulator {
            bus.fetch(self.pc);
            self.a = change(self, self.a);
            return self.a;
        }
        let address = self.address(bus, mode, true);
        let old = bus.read(address);
        bus.write(address, old); // The ALU needs a cycle, and the bus is already set to write.
        let new = change(self, old);
        bus.write(address, new);
        new
    }

    /// SHA, SHX, SHY and TAS: the value and the address's high byte share a bus and mask each other.
    #[inline(always)]
    pub(super) fn store_masked(&mut self, bus: &mut impl CpuBus, mode: Mode, value: u8) {
        let (base, index) = self.base_and_index(bus, mode);
        let mut address = base.wrapping_add(index.into());
        let before = bus.cycle();
        bus.dummy_read(base & 0xFF00 | address & 0xFF);
        // A DMA in this cycle lets the high byte fade from the shared bus.
        let halted = bus.cycle() - before > 1;
        let high = ((base >> 8) as u8).wrapping_add(1);
        if (base ^ address) > 0xFF {
            address &= u16::from(value) << 8 | 0xFF;
        }
        bus.write(address, if halted { value } else { value & high });
    }
}
