//! The 2A03's 6502. Every cycle is one bus access, dummy ones included.

mod addressing;
mod alu;
mod decode;
mod execute;
mod whole;

pub use decode::{Instruction, Mnemonic, Mode};
pub(crate) use whole::{MOST_CYCLES, PlainBus};

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

const NMI_VECTOR: u16 = 0xFFFA;
const RESET_VECTOR: u16 = 0xFFFC;
const IRQ_VECTOR: u16 = 0xFFFE;

bitflags! {
    /// The processor status register.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Status: u8 {
        const CARRY = 0x01;
        const ZERO = 0x02;
        const INTERRUPT = 0x04;
        const DECIMAL = 0x08;
        const BREAK = 0x10;
        const UNUSED = 0x20;
        const OVERFLOW = 0x40;
        const NEGATIVE = 0x80;
    }
}

bitflags! {
    /// The interrupt inputs as they stood when the previous cycle ended.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub(crate) struct Lines: u8 {
        const NMI = 1;
        const IRQ = 2;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    pub pc: u16,
    pub a: u8,
    pub x: u8,
    pub y: u8,
    pub s: u8,
    pub p: Status,
}

/// All that the CPU knows of the machine.
pub(crate) trait CpuBus {
    /// A read at the program counter, which is nearly always in ROM.
    fn fetch(&mut self, address: u16) -> u8;
    fn read(&mut self, address: u16) -> u8;
    /// A read whose value the CPU ignores.
    fn dummy_read(&mut self, address: u16);
    fn write(&mut self, address: u16, value: u8);
    fn lines(&self) -> Lines;
    fn acknowledge_nmi(&mut self);
    fn cycle(&self) -> u64;
    /// The CPU has jumped backwards, so it may be in a wait loop.
    fn looped(&mut self, cpu: &Cpu);
    /// An RTS or RTI has left the stack pointer at `s`.
    fn returned(&mut self, s: u8);
    fn entered(&mut self, interrupt: Lines);
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cpu {
    pub pc: u16,
    pub a: u8,
    x: u8,
    y: u8,
    s: u8,
    /// Z is set when this is zero, N when `negative` has bit 7: results are stored, not tested.
    zero: u8,
    negative: u8,
    pub carry: bool,
    overflow: bool,
    decimal: bool,
    irq_disabled: bool,
    /// The last instruction's poll found an interrupt, which comes before the next one.
    pub interrupted: bool,
}

impl Cpu {
    pub fn registers(&self) -> Registers {
        Registers {
            pc: self.pc,
            a: self.a,
            x: self.x,
            y: self.y,
            s: self.s,
            p: self.status(),
        }
    }

    pub fn set_registers(&mut self, registers: Registers) {
        Registers {
            pc: self.pc,
            a: self.a,
            x: self.x,
            y: self.y,
            s: self.s,
            ..
        } = registers;
        self.set_status(registers.p.bits());
    }

    /// Every register in one word, to compare two moments.
    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        let [low, high] = self.pc.to_le_bytes();
        u64::from_le_bytes([low, high, self.a, self.x, self.y, self.s, self.status().bits(), 1])
    }

    #[inline(always)]
    fn status(&self) -> Status {
        Status::from_bits_retain(
            u8::from(self.carry)
                | u8::from(self.zero == 0) << 1
                | u8::from(self.irq_disabled) << 2
                | u8::from(self.decimal) << 3
                | Status::UNUSED.bits()
                | u8::from(self.overflow) << 6
                | self.negative & 0x80,
        )
    }

    #[inline(always)]
    fn set_status(&mut self, value: u8) {
        let status = Status::from_bits_retain(value);
        self.carry = status.contains(Status::CARRY);
        self.zero = u8::from(!status.contains(Status::ZERO));
        self.irq_disabled = status.contains(Status::INTERRUPT);
        self.decimal = status.contains(Status::DECIMAL);
        self.overflow = status.contains(Status::OVERFLOW);
        self.negative = value;
    }

    pub fn power_on(bus: &mut impl CpuBus) -> Self {
        let mut cpu = Self {
            zero: 1,
            ..Self::default()
        };
        cpu.reset(bus);
        cpu
    }

    /// Reset is an interrupt whose three pushes are turned into reads.
    pub fn reset(&mut self, bus: &mut impl CpuBus) {
        bus.dummy_read(self.pc);
        bus.dummy_read(self.pc);
        for _ in 0..3 {
            self.touch_stack(bus);
            self.s = self.s.wrapping_sub(1);
        }
        (self.irq_disabled, self.interrupted) = (true, false);
        self.jump_through(bus, RESET_VECTOR);
    }

    #[inline(always)]
    fn poll(&self, bus: &impl CpuBus) -> bool {
        self.would_take(bus.lines())
    }

    #[inline(always)]
    pub fn would_take(&self, lines: Lines) -> bool {
        !lines.is_empty() && (lines.contains(Lines::NMI) || !self.irq_disabled)
    }

    #[inline(always)]
    pub fn take_interrupt(&mut self, bus: &mut impl CpuBus) {
        bus.dummy_read(self.pc);
        bus.dummy_read(self.pc);
        self.enter_handler(bus, Status::empty());
    }

    /// The vector is chosen late, so an NMI takes over a BRK or IRQ that has begun.
    #[inline(always)]
    fn enter_handler(&mut self, bus: &mut impl CpuBus, pushed: Status) {
        self.push_pc(bus);
        self.push(bus, (self.status() | pushed).bits());
        let nmi = bus.lines().contains(Lines::NMI);
        if nmi {
            bus.acknowledge_nmi();
        }
        (self.irq_disabled, self.interrupted) = (true, false);
        self.jump_through(bus, if nmi { NMI_VECTOR } else { IRQ_VECTOR });
        bus.entered(if nmi { Lines::NMI } else { Lines::IRQ });
    }

    #[inline(always)]
    fn jump_through(&mut self, bus: &mut impl CpuBus, vector: u16) {
        self.pc = u16::from_le_bytes([bus.read(vector), bus.read(vector + 1)]);
    }

    #[inline(always)]
    fn push(&mut self, bus: &mut impl CpuBus, value: u8) {
        bus.write(0x100 | u16::from(self.s), value);
        self.s = self.s.wrapping_sub(1);
    }

    #[inline(always)]
    fn push_pc(&mut self, bus: &mut impl CpuBus) {
        self.push(bus, (self.pc >> 8) as u8);
        self.push(bus, self.pc as u8);
    }

    #[inline(always)]
    fn touch_stack(&self, bus: &mut impl CpuBus) {
        bus.dummy_read(0x100 | u16::from(self.s));
    }

    #[inline(always)]
    fn pull(&mut self, bus: &mut impl CpuBus) -> u8 {
        self.s = self.s.wrapping_add(1);
        bus.read(0x100 | u16::from(self.s))
    }
}
