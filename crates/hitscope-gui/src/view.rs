//! What panels may read.

use std::ops::Range;
use std::path::PathBuf;

use egui::TextureId;
use hitscope_core::PpuRegisters;
use hitscope_runtime::player::Player;
use hitscope_runtime::settings::Settings;
use hitscope_runtime::{Message, Movie};

use crate::command::Aim;
use crate::practice::Practice;
use crate::studies::Studies;

pub struct View<'a> {
    pub player: &'a Player,
    pub settings: &'a Settings,
    pub studies: &'a Studies,
    pub desk: &'a Desk,
    pub practice: Option<&'a Practice>,
    pub ppu: PpuRegisters,
}

/// A message over the picture.
pub struct Toast {
    pub message: Message,
    /// In egui's time.
    pub until: f64,
}

/// The window's own state that several panels show.
#[derive(Default)]
pub struct Desk {
    pub picture: TextureId,
    /// The names of the buttons that are held on each gamepad.
    pub gamepads: Vec<Vec<String>>,
    pub toasts: Vec<Toast>,
    pub slot: u8,
    /// Goes up whenever a state is written.
    pub state_writes: u64,
    pub is_slow: bool,
    pub is_fullscreen: bool,
    /// The movie as it was opened.
    pub movie: Option<Movie>,
    pub clip_start: Option<u64>,
    pub clip_last: Option<u64>,
    /// The sprite that was last clicked in the picture.
    pub sprite: Option<u8>,
    pub aim: Option<Aim>,
    /// The frame with which the next drill will start.
    pub drill_start: Option<u64>,
    /// The files of the game's drills.
    pub drills: Vec<PathBuf>,
}

impl View<'_> {
    /// The frame on screen, or the one that a seek will bring there.
    pub fn viewed_frame(&self) -> u64 {
        self.player.viewed_frame()
    }

    /// The last seconds up to the frame on screen, unless the user has marked the ends.
    pub fn clip(&self) -> Range<u64> {
        let end = self.desk.clip_last.unwrap_or(self.viewed_frame()) + 1;
        let rate = self.player.session.host().console.region().frames_per_second();
        let usual_length = (f64::from(self.settings.gif_seconds) * rate) as u64;
        let start = self.desk.clip_start.unwrap_or(end.saturating_sub(usual_length));
        start.max(self.player.session.reach().start).min(end)..end
    }
}
