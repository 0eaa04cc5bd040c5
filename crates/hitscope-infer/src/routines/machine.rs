//! What the shadow interpreter needs to know of an instruction before it runs.

use std::ops::Range;

use hitscope_core::{Console, Instruction, Memory, Mnemonic, Mode, Registers, Stop};

pub use hitscope_profile::Site;

pub const A: usize = 0;
pub const X: usize = 1;
pub const Y: usize = 2;

/// Console RAM and then cartridge RAM, as one row of cells.
pub const CELLS: usize = 0x2800;

/// The cells that may hold anything. Most games never touch the cartridge RAM that their header gives them.
pub fn cells_in_use(console: &Console) -> Range<usize> {
    let cartridge_ram = console.chip(Memory::PrgRam);
    let is_blank = cartridge_ram
        .get(1..)
        .is_none_or(|rest| cartridge_ram.starts_with(rest));
    0..if is_blank {
        console.memory_size(Memory::Ram)
    } else {
        CELLS
    }
}

/// The value of every cell.
pub fn cell_values(console: &Console) -> Vec<u8> {
    let mut values = console.chip(Memory::Ram).to_vec();
    let of_cartridge = values.len()..cells_in_use(console).end;
    values.extend(of_cartridge.map(|cell| console.peek(address_of(cell))));
    values.resize(CELLS, 0);
    values
}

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
    #[inline(always)]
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
        let address = match flow {
            Flow::Push => Some(0x100 | u16::from(registers.s)),
            Flow::Pull => Some(0x100 | u16::from(registers.s.wrapping_add(1))),
            _ => console.operand_address(&instruction),
        };
        let (index, pointer) = match instruction.mode {
            Mode::ZeroPageX | Mode::AbsoluteX => (Some(X), None),
            Mode::ZeroPageY | Mode::AbsoluteY => (Some(Y), None),
            Mode::IndirectX => (None, Some((operand + u16::from(registers.x)) & 0xFF)),
            Mode::IndirectY => (Some(Y), Some(operand)),
            _ => (None, None),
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
        console.step_past_waits().contains(Stop::FRAME)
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
