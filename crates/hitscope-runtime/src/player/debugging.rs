//! Breakpoints, and stepping by instructions in both directions.

use std::path::PathBuf;

use anyhow::{Context, Result};
use hitscope_core::{Mnemonic, Mode, Stop};

use super::Player;
use crate::debugger::{Breakpoint, Disassembly, Step, address_of, last_instructions, parse_address};
use crate::saves::write_in_folder;
use crate::{Location, MovieFrame, Outcome, Session, Sort, read_script};

/// A step over or out of code that never returns gives up after this many frames.
const LONGEST_STEP: u32 = 120;

/// A new routine's file lists what this many of its instructions read.
const LISTED_INSTRUCTIONS: usize = 32;

fn next_mnemonic(session: &Session) -> Mnemonic {
    let console = &session.host().console;
    console.instruction_at(console.registers().pc).mnemonic
}

impl Player {
    /// The user's own name for an address as the banks are now, or else the game's.
    pub fn label_at(&self, address: u16) -> Option<String> {
        let host = self.session.host();
        let location = host
            .console
            .prg_offset(address)
            .map_or(Location::Cpu(address), Location::Prg);
        let label = self
            .notes
            .label(location)
            .or_else(|| host.symbols.name_at(&host.console, address));
        label.map(str::to_owned)
    }

    /// One of the user's labels or the game's, or a hexadecimal address.
    pub fn parse_address(&self, text: &str) -> Result<u16> {
        let host = self.session.host();
        match self
            .notes
            .find(text.trim())
            .and_then(|location| address_of(&host.console, location))
        {
            Some(address) => Ok(address),
            None => parse_address(&host, text),
        }
    }

    /// Writes and loads the beginnings of a script for the routine at this place. A file from before is kept as it is.
    pub fn start_routine(&mut self, address: u16, prg: Option<u32>) -> Result<PathBuf> {
        let name = prg.map_or(format!("routine-{address:04X}.lua"), |offset| {
            format!("routine-P{offset:05X}.lua")
        });
        let path = self.folders.of_game(self.session.game()).join(name);
        if !path.exists() {
            let at = prg.map_or(format!("0x{address:04X}"), |offset| format!("{{ prg = 0x{offset:X} }}"));
            let script = include_str!("routine.lua")
                .replace("@ADDRESS@", &format!("{address:04X}"))
                .replace("\"@AT@\"", &at)
                .replace("@READS@", &self.operands_from(address, prg).join("\n-- "));
            write_in_folder(Sort::Script, &path, script.as_bytes())?;
        }
        self.load_script(read_script(&path, None, false)?);
        Ok(path)
    }

    /// The instructions from here on that take a value from memory, up to the first return.
    fn operands_from(&self, address: u16, prg: Option<u32>) -> Vec<String> {
        use Mnemonic::{Adc, Cmp, Cpx, Cpy, Lda, Ldx, Ldy, Rts, Sbc};

        let code = Disassembly::around(&self.session.host().console, address, prg, &Default::default());
        let mut reads = Vec::new();
        for row in (code.row_of(address)..code.row_count()).take(LISTED_INSTRUCTIONS) {
            let instruction = code.row(row).instruction;
            match instruction.mnemonic {
                Lda | Ldx | Ldy | Adc | Sbc | Cmp | Cpx | Cpy if instruction.mode != Mode::Immediate => {
                    reads.push(format!("  ${:04X}: {}", instruction.address, instruction.text(None)));
                }
                Rts => break,
                _ => {}
            }
        }
        reads
    }

    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    /// Adds the breakpoint, or removes it if it is there.
    pub fn toggle_breakpoint(&mut self, breakpoint: Breakpoint) {
        match self.breakpoints.iter().position(|known| *known == breakpoint) {
            Some(index) => drop(self.breakpoints.remove(index)),
            None => self.breakpoints.push(breakpoint),
        }
        let watch_of = |breakpoint: &Breakpoint| (breakpoint.watch, breakpoint.address..=breakpoint.address);
        self.session
            .set_debugger_watches(self.breakpoints.iter().map(watch_of).collect());
    }

    pub fn step(&mut self, step: Step) {
        self.finish_seek();
        self.paused = true;
        let start = self.session.host().console.registers().s;
        let mut about_to_run = next_mnemonic(&self.session);
        let mut is_done = false;
        for _ in 0..LONGEST_STEP {
            let outcome = self.session.run_until(MovieFrame::default(), true, |session, stop| {
                // A watch stops the console before its instruction, so nothing has run.
                if !stop.contains(Stop::EXEC) {
                    let ran = std::mem::replace(&mut about_to_run, next_mnemonic(session));
                    is_done = step.is_done(start, ran, &session.host().console);
                }
                is_done
            });
            self.absorb(&outcome);
            if is_done {
                break;
            }
        }
    }

    /// Goes to before the instruction that ran last.
    pub fn step_back(&mut self) -> Result<()> {
        self.finish_seek();
        let replay = self.session.replay_of_last(1);
        let last = last_instructions(&replay, &self.session.host().console, 1).pop();
        let last = last.context("no instruction has run yet")?;
        self.go_to_instruction(last.frame, last.cycle);
        Ok(())
    }

    /// Pauses within `frame`, before the first instruction that begins at `cycle` or later.
    pub fn go_to_instruction(&mut self, frame: u64, cycle: u64) {
        self.paused = true;
        self.cancel_seek();
        self.before_going_back();
        self.session.seek_to_start_of(frame);
        if self.session.host().console.cycle() < cycle {
            let has_arrived = |session: &Session, _| session.host().console.cycle() >= cycle;
            let outcome: Outcome = self.session.run_until(MovieFrame::default(), true, has_arrived);
            self.absorb(&outcome);
        }
    }
}
