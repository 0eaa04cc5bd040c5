//! What earlier releases offered and this one has replaced.

use std::cell::RefMut;

use crate::{Host, Observer, Session};

impl<O: Observer> Session<O> {
    #[deprecated(note = "use `change`, or the setter for what is to be changed")]
    pub fn host_mut(&mut self) -> RefMut<'_, Host> {
        self.runner.host_mut()
    }

    /// Call after changing the console through `host_mut`, so that going back and forward again keeps the change.
    #[deprecated(note = "`change` keeps each change in the take by itself")]
    pub fn note_edit(&mut self) {
        self.record_console_as_it_is();
    }
}
