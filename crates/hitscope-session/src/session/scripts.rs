//! A session's scripts.

use std::ops::Range;

use hitscope_collide::Object;
use hitscope_formats::RowEdit;

use super::Session;
use crate::{Dialect, Editor, Observer, OptionValue, ScriptError, ScriptSource};

/// What scripts have asked of the session's owner.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Requests {
    /// To pause, or to go on.
    pub pause: Option<bool>,
    /// To end the run, with this status.
    pub exit: Option<u8>,
}

/// hitscope's own dialect has no call that reads the picture. A script that loads other code may do anything.
fn may_look(source: &ScriptSource) -> bool {
    let is_native = source.dialect.unwrap_or_else(|| Dialect::recognise(&source.code)) == Dialect::Native;
    let code = String::from_utf8_lossy(&source.code);
    let loads_code = code.matches("require").count() > 1 || code.contains("load") || code.contains("dofile");
    !is_native || loads_code || code.contains("exit")
}

impl<O: Observer> Session<O> {
    /// Returns the script's number. The facts so far are dropped, as they lack its tests.
    pub fn add_script(&mut self, source: ScriptSource) -> Result<usize, ScriptError> {
        let id = self.by_hand(|observer| observer.load(source.clone()))?;
        self.scripts_may_look |= may_look(&source);
        self.scripts.push((id, source));
        self.disagreeing.clear();
        self.timeline.forget_from(0);
        self.runner.host_mut().count_up_warnings();
        Ok(id)
    }

    /// Adds an empty script that copies do not get, among whose globals expressions can be evaluated.
    pub fn add_prompt(&mut self, name: &str) -> Result<usize, ScriptError> {
        self.runner.observer.load(ScriptSource::native(name, ""))
    }

    pub fn remove_script(&mut self, id: usize) {
        self.runner.observer.unload(id);
        self.scripts.retain(|(known, _)| *known != id);
        self.timeline.forget_from(0);
    }

    pub fn has_scripts(&self) -> bool {
        !self.scripts.is_empty()
    }

    /// Whether a script may read the picture, or end the run on any frame, so that every frame has to be drawn.
    pub fn scripts_may_look(&self) -> bool {
        self.scripts_may_look
    }

    pub fn is_running(&self, script: usize) -> bool {
        self.runner.observer.is_running(script)
    }

    pub(crate) fn running_scripts(&self) -> impl DoubleEndedIterator<Item = &(usize, ScriptSource)> {
        self.scripts.iter().filter(|(id, _)| self.is_running(*id))
    }

    /// The running script that has most of an expression's words in it, and so probably the globals that it uses.
    pub fn script_for(&self, expression: &str) -> Option<usize> {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let words: Vec<&str> = expression.split(|letter| !is_in_word(letter)).collect();
        let shared_words = |source: &ScriptSource| {
            let code = String::from_utf8_lossy(&source.code);
            words.iter().filter(|word| code.contains(**word)).count()
        };
        self.running_scripts()
            .max_by_key(|(_, source)| shared_words(source))
            .map(|(id, _)| *id)
    }

    /// The errors that have stopped scripts since the last look.
    pub fn take_errors(&mut self) -> Vec<ScriptError> {
        self.runner.observer.take_errors()
    }

    pub fn take_requests(&mut self) -> Requests {
        let mut host = self.runner.host_mut();
        Requests {
            pause: host.wants_pause.take(),
            exit: host.exit_status.take(),
        }
    }

    /// Tells scripts which rows of the input editor are selected, or that it is closed.
    pub fn set_editor(&mut self, selection: Option<Range<u64>>) {
        let timeline = self.timeline.clone();
        let editor = selection.map(|selection| Editor {
            selection,
            timeline,
            edits: Vec::new(),
            destination: None,
        });
        self.runner.host_mut().editor = editor;
    }

    /// The edits that scripts have asked the input editor for, and the frame that they want to see.
    pub fn take_editor_requests(&mut self) -> (Vec<RowEdit>, Option<u64>) {
        match &mut self.runner.host_mut().editor {
            Some(editor) => (std::mem::take(&mut editor.edits), editor.destination.take()),
            None => (Vec::new(), None),
        }
    }

    pub fn set_option(&mut self, name: &str, value: OptionValue) {
        if let Some(option) = self.runner.host_mut().options.get_mut(name) {
            option.value = value;
        }
    }

    /// Whether Lua takes an expression for true, among a script's globals.
    pub fn holds(&self, script: usize, condition: &str) -> Result<bool, ScriptError> {
        self.runner.observer.holds(script, condition)
    }

    /// As `holds`, but a result that is not true or false is an error.
    pub fn decide(&self, script: usize, condition: &str) -> Result<bool, ScriptError> {
        self.runner.observer.decide(script, condition)
    }

    /// The number that an expression gives.
    pub fn measure(&self, script: usize, expression: &str) -> Result<f64, ScriptError> {
        self.runner.observer.measure(script, expression)
    }

    /// Runs Lua that the user typed, and spells the results. What it changes becomes part of the take.
    pub fn evaluate(&mut self, script: usize, code: &str) -> Result<String, ScriptError> {
        self.by_hand(|observer| observer.evaluate(script, code))
    }

    /// Has the script that knows how move an object.
    pub fn drag(&mut self, object: &Object, by: [i32; 2]) {
        self.by_hand(|observer| observer.drag(object, by));
    }

    /// Lets scripts act for the user, who can change a frame that was played.
    fn by_hand<T>(&mut self, act: impl FnOnce(&mut O) -> T) -> T {
        let is_original = !self.host().is_copy;
        self.runner.host_mut().reel.is_by_hand = is_original;
        let result = act(&mut self.runner.observer);
        self.runner.host_mut().reel.is_by_hand = false;
        self.drop_what_is_stale();
        result
    }
}
