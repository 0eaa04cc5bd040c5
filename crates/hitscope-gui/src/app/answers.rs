//! Takes in the answers of jobs.

use anyhow::{Result, ensure};
use hitscope_analysis::search::Route;
use hitscope_collide::Effect;
use hitscope_profile::Profile;
use hitscope_runtime::{Branch, Severity};
use hitscope_workbench::discover::Study;
use hitscope_workbench::why::{self, Harm};

use super::App;
use crate::command::CodePlace;
use crate::dock::Tab;
use crate::practice::Practice;
use crate::studies::{Answer, Done, Harmed, NamedGhost, Reason, Request, Stamp};

/// A recorded hit and a harm that are this many frames apart are one event.
const SAME_HIT_FRAMES: u64 = 4;

impl App {
    pub(super) fn use_answer(&mut self, done: Done) -> Result<()> {
        if let Some(profile) = done.learnt {
            let learnt = self.learn(&profile);
            self.player.report(learnt, "");
        }
        match done.answer {
            Answer::Report(report) => self.studies.report = Some(*report),
            Answer::FirstRoutines { routines, hint } => self.use_first_routines(&routines, hint)?,
            Answer::Discovered { study, hint } => self.use_study(*study, hint)?,
            Answer::Probed(probed) => {
                if probed.reach.is_some() && probed.stamp == Stamp::of(&self.player) {
                    let pixel = probed.pixel;
                    self.ask(Request::Probe { pixel, reach: None })?;
                }
                self.studies.probed = Some(*probed);
                self.dock.show(Tab::Why);
            }
            Answer::FirstLook { frame, harm } => self.use_first_look(frame, harm)?,
            Answer::Harmed(harmed) => self.use_harm(*harmed)?,
            Answer::CloseCalls(calls) => self.studies.close_calls = Some(calls),
            Answer::Map(map) => self.studies.map = Some(map),
            Answer::Compared(compared) => {
                self.studies.ghost = Some(NamedGhost {
                    ghost: compared.answer.comparison.ghost.clone(),
                    title: compared.answer.name.clone(),
                });
                self.studies.compared = Some(compared);
                self.dock.show(Tab::Compare);
            }
            Answer::Drill(drill) => {
                let folder = self.folders.drills(self.player.session.game());
                self.begin_practice(Practice::new(*drill, &folder))?;
            }
            Answer::PlayerChosen => self.player.say(Severity::Notice, "That object is now the player."),
            Answer::Swept(swept) => {
                self.studies.swept = Some(swept);
                self.dock.show(Tab::Sweep);
            }
            Answer::Route(route) => self.use_route(*route)?,
            Answer::Ghost(ghost) => self.studies.ghost = Some(*ghost),
            Answer::LastWrite { frame, access } => {
                self.player.go_to_instruction(frame, access.cycle);
                self.show_code(CodePlace {
                    address: access.pc,
                    prg: None,
                });
                let text = format!("${:04X} wrote ${:02X} in frame {frame}", access.pc, access.value);
                self.player.say(Severity::Notice, text);
            }
            Answer::Plot(plot) => self.studies.plot = Some(plot),
        }
        Ok(())
    }

    fn learn(&mut self, found: &Profile) -> Result<()> {
        match self.wants_kept_profile {
            true => self.player.learn(found),
            false => self.player.add_to_profile(found),
        }
    }

    pub(super) fn ask_why(&mut self) -> Result<()> {
        let frame = self.player.session.frame();
        let is_long = frame > self.player.session.reach().start + why::FIRST_LOOK_FRAMES;
        self.explain();
        let shown = self.studies.current_reason(&self.player);
        let has_answer = matches!(shown, Some(Reason::Hit(hit)) if hit.effect == Effect::Hurts);
        self.studies.awaits_harm_at = Some(Stamp::of(&self.player));
        self.ask(match is_long && !has_answer {
            true => Request::FirstLook(frame),
            false => Request::Harm(frame),
        })
    }

