//! The disk drive. A side is one spiral track, which passes under the head from its start to its end like a tape.

use std::sync::Arc;

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::cartridge::Rom;
use crate::cartridge::rom::TRACK_SIZE;

/// 96.4 kilobits a second.
const BYTE_CYCLES: u32 = 149;
const REWIND_CYCLES: u32 = 50_000;
/// Games want to see the drive empty for a while before they take a disk for a new one.
const SWAP_CYCLES: u32 = 1_800_000;

bitflags! {
    /// $4025.
    #[derive(Clone, Copy, Default, Serialize, Deserialize)]
    pub struct Control: u8 {
        const MOTOR = 0x01;
        const HOLD_AT_START = 0x02;
        const READ = 0x04;
        const HORIZONTAL_MIRRORING = 0x08;
        const CHECKSUM = 0x10;
        /// The head is in a block, or about to be, and not in a gap.
        const BLOCK = 0x40;
        const IRQ = 0x80;
        const _ = !0;
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cartridge) struct Drive {
    pub control: Control,
    pub incoming: u8,
    pub outgoing: u8,
    pub has_byte: bool,
    pub wants_irq: bool,
    /// Snapshots share them until the game writes.
    tracks: Arc<ByteBuf>,
    side: Option<u8>,
    /// Until that side is really in the drive.
    swap_wait: u32,
    /// `None` while the head has yet to reach the track's start.
    position: Option<u32>,
    /// Until the next byte is under the head.
    wait: u32,
    has_seen_mark: bool,
}

impl Drive {
    pub fn new(rom: &Rom) -> Self {
        Self {
            tracks: Arc::new(rom.tracks().into()),
            side: Some(0),
            wait: REWIND_CYCLES,
            ..Self::default()
        }
    }

    pub fn tracks(&self) -> &[u8] {
        &self.tracks
    }

    pub fn tracks_mut(&mut self) -> &mut [u8] {
        Arc::make_mut(&mut self.tracks).as_mut_slice()
    }

    pub fn side(&self) -> Option<u8> {
        self.side
    }

    /// A side that takes the place of another goes in a second later.
    pub fn insert(&mut self, side: Option<u8>) {
        self.swap_wait = if self.side.is_some() && side.is_some() {
            SWAP_CYCLES
        } else {
            0
        };
        self.side = side.filter(|&side| usize::from(side) < self.tracks.len() / TRACK_SIZE);
        self.rewind();
    }

    fn rewind(&mut self) {
        self.position = None;
        self.wait = REWIND_CYCLES;
        self.has_seen_mark = false;
    }

    pub fn set_control(&mut self, control: Control) {
        self.control = control;
        self.wants_irq = false;
        self.has_seen_mark &= control.contains(Control::BLOCK);
        if !control.contains(Control::MOTOR) {
            self.rewind();
        }
    }

    pub fn acknowledge(&mut self) {
        self.has_byte = false;
        self.wants_irq = false;
    }

    fn has_disk(&self) -> bool {
        self.side.is_some() && self.swap_wait == 0
    }

    /// $4032: no disk, not ready, and not writable.
    pub fn status(&self) -> u8 {
        match (self.has_disk(), self.position) {
            (false, _) => 0b111,
            (true, None) => 0b010,
            (true, Some(_)) => 0,
        }
    }

    fn is_turning(&self) -> bool {
        let is_held = self.control.contains(Control::HOLD_AT_START) && self.position.is_none();
        self.side.is_some() && self.control.contains(Control::MOTOR) && !is_held
    }

    pub fn cycles_to_irq(&self) -> Option<u32> {
        (self.is_turning() && self.control.contains(Control::IRQ)).then_some(self.wait.max(1))
    }

    pub fn run(&mut self, mut cycles: u32) {
        let swapping = cycles.min(self.swap_wait);
        self.swap_wait -= swapping;
        cycles -= swapping;
        while self.is_turning() {
            if cycles < self.wait {
                self.wait -= cycles;
                return;
            }
            cycles -= self.wait;
            self.wait = BYTE_CYCLES;
            self.pass_byte();
        }
    }

    fn pass_byte(&mut self) {
        let position = self.position.map_or(0, |last| last as usize + 1);
        let index = usize::from(self.side.unwrap_or(0)) * TRACK_SIZE + position;
        if position >= TRACK_SIZE || index >= self.tracks.len() {
            self.control.remove(Control::MOTOR);
            self.rewind();
            return;
        }
        self.position = Some(position as u32);
        if self.control.contains(Control::READ) {
            self.read_byte(self.tracks[index]);
        } else {
            self.write_byte(index);
        }
    }

    /// A block's first set bit ends the gap, and is no data.
    fn read_byte(&mut self, byte: u8) {
        if self.has_seen_mark {
            self.incoming = byte;
            self.raise_byte();
        } else {
            self.has_seen_mark = self.control.contains(Control::BLOCK) && byte != 0;
        }
    }

    fn write_byte(&mut self, index: usize) {
        let is_data = self.control.contains(Control::BLOCK) && !self.control.contains(Control::CHECKSUM);
        let byte = if is_data { self.outgoing } else { 0 };
        if self.tracks[index] != byte {
            self.tracks_mut()[index] = byte;
        }
        self.has_seen_mark = false;
        if !self.control.contains(Control::CHECKSUM) {
            self.raise_byte();
        }
    }

    fn raise_byte(&mut self) {
        self.has_byte = true;
        self.wants_irq |= self.control.contains(Control::IRQ);
    }
}
