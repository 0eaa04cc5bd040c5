//! Works back from a signal to the frame that decided it, the move that escapes it and the branch that took it.

use rustc_hash::FxHashSet;

use super::cause::BOTTOM;
use super::shapes::Escapes;
use super::signal::{Alarm, new_edges};
use super::{Branch, Cause, Harm};
use crate::player::control::has_control;
use crate::player::guesses::Player;
use crate::trial::Footage;
use crate::trial::{Edge, Scene, Trial};

/// The signal may come this many frames after the touch.
const LONGEST_DELAY: u64 = 12;
/// A game may run a test, or act on one, only every few frames.
pub(super) const LONGEST_PAUSE: u64 = 4;
const FURTHEST_ESCAPE: i32 = 48;

pub(super) struct Inquiry<'a> {
    pub footage: &'a Footage<'a>,
    pub alarm: Alarm,
    /// How long after its time the signal must stay away. A move can also just put it off.
    pub silent_frames: u64,
}

/// The moment that decided the harm, and how it could have gone otherwise.
pub(super) struct Crisis {
    pub player: Player,
    /// The last frame before which moving the player avoids the harm, or else that of the deciding branch.
    pub frame: u64,
    pub escapes: Escapes,
    pub decision: Option<(u64, Edge)>,
}

impl Inquiry<'_> {
    pub fn explain(&self) -> Harm {
        let is_whole = |player: &Player| player.subject.is_whole();
        let mut likeliest: Option<Player> = None;
        let mut along_one_axis: Option<Crisis> = None;
        for frame in self.sightings() {
            let guesses = Player::guesses(self.footage, frame);
            match (self.crisis_among(&guesses), &along_one_axis) {
                (Some(crisis), _) if is_whole(&crisis.player) => return self.explain_crisis(&crisis),
                // Some players have only one axis, so the other is not looked for again and again.
                (_, Some(_)) => break,
                (crisis, None) => along_one_axis = crisis,
            }
            likeliest = likeliest.or(guesses.into_iter().find(is_whole));
        }
        if let Some(crisis) = along_one_axis {
            return self.explain_crisis(&crisis);
        }

        let start = self.footage.before(self.alarm.frame, LONGEST_PAUSE);
        let edges = new_edges(self.footage, start, self.alarm.frame + 1);
        let decision = self.alarm.deciding_edge(self.footage, &edges);
        let frame = decision.map_or(self.alarm.frame, |(frame, _)| frame);
        let in_sight = || (1..=3).find_map(|lead| Player::by_sight(self.footage, self.footage.before(frame, lead)));
        let Some(player) = likeliest.or_else(in_sight) else {
            return self.harm(decision, frame);
        };
        self.explain_crisis(&Crisis {
            player,
            frame,
            escapes: Escapes::default(),
            decision,
        })
    }

    /// Frames in which to look for the player, who can be steered in them. One who falls is out of sight at the end.
    fn sightings(&self) -> Vec<u64> {
        const MOST: usize = 4;
        const LEAST_APART: u64 = 8;

        let leads = [14, 5].into_iter().chain((24..170).step_by(3));
        let mut frames: Vec<u64> = Vec::new();
        for frame in leads.map(|lead| self.footage.before(self.alarm.frame, lead)) {
            let apart = LEAST_APART * frames.len() as u64;
            let is_apart = frames.iter().all(|other| other.abs_diff(frame) >= apart);
            if frames.len() < MOST && is_apart && has_control(&mut Trial::at(self.footage, frame)) {
                frames.push(frame);
            }
        }
        frames
    }

    fn avoids(&self, player: &Player, frame: u64, axis: usize, pixels: i32, later: u64) -> bool {
        let trial = player.moved(self.footage, frame, axis, pixels);
        trial.is_some_and(|trial| self.alarm.stays_silent(trial, later))
    }

    fn crisis_among(&self, guesses: &[Player]) -> Option<Crisis> {
        let (likeliest, others) = guesses.split_first()?;
        if likeliest.reckoned(self.footage, self.alarm.frame).area.centre()[1] >= BOTTOM {
            // No move ends a fall, so one that puts its end off must do.
            let of_fall = Inquiry {
                silent_frames: 0,
                ..*self
            };
            return of_fall
                .crisis_of(likeliest)
                .filter(|_| self.silent_frames <= LONGEST_PAUSE);
        }
        let is_prompt = |it: &Crisis| {
            it.decision
                .is_none_or(|(decided, _)| decided <= it.frame + LONGEST_PAUSE)
        };
        let of_others = || {
            others
                .iter()
                .filter_map(|player| self.crisis_of(player))
                .find(is_prompt)
        };
        self.crisis_of(likeliest).or_else(of_others)
    }

    fn crisis_of(&self, player: &Player) -> Option<Crisis> {
        let frame = self.last_chance(player)?;
        let escapes = self.escapes(player, frame);
        if escapes.are_too_close(&player.subject) {
            return None;
        }
        let decision = self.deciding_edge(player, frame, escapes.least()?);

        // An early move can change the player's whole course. Only new code shows that the harm began so early.
        let (decided, edge) = decision.map_or((frame, None), |(frame, edge)| (frame, Some(edge)));
        let is_new = || {
            new_edges(self.footage, decided, decided + 1)
                .iter()
                .any(|&(_, new)| Some(new) == edge)
        };
        let is_credible = decided + LONGEST_PAUSE >= self.alarm.frame || is_new();
        is_credible.then(|| Crisis {
            player: player.clone(),
            frame,
            escapes,
            decision,
        })
    }

    fn last_chance(&self, player: &Player) -> Option<u64> {
        const LEAPS: [i32; 8] = [-16, 16, -32, 32, -8, 8, -4, 4];

        let can_escape = |&frame: &u64| {
            let avoids = |axis| {
                LEAPS
                    .iter()
                    .any(|&leap| self.avoids(player, frame, axis, leap, self.silent_frames))
            };
            avoids(0) || avoids(1)
        };
        let frames = self.footage.before(self.alarm.frame, LONGEST_DELAY)..=self.alarm.frame;
        frames.rev().find(can_escape)
    }

    fn escapes(&self, player: &Player, frame: u64) -> Escapes {
        let least = |axis: usize, sign: i32| {
            let avoids = |&pixels: &i32| self.avoids(player, frame, axis, pixels * sign, 0);
            (1..=FURTHEST_ESCAPE).find(avoids)
        };
        Escapes([0, 1].map(|axis| [least(axis, -1), least(axis, 1)]))
    }

    /// The first edge that the play takes and the escape does not, and without which there is no harm.
    fn deciding_edge(&self, player: &Player, frame: u64, escape: [i32; 2]) -> Option<(u64, Edge)> {
        let axis = usize::from(escape[0] == 0);
        let mut escaped = player.moved(self.footage, frame, axis, escape[axis])?;
        let mut played = Trial::at(self.footage, frame);
        let mut known = FxHashSet::default();
        let mut edges = Vec::new();
        // Frame by frame, as the escape may only put the harm off.
        for end in frame + 1..=self.alarm.frame + 1 {
            escaped.new_edges(end, &mut known);
            edges.extend(played.new_edges(end, &mut known));
        }
        self.alarm.deciding_edge(self.footage, &edges)
    }

    /// A game may turn its picture off in the very frame of the harm.
    pub fn last_picture(&self, frame: u64) -> u64 {
        let earlier = self.footage.before(frame, 1);
        let [before, then] = [earlier, frame].map(|frame| {
            let mut trial = Trial::at(self.footage, frame);
            trial.view(Trial::play);
            Scene::of(&trial.console)
        });
        if then.is_lit && then.is_like(&before) {
            frame
        } else {
            earlier
        }
    }

    pub fn harm(&self, decision: Option<(u64, Edge)>, otherwise: u64) -> Harm {
        let branch = |(frame, edge): (u64, Edge)| {
            let mut trial = Trial::at(self.footage, frame);
            Branch {
                edge,
                instruction: trial.instruction_of(edge),
            }
        };
        let frame = decision.map_or(otherwise, |(frame, _)| frame);
        Harm {
            frame,
            picture: self.last_picture(frame),
            cause: Cause::Unknown,
            player: None,
            by: None,
            exact: false,
            overlap: None,
            escape: None,
            branch: decision.map(branch),
            signal: self.alarm.signal,
        }
    }
}
