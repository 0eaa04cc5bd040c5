//! The scripts of a session, and the calls into their hooks. Nothing is borrowed while a script runs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use hitscope_collide::{Cell, ContactChange, Object, Rect};
use hitscope_core::{Access, Console, Memory, Registers, Stop, Watch};
use hitscope_formats::Change;
use hitscope_session::{Event, Observer, ScriptError, ScriptSource, Severity, SharedHost, Source, Variables};
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Table};

use crate::api::TestTable;
use crate::context::{Context, Shared};
use crate::hooks::{Hook, Hooks, Trigger};
use crate::replaced_read;
use crate::script::Script;

/// A hook's function, and the number of its script.
type Callback = (usize, Function);

struct Captured {
    hooks: Hooks,
    /// By script; `None` for one that had too many values.
    heaps: BTreeMap<usize, Option<Table>>,
}

pub struct Scripts {
    shared: Rc<Shared>,
    scripts: BTreeMap<usize, Script>,
    /// Numbers are never reused, as old checkpoints refer to them.
    next_number: usize,
    errors: Vec<ScriptError>,
    /// A script whose terrain has failed. It is stopped when the next frame ends.
    failed_terrain: RefCell<Option<(usize, ScriptError)>>,
    /// Kept between calls for their memory.
    due: Vec<Callback>,
    accesses: Vec<Access>,
}

impl Scripts {
    fn stop_script(&mut self, script: usize, error: ScriptError) {
        self.errors.push(error);
        self.unload(script);
    }

    fn call<R: FromLuaMulti>(&mut self, (script, function): &Callback, arguments: impl IntoLuaMulti) -> Option<R> {
        match self.scripts.get(script)?.call(function, arguments) {
            Ok(result) => Some(result),
            Err(error) => {
                self.stop_script(*script, error);
                None
            }
        }
    }

    /// The callbacks of the chosen hooks. What they add or remove takes effect after all have been called.
    fn choose(&mut self, is_chosen: impl Fn(&Hook, &Console) -> bool) -> Vec<Callback> {
        let mut due = std::mem::take(&mut self.due);
        due.clear();
        let Context { host, mut ledger } = self.shared.context();
        ledger.hooks.list.retain_mut(|hook| {
            if !is_chosen(hook, &host.console) {
                return true;
            }
            hook.fired = true;
            due.push((hook.script, hook.function.clone()));
            !hook.trigger.fires_once()
        });
        due
    }

    fn call_hooks(&mut self, is_chosen: impl Fn(&Hook, &Console) -> bool, arguments: impl IntoLuaMulti + Clone) {
        let due = self.choose(is_chosen);
        for callback in &due {
            self.call::<()>(callback, arguments.clone());
        }
        self.due = due;
    }

    fn emit(&mut self, event: Event, arguments: impl IntoLuaMulti + Clone) {
        self.call_hooks(|hook, _| hook.trigger == Trigger::Event(event), arguments);
    }

    /// A hook that returns a number replaces the byte that was read or written.
    fn serve_access(&mut self, access: Access) {
        let Access {
            kind,
            address,
            value,
            previous,
            pc,
            ..
        } = access;
        let due = self.choose(|hook, console| hook.watches(kind, address, console));
        for callback in &due {
            let returned = self
                .call::<Option<f64>>(callback, (address, value, previous, pc))
                .flatten();
            let replacement = returned.map(|number| number as i64 as u8);
            if let Some(replacement) = replacement.filter(|&replacement| replacement != value) {
                self.replace(access, replacement);
            }
        }
        self.due = due;
    }

    fn replace(&self, access: Access, replacement: u8) {
        let address = access.address;
        let write = |value| match address {
            0x2000..0x6000 => Change::BusWrite { address, value },
            _ => Change::Write {
                memory: Memory::Cpu,
                address: address.into(),
                value,
            },
        };
        let mut host = self.shared.host.borrow_mut();
        let mut changes = Vec::new();
        if access.kind == Watch::WRITE {
            changes.push(write(replacement));
        } else {
            let after = host.console.registers();
            let before = Registers {
                pc: after.pc,
                s: after.s,
                ..host.console.registers_before_access()
            };
            let mnemonic = host.console.instruction_at(access.pc).mnemonic;
            if let Some(redone) = replaced_read::redo(mnemonic, before, replacement) {
                changes.push(Change::Registers(redone.registers));
                changes.extend(redone.written.map(write));
            }
        }
        for change in changes {
            // Only a state can fail to apply.
            let _ = host.change(change);
        }
    }

