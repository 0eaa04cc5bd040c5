//! The threads that try moves. Each has a Lua state of its own, and so lives as long as the search.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};
use hitscope_core::{Buttons, Snapshot};
use hitscope_runtime::Progress;

use super::Search;
use super::fingerprint::Fingerprinter;
use super::scout::{Ending, Scout};

/// A move to try from a state.
pub(super) struct Errand {
    pub from: Arc<Snapshot>,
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
    pub state: Option<Arc<Snapshot>>,
}

struct Batch {
    errands: Vec<Errand>,
    next: AtomicUsize,
}

/// Each with its errand's index.
type Reports = Result<Vec<(usize, Report)>>;

pub(super) struct Crew {
    workers: Vec<(mpsc::Sender<Arc<Batch>>, mpsc::Receiver<Reports>)>,
}

fn run_errand(scout: &mut Scout, fingerprinter: &Fingerprinter, errand: &Errand) -> Result<Report> {
    scout.go_to(&errand.from)?;
    let mut ending = Ending::Open;
    let mut frames = 0;
    while ending == Ending::Open && frames < errand.frames {
        ending = scout.run_frame(errand.buttons)?;
        frames += 1;
    }
    let score = scout.score()?;
    let state = errand.keeps_state.then(|| Arc::new(scout.session.snapshot()));
    let console = &scout.session.host().console;
    Ok(Report {
        ending,
        frames,
        score,
        fingerprint: fingerprinter.of_state(console),
        niche: fingerprinter.niche(console),
        state,
    })
}

fn work_through(scout: &mut Scout, fingerprinter: &Fingerprinter, batch: &Batch) -> Reports {
    let mut reports = Vec::new();
    loop {
        let index = batch.next.fetch_add(1, Ordering::Relaxed);
        let Some(errand) = batch.errands.get(index) else {
            return Ok(reports);
        };
        reports.push((index, run_errand(scout, fingerprinter, errand)?));
    }
}

impl Crew {
    /// Starts as many threads as rayon has, for the time of `lead`.
    pub fn with(search: &Search, fingerprinter: &Fingerprinter, lead: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        std::thread::scope(|scope| {
            let mut workers = Vec::new();
            for _ in 0..rayon::current_num_threads() {
                let (give, batches) = mpsc::channel::<Arc<Batch>>();
                let (answer, reports) = mpsc::channel();
                scope.spawn(move || {
                    let mut scout = Scout::new(search, &Progress::default());
                    for batch in batches {
                        let done = match &mut scout {
                            Ok(scout) => work_through(scout, fingerprinter, &batch),
                            Err(error) => Err(anyhow::anyhow!("{error:#}")),
                        };
                        // The search may have failed already, through another thread.
                        let _ = answer.send(done);
                    }
                });
                workers.push((give, reports));
            }
            lead(&Self { workers })
        })
    }

    /// The reports are in the errands' order, whichever thread ran each.
    pub fn run(&self, errands: Vec<Errand>) -> Result<Vec<Report>> {
        const LOST: &str = "a thread of the search has failed";

        let batch = Arc::new(Batch {
            errands,
            next: AtomicUsize::new(0),
        });
        for (give, _) in &self.workers {
            give.send(batch.clone()).ok().context(LOST)?;
        }
        let mut all = Vec::with_capacity(batch.errands.len());
        for (_, reports) in &self.workers {
            all.extend(reports.recv().context(LOST)??);
        }
        all.sort_unstable_by_key(|(index, _)| *index);
        Ok(all.into_iter().map(|(_, report)| report).collect())
    }
}
