//! FCEUX's PPU raises no blanking for two frames after power-on or a reset.
//!
//! A console raises the first one a frame after power-on, and in the very frame of a reset. So an FM2 has one line more
//! than a take for each power-on, and two more for each reset.

use crate::MovieFrame;

/// `is_first` is for frame 0, in which a reset changes nothing about when the first blanking comes.
fn dead_lines(command: MovieFrame, is_first: bool) -> usize {
    match command {
        MovieFrame { power: true, .. } => 1,
        MovieFrame { reset: true, .. } if is_first => 1,
        MovieFrame { reset: true, .. } => 2,
        _ => 0,
    }
}

/// From the lines after the first, which is spent on power-on. Also returns the frame that each line falls in.
pub(super) fn to_frames(lines: &[MovieFrame]) -> (Vec<MovieFrame>, Vec<u64>) {
    let mut frames_of_lines = Vec::with_capacity(lines.len());
    let mut frames = Vec::with_capacity(lines.len());
    let mut command = MovieFrame::default();
    let mut lines_to_drop = 0;
    for &line in lines {
        frames_of_lines.push(frames.len() as u64);
        if line.restarts() {
            command.power |= line.power;
            command.reset |= line.reset;
            lines_to_drop = dead_lines(line, frames.is_empty());
        }
        if lines_to_drop > 0 {
            lines_to_drop -= 1;
            continue;
        }
        frames.push(MovieFrame {
            input: line.input,
            ..command
        });
        command = MovieFrame::default();
    }
    if command.restarts() {
        frames.push(command);
    }
    (frames, frames_of_lines)
}

/// All the lines of an FM2, the first included.
pub(super) fn to_lines(frames: &[MovieFrame]) -> Vec<MovieFrame> {
    let mut lines = vec![MovieFrame::default()];
    for (index, &frame) in frames.iter().enumerate() {
        lines.push(frame);
        let input_alone = MovieFrame {
            input: frame.input,
            ..MovieFrame::default()
        };
        lines.extend(std::iter::repeat_n(input_alone, dead_lines(frame, index == 0)));
    }
    lines
}
