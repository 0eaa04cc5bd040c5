//! The pairs of objects that are touching now.

use std::collections::BTreeMap;

use crate::{Object, Test};

/// A pair that is no longer tested at all stops touching after this many frames, which is longer than any test rate's gap.
const UNTESTED_FRAMES: u64 = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct ContactChange {
    pub began: bool,
    pub test: Test,
}

#[derive(Clone, Debug, Default)]
pub struct Contacts {
    /// The last hit of each pair.
    touching: BTreeMap<(Object, Object), Test>,
}

impl Contacts {
    pub fn touching(&self) -> impl Iterator<Item = &Test> {
        self.touching.values()
    }

    /// Takes in the tests that `frame` settled.
    pub fn update<'a>(&mut self, frame: u64, tests: impl IntoIterator<Item = &'a Test>) -> Vec<ContactChange> {
        let mut changes = Vec::new();
        for test in tests {
            if !test.hit && self.touching.is_empty() {
                continue;
            }
            let pair = (test.a.object.clone(), test.b.object.clone());
            // A miss among several tests of a pair in one frame does not undo a hit.
            let changed = match test.hit {
                true => self.touching.insert(pair, test.clone()).is_none(),
                false => {
                    self.touching.get(&pair).is_some_and(|last| last.frame != test.frame)
                        && self.touching.remove(&pair).is_some()
                }
            };
            if changed {
                changes.push(ContactChange {
                    began: test.hit,
                    test: test.clone(),
                });
            }
        }
        let stale = self
            .touching
            .extract_if(.., |_, last| frame.abs_diff(last.frame) > UNTESTED_FRAMES);
        changes.extend(stale.map(|(_, test)| ContactChange { began: false, test }));
        changes
    }
}
