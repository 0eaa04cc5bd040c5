//! The drill that is being practised: its attempts as they are played, their verdicts, and its file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hitscope_overlay::Mark;
use hitscope_profile::Profile;
use hitscope_runtime::Sort;
use hitscope_runtime::files::{self, has_extension, named};
use hitscope_runtime::job::Job;
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::write_in_folder;
use hitscope_workbench::ghost::Ghost;
use hitscope_workbench::practice::{Attempt, Drill, Ending, Run, Verdict, judge};

/// The game goes on for this many frames after a failure, so that the runner sees it.
const FRAMES_BEFORE_RETRY: u32 = 40;
const LARGEST_DRILL: u64 = 64 << 20;

struct Judged {
    index: usize,
    attempt: Attempt,
    /// It may have a new sign of harm.
    profile: Profile,
}

pub struct Practice {
    pub drill: Drill,
    /// The attempt that is being played.
    pub run: Option<Run>,
    /// The attempt that has ended last, if one has since the drill was opened.
    pub latest: Option<usize>,
    path: PathBuf,
    is_kept: bool,
    frames_to_retry: Option<u32>,
    judging: Option<Job<Judged>>,
    tracing: Option<Job<Ghost>>,
    ghost: Option<Ghost>,
    /// The attempt that the ghost is of, or will be.
    ghost_of: Option<usize>,
}

/// The drills in a game's folder, by name.
pub fn kept_drills(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| has_extension(path, "drill"));
    paths.sort();
    paths
}

/// The name is the user's text, so only its letters and digits reach the file's.
fn free_path(folder: &Path, name: &str) -> PathBuf {
    let letters = name.chars().take(60);
    let stem: String = letters.map(|it| if it.is_alphanumeric() { it } else { '-' }).collect();
    let numbered = (1..).map(|number| folder.join(format!("{stem}-{number}.drill")));
    numbered.into_iter().find(|path| !path.exists()).unwrap_or_default()
}

impl Practice {
    /// It will be kept in `folder`.
    pub fn new(drill: Drill, folder: &Path) -> Self {
        Self {
            path: free_path(folder, &drill.name),
            drill,
            run: None,
            latest: None,
            is_kept: false,
            frames_to_retry: None,
            judging: None,
            tracing: None,
            ghost: None,
            ghost_of: None,
        }
    }

    /// A file from elsewhere is left as it is, and a copy gets the new attempts.
    pub fn open(path: &Path, folder: &Path) -> Result<Self> {
        let drill = Drill::from_bytes(&files::read(path, LARGEST_DRILL)?).with_context(named(path))?;
        let mut practice = Self::new(drill, folder);
        if path.parent() == Some(folder) {
            practice.path = path.to_owned();
            practice.is_kept = true;
        }
        Ok(practice)
    }

