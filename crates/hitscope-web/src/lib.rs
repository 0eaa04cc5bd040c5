//! The player of a shared page. The desktop packs a [`Bundle`], and the page's script drives a [`Player`] of it.

mod bundle;
#[cfg(target_family = "wasm")]
mod exports;
mod player;
mod scenes;

pub use bundle::{Bundle, Event};
pub use player::{Player, Request};
pub use scenes::Scenes;
