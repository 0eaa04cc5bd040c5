//! Evaluates what is known of the game as data: its profile, and whatever scripts have declared. No Lua runs for it.

mod compiled;
mod signs;

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::Result;
use hitscope_collide::{Cell, Effect, Kind, Name};
use hitscope_core::{Console, Stop, Watch};
use hitscope_profile::{HarmSign, Map, PointSource, Profile, Reading, Site, Subject};

use crate::recorder::NewTest;
use crate::terrain::{self, RecentAnswers};
use crate::{Host, Recorder};
pub use compiled::{Choice, Choices};
use compiled::{Points, ReadyLookup, ReadyRoutine};
pub use signs::HarmWatch;

/// A routine that never returns must not be waited for without end.
const MOST_AWAITED: usize = 128;

/// Who has said something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Profile,
    /// A first look at the routines, which no profile and no replay takes over.
    Preview,
    Script(usize),
}

struct Part {
    source: Source,
    profile: Profile,
    /// It has choices that only a script can make.
    has_choices: bool,
}

/// What to do at a place of the code. The numbers name a routine or a lookup for as long as the session lasts.
enum Action {
    End {
        routine: u32,
        is_hit: bool,
    },
    Begin {
        routine: u32,
        ready: Box<ReadyRoutine>,
    },
    Catch {
        lookup: u32,
        axis: usize,
        source: PointSource,
    },
    LookUp {
        lookup: u32,
        ready: Box<ReadyLookup>,
    },
}

struct Hook {
    source: Source,
    site: Site,
    action: Action,
    /// Where a script declared it, until it has fired.
    silent_since: Option<String>,
}

/// A test whose verdict will be in a register once the stack pointer rises above `level`.
#[derive(Clone, Copy)]
struct AwaitedVerdict {
    level: u8,
    serial: u64,
    reading: Reading,
}

/// What the game is in the middle of. It goes back in time with the console.
#[derive(Clone, Default)]
pub(crate) struct Calls {
    awaited: Vec<AwaitedVerdict>,
    /// For each routine, the test that waits for a hit or a miss.
    open: BTreeMap<u32, u64>,
    points: BTreeMap<u32, Points>,
}

#[derive(Default)]
pub struct Knowledge {
    parts: Vec<Part>,
    hooks: Vec<Hook>,
    last_number: u32,
    /// The class of each look of a background tile.
    classes: BTreeMap<u32, Name>,
    map: Option<Map>,
    answers: RefCell<RecentAnswers>,
    pub(crate) harm: HarmWatch,
    pub(crate) calls: Calls,
    /// Kept between tests for its memory.
    values: Vec<i32>,
}

