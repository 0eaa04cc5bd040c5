//! Whole instructions at once, for when no chip can tell their cycles apart. An instruction that would touch anything
//! but plain memory returns `None` with the registers unchanged, and is then run cycle by cycle.

use seq_macro::seq;

use super::decode::{MNEMONICS, MODES};
use super::{Cpu, Mnemonic, Mode, Status};

/// The longest instruction that is run here.
pub(crate) const MOST_CYCLES: u64 = 7;

/// Memory that answers without side effects. `None` means that the access needs the real bus.
pub(crate) trait PlainBus {
    /// A read that hooks do not see.
    fn peek(&self, address: u16) -> Option<u8>;
    fn read(&self, address: u16) -> Option<u8>;
    fn write(&mut self, address: u16, value: u8) -> Option<()>;
    /// An instruction has ended, and left `last_byte` on the data bus.
    fn finish(&mut self, cycles: u64, last_byte: u8);
    fn irq_is_raised(&self) -> bool;
    /// Whether a return that leaves the stack pointer at `s` is watched.
    fn watches_return(&self, s: u8) -> bool;
    fn looped(&mut self, cpu: &Cpu);
}

/// Where an instruction's operand is.
struct Place {
    address: u16,
    /// The instruction's bytes.
    length: u16,
    /// The cycles that pass before the operand is accessed.
    cycles: u64,
}

fn stack(s: u8) -> u16 {
    0x100 | u16::from(s)
}

impl Cpu {
    /// `code` has the opcode in its low byte, and above it the bytes that follow.
    #[inline(always)]
    pub fn step_whole(&mut self, bus: &mut impl PlainBus, code: u32) -> Option<()> {
        let operand = (code >> 8) as u16;
        seq!(OPCODE in 0..=255 {
            match code as u8 {
                #(OPCODE => self.execute_whole::<OPCODE>(bus, operand),)*
            }
        })
    }

    #[inline(always)]
    fn execute_whole<const OPCODE: usize>(&mut self, bus: &mut impl PlainBus, operand: u16) -> Option<()> {
        use Mnemonic::*;
        let mode = const { MODES[OPCODE] };
        match const { MNEMONICS[OPCODE] } {
            Sta => self.store_whole(bus, mode, operand, self.a),
            Stx => self.store_whole(bus, mode, operand, self.x),
            Sty => self.store_whole(bus, mode, operand, self.y),
            Asl => self.modify_whole(bus, mode, operand, Self::shift_left),
            Lsr => self.modify_whole(bus, mode, operand, Self::shift_right),
            Rol => self.modify_whole(bus, mode, operand, Self::rotate_left),
            Ror => self.modify_whole(bus, mode, operand, Self::rotate_right),
            Inc => self.modify_whole(bus, mode, operand, Self::increment),
            Dec => self.modify_whole(bus, mode, operand, Self::decrement),
            Bpl => self.branch_whole(bus, operand, self.negative & 0x80 == 0),
            Bmi => self.branch_whole(bus, operand, self.negative & 0x80 != 0),
            Bvc => self.branch_whole(bus, operand, !self.overflow),
            Bvs => self.branch_whole(bus, operand, self.overflow),
            Bcc => self.branch_whole(bus, operand, !self.carry),
            Bcs => self.branch_whole(bus, operand, self.carry),
            Bne => self.branch_whole(bus, operand, self.zero != 0),
            Beq => self.branch_whole(bus, operand, self.zero == 0),
            Jmp => self.jump_whole(bus, mode, operand),
            Jsr => self.call_whole(bus, operand),
            Rts => self.return_whole(bus),
            Pha => self.push_whole(bus, self.a),
            Php => self.push_whole(bus, (self.status() | Status::BREAK).bits()),
            Pla => {
                let value = self.pull_whole(bus)?;
                self.set_a(value);
                Some(())
            }
            Plp if !bus.irq_is_raised() => {
                let status = self.pull_whole(bus)?;
                self.set_status(status);
                Some(())
            }
            Plp | Cli | Sei | Rti | Brk | Jam => None,
            Sax | Sha | Shx | Shy | Tas | Slo | Sre | Rla | Rra | Isc | Dcp => None,
            _ => {
                let value = self.load_whole(bus, mode, operand)?;
                self.apply(const { MNEMONICS[OPCODE] }, value);
                Some(())
            }
        }
    }

    #[inline(always)]
    fn go_on(&mut self, bus: &mut impl PlainBus, length: u16, cycles: u64, last_byte: u8) {
        self.pc = self.pc.wrapping_add(length);
        bus.finish(cycles, last_byte);
    }

    #[inline(always)]
    fn place(&self, bus: &impl PlainBus, mode: Mode, operand: u16, writes: bool) -> Option<Place> {
        let place = |address, length, cycles| Place {
            address,
            length,
            cycles,
        };
        let byte = operand as u8;
        match mode {
            Mode::ZeroPage => Some(place(byte.into(), 2, 2)),
            Mode::ZeroPageX => Some(place(byte.wrapping_add(self.x).into(), 2, 3)),
            Mode::ZeroPageY => Some(place(byte.wrapping_add(self.y).into(), 2, 3)),
            Mode::IndirectX => Some(place(pointer(bus, byte.wrapping_add(self.x))?, 2, 5)),
            Mode::IndirectY => indexed(bus, place(pointer(bus, byte)?, 2, 4), self.y, writes),
            Mode::AbsoluteX => indexed(bus, place(operand, 3, 3), self.x, writes),
            Mode::AbsoluteY => indexed(bus, place(operand, 3, 3), self.y, writes),
            _ => Some(place(operand, 3, 3)),
        }
    }

