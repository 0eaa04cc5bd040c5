//! Files that are written on another thread. Each gets a new name in the folder of captures.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hitscope_runtime::capture::{Gif, Look, Video};
use hitscope_runtime::debugger::code_and_data_log;
use hitscope_runtime::job::Job;
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{MovieFormat, Progress, Replay, files};
use hitscope_workbench::script::{self, Emulator};
use hitscope_workbench::share::{Sharing, share};
use hitscope_workbench::{atlas, map};

use super::work::whole_take;

/// Scripts run for this many frames before a clip, so that its first picture has its shapes.
const WARM_UP_FRAMES: u64 = 8;

pub enum Export {
    Clip {
        frames: Range<u64>,
        extension: &'static str,
        look: Look,
    },
    Movie(MovieFormat),
    Page {
        with_rom: bool,
    },
    Atlas,
    Map,
    Script(Emulator),
    CodeLog,
}

impl Export {
    fn extension(&self) -> &'static str {
        match self {
            Self::Clip { extension, .. } => extension,
            Self::Movie(format) => format.extension(),
            Self::Page { .. } => "html",
            Self::Atlas => "atlas.html",
            Self::Map => "map.png",
            Self::Script(Emulator::Fceux) => "fceux.lua",
            Self::Script(Emulator::Mesen2) => "mesen2.lua",
            Self::Script(Emulator::Bizhawk) => "bizhawk.lua",
            Self::CodeLog => "cdl",
        }
    }

    pub fn start(self, player: &Player, folders: &Folders) -> Result<Job<PathBuf>> {
        let path = folders.new_capture(&player.session.game().info.name, self.extension())?;
        Ok(match self {
            Self::Clip {
                frames,
                extension,
                look,
            } => clip(player, path, frames, extension == "gif", look)?,
            Self::Movie(format) => movie(player, path, format),
            Self::Page { with_rom } => of_take("Writing the page", player, path, move |replay, progress| {
                let sharing = Sharing { title: None, with_rom };
                Ok(share(replay, &sharing, progress)?.into_bytes())
            }),
            Self::CodeLog => of_take("Logging code and data", player, path, |replay, progress| {
                code_and_data_log(replay, progress)
            }),
            Self::Atlas => of_take("Writing the atlas", player, path, |replay, progress| {
                Ok(atlas::atlas(replay, progress)?.into_bytes())
            }),
            Self::Map => of_take("Writing the map", player, path, |replay, progress| {
                Ok(map::map(replay, false, progress)?.picture.to_png())
            }),
            Self::Script(emulator) => of_take("Writing the script", player, path, move |replay, progress| {
                Ok(script::export(replay, emulator, progress)?.into_bytes())
            }),
        })
    }
}

fn of_take(
    title: &'static str,
    player: &Player,
    path: PathBuf,
    make: impl FnOnce(&mut Replay, &Progress) -> Result<Vec<u8>> + Send + 'static,
) -> Job<PathBuf> {
    let mut replay = whole_take(player);
    Job::start(title, move |progress| {
        files::write(&path, &make(&mut replay, progress)?)?;
        Ok(path)
    })
}

fn clip(player: &Player, path: PathBuf, frames: Range<u64>, is_gif: bool, look: Look) -> Result<Job<PathBuf>> {
    ensure!(!frames.is_empty(), "the clip ends before it starts");
    let session = &player.session;
    let replay = session.replay(frames.start.saturating_sub(WARM_UP_FRAMES)..frames.end);
    let palette = session.host().palette.clone();
    if is_gif {
        let gif = Gif::with_look(&path, look)?;
        return Ok(Job::start("Writing the GIF", move |progress| {
            gif.write_replay(&replay, frames, palette, progress)?;
            Ok(path)
        }));
    }
    let video = Video::create(&path, look, session.host().console.region())?;
    Ok(Job::start("Writing the video", move |progress| {
        video.write_replay(&replay, frames, palette, progress)?;
        Ok(path)
    }))
}

fn movie(player: &Player, path: PathBuf, format: MovieFormat) -> Job<PathBuf> {
    let game = player.session.game().clone();
    let take = player.session.take().clone();
    let branches = player.branches().to_vec();
    Job::start("Writing the movie", move |progress| {
        progress.add_work(take.end());
        let bytes = format.export(&take, &branches, &game, &|| progress.tick())?;
        files::write_as(format.sort(), &path, &bytes)?;
        Ok(path)
    })
}
