//! What earlier releases offered and this one has replaced.
#![allow(deprecated)]

use std::cell::{Ref, RefMut};
use std::collections::BTreeMap;

use hitscope_collide::{Object, Test};
use hitscope_core::{Access, Input, Snapshot, Stop};
use hitscope_session::{Checkpoint, Event, FrameRecord, Host, Observer, Runner, ScriptError, ScriptSource};

use crate::Scripts;

#[deprecated(note = "use a `Session`'s checkpoints")]
pub struct ScriptState {
    pub console: Snapshot,
    checkpoint: Checkpoint,
}

#[deprecated(note = "use a `Session`")]
pub struct Engine {
    runner: Runner<Scripts>,
    has_accesses: bool,
}

impl Engine {
    pub fn new(host: Host) -> Self {
        Self {
            runner: Runner::new(host),
            has_accesses: false,
        }
    }

    pub fn host(&self) -> Ref<'_, Host> {
        self.runner.host()
    }

    pub fn host_mut(&mut self) -> RefMut<'_, Host> {
        self.runner.host_mut()
    }

    pub fn load(&mut self, source: ScriptSource) -> Result<usize, ScriptError> {
        self.runner.observer.load(source)
    }

    pub fn unload(&mut self, id: usize) {
        self.runner.observer.unload(id);
    }

    pub fn is_running(&self, id: usize) -> bool {
        self.runner.observer.is_running(id)
    }

    pub fn take_errors(&mut self) -> Vec<ScriptError> {
        self.runner.observer.take_errors()
    }

    pub fn evaluate(&self, id: usize, code: &str) -> Result<String, ScriptError> {
        self.runner.observer.evaluate(id, code)
    }

    pub fn holds(&self, id: usize, condition: &str) -> Result<bool, ScriptError> {
        self.runner.observer.holds(id, condition)
    }

    pub fn emit(&mut self, event: Event) {
        self.runner.observer.notify(event);
    }

    pub fn drag(&mut self, object: &Object, by: [i32; 2]) {
        self.runner.observer.drag(object, by);
    }

    pub fn begin_frame(&mut self) {
        self.runner.begin_frame();
    }

    pub fn apply_input(&mut self, input: Input) {
        self.runner.apply_input(input);
    }

    pub fn run(&mut self, one_step: bool) -> Stop {
        let stop = self.runner.run(one_step);
        self.has_accesses = stop.contains(Stop::ACCESS);
        stop
    }

    pub fn accesses(&self) -> &[Access] {
        if self.has_accesses {
            self.runner.observer.accesses()
        } else {
            &[]
        }
    }

    pub fn end_frame(&mut self) -> Option<FrameRecord> {
        self.runner.end_frame()
    }

    pub fn finish(&mut self) {
        self.runner.observer.finish();
    }

    pub fn last_tests(&self) -> Vec<Test> {
        self.runner.last_tests()
    }

    pub fn capture(&mut self) -> ScriptState {
        let checkpoint = self.runner.capture(usize::MAX);
        ScriptState {
            console: checkpoint.console().clone(),
            checkpoint,
        }
    }

    pub fn restore(&mut self, state: &ScriptState) {
        self.runner.restore(&state.checkpoint);
        self.runner.host_mut().console.restore(&state.console);
    }

    pub fn save_variables(&self) -> BTreeMap<String, String> {
        self.runner.observer.save_variables()
    }

    pub fn load_variables(&mut self, saved: &BTreeMap<String, String>) {
        self.runner.observer.load_variables(saved);
    }
}
