//! The scripts' hooks, and the console's watches that serve them.

use std::ops::RangeInclusive;

use hitscope_core::{Console, Registers, Stop, Watch};
use mlua::Function;

use crate::host::Event;

#[derive(Clone, PartialEq)]
pub(crate) enum Trigger {
    Cpu(Watch, RangeInclusive<u32>),
    Prg(Watch, RangeInclusive<u32>),
    /// Once, when the stack pointer rises above this.
    Return(u8),
    Event(Event),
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

/// A test whose verdict will be in a register once the stack pointer rises above `level`.
#[derive(Clone, Copy)]
pub(crate) struct AwaitedVerdict {
    pub level: u8,
    pub serial: u64,
    /// A mask in the low byte, then two bits for A, X, Y or P, then a bit that is set if zero means a hit.
    pub reading: u16,
}

impl AwaitedVerdict {
    pub fn read(self, cpu: Registers) -> bool {
        let [mask, choice] = self.reading.to_le_bytes();
        ([cpu.a, cpu.x, cpu.y, cpu.p.bits()][usize::from(choice & 3)] & mask == 0) == (choice & 4 != 0)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub verdicts: Vec<AwaitedVerdict>,
    pub list: Vec<Hook>,
    last_id: u64,
    pub watches_are_stale: bool,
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

    /// The likeliest reason that an execution hook never fired.
    pub fn diagnose(&self, console: &Console) -> String {
        let (place, address) = match &self.trigger {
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
        let cause = match (&self.trigger, address) {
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
        self.watches_are_stale |= !matches!(trigger, Trigger::Return(_));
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

    pub fn install(&mut self, console: &mut Console, others: &[(Watch, RangeInclusive<u16>)]) {
        let levels = self.list.iter().filter_map(|hook| {
            if let Trigger::Return(level) = hook.trigger {
                Some(level)
            } else {
                None
            }
        });
        console.watch_return(levels.chain(self.verdicts.iter().map(|verdict| verdict.level)).min());
        if !std::mem::take(&mut self.watches_are_stale) {
            return;
        }
        console.clear_watches();
        let mut interrupts = Stop::empty();
        for hook in &self.list {
            match &hook.trigger {
                Trigger::Cpu(watch, range) => {
                    console.watch(*range.start() as u16..=(*range.end()).min(0xFFFF) as u16, *watch)
                }
                Trigger::Prg(watch, range) => range
                    .clone()
                    .take(0x1000)
                    .flat_map(aliases)
                    .for_each(|at| console.watch(at..=at, *watch)),
                Trigger::Event(Event::Nmi) => interrupts |= Stop::NMI,
                Trigger::Event(Event::Irq) => interrupts |= Stop::IRQ,
                _ => {}
            }
        }
        others
            .iter()
            .for_each(|(watch, range)| console.watch(range.clone(), *watch));
        console.watch_interrupts(interrupts);
    }
}
