//! What a sweep asks of each trial.

use std::ops::Range;

use anyhow::{Result, ensure};
use hitscope_collide::{Effect, Test};
use hitscope_infer::{Trial, can_steer, player_from};
use hitscope_lua::Session;
use hitscope_profile::Subject;
use hitscope_session::FrameRecord;

use super::Trials;
use super::input::Score;
use super::wounds::Wounds;
use crate::Travel;
use crate::report::listed;

/// A trial gets as far if it ends at most this many pixels short of the take, and no further than twice this to its side.
const SLACK: i32 = 8;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// Is there a hit between these kinds? An empty list takes any hit.
    Hit(Vec<String>),
    /// Does this Lua expression become true? It is asked after each frame.
    Until(String),
    /// Is the player hurt no more than in the take, and does it get as far?
    AsGood,
    /// Is the player not hurt at all?
    Unhurt,
}

impl Question {
    pub(super) fn word(&self) -> &'static str {
        match self {
            Self::Hit(_) => "hit",
            Self::Until(_) => "true",
            Self::AsGood => "as good",
            Self::Unhurt => "unhurt",
        }
    }

    pub(super) fn code(&self) -> Option<&str> {
        match self {
            Self::Until(code) => Some(code),
            _ => None,
        }
    }

    /// Refuses a question that this session cannot answer.
    pub(super) fn check(&self, session: &Session) -> Result<()> {
        let Self::Hit(kinds) = self else {
            return Ok(());
        };
        ensure!(
            session.records_tests(),
            "no script is loaded, so no hit can be seen; give --script, --profile or --until"
        );
        let known = &session.host().kinds.0;
        for kind in kinds.iter().filter(|_| !known.is_empty()) {
            ensure!(
                known.contains_key(kind.as_str()),
                "the script has no kind `{kind}`; it has {}",
                listed(known.keys())
            );
        }
        Ok(())
    }
}

/// How the player fares in a trial.
#[derive(Clone, Default)]
struct Course {
    travel: Option<Travel>,
    wounds: Wounds,
    /// At the end. A dead player is not.
    is_steerable: bool,
}

impl Course {
    fn pixels(&self) -> [i32; 2] {
        self.travel.map_or([0, 0], |travel| travel.pixels())
    }
}

/// The player, and how it fares in the take as it is.
pub(super) struct Baseline {
    /// Without one, the script's hits are all that counts.
    player: Option<Subject>,
    course: Course,
    knows_hits: bool,
    knows_harm: bool,
}

impl Baseline {
    /// Plays the take on the session, if the question is about the player.
    pub fn of(trials: &Trials, session: &mut Session, score: &Score) -> Result<Option<Self>> {
        if !matches!(trials.question, Question::AsGood | Question::Unhurt) {
            return Ok(None);
        }
        let state = session.snapshot();
        let known = session.host().knowledge.player().cloned();
        let player = match known {
            Some(player) => Some(player),
            None => player_from(&session.game().rom, trials.situation.replay.take(), &state)?,
        };
        let knows_hits = session.host().effects.includes(Effect::Hurts);
        ensure!(
            player.is_some() || session.knows_harm(),
            "no object follows the controller in frame {}; choose a condition or a hit as the outcome (--until, --hit)",
            state.frame()
        );
        let mut baseline = Self {
            player,
            course: Course::default(),
            knows_hits,
            knows_harm: session.knows_harm(),
        };
        let mut referee = Referee::new(&trials.question, Some(&baseline), 0);
        trials.play(session, score, &[], &mut referee)?;
        baseline.course = referee.course;
        Ok(Some(baseline))
    }

    pub fn caveat(self) -> Option<String> {
        let text = match (self.player, self.knows_harm) {
            (None, _) => "no object follows the controller here, so only hits count, and not how far the player gets",
            (_, false) => {
                "nothing was seen to hurt the player here, so only a loss of control or of ground counts as harm"
            }
            (_, true) => return None,
        };
        Some(text.to_owned())
    }

    fn is_matched_by(&self, course: &Course) -> bool {
        let usual = self.course.pixels();
        let travel = course.pixels();
        let along = usize::from(usual[1].abs() > usual[0].abs());
        let short = match usual[along] {
            0 => travel[along].abs(),
            distance => (distance - travel[along]) * distance.signum(),
        };
        let aside = (usual[1 - along] - travel[1 - along]).abs();
        short <= SLACK && aside <= 2 * SLACK
    }
}

/// Follows one trial.
pub(super) struct Referee<'a> {
    question: &'a Question,
    baseline: Option<&'a Baseline>,
    script: usize,
    course: Course,
    pub has_seen_tests: bool,
}

fn is_between(test: &Test, kinds: &[String]) -> bool {
    let fits = |first: &str, second: &str| kinds.iter().zip([first, second]).all(|(wanted, kind)| wanted == kind);
    fits(&test.a.object.kind, &test.b.object.kind) || fits(&test.b.object.kind, &test.a.object.kind)
}

impl<'a> Referee<'a> {
    pub fn new(question: &'a Question, baseline: Option<&'a Baseline>, script: usize) -> Self {
        Self {
            question,
            baseline,
            script,
            course: Course::default(),
            has_seen_tests: false,
        }
    }

    /// `record` is of the frame before. Returns the frame in which the answer became yes, if it has.
    pub fn see_frame(
        &mut self,
        session: &Session,
        frame: u64,
        record: Option<FrameRecord>,
        played: &Range<u64>,
        first: u64,
    ) -> Result<Option<u64>> {
        self.has_seen_tests |= record.as_ref().is_some_and(|record| !record.tests.is_empty());
        let tests = record.iter().flat_map(|record| &record.tests);
        let mut hits = tests.filter(|test| test.hit && played.contains(&test.frame));
        match (self.question, self.baseline) {
            (Question::Hit(kinds), _) => Ok(hits
                .find(|test| test.frame >= first && is_between(test, kinds))
                .map(|test| test.frame)),
            (Question::Until(code), _) => {
                let is_asked = (first..played.end).contains(&frame);
                Ok((is_asked && session.decide(self.script, code)?).then_some(frame))
            }
            (_, Some(baseline)) => {
                let host = session.host();
                for test in hits.filter(|test| host.effects.of(test) == Effect::Hurts) {
                    self.course.wounds.see_hurting_hit(test);
                }
                if let Some(record) = record
                    .as_ref()
                    .filter(|it| it.note.hurt && played.contains(&it.note.frame))
                {
                    self.course.wounds.see_sign(record.note.frame);
                }
                if baseline.knows_hits {
                    self.course.wounds.see_ram(&host.console);
                }
                if let Some(player) = &baseline.player {
                    let travel = self
                        .course
                        .travel
                        .get_or_insert(Travel::starting(player, &host.console));
                    travel.follow(player, &host.console);
                }
                Ok(None)
            }
            (_, None) => Ok(None),
        }
    }

    pub fn verdict_at_end(&mut self, session: &mut Session) -> bool {
        let Some(baseline) = self.baseline else {
            return false;
        };
        let state = session.snapshot();
        let mut trial = Trial::from_state(&session.game().rom, &state);
        self.course.is_steerable = baseline
            .player
            .as_ref()
            .is_none_or(|player| can_steer(player, &mut trial));
        let course = &self.course;
        let usual = &baseline.course;
        match self.question {
            Question::Unhurt => course.wounds.is_empty() && course.is_steerable,
            _ => {
                let is_as_alive = course.is_steerable || !usual.is_steerable;
                is_as_alive && course.wounds.is_no_worse_than(&usual.wounds) && baseline.is_matched_by(course)
            }
        }
    }
}
