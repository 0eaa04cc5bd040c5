//! The 24C01 and 24C02 serial EEPROMs, driven over two wires.

use serde::{Deserialize, Serialize};

use super::bit;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Idle,
    Select,
    Address,
    Write,
    Read,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Eeprom {
    #[serde(with = "serde_bytes")]
    pub cells: Vec<u8>,
    pub pulls_low: bool,
    phase: Phase,
    /// Rising clock edges in this byte; the ninth is its acknowledgement.
    clocks: u8,
    byte: u8,
    address: u8,
    clock: bool,
    data: bool,
}

impl Eeprom {
    pub fn new(size: usize) -> Self {
        Self {
            cells: vec![0; size],
            ..Self::default()
        }
    }

    pub fn drive(&mut self, clock: bool, data: bool) {
        match (std::mem::replace(&mut self.clock, clock), clock) {
            // Data that changes while the clock is high marks a start or a stop.
            (true, true) if data != self.data => {
                (self.phase, self.clocks, self.pulls_low) = (if data { Phase::Idle } else { Phase::Select }, 0, false)
            }
            _ if self.phase == Phase::Idle => {}
            (false, true) => {
                self.clocks = self.clocks.saturating_add(1);
                if self.clocks <= 8 {
                    self.byte = self.byte << 1 | u8::from(data);
                } else if self.phase == Phase::Read && data && !self.pulls_low {
                    self.phase = Phase::Idle;
                }
            }
            (true, false) if self.clocks == 8 => self.finish_byte(),
            (true, false) => {
                self.clocks %= 9;
                let cell = self.cells.get(usize::from(self.address)).copied().unwrap_or(0);
                self.pulls_low = self.phase == Phase::Read && !bit(cell, 7 - (self.clocks & 7));
            }
            _ => {}
        }
        self.data = data;
    }

    fn finish_byte(&mut self) {
        let small = self.cells.len() == 128;
        let direction = if bit(self.byte, 0) { Phase::Read } else { Phase::Write };
        self.pulls_low = self.phase != Phase::Read;
        match self.phase {
            // The 24C01 has no device address: its first byte is the cell's.
            Phase::Select if small => (self.address, self.phase) = (self.byte >> 1, direction),
            Phase::Select if self.byte >> 4 != 0xA => (self.phase, self.pulls_low) = (Phase::Idle, false),
            Phase::Select => {
                self.phase = if direction == Phase::Read {
                    Phase::Read
                } else {
                    Phase::Address
                }
            }
            Phase::Address => (self.address, self.phase) = (self.byte, Phase::Write),
            phase => {
                if let Some(cell) = self
                    .cells
                    .get_mut(usize::from(self.address))
                    .filter(|_| phase == Phase::Write)
                {
                    *cell = self.byte;
                }
                self.address = self.address.wrapping_add(1) & if small { 0x7F } else { 0xFF };
            }
        }
    }
}
