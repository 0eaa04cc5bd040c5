//! `hitscope probe`: where the game reacts to one object.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use hitscope_analysis::Situation;
use hitscope_overlay::Canvas;
use hitscope_probe::{Probe, RegionMap};
use hitscope_runtime::{Progress, Sort, files};

use super::{note, of_sort, prepare_outputs, with_progress};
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
    /// Write the regions
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the picture, with the regions over it
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Enlarge that picture
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=16))]
    scale: u8,
}

fn map(arguments: &Arguments, situation: &Situation, progress: &Progress) -> Result<(RegionMap, Canvas)> {
    let (state, scroll) = situation.console(progress)?;
    let probe = Probe::new(&situation.replay.game.rom, &state, scroll, arguments.object)?;
    let map = probe.map(arguments.reach, progress)?;
    let mut canvas = situation.picture(progress)?.render(None, arguments.scale.into());
    canvas.draw(&map.marks(), arguments.scale.into());
    Ok((map, canvas))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let moment = &arguments.moment;
    let outputs = of_sort(Sort::Other, arguments.json.iter().chain(&arguments.png));
    let mut printed = prepare_outputs(moment.files(), &outputs)?;
    if let Some(path) = &arguments.png {
        files::check_name(path, "png")?;
    }
    let game = moment.play.source.game()?;
    let situation = moment.situation(&game, moment.play.scripts.load(&game)?)?;
    let (map, canvas) = with_progress(|progress| map(arguments, &situation, progress))?;
    for text in &map.notes {
        note(text);
    }
    if let Some(path) = &arguments.json {
        files::write(path, &serde_json::to_vec_pretty(&map)?)?;
    }
    if let Some(path) = &arguments.png {
        files::write(path, &canvas.to_png())?;
    }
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
