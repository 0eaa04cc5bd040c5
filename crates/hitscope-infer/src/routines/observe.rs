//! Plays again, counting each routine's calls and keeping an even spread of them.

use anyhow::Result;
use hitscope_core::{Console, Stop, Watch};
use hitscope_session::{Progress, Replay};
use rustc_hash::FxHashMap;

use crate::routines::machine::{Site, address_of, cell_values};
use crate::routines::model::{Extent, Model};
use crate::routines::survey::positions::{Bounds, Positions};
use crate::routines::survey::{Comparison, Survey};
use crate::routines::symbolic::Place;

const MOST_CALLS_KEPT: usize = 400;
/// The most cycles from a test's entry to its first comparison.
const LONGEST_APPROACH: u64 = 2000;

#[derive(Clone)]
pub struct Call {
    /// By axis and object.
    pub spans: [[Extent; 2]; 2],
    pub cells: [Option<u16>; 2],
    pub sprites: [Option<Bounds>; 2],
    pub upload: usize,
    /// The calls before it.
    pub number: usize,
    /// A, X, Y, then every RAM cell.
    pub bytes: Vec<u8>,
}

impl Call {
    pub const FIRST_CELL: usize = 3;

    pub fn new(console: &Console, positions: &Positions, own: &Comparison, spans: [[Extent; 2]; 2]) -> Self {
        let cpu = console.registers();
        let upload = own.upload as usize;
        let bytes = [vec![cpu.a, cpu.x, cpu.y], cell_values(console)].concat();
        Self {
            spans,
            cells: own.cells,
            sprites: own.cells.map(|cell| positions.extent(upload, own.axis, cell?.into())),
            upload,
            number: 0,
            bytes,
        }
    }

    pub fn place_of(byte: usize) -> Place {
        byte.checked_sub(Self::FIRST_CELL)
            .map_or(Place::Register(byte), |cell| Place::Ram(address_of(cell)))
    }
}

#[derive(Clone, Default)]
pub struct Observations {
    pub calls: u64,
    pub kept: Vec<Call>,
    /// One call in two to this power is kept.
    thinning: u32,
    /// The kept calls that another followed in the same picture, and by byte, how often it had changed by then.
    followed: u32,
    changes: FxHashMap<usize, u32>,
}

impl Observations {
    /// A camera has one value for a picture, and a scratch byte one for each object.
    pub fn holds_still(&self, byte: usize) -> bool {
        self.changes
            .get(&byte)
            .is_none_or(|changes| changes * 4 <= self.followed)
    }

    /// As `Model::scaled`.
    pub fn scaled(&self, pixels: i32) -> Self {
        let mut scaled = self.clone();
        for extent in scaled.kept.iter_mut().flat_map(|call| call.spans.as_flattened_mut()) {
            extent.start *= pixels;
            extent.size *= pixels;
        }
        scaled
    }

    pub fn see(&mut self, own: Option<&Comparison>, call: impl FnOnce(&Comparison) -> Call) {
        self.calls += 1;
        // Scattered, so that no slot of a loop is always skipped.
        let chosen = fastrand::Rng::with_seed(self.calls).u32(..).trailing_zeros() >= self.thinning;
        let (Some(own), number) = (own, self.calls as usize - 1) else {
            return;
        };
        let before = self
            .kept
            .last()
            .filter(|last| last.number + 1 == number && last.upload == own.upload as usize);
        if !chosen && before.is_none() {
            return;
        }
        let call = Call { number, ..call(own) };
        if let Some(before) = before {
            self.followed += 1;
            let changed = (0..call.bytes.len()).filter(|&byte| before.bytes[byte] != call.bytes[byte]);
            for byte in changed {
                *self.changes.entry(byte).or_default() += 1;
            }
        }
        self.kept.extend(chosen.then_some(call));
        if self.kept.len() == MOST_CALLS_KEPT {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.thinning += 1;
        }
    }
}

pub fn observe(replay: &Replay, models: &[(Model, &Survey)], progress: &Progress) -> Result<Vec<Observations>> {
    let mut all: Vec<Observations> = models.iter().map(|_| Observations::default()).collect();
    let mut console = replay.console();
    for (model, _) in models.iter() {
        console.watch(model.entry.pc..=model.entry.pc, Watch::EXEC);
    }
    for _ in replay.frames() {
        replay.begin_frame(&mut console);
        while !console.run().contains(Stop::FRAME) {
            let site = Site::at(&console, console.registers().pc);
            let cycle = console.cycle();
            for ((model, survey), seen) in models
                .iter()
                .zip(&mut all)
                .filter(|((model, _), _)| model.entry == site)
            {
                let following = &survey.comparisons[survey.comparisons.partition_point(|past| past.cycle < cycle)..];
                let mut soon = following
                    .iter()
                    .take_while(|comparison| comparison.cycle < cycle + LONGEST_APPROACH);
                let own = soon.find(|comparison| comparison.site == model.first.site);
                seen.see(own, |own| {
                    Call::new(
                        &console,
                        &survey.positions,
                        own,
                        [0, 1].map(|axis| model.extents(axis, &console)),
                    )
                });
            }
        }
        progress.tick()?;
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_that_changes_between_the_calls_of_one_picture_is_no_camera() {
        let mut seen = Observations::default();
        let site = Site { prg: None, pc: 0 };
        for (upload, slot) in (0..3000).flat_map(|upload| (0..3).map(move |slot| (upload, slot))) {
            let own = Comparison {
                cycle: 0,
                site,
                axis: 0,
                cells: [None; 2],
                upload,
            };
            let spans = Default::default();
            let bytes = vec![upload as u8, slot];
            seen.see(Some(&own), |_| Call {
                spans,
                cells: own.cells,
                sprites: [None; 2],
                upload: upload as usize,
                number: 0,
                bytes,
            });
        }
        assert_eq!([0, 1].map(|byte| seen.holds_still(byte)), [true, false]);
    }
}
