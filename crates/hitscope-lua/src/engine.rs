//! Runs the console and calls the scripts' hooks. The console is never borrowed while a script runs.

use std::cell::{Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use hitscope_collide::{Contacts, FrameNote, Object, Test};
use hitscope_core::{Access, Input, Memory, Mnemonic, Snapshot, Stop, Watch};
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Table};

use crate::hooks::{AwaitedVerdict, Hook, Hooks, Trigger};
use crate::script::Script;
use crate::{Event, FrameRecord, Host, Recorder, ScriptError, ScriptSource, Severity, api};

const MOST_AWAITED: usize = 128;

/// The console and every script's variables at one moment.
pub struct ScriptState {
    pub console: Snapshot,
    recorder: Recorder,
    contacts: Contacts,
    hooks: Hooks,
    heaps: Vec<(usize, Table)>,
}

pub struct Engine {
    host: Rc<RefCell<Host>>,
    scripts: BTreeMap<usize, Script>,
    /// Numbers are never reused, as old snapshots refer to them.
    next_script: usize,
    errors: Vec<ScriptError>,
    due: Vec<(usize, Function)>,
    accesses: Vec<Access>,
}

impl Engine {
    pub fn new(host: Host) -> Self {
        Self {
            host: Rc::new(RefCell::new(host)),
            scripts: BTreeMap::new(),
            next_script: 0,
            errors: Vec::new(),
            due: Vec::new(),
            accesses: Vec::new(),
        }
    }

