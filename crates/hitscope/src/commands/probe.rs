//! `hitscope probe`: where the game reacts to one object.

use std::io::Write;

use anyhow::Result;
use clap::{Args, value_parser};
use hitscope_workbench::probe;

use super::answer_files::AnswerFiles;
use super::{note, with_progress};
use crate::cli::Moment;
use crate::values;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    moment: Moment,
    /// A point of the screen that one of the object's sprites covers
    #[arg(long, value_name = "X,Y", value_parser = values::point)]
    object: [i32; 2],
    /// Try only the places within this many pixels of the object [default: the whole screen]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(i32).range(1..=256))]
    reach: Option<i32>,
    #[command(flatten)]
    files: AnswerFiles,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let moment = &arguments.moment;
    let mut printed = arguments.files.prepare(moment)?;
    let game = moment.play.source.game()?;
    let mut situation = moment.situation(&game)?;
    let map = with_progress(|progress| probe(&mut situation, arguments.object, arguments.reach, progress))?;
    for text in &map.notes {
        note(text);
    }
    arguments
        .files
        .write(&serde_json::to_vec_pretty(&map)?, &situation, &map.marks())?;
    let object = map.object;
    writeln!(
        printed,
        "the object is {}×{} at {},{}; a place is where its middle is",
        object.w, object.h, object.x, object.y
    )?;
    for region in &map.regions {
        let bounds = region.bounds;
        let effect = region.effect.name();
        let code = region
            .pc
            .map(|pc| format!(", in code at ${pc:04X}"))
            .unwrap_or_default();
        writeln!(
            printed,
            "{effect:9} {}×{} at {},{}{code}",
            bounds.w, bounds.h, bounds.x, bounds.y
        )?;
    }
    Ok(())
}
