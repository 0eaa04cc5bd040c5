//! Questions that are answered on other threads, and their latest answers.

mod work;

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use hitscope_analysis::search::{Route, Search};
use hitscope_analysis::trials::{Results, Trials};
use hitscope_analysis::{Ghost, Report};
use hitscope_collide::Object;
use hitscope_core::Access;
use hitscope_discover::Study;
use hitscope_probe::RegionMap;
use hitscope_probe::harm::Harm;
use hitscope_runtime::MovieFormat;
use hitscope_runtime::capture::Look;
use hitscope_runtime::debugger::ValueType;
use hitscope_runtime::job::Job;
use hitscope_runtime::player::{Explanation, Player};
use hitscope_runtime::saves::Folders;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Watched {
    pub address: u16,
    pub value_type: ValueType,
}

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
}

pub enum Request {
    /// Of the whole play, or of what happened just before this frame.
    Discover {
        hint: Option<u64>,
    },
    Analyse,
    /// Of the last harm before the frame that is about to run.
    Harm,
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
    Search(Box<Search>),
    /// Of a branch, or else of the take as it is now.
    Ghost {
        branch: Option<usize>,
        around: u64,
    },
    LastWrite(u16),
    Plot,
    Clip {
        frames: Range<u64>,
        extension: &'static str,
        look: Look,
    },
    Movie(MovieFormat),
}

pub struct Probed {
    pub pixel: [i32; 2],
    pub reach: Option<i32>,
    pub stamp: Stamp,
    pub map: RegionMap,
}

/// The answer to "why" that needs no script.
pub struct Harmed {
    pub asked_at: u64,
    pub harm: Option<Harm>,
}

pub struct Swept {
    pub results: Vec<Results>,
    pub window_of: Option<usize>,
    pub revision: u64,
}

pub struct Haunt {
    pub ghost: Ghost,
    pub object: Object,
    /// Which take it is of.
    pub title: String,
}

/// The values of watched addresses, frame by frame.
pub struct Plot {
    pub first_frame: u64,
    pub series: Vec<(Watched, Vec<i32>)>,
}

pub enum Answer {
    Saved(PathBuf),
    Report(Box<Report>),
    Discovered { study: Box<Study>, hint: Option<u64> },
    Probed(Box<Probed>),
    Harmed(Box<Harmed>),
    Swept(Swept),
    Route(Box<Route>),
    Ghost(Box<Haunt>),
    LastWrite { frame: u64, access: Access },
    Plot(Plot),
}

#[derive(Default)]
pub struct Studies {
    jobs: Vec<Job<Answer>>,
    /// A file that is being written is still wanted when the game changes or the window closes.
    exports: Vec<Job<Answer>>,
    pub report: Option<Report>,
    pub study: Option<Study>,
    pub explanation: Option<Explanation>,
    pub harm: Option<Harm>,
    /// The revision of the take that those two are true of.
    pub explained_revision: u64,
    /// Where the window stood when the harm was asked for.
    pub awaits_harm_at: Option<Stamp>,
    pub probed: Option<Probed>,
    pub swept: Option<Swept>,
    pub haunt: Option<Haunt>,
    pub watched: Vec<Watched>,
    pub plot: Option<Plot>,
    /// Goes up with each answer.
    pub answers: u64,
}

impl Studies {
    pub fn jobs(&self) -> impl Iterator<Item = &Job<Answer>> {
        self.jobs.iter().chain(&self.exports)
    }

    /// The probe's map, while the picture is the one that it is of.
    pub fn current_probe(&self, player: &Player) -> Option<&RegionMap> {
        let probed = self
            .probed
            .as_ref()
            .filter(|probed| probed.stamp == Stamp::of(player))?;
        Some(&probed.map)
    }

    /// The script's account of the last hit, until the take is changed.
    pub fn current_explanation(&self, player: &Player) -> Option<&Explanation> {
        self.explanation
            .as_ref()
            .filter(|_| self.explained_revision == player.session.revision())
    }

    pub fn current_harm(&self, player: &Player) -> Option<&Harm> {
        self.harm
            .as_ref()
            .filter(|_| self.explained_revision == player.session.revision())
    }

    /// It takes the place of a question of the same sort that is still open.
    pub fn start(&mut self, request: Request, player: &Player, folders: &Folders) -> Result<()> {
        let is_export = matches!(request, Request::Clip { .. } | Request::Movie(_));
        let job = work::start(request, player, folders, &self.watched)?;
        if is_export {
            self.exports.push(job);
            return Ok(());
        }
        for outdated in self.jobs.extract_if(.., |open| open.title == job.title) {
            outdated.progress.cancel();
        }
        self.jobs.push(job);
        Ok(())
    }

    /// The answers of the jobs that have ended. One that the user cancelled has none, unless it kept its best.
    pub fn take_answers(&mut self) -> Vec<Result<Answer>> {
        let mut ended: Vec<_> = self.jobs.extract_if(.., |job| job.is_finished()).collect();
        ended.extend(self.exports.extract_if(.., |job| job.is_finished()));
        let mut answers = Vec::new();
        for job in ended {
            let is_cancelled = job.progress.is_cancelled();
            let answer = job.wait();
            if answer.is_ok() || !is_cancelled {
                answers.push(answer);
            }
        }
        self.answers += answers.len() as u64;
        answers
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
