//! The commands, and the arguments that several of them share.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, Subcommand, ValueEnum};
use hitscope_core::Region;
use hitscope_runtime::{Dialect, Game, Movie, ScriptSource, bundled_script, read_script};

use crate::commands::{discover, generate, info, report, run, sweep};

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
    /// Find a game's collision routines and write a script for them
    Discover(discover::Arguments),
    /// List the supported cartridge boards
    Boards,
    /// Print shell completions, the manual page or the Lua definitions
    Generate { what: generate::What },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RegionName {
    Ntsc,
    Pal,
    Dendy,
}

/// The game and the input to give it.
#[derive(Args, Clone, Default)]
pub struct Source {
    /// An iNES or NES 2.0 file, or a .zip that holds one [default: the lab]
    pub rom: Option<PathBuf>,
    /// An IPS or BPS patch to apply; repeatable
    #[arg(long, value_name = "FILE")]
    pub patch: Vec<PathBuf>,
    /// An FM2 or BK2 movie to play
    #[arg(long, value_name = "FILE")]
    pub movie: Option<PathBuf>,
    /// [default: the movie's, else the header's]
    #[arg(long)]
    pub region: Option<RegionName>,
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

impl Source {
    pub fn game(&self) -> Result<Game> {
        anyhow::ensure!(self.rom.is_some() || self.patch.is_empty(), "--patch needs a ROM");
        self.rom
            .as_ref()
            .map_or_else(|| Ok(Game::lab()), |rom| Game::open(rom, &self.patch))
    }

    pub fn region(&self) -> Option<Region> {
        self.region
            .map(|name| [Region::Ntsc, Region::Pal, Region::Dendy][name as usize])
    }

    /// With neither ROM nor movie, the lab's demo.
    pub fn movie(&self) -> Result<Option<Movie>> {
        let mut movie = self
            .movie
            .as_deref()
            .map(Movie::open)
            .transpose()?
            .or_else(|| self.rom.is_none().then(Game::lab_movie));
        movie
            .iter_mut()
            .for_each(|movie| movie.power_on.region = self.region().or(movie.power_on.region));
        Ok(movie)
    }

    /// The movie, or one with no input.
    pub fn movie_or_empty(&self) -> Result<Movie> {
        Ok(self.movie()?.unwrap_or_else(|| {
            Movie::new(
                hitscope_core::PowerOn {
                    region: self.region(),
                    ..Default::default()
                },
                Vec::new(),
            )
        }))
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