    fn use_first_look(&mut self, frame: u64, harm: Option<Box<Harm>>) -> Result<()> {
        let asked_at = self.studies.awaits_harm_at;
        let Some(asked_at) = asked_at.filter(|stamp| stamp.is_of_same_take(&self.player)) else {
            return Ok(());
        };
        if let Some(harm) = harm {
            if asked_at == Stamp::of(&self.player) {
                self.player.seek(harm.picture);
                self.studies.awaits_harm_at = Some(Stamp::of(&self.player));
            }
            self.studies.reason = Some(asked_at.label(Reason::Harm(*harm)));
        }
        self.ask(Request::Harm(frame))
    }

    /// Shows the last recorded hit. Returns whether there is one.
    fn explain(&mut self) -> bool {
        self.player.paused = true;
        let hit = self.player.explain().map(Reason::Hit);
        self.studies.reason = hit.map(|hit| Stamp::of(&self.player).label(hit));
        self.dock.show(Tab::Why);
        self.studies.reason.is_some()
    }

    /// A recorded hit is exact, so it stands if it is the harm. A later harm that no routine saw takes its place.
    fn use_harm(&mut self, Harmed(found): Harmed) -> Result<()> {
        let Some(asked_at) = self.studies.awaits_harm_at.take() else {
            return Ok(());
        };
        let has_waited = asked_at == Stamp::of(&self.player);
        let hit = match self.studies.current_reason(&self.player) {
            Some(Reason::Hit(hit)) => Some(hit),
            _ => None,
        };
        let reason = match (found, hit) {
            (Err(_), Some(_)) => return Ok(()),
            (Ok(harm), Some(hit)) if hit.effect == Effect::Hurts && hit.test.frame + SAME_HIT_FRAMES >= harm.frame => {
                return Ok(());
            }
            (Ok(harm), _) => Reason::Harm(harm),
            (Err(text), None) => Reason::Nothing(text),
        };
        match &reason {
            Reason::Harm(harm) if has_waited => self.player.seek(harm.picture),
            Reason::Nothing(_) if has_waited => {
                let hint = Some(self.player.viewed_frame());
                self.ask(Request::Discover { hint })?;
            }
            _ => {}
        }
        self.studies.reason = Some(asked_at.label(reason));
        Ok(())
    }

    fn use_first_routines(&mut self, routines: &Profile, hint: Option<u64>) -> Result<()> {
        self.ask(Request::DiscoverAfterFirstLook { hint })?;
        if routines.routines.is_empty() {
            return Ok(());
        }
        self.studies.shows_first_routines = true;
        self.player
            .say(Severity::Notice, "These boxes are a first look. The search goes on.");
        self.player.preview(Some(routines))
    }

    /// A first look lasts until the search behind it ends, fails or is cancelled.
    pub(super) fn drop_outdated_first_look(&mut self) {
        if self.studies.shows_first_routines && !self.studies.is_discovering() {
            self.studies.shows_first_routines = false;
            let dropped = self.player.preview(None);
            self.player.report(dropped, "");
        }
    }

    fn use_study(&mut self, study: Study, hint: Option<u64>) -> Result<()> {
        let study = self.studies.study.insert(study);
        let advice = "No collision code was understood. Play near some enemies, or probe a sprite.";
        match study.is_empty() {
            true => self.player.say(Severity::Warning, advice),
            false => self.player.say(Severity::Notice, study.headline()),
        }
        // If the user has played on meanwhile, the game is not taken back to the question.
        if hint == Some(self.player.shown_frame()) {
            let earlier = self.studies.reason.take();
            if !self.explain() {
                self.studies.reason = earlier;
            }
        }
        Ok(())
    }

    fn use_route(&mut self, route: Route) -> Result<()> {
        ensure!(route.frames > 0, "no route was found");
        for note in route.notes {
            self.player.say(Severity::Warning, note);
        }
        let frame = route.take.end() - 1;
        let name = match route.reaches_goal {
            true => format!("goal in {} frames", route.frames),
            false => format!("short of the goal, score {}", route.score),
        };
        self.dock.show(Tab::Branches);
        self.player.add_branch(Branch {
            name,
            frame,
            take: route.take,
        })
    }
}
