//! Practising one trick: a drill has a start and a goal, and each attempt is told what decided it.

mod coach;
mod run;

use anyhow::{Context, Result, ensure};
use hitscope_analysis::{Situation, Travel};
use hitscope_formats::container::Container;
use hitscope_formats::{MOST_FRAMES, MovieFrame, Take};
use hitscope_lua::Replay;
use hitscope_profile::{Player, Profile, Subject};
use hitscope_session::{Progress, SaveState};
use serde::{Deserialize, Serialize};

use crate::ghost::{Ghost, ghost};
use crate::{know, trials};
pub use coach::{Timing, Verdict, judge};
pub use run::Run;

const CONTAINER: Container = Container {
    signature: b"hitscope-drill\n",
    version: 1,
    noun: "drill",
};
/// The player is at a place when its middle is this near on both axes.
const NEAR: i32 = 10;
/// A nearer goal would be reached by standing still.
const NEAREST_GOAL: i32 = 16;
/// Harms are looked for this far into the take.
const FRAMES_WATCHED: u64 = 300;

#[derive(Clone, Serialize, Deserialize)]
pub struct Drill {
    pub name: String,
    pub start: SaveState,
    /// The player, and the signs of harm.
    pub profile: Profile,
    /// The middle of the player in the first picture.
    pub home: [i32; 2],
    pub goal: Goal,
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// From the player's start, in pixels.
    pub travel: [i32; 2],
    /// It is enough to get as far, along the axis on which the goal is furthest.
    pub is_passed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Arrived,
    Hurt,
    GivenUp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub input: Vec<MovieFrame>,
    pub ending: Ending,
    /// It comes a moment after the attempt.
    pub verdict: Option<Verdict>,
}

impl Attempt {
    pub fn timing(&self) -> Option<&Timing> {
        self.verdict.as_ref()?.timing.as_ref()
    }
}

impl Goal {
    /// 0 for x, 1 for y.
    pub fn axis(self) -> usize {
        usize::from(self.travel[1].abs() > self.travel[0].abs())
    }

    /// How far a player has come toward it.
    fn progress(self, travel: [i32; 2]) -> i32 {
        travel[self.axis()] * self.travel[self.axis()].signum()
    }

    fn is_reached_after(self, travel: [i32; 2]) -> bool {
        match self.is_passed {
            true => self.progress(travel) >= self.progress(self.travel),
            false => (0..2).all(|axis| (travel[axis] - self.travel[axis]).abs() <= NEAR),
        }
    }
}

/// A drill as the user marks it in a take.
pub struct Marks {
    pub name: String,
    /// The frame with which each attempt begins.
    pub start: u64,
    /// The goal is in the picture before this frame: at `pixel`, or else where the player is.
    pub goal: u64,
    pub pixel: Option<[i32; 2]>,
    pub is_passed: bool,
}

/// The replay must be of the whole take.
pub fn drill(replay: &mut Replay, marks: &Marks, progress: &Progress) -> Result<Drill> {
    ensure!(marks.start <= marks.goal, "mark the goal at the start or after it");
    let moment = |replay: &Replay, frame: u64| Situation {
        replay: replay.clone(),
        state: None,
        frame,
    };
    let mut start = moment(replay, marks.start);
    let player = know::player_at(&start, progress)?;
    know::harm(&mut start, FRAMES_WATCHED, progress)?;
    replay.profile = start.replay.profile.clone();

    let mut recording = start.clone();
    recording.replay.records = true;
    let mut session = recording.picture(progress)?;
    let state = session.save_state();
    let mut travel = Travel::starting(&player, &session.host().console);
    for _ in marks.start..marks.goal {
        replay.run_frame(&mut session)?;
        travel.follow(&player, &session.host().console);
    }
    let mut travel = travel.pixels();
    if let Some(pixel) = marks.pixel {
        let middle = trials::figure_of(&player, &moment(replay, marks.goal), progress)?.middle();
        travel = [0, 1].map(|axis| travel[axis] + pixel[axis] - middle[axis]);
    }
    ensure!(
        travel.iter().any(|pixels| pixels.abs() >= NEAREST_GOAL),
        "the goal is where the player starts; play on or click further away, and mark it there"
    );

    let mut profile = know::blank(replay);
    profile.harms = session.host().knowledge.to_profile().harms;
    let home = trials::figure_of(&player, &start, progress)?.middle();
    profile.player = Some(Player {
        evidence: String::new(),
        subject: player,
    });
    Ok(Drill {
        name: marks.name.clone(),
        start: state,
        profile,
        home,
        goal: Goal {
            travel,
            is_passed: marks.is_passed,
        },
        attempts: Vec::new(),
    })
}

