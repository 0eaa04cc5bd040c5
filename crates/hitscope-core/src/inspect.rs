//! Looking into the console, and changing it, without the side effects of the CPU's own accesses.

use crate::apu::Channel;
use crate::cartridge::PrgOffset;
use crate::console::Console;
use crate::cpu::{Instruction, Mode, Registers};
use crate::ppu::Control;

/// An address space or a memory chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Memory {
    Cpu,
    Ram,
    Ppu,
    Oam,
    Palette,
    Nametables,
    PrgRom,
    PrgRam,
    ChrRom,
    ChrRam,
}

impl Memory {
    pub const ALL: [(Self, &str); 10] = [
        (Self::Cpu, "cpu"),
        (Self::Ram, "ram"),
        (Self::Ppu, "ppu"),
        (Self::Oam, "oam"),
        (Self::Palette, "palette"),
        (Self::Nametables, "nametables"),
        (Self::PrgRom, "prg_rom"),
        (Self::PrgRam, "prg_ram"),
        (Self::ChrRom, "chr_rom"),
        (Self::ChrRam, "chr_ram"),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PpuRegisters {
    pub line: u16,
    pub dot: u16,
    pub control: u8,
    pub mask: u8,
    pub status: u8,
    pub oam_address: u8,
    pub v: u16,
    pub t: u16,
    pub fine_x: u8,
    /// The pixel of this frame's sprite-0 hit.
    pub sprite_zero_hit: Option<(u8, u8)>,
}

/// A hardware sprite as it appears on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sprite {
    pub x: u8,
    /// Its top line, which is one more than its Y byte.
    pub y: u16,
    pub height: u8,
    pub tile: u8,
    pub attributes: u8,
    /// The two bit planes of each row from the top, flips applied, leftmost pixel in bit 7.
    pub rows: [[u8; 2]; 16],
}

impl Console {
    /// The number of the frame being run, which is the count of finished ones.
    #[inline]
    pub fn frame(&self) -> u64 {
        self.bus.machine.frame
    }

    /// CPU cycles since power-on.
    #[inline]
    pub fn cycle(&self) -> u64 {
        self.bus.machine.cycle
    }

    /// Whether the last finished frame passed without the game reading a controller.
    pub fn lagged(&self) -> bool {
        self.bus.machine.lagged
    }

    pub fn lag_frames(&self) -> u64 {
        self.bus.machine.lag_frames
    }

    /// How many sprite DMAs there have been.
    #[inline]
    pub fn sprite_uploads(&self) -> u64 {
        self.bus.machine.oam_uploads
    }

    #[inline]
    pub fn registers(&self) -> Registers {
        self.cpu.registers()
    }

    pub fn set_registers(&mut self, registers: Registers) {
        self.cpu.set_registers(registers);
    }

    /// Whether the next step enters an interrupt handler instead of running the instruction at the program counter.
    #[inline]
    pub fn interrupt_pending(&self) -> bool {
        self.cpu.interrupted
    }

    /// After `Stop::ACCESS`: the registers, with the accumulator and the carry as they were before the instruction.
    pub fn registers_before_access(&self) -> Registers {
        let mut registers = self.registers();
        registers.a = self.bus.hooks.accumulator;
        registers.p.set(crate::Status::CARRY, self.bus.hooks.carry);
        registers
    }

    /// After an access to $2007 outside rendering: the PPU address that it reached.
    pub fn accessed_ppu_address(&mut self) -> u16 {
        let ppu = self.ppu_registers();
        let step = if ppu.control & 4 == 0 { 1 } else { 32 };
        ppu.v.wrapping_sub(step) & 0x3FFF
    }

    /// For a scratch copy that is to run one routine: switches the NMI off, and drops an interrupt that is due.
    pub fn hold_interrupts(&mut self) {
        self.bus.machine.ppu.control.remove(Control::NMI);
        self.bus.drop_nmi();
        self.cpu.interrupted = false;
    }

    /// For a scratch copy: shows 8 KiB of PRG ROM at an address, until the game next switches that bank.
    pub fn map_prg(&mut self, address: u16, offset: PrgOffset) {
        self.bus.machine.cartridge.map_prg(address, offset);
    }

    /// Whether the next run stops at once, on a watched instruction.
    pub fn is_at_watch(&self) -> bool {
        let hooks = &self.bus.hooks;
        let is_reported = hooks.reported == (self.cycle(), self.cpu.pc);
        hooks.watches(crate::Watch::EXEC, self.cpu.pc) && !is_reported && !self.cpu.interrupted
    }

    /// A byte of the CPU's address space.
    #[inline]
    pub fn peek(&self, address: u16) -> u8 {
        self.bus.machine.peek(address)
    }

    #[inline]
    pub fn instruction_at(&self, address: u16) -> Instruction {
        Instruction::decode(address, |address| self.peek(address))
    }

