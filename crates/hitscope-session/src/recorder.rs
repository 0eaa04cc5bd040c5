//! Holds what scripts record until it is complete, and until the picture that it belongs to is drawn.

use std::collections::VecDeque;

use hitscope_collide::{FrameNote, Name, Shape, Test};
use hitscope_core::Console;
use hitscope_overlay::{Mark, Scene};
use serde::{Deserialize, Serialize};

/// Of tests, of shown shapes and of drawings.
pub const MOST_PER_FRAME: usize = 100_000;
/// A game that uploads no sprites for this many frames is not waited for.
const PATIENCE: u64 = 6;

/// A finished frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameRecord {
    pub tests: Vec<Test>,
    pub note: FrameNote,
}

/// When something recorded is due on screen.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Due {
    pub uploads: u64,
    pub frame: u64,
}

impl Due {
    /// For something that belongs to the picture after `delay` more sprite uploads.
    pub fn after(delay: u8, frame: u64, console: &Console) -> Self {
        Self {
            uploads: console.sprite_uploads() + u64::from(delay),
            frame,
        }
    }
}

/// A test that begins at the instruction which the CPU is about to run.
pub struct NewTest {
    pub shapes: [Shape; 2],
    pub routine: Name,
    pub delay: u8,
    /// It comes after the frame's end, and still belongs to that frame.
    pub late: bool,
    /// `None` leaves it to the geometry.
    pub hit: Option<bool>,
    pub exact_overlap: Option<bool>,
}