impl Drill {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let drill: Self = CONTAINER.unpack(bytes)?;
        drill.start.check()?;
        let fits =
            |attempt: &Attempt| drill.start.frame.saturating_add(attempt.input.len() as u64) < MOST_FRAMES as u64;
        let is_near = |point: [i32; 2]| point.iter().all(|pixels| pixels.unsigned_abs() < 1 << 24);
        let is_sound = drill.attempts.iter().all(fits) && is_near(drill.home) && is_near(drill.goal.travel);
        ensure!(is_sound && drill.profile.player.is_some(), "the drill is damaged");
        Ok(drill)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        CONTAINER.pack(self)
    }

    fn player(&self) -> &Subject {
        static NOBODY: Subject = Subject { x: None, y: None };
        self.profile.player.as_ref().map_or(&NOBODY, |player| &player.subject)
    }

    /// The whole play, from its beginning to the attempt's end.
    pub fn take_of(&self, attempt: &Attempt) -> Result<Take> {
        let mut take = self.start.past()?;
        take.frames.extend_from_slice(&attempt.input);
        Ok(take)
    }

    /// The index of the fastest attempt that arrived.
    pub fn best(&self) -> Option<usize> {
        let arrivals = (0..self.attempts.len()).filter(|&index| self.attempts[index].ending == Ending::Arrived);
        arrivals.min_by_key(|&index| self.attempts[index].input.len())
    }

    pub fn successes(&self) -> usize {
        let arrivals = self.attempts.iter().filter(|attempt| attempt.ending == Ending::Arrived);
        arrivals.count()
    }

    /// `replay` gives the game.
    pub fn ghost_of(&self, attempt: usize, replay: &Replay, progress: &Progress) -> Result<Ghost> {
        let take = self.take_of(self.attempts.get(attempt).context("there is no such attempt")?)?;
        let frames = self.start.frame..take.end();
        let mut replay = Replay::of_take(&replay.game, take, Vec::new());
        replay.profile = Some(self.profile.clone().into());
        ghost(&replay, frames, None, progress)
    }

    /// How an attempt ended, and its time against the best of those before it.
    pub fn outcome_of(&self, index: usize) -> String {
        let attempt = &self.attempts[index];
        let frames = attempt.input.len();
        let earlier = self.attempts[..index].iter().filter(|it| it.ending == Ending::Arrived);
        let pixels = attempt.verdict.as_ref().and_then(|verdict| verdict.pixels);
        match (attempt.ending, earlier.map(|it| it.input.len()).min(), pixels) {
            (Ending::Arrived, None, _) => format!("Made it in {frames} frames"),
            (Ending::Arrived, Some(best), _) if frames < best => {
                format!("Made it in {frames} frames, a new best by {}", best - frames)
            }
            (Ending::Arrived, Some(best), _) => format!("Made it in {frames} frames, +{} on the best", frames - best),
            (Ending::Hurt, _, Some(1)) => "Hit by 1 pixel".into(),
            (Ending::Hurt, _, Some(pixels)) => format!("Hit by {pixels} pixels"),
            (Ending::Hurt, ..) => "Hurt".into(),
            (Ending::GivenUp, ..) => "Gave up".into(),
        }
    }

    /// The outcome, and the timing that decided it.
    pub fn account_of(&self, index: usize) -> String {
        let outcome = self.outcome_of(index);
        match &self.attempts[index].verdict {
            Some(Verdict {
                timing: Some(timing), ..
            }) => format!("{outcome}. {}.", timing.text()),
            Some(verdict) if verdict.was_rehearsed && self.attempts[index].ending != Ending::Arrived => {
                format!("{outcome}. No other timing of one press would have saved it.")
            }
            _ => format!("{outcome}."),
        }
    }
}