impl Knowledge {
    fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.parts.iter().map(|part| &part.profile)
    }

    /// All of it as one profile.
    pub fn to_profile(&self) -> Profile {
        let mut whole = Profile::default();
        for part in self.parts.iter().filter(|part| !part.has_choices) {
            whole.merge(&part.profile);
        }
        whole
    }

    pub fn player(&self) -> Option<&Subject> {
        self.profiles()
            .find_map(|profile| Some(&profile.player.as_ref()?.subject))
    }

    pub fn harm_signs(&self) -> Vec<HarmSign> {
        let harms = self.profiles().flat_map(|profile| &profile.harms);
        harms.map(|harm| harm.sign).collect()
    }

    pub fn records_tests(&self) -> bool {
        !self.hooks.is_empty()
    }

    pub fn knows_terrain(&self) -> bool {
        self.map.is_some() || !self.classes.is_empty()
    }

    /// The cells of the console's picture. `class_of_look` can class more looks than the profiles do.
    pub fn terrain(&self, console: &Console, class_of_look: impl Fn(u32) -> Option<Name>) -> Vec<Cell> {
        let mut answers = self.answers.borrow_mut();
        let map = self.map.as_ref().map(|map| (map, &mut *answers));
        terrain::cells(console, map, |look| {
            class_of_look(look).or_else(|| self.classes.get(&look).cloned())
        })
    }

    /// The routines of scripts that have never begun a test, each with where it was declared.
    pub fn silent_routines(&self) -> impl Iterator<Item = (&str, Site)> {
        let hooks = self.hooks.iter();
        hooks.filter_map(|hook| Some((hook.silent_since.as_deref()?, hook.site)))
    }

    /// The subroutine that is running gives this test's verdict when it returns.
    pub fn await_verdict(&mut self, console: &Console, serial: u64, reading: Reading) {
        self.calls.await_verdict(console, serial, reading);
    }

    pub(crate) fn return_level(&self) -> Option<u8> {
        self.calls.awaited.iter().map(|verdict| verdict.level).min()
    }

    pub(crate) fn install_watches(&self, console: &mut Console) {
        for address in self.hooks.iter().flat_map(|hook| hook.site.aliases()) {
            console.watch(address..=address, Watch::EXEC);
        }
        self.harm.install_watches(console);
    }

    pub(crate) fn end_frame(&mut self) {
        let stale = self.calls.awaited.len().saturating_sub(MOST_AWAITED);
        self.calls.awaited.drain(..stale);
    }

    pub(crate) fn serve(&mut self, stop: Stop, console: &Console, recorder: &mut Recorder) {
        let cpu = console.registers();
        if stop.contains(Stop::RETURN) {
            for verdict in self.calls.awaited.extract_if(.., |verdict| cpu.s > verdict.level) {
                recorder.conclude(verdict.serial, Some(verdict.reading.is_hit(cpu)), console.cycle());
            }
        }
        if !stop.contains(Stop::EXEC) {
            return;
        }
        self.harm.see_instruction(console);
        let place = Site::at(console, cpu.pc);
        for hook in self.hooks.iter_mut().filter(|hook| hook.site.is_met_at(place)) {
            hook.silent_since = None;
            self.calls.perform(&hook.action, console, recorder, &mut self.values);
        }
    }

    fn next_number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    fn gather(&mut self) {
        let mut classes = BTreeMap::new();
        for (&look, class) in self.profiles().flat_map(|profile| &profile.terrain.0) {
            classes.entry(look).or_insert_with(|| class.clone());
        }
        self.classes = classes;
        let mut maps = self.profiles().filter_map(|profile| profile.map.as_ref());
        let mut map = maps.next().cloned();
        for more in maps {
            map.iter_mut().for_each(|map| map.merge(more));
        }
        self.map = map;
        self.answers.take();
        self.harm = HarmWatch::new(self.harm_signs());
    }
}

impl Calls {
    fn await_verdict(&mut self, console: &Console, serial: u64, reading: Reading) {
        let level = console.registers().s;
        self.awaited.push(AwaitedVerdict { level, serial, reading });
    }

    fn perform(&mut self, action: &Action, console: &Console, recorder: &mut Recorder, values: &mut Vec<i32>) {
        let mut record = |test: Option<NewTest>| Some(test.filter(|_| !recorder.is_full())?.record(console, recorder));
        match action {
            Action::Begin { routine, ready } => {
                let serial = record(ready.test(console, values));
                match (serial, ready.routine.hit) {
                    (Some(serial), Some(reading)) => self.await_verdict(console, serial, reading),
                    (Some(serial), None) => drop(self.open.insert(*routine, serial)),
                    (None, _) => drop(self.open.remove(routine)),
                }
            }
            Action::End { routine, is_hit } => {
                if let Some(serial) = self.open.remove(routine) {
                    recorder.conclude(serial, Some(*is_hit), console.cycle());
                }
            }
            Action::Catch { lookup, axis, source } => {
                self.points.entry(*lookup).or_default().catch(*axis, source, console);
            }
            Action::LookUp { lookup, ready } => {
                let point = self.points.entry(*lookup).or_default().take_turn();
                record(Some(ready.test(point, console)));
            }
        }
    }
}

