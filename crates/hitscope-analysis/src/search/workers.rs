//! The threads that try moves. Each has a Lua state of its own, and so lives as long as the search.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};
use hitscope_core::Buttons;
use hitscope_session::Progress;

use super::Search;
use super::fingerprint::Fingerprinter;
use super::runner::{Ending, Runner, State};

/// A move to try from a state.
pub(super) struct Task {
    pub from: Arc<State>,
    pub buttons: Buttons,
    pub frames: u32,
    pub keeps_state: bool,
}

pub(super) struct Report {
    pub ending: Ending,
    /// Fewer than were asked for, if the move ended early.
    pub frames: u32,
    pub score: f64,
    pub fingerprint: u64,
    pub niche: u64,
    pub state: Option<Arc<State>>,
}

struct Batch {
    tasks: Vec<Task>,
    next: AtomicUsize,
}

/// Each with its task's index.
type Reports = Result<Vec<(usize, Report)>>;

pub(super) struct Workers {
    channels: Vec<(mpsc::Sender<Arc<Batch>>, mpsc::Receiver<Reports>)>,
}

fn run_task(runner: &mut Runner, fingerprinter: &Fingerprinter, task: &Task) -> Result<Report> {
    runner.go_to(&task.from)?;
    let earlier = fingerprinter.position(&runner.session.host().console);
    let mut ending = Ending::Open;
    let mut frames = 0;
    while ending == Ending::Open && frames < task.frames {
        ending = runner.run_frame(task.buttons)?;
        frames += 1;
    }
    let score = runner.score()?;
    let state = task.keeps_state.then(|| Arc::new(runner.state()));
    let console = &runner.session.host().console;
    Ok(Report {
        ending,
        frames,
        score,
        fingerprint: fingerprinter.of_state(console),
        niche: fingerprinter.niche(console, earlier, frames),
        state,
    })
}

fn work_through(runner: &mut Runner, fingerprinter: &Fingerprinter, batch: &Batch) -> Reports {
    let mut reports = Vec::new();
    loop {
        let index = batch.next.fetch_add(1, Ordering::Relaxed);
        let Some(task) = batch.tasks.get(index) else {
            return Ok(reports);
        };
        reports.push((index, run_task(runner, fingerprinter, task)?));
    }
}

impl Workers {
    /// Starts as many threads as rayon has, for the time of `lead`.
    pub fn with(search: &Search, fingerprinter: &Fingerprinter, lead: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        std::thread::scope(|scope| {
            let mut channels = Vec::new();
            for _ in 0..rayon::current_num_threads() {
                let (give, batches) = mpsc::channel::<Arc<Batch>>();
                let (answer, reports) = mpsc::channel();
                scope.spawn(move || {
                    let mut runner = Runner::new(search, &Progress::default());
                    for batch in batches {
                        let done = match &mut runner {
                            Ok(runner) => work_through(runner, fingerprinter, &batch),
                            Err(error) => Err(anyhow::anyhow!("{error:#}")),
                        };
                        // The search may have failed already, through another thread.
                        let _ = answer.send(done);
                    }
                });
                channels.push((give, reports));
            }
            lead(&Self { channels })
        })
    }

    /// The reports are in the tasks' order, whichever thread ran each.
    pub fn run(&self, tasks: Vec<Task>) -> Result<Vec<Report>> {
        const LOST: &str = "a thread of the search has failed";

        let batch = Arc::new(Batch {
            tasks,
            next: AtomicUsize::new(0),
        });
        for (give, _) in &self.channels {
            give.send(batch.clone()).ok().context(LOST)?;
        }
        let mut all = Vec::with_capacity(batch.tasks.len());
        for (_, reports) in &self.channels {
            all.extend(reports.recv().context(LOST)??);
        }
        all.sort_unstable_by_key(|(index, _)| *index);
        Ok(all.into_iter().map(|(_, report)| report).collect())
    }
}
