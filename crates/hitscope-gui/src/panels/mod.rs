//! The panels. Each keeps only what the user is in the middle of; it reads a view and returns commands.

mod activity;
mod branches;
mod clip;
mod compare;
mod debugger;
mod filters;
mod findings;
mod game;
mod help;
mod input;
mod inspect;
mod map;
mod memory;
mod movie;
mod outcome;
mod practice;
mod scripts;
mod search;
mod settings;
mod states;
mod sweep;
mod tests;
mod timeline;
mod trace;
mod values;
mod video;
mod why;

use egui::{Frame, ScrollArea, Ui};

use crate::command::Command;
use crate::dock::Tab;
use crate::view::View;

pub trait Panel {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>);

    /// Whether it fits itself into any room. Other panels are given a scroll bar.
    fn fills_its_room(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Panels {
    pub input: input::InputEditor,
    pub debugger: debugger::Debugger,
    pub practice: practice::PracticePanel,
    pub search: search::SearchPanel,
    branches: branches::Branches,
    clip: clip::Clip,
    compare: compare::Compare,
    help: help::Help,
    map: map::MapPanel,
    findings: findings::Findings,
    game: game::Screen,
    inspect: inspect::Inspect,
    memory: memory::MemoryView,
    scripts: scripts::Scripts,
    settings: settings::SettingsPanel,
    states: states::States,
    sweep: sweep::Sweep,
    tests: tests::Tests,
    timeline: timeline::Timeline,
    trace: trace::Trace,
    values: values::Values,
    video: video::Video,
    why: why::Why,
}

impl Panels {
    fn of(&mut self, tab: Tab) -> &mut dyn Panel {
        match tab {
            Tab::Branches => &mut self.branches,
            Tab::Clip => &mut self.clip,
            Tab::Debugger => &mut self.debugger,
            Tab::Compare => &mut self.compare,
            Tab::Help => &mut self.help,
            Tab::Map => &mut self.map,
            Tab::Findings => &mut self.findings,
            Tab::Game => &mut self.game,
            Tab::Input => &mut self.input,
            Tab::Inspect => &mut self.inspect,
            Tab::Memory => &mut self.memory,
            Tab::Practice => &mut self.practice,
            Tab::Scripts => &mut self.scripts,
            Tab::Search => &mut self.search,
            Tab::Settings => &mut self.settings,
            Tab::States => &mut self.states,
            Tab::Sweep => &mut self.sweep,
            Tab::Tests => &mut self.tests,
            Tab::Timeline => &mut self.timeline,
            Tab::Trace => &mut self.trace,
            Tab::Values => &mut self.values,
            Tab::Video => &mut self.video,
            Tab::Why => &mut self.why,
        }
    }

    pub fn show(&mut self, tab: Tab, ui: &mut Ui, view: &View) -> Vec<Command> {
        let mut commands = Vec::new();
        let panel = self.of(tab);
        let margin = if tab == Tab::Game { 0.0 } else { 6.0 };
        Frame::NONE.inner_margin(margin).show(ui, |ui| {
            if panel.fills_its_room() {
                panel.show(ui, view, &mut commands);
            } else {
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| panel.show(ui, view, &mut commands));
            }
        });
        commands
    }

    /// Whether the next key is to become a binding.
    pub fn take_rebinding(&mut self) -> bool {
        self.settings.take_rebinding()
    }
}