    pub fn keep(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_kept, true) {
            return Ok(());
        }
        write_in_folder(Sort::Drill, &self.path, &self.drill.to_bytes())
    }

    pub fn retry(&mut self, player: &mut Player) -> Result<()> {
        self.end_run(Ending::GivenUp);
        self.frames_to_retry = None;
        player.play_from(&self.drill.start)?;
        player.add_to_profile(&self.drill.profile)?;
        self.run = Some(Run::begin(&self.drill, &player.session));
        Ok(())
    }

    pub fn watch(&mut self, attempt: usize, player: &mut Player) -> Result<()> {
        self.run = None;
        self.frames_to_retry = None;
        let played = self.drill.attempts.get(attempt).context("there is no such attempt")?;
        self.latest = Some(attempt);
        player.watch_take(self.drill.take_of(played)?, self.drill.start.frame)
    }

    /// A failure with no button pressed is a runner who is not ready, and does not count.
    fn end_run(&mut self, ending: Ending) {
        let Some(attempt) = self.run.take().map(|run| run.end(ending)) else {
            return;
        };
        let has_played = attempt.input.iter().any(|frame| !frame.input.pads[0].is_empty());
        if has_played || ending == Ending::Arrived {
            self.latest = Some(self.drill.attempts.len());
            self.drill.attempts.push(attempt);
            self.is_kept = false;
        }
    }

    /// Call after each frame that is played.
    pub fn see_frame(&mut self, player: &mut Player, retries_on_failure: bool) -> Result<()> {
        if let Some(frames) = &mut self.frames_to_retry {
            *frames -= 1;
            return if *frames == 0 { self.retry(player) } else { Ok(()) };
        }
        if player.session.is_mid_frame() {
            return Ok(());
        }
        let frame = player.shown_frame();
        // An attempt that was rewound is no attempt.
        self.run.take_if(|run| !run.is_in_step(&self.drill, frame));
        let Some(run) = &mut self.run else {
            return Ok(());
        };
        let input = player.session.take().input(frame);
        if let Some(ending) = run.see_frame(&self.drill, &player.session, input) {
            self.end_run(ending);
            self.frames_to_retry = (ending == Ending::Hurt && retries_on_failure).then_some(FRAMES_BEFORE_RETRY);
        }
        Ok(())
    }

    /// A runner who pauses after a failure wants to look at it.
    pub fn hold(&mut self) {
        self.frames_to_retry = None;
    }

    pub fn is_busy(&self) -> bool {
        self.judging.is_some() || self.tracing.is_some()
    }

    /// Takes in verdicts and the ghost, and sets out for those that are missing.
    pub fn tend(&mut self, player: &mut Player) -> Result<()> {
        if let Some(job) = self.judging.take_if(|job| job.is_finished()) {
            let judged = job.wait()?;
            self.drill.attempts[judged.index] = judged.attempt;
            self.drill.profile = judged.profile;
            self.is_kept = false;
            player.add_to_profile(&self.drill.profile)?;
        }
        if let Some(job) = self.tracing.take_if(|job| job.is_finished()) {
            self.ghost = Some(job.wait()?);
        }
        if self.judging.is_none() {
            self.judge_next(player);
        }
        if self.tracing.is_none() {
            self.trace_best(player);
        }
        self.keep()
    }

    /// The latest comes first, as the runner waits for it.
    fn judge_next(&mut self, player: &Player) {
        let Some(index) = self.drill.attempts.iter().rposition(|it| it.verdict.is_none()) else {
            return;
        };
        let mut drill = self.drill.clone();
        let replay = player.session.replay_of_last(1);
        self.judging = Some(Job::start("Judging the attempt", move |progress| {
            let mut attempt = drill.attempts.swap_remove(index);
            if judge(&mut drill, &mut attempt, &replay, progress).is_err() {
                attempt.verdict = Some(Verdict::default());
            }
            let profile = drill.profile;
            Ok(Judged {
                index,
                attempt,
                profile,
            })
        }));
    }

    fn trace_best(&mut self, player: &Player) {
        let Some(best) = self.drill.best().filter(|&best| self.ghost_of != Some(best)) else {
            return;
        };
        self.ghost_of = Some(best);
        let drill = self.drill.clone();
        let replay = player.session.replay_of_last(1);
        self.tracing = Some(Job::start("Tracing the ghost", move |progress| {
            drill.ghost_of(best, &replay, progress)
        }));
    }

    /// The goal, and the ghost of the best attempt.
    pub fn marks(&self, player: &Player) -> Vec<Mark> {
        let console = &player.session.host().console;
        let ghost = self.ghost.iter();
        let mut marks: Vec<Mark> = ghost.flat_map(|it| it.marks(player.shown_frame(), console)).collect();
        marks.extend(self.run.as_ref().map(|run| run.goal_mark(&self.drill)));
        marks
    }
}

impl Drop for Practice {
    fn drop(&mut self) {
        if let Some(job) = &self.judging {
            job.progress.cancel();
        }
    }
}
