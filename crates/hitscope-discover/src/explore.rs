//! Input for a game that nobody has played.

use hitscope_core::{Buttons, Console, Memory, Outputs, PowerOn};
use hitscope_runtime::{Game, Movie, MovieFrame};

use crate::control::after_steering;

/// How often it looks whether the game is being played.
const ROUND: u64 = 60;
/// Menus can move a cursor too, so the first rounds are taken for menus now and then.
const MENU_ROUNDS: u64 = 12;

fn dice(frame: u64, period: u64) -> usize {
    let mixed = (frame / period + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23);
    (mixed.wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as usize
}

fn wander(frame: u64) -> Buttons {
    let mut pad = [Buttons::RIGHT, Buttons::RIGHT, Buttons::RIGHT, Buttons::LEFT, Buttons::empty()]
        [dice(frame, 45) % 5]
        | [Buttons::UP, Buttons::DOWN, Buttons::empty(), Buttons::empty()][dice(frame, 37) % 4];
    pad.set(Buttons::A, dice(frame, 20).is_multiple_of(2));
    pad.set(Buttons::B, frame % 12 < 4);
    pad
}

fn confirm(frame: u64) -> Buttons {
    match frame % ROUND {
        0..6 => Buttons::START,
        // Not in every round: A may be a jump, and a jump may not be steerable.
        30..36 if (frame / ROUND).is_multiple_of(2) => Buttons::A,
        _ => Buttons::empty(),
    }
}

/// While steering moves the sprites it wanders, mostly to the right, jumping and firing. Otherwise the game is in a menu,
/// paused or over, and it taps Start and A. The same every time.
pub fn exploring_movie(game: &Game, power_on: PowerOn, frames: u64) -> Movie {
    let (mut console, mut playing) = (Console::new(&game.rom, power_on), false);
    console.set_outputs(Outputs::NONE);
    let frame = |frame: u64| {
        if frame.is_multiple_of(ROUND) {
            let [one, other] = after_steering(&mut console, |console| console.chip(Memory::Oam).to_vec());
            playing = one != other && (frame / ROUND >= MENU_ROUNDS || !(frame / ROUND).is_multiple_of(2));
        }
        let mut step = MovieFrame::default();
        step.input.pads[0] = match playing {
            true if frame / ROUND >= MENU_ROUNDS => wander(frame),
            true => Buttons::empty(),
            false => confirm(frame),
        };
        console.set_input(step.input);
        console.run_frame();
        step
    };
    Movie::new(power_on, (0..frames).map(frame).collect())
}
