//! The pictures of a run.

use std::path::Path;

use anyhow::Result;
use hitscope_collide::Rgba;
use hitscope_core::{HEIGHT, Outputs, WIDTH};
use hitscope_overlay::Style;

use crate::files::Output;
use crate::{Progress, Replay, Session};

/// Viewers slow down anything shorter than two hundredths of a second.
const SHORTEST_DELAY: f64 = 2.0;

/// A GIF at true speed. It has 50 pictures a second, so NTSC loses one frame in six, but not one that shows a new hit.
pub struct Gif {
    encoder: gif::Encoder<Output>,
    style: Option<Style>,
    scale: usize,
    previous: Vec<Rgba>,
    /// Hundredths of a second that the GIF is behind the game.
    owed: f64,
}

impl Gif {
    pub fn create(path: &Path, style: Option<Style>, scale: usize) -> Result<Self> {
        let mut encoder = gif::Encoder::new(
            Output::create(path)?,
            (WIDTH * scale) as u16,
            (HEIGHT * scale) as u16,
            &[],
        )?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self {
            encoder,
            style,
            scale,
            previous: Vec::new(),
            owed: SHORTEST_DELAY / 2.0,
        })
    }

    pub fn add(&mut self, session: &Session) -> Result<()> {
        self.owed += 100.0 / session.host().console.region().frames_per_second();
        let shows_hit = self.style.is_some() && session.host().recorder.scene.tests.iter().any(|test| test.hit);
        if self.owed < if shows_hit { 0.0 } else { SHORTEST_DELAY } {
            return Ok(());
        }
        self.owed -= SHORTEST_DELAY;
        let canvas = session.render(self.style.as_ref(), self.scale);
        // Pixels that have not changed are left transparent, which compresses far better.
        let mut changed = canvas.pixels.clone();
        changed
            .iter_mut()
            .zip(&self.previous)
            .filter(|(now, before)| now == before)
            .for_each(|(pixel, _)| *pixel = [0; 4]);
        let mut frame = indexed(&changed).map_or_else(
            || {
                gif::Frame::from_rgba_speed(
                    canvas.width as u16,
                    canvas.height as u16,
                    &mut canvas.pixels.as_flattened().to_vec(),
                    20,
                )
            },
            |(indices, palette)| {
                gif::Frame::from_palette_pixels(canvas.width as u16, canvas.height as u16, indices, palette, Some(0))
            },
        );
        (frame.delay, frame.dispose, self.previous) = (SHORTEST_DELAY as u16, gif::DisposalMethod::Keep, canvas.pixels);
        Ok(self.encoder.write_frame(&frame)?)
    }

    pub fn finish(self) -> Result<()> {
        self.encoder.into_inner()?.commit()
    }

    /// Writes the frames of a replay from `first` up to `end`.
    pub fn write_replay(
        mut self,
        replay: &Replay,
        frames: std::ops::Range<u64>,
        palette: crate::Palette,
        progress: &Progress,
    ) -> Result<()> {
        let mut session = replay.session()?;
        session.host_mut().palette = palette;
        progress.add_work(frames.end.saturating_sub(replay.frames().start));
        for frame in replay.frames().start..frames.end {
            session.set_outputs(if frame >= frames.start {
                Outputs::PICTURE
            } else {
                Outputs::NONE
            });
            replay.run_frame(&mut session)?;
            if frame >= frames.start {
                self.add(&session)?;
            }
            progress.tick()?;
        }
        self.finish()
    }
}

/// Indices and palette with transparent at 0, unless there are too many colours.
fn indexed(pixels: &[Rgba]) -> Option<(Vec<u8>, Vec<u8>)> {
    let (mut palette, mut indices) = (vec![[0; 4]], Vec::with_capacity(pixels.len()));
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
