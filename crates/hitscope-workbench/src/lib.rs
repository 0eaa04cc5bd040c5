//! Each use case once, as a plain function from a request to a result. The window and the command line only build the
//! requests and show the results.
//!
//! A request has a replay, whose profile is all that is known of the game. A use case that needs more finds it out and adds
//! it there, so a host can keep it. Each reports to a `Progress`, through which it can be cancelled. None touches a file.

pub mod atlas;
pub mod close_calls;
pub mod compare;
pub mod discover;
pub mod ghost;
mod know;
pub mod map;
pub mod practice;
pub mod script;
pub mod share;
mod trials;
pub mod why;

pub use hitscope_infer::RegionMap;
pub use know::point_out_player;
pub use trials::{destination, frame_window, probe, search, sweep};

use base64::prelude::{BASE64_STANDARD, Engine};

/// A file as the address of a picture in a page.
fn data_address(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
