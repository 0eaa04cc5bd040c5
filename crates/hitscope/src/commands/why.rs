//! `hitscope why`: what hurt the player last.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use hitscope_analysis::Situation;
use hitscope_overlay::Canvas;
use hitscope_probe::harm::{Cause, FRAMES_SEARCHED, Harm};
use hitscope_runtime::{Progress, Sort, files};
use serde_json::json;

use super::{of_sort, prepare_outputs, with_progress};
use crate::cli::Moment;

#[derive(Args)]
#[command(mut_arg("at", |at| at.help("Look at the 300 frames before this one [default: the movie's end]").hide_default_value(true)))]
#[command(mut_arg("load_state", |state| state.help("Look at the play that led to this savestate")))]
pub struct Arguments {
    #[command(flatten)]
    moment: Moment,
    /// List every harm up to that frame
    #[arg(long, conflicts_with = "png")]
    all: bool,
    /// Write the answer
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the picture of the harm, with both shapes over it
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Enlarge that picture
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=16))]
    scale: u8,
}

/// With no harm it is the picture of the moment that was asked about.
fn picture(situation: &Situation, harm: Option<&Harm>, scale: u8, progress: &Progress) -> Result<Canvas> {
    let shown = Situation {
        replay: situation.replay_of_past()?,
        state: None,
        frame: harm.map_or(situation.first_frame(), |harm| harm.frame + 1),
    };
    let mut canvas = shown.picture(progress)?.render(None, scale.into());
    canvas.draw(&harm.map(Harm::marks).unwrap_or_default(), scale.into());
    Ok(canvas)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let moment = &arguments.moment;
    let outputs = of_sort(Sort::Other, arguments.json.iter().chain(&arguments.png));
    let mut printed = prepare_outputs(moment.files(), &outputs)?;
    if let Some(path) = &arguments.png {
        files::check_name(path, "png")?;
    }
    let game = moment.play.source.game()?;
    let mut situation = moment.situation(&game, moment.play.scripts.load(&game)?)?;
    if situation.frame == 0 {
        situation.frame = situation.replay.frames().end;
    }

    let harms = with_progress(|progress| match arguments.all {
        true => situation.all_harms(progress),
        false => situation.last_harm(progress).map(Vec::from_iter),
    })?;
    if let Some(path) = &arguments.json {
        let answer = match arguments.all {
            true => json!({ "harms": harms }),
            false => json!({ "harm": harms.first() }),
        };
        files::write(path, &serde_json::to_vec_pretty(&answer)?)?;
    }
    if let Some(path) = &arguments.png {
        let canvas = with_progress(|progress| picture(&situation, harms.first(), arguments.scale, progress))?;
        files::write(path, &canvas.to_png())?;
    }

    for harm in &harms {
        writeln!(printed, "{}", harm.headline())?;
        for line in harm.details() {
            writeln!(printed, "  {line}")?;
        }
    }
    if harms.is_empty() {
        let end = situation.first_frame();
        let start = if arguments.all {
            0
        } else {
            end.saturating_sub(FRAMES_SEARCHED)
        };
        writeln!(
            printed,
            "Nothing was seen to hurt the player from frame {start} to {end}."
        )?;
    }
    let is_explained = harms.iter().all(|harm| harm.cause != Cause::Unknown);
    ensure!(is_explained || arguments.all, "the cause of the harm is not known");
    Ok(())
}
