//! The commands, and the arguments that several of them share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use hitscope_analysis::Situation;
use hitscope_core::{PowerOn, RamFill, Region};
use hitscope_profile::Profile;
use hitscope_runtime::saves::{Folders, open_profile};
use hitscope_runtime::{
    Dialect, Game, MOST_FRAMES, Movie, Replay, SaveState, ScriptSource, bundled_script, read_script,
};
use hitscope_workbench::discover::exploring_movie;

use crate::commands::{
    compare, convert, discover, generate, info, note, probe, publish, report, run, search, sweep, why,
};

/// A NES emulator that shows every collision test a game really runs.
///
/// With no command it opens the window; with no ROM, on the built-in collision lab.
#[derive(Parser)]
#[command(name = "hitscope", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: Play,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run without a window, at full speed, and write pictures, sound or a trace
    Run(run::Arguments),
    /// Describe a ROM: board, sizes, region, checksums and matching script
    Info(info::Arguments),
    /// Analyse a trace: test rates, active frames, tunnelling, odd boxes and cost
    Report(report::Arguments),
    /// Replay one situation under varied timing or RAM, and tabulate the outcomes
    Sweep(sweep::Arguments),
    /// Look for input that reaches a goal
    Search(search::Arguments),
    /// Say what hurt the player last, and what would have avoided it
    Why(why::Arguments),
    /// Map where the game reacts to one object: where it is hurt, collects or is stopped
    Probe(probe::Arguments),
    /// Show where one movie or take gains time on another
    Compare(compare::Arguments),
    /// Draw the levels of a play, with their terrain, the path taken and the close calls
    Map(publish::MapArguments),
    /// Write one page that replays a play in a browser
    Share(publish::ShareArguments),
    /// Write a page of every kind of object in a play, with its boxes
    Atlas(publish::AtlasArguments),
    /// Write the game's hitboxes as a script for FCEUX, Mesen 2 or BizHawk
    ExportScript(publish::ScriptArguments),
    /// Write a movie in another format, if that can hold it
    Convert(convert::Arguments),
    /// Find a game's collision routines and write a script or a profile of them
    Discover(discover::Arguments),
    /// List the supported cartridge boards
    Boards,
    /// List what becomes of each call of FCEUX's, Mesen's and BizHawk's Lua
    Dialects,
    /// Print shell completions, the manual page or the Lua definitions
    Generate { what: generate::What },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RegionName {
    Ntsc,
    Pal,
    Dendy,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RamName {
    Zeros,
    Ones,
    /// Four $00 and four $FF, as in FCEUX and NESHawk
    Stripes,
}

/// The game and the input to give it.
#[derive(Args, Clone, Default)]
pub struct Source {
    /// An iNES, NES 2.0, UNIF or FDS file, or a .zip, .7z or .gz that holds one [default: the lab]
    pub rom: Option<PathBuf>,
    /// The ROM to open, in an archive that holds several
    #[arg(long, value_name = "NAME", requires = "rom")]
    pub member: Option<String>,
    /// An IPS, BPS or UPS patch to apply; repeatable
    #[arg(long, value_name = "FILE")]
    pub patch: Vec<PathBuf>,
    /// A movie to play: FM2, FM3, BK2, .tasproj, .mmo or .take
    #[arg(long, value_name = "FILE")]
    pub movie: Option<PathBuf>,
    /// [default: the movie's, else the header's]
    #[arg(long)]
    pub region: Option<RegionName>,
    /// For a movie that desyncs: make its input come this many frames later, or earlier if negative
    #[arg(long, value_name = "FRAMES", requires = "movie", allow_hyphen_values = true, value_parser = clap::value_parser!(i64).range(-3600..=3600))]
    pub offset: Option<i64>,
    /// What RAM holds at power-on [default: the movie's, else zeros]
    #[arg(long, value_name = "FILL")]
    pub power_on_ram: Option<RamName>,
}

#[derive(Args, Clone, Default)]
pub struct Scripts {
    /// A Lua script; repeatable [default: the bundled one for this ROM]
    #[arg(long, value_name = "FILE")]
    pub script: Vec<PathBuf>,
    /// What is known of the game [default: what the window has kept, except for `run`]
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Use nothing that is bundled or kept
    #[arg(long)]
    pub no_script: bool,
    /// native, mesen1, mesen2, fceux or bizhawk [default: recognised from the script]
    #[arg(long)]
    pub dialect: Option<Dialect>,
    /// Let scripts use any file and start processes
    #[arg(long)]
    pub trust: bool,
}

#[derive(Args, Clone, Default)]
pub struct Play {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub scripts: Scripts,
}

/// The moment from which a sweep, a search or a probe starts.
#[derive(Args)]
pub struct Moment {
    #[command(flatten)]
    pub play: Play,
    /// Start from this savestate
    #[arg(long, value_name = "FILE", conflicts_with = "at")]
    pub load_state: Option<PathBuf>,
    /// Start at this frame of the movie
    #[arg(long, value_name = "FRAME", default_value_t = 0, value_parser = value_parser!(u64).range(..=MOST_FRAMES as u64))]
    pub at: u64,
}

/// The frames that a page, a map or a script is made from.
#[derive(Args)]
pub struct Stretch {
    #[command(flatten)]
    pub play: Play,
    /// Start from this savestate
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    pub load_state: Option<PathBuf>,
    /// Start at this frame
    #[arg(long, value_name = "FRAME", value_parser = value_parser!(u64).range(..MOST_FRAMES as u64))]
    pub from: Option<u64>,
    /// How many frames to take [default: to the movie's end; without one, 3600 of hitscope's own input]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MOST_FRAMES as u64))]
    pub frames: Option<u64>,
}

impl Stretch {
    const FRAMES_WITHOUT_MOVIE: u64 = 3600;

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.play.files().chain(&self.load_state)
    }

    pub fn replay(&self, game: &Game) -> Result<Replay> {
        let source = &self.play.source;
        let mut movie = source.movie_for(game)?;
        let state = self
            .load_state
            .as_deref()
            .map(|path| source.state(path, game))
            .transpose()?;
        if movie.frames.is_empty() && state.is_none() {
            let frames = self.frames.unwrap_or(Self::FRAMES_WITHOUT_MOVIE);
            let end = (self.from.unwrap_or(0) + frames).min(MOST_FRAMES as u64);
            movie = exploring_movie(game, movie.power_on, end);
        }
        let mut replay = self.play.scripts.replay(game, &movie)?;
        let mut first = self.from.unwrap_or(0).max(replay.frames().start);
        if let Some(state) = &state {
            replay.session()?.load_state(state)?;
            let mut take = state.past()?;
            take.frames
                .extend(replay.take().frames.iter().skip(state.frame as usize));
            // With no movie after it, a state stands for the play that led to it.
            first = if take.end() > state.frame || self.frames.is_some() {
                state.frame
            } else {
                0
            };
            replay = replay.with_take(take);
            first = first.max(replay.frames().start);
        }
        let end = self.frames.map_or(replay.frames().end, |frames| first + frames);
        anyhow::ensure!(first < end, "the play ends before frame {first}");
        replay.part(first..end.min(MOST_FRAMES as u64))
    }
}

