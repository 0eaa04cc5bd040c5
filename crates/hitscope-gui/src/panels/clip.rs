//! A stretch of the take as a video or a GIF.

use egui::{DragValue, Slider, Ui};
use hitscope_core::{HEIGHT, WIDTH};
use hitscope_runtime::capture::Look;

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::studies::Export;
use crate::view::View;
use crate::widgets::{action_button, button, heading};

pub struct Clip {
    look: Look,
    follows: bool,
}

impl Default for Clip {
    fn default() -> Self {
        Self {
            look: Look::plain(None, 4),
            follows: false,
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
        ui.add(Slider::new(&mut self.look.scale, 1..=8).text("Zoom"));
        ui.add(Slider::new(&mut self.look.slowdown, 1..=16).text("Times slower"));
        ui.checkbox(&mut self.look.shows_input, "Show the input");
        ui.checkbox(&mut self.look.shows_frame, "Show the frame's number");
        action_button(ui, view, Action::Overlay, commands);
        let microscope = &view.player.microscope;
        self.look.style = microscope.overlay.then(|| microscope.style.clone());

        self.look.measured = microscope.chosen.clone();
        self.crop(ui, view);
        heading(ui, "Write");
        if ui.button("Write this frame as a PNG").clicked() {
            commands.push(Command::Screenshot(self.look.clone()));
        }
        ui.horizontal_wrapped(|ui| {
            for (label, extension) in [("MP4", "mp4"), ("WebM", "webm"), ("GIF", "gif")] {
                let request = || Export::Clip {
                    frames: frames.clone(),
                    extension,
                    look: self.look.clone(),
                };
                button(ui, &format!("Write {label}"), || Command::Export(request()), commands);
            }
        });
    }
}

impl Clip {
    fn crop(&mut self, ui: &mut Ui, view: &View) {
        heading(ui, "Part of the screen");
        let area = &mut self.look.area;
        ui.horizontal_wrapped(|ui| {
            ui.add(DragValue::new(&mut area.w).range(16..=WIDTH).prefix("width "));
            ui.add(DragValue::new(&mut area.h).range(16..=HEIGHT).prefix("height "));
            ui.add(
                DragValue::new(&mut area.x)
                    .range(0..=WIDTH as i32 - area.w)
                    .prefix("left "),
            );
            ui.add(
                DragValue::new(&mut area.y)
                    .range(0..=HEIGHT as i32 - area.h)
                    .prefix("top "),
            );
        });
        let chosen = &view.player.microscope.chosen;
        let follows = egui::Checkbox::new(&mut self.follows, "Follow the shape that was clicked");
        ui.add_enabled(chosen.is_some(), follows);
        self.look.followed = chosen.clone().filter(|_| self.follows);
    }
}
