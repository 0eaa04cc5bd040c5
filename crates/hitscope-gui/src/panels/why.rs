//! What just happened, where the game would react, and which code was not understood.

use egui::{Grid, Ui};
use hitscope_collide::Effect;
use hitscope_collide::Explanation;
use hitscope_workbench::RegionMap;
use hitscope_workbench::discover::Study;
use hitscope_workbench::why::Harm;

use super::Panel;
use crate::action::Action;
use crate::command::{CodePlace, Command, Finding};
use crate::studies::{Reason, Request};
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, button, code_link, color_of, heading, tool};

const MOST_ROWS: usize = 12;

#[derive(Default)]
pub struct Why;

impl Panel for Why {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        explanation(ui, view, commands);
        heading(ui, "Probe");
        match view.studies.current_probe(view.player) {
            Some(map) => regions(ui, map, commands),
            None => drop(ui.label("Pause and right-click a sprite, to see every place where the game reacts to it.")),
        }
        if let Some(study) = &view.studies.study {
            discovered(ui, view, study, commands);
        }
    }
}

fn explanation(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    action_button(ui, view, Action::Why, commands);
    match view.studies.current_reason(view.player) {
        Some(Reason::Hit(explanation)) => show_hit(ui, view, explanation, commands),
        Some(Reason::Harm(harm)) => {
            show_harm(ui, harm, commands);
            if view.studies.awaits_harm_at.is_some() {
                ui.weak("This is a first look, at the last seconds alone.");
            }
        }
        Some(Reason::Nothing(text)) => {
            ui.label(text);
            action_button(ui, view, Action::PointOutPlayer, commands);
        }
        None => drop(ui.label("Ask within five seconds of a hit or a death. No script is needed.")),
    }
}

fn show_hit(ui: &mut Ui, view: &View, explanation: &Explanation, commands: &mut Vec<Command>) {
    let test = &explanation.test;
    ui.colored_label(color_of(explanation.effect), &*test.routine);
    ui.label(explanation.text());
    ui.horizontal_wrapped(|ui| {
        if ui.link(format!("Show frame {}", test.frame)).clicked() {
            commands.push(Command::ShowTestsOf(test.frame));
        }
        if ui.link("Open the test in the debugger").clicked() {
            commands.push(Command::GoToInstruction {
                frame: test.frame,
                cycle: test.cycle,
            });
            commands.push(Command::ShowCode(CodePlace {
                address: test.pc,
                prg: test.prg,
            }));
        }
    });
    let hint = Some(view.viewed_frame());
    button(
        ui,
        "Not that? Search the code of this moment",
        || Command::Study(Request::Discover { hint }),
        commands,
    );
}

fn show_harm(ui: &mut Ui, harm: &Harm, commands: &mut Vec<Command>) {
    ui.colored_label(color_of(Effect::Hurts), harm.headline());
    for line in harm.details() {
        ui.label(line);
    }
    ui.horizontal_wrapped(|ui| {
        if ui.link(format!("Show frame {}", harm.picture)).clicked() {
            commands.push(Command::GoTo(harm.picture));
        }
        if let Some(branch) = &harm.branch {
            let place = CodePlace {
                address: branch.edge.pc,
                prg: branch.edge.prg,
            };
            code_link(ui, "Open the branch in the debugger", place, commands);
        }
    });
    let hint = Some(harm.frame);
    let discover = || Command::Study(Request::Discover { hint });
    button(ui, "Find the exact boxes in the code", discover, commands);
}

fn regions(ui: &mut Ui, map: &RegionMap, commands: &mut Vec<Command>) {
    ui.label(format!(
        "The colours show where the middle of this {}×{} object may be.",
        map.object.w, map.object.h
    ));
    let mut regions: Vec<_> = map.regions.iter().collect();
    regions.sort_by_key(|region| region.effect);
    Grid::new("regions").show(ui, |ui| {
        for region in regions.iter().take(MOST_ROWS) {
            let bounds = region.bounds;
            ui.colored_label(theme::color(region.effect.color()), region.effect.name());
            ui.label(format!("{}×{} at {},{}", bounds.w, bounds.h, bounds.x, bounds.y));
            if let Some(address) = region.pc {
                code_link(
                    ui,
                    &format!("${address:04X}"),
                    CodePlace {
                        address,
                        prg: region.prg,
                    },
                    commands,
                );
            }
            ui.end_row();
        }
    });
    ui.weak(format!("{} regions in all", regions.len()));
    for note in &map.notes {
        ui.colored_label(theme::WARNING, note);
    }
    button(ui, "Hide the regions", || Command::Dismiss(Finding::Probe), commands);
}

fn discovered(ui: &mut Ui, view: &View, study: &Study, commands: &mut Vec<Command>) {
    heading(ui, "Routines found");
    for routine in &study.discovery.routines {
        ui.horizontal_wrapped(|ui| {
            code_link(
                ui,
                &routine.name,
                CodePlace {
                    address: routine.pc,
                    prg: routine.prg,
                },
                commands,
            );
            ui.weak(format!("{} calls, confidence {:.2}", routine.calls, routine.confidence));
        });
    }
    heading(ui, "Not understood");
    tool(ui, view, "Probe the object instead", Action::Probe, commands);
    for place in study.discovery.not_understood.iter().take(MOST_ROWS) {
        ui.horizontal_wrapped(|ui| {
            code_link(
                ui,
                &format!("${:04X}", place.pc),
                CodePlace {
                    address: place.pc,
                    prg: place.prg,
                },
                commands,
            );
            ui.weak(format!("{} calls: {}", place.calls, place.reason));
        });
    }
}
