use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use hitscope_analysis::sweep::{Axis, Goal, Knob, Sweep};
use hitscope_core::Buttons;
use hitscope_runtime::{Game, Replay, SaveState, files};

use super::with_progress;
use crate::cli::Play;

#[derive(Args)]
#[command(group = ArgGroup::new("axes").required(true).multiple(true).args(["shift", "press", "ram"]))]
pub struct Arguments {
    #[command(flatten)]
    play: Play,
    /// Start from this savestate
    #[arg(long, value_name = "FILE", conflicts_with = "at")]
    load_state: Option<PathBuf>,
    /// Start at this frame of the movie
    #[arg(long, value_name = "FRAME", default_value_t = 0)]
    at: u64,
    /// The length of each trial
    #[arg(long, value_name = "N", default_value_t = 120)]
    frames: u64,
    /// Delay the movie's input by each number of frames, as in 0..7 (both ends count)
    #[arg(long, value_name = "RANGE", value_parser = range)]
    shift: Option<RangeInclusive<u32>>,
    /// Press buttons on each frame after the start, as in B=0..30 or right+A=0..9; repeatable
    #[arg(long, value_name = "BUTTONS=RANGE", value_parser = press)]
    press: Vec<Axis>,
    /// How many frames a press lasts
    #[arg(long, value_name = "N", default_value_t = 1)]
    hold: u32,
    /// Set a byte to each value, as in 0x610A=0..255 or player_x=8..64; repeatable
    #[arg(long, value_name = "ADDRESS=RANGE", value_parser = named_range)]
    ram: Vec<(String, RangeInclusive<u32>)>,
    /// Set those bytes before every frame, not only the first
    #[arg(long)]
    pin: bool,
    /// The outcome is a hit of this kind, or between two [default: any hit]
    #[arg(long, value_name = "KIND[,KIND]", value_delimiter = ',')]
    hit: Vec<String>,
    /// The outcome is that this Lua expression becomes true, as in 'ram[0x40] == 0'
    #[arg(long, value_name = "LUA", conflicts_with = "hit")]
    until: Option<String>,
    /// Write a row for each trial
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a heat map of the first two axes
    #[arg(long, value_name = "FILE.png")]
    heat_map: Option<PathBuf>,
    /// Run only every n-th trial from the i-th, counting from 1
    #[arg(long, value_name = "i/n", default_value = "1/1", value_parser = shard)]
    shard: (u64, u64),
}

fn number(text: &str) -> Result<u32> {
    let text = text.trim();
    let parsed = text
        .strip_prefix("0x")
        .or_else(|| text.strip_prefix('$'))
        .map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
    parsed.ok().with_context(|| format!("`{text}` is not a number"))
}

fn range(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    Some(number(first)?..=number(last.trim_start_matches('='))?)
        .filter(|range| !range.is_empty())
        .context("the range ends before it starts")
}

fn named_range(text: &str) -> Result<(String, RangeInclusive<u32>)> {
    let (name, values) = text.split_once('=').context("write it as NAME=FIRST..LAST")?;
    Ok((name.to_owned(), range(values)?))
}

fn press(text: &str) -> Result<Axis> {
    let (name, values) = named_range(text)?;
    let buttons = name
        .split('+')
        .map(|button| Buttons::from_name(&button.to_uppercase()))
        .collect::<Option<Buttons>>();
    Ok(Axis {
        knob: Knob::Press(buttons.context("the buttons are A, B, select, start, up, down, left and right")?),
        name,
        values,
    })
}

fn shard(text: &str) -> Result<(u64, u64)> {
    let (index, count) = text.split_once('/').context("write it as i/n")?;
    ensure!((1..=number(count)?).contains(&number(index)?), "i is from 1 to n");
    Ok((u64::from(number(index)?) - 1, number(count)?.into()))
}

/// A number, a label, or a label plus a number.
fn ram_axis(game: &Game, name: String, values: RangeInclusive<u32>) -> Result<Axis> {
    let term = |term: &str| {
        game.symbols
            .cpu_address(term.trim())
            .map_or_else(|| number(term), |address| Ok(address.into()))
            .map(u64::from)
    };
    let address = name
        .split('+')
        .map(term)
        .sum::<Result<u64>>()
        .with_context(|| format!("--ram {name} is neither an address nor a label"))?;
    ensure!(
        matches!(address, 0..0x2000 | 0x6000..0x8000),
        "--ram {name}: there is no RAM at that address"
    );
    ensure!(*values.end() <= 255, "--ram {name}: a byte is at most 255");
    Ok(Axis {
        name,
        knob: Knob::Ram(address as u16),
        values,
    })
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments {
        ref play,
        ref load_state,
        ref csv,
        ref heat_map,
        ..
    } = arguments;
    files::check_outputs(play.files().chain(load_state), csv.iter().chain(heat_map))?;
    ensure!(arguments.hit.len() <= 2, "--hit takes one kind or two");
    let game = play.source.game()?;
    let mut axes: Vec<Axis> = arguments
        .shift
        .map(|values| Axis {
            name: "shift".into(),
            knob: Knob::Shift,
            values,
        })
        .into_iter()
        .chain(arguments.press)
        .collect();
    axes.extend(
        arguments
            .ram
            .into_iter()
            .map(|(name, values)| ram_axis(&game, name, values))
            .collect::<Result<Vec<_>>>()?,
    );
    let sweep = Sweep {
        replay: Replay::of_movie(&game, &play.source.movie_or_empty()?, play.scripts.load(&game)?),
        state: load_state.as_deref().map(SaveState::open).transpose()?,
        start: arguments.at,
        frames: arguments.frames,
        axes,
        goal: arguments.until.map_or(Goal::Hit(arguments.hit), Goal::Predicate),
        hold: arguments.hold,
        pin: arguments.pin,
        shard: arguments.shard,
    };
    let outcomes = with_progress(|progress| sweep.run(progress))?;
    csv.iter()
        .try_for_each(|path| files::write(path, &outcomes.to_csv()?))?;
    heat_map
        .iter()
        .try_for_each(|path| files::write(path, &outcomes.heat_map().to_png()))?;
    Ok(std::io::stdout().write_all(outcomes.summary().as_bytes())?)
}
