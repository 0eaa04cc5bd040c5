//! Puts a subject on each place of the screen, and finds where the game reacts.
//!
//! A *place* is where the middle of the subject's figure is. A *sign* is an instruction that runs at some places and not at
//! others. The signs are found on a coarse grid, and those that mean something are then traced to the pixel.

mod meaning;
mod regions;
mod signs;

use anyhow::{Context, Result};
use hitscope_collide::Rect;
use hitscope_core::{HEIGHT, Rom, Snapshot, WIDTH};
use hitscope_profile::{HarmSign, Position, Subject};
use hitscope_session::Progress;

use crate::player::push::Push;
use crate::player::{Sighting, subject_under};
use crate::trial::Trial;
pub use regions::{Reaction, Region, RegionMap};
use signs::SignReader;

/// The pitch of the coarse grid. A region that is narrower can be missed.
const PITCH: i32 = 3;
const SCREEN: Rect = Rect {
    x: 0,
    y: 0,
    w: WIDTH as i32,
    h: HEIGHT as i32,
};

pub struct Probe {
    /// What is known to show a harm to the player. Without it only a loss of control, or a flicker, does.
    pub harms: Vec<HarmSign>,
    rom: Rom,
    state: Snapshot,
    subject: Subject,
    home: Position,
    figure: Rect,
    sighting: Sighting,
}

impl Probe {
    /// `state` is at the start of a frame, and `scroll` is that of the picture before it, which `pixel` is in.
    pub fn new(rom: &Rom, state: &Snapshot, scroll: Option<[i32; 2]>, pixel: [i32; 2]) -> Result<Self> {
        let [x, y] = pixel;
        let subject = subject_under(rom, state, pixel)
            .with_context(|| format!("there is no sprite at {x},{y} that a byte of RAM moves"))?;
        let mut trial = Trial::from_state(rom, state);
        let home = subject.position(&trial.console);
        let sighting = Sighting::of(&subject, &mut trial).context("the object does not stay where it is put")?;
        let figure = sighting.figure_at(&subject, home, scroll.unwrap_or(sighting.scroll));
        Ok(Self {
            harms: Vec::new(),
            rom: rom.clone(),
            state: state.clone(),
            subject,
            home,
            figure,
            sighting,
        })
    }

    /// The bounds of the object's sprites.
    pub fn figure(&self) -> Rect {
        self.figure
    }

    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    fn home_place(&self) -> [i32; 2] {
        [self.figure.x + self.figure.w / 2, self.figure.y + self.figure.h / 2]
    }

    fn offset_to(&self, place: [i32; 2]) -> [i32; 2] {
        let [x, y] = self.home_place();
        [place[0] - x, place[1] - y]
    }

    /// The places within `reach` pixels of the object, or the whole screen.
    fn area(&self, reach: Option<i32>) -> Rect {
        let [x, y] = self.home_place();
        let along = |axis: usize, middle: i32, size: i32| {
            let reach = if self.subject.moves_along(axis) {
                reach.unwrap_or(size)
            } else {
                0
            };
            let start = (middle - reach).clamp(0, size - 1);
            (start, (middle + reach + 1).clamp(start + 1, size) - start)
        };
        let (x, w) = along(0, x, SCREEN.w);
        let (y, h) = along(1, y, SCREEN.h);
        Rect { x, y, w, h }
    }

    /// Maps the places within `reach` pixels of the object, or else the whole screen.
    pub fn map(&self, reach: Option<i32>, progress: &Progress) -> Result<RegionMap> {
        let area = self.area(reach);
        let reader = SignReader::new(self, area);
        let grid = reader.read_grid(area, progress)?;
        let (meanings, mut notes) = meaning::of_signs(self, &grid, progress)?;
        let mut findings = regions::trace_signs(&reader, &grid, &meanings, progress)?;
        match self.push() {
            Some(push) => {
                for (finding, stop) in findings
                    .iter_mut()
                    .zip(regions::trace_stops(self, &push, &grid, progress)?)
                {
                    *finding = finding.or(stop);
                }
            }
            None => notes.push("the object neither falls nor walks down now, so what stops it is not known".into()),
        }
        let mut map = RegionMap::new(self.figure, area, &findings, notes);
        let may_hurt = |region: &Region| matches!(region.effect, Reaction::Hurts | Reaction::Reacts);
        if !map.regions.iter().any(may_hurt) {
            let note = "hitscope does not know where this object is hurt: nothing harmed it in any place that was tried, \
                but the game may test another copy of its position, or spare it for a while after a hit";
            map.notes.push(note.into());
        }
        Ok(map)
    }

    fn push(&self) -> Option<Push> {
        Push::find(
            &self.subject,
            &mut Trial::from_state(&self.rom, &self.state),
            self.home,
            self.figure,
        )
    }
}
