//! A stretch of the take as a video or a GIF.

use egui::{Slider, Ui};
use hitscope_runtime::capture::Look;

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::studies::Request;
use crate::view::View;
use crate::widgets::{action_button, button, heading};

pub struct Clip {
    look: Look,
}

impl Default for Clip {
    fn default() -> Self {
        Self {
            look: Look::plain(None, 4),
        }
    }
}

impl Panel for Clip {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let frames = view.clip();
        ui.label(format!("Frames {} to {}", frames.start, frames.end - 1));
        ui.horizontal_wrapped(|ui| {
            action_button(ui, view, Action::MarkIn, commands);
            action_button(ui, view, Action::MarkOut, commands);
        });
        heading(ui, "Look");
        ui.add(Slider::new(&mut self.look.scale, 1..=8).text("Scale"));
        ui.add(Slider::new(&mut self.look.slowdown, 1..=16).text("Times slower"));
        ui.checkbox(&mut self.look.shows_input, "Show the input");
        ui.checkbox(&mut self.look.shows_frame, "Show the frame's number");
        action_button(ui, view, Action::Overlay, commands);
        let microscope = &view.player.microscope;
        self.look.style = microscope.overlay.then(|| microscope.style.clone());

        heading(ui, "Write");
        ui.horizontal_wrapped(|ui| {
            for (label, extension) in [("MP4", "mp4"), ("WebM", "webm"), ("GIF", "gif")] {
                let request = || Request::Clip {
                    frames: frames.clone(),
                    extension,
                    look: self.look.clone(),
                };
                button(ui, &format!("Write {label}"), || Command::Study(request()), commands);
            }
        });
    }
}
