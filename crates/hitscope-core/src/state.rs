//! Snapshots as bytes: MessagePack with field names, so that a later layout can read an earlier one.
//!
//! The stored names are the schema, which `tests/state-schema.txt` lists and a test holds the code to. A field that is
//! renamed keeps its stored name with `#[serde(rename)]`, and a new one has `#[serde(default)]`.

use crate::console::{Console, Snapshot};

#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error("the console's state is damaged ({0})")]
    Damaged(String),
    #[error("the state holds values that this console and cartridge cannot have")]
    Impossible,
}

impl Snapshot {
    pub fn to_bytes(&self) -> Vec<u8> {
        rmp_serde::to_vec_named(self).expect("the state is plain data")
    }
}

impl Console {
    /// Reads what [`Snapshot::to_bytes`] wrote for the same game. The console itself is not changed.
    pub fn parse_snapshot(&self, bytes: &[u8]) -> Result<Snapshot, StateError> {
        let mut snapshot: Snapshot =
            rmp_serde::from_slice(bytes).map_err(|error| StateError::Damaged(error.to_string()))?;
        let machine = &mut snapshot.machine;
        let plausible = [machine.cycle, machine.frame, machine.lag_frames, machine.oam_uploads]
            .iter()
            .all(|&count| count < 1 << 48)
            && machine.ppu.frames.wrapping_sub(machine.frame) <= 1
            && machine.ppu.is_plausible(machine.region, machine.cycle)
            && machine.apu.is_plausible(machine.region, machine.cycle)
            && machine
                .cartridge
                .reattach(&self.bus.machine.cartridge, &self.rom, machine.cycle);
        if plausible {
            Ok(snapshot)
        } else {
            Err(StateError::Impossible)
        }
    }
}
