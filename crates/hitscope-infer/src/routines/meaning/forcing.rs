//! Making a test come out as we choose.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use hitscope_core::{Console, Registers, Rom, Status, Stop, Watch};
use hitscope_profile::{Reading, Register};

use super::calls::Call;
use crate::routines::callers::Callers;
use crate::routines::machine::Site;
use crate::routines::switch::{Lever, Switch};
use crate::trial::Trial;

fn with_result(mut cpu: Registers, reading: Reading, is_hit: bool) -> Registers {
    let is_set = is_hit != reading.is_negated;
    if reading.register == Register::P {
        cpu.p.set(Status::from_bits_retain(reading.mask), is_set);
    } else {
        cpu.a = is_set.into();
        cpu.p.set(Status::ZERO, !is_set);
    }
    cpu
}

/// Forces the verdicts of the calls that come from one place.
struct Forcer {
    switch: Switch,
    callers: Callers,
    /// For the first call; all later ones miss.
    is_hit: bool,
    /// A call has begun, and has not had its verdict.
    is_open: bool,
    calls: Arc<AtomicU32>,
}

impl Forcer {
    fn see(&mut self, console: &mut Console, stop: Stop) {
        let cpu = console.registers();
        let site = Site::at(console, cpu.pc);
        let forced = match self.switch.lever {
            Lever::Result(reading) if stop.contains(Stop::RETURN) => {
                console.watch_return(None);
                Some(with_result(cpu, reading, self.is_hit))
            }
            Lever::Paths { hit, miss } if stop.contains(Stop::EXEC) && (site == hit || site == miss) => {
                Some(Registers {
                    pc: if self.is_hit { hit.pc } else { miss.pc },
                    ..cpu
                })
            }
            _ => None,
        };
        if let Some(registers) = forced.filter(|_| self.is_open) {
            console.set_registers(registers);
            self.is_open = false;
            self.is_hit = false;
        }
        let is_at_entry = stop.contains(Stop::EXEC) && Site::at(console, console.registers().pc) == self.switch.entry;
        if is_at_entry && Callers::of(console) == self.callers {
            self.is_open = true;
            self.calls.fetch_add(1, Ordering::Relaxed);
            if matches!(self.switch.lever, Lever::Result(_)) {
                console.watch_return(Some(cpu.s));
            }
        }
    }
}

impl Switch {
    /// A trial at the call, on which that call hits or misses and all later ones like it miss. Also returns their count.
    pub(super) fn trial(self, rom: &Rom, call: &Call, is_hit: bool) -> (Trial<'static>, Arc<AtomicU32>) {
        let mut trial = Trial::from_state(rom, &call.state);
        let mut sites = vec![self.entry];
        if let Lever::Paths { hit, miss } = self.lever {
            sites.extend([hit, miss]);
        }
        for site in sites {
            trial.console.watch(site.pc..=site.pc, Watch::EXEC);
        }
        let calls = Arc::new(AtomicU32::new(0));
        let mut forcer = Forcer {
            switch: self,
            callers: call.callers,
            is_hit,
            is_open: false,
            calls: calls.clone(),
        };
        trial.intervention = Some(Box::new(move |console, stop| forcer.see(console, stop)));
        (trial, calls)
    }
}
