//! What a session needs of the scripts that watch it.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use hitscope_collide::{Cell, ContactChange, Object};
use hitscope_core::Stop;

use crate::{Dialect, Event, SharedHost};

#[derive(Clone, Debug, PartialEq)]
pub struct ScriptSource {
    /// What messages call it.
    pub name: String,
    pub code: Vec<u8>,
    /// Its folder is the one that it may use. A bundled script has none.
    pub path: Option<PathBuf>,
    /// `None` to recognise it.
    pub dialect: Option<Dialect>,
    pub trusted: bool,
}

impl ScriptSource {
    /// An untrusted script in hitscope's own dialect that comes from no file.
    pub fn native(name: &str, code: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            code: code.into(),
            path: None,
            dialect: Some(Dialect::Native),
            trusted: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ScriptError {
    pub message: String,
    /// The calls that led there, innermost first, in the script's own files.
    pub traceback: Vec<String>,
}

impl ScriptError {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            traceback: Vec::new(),
        }
    }
}

/// The scripts' variables at one moment, in a form that only their observer knows.
pub type Variables = Rc<dyn Any>;

/// A set of scripts, each known by a number. The host is never borrowed while one of these is called.
pub trait Observer {
    fn new(host: &SharedHost) -> Self;

    /// Runs a script's top level, and returns its number.
    fn load(&mut self, source: ScriptSource) -> Result<usize, ScriptError>;
    fn unload(&mut self, script: usize);
    fn is_running(&self, script: usize) -> bool;
    /// The errors that have stopped scripts since the last look.
    fn take_errors(&mut self) -> Vec<ScriptError>;

    /// Evaluates an expression or a statement among a script's globals, and spells the results.
    fn evaluate(&self, script: usize, code: &str) -> Result<String, ScriptError>;
    /// Whether Lua would take an expression for true.
    fn holds(&self, script: usize, condition: &str) -> Result<bool, ScriptError>;
    /// As `holds`, but a result that is not true or false is an error.
    fn decide(&self, script: usize, condition: &str) -> Result<bool, ScriptError>;
    fn measure(&self, script: usize, expression: &str) -> Result<f64, ScriptError>;
    /// The cells of the picture that has just been drawn; `None` if no script declares any.
    fn terrain(&self) -> Result<Option<Vec<Cell>>, ScriptError>;

    /// Sets the console's watches before a run. Returns whether the run is to be of one instruction only.
    fn prepare_run(&mut self) -> bool;
    /// Serves the watches that stopped a run.
    fn serve(&mut self, stop: Stop);
    fn notify(&mut self, event: Event);
    fn notify_contact(&mut self, change: ContactChange);
    /// Asks the script that knows how to move an object.
    fn drag(&mut self, object: &Object, by: [i32; 2]);
    /// Time has jumped, so the routines that were running will not return.
    fn forget_calls(&mut self);
    /// Tells the scripts that the run is over.
    fn finish(&mut self);

    /// A script that has more than `most_values` values is left out.
    fn capture(&mut self, most_values: usize) -> Variables;
    /// Returns the names of the scripts that are not exactly as they were. One loaded since then stays as it is.
    fn restore(&mut self, variables: &Variables) -> Vec<String>;
    /// Each script's `hs.state` as text, by the script's name.
    fn save_variables(&self) -> BTreeMap<String, String>;
    fn load_variables(&mut self, saved: &BTreeMap<String, String>);
}

/// The observer of a session that runs no Lua, as in inference or on a web page.
pub struct NoScripts(SharedHost);

fn no_lua<T>() -> Result<T, ScriptError> {
    Err(ScriptError::new("this session runs no scripts"))
}

impl Observer for NoScripts {
    fn new(host: &SharedHost) -> Self {
        Self(host.clone())
    }

    fn load(&mut self, _: ScriptSource) -> Result<usize, ScriptError> {
        no_lua()
    }

    fn unload(&mut self, _: usize) {}

    fn is_running(&self, _: usize) -> bool {
        false
    }

    fn take_errors(&mut self) -> Vec<ScriptError> {
        Vec::new()
    }

    fn evaluate(&self, _: usize, _: &str) -> Result<String, ScriptError> {
        no_lua()
    }

    fn holds(&self, _: usize, _: &str) -> Result<bool, ScriptError> {
        no_lua()
    }

    fn decide(&self, _: usize, _: &str) -> Result<bool, ScriptError> {
        no_lua()
    }

    fn measure(&self, _: usize, _: &str) -> Result<f64, ScriptError> {
        no_lua()
    }

    fn terrain(&self) -> Result<Option<Vec<Cell>>, ScriptError> {
        Ok(None)
    }

    fn prepare_run(&mut self) -> bool {
        self.0.borrow_mut().prepare_watches(None, false);
        false
    }

    fn serve(&mut self, _: Stop) {}

    fn notify(&mut self, _: Event) {}

    fn notify_contact(&mut self, _: ContactChange) {}

    fn drag(&mut self, _: &Object, _: [i32; 2]) {}

    fn forget_calls(&mut self) {}

    fn finish(&mut self) {}

    fn capture(&mut self, _: usize) -> Variables {
        Rc::new(())
    }

    fn restore(&mut self, _: &Variables) -> Vec<String> {
        Vec::new()
    }

    fn save_variables(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    fn load_variables(&mut self, _: &BTreeMap<String, String>) {}
}
