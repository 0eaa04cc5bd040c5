//! Movies: takes as files, ours and other emulators'.

mod bizhawk_timing;
mod bk2;
mod disks;
mod export;
mod fceux_timing;
mod fm2;
mod lost_blanking;
mod mmo;

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hitscope_core::PowerOn;

use crate::files::{self, MOVIE_LIMIT, named};
use crate::take::stored::{CONTAINER, TakeFile};
use crate::{Branch, Change, Game, MOST_FRAMES, MovieFrame, Take, archive};
use bizhawk_timing::Core;
use disks::DiskCommand;
pub use export::MovieFormat;

/// The emulator whose timing a movie's frames follow, as far as its difference from ours depends on the game.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Origin {
    #[default]
    Hitscope,
    Fceux,
    BizHawk(Core),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Movie {
    pub name: String,
    pub power_on: PowerOn,
    pub frames: Vec<MovieFrame>,
    /// The CRC-32, MD5 or SHA-1 of the ROM that it was made with.
    checksum: Option<Vec<u8>>,
    origin: Origin,
    /// What the take has besides its power-on settings and its frames.
    rest: Take,
    branches: Vec<Branch>,
    disk_commands: Vec<(u64, DiskCommand)>,
    /// A region that an FM2 or BK2 does not name is the header's, even where that is known to be wrong.
    trusts_header: bool,
}

impl Movie {
    pub fn new(power_on: PowerOn, frames: Vec<MovieFrame>) -> Self {
        Self {
            name: "movie".into(),
            power_on,
            frames,
            ..Self::default()
        }
    }

    /// A take's play for a new build of its ROM, which cannot load the old build's states.
    pub fn of_earlier_build(take: &Take) -> Self {
        let mut rest = take.clone();
        rest.start.state = None;
        rest.edits
            .retain(|edit| !edit.by_script && !matches!(edit.change, Change::State(_)));
        let frames = std::mem::take(&mut rest.frames);
        Self {
            rest,
            ..Self::new(take.start.power_on, frames)
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let bytes = files::read(path, MOVIE_LIMIT)?;
        Self::parse(&path.display().to_string(), &bytes).with_context(named(path))
    }

    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let mut movie = if bytes.starts_with(b"PK") {
            Self::of_zip(bytes)?
        } else if bytes.starts_with(CONTAINER.signature) {
            Self::of_file(TakeFile::parse(bytes)?)
        } else {
            fm2::parse(bytes)?
        };
        movie.name = name.to_owned();
        Ok(movie)
    }

    /// A BK2 or MMO, or any movie that is zipped, as TASVideos serves them.
    fn of_zip(bytes: &[u8]) -> Result<Self> {
        let inner = archive::zipped_movie(bytes)?;
        let movie = inner.as_deref().unwrap_or(bytes);
        if !movie.starts_with(b"PK") {
            return Self::parse("", movie);
        }
        let parts = archive::Archive::new(Cursor::new(movie))?;
        if parts.index_for_name(mmo::SETTINGS).is_some() {
            mmo::parse(parts)
        } else {
            bk2::parse(parts)
        }
    }

    fn of_file(file: TakeFile) -> Self {
        let mut rest = file.take;
        Self {
            power_on: rest.start.power_on,
            frames: std::mem::take(&mut rest.frames),
            checksum: Some(file.rom_crc32.to_be_bytes().to_vec()),
            rest,
            branches: file.branches,
            ..Self::default()
        }
    }

    /// The take that plays in hitscope as the movie does in its own emulator.
    pub fn take(&self, game: &Game) -> Take {
        let mut take = self.rest.clone();
        take.start.power_on = self.power_on;
        if self.trusts_header && game.rom.header_region() != game.rom.region {
            take.start.power_on.region.get_or_insert(game.rom.header_region());
        }
        take.frames = self.frames.clone();
        if !self.disk_commands.is_empty() {
            disks::add_changes(&mut take, &self.disk_commands, game.rom.disk_sides());
        }
        if let Origin::BizHawk(core) = self.origin {
            core.to_our_timing(&mut take, &game.rom);
        }
        if matches!(self.origin, Origin::Fceux | Origin::BizHawk(Core::QuickNes)) {
            lost_blanking::add_frames(&mut take, &game.rom);
        }
        take
    }

    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// Makes all input come `frames` later, or earlier if that is negative.
    pub fn shift(&mut self, frames: i64) {
        let count = (frames.unsigned_abs() as usize).min(MOST_FRAMES);
        let first = (self.rest.start.frame() as usize).min(self.frames.len());
        for (frame, _) in &mut self.disk_commands {
            *frame = frame.saturating_add_signed(frames.signum() * count as i64);
        }
        if frames > 0 {
            self.frames.splice(first..first, vec![MovieFrame::default(); count]);
        } else {
            self.frames.drain(first..self.frames.len().min(first + count));
        }
    }

    /// The input and the start as an FM2. `MovieFormat::export` also checks that nothing else is needed.
    pub fn to_fm2(&self, game: &Game) -> String {
        fm2::write(&self.take(game), game)
    }

    pub fn is_for_another_rom(&self, game: &Game) -> bool {
        let ours = [
            &game.rom.crc32.to_be_bytes()[..],
            &game.info.md5,
            &game.info.sha1,
            &game.info.file_md5,
            &game.info.file_sha1,
        ];
        self.checksum
            .as_deref()
            .is_some_and(|checksum| !ours.contains(&checksum))
    }

    /// For the row that is about to be pushed.
    fn note_disk_command(&mut self, command: DiskCommand) {
        self.disk_commands.push((self.frames.len() as u64, command));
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
    let trimmed = text.split(separator).map(str::trim);
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}

fn key_and_value(line: &str) -> (&str, &str) {
    match line.split_once(char::is_whitespace) {
        Some((key, value)) => (key, value.trim()),
        None => (line, ""),
    }
}

/// A user's text must not begin a line of its own in a header.
fn one_line(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\t', " ")
}

fn is_pressed(letter: char) -> bool {
    letter != '.' && !letter.is_whitespace()
}
