//! The sequencer that clocks envelopes, sweeps and lengths, and raises the frame IRQ.

use serde::{Deserialize, Serialize};

use super::effective_cycle;
use crate::bus::NEVER;
use crate::region::Region;

/// Cycles from the sequence's start to each step, in the four-step and five-step modes.
const NTSC_STEPS: [[u64; 6]; 2] = [
    [7457, 14913, 22371, 29828, 29829, 29830],
    [7457, 14913, 22371, 29829, 37281, 37282],
];
const PAL_STEPS: [[u64; 6]; 2] = [
    [8313, 16627, 24939, 33252, 33253, 33254],
    [8313, 16627, 24939, 33253, 41565, 41566],
];
const CLOCKS: [Clock; 6] = [
    Clock::Quarter,
    Clock::Half,
    Clock::Quarter,
    Clock::None,
    Clock::Half,
    Clock::None,
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clock {
    None,
    Quarter,
    Half,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct FrameCounter {
    started: u64,
    step: u8,
    five_step: bool,
    inhibited: bool,
    flag: bool,
    written_five_step: bool,
    restart_at: Option<u64>,
    clear_at: Option<u64>,
    clocked_at: u64,
}

impl FrameCounter {
    pub fn new() -> Self {
        Self {
            restart_at: Some(1),
            ..Self::default()
        }
    }

    /// Reset acts as a write of the last mode shortly before the CPU starts.
    pub fn reset(&mut self, cycle: u64) {
        (self.flag, self.inhibited, self.restart_at) = (false, false, Some((cycle + 1) | 1));
    }

    pub fn is_plausible(&self, cycle: u64, region: Region) -> bool {
        self.step < 6 && self.started <= cycle && self.next_event(region) > cycle
    }

    pub fn irq(&self) -> bool {
        self.flag && !self.inhibited
    }

    fn next_step(&self, region: Region) -> u64 {
        let steps = if region == Region::Pal { &PAL_STEPS } else { &NTSC_STEPS };
        self.started + steps[usize::from(self.five_step)][usize::from(self.step)]
    }

    pub fn next_event(&self, region: Region) -> u64 {
        self.next_step(region)
            .min(self.restart_at.unwrap_or(NEVER))
            .min(self.clear_at.unwrap_or(NEVER))
    }

    pub fn clocks_lengths_at(&self, cycle: u64, region: Region) -> bool {
        self.next_step(region) == cycle && CLOCKS[usize::from(self.step)] == Clock::Half
    }

    pub fn tick(&mut self, cycle: u64, region: Region) -> Clock {
        let mut clock = Clock::None;
        if self.clear_at.take_if(|at| *at == cycle).is_some() {
            self.flag = false;
        }
        if self.next_step(region) == cycle {
            clock = CLOCKS[usize::from(self.step)];
            // The flag is driven for three cycles, and shows in the first two even when inhibited.
            if self.step >= 3 && !self.five_step {
                self.flag = self.step < 5 || !self.inhibited;
            }
            self.step = (self.step + 1) % 6;
            if self.step == 0 {
                self.started = cycle;
            }
        }
        if self.restart_at.take_if(|at| *at == cycle).is_some() {
            (self.started, self.step, self.five_step) = (cycle, 0, self.written_five_step);
            self.flag &= !self.inhibited;
            if self.five_step && cycle.wrapping_sub(self.clocked_at) > 1 {
                clock = Clock::Half;
            }
        }
        if clock != Clock::None {
            self.clocked_at = cycle;
        }
        clock
    }

    /// A read clears the flag only when the next get cycle begins.
    pub fn read_flag(&mut self, cycle: u64) -> bool {
        self.clear_at = self.clear_at.or(Some((cycle + 1) | 1));
        self.flag
    }

    pub fn write(&mut self, value: u8, cycle: u64) {
        (self.written_five_step, self.inhibited) = (value & 0x80 != 0, value & 0x40 != 0);
        self.flag &= !self.inhibited;
        self.restart_at = Some(effective_cycle(cycle));
    }
}
