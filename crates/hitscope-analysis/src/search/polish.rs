//! Takes the changes of input out of a route that it does not need. Few changes leave wide windows for each.

use anyhow::Result;
use hitscope_core::Buttons;
use hitscope_session::Progress;

use super::runner::{Ending, Runner, State};

/// Each try plays the whole route, so a very long one is polished only at its start.
const MOST_TRIES: usize = 1000;

/// The frames that this input takes to the goal, if it gets there.
fn frames_to_goal(runner: &mut Runner, start: &State, input: &[Buttons]) -> Result<Option<usize>> {
    runner.go_to(start)?;
    for (frame, &buttons) in input.iter().enumerate() {
        match runner.run_frame(buttons)? {
            Ending::Open => {}
            Ending::Goal => return Ok(Some(frame + 1)),
            Ending::Avoided => break,
        }
    }
    Ok(None)
}

/// The same input, but with a button left as it was before `frame`, until its next change.
fn without_change(input: &[Buttons], frame: usize, button: Buttons) -> Vec<Buttons> {
    let mut changed = input.to_vec();
    let is_down = input[frame].contains(button);
    for buttons in changed[frame..]
        .iter_mut()
        .take_while(|it| it.contains(button) == is_down)
    {
        buttons.toggle(button);
    }
    changed
}

/// A route that is no longer, and has only these moves.
pub(super) fn polished(
    runner: &mut Runner,
    start: &State,
    mut input: Vec<Buttons>,
    moves: &[Buttons],
    progress: &Progress,
) -> Result<Vec<Buttons>> {
    let mut tries = 0;
    let mut frame = 1;
    while frame < input.len() && tries < MOST_TRIES && !progress.is_cancelled() {
        for button in input[frame] ^ input[frame - 1] {
            let mut simpler = without_change(&input, frame, button);
            if !simpler.iter().all(|buttons| moves.contains(buttons)) {
                continue;
            }
            tries += 1;
            if let Some(frames) = frames_to_goal(runner, start, &simpler)? {
                simpler.truncate(frames);
                input = simpler;
            }
            if frame >= input.len() {
                break;
            }
        }
        frame += 1;
    }
    Ok(input)
}
