//! What each instruction does.

use seq_macro::seq;

use super::decode::{MNEMONICS, MODES};
use super::{Cpu, CpuBus, Mnemonic, Mode, Status};

impl Cpu {
    /// One arm per opcode, so that each is compiled with its mnemonic and mode known.
    #[inline(always)]
    pub fn step(&mut self, bus: &mut impl CpuBus) {
        seq!(OPCODE in 0..=255 {
            match self.operand(bus) {
                #(OPCODE => self.execute::<OPCODE>(bus),)*
            }
        });
    }

    #[inline(always)]
    fn execute<const OPCODE: usize>(&mut self, bus: &mut impl CpuBus) {
        use Mnemonic::*;
        let mode = const { MODES[OPCODE] };
        match const { MNEMONICS[OPCODE] } {
            Sta => self.store(bus, mode, self.a),
            Stx => self.store(bus, mode, self.x),
            Sty => self.store(bus, mode, self.y),
            Sax => self.store(bus, mode, self.a & self.x),
            Sha => self.store_masked(bus, mode, self.a & self.x),
            Shx => self.store_masked(bus, mode, self.x),
            Shy => self.store_masked(bus, mode, self.y),
            Tas => {
                self.s = self.a & self.x;
                self.store_masked(bus, mode, self.s);
            }
            Asl => _ = self.modify(bus, mode, Self::shift_left),
            Lsr => _ = self.modify(bus, mode, Self::shift_right),
            Rol => _ = self.modify(bus, mode, Self::rotate_left),
            Ror => _ = self.modify(bus, mode, Self::rotate_right),
            Inc => _ = self.modify(bus, mode, Self::increment),
            Dec => _ = self.modify(bus, mode, Self::decrement),
            Slo => self.modify_then(bus, mode, Self::shift_left, Ora),
            Sre => self.modify_then(bus, mode, Self::shift_right, Eor),
            Rla => self.modify_then(bus, mode, Self::rotate_left, And),
            Rra => self.modify_then(bus, mode, Self::rotate_right, Adc),
            Isc => self.modify_then(bus, mode, Self::increment, Sbc),
            Dcp => self.modify_then(bus, mode, Self::decrement, Cmp),
            Bpl => return self.branch(bus, self.negative & 0x80 == 0),
            Bmi => return self.branch(bus, self.negative & 0x80 != 0),
            Bvc => return self.branch(bus, !self.overflow),
            Bvs => return self.branch(bus, self.overflow),
            Bcc => return self.branch(bus, !self.carry),
            Bcs => return self.branch(bus, self.carry),
            Bne => return self.branch(bus, self.zero != 0),
            Beq => return self.branch(bus, self.zero == 0),
            Jmp => return self.jump(bus, mode),
            Jsr => {
                let low = self.operand(bus);
                self.touch_stack(bus);
                self.push_pc(bus);
                self.pc = u16::from_le_bytes([low, bus.fetch(self.pc)]);
            }
            Rts => {
                self.begin_pull(bus);
                self.pull_pc(bus);
                self.operand(bus);
            }
            Rti => {
                self.begin_pull(bus);
                let status = self.pull(bus);
                self.set_status(status);
                self.pull_pc(bus);
            }
            Brk => {
                self.operand(bus);
                return self.enter_handler(bus, Status::BREAK);
            }
            Pha => {
                bus.fetch(self.pc);
                self.push(bus, self.a);
            }
            Php => {
                bus.fetch(self.pc);
                self.push(bus, (self.status() | Status::BREAK).bits());
            }
            Pla => {
                self.begin_pull(bus);
                let value = self.pull(bus);
                self.set_a(value);
            }
            // These three change I after the poll, so the change shows one instruction late.
            Plp => {
                self.begin_pull(bus);
                let status = self.pull(bus);
                self.interrupted = self.poll(bus);
                return self.set_status(status);
            }
            mnemonic @ (Cli | Sei) => {
                bus.fetch(self.pc);
                self.interrupted = self.poll(bus);
                self.irq_disabled = mnemonic == Sei;
                return;
            }
            // A jammed CPU polls nothing and goes nowhere until reset.
            Jam => {
                self.pc = self.pc.wrapping_sub(1);
                return bus.looped(self);
            }
            _ => {
                let value = self.load(bus, mode);
                self.apply(const { MNEMONICS[OPCODE] }, value);
            }
        }
        self.interrupted = self.poll(bus);
    }