    pub fn host(&self) -> Ref<'_, Host> {
        self.host.borrow()
    }

    pub fn host_mut(&mut self) -> RefMut<'_, Host> {
        self.host.borrow_mut()
    }

    /// Runs a script's top level, and returns its number.
    pub fn load(&mut self, source: ScriptSource) -> Result<usize, ScriptError> {
        let id = self.next_script;
        self.next_script += 1;
        let name = source.name.clone();
        let script = Script::new(source, id, &self.host).map_err(|error| ScriptError {
            message: format!("{name}: {error}"),
            traceback: Vec::new(),
        })?;
        let ran = script
            .lua
            .create_string(&script.source.code)
            .ok()
            .map_or(Ok(()), |code| script.control("run", code));
        self.scripts.insert(id, script);
        ran.map(|()| id).inspect_err(|_| self.unload(id))
    }

    pub fn unload(&mut self, id: usize) {
        self.host_mut().hooks.remove(|hook| hook.script == id);
        self.host_mut().recorder.clear_drawings();
        self.scripts.remove(&id);
    }

    pub fn is_running(&self, id: usize) -> bool {
        self.scripts.contains_key(&id)
    }

    /// The errors that have stopped scripts since the last look.
    pub fn take_errors(&mut self) -> Vec<ScriptError> {
        std::mem::take(&mut self.errors)
    }

    /// Evaluates an expression or statement among a script's globals, and spells the results.
    pub fn evaluate(&self, id: usize, code: &str) -> Result<String, ScriptError> {
        self.scripts
            .get(&id)
            .map_or(Ok(String::new()), |script| script.control("evaluate", code))
    }

    pub fn holds(&self, id: usize, condition: &str) -> Result<bool, ScriptError> {
        self.scripts
            .get(&id)
            .map_or(Ok(false), |script| script.control("holds", condition))
    }

    fn call<R: FromLuaMulti>(&mut self, id: usize, function: &Function, arguments: impl IntoLuaMulti) -> Option<R> {
        let result = self.scripts.get(&id)?.call(function, arguments);
        result
            .map_err(|error| {
                self.errors.push(error);
                self.unload(id);
            })
            .ok()
    }

    /// Calls `each` with the chosen hooks. What they add or remove takes effect afterwards.
    fn for_hooks(&mut self, chosen: impl Fn(&Hook, &Host) -> bool, mut each: impl FnMut(&mut Self, usize, &Function)) {
        let mut due = std::mem::take(&mut self.due);
        {
            let mut host = self.host.borrow_mut();
            let mut list = std::mem::take(&mut host.hooks.list);
            list.retain_mut(|hook| {
                let fires = chosen(hook, &host);
                if fires {
                    hook.fired = true;
                    due.push((hook.script, hook.function.clone()));
                }
                !(fires && matches!(hook.trigger, Trigger::Return(_)))
            });
            host.hooks.list = list;
        }
        due.drain(..).for_each(|(id, function)| each(self, id, &function));
        self.due = due;
    }

    fn emit_with(&mut self, event: Event, arguments: impl IntoLuaMulti + Clone) {
        self.for_hooks(
            |hook, _| hook.trigger == Trigger::Event(event),
            |engine, id, function| _ = engine.call::<()>(id, function, arguments.clone()),
        );
    }

    pub fn emit(&mut self, event: Event) {
        self.emit_with(event, ());
    }

    /// Asks the script that knows how to move an object.
    pub fn drag(&mut self, object: &Object, [dx, dy]: [i32; 2]) {
        self.emit_with(Event::Drag, (object.kind.to_string(), object.id, dx, dy));
    }

    pub fn begin_frame(&mut self) {
        let events = std::mem::take(&mut self.host_mut().pending_events);
        events.into_iter().for_each(|event| self.emit(event));
        self.emit(Event::FrameStart);
    }

    /// Sets the players' input, under what scripts hold or keep up.
    pub fn apply_input(&mut self, input: Input) {
        self.host_mut().apply_input(input);
    }

    /// Runs to the next stop, or for one instruction, and serves the hooks met.
    pub fn run(&mut self, one_step: bool) -> Stop {
        let (stop, registers) = {
            let host = &mut *self.host.borrow_mut();
            host.hooks.install(&mut host.console, &host.debugger_watches);
            let stop = if one_step {
                host.console.step()
            } else {
                host.console.run()
            };
            let registers = host.console.registers();
            let is_in = |verdict: &mut AwaitedVerdict| stop.contains(Stop::RETURN) && registers.s > verdict.level;
            for verdict in host.hooks.verdicts.extract_if(.., is_in) {
                host.recorder
                    .conclude(verdict.serial, Some(verdict.read(registers)), host.console.cycle());
            }
            self.accesses.clear();
            self.accesses.extend(host.console.accesses());
            (stop, registers)
        };
        for index in 0..self.accesses.len() {
            self.serve_access(self.accesses[index]);
        }
        let arguments = (
            registers.pc,
            registers.a,
            registers.x,
            registers.y,
            registers.s,
            registers.p.bits(),
        );
        let mut call = |engine: &mut Self, id, function: &Function| _ = engine.call::<()>(id, function, arguments);
        if stop.contains(Stop::RETURN) {
            self.for_hooks(
                |hook, _| matches!(hook.trigger, Trigger::Return(level) if registers.s > level),
                &mut call,
            );
        }
        for (_, event) in [(Stop::NMI, Event::Nmi), (Stop::IRQ, Event::Irq)]
            .into_iter()
            .filter(|&(reason, _)| stop.contains(reason))
        {
            self.emit(event);
        }
        if stop.contains(Stop::EXEC) {
            self.for_hooks(
                |hook, host| hook.watches(Watch::EXEC, registers.pc, &host.console),
                &mut call,
            );
        }
        stop
    }

    /// The watched reads and writes of the last stop.
    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// A hook that returns a number replaces the byte written, or the byte that a load put in its register.
    fn serve_access(&mut self, access: Access) {
        let Access {
            kind,
            address,
            value,
            previous,
            pc,
            ..
        } = access;
        self.for_hooks(
            |hook, host| hook.watches(kind, address, &host.console),
            |engine, id, function| {
                let Some(Some(replacement)) = engine.call::<Option<f64>>(id, function, (address, value, previous, pc))
                else {
                    return;
                };
                let (console, replacement) = (&mut engine.host_mut().console, replacement as i64 as u8);
                let mut registers = console.registers();
                match console.instruction_at(pc).mnemonic {
                    _ if replacement == value => return,
                    _ if kind == Watch::WRITE && (0x2000..0x6000).contains(&address) => {
                        return console.write_bus(address, replacement);
                    }
                    _ if kind == Watch::WRITE => return console.write(Memory::Cpu, address.into(), replacement),
                    Mnemonic::Lda => registers.a = replacement,
                    Mnemonic::Ldx => registers.x = replacement,
                    Mnemonic::Ldy => registers.y = replacement,
                    _ => return,
                }
                registers.p.set(hitscope_core::Status::ZERO, replacement == 0);
                registers.p.set(hitscope_core::Status::NEGATIVE, replacement >= 0x80);
                console.set_registers(registers);
            },
        );
    }

    /// Call when `run` has returned `Stop::FRAME`. Returns the frame before, whose verdicts are now all in.
    pub fn end_frame(&mut self) -> Option<FrameRecord> {
        let (note, uploads, settled, changes) = {
            let host = &mut *self.host.borrow_mut();
            (host.forced, host.jumps_this_frame) = Default::default();
            let (frame, console) = (host.console.frame().saturating_sub(1), &host.console);
            let note = FrameNote {
                frame,
                lag: console.lagged(),
                buttons: console.input().pads[0].bits(),
                ..FrameNote::default()
            };
            // A routine that never returns must not be waited for without end.
            let stale = host.hooks.verdicts.len().saturating_sub(MOST_AWAITED);
            host.hooks.verdicts.drain(..stale);
            let changes = host.contacts.update(frame, host.recorder.tests_of(frame));
            (note, console.sprite_uploads(), host.recorder.settle(), changes)
        };
        for change in changes {
            self.emit_with(Event::Contact, (change.began, api::TestTable(change.test)));
        }
        self.emit(Event::FrameEnd);
        self.emit(Event::Paint);
        self.host_mut().recorder.end_frame(note, uploads);
        settled
    }

    /// Tells the scripts that the run is over, and warns of the hooks that never fired.
    pub fn finish(&mut self) {
        self.emit(Event::Exit);
        let mut host = self.host_mut();
        let silent = host.hooks.list.iter().filter(|hook| !hook.fired);
        let warnings: Vec<String> = silent
            .filter_map(|hook| Some(format!("{}: {}", hook.origin.as_ref()?, hook.diagnose(&host.console))))
            .collect();
        warnings
            .into_iter()
            .for_each(|warning| host.say(Severity::Warning, warning));
    }

    /// The tests of the frame that has just ended.
    pub fn last_tests(&self) -> Vec<Test> {
        let host = self.host();
        host.recorder
            .tests_of(host.console.frame().saturating_sub(1))
            .cloned()
            .collect()
    }

    pub fn capture(&mut self) -> ScriptState {
        let hooks = self.host().hooks.clone();
        let capture = |(&id, script): (&usize, &Script)| {
            let roots: Vec<Function> = hooks
                .list
                .iter()
                .filter(|hook| hook.script == id)
                .map(|hook| hook.function.clone())
                .collect();
            Some((id, script.control::<Option<Table>>("capture", roots).ok()??))
        };
        let heaps = self.scripts.iter().filter_map(capture).collect();
        let mut host = self.host_mut();
        ScriptState {
            console: host.console.snapshot(),
            recorder: host.recorder.clone(),
            contacts: host.contacts.clone(),
            hooks,
            heaps,
        }
    }

    /// Takes console and scripts back together. A script loaded since then stays as it is.
    pub fn restore(&mut self, state: &ScriptState) {
        let restored: Vec<usize> = state
            .heaps
            .iter()
            .filter(|(id, heap)| {
                self.scripts
                    .get(id)
                    .is_some_and(|script| script.control::<()>("restore", heap).is_ok())
            })
            .map(|(id, _)| *id)
            .collect();
        let mut host = self.host_mut();
        host.console.restore(&state.console);
        (host.recorder, host.contacts, host.forced) =
            (state.recorder.clone(), state.contacts.clone(), Default::default());
        let fired: Vec<u64> = host
            .hooks
            .list
            .iter()
            .filter(|hook| hook.fired)
            .map(|hook| hook.id)
            .collect();
        host.hooks
            .remove(|hook| restored.contains(&hook.script) || matches!(hook.trigger, Trigger::Return(_)));
        let hooks = state.hooks.list.iter().filter(|hook| restored.contains(&hook.script));
        host.hooks.list.extend(hooks.map(|hook| Hook {
            fired: hook.fired || fired.contains(&hook.id),
            ..hook.clone()
        }));
        host.hooks.verdicts.clone_from(&state.hooks.verdicts);
        host.hooks.list.sort_by_key(|hook| hook.id);
    }

    /// Each script's `hs.state` and unfinished tests as text, by script name, for a savestate.
    pub fn save_variables(&self) -> BTreeMap<String, String> {
        self.scripts
            .values()
            .filter_map(|script| Some((script.source.name.clone(), script.control("save_variables", ()).ok()?)))
            .collect()
    }

    pub fn load_variables(&mut self, saved: &BTreeMap<String, String>) {
        for script in self.scripts.values() {
            if let Some(Err(error)) = saved
                .get(&script.source.name)
                .map(|text| script.control::<()>("load_variables", text.as_str()))
            {
                self.host.borrow_mut().say(Severity::Warning, error.message);
            }
        }
    }
}

impl Drop for Engine {
    /// The hooks hold functions of the Lua states, which hold the host.
    fn drop(&mut self) {
        self.host_mut().hooks.list.clear();
    }
}
