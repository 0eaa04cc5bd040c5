//! The pictures of a run.

use std::path::Path;

use anyhow::Result;
use hitscope_collide::Rgba;
use hitscope_core::Outputs;
use hitscope_overlay::{Canvas, Style};

use super::Look;
use super::look::play_frames;
use crate::files::{self, Output};
use crate::{Palette, Progress, Replay, Session};

/// Viewers slow down anything shorter than two hundredths of a second.
const SHORTEST_DELAY: f64 = 2.0;

/// A GIF at true speed. It has 50 pictures a second, so NTSC loses one frame in six, but not one that shows a new hit.
pub struct Gif {
    encoder: gif::Encoder<Output>,
    look: Look,
    previous: Vec<Rgba>,
    /// Hundredths of a second that the GIF is behind the game.
    owed: f64,
}

impl Gif {
    pub fn create(path: &Path, style: Option<Style>, scale: usize) -> Result<Self> {
        Self::with_look(path, Look::plain(style, scale))
    }

    pub fn with_look(path: &Path, look: Look) -> Result<Self> {
        files::check_name(path, "gif")?;
        let [width, height] = look.size().map(|pixels| pixels as u16);
        let mut encoder = gif::Encoder::new(Output::create(path)?, width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self {
            encoder,
            look,
            previous: Vec::new(),
            owed: SHORTEST_DELAY / 2.0,
        })
    }

    pub fn add(&mut self, session: &Session) -> Result<()> {
        let host = session.host();
        self.owed += 100.0 * f64::from(self.look.slowdown) / host.console.region().frames_per_second();
        let shows_hit = self.look.style.is_some() && host.recorder.scene.tests.iter().any(|test| test.hit);
        drop(host);
        let least_owed = if shows_hit { 0.0 } else { SHORTEST_DELAY };
        if self.owed < least_owed {
            return Ok(());
        }
        let delay = if self.look.slowdown > 1 {
            self.owed.floor().max(SHORTEST_DELAY)
        } else {
            SHORTEST_DELAY
        };
        self.owed -= delay;
        let canvas = self.look.picture(session);
        let mut frame = self.encode(&canvas);
        frame.delay = delay as u16;
        frame.dispose = gif::DisposalMethod::Keep;
        self.previous = canvas.pixels;
        Ok(self.encoder.write_frame(&frame)?)
    }

    /// Pixels that have not changed are left transparent, which compresses far better.
    fn encode(&self, canvas: &Canvas) -> gif::Frame<'static> {
        let mut changed = canvas.pixels.clone();
        for (pixel, before) in changed.iter_mut().zip(&self.previous) {
            if pixel == before {
                *pixel = [0; 4];
            }
        }
        let width = canvas.width as u16;
        let height = canvas.height as u16;
        match indexed(&changed) {
            Some((indices, palette)) => gif::Frame::from_palette_pixels(width, height, indices, palette, Some(0)),
            None => gif::Frame::from_rgba_speed(width, height, &mut canvas.pixels.as_flattened().to_vec(), 20),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.encoder.into_inner()?.commit()
    }

    /// Writes the frames of a replay from `first` up to `end`.
    pub fn write_replay(
        mut self,
        replay: &Replay,
        frames: std::ops::Range<u64>,
        palette: Palette,
        progress: &Progress,
    ) -> Result<()> {
        play_frames(replay, frames, Outputs::PICTURE, palette, progress, |session| {
            self.add(session)
        })?;
        self.finish()
    }
}

/// Indices and palette with transparent at 0, unless there are too many colours.
fn indexed(pixels: &[Rgba]) -> Option<(Vec<u8>, Vec<u8>)> {
    let mut palette = vec![[0; 4]];
    let mut indices = Vec::with_capacity(pixels.len());
    for run in pixels.chunk_by(|a, b| a == b) {
        let index = palette.iter().position(|&known| known == run[0]).unwrap_or_else(|| {
            palette.push(run[0]);
            palette.len() - 1
        });
        indices.extend(std::iter::repeat_n(u8::try_from(index).ok()?, run.len()));
    }
    Some((
        indices,
        palette.iter().flat_map(|colour| &colour[..3]).copied().collect(),
    ))
}
