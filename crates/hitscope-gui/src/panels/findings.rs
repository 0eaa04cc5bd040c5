//! The report of the play so far.

use egui::Ui;

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::view::View;
use crate::widgets::{action_button, heading};

#[derive(Default)]
pub struct Findings;

impl Panel for Findings {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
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
