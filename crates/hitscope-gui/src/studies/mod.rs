//! Questions that are answered on other threads, and their latest answers.

mod exports;
mod work;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use hitscope_analysis::Report;
use hitscope_analysis::search::{Route, Search};
use hitscope_analysis::trials::{Results, Trials};
use hitscope_core::Access;
use hitscope_profile::Profile;
use hitscope_runtime::debugger::Watched;
use hitscope_runtime::job::Job;
use hitscope_runtime::player::{Explanation, Player};
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Progress, Replay, Take};
use hitscope_workbench::RegionMap;
use hitscope_workbench::close_calls::CloseCall;
use hitscope_workbench::compare::Comparison;
use hitscope_workbench::discover::Study;
use hitscope_workbench::ghost::Ghost;
use hitscope_workbench::map::LevelMap;
use hitscope_workbench::practice::{Drill, Marks};
use hitscope_workbench::why::Harm;

pub use exports::Export;

/// The frame and the revision of the take that an answer is true of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    frame: u64,
    revision: u64,
}

impl Stamp {
    pub fn of(player: &Player) -> Self {
        Self {
            frame: player.session.frame(),
            revision: player.session.revision(),
        }
    }

    pub fn is_of_same_take(self, player: &Player) -> bool {
        self.revision == player.session.revision()
    }

    pub fn label<T>(self, answer: T) -> OfTake<T> {
        let revision = self.revision;
        OfTake { answer, revision }
    }
}

/// An answer, with the revision of the take that it is of.
pub struct OfTake<T> {
    pub answer: T,
    revision: u64,
}

impl<T> OfTake<T> {
    /// The answer, unless the take has changed since.
    pub fn current(&self, player: &Player) -> Option<&T> {
        (self.revision == player.session.revision()).then_some(&self.answer)
    }
}

pub enum Request {
    /// Of the whole play, or of what happened just before this frame. Where nothing is drawn yet, a first look comes before.
    Discover {
        hint: Option<u64>,
    },
    DiscoverAfterFirstLook {
        hint: Option<u64>,
    },
    Analyse,
    /// Of the last harm before this frame: at once from the last seconds, and then from the whole play.
    FirstLook(u64),
    Harm(u64),
    CloseCalls,
    Map,
    Compare {
        name: String,
        take: Box<Take>,
    },
    Drill(Marks),
    PointOutPlayer([i32; 2]),
    /// Of the object under this pixel: first within `reach`, and then over the whole screen.
    Probe {
        pixel: [i32; 2],
        reach: Option<i32>,
    },
    /// They run one after the other. `window_of` is the pad whose press they move, if that is what they do.
    Sweep {
        sweeps: Vec<Trials>,
        window_of: Option<usize>,
    },
    /// A place in the picture becomes the search's goal.
    Search {
        search: Box<Search>,
        place: Option<[i32; 2]>,
    },
    /// Of a branch, or else of the take as it is now.
    Ghost {
        branch: Option<usize>,
        around: u64,
    },
    LastWrite(u16),
    Plot,
}

pub struct Probed {
    pub pixel: [i32; 2],
    pub reach: Option<i32>,
    pub stamp: Stamp,
    pub map: RegionMap,
}

/// The last harm, or else a sentence that says why there is none.
pub struct Harmed(pub Result<Harm, String>);

/// The answer to "why".
pub enum Reason {
    /// A hit that a routine has recorded.
    Hit(Explanation),
    Harm(Harm),
    Nothing(String),
}

pub struct Swept {
    pub results: Vec<Results>,
    pub window_of: Option<usize>,
}

pub struct NamedGhost {
    pub ghost: Ghost,
    /// Which take it is of.
    pub title: String,
}

pub struct Compared {
    /// Of the other play.
    pub name: String,
    pub comparison: Comparison,
}

/// The values of watched addresses, frame by frame.
pub struct Plot {
    pub first_frame: u64,
    pub series: Vec<(Watched, Vec<i32>)>,
}

pub enum Answer {
    Report(Box<Report>),
    FirstRoutines { routines: Box<Profile>, hint: Option<u64> },
    Discovered { study: Box<Study>, hint: Option<u64> },
    Probed(Box<Probed>),
    FirstLook { frame: u64, harm: Option<Box<Harm>> },
    Harmed(Box<Harmed>),
    CloseCalls(OfTake<Vec<CloseCall>>),
    Map(OfTake<Box<LevelMap>>),
    Compared(OfTake<Box<Compared>>),
    Drill(Box<Drill>),
    PlayerChosen,
    Swept(OfTake<Swept>),
    Route(Box<Route>),
    Ghost(Box<NamedGhost>),
    LastWrite { frame: u64, access: Access },
    Plot(Plot),
}

