//! What the shadow interpreter needs to know of an instruction before it runs.

use hitscope_core::{Console, Instruction, Mnemonic, Mode, Registers, Stop};

/// A piece of code: its CPU address and, in ROM, its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub prg: Option<u32>,
    pub pc: u16,
}

impl Site {
    pub fn at(console: &Console, pc: u16) -> Self {
        Self {
            pc,
            prg: console.prg_offset(pc).map(|offset| offset.0),
        }
    }
}

pub const A: usize = 0;
pub const X: usize = 1;
pub const Y: usize = 2;

/// Console RAM and then cartridge RAM, as one row of cells.
pub const CELLS: usize = 0x2800;

pub fn cell_of(address: u16) -> Option<usize> {
    match address {
        0..0x2000 => Some(usize::from(address & 0x7FF)),
        0x6000..0x8000 => Some(usize::from(address - 0x5800)),
        _ => None,
    }
}

pub fn address_of(cell: usize) -> u16 {
    (if cell < 0x800 { cell } else { cell + 0x5800 }) as u16
}

/// What an instruction does with data.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Load(usize),
    Store(usize),
    Copy { from: usize, to: usize },
    Add(i8),
    Compare(usize),
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Push,
    Pull,
    SetCarry,
    Other,
}

pub struct Step {
    pub instruction: Instruction,
    pub registers: Registers,
    pub flow: Flow,
    /// The operand's address, or the stack's.
    pub address: Option<u16>,
    /// The index register, and the zero-page pointer, that went into it.
    pub index: Option<usize>,
    pub pointer: Option<u16>,
}

impl Step {
    #[inline]
    pub fn next(console: &Console) -> Self {
        use Mnemonic::*;
        let registers = console.registers();
        let instruction = console.instruction_at(registers.pc);
        let flow = match instruction.mnemonic {
            Lda | Lax => Flow::Load(A),
            Ldx => Flow::Load(X),
            Ldy => Flow::Load(Y),
            Sta => Flow::Store(A),
            Stx => Flow::Store(X),
            Sty => Flow::Store(Y),
            Tax => Flow::Copy { from: A, to: X },
            Tay => Flow::Copy { from: A, to: Y },
            Txa => Flow::Copy { from: X, to: A },
            Tya => Flow::Copy { from: Y, to: A },
            Adc => Flow::Add(1),
            Sbc => Flow::Add(-1),
            Cmp => Flow::Compare(A),
            Cpx => Flow::Compare(X),
            Cpy => Flow::Compare(Y),
            And => Flow::And,
            Ora => Flow::Or,
            Eor => Flow::Xor,
            Asl | Rol => Flow::ShiftLeft,
            Lsr | Ror => Flow::ShiftRight,
            Pha => Flow::Push,
            Pla => Flow::Pull,
            Clc | Sec | Plp => Flow::SetCarry,
            _ => Flow::Other,
        };
        let operand = instruction.operand;
        let x = u16::from(registers.x);
        let y = u16::from(registers.y);
        let word = |at: u16| u16::from_le_bytes([console.peek(at & 0xFF), console.peek((at + 1) & 0xFF)]);
        let (address, index, pointer) = match instruction.mode {
            _ if flow == Flow::Push => (Some(0x100 | u16::from(registers.s)), None, None),
            _ if flow == Flow::Pull => (Some(0x100 | u16::from(registers.s.wrapping_add(1))), None, None),
            Mode::ZeroPage | Mode::Absolute => (Some(operand), None, None),
            Mode::ZeroPageX => (Some((operand + x) & 0xFF), Some(X), None),
            Mode::ZeroPageY => (Some((operand + y) & 0xFF), Some(Y), None),
            Mode::AbsoluteX => (Some(operand.wrapping_add(x)), Some(X), None),
            Mode::AbsoluteY => (Some(operand.wrapping_add(y)), Some(Y), None),
            Mode::IndirectX => (Some(word(operand + x)), None, Some((operand + x) & 0xFF)),
            Mode::IndirectY => (Some(word(operand).wrapping_add(y)), Some(Y), Some(operand)),
            _ => (None, None, None),
        };
        Self {
            instruction,
            registers,
            flow,
            address,
            index,
            pointer,
        }
    }

    /// Runs one instruction, shown first to `before` unless an interrupt comes instead. Returns whether the frame ended.
    #[inline]
    pub fn run(console: &mut Console, before: impl FnOnce(&Console, &Self)) -> bool {
        if !console.interrupt_pending() {
            before(console, &Self::next(console));
        }
        console.step().contains(Stop::FRAME)
    }

    /// The page of sprites that this instruction sends to the PPU.
    pub fn uploaded_page(&self) -> Option<u8> {
        match (self.flow, self.address) {
            (Flow::Store(register), Some(0x4014)) => Some(self.register(register)),
            _ => None,
        }
    }

    pub fn register(&self, register: usize) -> u8 {
        [self.registers.a, self.registers.x, self.registers.y][register]
    }

    pub fn operand(&self, console: &Console) -> u8 {
        self.address
            .map_or(self.instruction.operand as u8, |address| console.peek(address))
    }
}

/// One for a JSR and minus one for an RTS.
pub fn depth_change(opcode: u8) -> i32 {
    i32::from(opcode == 0x20) - i32::from(opcode == 0x60)
}
