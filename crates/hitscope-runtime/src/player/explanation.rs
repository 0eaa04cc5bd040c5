//! "What just happened?": going to the latest hit.

use hitscope_collide::{Effect, Explanation, Test};

use super::Player;
use crate::timeline::{Incident, Pair};

impl Player {
    /// Goes to the latest hit of the last three seconds, one that hurts if there is one, and explains it.
    pub fn explain(&mut self) -> Option<Explanation> {
        self.finish_seek();
        let now = self.session.frame();
        let frames = now
            .saturating_sub(Explanation::LOOKS_BACK)
            .max(self.session.reach().start)..now;
        if !self.timeline.knows(frames.clone()) {
            // A script has just been loaded, and playing these frames again gives them its tests.
            for frame in frames.clone() {
                self.seek(frame);
            }
        }
        let recent = || frames.clone().rev();
        let effect_of = |pair: &Pair| self.session.host().effects.of_routine(&pair.routine);
        let hurt = self
            .timeline
            .find(Incident::Hit, recent(), |pair| effect_of(pair) == Effect::Hurts);
        let heeded = || {
            self.timeline.find(Incident::Hit, recent(), |pair| {
                self.microscope.heeds(&self.session.host(), pair)
            })
        };
        let (frame, pair) = hurt.or_else(heeded)?;

        let effect = effect_of(&pair);
        self.seek(frame);
        let is_it = |test: &Test| test.hit && test.routine == pair.routine && test.a.object == pair.objects[0];
        let test = self.session.last_tests().into_iter().find(is_it)?;
        self.show_tests_of(frame);
        self.microscope.chosen = Some(test.a.object.clone());
        Some(Explanation::of(&test, effect))
    }

    /// If the player has been hurt this very moment, goes to just before that, when it could still be hurt.
    pub fn go_before_fresh_hurt(&mut self) {
        const FRESH_FRAMES: u64 = 3;

        let now = self.session.frame();
        let fresh = now.saturating_sub(FRESH_FRAMES)..now;
        let hurts = |pair: &Pair| self.session.host().effects.of_routine(&pair.routine) == Effect::Hurts;
        if let Some((frame, _)) = self.timeline.find(Incident::Hit, fresh, hurts) {
            self.seek(frame.saturating_sub(2));
        }
    }
}
