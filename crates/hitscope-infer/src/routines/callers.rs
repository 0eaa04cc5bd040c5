//! Who has called the code that is running, as the stack shows it.

use hitscope_core::{Console, Mnemonic};
use hitscope_profile::{Formula, Function, Operator};

/// How many bytes of the stack are searched for return addresses.
const STACK_REACH: u8 = 12;

/// A return address, and how many bytes down the stack it lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Caller {
    pub address: u16,
    pub depth: u8,
}

impl Caller {
    /// The condition that a call comes from here.
    pub fn condition(self) -> Formula {
        let on_stack = Formula::Number(self.depth.into()).passed_to(Function::Caller);
        on_stack.with(Operator::Equals, i32::from(self.address))
    }
}

/// The innermost two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Callers(pub [Caller; 2]);

fn word_on_stack(console: &Console, depth: u8) -> u16 {
    let at = 0x101 + u16::from(console.registers().s) + u16::from(depth);
    u16::from_le_bytes([console.peek(at), console.peek(at + 1)])
}

impl Callers {
    pub fn of(console: &Console) -> Self {
        let mut callers = Self::default();
        let mut depth = 0;
        for caller in &mut callers.0 {
            let is_return = |depth: &u8| {
                let address = word_on_stack(console, *depth);
                address >= 0x6000 && console.instruction_at(address - 2).mnemonic == Mnemonic::Jsr
            };
            let Some(found) = (depth..STACK_REACH).find(is_return) else {
                break;
            };
            *caller = Caller {
                address: word_on_stack(console, found),
                depth: found,
            };
            depth = found + 2;
        }
        callers
    }

    /// The condition that a call comes from the innermost `count` of these. There is none for a count of 0.
    pub fn condition(self, count: usize) -> Option<Formula> {
        let conditions = self.0.into_iter().take(count).map(Caller::condition);
        conditions.reduce(|inner, outer| inner.with(Operator::And, outer))
    }
}
