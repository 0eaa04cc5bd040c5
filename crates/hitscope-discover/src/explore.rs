//! Input for a game that nobody has played.

use hitscope_core::{Buttons, PowerOn};
use hitscope_runtime::{Movie, MovieFrame};

/// Start is tapped only while a game is likely to be in its menus, as it can also pause.
const MENU_FRAMES: u64 = 720;

/// Taps through the menus, then wanders, mostly to the right, jumping and firing. The same every time.
pub fn exploring_movie(power_on: PowerOn, frames: u64) -> Movie {
    let frame = |frame: u64| {
        let dice = |period: u64| {
            (frame / period + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23).wrapping_mul(0xBF58_476D_1CE4_E5B9)
                >> 40
        };
        let mut step = MovieFrame::default();
        let pad = &mut step.input.pads[0];
        if frame < MENU_FRAMES {
            pad.set(Buttons::START, frame % 120 >= 114);
            pad.set(Buttons::A, (54..60).contains(&(frame % 120)));
            return step;
        }
        *pad = [Buttons::RIGHT, Buttons::RIGHT, Buttons::RIGHT, Buttons::LEFT, Buttons::empty()][dice(45) as usize % 5]
            | [Buttons::UP, Buttons::DOWN, Buttons::empty(), Buttons::empty()][dice(37) as usize % 4];
        pad.set(Buttons::A, dice(20) % 2 == 0);
        pad.set(Buttons::B, frame % 12 < 4);
        step
    };
    Movie::new(power_on, (0..frames).map(frame).collect())
}