    /// Serves the hooks that wait for a cycle or a number of instructions.
    fn serve_timers(&mut self) {
        for hook in &mut self.shared.ledger.borrow_mut().hooks.list {
            if let Trigger::Steps(left) = &mut hook.trigger {
                *left = left.saturating_sub(1);
            }
        }
        let is_due = |hook: &Hook, console: &Console| match hook.trigger {
            Trigger::Cycle(cycle) => console.cycle() >= cycle,
            Trigger::Steps(left) => left == 0,
            _ => false,
        };
        self.call_hooks(is_due, ());
    }

    fn end_frame(&mut self) {
        if let Some((script, error)) = self.failed_terrain.take() {
            self.stop_script(script, error);
        }
        self.shared.ledger.borrow_mut().jumps_this_frame = 0;
    }

    fn control<R: FromLuaMulti>(&self, script: usize, name: &str, code: &str) -> Result<R, ScriptError> {
        let script = self
            .scripts
            .get(&script)
            .ok_or_else(|| ScriptError::new("the script has stopped"))?;
        script.control(name, code)
    }
}

/// A script gives each cell as x, y, width, height and class.
fn read_cells(rows: Vec<Table>) -> mlua::Result<Vec<Cell>> {
    let mut cells = Vec::with_capacity(rows.len());
    for row in rows {
        let area = Rect {
            x: row.raw_get(1)?,
            y: row.raw_get(2)?,
            w: row.raw_get(3)?,
            h: row.raw_get(4)?,
        };
        cells.push(Cell {
            area,
            class: row.raw_get::<String>(5)?.into(),
        });
    }
    Ok(cells)
}

impl Observer for Scripts {
    fn new(host: &SharedHost) -> Self {
        Self {
            shared: Rc::new(Shared {
                host: host.clone(),
                ledger: RefCell::default(),
            }),
            scripts: BTreeMap::new(),
            next_number: 0,
            errors: Vec::new(),
            failed_terrain: RefCell::new(None),
            due: Vec::new(),
            accesses: Vec::new(),
        }
    }

    fn load(&mut self, source: ScriptSource) -> Result<usize, ScriptError> {
        let number = self.next_number;
        self.next_number += 1;
        let name = source.name.clone();
        let named = |error: mlua::Error| ScriptError::new(format!("{name}: {error}"));
        let script = Script::new(source, number, &self.shared).map_err(named)?;
        let code = script.lua.create_string(&script.source.code).map_err(named)?;
        let ran = script.control::<()>("run", code);
        self.scripts.insert(number, script);
        if let Err(error) = ran {
            self.unload(number);
            return Err(error);
        }
        Ok(number)
    }

    fn unload(&mut self, script: usize) {
        let mut context = self.shared.context();
        context.ledger.hooks.remove(|hook| hook.script == script);
        context.forget_declarations(Source::Script(script));
        context.recorder.clear_drawings();
        drop(context);
        self.scripts.remove(&script);
    }

    fn is_running(&self, script: usize) -> bool {
        self.scripts.contains_key(&script)
    }

    fn take_errors(&mut self) -> Vec<ScriptError> {
        std::mem::take(&mut self.errors)
    }

    fn evaluate(&self, script: usize, code: &str) -> Result<String, ScriptError> {
        if self.is_running(script) {
            self.control(script, "evaluate", code)
        } else {
            Ok(String::new())
        }
    }

    fn holds(&self, script: usize, condition: &str) -> Result<bool, ScriptError> {
        if self.is_running(script) {
            self.control(script, "holds", condition)
        } else {
            Ok(false)
        }
    }

    fn decide(&self, script: usize, condition: &str) -> Result<bool, ScriptError> {
        self.control(script, "decide", condition)
    }

    fn measure(&self, script: usize, expression: &str) -> Result<f64, ScriptError> {
        self.control(script, "measure", expression)
    }

    fn terrain(&self) -> Result<Option<Vec<Cell>>, ScriptError> {
        let mut cells: Option<Vec<Cell>> = None;
        for (&number, script) in &self.scripts {
            let rows = script.control::<Option<Vec<Table>>>("terrain", ());
            let read = |rows: Option<_>| rows.map(read_cells).transpose().map_err(|error| script.explain(&error));
            match rows.and_then(read) {
                Ok(Some(more)) => cells.get_or_insert_default().extend(more),
                Ok(None) => {}
                Err(error) => {
                    self.failed_terrain.replace(Some((number, error.clone())));
                    return Err(error);
                }
            }
        }
        Ok(cells)
    }

    fn prepare_run(&mut self) -> bool {
        let Context { mut host, mut ledger } = self.shared.context();
        ledger.hooks.install(&mut host)
    }

