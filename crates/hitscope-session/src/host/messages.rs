//! What scripts and the session have to say.

use super::Host;

/// Messages past this many between two looks are dropped.
const MOST_MESSAGES: usize = 100_000;
/// Past this many different warnings, new ones are no longer counted.
const MOST_COUNTED: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// What a script printed.
    Output,
    Notice,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub severity: Severity,
    pub text: String,
}

impl Host {
    /// A warning that has been given before is only counted.
    pub fn say(&mut self, severity: Severity, text: impl Into<String>) {
        let text = text.into();
        if self.is_copy && severity != Severity::Error {
            return;
        }
        if severity == Severity::Warning {
            if let Some(count) = self.warnings.get_mut(&text) {
                *count += 1;
                return;
            }
            if self.warnings.len() < MOST_COUNTED {
                self.warnings.insert(text.clone(), 1);
            }
        }
        if self.messages.len() < MOST_MESSAGES {
            self.messages.push(Message { severity, text });
        }
    }

    /// Says how often each warning was repeated, and lets all be given again.
    pub(crate) fn count_up_warnings(&mut self) {
        for (text, count) in std::mem::take(&mut self.warnings) {
            if count > 1 {
                let text = format!("{text} ({count} times in all)");
                self.messages.push(Message {
                    severity: Severity::Warning,
                    text,
                });
            }
        }
    }
}
