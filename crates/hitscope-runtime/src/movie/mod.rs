//! Input for each frame from power-on.

mod bk2;
mod fm2;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hitscope_core::{Input, PowerOn};
use serde::{Deserialize, Serialize};

use crate::Game;
use crate::files::{self, MOVIE_LIMIT, named};

/// About 37 hours.
const MOST_FRAMES: usize = 8_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MovieFrame {
    pub input: Input,
    pub reset: bool,
    pub power: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Movie {
    pub name: String,
    pub power_on: PowerOn,
    pub frames: Vec<MovieFrame>,
    /// The CRC-32, MD5 or SHA-1 of the ROM that it was made with.
    checksum: Option<Vec<u8>>,
}

impl Movie {
    pub fn new(power_on: PowerOn, frames: Vec<MovieFrame>) -> Self {
        Self {
            name: "movie".into(),
            power_on,
            frames,
            checksum: None,
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &files::read(path, MOVIE_LIMIT)?).with_context(named(path))
    }

    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let movie = if bytes.starts_with(b"PK") {
            bk2::parse(bytes)
        } else {
            fm2::parse(&files::text(bytes))
        }?;
        Ok(Self {
            name: name.to_owned(),
            ..movie
        })
    }

    pub fn to_fm2(&self, game: &Game) -> String {
        fm2::write(self, game)
    }

    pub fn is_for_another_rom(&self, game: &Game) -> bool {
        let ours = [&game.rom.crc32.to_be_bytes()[..], &game.info.md5, &game.info.sha1];
        self.checksum
            .as_deref()
            .is_some_and(|checksum| !ours.contains(&checksum))
    }

    fn push(&mut self, frame: MovieFrame) -> Result<()> {
        ensure!(
            self.frames.len() < MOST_FRAMES,
            "the movie is longer than the limit of {MOST_FRAMES} frames"
        );
        self.frames.push(frame);
        Ok(())
    }
}

/// Each line that is not blank, with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let separator = if text.contains('\n') { '\n' } else { '\r' };
    (1..)
        .zip(text.split(separator).map(str::trim))
        .filter(|(_, line)| !line.is_empty())
}

fn key_and_value(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace)
        .map_or((line, ""), |(key, value)| (key, value.trim()))
}

fn is_pressed(letter: char) -> bool {
    letter != '.' && !letter.is_whitespace()
}

impl MovieFrame {
    /// Presses the console's own buttons, if this frame does.
    pub fn press_buttons(&self, console: &mut hitscope_core::Console) {
        let input = console.input();
        if self.power {
            console.power_cycle();
            console.set_input(input);
        } else if self.reset {
            console.reset();
        }
    }
}