/// Something that a script or the session's owner says of the game.
pub struct Declaration {
    pub source: Source,
    pub profile: Profile,
    /// For each of its routines.
    pub choices: Choices,
    /// The file and line of a script.
    pub origin: Option<String>,
}

impl Host {
    /// Fails, and adds nothing, if a formula has a name that is not known.
    pub fn declare(&mut self, declaration: Declaration) -> Result<()> {
        let Declaration { source, profile, .. } = &declaration;
        let has_choices = !declaration.choices.is_empty();
        // A script that has gone back in time may say the same again.
        let is_repeated = |part: &Part| part.source == *source && part.profile == *profile;
        if !has_choices && self.knowledge.parts.iter().any(is_repeated) {
            return Ok(());
        }
        let hooks = self.hooks_for(&declaration)?;
        for hook in &hooks {
            self.name_roles(&hook.action);
        }
        self.knowledge.hooks.extend(hooks);
        self.knowledge.parts.push(Part {
            source: declaration.source,
            profile: declaration.profile,
            has_choices,
        });
        self.knowledge.gather();
        self.are_watches_stale = true;
        Ok(())
    }

    pub fn forget_declarations(&mut self, source: Source) {
        self.knowledge.parts.retain(|part| part.source != source);
        self.knowledge.hooks.retain(|hook| hook.source != source);
        self.knowledge.gather();
        self.are_watches_stale = true;
    }

    fn hooks_for(&mut self, declaration: &Declaration) -> Result<Vec<Hook>> {
        let Declaration { source, profile, .. } = declaration;
        let mut names = profile.named_addresses();
        for part in self.knowledge.parts.iter().filter(|part| part.source == *source) {
            names.extend(part.profile.names.clone());
        }
        let symbols = &self.symbols;
        let address_of = |name: &str| names.get(name).map(|at| at.0).or_else(|| symbols.cpu_address(name));
        let hook = |site: Site, action: Action| Hook {
            source: *source,
            site,
            action,
            silent_since: None,
        };

        let mut hooks = Vec::new();
        for described in &profile.routines {
            let routine = self.knowledge.next_number();
            let ready = Box::new(ReadyRoutine::new(described, &declaration.choices, &address_of)?);
            // An address may end one test and begin the next, so the endings come first.
            for (site, is_hit) in [(described.hit_at, true), (described.miss_at, false)] {
                hooks.extend(site.map(|site| hook(site, Action::End { routine, is_hit })));
            }
            hooks.push(Hook {
                silent_since: declaration.origin.clone(),
                ..hook(described.at, Action::Begin { routine, ready })
            });
        }
        for described in &profile.lookups {
            let lookup = self.knowledge.next_number();
            for (axis, sources) in [&described.x, &described.y].into_iter().enumerate() {
                for &source in sources {
                    hooks.push(hook(source.at, Action::Catch { lookup, axis, source }));
                }
            }
            let ready = Box::new(ReadyLookup::new(described, &address_of)?);
            hooks.push(hook(described.at, Action::LookUp { lookup, ready }));
        }
        Ok(hooks)
    }

    /// Makes a routine's effects known, and gives a colour to each of its kinds that has none.
    fn name_roles(&mut self, action: &Action) {
        let mut kinds = Vec::new();
        match action {
            Action::Begin { ready, .. } => {
                for (name, effect) in ready.effects().filter(|(_, effect)| *effect != Effect::Unknown) {
                    self.effects.set(name, effect);
                }
                kinds.extend(ready.kinds());
            }
            Action::LookUp { ready, .. } => {
                self.effects.set(&ready.lookup.name, Effect::Supports);
                kinds.extend(&ready.kinds);
            }
            Action::End { .. } | Action::Catch { .. } => {}
        }
        for kind in kinds {
            let usual = || Kind::inferred(kind);
            self.kinds.0.entry(kind.clone()).or_insert_with(usual);
        }
    }
}
