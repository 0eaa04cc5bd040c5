//! Breakpoints, and stepping by instructions in both directions.

use anyhow::{Context, Result};
use hitscope_core::{Mnemonic, Stop};

use super::Player;
use crate::debugger::{Breakpoint, Step, last_instructions};
use crate::{MovieFrame, Outcome, Session};

/// A step over or out of code that never returns gives up after this many frames.
const LONGEST_STEP: u32 = 120;

fn next_mnemonic(session: &Session) -> Mnemonic {
    let console = &session.host().console;
    console.instruction_at(console.registers().pc).mnemonic
}

impl Player {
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
