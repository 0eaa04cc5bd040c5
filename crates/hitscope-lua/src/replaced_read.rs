//! A read hook runs after its instruction. If it replaces the byte, the instruction's result is worked out again.

use hitscope_core::{Mnemonic, Registers, Status};

fn set_zero_and_negative(cpu: &mut Registers, value: u8) {
    cpu.p.set(Status::ZERO, value == 0);
    cpu.p.set(Status::NEGATIVE, value >= 0x80);
}

fn add(cpu: &mut Registers, operand: u8) {
    let sum = u16::from(cpu.a) + u16::from(operand) + u16::from(cpu.p.contains(Status::CARRY));
    let result = sum as u8;
    cpu.p.set(Status::CARRY, sum > 0xFF);
    cpu.p
        .set(Status::OVERFLOW, (cpu.a ^ result) & (operand ^ result) & 0x80 != 0);
    load_a(cpu, result);
}

fn load_a(cpu: &mut Registers, value: u8) {
    cpu.a = value;
    set_zero_and_negative(cpu, value);
}

fn compare(cpu: &mut Registers, register: u8, operand: u8) {
    cpu.p.set(Status::CARRY, register >= operand);
    set_zero_and_negative(cpu, register.wrapping_sub(operand));
}

/// What an instruction would have done with another byte.
pub(crate) struct Redone {
    pub registers: Registers,
    /// For an instruction that writes its result back.
    pub written: Option<u8>,
}

/// `before` has the registers from before the instruction, but the program counter and stack pointer from after it.
/// `None` for an instruction that has no operand to replace.
pub(crate) fn redo(mnemonic: Mnemonic, before: Registers, byte: u8) -> Option<Redone> {
    let mut cpu = before;
    let carry = u8::from(cpu.p.contains(Status::CARRY));
    let mut written = None;
    match mnemonic {
        Mnemonic::Lda | Mnemonic::Pla => load_a(&mut cpu, byte),
        Mnemonic::Ldx => {
            cpu.x = byte;
            set_zero_and_negative(&mut cpu, byte);
        }
        Mnemonic::Ldy => {
            cpu.y = byte;
            set_zero_and_negative(&mut cpu, byte);
        }
        Mnemonic::And => load_a(&mut cpu, before.a & byte),
        Mnemonic::Ora => load_a(&mut cpu, before.a | byte),
        Mnemonic::Eor => load_a(&mut cpu, before.a ^ byte),
        Mnemonic::Adc => add(&mut cpu, byte),
        Mnemonic::Sbc => add(&mut cpu, !byte),
        Mnemonic::Cmp => compare(&mut cpu, before.a, byte),
        Mnemonic::Cpx => compare(&mut cpu, before.x, byte),
        Mnemonic::Cpy => compare(&mut cpu, before.y, byte),
        Mnemonic::Bit => {
            cpu.p.set(Status::ZERO, cpu.a & byte == 0);
            cpu.p.set(Status::NEGATIVE, byte & 0x80 != 0);
            cpu.p.set(Status::OVERFLOW, byte & 0x40 != 0);
        }
        Mnemonic::Inc => written = Some(byte.wrapping_add(1)),
        Mnemonic::Dec => written = Some(byte.wrapping_sub(1)),
        Mnemonic::Asl | Mnemonic::Rol => {
            written = Some(byte << 1 | if mnemonic == Mnemonic::Rol { carry } else { 0 });
            cpu.p.set(Status::CARRY, byte & 0x80 != 0);
        }
        Mnemonic::Lsr | Mnemonic::Ror => {
            written = Some(byte >> 1 | if mnemonic == Mnemonic::Ror { carry << 7 } else { 0 });
            cpu.p.set(Status::CARRY, byte & 1 != 0);
        }
        _ => return None,
    }
    if let Some(result) = written {
        set_zero_and_negative(&mut cpu, result);
    }
    Some(Redone {
        registers: cpu,
        written,
    })
}
