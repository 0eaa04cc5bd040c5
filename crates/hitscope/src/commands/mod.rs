mod answer_files;
pub mod compare;
pub mod convert;
pub mod dialects;
pub mod discover;
pub mod generate;
pub mod info;
pub mod probe;
pub mod publish;
pub mod report;
pub mod run;
pub mod search;
pub mod sweep;
pub mod why;
pub mod window;

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use hitscope_runtime::{Progress, Sort, files};
use indicatif::{ProgressBar, ProgressStyle};

/// A diagnostic. A closed standard error is no reason to stop.
pub fn note(text: impl std::fmt::Display) {
    let _ = writeln!(stderr(), "hitscope: {text}");
}

/// Pairs each path with the sort of file that will be written there.
fn of_sort<'a>(sort: Sort, paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<(Sort, &'a PathBuf)> {
    paths.into_iter().map(|path| (sort, path)).collect()
}

/// Refuses bad outputs before any work is done. Returns where the command prints, which gives way to an output named `-`.
fn prepare_outputs<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: &[(Sort, &'a PathBuf)],
) -> Result<Box<dyn Write>> {
    files::check_outputs(inputs, outputs.iter().map(|&(_, path)| path))?;
    for &(sort, path) in outputs {
        files::check_writable(sort, path)?;
    }
    if outputs.iter().any(|(_, path)| files::is_standard_output(path)) {
        return Ok(Box::new(stderr()));
    }
    Ok(Box::new(stdout()))
}

/// Runs a job with a progress bar on the terminal. An interrupt cancels it.
fn with_progress<T: Send>(job: impl FnOnce(&Progress) -> T + Send) -> T {
    crate::interrupt::listen();
    let progress = &Progress::default();
    let bar = ProgressBar::new(1000);
    bar.set_style(ProgressStyle::with_template("{wide_bar} {percent}%").expect("the template is valid"));
    let (finished, waiting) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while waiting.recv_timeout(Duration::from_millis(100)) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                bar.set_position((progress.fraction() * 1000.0) as u64);
                if crate::interrupt::has_come() {
                    progress.cancel();
                }
            }
            bar.finish_and_clear();
        });
        let _finished = finished;
        job(progress)
    })
}
