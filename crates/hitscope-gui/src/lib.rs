//! The window. [`App`] is all of its content, in egui; `window` puts that on the screen.
//!
//! Each of the `panels` reads a `view` and returns `command`s, which the `app` carries out.

mod action;
mod app;
mod audio;
mod command;
mod dialogs;
mod dock;
mod hotkeys;
mod input;
mod marks;
mod menu;
mod panels;
mod practice;
mod studies;
mod theme;
mod view;
mod widgets;
mod window;

pub use app::{App, Launch};
pub use window::open_window;