    /// The address that an instruction would reach with the registers and memory as they are now.
    #[inline]
    pub fn operand_address(&self, instruction: &Instruction) -> Option<u16> {
        let cpu = self.registers();
        let operand = instruction.operand;
        let in_zero_page = |index: u8| u16::from((operand as u8).wrapping_add(index));
        let pointer = |at: u16| u16::from_le_bytes([self.peek(at), self.peek((at + 1) & 0xFF)]);
        Some(match instruction.mode {
            Mode::ZeroPage | Mode::Absolute => operand,
            Mode::ZeroPageX => in_zero_page(cpu.x),
            Mode::ZeroPageY => in_zero_page(cpu.y),
            Mode::AbsoluteX => operand.wrapping_add(cpu.x.into()),
            Mode::AbsoluteY => operand.wrapping_add(cpu.y.into()),
            Mode::IndirectX => pointer(in_zero_page(cpu.x)),
            Mode::IndirectY => pointer(in_zero_page(0)).wrapping_add(cpu.y.into()),
            _ => return None,
        })
    }

    /// Where in PRG ROM a CPU address now leads, if it does.
    #[inline]
    pub fn prg_offset(&self, address: u16) -> Option<PrgOffset> {
        self.bus.machine.cartridge.prg_offset(address)
    }

    /// Writes as the CPU would, registers and all, but in no time.
    pub fn write_bus(&mut self, address: u16, value: u8) {
        self.bus.write_device(address, value);
    }

    pub fn memory_size(&self, memory: Memory) -> usize {
        match memory {
            Memory::Cpu => 0x10000,
            Memory::Ppu => 0x4000,
            _ => self.chip(memory).len(),
        }
    }

    /// The contents of a memory chip; nothing for the two address spaces.
    pub fn chip(&self, memory: Memory) -> &[u8] {
        let machine = &self.bus.machine;
        match memory {
            Memory::Ram => &machine.ram,
            Memory::Oam => machine.ppu.sprites.oam(),
            Memory::Palette => &machine.ppu.palette,
            _ => machine.cartridge.chip(memory),
        }
    }

    /// `None` past the end of the memory.
    #[inline]
    pub fn read(&self, memory: Memory, address: usize) -> Option<u8> {
        match (memory, address) {
            (Memory::Cpu, 0..0x10000) => Some(self.peek(address as u16)),
            (Memory::Ppu, 0..0x3F00) => Some(self.bus.machine.cartridge.peek_video(address as u16)),
            (Memory::Ppu, 0x3F00..0x4000) => self.read(Memory::Palette, address & 0x1F),
            _ => self.chip(memory).get(address).copied(),
        }
    }

    /// Changes a byte of memory, ROM included. Registers and addresses past the end are left alone.
    pub fn write(&mut self, memory: Memory, address: usize, value: u8) {
        if address >= self.memory_size(memory) {
            return;
        }
        if !matches!(memory, Memory::Cpu | Memory::Ram | Memory::PrgRam | Memory::PrgRom) {
            self.bus.sync();
            self.bus.reschedule();
        }
        let machine = &mut self.bus.machine;
        match memory {
            Memory::Cpu | Memory::Ram if address < 0x2000 => machine.ram[address & 0x7FF] = value,
            Memory::Cpu => _ = machine.cartridge.write_ram(address as u16, value),
            Memory::Ppu => machine.ppu.poke(address as u16, value, &mut machine.cartridge),
            Memory::Palette => machine.ppu.poke(0x3F00 | address as u16, value, &mut machine.cartridge),
            Memory::Oam => machine.ppu.sprites.store(address as u8, value),
            _ => machine.cartridge.write_chip(memory, address, value),
        }
    }

    pub fn ppu_registers(&mut self) -> PpuRegisters {
        self.bus.sync();
        let ppu = &self.bus.machine.ppu;
        let (line, dot) = ppu.beam();
        PpuRegisters {
            line,
            dot,
            control: ppu.control.bits(),
            mask: ppu.mask.bits(),
            status: ppu.flags.bits(),
            oam_address: ppu.sprites.address,
            v: ppu.v,
            t: ppu.t,
            fine_x: ppu.fine_x,
            sprite_zero_hit: ppu.hit_pixel,
        }
    }

    /// The two pulses, triangle, noise and DMC.
    pub fn sound_channels(&mut self) -> [Channel; 5] {
        self.bus.sync();
        self.bus.machine.apu.channels()
    }

    pub fn sprite(&self, index: u8) -> Sprite {
        let (ppu, cartridge) = (&self.bus.machine.ppu, &self.bus.machine.cartridge);
        let [y, tile, attributes, x] = ppu.sprites.oam().as_chunks().0[usize::from(index & 63)];
        let height = ppu.sprite_height();
        let pattern = match height {
            16 => u16::from(tile & 1) << 12 | u16::from(tile & 0xFE) << 4,
            _ => u16::from(ppu.control.contains(Control::SPRITES_HIGH)) << 12 | u16::from(tile) << 4,
        };
        let mut rows = [[0; 2]; 16];
        for (row, planes) in (0..height).zip(&mut rows) {
            let row = if attributes & 0x80 != 0 { height - 1 - row } else { row };
            *planes = [0, 8].map(|plane| cartridge.peek_video(pattern | (row & 8) << 1 | plane | row & 7));
            if attributes & 0x40 != 0 {
                *planes = planes.map(u8::reverse_bits);
            }
        }
        Sprite {
            x,
            y: u16::from(y) + 1,
            height: height as u8,
            tile,
            attributes,
            rows,
        }
    }
}
