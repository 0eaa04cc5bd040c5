//! What the pictures of a clip show.

use std::ops::Range;

use anyhow::Result;
use hitscope_core::{Buttons, Outputs};
use hitscope_overlay::{Canvas, GLYPH, Mark, Style};

use crate::{Palette, Progress, Replay, Session};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Look {
    /// `None` leaves the overlay out.
    pub style: Option<Style>,
    pub scale: usize,
    /// Each frame is shown this many times as long.
    pub slowdown: u32,
    pub shows_input: bool,
    pub shows_frame: bool,
}

impl Look {
    pub fn plain(style: Option<Style>, scale: usize) -> Self {
        Self {
            style,
            scale,
            slowdown: 1,
            shows_input: false,
            shows_frame: false,
        }
    }

    /// A pad's buttons in FM2's order, with a dot for each that is up.
    pub fn spell_buttons(buttons: Buttons) -> String {
        let shown = |(place, letter): (usize, char)| {
            if buttons.bits() << place & 0x80 != 0 {
                letter
            } else {
                '.'
            }
        };
        "RLDUTSBA".chars().enumerate().map(shown).collect()
    }

    pub fn picture(&self, session: &Session) -> Canvas {
        let mut canvas = session.render(self.style.as_ref(), self.scale);
        let mut captions = Vec::new();
        if self.shows_frame {
            captions.push(caption(4, session.frame().saturating_sub(1).to_string()));
        }
        if self.shows_input {
            let text = Self::spell_buttons(session.host().console.input().pads[0]);
            captions.push(caption(252 - GLYPH[0] * text.len() as i32, text));
        }
        canvas.draw(&captions, self.scale as i32);
        canvas
    }
}

fn caption(x: i32, text: String) -> Mark {
    Mark::Text {
        at: [x, 222],
        text,
        color: [255; 4],
        background: [0, 0, 0, 200],
    }
}

/// Plays a replay on a copy of its session, and calls `each` after each of `frames`.
pub(super) fn play_frames(
    replay: &Replay,
    frames: Range<u64>,
    outputs: Outputs,
    palette: Palette,
    progress: &Progress,
    mut each: impl FnMut(&Session) -> Result<()>,
) -> Result<()> {
    let mut session = replay.session()?;
    session.set_palette(palette);
    let first = replay.frames().start;
    progress.add_work(frames.end.saturating_sub(first));
    for frame in first..frames.end {
        let is_shown = frame >= frames.start;
        session.set_outputs(Outputs {
            picture: is_shown,
            sound: outputs.sound,
        });
        replay.run_frame(&mut session)?;
        if is_shown {
            each(&session)?;
        }
        progress.tick()?;
    }
    Ok(())
}
