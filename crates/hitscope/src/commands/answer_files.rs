//! The files in which a command gives an answer about one moment: its data, and its picture.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use hitscope_analysis::Situation;
use hitscope_overlay::Mark;
use hitscope_runtime::{Sort, files};

use super::{of_sort, prepare_outputs, with_progress};
use crate::cli::Moment;

#[derive(Args)]
pub struct AnswerFiles {
    /// Write the answer
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the picture, with the answer over it
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Enlarge that picture
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=16))]
    scale: u8,
}

impl AnswerFiles {
    /// Refuses bad names before the work. Returns where the command prints.
    pub fn prepare(&self, moment: &Moment) -> Result<Box<dyn Write>> {
        let outputs = of_sort(Sort::Other, self.json.iter().chain(&self.png));
        let printed = prepare_outputs(moment.files(), &outputs)?;
        if let Some(path) = &self.png {
            files::check_name(path, "png")?;
        }
        Ok(printed)
    }

    /// The picture is the last before `shown`. It is made first, so that a failure replaces neither file.
    pub fn write(&self, json: &[u8], shown: &Situation, marks: &[Mark]) -> Result<()> {
        if let Some(path) = &self.png {
            let render = |progress: &_| anyhow::Ok(shown.picture(progress)?.render(None, self.scale.into()));
            let mut canvas = with_progress(render)?;
            canvas.draw(marks, self.scale.into());
            files::write(path, &canvas.to_png())?;
        }
        if let Some(path) = &self.json {
            files::write(path, json)?;
        }
        Ok(())
    }
}