    #[inline(always)]
    fn load_whole(&mut self, bus: &mut impl PlainBus, mode: Mode, operand: u16) -> Option<u8> {
        if matches!(mode, Mode::Implied | Mode::Immediate) {
            let length = if mode == Mode::Implied { 1 } else { 2 };
            self.go_on(bus, length, 2, operand as u8);
            return Some(operand as u8);
        }
        let place = self.place(bus, mode, operand, false)?;
        let value = bus.read(place.address)?;
        self.go_on(bus, place.length, place.cycles + 1, value);
        Some(value)
    }

    #[inline(always)]
    fn store_whole(&mut self, bus: &mut impl PlainBus, mode: Mode, operand: u16, value: u8) -> Option<()> {
        let place = self.place(bus, mode, operand, true)?;
        bus.write(place.address, value)?;
        self.go_on(bus, place.length, place.cycles + 1, value);
        Some(())
    }

    #[inline(always)]
    fn modify_whole(
        &mut self,
        bus: &mut impl PlainBus,
        mode: Mode,
        operand: u16,
        change: impl FnOnce(&mut Self, u8) -> u8,
    ) -> Option<()> {
        if mode == Mode::Accumulator {
            self.a = change(self, self.a);
            self.go_on(bus, 1, 2, operand as u8);
            return Some(());
        }
        let place = self.place(bus, mode, operand, true)?;
        let mut changed = *self;
        let value = change(&mut changed, bus.read(place.address)?);
        bus.write(place.address, value)?;
        *self = changed;
        self.go_on(bus, place.length, place.cycles + 3, value);
        Some(())
    }

    #[inline(always)]
    fn branch_whole(&mut self, bus: &mut impl PlainBus, operand: u16, taken: bool) -> Option<()> {
        let [offset, next_opcode] = operand.to_le_bytes();
        if !taken {
            self.go_on(bus, 2, 2, offset);
            return Some(());
        }
        let next = self.pc.wrapping_add(2);
        let target = next.wrapping_add(offset as i8 as u16);
        if (target ^ next) > 0xFF {
            let uncorrected = bus.peek(next & 0xFF00 | target & 0xFF)?;
            bus.finish(4, uncorrected);
        } else {
            bus.finish(3, next_opcode);
        }
        self.pc = target;
        if (offset as i8) < 0 {
            bus.looped(self);
        }
        Some(())
    }

    #[inline(always)]
    fn jump_whole(&mut self, bus: &mut impl PlainBus, mode: Mode, operand: u16) -> Option<()> {
        let mut target = operand;
        let mut cycles = 3;
        if mode == Mode::Indirect {
            let low = bus.read(operand)?;
            let high = bus.read(operand & 0xFF00 | operand.wrapping_add(1) & 0xFF)?;
            target = u16::from_le_bytes([low, high]);
            cycles = 5;
        }
        bus.finish(cycles, (target >> 8) as u8);
        let goes_back = target <= self.pc;
        self.pc = target;
        if goes_back {
            bus.looped(self);
        }
        Some(())
    }

    #[inline(always)]
    fn call_whole(&mut self, bus: &mut impl PlainBus, target: u16) -> Option<()> {
        let [low, high] = self.pc.wrapping_add(2).to_le_bytes();
        bus.write(stack(self.s), high)?;
        bus.write(stack(self.s.wrapping_sub(1)), low)?;
        self.s = self.s.wrapping_sub(2);
        self.pc = target;
        bus.finish(6, (target >> 8) as u8);
        Some(())
    }

    #[inline(always)]
    fn return_whole(&mut self, bus: &mut impl PlainBus) -> Option<()> {
        let s = self.s.wrapping_add(2);
        if bus.watches_return(s) {
            return None;
        }
        let low = bus.read(stack(s.wrapping_sub(1)))?;
        let high = bus.read(stack(s))?;
        let pushed = u16::from_le_bytes([low, high]);
        let last_byte = bus.peek(pushed)?;
        self.s = s;
        self.pc = pushed;
        self.go_on(bus, 1, 6, last_byte);
        Some(())
    }

    #[inline(always)]
    fn push_whole(&mut self, bus: &mut impl PlainBus, value: u8) -> Option<()> {
        bus.write(stack(self.s), value)?;
        self.s = self.s.wrapping_sub(1);
        self.go_on(bus, 1, 3, value);
        Some(())
    }

    #[inline(always)]
    fn pull_whole(&mut self, bus: &mut impl PlainBus) -> Option<u8> {
        let value = bus.read(stack(self.s.wrapping_add(1)))?;
        self.s = self.s.wrapping_add(1);
        self.go_on(bus, 1, 4, value);
        Some(value)
    }
}

#[inline(always)]
fn pointer(bus: &impl PlainBus, at: u8) -> Option<u16> {
    let low = bus.read(at.into())?;
    let high = bus.read(at.wrapping_add(1).into())?;
    Some(u16::from_le_bytes([low, high]))
}

#[inline(always)]
fn indexed(bus: &impl PlainBus, base: Place, index: u8, writes: bool) -> Option<Place> {
    let address = base.address.wrapping_add(index.into());
    let crosses = (base.address ^ address) > 0xFF;
    if crosses {
        // The dummy read of the uncorrected address must be harmless too.
        bus.peek(base.address & 0xFF00 | address & 0xFF)?;
    }
    Some(Place {
        address,
        length: base.length,
        cycles: base.cycles + u64::from(writes || crosses),
    })
}
