//! The take's close calls, and the report of the play so far.

use egui::Ui;

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, heading, if_outdated};

const MOST_CALLS: usize = 100;

#[derive(Default)]
pub struct Findings;

impl Panel for Findings {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        close_calls(ui, view, commands);
        ui.separator();
        action_button(ui, view, Action::Analyse, commands);
        let Some(report) = &view.studies.report else {
            ui.label("Play for a while, then analyse: test rates, active frames, tunnelling, odd boxes and cost.");
            return;
        };
        ui.label(format!(
            "{} findings in {} frames and {} tests",
            report.findings.len(),
            report.frames,
            report.tests
        ));
        for finding in &report.findings {
            heading(ui, &finding.routine);
            ui.label(&finding.text);
            ui.horizontal_wrapped(|ui| {
                for &frame in finding.frames.iter().take(4) {
                    if ui.link(format!("frame {frame}")).clicked() {
                        commands.push(Command::ShowTestsOf(frame));
                    }
                }
            });
        }
    }
}

fn close_calls(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    action_button(ui, view, Action::CloseCalls, commands);
    let Some(calls) = &view.studies.close_calls else {
        ui.label("It ranks the harms and near misses of the whole take, also of the part not yet played.");
        return;
    };
    if_outdated(ui, view, calls);
    if calls.answer.is_empty() {
        ui.label("No harm and no near miss was found.");
    }
    for call in calls.answer.iter().take(MOST_CALLS) {
        ui.horizontal_wrapped(|ui| {
            if ui.link(format!("frame {}", call.frame)).clicked() {
                commands.push(Command::ShowTestsOf(call.frame));
            }
            ui.colored_label(if call.is_harm { theme::ERROR } else { theme::HIT }, call.text());
        });
    }
}
