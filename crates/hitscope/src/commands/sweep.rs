//! `hitscope sweep`: one situation under varied timing or RAM.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use hitscope_analysis::trials::{Dimension, Question, Trials, Variation};
use hitscope_core::Buttons;
use hitscope_runtime::{Game, Sort, files};
use hitscope_workbench::sweep;

use super::{note, of_sort, prepare_outputs, with_progress};
use crate::cli::Moment;
use crate::values::{self, named_range, number, range};

#[derive(Args)]
#[command(group = ArgGroup::new("axes").required(true).multiple(true).args(["shift", "press", "moves", "release", "ram"]))]
#[command(group = ArgGroup::new("outcome").args(["hit", "until", "as_good", "unhurt"]))]
pub struct Arguments {
    #[command(flatten)]
    moment: Moment,
    /// The length of each trial
    #[arg(long, value_name = "N", default_value_t = 120)]
    frames: u64,
    /// Delay the movie's input by each number of frames, as in 0..7 or -3..3 (both ends count)
    #[arg(long, value_name = "RANGE", value_parser = range, allow_hyphen_values = true)]
    shift: Option<RangeInclusive<i64>>,
    /// Press buttons on each frame after the start, as in B=0..30 or right+A=-4..9; repeatable
    #[arg(long, value_name = "BUTTONS=RANGE", value_parser = press)]
    press: Vec<Dimension>,
    /// Move the movie's next press of the buttons by each number of frames, as in A=-5..5; repeatable
    #[arg(long = "move", value_name = "BUTTONS=RANGE", value_parser = moved_press)]
    moves: Vec<Dimension>,
    /// Move only the end of that press; repeatable
    #[arg(long, value_name = "BUTTONS=RANGE", value_parser = moved_release)]
    release: Vec<Dimension>,
    /// How many frames a --press lasts
    #[arg(long, value_name = "N", default_value_t = 1)]
    hold: u32,
    /// Set a byte to each value, as in 0x610A=0..255 or player_x=8..64; repeatable
    #[arg(long, value_name = "ADDRESS=RANGE", value_parser = named_range)]
    ram: Vec<(String, RangeInclusive<i64>)>,
    /// Set those bytes before every frame, not only the first
    #[arg(long)]
    pin: bool,
    /// The outcome is a hit of this kind, or between two [default: any hit, unless a press is moved]
    #[arg(long, value_name = "KIND[,KIND]", value_delimiter = ',')]
    hit: Vec<String>,
    /// The outcome is that this Lua expression becomes true, as in 'ram[0x40] == 0'
    #[arg(long, value_name = "LUA")]
    until: Option<String>,
    /// The outcome is that the player is hurt no more than in the movie, and gets as far [default when a press is moved]
    #[arg(long)]
    as_good: bool,
    /// The outcome is that the player is not hurt
    #[arg(long)]
    unhurt: bool,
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

fn of_buttons(text: &str, variation: fn(Buttons) -> Variation) -> Result<Dimension> {
    let (name, values) = named_range(text)?;
    Ok(Dimension {
        variation: variation(values::buttons(&name)?),
        name,
        values,
    })
}

fn press(text: &str) -> Result<Dimension> {
    of_buttons(text, Variation::Press)
}

fn moved_press(text: &str) -> Result<Dimension> {
    of_buttons(text, Variation::Move)
}

fn moved_release(text: &str) -> Result<Dimension> {
    let dimension = of_buttons(text, Variation::Release)?;
    Ok(Dimension {
        name: format!("{} end", dimension.name),
        ..dimension
    })
}

fn shard(text: &str) -> Result<(u64, u64)> {
    let (index, count) = text.split_once('/').context("write it as i/n")?;
    let index = number(index)?;
    let count = number(count)?;
    ensure!((1..=count).contains(&index), "i is from 1 to n");
    Ok((index as u64 - 1, count as u64))
}

/// The address is a number, a label, or a label plus a number.
fn of_ram(game: &Game, name: &str, values: &RangeInclusive<i64>) -> Result<Dimension> {
    let mut address = 0;
    for term in name.split('+') {
        address += match game.symbols.cpu_address(term.trim()) {
            Some(labelled) => labelled.into(),
            None => number(term).with_context(|| format!("--ram {name} is neither an address nor a label"))?,
        };
    }
    ensure!(
        matches!(address, 0..0x2000 | 0x6000..0x8000),
        "--ram {name}: there is no RAM at that address"
    );
    ensure!(
        *values.start() >= -128 && *values.end() <= 255,
        "--ram {name}: a byte is at least -128 and at most 255"
    );
    Ok(Dimension {
        name: name.to_owned(),
        variation: Variation::Ram(address as u16),
        values: values.clone(),
    })
}

impl Arguments {
    fn dimensions(&self, game: &Game) -> Result<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        if let Some(values) = self.shift.clone() {
            dimensions.push(Dimension {
                name: "shift".into(),
                variation: Variation::Shift,
                values,
            });
        }
        dimensions.extend(self.press.iter().chain(&self.moves).chain(&self.release).cloned());
        for (name, values) in &self.ram {
            dimensions.push(of_ram(game, name, values)?);
        }
        Ok(dimensions)
    }

    fn question(&self) -> Question {
        let moves_a_press = !self.moves.is_empty() || !self.release.is_empty();
        match &self.until {
            Some(code) => Question::Until(code.clone()),
            None if self.unhurt => Question::Unhurt,
            None if self.as_good || moves_a_press && self.hit.is_empty() => Question::AsGood,
            None => Question::Hit(self.hit.clone()),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let moment = &arguments.moment;
    let outputs = of_sort(Sort::Other, arguments.csv.iter().chain(&arguments.heat_map));
    let mut printed = prepare_outputs(moment.files(), &outputs)?;
    if let Some(path) = &arguments.heat_map {
        files::check_name(path, "png")?;
    }
    ensure!(arguments.hit.len() <= 2, "--hit takes one kind or two");
    let game = moment.play.source.game()?;
    let situation = moment.situation(&game)?;
    let mut trials = Trials::new(
        situation,
        arguments.frames,
        arguments.dimensions(&game)?,
        arguments.question(),
    );
    trials.hold = arguments.hold;
    trials.pin = arguments.pin;
    trials.shard = arguments.shard;

    let results = with_progress(|progress| sweep(&mut trials, progress))?;
    for text in &results.notes {
        note(text);
    }
    if let Some(path) = &arguments.csv {
        files::write(path, &results.to_csv()?)?;
    }
    if let Some(path) = &arguments.heat_map {
        files::write(path, &results.heat_map().to_png())?;
    }
    Ok(printed.write_all(results.summary().as_bytes())?)
}
