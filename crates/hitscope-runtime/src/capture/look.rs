//! What the pictures of a clip show.

use std::ops::Range;

use anyhow::Result;
use hitscope_collide::{Geometry, Object, Rect, Rgba};
use hitscope_core::{Buttons, HEIGHT, Outputs, WIDTH};
use hitscope_overlay::{Canvas, GLYPH, Mark, Style};

use crate::{Host, Palette, Progress, Replay, Session};

const SCREEN: Rect = Rect {
    x: 0,
    y: 0,
    w: WIDTH as i32,
    h: HEIGHT as i32,
};
const PLATE: Rgba = [0, 0, 0, 200];
const MEASURE: Rgba = [79, 216, 192, 255];
/// The pad's width and height, and each button's left, top, width and height on it.
const PAD: [i32; 2] = [46, 17];
const PAD_BUTTONS: [(Buttons, [i32; 4]); 8] = [
    (Buttons::UP, [6, 2, 5, 4]),
    (Buttons::DOWN, [6, 11, 5, 4]),
    (Buttons::LEFT, [2, 6, 4, 5]),
    (Buttons::RIGHT, [11, 6, 4, 5]),
    (Buttons::SELECT, [18, 9, 4, 2]),
    (Buttons::START, [24, 9, 4, 2]),
    (Buttons::B, [31, 7, 6, 6]),
    (Buttons::A, [38, 7, 6, 6]),
];

#[derive(Clone, Debug)]
pub struct Look {
    /// `None` leaves the overlay out.
    pub style: Option<Style>,
    pub scale: usize,
    /// Each frame is shown this many times as long.
    pub slowdown: u32,
    pub shows_input: bool,
    pub shows_frame: bool,
    /// The part of the screen that is shown.
    pub area: Rect,
    /// The area keeps its middle on this object, or with no id on the first of its kind.
    pub followed: Option<Object>,
    /// This object is labelled with the gap of its nearest test.
    pub measured: Option<Object>,
}

impl Look {
    pub fn plain(style: Option<Style>, scale: usize) -> Self {
        Self {
            style,
            scale,
            slowdown: 1,
            shows_input: false,
            shows_frame: false,
            area: SCREEN,
            followed: None,
            measured: None,
        }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.area.w, self.area.h].map(|pixels| pixels as usize * self.scale)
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

    /// The area stays where it is while the followed object is not there.
    fn follow(&mut self, host: &Host) {
        let Some(wanted) = &self.followed else {
            return;
        };
        let shapes = host.recorder.scene.shapes(&host.kinds, &Style::default());
        let is_it = |object: &Object| object.kind == wanted.kind && (wanted.id.is_none() || object.id == wanted.id);
        if let Some((shape, _)) = shapes.into_iter().find(|(shape, _)| is_it(&shape.object)) {
            let [x, y] = shape.geometry.bounds().middle();
            self.area.x = (x - self.area.w / 2).clamp(0, SCREEN.w - self.area.w);
            self.area.y = (y - self.area.h / 2).clamp(0, SCREEN.h - self.area.h);
        }
    }

    pub fn picture(&mut self, session: &Session) -> Canvas {
        let mut canvas = session.render(self.style.as_ref(), self.scale);
        let host = session.host();
        self.follow(&host);
        let Rect { x, y, w, h } = self.area;
        let mut captions = Vec::new();
        if let Some(object) = self.measured.as_ref().filter(|_| self.style.is_some()) {
            captions.extend(gap_label(object, &host));
        }
        if self.shows_frame {
            let number = session.frame().saturating_sub(1).to_string();
            captions.push(caption([x + 4, y + h - 18], number, [255; 4]));
        }
        if self.shows_input {
            captions.extend(pad(
                host.console.input().pads[0],
                [x + w - PAD[0] - 4, y + h - PAD[1] - 9],
            ));
        }
        let scale = self.scale as i32;
        canvas.draw(&captions, scale);
        if self.area == SCREEN {
            return canvas;
        }
        let [x, y, w, h] = [x, y, w, h].map(|pixels| pixels * scale);
        canvas.cropped(Rect { x, y, w, h })
    }
}

fn caption(at: [i32; 2], text: String, color: Rgba) -> Mark {
    Mark::Text {
        at,
        text,
        color,
        background: PLATE,
    }
}

fn gap_label(object: &Object, host: &Host) -> Option<Mark> {
    let tests = host.recorder.scene.tests.iter();
    let its_own = tests.filter(|test| test.a.object == *object || test.b.object == *object);
    let nearest = its_own.min_by_key(|test| (!test.hit, test.involves_tile(), test.gap()))?;
    let shape = if nearest.a.object == *object {
        &nearest.a
    } else {
        &nearest.b
    };
    let text = match nearest.hit {
        true => "hit".to_owned(),
        false => format!("gap {} px", nearest.gap()),
    };
    let bounds = shape.geometry.bounds();
    let left = bounds.middle()[0] - GLYPH[0] * text.len() as i32 / 2;
    Some(caption([left, bounds.y - GLYPH[1] - 4], text, MEASURE))
}

fn pad(held: Buttons, corner: [i32; 2]) -> Vec<Mark> {
    let patch = |[x, y, w, h]: [i32; 4], color: Rgba| Mark::Shape {
        geometry: Geometry::Box(Rect { x, y, w, h }.moved(corner)),
        outline: color,
        fill: color,
    };
    let mut marks = vec![patch([0, 0, PAD[0], PAD[1]], PLATE)];
    for (button, area) in PAD_BUTTONS {
        let color = if held.contains(button) {
            [255; 4]
        } else {
            [90, 90, 100, 255]
        };
        marks.push(patch(area, color));
    }
    marks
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
