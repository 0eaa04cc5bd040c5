//! Calls of the game's own code on a scratch copy of the console.

use hitscope_core::{Console, Memory, Outputs, Registers, Status};
use mlua::Table;

use super::{Primitives, fail};
use crate::context::Context;

/// A lookup takes tens of instructions, and a routine that takes this many is waiting for something.
const MOST_INSTRUCTIONS: u32 = 20_000;

fn scratch<'a>(context: &'a mut Context) -> &'a mut Console {
    let Context { host, ledger } = context;
    ledger.scratch.get_or_insert_with(|| {
        let mut console = Console::new(host.console.rom(), Default::default());
        console.set_outputs(Outputs::NONE);
        console
    })
}

/// Runs until the routine returns, or is about to run the instruction at `end`. Returns whether it got there.
fn run_routine(console: &mut Console, end: Option<u16>) -> bool {
    let level = console.registers().s;
    for _ in 0..MOST_INSTRUCTIONS {
        let cpu = console.registers();
        let returns = cpu.s >= level && console.instruction_at(cpu.pc).mnemonic == hitscope_core::Mnemonic::Rts;
        match end {
            Some(end) if cpu.pc == end => return true,
            _ if returns => return end.is_none(),
            _ => console.step(),
        };
    }
    false
}

pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    api.add("scratch_copy", |_, host, ()| {
        let snapshot = host.console.snapshot();
        scratch(host).restore(&snapshot);
        scratch(host).hold_interrupts();
        Ok(())
    })?;
    api.add("scratch_map", |_, host, (address, offset): (u16, u32)| {
        scratch(host).map_prg(address, hitscope_core::PrgOffset(offset));
        Ok(())
    })?;
    api.add(
        "scratch_run",
        |_, host, (start, end, a, x, y, p, ram): (u16, Option<u16>, u8, u8, u8, u8, Table)| {
            let console = scratch(host);
            for pair in ram.pairs::<u16, f64>() {
                let (address, value) = pair.or_else(|_| fail("`ram` of hs.call is bytes by their addresses"))?;
                console.write(Memory::Cpu, address.into(), value as i64 as u8);
            }
            let p = Status::from_bits_retain(p) | Status::INTERRUPT;
            console.set_registers(Registers {
                pc: start,
                a,
                x,
                y,
                p,
                ..console.registers()
            });
            let arrived = run_routine(console, end);
            let cpu = console.registers();
            Ok((arrived, cpu.pc, cpu.a, cpu.x, cpu.y, cpu.s, cpu.p.bits()))
        },
    )?;
    api.add("scratch_peek", |_, host, address: u16| Ok(scratch(host).peek(address)))
}