/// An answer, and what was known of the game when it had been found.
pub struct Done {
    pub answer: Answer,
    pub learnt: Option<Arc<Profile>>,
}

impl Done {
    fn with(answer: Answer, replay: &Replay) -> Self {
        let learnt = replay.profile.clone();
        Self { answer, learnt }
    }
}

#[derive(Default)]
pub struct Studies {
    jobs: Vec<Job<Done>>,
    /// A file that is being written is still wanted when the game changes or the window closes.
    exports: Vec<Job<PathBuf>>,
    pub report: Option<Report>,
    pub study: Option<Study>,
    /// The routines that are drawn are those of a first look.
    pub shows_first_routines: bool,
    pub reason: Option<OfTake<Reason>>,
    /// Where the window stood when the harm was asked for.
    pub awaits_harm_at: Option<Stamp>,
    pub close_calls: Option<OfTake<Vec<CloseCall>>>,
    pub map: Option<OfTake<Box<LevelMap>>>,
    pub compared: Option<OfTake<Box<Compared>>>,
    pub probed: Option<Probed>,
    pub swept: Option<OfTake<Swept>>,
    pub ghost: Option<NamedGhost>,
    pub watched: Vec<Watched>,
    pub plot: Option<Plot>,
    /// Goes up with each answer.
    pub answers: u64,
}

/// The results of the jobs that have ended. One that the user cancelled has none, unless it kept its best.
fn take_ended<T: Send + 'static>(jobs: &mut Vec<Job<T>>) -> Vec<Result<T>> {
    let mut results = Vec::new();
    for job in jobs.extract_if(.., |job| job.is_finished()) {
        let is_cancelled = job.progress.is_cancelled();
        let result = job.wait();
        if result.is_ok() || !is_cancelled {
            results.push(result);
        }
    }
    results
}

impl Studies {
    /// The title and the progress of each job that runs.
    pub fn jobs(&self) -> impl Iterator<Item = (&'static str, &Progress)> {
        let questions = self.jobs.iter().map(|job| (job.title, &*job.progress));
        questions.chain(self.exports.iter().map(|job| (job.title, &*job.progress)))
    }

    pub fn is_discovering(&self) -> bool {
        self.jobs.iter().any(|job| job.title == work::FINDING_HITBOXES)
    }

    /// The probe's map, while the picture is the one that it is of.
    pub fn current_probe(&self, player: &Player) -> Option<&RegionMap> {
        let probed = self.probed.as_ref()?;
        (probed.stamp == Stamp::of(player)).then_some(&probed.map)
    }

    pub fn current_reason(&self, player: &Player) -> Option<&Reason> {
        self.reason.as_ref()?.current(player)
    }

    /// It takes the place of a question of the same sort that is still open.
    pub fn start(&mut self, request: Request, player: &Player) -> Result<()> {
        let job = work::start(request, player, &self.watched)?;
        for outdated in self.jobs.extract_if(.., |open| open.title == job.title) {
            outdated.progress.cancel();
        }
        self.jobs.push(job);
        Ok(())
    }

    pub fn export(&mut self, export: Export, player: &Player, folders: &Folders) -> Result<()> {
        self.exports.push(export.start(player, folders)?);
        Ok(())
    }

    pub fn take_answers(&mut self) -> Vec<Result<Done>> {
        let answers = take_ended(&mut self.jobs);
        self.answers += answers.len() as u64;
        answers
    }

    pub fn take_files(&mut self) -> Vec<Result<PathBuf>> {
        take_ended(&mut self.exports)
    }

    pub fn forget_game(&mut self) {
        for job in &self.jobs {
            job.progress.cancel();
        }
        *self = Self {
            exports: std::mem::take(&mut self.exports),
            ..Self::default()
        };
    }

    /// Stops the questions, and waits for the files.
    pub fn finish(mut self) -> Result<()> {
        self.forget_game();
        let mut outcome = Ok(());
        for job in self.exports {
            let is_cancelled = job.progress.is_cancelled();
            let written = job.wait().map(drop);
            if !is_cancelled {
                outcome = outcome.and(written);
            }
        }
        outcome
    }
}
