//! One thread's copy of the session, which tries moves.

use anyhow::{Result, bail, ensure};
use hitscope_core::{Buttons, Snapshot};
use hitscope_formats::MovieFrame;
use hitscope_lua::Session;
use hitscope_session::{Checkpoint, Progress};

use super::{Goal, Search};
use crate::Travel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Open,
    Goal,
    Avoided,
}

/// A point of a route.
#[derive(Clone)]
pub(super) struct State {
    pub console: Snapshot,
    /// The player's, on the way to a place.
    travel: Option<Travel>,
}

/// A Lua expression, and the script among whose globals it is evaluated.
struct Expression<'a> {
    script: usize,
    code: &'a str,
}

pub(super) struct Runner<'a> {
    search: &'a Search,
    pub session: Session,
    start: Checkpoint,
    travel: Option<Travel>,
    until: Option<Expression<'a>>,
    maximize: Option<Expression<'a>>,
    avoid: Option<Expression<'a>>,
}

impl<'a> Runner<'a> {
    /// Fails if an expression has a mistake that shows at the start.
    pub fn new(search: &'a Search, progress: &Progress) -> Result<Self> {
        let mut session = search.situation.session(0, progress)?;
        session.leave_take(false);
        ensure!(
            !search.unhurt || session.knows_harm(),
            "nothing was seen to hurt the player near this moment, so hitscope would not notice a harm; give --avoid"
        );
        let prompt = session.add_prompt("search")?;
        let expression = |code: &'a String| Expression {
            script: session.script_for(code).unwrap_or(prompt),
            code,
        };
        let (until, travel) = match &search.goal {
            Goal::Until(code) => (Some(expression(code)), None),
            Goal::Place(place) => (None, Some(Travel::starting(&place.player, &session.host().console))),
        };
        let maximize = search.maximize.as_ref().map(expression);
        let avoid = search.avoid.as_ref().map(expression);
        let start = session.checkpoint();
        let runner = Self {
            search,
            session,
            start,
            travel,
            until,
            maximize,
            avoid,
        };
        runner.score()?;
        for condition in runner.until.iter().chain(&runner.avoid) {
            runner.session.decide(condition.script, condition.code)?;
        }
        Ok(runner)
    }

    pub fn state(&mut self) -> State {
        State {
            console: self.session.snapshot(),
            travel: self.travel,
        }
    }

    /// Scripts get the variables that they had at the start, whichever thread this is and whatever it did before.
    pub fn go_to(&mut self, state: &State) -> Result<()> {
        if self.session.has_scripts()
            && let Some(name) = self.session.go_back(&self.start).first()
        {
            bail!("{name}: this script's variables cannot go back in time, which a search needs");
        }
        self.session.jump_to(&state.console);
        self.travel = state.travel;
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
        if self.search.unhurt && self.session.was_hurt() || self.avoid.as_ref().map_or(Ok(false), holds)? {
            return Ok(Ending::Avoided);
        }
        let mut is_reached = self.until.as_ref().map_or(Ok(false), holds)?;
        if let (Goal::Place(destination), Some(travel)) = (&self.search.goal, &mut self.travel) {
            travel.follow(&destination.player, &self.session.host().console);
            is_reached = destination.is_reached_after(travel.pixels());
        }
        Ok(if is_reached { Ending::Goal } else { Ending::Open })
    }

    pub fn score(&self) -> Result<f64> {
        if let Some(expression) = &self.maximize {
            return Ok(self.session.measure(expression.script, expression.code)?);
        }
        Ok(match (&self.search.goal, self.travel) {
            (Goal::Place(destination), Some(travel)) => (-destination.way_left_after(travel.pixels())).into(),
            _ => 0.0,
        })
    }
}
