//! Arithmetic and the flags that it sets. The 2A03 has no decimal mode.

use super::Cpu;

impl Cpu {
    #[inline(always)]
    pub(super) fn flagged(&mut self, value: u8) -> u8 {
        (self.zero, self.negative) = (value, value);
        value
    }

    #[inline(always)]
    pub(super) fn set_a(&mut self, value: u8) {
        self.a = self.flagged(value);
    }

    #[inline(always)]
    pub(super) fn add(&mut self, value: u8) {
        let sum = u16::from(self.a) + u16::from(value) + u16::from(self.carry);
        self.carry = sum > 0xFF;
        self.overflow = (self.a ^ sum as u8) & (value ^ sum as u8) & 0x80 != 0;
        self.set_a(sum as u8);
    }

    #[inline(always)]
    pub(super) fn compare(&mut self, register: u8, value: u8) -> u8 {
        self.carry = register >= value;
        self.flagged(register.wrapping_sub(value))
    }

    #[inline(always)]
    pub(super) fn shift_left(&mut self, value: u8) -> u8 {
        self.carry = value & 0x80 != 0;
        self.flagged(value << 1)
    }

    #[inline(always)]
    pub(super) fn shift_right(&mut self, value: u8) -> u8 {
        self.carry = value & 1 != 0;
        self.flagged(value >> 1)
    }

    #[inline(always)]
    pub(super) fn rotate_left(&mut self, value: u8) -> u8 {
        let carry = std::mem::replace(&mut self.carry, value & 0x80 != 0);
        self.flagged(value << 1 | u8::from(carry))
    }

    #[inline(always)]
    pub(super) fn rotate_right(&mut self, value: u8) -> u8 {
        let carry = std::mem::replace(&mut self.carry, value & 1 != 0);
        self.flagged(value >> 1 | u8::from(carry) << 7)
    }

    #[inline(always)]
    pub(super) fn increment(&mut self, value: u8) -> u8 {
        self.flagged(value.wrapping_add(1))
    }

    #[inline(always)]
    pub(super) fn decrement(&mut self, value: u8) -> u8 {
        self.flagged(value.wrapping_sub(1))
    }
}
