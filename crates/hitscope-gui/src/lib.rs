//! The window. [`App`] is all of its content, in egui; `window` puts that on a pixels surface.

mod actions;
mod app;
mod audio;
mod input;
mod marks;
mod menu;
mod panels;
mod screen;
mod theme;
mod window;

pub use app::{App, Launch};
pub use window::open_window;
