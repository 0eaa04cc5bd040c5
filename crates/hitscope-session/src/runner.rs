//! The run loop's steps: the console runs to a stop, and the observer is told.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use hitscope_collide::{Contacts, FrameNote, Test};
use hitscope_core::{Snapshot, Stop};

use crate::host::Forced;
use crate::knowledge::Calls;
use crate::{Event, FrameRecord, Host, Observer, Recorder, SharedHost, Variables};

struct Saved {
    console: Snapshot,
    recorder: Recorder,
    contacts: Contacts,
    calls: Calls,
    forced: [Forced; 4],
    pending_events: Vec<Event>,
    next_edit: usize,
    variables: Variables,
}

/// The console and the scripts' variables at the start of a frame.
#[derive(Clone)]
pub struct Checkpoint(Rc<Saved>);

impl Checkpoint {
    pub fn console(&self) -> &Snapshot {
        &self.0.console
    }

    pub(crate) fn next_edit(&self) -> usize {
        self.0.next_edit
    }

    pub(crate) fn variables(&self) -> &Variables {
        &self.0.variables
    }
}

/// A console and its observer. A [`Session`](crate::Session) drives one through its take.
pub struct Runner<O> {
    pub observer: O,
    host: SharedHost,
}

impl<O: Observer> Runner<O> {
    pub fn new(host: Host) -> Self {
        let host = Rc::new(RefCell::new(host));
        Self {
            observer: O::new(&host),
            host,
        }
    }

    pub fn host(&self) -> Ref<'_, Host> {
        self.host.borrow()
    }

    pub fn host_mut(&mut self) -> RefMut<'_, Host> {
        self.host.borrow_mut()
    }

    pub fn begin_frame(&mut self) {
        let events = std::mem::take(&mut self.host_mut().pending_events);
        for event in events {
            self.observer.notify(event);
        }
        self.observer.notify(Event::FrameStart);
    }

    /// Runs to the next stop, or for one instruction, and serves the hooks met.
    pub fn run(&mut self, one_step: bool) -> Stop {
        let wants_step = self.observer.prepare_run();
        let stop = match one_step || wants_step {
            true => self.host_mut().console.step(),
            false => self.host_mut().console.run(),
        };
        if wants_step || !stop.difference(Stop::FRAME).is_empty() {
            self.serve_knowledge(stop);
            self.observer.serve(stop);
        }
        stop
    }

    fn serve_knowledge(&mut self, stop: Stop) {
        let host = &mut *self.host.borrow_mut();
        host.knowledge.serve(stop, &host.console, &mut host.recorder);
    }

    /// Call when `run` has returned `Stop::FRAME`. Returns the frame before, whose verdicts are now all in.
    pub fn end_frame(&mut self) -> Option<FrameRecord> {
        let mut guard = self.host.borrow_mut();
        let host = &mut *guard;
        host.forced = Default::default();
        host.knowledge.end_frame();
        let note = FrameNote {
            frame: host.console.frame().saturating_sub(1),
            lag: host.console.lagged(),
            hurt: host.knowledge.harm.has_shown(&host.console),
            buttons: host.console.input().pads[0].bits(),
            ..FrameNote::default()
        };
        let uploads = host.console.sprite_uploads();
        let changes = host.contacts.update(note.frame, host.recorder.tests_of(note.frame));
        let settled = host.recorder.settle();
        drop(guard);

        for change in changes {
            self.observer.notify_contact(change);
        }
        self.observer.notify(Event::FrameEnd);
        self.observer.notify(Event::Paint);
        self.host_mut().recorder.end_frame(note, uploads);
        settled
    }

    /// The tests of the frame that has just ended.
    pub fn last_tests(&self) -> Vec<Test> {
        let host = self.host();
        let frame = host.console.frame().saturating_sub(1);
        host.recorder.tests_of(frame).cloned().collect()
    }

    /// The variables of a script that has more than `most_values` values are left out.
    pub fn capture(&mut self, most_values: usize) -> Checkpoint {
        let variables = self.observer.capture(most_values);
        let mut host = self.host_mut();
        Checkpoint(Rc::new(Saved {
            console: host.console.snapshot(),
            recorder: host.recorder.clone(),
            contacts: host.contacts.clone(),
            calls: host.knowledge.calls.clone(),
            forced: host.forced,
            pending_events: host.pending_events.clone(),
            next_edit: host.reel.next_edit,
            variables,
        }))
    }

    /// Takes console and scripts back together. Returns the names of the scripts that are not exactly as they were.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Vec<String> {
        let saved = &*checkpoint.0;
        let inexact = self.observer.restore(&saved.variables);
        let mut host = self.host_mut();
        host.console.restore(&saved.console);
        host.recorder = saved.recorder.clone();
        host.contacts = saved.contacts.clone();
        host.knowledge.calls = saved.calls.clone();
        host.forced = saved.forced;
        host.pending_events.clone_from(&saved.pending_events);
        host.reel.go_to(saved.console.frame(), saved.next_edit);
        inexact
    }
}
