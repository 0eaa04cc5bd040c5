//! FCEUX's code and data log: a byte of flags for each byte of PRG ROM, and then one for each of CHR ROM.

use anyhow::Result;
use hitscope_core::{Console, Mnemonic, Mode};

use crate::{Progress, Replay};

const CODE: u8 = 0x01;
const DATA: u8 = 0x02;
const REACHED_BY_POINTER: u8 = 0x10;
const READ_BY_POINTER: u8 = 0x20;

struct Log {
    flags: Vec<u8>,
}

impl Log {
    /// Bits 2 and 3 say which 8 KiB of $8000-$FFFF the byte was seen in.
    fn mark(&mut self, console: &Console, address: u16, flags: u8) {
        let window = (address >> 11) as u8 & 0x0C;
        let offset = console.prg_offset(address);
        if let Some(byte) = offset.and_then(|offset| self.flags.get_mut(offset.0 as usize)) {
            *byte |= flags | window;
        }
    }

    fn mark_next_instruction(&mut self, console: &Console) {
        use Mnemonic::{Jmp, Jsr, Sta, Stx, Sty};

        let instruction = console.instruction_at(console.registers().pc);
        for address in instruction.address..instruction.next_address() {
            self.mark(console, address, CODE);
        }
        if instruction.mode == Mode::Indirect {
            // The pointer's second byte is in the same page as its first.
            let low = instruction.operand;
            let high = low & 0xFF00 | low.wrapping_add(1) & 0xFF;
            let target = u16::from_le_bytes([console.peek(low), console.peek(high)]);
            self.mark(console, target, REACHED_BY_POINTER);
        }
        let reads = !matches!(instruction.mnemonic, Jmp | Jsr | Sta | Stx | Sty);
        if let Some(address) = console.operand_address(&instruction).filter(|_| reads) {
            let flags = match instruction.mode {
                Mode::IndirectX | Mode::IndirectY => DATA | READ_BY_POINTER,
                _ => DATA,
            };
            self.mark(console, address, flags);
        }
    }
}

/// Of the CPU's use of PRG in the whole replay. Samples and CHR are not logged.
pub fn code_and_data_log(replay: &Replay, progress: &Progress) -> Result<Vec<u8>> {
    let mut console = replay.console();
    let rom = console.rom();
    let file_size = rom.prg.len() + rom.chr.len();
    let mut log = Log {
        flags: vec![0; rom.prg.len()],
    };
    progress.add_work(replay.frames().count() as u64);
    for frame in replay.frames() {
        replay.begin_frame(&mut console);
        while console.frame() == frame {
            if !console.interrupt_pending() {
                log.mark_next_instruction(&console);
            }
            console.step();
        }
        progress.tick()?;
    }
    log.flags.resize(file_size, 0);
    Ok(log.flags)
}
