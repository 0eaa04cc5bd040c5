//! What a movie says about itself.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Credits {
    pub author: String,
    pub rerecords: u64,
    pub comments: Vec<String>,
    pub subtitles: Vec<Subtitle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subtitle {
    /// As the movie's own emulator counts.
    pub frame: u64,
    pub text: String,
    /// BizHawk's x, y, duration and colour, as it spells them.
    pub style: Option<String>,
}

impl Credits {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