    /// The instructions that read one byte and change only registers.
    #[inline(always)]
    pub(super) fn apply(&mut self, mnemonic: Mnemonic, value: u8) {
        use Mnemonic::*;
        match mnemonic {
            Lda => self.set_a(value),
            Ldx => self.x = self.flagged(value),
            Ldy => self.y = self.flagged(value),
            Ora => self.set_a(self.a | value),
            And => self.set_a(self.a & value),
            Eor => self.set_a(self.a ^ value),
            Adc => self.add(value),
            Sbc => self.add(!value),
            Cmp => _ = self.compare(self.a, value),
            Cpx => _ = self.compare(self.x, value),
            Cpy => _ = self.compare(self.y, value),
            Bit => (self.zero, self.negative, self.overflow) = (self.a & value, value, value & 0x40 != 0),
            Tax => self.x = self.flagged(self.a),
            Tay => self.y = self.flagged(self.a),
            Txa => self.set_a(self.x),
            Tya => self.set_a(self.y),
            Tsx => self.x = self.flagged(self.s),
            Txs => self.s = self.x,
            Inx => self.x = self.increment(self.x),
            Iny => self.y = self.increment(self.y),
            Dex => self.x = self.decrement(self.x),
            Dey => self.y = self.decrement(self.y),
            Clc | Sec => self.carry = mnemonic == Sec,
            Cld | Sed => self.decimal = mnemonic == Sed,
            Clv => self.overflow = false,
            Lax => (self.a, self.x) = (self.flagged(value), value),
            Las => {
                self.s &= value;
                (self.a, self.x) = (self.flagged(self.s), self.s);
            }
            Anc => {
                self.set_a(self.a & value);
                self.carry = self.a & 0x80 != 0;
            }
            Alr => self.a = self.shift_right(self.a & value),
            Arr => {
                self.a = self.rotate_right(self.a & value);
                self.carry = self.a & 0x40 != 0;
                self.overflow = self.carry != (self.a & 0x20 != 0);
            }
            Ane => self.set_a((self.a | 0xEE) & self.x & value),
            Axs => self.x = self.compare(self.a & self.x, value),
            _ => {}
        }
    }

    #[inline(always)]
    fn modify_then(
        &mut self,
        bus: &mut impl CpuBus,
        mode: Mode,
        change: impl FnOnce(&mut Self, u8) -> u8,
        then: Mnemonic,
    ) {
        let value = self.modify(bus, mode, change);
        self.apply(then, value);
    }

    #[inline(always)]
    fn begin_pull(&mut self, bus: &mut impl CpuBus) {
        bus.fetch(self.pc);
        self.touch_stack(bus);
    }

    #[inline(always)]
    fn pull_pc(&mut self, bus: &mut impl CpuBus) {
        self.pc = u16::from_le_bytes([self.pull(bus), self.pull(bus)]);
        bus.returned(self.s);
    }

    /// A branch polls before its second cycle and, if it crosses a page, before its fourth; never before its third.
    #[inline(always)]
    fn branch(&mut self, bus: &mut impl CpuBus, taken: bool) {
        let offset = self.operand(bus) as i8;
        self.interrupted = self.poll(bus);
        if !taken {
            return;
        }
        bus.fetch(self.pc);
        let target = self.pc.wrapping_add(offset as u16);
        if (target ^ self.pc) > 0xFF {
            bus.fetch(self.pc & 0xFF00 | target & 0xFF);
            self.interrupted |= self.poll(bus);
        }
        self.pc = target;
        if offset < 0 {
            bus.looped(self);
        }
    }

    #[inline(always)]
    fn jump(&mut self, bus: &mut impl CpuBus, mode: Mode) {
        let mut target = self.operand_word(bus);
        if mode == Mode::Indirect {
            // The pointer's second byte comes from the same page: there is no carry.
            target = u16::from_le_bytes([
                bus.read(target),
                bus.read(target & 0xFF00 | target.wrapping_add(1) & 0xFF),
            ]);
        }
        self.interrupted = self.poll(bus);
        if target < std::mem::replace(&mut self.pc, target) {
            bus.looped(self);
        }
    }
}
