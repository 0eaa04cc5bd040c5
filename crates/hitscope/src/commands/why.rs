//! `hitscope why`: what hurt the player last.

use std::io::Write;

use anyhow::{Result, ensure};
use clap::Args;
use hitscope_analysis::Situation;
use hitscope_workbench::why::{Cause, FRAMES_SEARCHED, Harm, all_harms, last_harm};
use serde_json::json;

use super::answer_files::AnswerFiles;
use super::with_progress;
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
    #[command(flatten)]
    files: AnswerFiles,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let moment = &arguments.moment;
    let mut printed = arguments.files.prepare(moment)?;
    let game = moment.play.source.game()?;
    let mut situation = moment.situation(&game)?;
    if situation.frame == 0 {
        situation.frame = situation.replay.frames().end;
    }

    let harms = with_progress(|progress| match arguments.all {
        true => all_harms(&mut situation, progress),
        false => last_harm(&mut situation, progress).map(Vec::from_iter),
    })?;
    let last = harms.last();
    let answer = match arguments.all {
        true => json!({ "harms": harms }),
        false => json!({ "harm": last }),
    };
    let shown = Situation {
        replay: situation.replay_of_past()?,
        state: None,
        frame: last.map_or(situation.first_frame(), |harm| harm.picture + 1),
    };
    let marks = last.map(Harm::marks).unwrap_or_default();
    arguments
        .files
        .write(&serde_json::to_vec_pretty(&answer)?, &shown, &marks)?;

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
