//! The commands, and the arguments that several of them share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use hitscope_analysis::Situation;
use hitscope_core::{PowerOn, RamFill, Region};
use hitscope_runtime::{
    Dialect, Game, MOST_FRAMES, Movie, Replay, SaveState, ScriptSource, bundled_script, read_script,
};

use crate::commands::{convert, discover, generate, info, note, probe, report, run, search, sweep, why};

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
    /// Write a movie in another format, if that can hold it
    Convert(convert::Arguments),
    /// Find a game's collision routines and write a script for them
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
    /// A movie to play: FM2, FM3, BK2, .tasproj or .take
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
    /// Do not load the bundled script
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

impl Moment {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.play.files().chain(&self.load_state)
    }

    pub fn situation(&self, game: &Game, scripts: Vec<ScriptSource>) -> Result<Situation> {
        let replay = Replay::of_movie(game, &self.play.source.movie_for(game)?, scripts);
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
        match &self.rom {
            Some(rom) => Game::open_member(rom, self.member.as_deref(), &self.patch),
            None => Ok(Game::lab()),
        }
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
        if self.script.is_empty() && !self.no_script {
            return Ok(bundled_script(game).into_iter().collect());
        }
        self.script
            .iter()
            .map(|path| read_script(path, self.dialect, self.trust))
            .collect()
    }
}

impl Play {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.files().chain(&self.scripts.script)
    }
}
