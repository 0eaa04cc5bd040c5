//! A take's harms and near misses, the closest first.

use std::collections::BTreeMap;

use anyhow::Result;
use hitscope_collide::{Effect, Explanation, Object, Test};
use hitscope_lua::{Replay, Session};
use hitscope_session::Progress;
use serde::Serialize;

use crate::know;
use crate::why::{self, Cause, Harm};

/// A wider miss is no close call.
const WIDEST_GAP: i32 = 6;
/// A pair that has not been near for this many frames has ended its approach.
const APPROACH_PAUSE: u64 = 12;
/// A hit and a harm that are this many frames apart are one event.
const SAME_EVENT: u64 = 12;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CloseCall {
    /// That of the harm, or of the smallest gap.
    pub frame: u64,
    pub is_harm: bool,
    /// The gap of a miss, or the least move that avoids a harm.
    pub pixels: Option<i32>,
    /// What the player met.
    pub by: String,
}

impl CloseCall {
    fn of_harm(harm: &Harm) -> Self {
        let by = match (harm.cause, &harm.by) {
            (_, Some(shape)) if harm.exact => shape.object.to_string(),
            (Cause::Object, _) => "an object".into(),
            (Cause::Terrain, _) => "the terrain".into(),
            (Cause::Fall, _) => "a fall".into(),
            _ => "something unknown".into(),
        };
        Self {
            frame: harm.frame,
            is_harm: true,
            pixels: harm.pixels(),
            by,
        }
    }

    fn of_test(test: &Test) -> Self {
        let other = if &*test.b.object.kind == "player" {
            &test.a
        } else {
            &test.b
        };
        let escape = || {
            Explanation::of(test, Effect::Hurts)
                .escape
                .map(|[x, y]| x.abs() + y.abs())
        };
        Self {
            frame: test.frame,
            is_harm: test.hit,
            pixels: if test.hit { escape() } else { Some(test.gap().max(0)) },
            by: other.object.to_string(),
        }
    }

    pub fn text(&self) -> String {
        match (self.is_harm, self.pixels) {
            (true, Some(pixels)) => format!("hit by {}, by {pixels} px", self.by),
            (true, None) => format!("hurt by {}", self.by),
            (false, gap) => format!("missed {} by {} px", self.by, gap.unwrap_or(0)),
        }
    }
}

/// The time that two objects spend near each other.
struct Approach {
    last_frame: u64,
    /// The first hit, or else the closest miss.
    closest: Test,
}

#[derive(Default)]
struct Approaches {
    open: BTreeMap<[Object; 2], Approach>,
    ended: Vec<Test>,
}

impl Approaches {
    fn see(&mut self, test: Test) {
        let pair = test.shapes().map(|shape| shape.object.clone());
        let last_frame = test.frame;
        match self
            .open
            .get_mut(&pair)
            .filter(|it| last_frame <= it.last_frame + APPROACH_PAUSE)
        {
            Some(approach) => {
                approach.last_frame = last_frame;
                if !approach.closest.hit && (test.hit || test.gap() < approach.closest.gap()) {
                    approach.closest = test;
                }
            }
            None => {
                let closest = test;
                let earlier = self.open.insert(pair, Approach { last_frame, closest });
                self.ended.extend(earlier.map(|approach| approach.closest));
            }
        }
    }

    fn finish(self) -> impl Iterator<Item = Test> {
        self.ended
            .into_iter()
            .chain(self.open.into_values().map(|it| it.closest))
    }
}

/// Where no hit is known to hurt, any test of the player may be one that does.
fn is_dangerous(test: &Test, session: &Session) -> bool {
    let effects = &session.host().effects;
    let is_of_player = test.shapes().iter().any(|shape| &*shape.object.kind == "player");
    match effects.of(test) {
        Effect::Hurts => true,
        Effect::Unknown => is_of_player && !effects.includes(Effect::Hurts),
        _ => false,
    }
}

/// Harms come before misses.
pub fn close_calls(replay: &mut Replay, progress: &Progress) -> Result<Vec<CloseCall>> {
    know::routines(replay, progress)?;
    let harms = why::harms_in(replay, progress)?;
    let mut calls: Vec<CloseCall> = harms.iter().map(CloseCall::of_harm).collect();

    let mut approaches = Approaches::default();
    let mut session = replay.session()?;
    progress.add_work(replay.frames().count() as u64);
    for _ in replay.frames() {
        progress.tick()?;
        for test in replay
            .run_frame(&mut session)?
            .into_iter()
            .flat_map(|record| record.tests)
        {
            let is_near = test.hit || !test.involves_tile() && test.gap() <= WIDEST_GAP;
            if is_near && is_dangerous(&test, &session) {
                approaches.see(test);
            }
        }
    }
    for test in approaches.finish() {
        let is_listed = harms.iter().any(|harm| harm.frame.abs_diff(test.frame) <= SAME_EVENT);
        let may_be_harmless = test.hit && session.host().effects.of(&test) != Effect::Hurts;
        if !is_listed && !may_be_harmless {
            calls.push(CloseCall::of_test(&test));
        }
    }
    calls.sort_by_key(|call| (!call.is_harm, call.pixels.unwrap_or(i32::MAX), call.frame));
    Ok(calls)
}
