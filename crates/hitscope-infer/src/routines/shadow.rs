//! The shadow interpreter. Beside each register and RAM byte it keeps a shadow, which says where the value came from.
//! The survey's `Taint` and the measurement's `Tracer` are two kinds of shadow.

use hitscope_core::Console;

use crate::routines::machine::{A, Flow, Step};

pub trait Shadows {
    /// The default is that of a plain number.
    type Shadow: Clone + Default;

    fn register(&mut self, register: usize) -> Self::Shadow;
    fn set_register(&mut self, register: usize, shadow: Self::Shadow);
    fn load(&mut self, step: &Step, console: &Console) -> Self::Shadow;
    /// Returns the shadow as it was stored.
    fn store(&mut self, address: u16, shadow: Self::Shadow) -> Self::Shadow;

    /// The same for an address with an index.
    fn store_in_table(&mut self, address: u16, shadow: Self::Shadow) -> Self::Shadow {
        self.store(address, shadow)
    }
    fn sum(first: Self::Shadow, second: &Self::Shadow, sign: i8) -> Self::Shadow;
    fn doubled(shadow: Self::Shadow) -> Self::Shadow;
    /// `value` is the byte before the operation.
    fn halved(&mut self, shadow: Self::Shadow, value: u8) -> Self::Shadow;
    fn masked(&mut self, shadow: Self::Shadow, value: u8, mask: u8) -> Self::Shadow;

    /// The carry now comes from the sum or the difference of these two. If it went into them too, they are high bytes.
    fn carry_from(&mut self, _operands: [&Self::Shadow; 2], _takes_carry: bool) {}
    /// The carry no longer comes from a sum.
    fn forget_carry(&mut self) {}
}

/// A register with a byte of memory added or subtracted, whether the result is kept or only sets the flags.
pub struct Combination<Shadow> {
    pub shadow: Shadow,
    pub value: u8,
}

/// Follows the instruction that is about to run.
#[inline]
pub fn follow<S: Shadows>(shadows: &mut S, step: &Step, console: &Console) -> Option<Combination<S::Shadow>> {
    match step.flow {
        Flow::Load(register) => load(shadows, register, step, console),
        Flow::Pull => load(shadows, A, step, console),
        Flow::Store(register) => store(shadows, register, step),
        Flow::Push => store(shadows, A, step),
        Flow::Copy { from, to } => {
            let shadow = shadows.register(from);
            shadows.set_register(to, shadow);
        }
        Flow::Add(sign) => return combine(shadows, A, sign, step, console),
        Flow::Compare(register) => return combine(shadows, register, -1, step, console),
        Flow::And | Flow::Or | Flow::Xor => join_bits(shadows, step, console),
        Flow::ShiftLeft | Flow::ShiftRight => shift(shadows, step, console),
        Flow::SetCarry => shadows.forget_carry(),
        // INC and DEC add a plain number, which leaves a shadow as it is.
        Flow::Other => {}
    }
    None
}

#[inline]
fn load<S: Shadows>(shadows: &mut S, register: usize, step: &Step, console: &Console) {
    let shadow = shadows.load(step, console);
    shadows.set_register(register, shadow);
}

#[inline]
fn store<S: Shadows>(shadows: &mut S, register: usize, step: &Step) {
    let shadow = shadows.register(register);
    if let Some(address) = step.address {
        let stored = match step.index {
            Some(_) => shadows.store_in_table(address, shadow),
            None => shadows.store(address, shadow),
        };
        shadows.set_register(register, stored);
    }
}

#[inline]
fn combine<S: Shadows>(
    shadows: &mut S,
    register: usize,
    sign: i8,
    step: &Step,
    console: &Console,
) -> Option<Combination<S::Shadow>> {
    let is_kept = matches!(step.flow, Flow::Add(_));
    let first = shadows.register(register);
    let second = shadows.load(step, console);
    shadows.carry_from([&first, &second], is_kept);
    let shadow = S::sum(first, &second, sign);
    if is_kept {
        shadows.set_register(register, shadow.clone());
    }
    step.address?;
    let change = (step.operand(console) as i8).wrapping_mul(sign);
    let value = step.register(register).wrapping_add_signed(change);
    Some(Combination { shadow, value })
}

#[inline]
fn join_bits<S: Shadows>(shadows: &mut S, step: &Step, console: &Console) {
    let first = shadows.register(A);
    let second = shadows.load(step, console);
    let operand = step.operand(console);
    let joined = match step.flow {
        Flow::And => shadows.masked(first, step.registers.a, operand),
        // Flipping every bit negates, but for one.
        Flow::Xor if operand == 0xFF && step.address.is_none() => S::sum(Default::default(), &first, -1),
        // Games join fields that share no bits, which is the same as adding them.
        _ => S::sum(first, &second, 1),
    };
    shadows.set_register(A, joined);
}

#[inline]
fn shift<S: Shadows>(shadows: &mut S, step: &Step, console: &Console) {
    let (shadow, value) = match step.address {
        Some(_) => (shadows.load(step, console), step.operand(console)),
        None => (shadows.register(A), step.registers.a),
    };
    let shifted = match step.flow {
        Flow::ShiftLeft => S::doubled(shadow),
        _ => shadows.halved(shadow, value),
    };
    match step.address {
        Some(address) => _ = shadows.store(address, shifted),
        None => shadows.set_register(A, shifted),
    }
    shadows.forget_carry();
}
