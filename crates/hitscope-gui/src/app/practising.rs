//! Marking a drill, and beginning and ending its practice.

use anyhow::{Context, Result};
use hitscope_runtime::Severity;
use hitscope_workbench::practice::Marks;

use super::App;
use crate::dock::Tab;
use crate::practice::{Practice, kept_drills};
use crate::studies::Request;

impl App {
    pub(super) fn mark_start(&mut self) {
        let frame = self.player.viewed_frame() + 1;
        self.desk.drill_start = Some(frame);
        let text = format!("A drill starts in frame {frame}. Play past the trick, and mark the goal.");
        self.player.say(Severity::Notice, text);
    }

    /// In the picture before `frame`: at the pixel, or else where the player is.
    pub(super) fn mark_goal(&mut self, frame: u64, pixel: Option<[i32; 2]>) -> Result<()> {
        let start = self.desk.drill_start.context("mark the drill's start first")?;
        self.player.paused = true;
        let typed = self.panels.practice.name.trim();
        let marks = Marks {
            name: if typed.is_empty() {
                format!("Frame {start}")
            } else {
                typed.to_owned()
            },
            start,
            goal: frame,
            pixel,
            is_passed: self.panels.practice.is_passed,
        };
        self.ask(Request::Drill(marks))
    }

    /// The take so far stays as a branch, as each attempt replaces it.
    pub(super) fn begin_practice(&mut self, mut practice: Practice) -> Result<()> {
        if self.practice.is_none() && self.player.session.input_end() > 0 {
            self.player.branch_here("before practice")?;
        }
        practice.retry(&mut self.player)?;
        self.player.paused = true;
        practice.keep()?;
        self.end_practice()?;
        self.practice = Some(practice);
        self.list_drills();
        self.dock.show(Tab::Practice);
        Ok(())
    }

    pub(super) fn end_practice(&mut self) -> Result<()> {
        self.practice.take().map_or(Ok(()), |mut practice| practice.keep())
    }

    pub(super) fn list_drills(&mut self) {
        self.desk.drills = kept_drills(&self.folders.drills(self.player.session.game()));
    }
}

pub(super) fn open_drill(practice: &mut Option<Practice>) -> Result<&mut Practice> {
    practice
        .as_mut()
        .context("there is no drill; mark a start and a goal first")
}
