//! The menu bar, with the frame, lag and input display at its right.

use egui::{Align, Button, Layout, Panel, ProgressBar, RichText, Ui};

use crate::actions::Action::{self, *};
use crate::app::{FAST_KEY, REWIND_KEY};
use crate::panels::Tab;
use crate::{App, theme};

impl App {
    pub(crate) fn action_button(&mut self, ui: &mut Ui, action: Action) {
        let microscope = &self.player.microscope;
        let is_on = match action {
            Overlay => microscope.overlay,
            Links => microscope.style.links,
            SlowMotion => self.slow,
            Action::Panels => self.panels.open,
            Timeline => self.panels.timeline,
            _ => false,
        };
        let (label, key) = action.label_and_key();
        if ui
            .add(
                Button::new(label)
                    .selected(is_on)
                    .shortcut_text(key.map_or(String::new(), |key| ui.ctx().format_shortcut(&key))),
            )
            .clicked()
        {
            self.perform(action);
        }
    }

    fn items(&mut self, ui: &mut Ui, groups: &[&[Action]]) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            group.iter().for_each(|&action| self.action_button(ui, action));
        }
    }

    pub(crate) fn menu_bar(&mut self, ui: &mut Ui) {
        if self.fullscreen && !self.player.paused && !self.panels.open {
            return;
        }
        Panel::top("menu").show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                ui.menu_button("File", |ui| {
                    self.items(ui, &[&[OpenRom]]);
                    ui.menu_button("Recent", |ui| self.recent_files(ui));
                    self.items(
                        ui,
                        &[
                            &[OpenLab, OpenScript, OpenMovie],
                            &[Screenshot, ExportGif, ExportMovie],
                            &[Quit],
                        ],
                    );
                });
                ui.menu_button("Game", |ui| {
                    self.items(
                        ui,
                        &[
                            &[Pause, StepForward, StepBack, LastHit, SlowMotion],
                            &[SaveSlot, LoadSlot, Undo],
                            &[Reset, Power, TakeOver],
                        ],
                    );
                    ui.separator();
                    ui.weak(format!(
                        "Hold {} to rewind, {} to hurry. 1-9 choose a slot.",
                        REWIND_KEY.name(),
                        FAST_KEY.name()
                    ));
                });
                ui.menu_button("View", |ui| {
                    self.items(
                        ui,
                        &[
                            &[Overlay, Links],
                            &[ZoomIn, ZoomOut],
                            &[Action::Panels, Timeline, Fullscreen],
                        ],
                    )
                });
                ui.menu_button("Tools", |ui| {
                    self.items(ui, &[&[FindHitboxes, Analyse]]);
                    ui.separator();
                    for tab in Tab::ALL {
                        if ui.button(format!("{tab:?}…")).clicked() {
                            self.panels.show(tab);
                        }
                    }
                });
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.status(ui));
            });
        });
    }

    fn recent_files(&mut self, ui: &mut Ui) {
        if self.settings.recent.is_empty() {
            ui.weak("None yet");
        }
        for path in self.settings.recent.clone() {
            if ui
                .button(path.file_name().unwrap_or_default().to_string_lossy())
                .clicked()
            {
                let opened = self.open(&path);
                self.player.report(opened, "");
            }
        }
    }

    fn status(&mut self, ui: &mut Ui) {
        let host = self.player.session.host();
        let held = host.console.input().pads[0].bits();
        let pad: String = "RLDUTSBA"
            .chars()
            .enumerate()
            .map(|(at, letter)| if held << at & 0x80 != 0 { letter } else { '·' })
            .collect();
        ui.label(RichText::new(pad).monospace().color(theme::ACCENT));
        let lag = RichText::new(format!("lag {}", host.console.lag_frames())).monospace();
        ui.label(if host.console.lagged() {
            lag.color(theme::ERROR)
        } else {
            lag
        });
        let length = host
            .movie
            .as_ref()
            .map_or(String::new(), |(_, length)| format!("/{length}"));
        ui.monospace(format!("frame {}{length}", self.player.shown_frame()));
        drop(host);
        if self.player.paused {
            ui.colored_label(theme::WARNING, "paused");
        }
        for job in &self.jobs {
            if ui.button("Cancel").clicked() {
                job.progress.cancel();
            }
            ui.add(
                ProgressBar::new(job.progress.fraction())
                    .desired_width(160.0)
                    .text(job.title),
            );
        }
        if self.jobs.is_empty()
            && !self.player.session.has_scripts()
            && ui
                .button(RichText::new("No script: find hitboxes").color(theme::ACCENT))
                .clicked()
        {
            self.perform(FindHitboxes);
        }
    }
}