impl Moment {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.play.files().chain(&self.load_state)
    }

    pub fn situation(&self, game: &Game) -> Result<Situation> {
        let replay = self.play.scripts.replay(game, &self.play.source.movie_for(game)?)?;
        let end = replay.frames().end;
        if self.at > end && end > 0 {
            note(format_args!(
                "warning: --at {} is past the movie's {end} frames; no button is held after them",
                self.at
            ));
        }
        let open_state = |path| self.play.source.state(path, game);
        let state = self.load_state.as_deref().map(open_state).transpose()?;
        Ok(Situation {
            replay,
            state,
            frame: self.at,
        })
    }
}

impl Source {
    pub fn game(&self) -> Result<Game> {
        anyhow::ensure!(self.rom.is_some() || self.patch.is_empty(), "--patch needs a ROM");
        let Some(rom) = &self.rom else {
            return Ok(Game::lab());
        };
        let game = Game::open_member(rom, self.member.as_deref(), &self.patch)?;
        if let Some(patch) = game.patch_beside() {
            let patch = patch.display();
            note(format_args!("{patch} lies beside the ROM; --patch applies it"));
        }
        Ok(game)
    }

    pub fn region(&self) -> Option<Region> {
        self.region
            .map(|name| [Region::Ntsc, Region::Pal, Region::Dendy][name as usize])
    }

