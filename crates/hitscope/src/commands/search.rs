//! `hitscope search`: input that reaches a goal.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, value_parser};
use hitscope_analysis::search::{Goal, Route, Search};
use hitscope_core::Buttons;
use hitscope_runtime::{Game, MovieFormat, Progress, Sort, files};
use hitscope_workbench::{destination, search};

use super::{note, prepare_outputs, with_progress};
use crate::cli::Moment;
use crate::{interrupt, values};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    moment: Moment,
    /// The most frames that the route may take
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u64).range(1..=216_000))]
    frames: u64,
    /// The goal: a Lua expression that becomes true, as in 'ram[0x5F] == 1'
    #[arg(long, value_name = "LUA", required_unless_present = "to")]
    until: Option<String>,
    /// The goal: the middle of the player is at this point of the first screen, or so far beyond its edges
    #[arg(long, value_name = "X,Y", conflicts_with = "until", allow_hyphen_values = true, value_parser = values::far_point)]
    to: Option<[i32; 2]>,
    /// A number that grows on the way to the goal, as in 'ram[0x4D] + 256 * ram[0x4E]'
    #[arg(long, value_name = "LUA", allow_hyphen_values = true)]
    maximize: Option<String>,
    /// A Lua expression that must never become true
    #[arg(long, value_name = "LUA")]
    avoid: Option<String>,
    /// Avoid harm to the player
    #[arg(long)]
    unhurt: bool,
    /// The buttons that may be pressed, as in left,right,A [default: all but start and select]
    #[arg(long, value_name = "BUTTONS", value_parser = values::buttons)]
    buttons: Option<Buttons>,
    /// The least number of frames between two changes of the input
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(1..=600))]
    hold: u32,
    /// Allow left with right and up with down
    #[arg(long)]
    opposites: bool,
    /// Go on with wider beams after a route is found, for a shorter one
    #[arg(long)]
    minimize: bool,
    /// The most states that are kept at each step
    #[arg(long, value_name = "N", default_value_t = 512, value_parser = value_parser!(u32).range(1..))]
    beam: u32,
    /// The memory that those states may take
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    memory: u32,
    /// The movie to write, from power-on to the goal: .fm2, .bk2 or .take
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Arguments {
    fn search(&self, game: &Game, progress: &Progress) -> Result<Search> {
        let mut situation = self.moment.situation(game)?;
        let goal = match (self.to, &self.until) {
            (Some(place), _) => Goal::Place(destination(&situation, place, progress)?.into()),
            (None, code) => Goal::Until(code.clone().unwrap_or_default()),
        };
        // What is bundled or kept would only slow a search that asks nothing of it.
        if !self.unhurt && self.moment.play.scripts.script.is_empty() {
            situation.replay.scripts.clear();
            situation.replay.profile = None;
        }
        let mut search = Search::new(situation, self.frames, goal);
        search.maximize = self.maximize.clone();
        search.avoid = self.avoid.clone();
        search.unhurt = self.unhurt;
        search.buttons = self.buttons.unwrap_or(Search::USUAL_BUTTONS);
        search.hold = self.hold;
        search.allows_opposites = self.opposites;
        search.minimize = self.minimize;
        search.width = self.beam as usize;
        search.memory_limit = (self.memory as usize).saturating_mul(1 << 20);
        Ok(search)
    }
}

/// A name beside `path` that replaces no file.
fn spare_name(path: &Path, tag: &str, extension: &str) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number| path.with_file_name(format!("{stem}-{tag}-{number}.{extension}")));
    names.find(|name| !name.exists()).unwrap_or_default()
}

/// A route that the wanted format cannot hold is kept as a take, so that the search is not lost.
fn write_route(route: &Route, game: &Game, path: &Path) -> Result<()> {
    let format = MovieFormat::of_path(path);
    match format.export(&route.take, &[], game, &|| Ok(())) {
        Ok(bytes) => files::write_as(format.sort(), path, &bytes),
        Err(error) => {
            let spare = spare_name(path, "route", "take");
            let bytes = MovieFormat::Take.export(&route.take, &[], game, &|| Ok(()))?;
            files::write_as(Sort::Take, &spare, &bytes)?;
            Err(error.context(format!("the route is in {}", spare.display())))
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let output = &arguments.output;
    let format = MovieFormat::of_path(output);
    let extension = format.extension();
    files::check_name(output, extension)?;
    let mut printed = prepare_outputs(arguments.moment.files(), &[(format.sort(), output)])?;
    let game = arguments.moment.play.source.game()?;
    let route = with_progress(|progress| search(&mut arguments.search(&game, progress)?, progress))?;
    for text in &route.notes {
        note(text);
    }
    if route.reaches_goal {
        write_route(&route, &game, output)?;
        let last = route.take.end() - 1;
        return Ok(writeln!(
            printed,
            "the goal is reached in frame {last}, after {} frames",
            route.frames
        )?);
    }
    let reason = if interrupt::has_come() {
        "interrupted before a route was found"
    } else {
        "no route was found"
    };
    if route.frames == 0 {
        bail!("{reason}");
    }
    // What is there already may be a route that does reach the goal.
    let path = if output.exists() {
        spare_name(output, "best", extension)
    } else {
        output.clone()
    };
    write_route(&route, &game, &path)?;
    bail!(
        "{reason}; the one that got furthest, to a score of {}, is in {}",
        route.score,
        path.display()
    )
}