    fn serve(&mut self, stop: Stop) {
        let host = self.shared.host.borrow();
        let cpu = host.console.registers();
        self.accesses.clear();
        self.accesses.extend(host.console.accesses());
        drop(host);

        let arguments = (cpu.pc, cpu.a, cpu.x, cpu.y, cpu.s, cpu.p.bits());
        for index in 0..self.accesses.len() {
            self.serve_access(self.accesses[index]);
        }
        if stop.contains(Stop::RETURN) {
            self.call_hooks(
                |hook, _| matches!(hook.trigger, Trigger::Return(level) if cpu.s > level),
                arguments,
            );
        }
        if stop.contains(Stop::NMI) {
            self.notify(Event::Nmi);
        }
        if stop.contains(Stop::IRQ) {
            self.notify(Event::Irq);
        }
        if stop.contains(Stop::EXEC) {
            self.call_hooks(|hook, console| hook.watches(Watch::EXEC, cpu.pc, console), arguments);
        } else if self.shared.ledger.borrow().hooks.has_timers {
            self.serve_timers();
        }
    }

    fn notify(&mut self, event: Event) {
        if event == Event::FrameEnd {
            self.end_frame();
        }
        self.emit(event, ());
    }

    fn notify_contact(&mut self, change: ContactChange) {
        self.emit(Event::Contact, (change.began, TestTable(change.test)));
    }

    fn drag(&mut self, object: &Object, [dx, dy]: [i32; 2]) {
        self.emit(Event::Drag, (object.kind.to_string(), object.id, dx, dy));
    }

    fn forget_calls(&mut self) {
        self.shared.ledger.borrow_mut().hooks.forget_calls();
    }

    /// Also warns of the hooks that never fired.
    fn finish(&mut self) {
        self.notify(Event::Exit);
        let Context { mut host, ledger } = self.shared.context();
        let warning = |origin: &str, trigger: &Trigger| format!("{origin}: {}", trigger.diagnose(&host.console));
        let mut warnings = Vec::new();
        for (origin, site) in host.knowledge.silent_routines() {
            let trigger = match site.prg {
                Some(offset) => Trigger::Prg(Watch::EXEC, offset..=offset),
                None => Trigger::Cpu(Watch::EXEC, site.pc.into()..=site.pc.into()),
            };
            warnings.push(warning(origin, &trigger));
        }
        for hook in ledger.hooks.list.iter().filter(|hook| !hook.fired) {
            warnings.extend(hook.origin.as_ref().map(|origin| warning(origin, &hook.trigger)));
        }
        for text in warnings {
            host.say(Severity::Warning, text);
        }
    }

    fn capture(&mut self, most_values: usize) -> Variables {
        let hooks = self.shared.ledger.borrow().hooks.clone();
        let most_values = most_values.min(i64::MAX as usize);
        let mut heaps = BTreeMap::new();
        for (&number, script) in &self.scripts {
            let its_hooks = hooks.list.iter().filter(|hook| hook.script == number);
            let roots: Vec<Function> = its_hooks.map(|hook| hook.function.clone()).collect();
            let heap = script.control::<Option<Table>>("capture", (roots, most_values));
            heaps.insert(number, heap.ok().flatten());
        }
        Rc::new(Captured { hooks, heaps })
    }

    fn restore(&mut self, variables: &Variables) -> Vec<String> {
        let captured: &Captured = variables.downcast_ref().expect("the variables come from `capture`");
        let mut restored = Vec::new();
        let mut inexact = Vec::new();
        for (number, heap) in &captured.heaps {
            let Some(script) = self.scripts.get(number) else {
                continue;
            };
            let is_exact = heap
                .as_ref()
                .and_then(|heap| script.control::<bool>("restore", heap).ok());
            if is_exact.is_some() {
                restored.push(*number);
            }
            if is_exact != Some(true) {
                inexact.push(script.source.name.clone());
            }
        }
        self.shared
            .ledger
            .borrow_mut()
            .hooks
            .restore(&captured.hooks, &restored);
        inexact
    }

    fn save_variables(&self) -> BTreeMap<String, String> {
        let mut saved = BTreeMap::new();
        for script in self.scripts.values() {
            if let Ok(text) = script.control("save_variables", ()) {
                saved.insert(script.source.name.clone(), text);
            }
        }
        saved
    }

    fn load_variables(&mut self, saved: &BTreeMap<String, String>) {
        for script in self.scripts.values() {
            let Some(text) = saved.get(&script.source.name) else {
                continue;
            };
            if let Err(error) = script.control::<()>("load_variables", text.as_str()) {
                self.shared.host.borrow_mut().say(Severity::Warning, error.message);
            }
        }
    }
}

impl Drop for Scripts {
    /// The hooks hold functions of the Lua states, which hold the hooks.
    fn drop(&mut self) {
        self.shared.ledger.borrow_mut().hooks.list.clear();
    }
}
