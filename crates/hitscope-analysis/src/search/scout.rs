//! One thread's copy of the session, which tries moves.

use anyhow::{Result, bail, ensure};
use hitscope_collide::Effect;
use hitscope_core::{Buttons, Snapshot};
use hitscope_runtime::{Checkpoint, MovieFrame, Progress, Session};

use super::Search;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Open,
    Goal,
    Avoided,
}

/// A Lua expression, and the script among whose globals it is evaluated.
struct Expression<'a> {
    script: usize,
    code: &'a str,
}

pub(super) struct Scout<'a> {
    search: &'a Search,
    pub session: Session,
    start: Checkpoint,
    until: Expression<'a>,
    maximize: Option<Expression<'a>>,
    avoid: Option<Expression<'a>>,
}

impl<'a> Scout<'a> {
    /// Fails if an expression has a mistake that shows at the start.
    pub fn new(search: &'a Search, progress: &Progress) -> Result<Self> {
        let mut session = search.situation.session(0, progress)?;
        session.leave_take(false);
        ensure!(
            !search.unhurt || session.host().effects.includes(Effect::Hurts),
            "no script says which hits hurt; `hitscope discover` can write one, or give --avoid"
        );
        let prompt = session.add_prompt("search")?;
        let expression = |code: &'a String| Expression {
            script: session.script_for(code).unwrap_or(prompt),
            code,
        };
        let until = expression(&search.until);
        let maximize = search.maximize.as_ref().map(expression);
        let avoid = search.avoid.as_ref().map(expression);
        let start = session.checkpoint();
        let scout = Self {
            search,
            session,
            start,
            until,
            maximize,
            avoid,
        };
        scout.score()?;
        for condition in [&scout.until].into_iter().chain(&scout.avoid) {
            scout.session.decide(condition.script, condition.code)?;
        }
        Ok(scout)
    }

    pub fn root(&mut self) -> Snapshot {
        self.session.snapshot()
    }

    /// Scripts get the variables that they had at the start, whichever thread this is and whatever it did before.
    pub fn go_to(&mut self, state: &Snapshot) -> Result<()> {
        if self.session.has_scripts()
            && let Some(name) = self.session.go_back(&self.start).first()
        {
            bail!("{name}: this script's variables cannot go back in time, which a search needs");
        }
        self.session.jump_to(state);
        Ok(())
    }

    pub fn run_frame(&mut self, buttons: Buttons) -> Result<Ending> {
        let mut step = MovieFrame::default();
        step.input.pads[0] = buttons;
        self.session.run_frame(step);
        if let Some(error) = self.session.take_errors().into_iter().next() {
            return Err(error.into());
        }
        let holds = |condition: &Expression| self.session.decide(condition.script, condition.code);
        if self.search.unhurt && self.is_hurt() || self.avoid.as_ref().map_or(Ok(false), holds)? {
            return Ok(Ending::Avoided);
        }
        Ok(if holds(&self.until)? {
            Ending::Goal
        } else {
            Ending::Open
        })
    }

    fn is_hurt(&self) -> bool {
        let host = self.session.host();
        let mut tests = host.recorder.tests_of(host.console.frame().saturating_sub(1));
        tests.any(|test| test.hit && host.effects.of(test) == Effect::Hurts)
    }

    pub fn score(&self) -> Result<f64> {
        let measure = |expression: &Expression| self.session.measure(expression.script, expression.code);
        Ok(self.maximize.as_ref().map_or(Ok(0.0), measure)?)
    }
}