impl NewTest {
    /// Returns a serial number, by which the verdict can follow.
    pub fn record(self, console: &Console, recorder: &mut Recorder) -> u64 {
        let [a, b] = self.shapes;
        let pc = console.registers().pc;
        let frame = console.frame().saturating_sub(self.late.into());
        let verdict = self.hit.or(self.exact_overlap);
        let test = Test {
            frame,
            routine: self.routine,
            pc,
            prg: console.prg_offset(pc).map(|offset| offset.0),
            hit: verdict.unwrap_or_else(|| a.geometry.overlaps(&b.geometry)),
            a,
            b,
            cycle: console.cycle(),
            cycles: None,
            exact_overlap: self.exact_overlap,
        };
        recorder.record(test, Due::after(self.delay, frame, console))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    test: Test,
    due: Due,
    displayed: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Recorder {
    entries: VecDeque<Entry>,
    /// The serial number of the first entry, and of the first that has not been handed on.
    first: u64,
    settled: u64,
    shown: Vec<(Shape, Due)>,
    last_note: Option<FrameNote>,
    scene_uploads: u64,
    scene_frame: u64,
    /// Each with the frames to wait, and then the frames to stay.
    #[serde(skip)]
    drawings: Vec<(Mark, u32, u32)>,
    #[serde(skip)]
    image_pixels: usize,
    #[serde(skip)]
    pub scene: Scene,
}

fn pixels_in(mark: &Mark) -> usize {
    if let Mark::Image { pixels, .. } = mark {
        pixels.len()
    } else {
        0
    }
}

impl Recorder {
    pub fn is_full(&self) -> bool {
        self.entries
            .len()
            .max(self.shown.len())
            .max(self.drawings.len() + self.image_pixels / 200)
            >= MOST_PER_FRAME
    }

    fn record(&mut self, test: Test, due: Due) -> u64 {
        self.entries.push_back(Entry {
            test,
            due,
            displayed: false,
        });
        self.first.wrapping_add(self.entries.len() as u64 - 1)
    }

    /// A test has ended at `cycle`, with the game's verdict if that is known.
    pub fn conclude(&mut self, serial: u64, hit: Option<bool>, cycle: u64) {
        if let Some(Entry { test, .. }) = serial
            .checked_sub(self.first)
            .and_then(|at| self.entries.get_mut(at as usize))
        {
            test.hit = hit.unwrap_or(test.hit);
            test.cycles = Some(cycle.saturating_sub(test.cycle) as u32);
        }
    }

    pub fn show(&mut self, shape: Shape, due: Due) {
        self.shown.push((shape, due));
    }

    pub fn draw(&mut self, mark: Mark, delay: u32, frames: u32) {
        self.image_pixels += pixels_in(&mark);
        self.drawings.push((mark, delay, frames));
    }

    pub fn clear_drawings(&mut self) {
        self.drawings.clear();
    }

    /// The tests that ran in `frame`, so far.
    pub fn tests_of(&self, frame: u64) -> impl Iterator<Item = &Test> {
        self.entries
            .iter()
            .map(|entry| &entry.test)
            .filter(move |test| test.frame == frame)
    }

    /// The tests that are still held, the newest first.
    pub fn latest_tests(&self) -> impl Iterator<Item = &Test> {
        self.entries.iter().rev().map(|entry| &entry.test)
    }

    /// Hands on the last finished frame. It is held back until the next has run, as a routine can straddle the two.
    pub fn settle(&mut self) -> Option<FrameRecord> {
        let note = self.last_note.take()?;
        let fresh = self
            .entries
            .iter()
            .skip(self.settled.saturating_sub(self.first) as usize);
        let tests: Vec<Test> = fresh
            .take_while(|entry| entry.test.frame == note.frame)
            .map(|entry| entry.test.clone())
            .collect();
        self.settled = self.settled.saturating_add(tests.len() as u64);
        Some(FrameRecord { tests, note })
    }

    /// Time has jumped, and what waits belongs to another past.
    pub(crate) fn forget_tests(&mut self) {
        self.first = self.first.wrapping_add(self.entries.drain(..).len() as u64);
        self.settled = self.first;
        self.last_note = None;
        self.shown.clear();
    }

    /// That of the frame which has just ended.
    pub fn note(&self) -> Option<&FrameNote> {
        self.last_note.as_ref()
    }

    pub fn note_mut(&mut self) -> Option<&mut FrameNote> {
        self.last_note.as_mut()
    }

    /// Builds the scene for the picture just finished, after `uploads` sprite uploads.
    pub(crate) fn end_frame(&mut self, mut note: FrameNote, uploads: u64) {
        let frame = note.frame;
        note.shown = self
            .shown
            .iter()
            .filter(|(_, due)| due.frame == frame)
            .map(|(shape, _)| shape.clone())
            .collect();
        self.last_note = Some(note);

        let is_due = |due: Due| due.uploads <= uploads || frame.abs_diff(due.frame) >= PATIENCE;
        let mut tests = Vec::new();
        for entry in &mut self.entries {
            if !entry.displayed && is_due(entry.due) {
                entry.displayed = true;
                tests.push(entry.test.clone());
            }
        }
        let shown: Vec<Shape> = self
            .shown
            .extract_if(.., |(_, due)| is_due(*due))
            .map(|(shape, _)| shape)
            .collect();
        // Without an upload the sprites have not moved, and neither do the boxes.
        if uploads != self.scene_uploads
            || !tests.is_empty()
            || !shown.is_empty()
            || frame.abs_diff(self.scene_frame) >= PATIENCE
        {
            self.scene.tests = tests;
            self.scene.shown = shown;
            self.scene_uploads = uploads;
            self.scene_frame = frame;
        }
        while self.first < self.settled && self.entries.pop_front_if(|entry| entry.displayed).is_some() {
            self.first += 1;
        }

        self.scene.drawings = self
            .drawings
            .iter()
            .filter(|(_, delay, _)| *delay == 0)
            .map(|(mark, ..)| mark.clone())
            .collect();
        self.drawings.retain_mut(|(_, delay, frames)| {
            let counter = if *delay > 0 { delay } else { &mut *frames };
            *counter = counter.saturating_sub(1);
            *frames > 0
        });
        self.image_pixels = self.drawings.iter().map(|(mark, ..)| pixels_in(mark)).sum();
    }
}