    /// With neither ROM nor movie, the lab's demo.
    pub fn movie(&self) -> Result<Option<Movie>> {
        let mut movie = match (&self.movie, &self.rom) {
            (Some(path), _) => Movie::open(path)?,
            (None, None) => Game::lab_movie(),
            (None, Some(_)) => return Ok(None),
        };
        movie.power_on = self.power_on(movie.power_on);
        movie.shift(self.offset.unwrap_or(0));
        Ok(Some(movie))
    }

    pub fn power_on_ram(&self) -> Option<RamFill> {
        self.power_on_ram
            .map(|name| [RamFill::Zeros, RamFill::Ones, RamFill::Stripes][name as usize])
    }

    pub fn power_on_without_movie(&self, game: &Game) -> PowerOn {
        self.power_on(PowerOn {
            ports: game.rom.ports,
            ..PowerOn::default()
        })
    }

    /// Refuses a state that contradicts the command line, as a running console cannot be changed so.
    pub fn state(&self, path: &Path, game: &Game) -> Result<SaveState> {
        let state = SaveState::open(path)?;
        let saved = state.power_on().region.unwrap_or(game.rom.region);
        anyhow::ensure!(
            self.region().is_none_or(|wanted| wanted == saved),
            "{}: the savestate runs at {} timing, which --region cannot change",
            path.display(),
            saved.name()
        );
        Ok(state)
    }

    /// The usual settings, but for those that the command line gives.
    fn power_on(&self, usual: PowerOn) -> PowerOn {
        PowerOn {
            region: self.region().or(usual.region),
            ram: self.power_on_ram().unwrap_or(usual.ram),
            ..usual
        }
    }

    /// The movie, or one with no input. It warns if the movie is for another ROM.
    pub fn movie_for(&self, game: &Game) -> Result<Movie> {
        let Some(movie) = self.movie()? else {
            return Ok(Movie::new(self.power_on_without_movie(game), Vec::new()));
        };
        if movie.is_for_another_rom(game) {
            note(format_args!(
                "warning: {}: the movie was made with another ROM, and may not stay in sync",
                movie.name
            ));
        }
        movie
            .take(game)
            .start
            .console(&game.rom)
            .with_context(|| movie.name.clone())?;
        Ok(movie)
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.rom.iter().chain(&self.patch).chain(&self.movie)
    }
}

impl Scripts {
    pub fn load(&self, game: &Game) -> Result<Vec<ScriptSource>> {
        if self.wants_kept() {
            return Ok(bundled_script(game).into_iter().collect());
        }
        self.script
            .iter()
            .map(|path| read_script(path, self.dialect, self.trust))
            .collect()
    }

    /// Whether what the window has kept for a game is wanted.
    pub fn wants_kept(&self) -> bool {
        self.script.is_empty() && !self.no_script
    }

    pub fn given_profile(&self, game: &Game) -> Result<Option<Profile>> {
        self.profile.as_deref().map(|path| open_profile(path, game)).transpose()
    }

    pub fn profile(&self, game: &Game) -> Result<Option<Profile>> {
        let kept = Folders::of_user().profile(game);
        match self.given_profile(game)? {
            None if self.wants_kept() && kept.exists() => Ok(Some(open_profile(&kept, game)?)),
            given => Ok(given),
        }
    }

    /// The movie with the scripts and the profile.
    pub fn replay(&self, game: &Game, movie: &Movie) -> Result<Replay> {
        let mut replay = Replay::of_movie(game, movie, self.load(game)?);
        replay.profile = self.profile(game)?.map(Into::into);
        Ok(replay)
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.script.iter().chain(&self.profile)
    }
}

impl Play {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.files().chain(self.scripts.files())
    }
}
