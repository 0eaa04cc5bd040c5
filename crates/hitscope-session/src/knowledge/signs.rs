//! Watches a console for the signs that the player is hurt.

use hitscope_core::{Console, Stop, Watch};
use hitscope_profile::{Edge, HarmSign};

/// It is told of each frame's beginning and end, and of each watched instruction between them.
#[derive(Clone, Default)]
pub struct HarmWatch {
    /// Each with its byte as the frame began.
    signs: Vec<(HarmSign, u8)>,
    has_branched: bool,
}

impl HarmWatch {
    pub fn new(signs: impl IntoIterator<Item = HarmSign>) -> Self {
        Self {
            signs: signs.into_iter().map(|sign| (sign, 0)).collect(),
            has_branched: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.signs.is_empty()
    }

    fn edges(&self) -> impl Iterator<Item = Edge> {
        self.signs.iter().filter_map(|(sign, _)| sign.edge())
    }

    pub fn install_watches(&self, console: &mut Console) {
        for edge in self.edges() {
            console.watch(edge.pc..=edge.pc, Watch::EXEC);
        }
    }

    pub(crate) fn begin_frame(&mut self, console: &Console) {
        self.has_branched = false;
        for (sign, before) in &mut self.signs {
            if let HarmSign::Falls(address) | HarmSign::Blinks(address) = sign {
                *before = console.peek(address.0);
            }
        }
    }

    pub(crate) fn see_instruction(&mut self, console: &Console) {
        let is_next = |edge: Edge| Edge::ahead_of(console) == Some(edge);
        let is_met = self.edges().any(is_next);
        self.has_branched |= is_met;
    }

    /// Whether a sign has shown since the frame began.
    pub(crate) fn has_shown(&self, console: &Console) -> bool {
        let has_changed = |&(sign, before): &(HarmSign, u8)| match sign {
            HarmSign::Falls(address) => HarmSign::is_fall(before, console.peek(address.0)),
            HarmSign::Blinks(address) => HarmSign::is_winding(before, console.peek(address.0)),
            HarmSign::Taken(_) | HarmSign::NotTaken(_) => false,
        };
        self.has_branched || self.signs.iter().any(has_changed)
    }

    /// Runs a frame of a bare console that has the watches. Returns whether a sign showed.
    pub fn run_frame(&mut self, console: &mut Console) -> bool {
        self.begin_frame(console);
        while !console.run().contains(Stop::FRAME) {
            self.see_instruction(console);
        }
        self.has_shown(console)
    }
}
