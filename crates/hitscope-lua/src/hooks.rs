//! The scripts' hooks, and the console's watches that serve them.

use std::ops::RangeInclusive;

use hitscope_core::{Console, Stop, Watch};
use hitscope_session::{Event, Host};
use mlua::Function;

#[derive(Clone, PartialEq)]
pub(crate) enum Trigger {
    Cpu(Watch, RangeInclusive<u32>),
    Prg(Watch, RangeInclusive<u32>),
    /// Once, when the stack pointer rises above this.
    Return(u8),
    /// Once, at the first instruction that ends at or after this cycle.
    Cycle(u64),
    /// Once, after this many more instructions.
    Steps(u64),
    Event(Event),
}

impl Trigger {
    pub fn fires_once(&self) -> bool {
        matches!(self, Self::Return(_) | Self::Cycle(_) | Self::Steps(_))
    }
}

#[derive(Clone)]
pub(crate) struct Hook {
    pub id: u64,
    pub script: usize,
    pub trigger: Trigger,
    pub function: Function,
    /// Where the script set it, to report it if it never fires.
    pub origin: Option<String>,
    pub fired: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub list: Vec<Hook>,
    last_id: u64,
    watches_are_stale: bool,
    /// Whether a hook was waiting for a cycle or a step when the last run began.
    pub has_timers: bool,
}

/// The CPU addresses at which a PRG offset could appear. The smallest bank is 4 KiB.
fn aliases(offset: u32) -> impl Iterator<Item = u16> {
    (6..16).map(move |page| page << 12 | offset as u16 & 0xFFF)
}

impl Hook {
    pub fn watches(&self, kind: Watch, address: u16, console: &Console) -> bool {
        match &self.trigger {
            Trigger::Cpu(watch, range) => *watch == kind && range.contains(&address.into()),
            Trigger::Prg(watch, range) => {
                *watch == kind
                    && console
                        .prg_offset(address)
                        .is_some_and(|offset| range.contains(&offset.0))
            }
            _ => false,
        }
    }
}

impl Trigger {
    /// The likeliest reason that an execution hook never fired.
    pub fn diagnose(&self, console: &Console) -> String {
        let (place, address) = match self {
            Trigger::Cpu(_, range) => (format!("${:04X}", range.start()), Some(*range.start() as u16)),
            Trigger::Prg(_, range) => {
                let mapped = aliases(*range.start()).find(|&address| {
                    console
                        .prg_offset(address)
                        .is_some_and(|offset| offset.0 == *range.start())
                });
                (format!("PRG offset ${:X}", range.start()), mapped)
            }
            _ => return String::new(),
        };
        // Decoding falls into step within a few instructions, so most starts agree on where they begin.
        let lands_on = |address: u16, back: u16| {
            let mut starts = std::iter::successors(Some(address.wrapping_sub(back)), |&at| {
                Some(console.instruction_at(at).next_address())
            });
            starts.by_ref().take(back.into()).any(|at| at == address) || starts.next() == Some(address)
        };
        let cause = match (self, address) {
            (Trigger::Cpu(watch, _) | Trigger::Prg(watch, _), _) if *watch != Watch::EXEC => {
                "the game did not touch it in this run"
            }
            (Trigger::Prg(_, range), _) if *range.start() as usize >= console.rom().prg.len() => {
                "it is past the end of PRG ROM"
            }
            (_, None) => {
                "its bank is not mapped now; it may be the wrong bank (PRG offsets leave out the 16-byte header)"
            }
            (_, Some(address)) if console.prg_offset(address).is_none() => "there is no ROM at that address",
            (_, Some(address)) if (16..32).filter(|&back| lands_on(address, back)).count() < 4 => {
                "it seems to be in the middle of an instruction"
            }
            _ => "the game did not run that code in this run, or it is in another bank",
        };
        format!("the hook on {place} never fired: {cause}")
    }
}

impl Hooks {
    pub fn add(&mut self, script: usize, trigger: Trigger, function: Function, origin: Option<String>) -> u64 {
        self.last_id += 1;
        self.watches_are_stale |= !trigger.fires_once();
        self.list.push(Hook {
            id: self.last_id,
            script,
            trigger,
            function,
            origin,
            fired: false,
        });
        self.last_id
    }

    pub fn remove(&mut self, unwanted: impl Fn(&Hook) -> bool) {
        self.list.retain(|hook| !unwanted(hook));
        self.watches_are_stale = true;
    }

    /// Gives the `scripts` the hooks that they had in `saved`.
    pub fn restore(&mut self, saved: &Self, scripts: &[usize]) {
        let lasting = |hooks: &[Hook]| -> Vec<u64> {
            hooks
                .iter()
                .filter(|hook| !hook.trigger.fires_once())
                .map(|hook| hook.id)
                .collect()
        };
        let before = lasting(&self.list);
        let fired: Vec<u64> = self.list.iter().filter(|hook| hook.fired).map(|hook| hook.id).collect();
        self.list
            .retain(|hook| !scripts.contains(&hook.script) && !hook.trigger.fires_once());
        for hook in saved.list.iter().filter(|hook| scripts.contains(&hook.script)) {
            let has_fired = hook.fired || fired.binary_search(&hook.id).is_ok();
            self.list.push(Hook {
                fired: has_fired,
                ..hook.clone()
            });
        }
        self.list.sort_by_key(|hook| hook.id);
        self.watches_are_stale |= lasting(&self.list) != before;
    }

    /// Time has jumped, so what was awaited will not come.
    pub fn forget_calls(&mut self) {
        self.list.retain(|hook| !hook.trigger.fires_once());
    }

    /// Sets the console's watches. Returns whether a hook has to be met to the instruction.
    pub fn install(&mut self, host: &mut Host) -> bool {
        let mut return_level: Option<u8> = None;
        self.has_timers = false;
        for hook in &self.list {
            match hook.trigger {
                Trigger::Return(level) => return_level = Some(return_level.map_or(level, |known| known.min(level))),
                Trigger::Cycle(_) | Trigger::Steps(_) => self.has_timers = true,
                _ => {}
            }
        }
        if host.prepare_watches(return_level, std::mem::take(&mut self.watches_are_stale)) {
            self.install_watches(&mut host.console);
        }
        self.has_timers
    }

    fn install_watches(&self, console: &mut Console) {
        let mut interrupts = Stop::empty();
        for hook in &self.list {
            match &hook.trigger {
                Trigger::Cpu(watch, range) => {
                    console.watch(*range.start() as u16..=(*range.end()).min(0xFFFF) as u16, *watch)
                }
                Trigger::Prg(watch, range) => {
                    for address in range.clone().take(0x1000).flat_map(aliases) {
                        console.watch(address..=address, *watch);
                    }
                }
                Trigger::Event(Event::Nmi) => interrupts |= Stop::NMI,
                Trigger::Event(Event::Irq) => interrupts |= Stop::IRQ,
                _ => {}
            }
        }
        console.watch_interrupts(interrupts);
    }
}
