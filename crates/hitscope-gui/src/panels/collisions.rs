//! The tabs about tests: the chosen object, this frame's tests, filters and findings.

use std::collections::BTreeSet;

use egui::{ComboBox, DragValue, Grid, RichText, ScrollArea, Slider, Ui};
use hitscope_collide::{Name, Test};

use super::heading;
use crate::actions::Action;
use crate::{App, theme};

fn verdict(ui: &mut Ui, test: &Test) {
    match test.hit {
        true => ui.colored_label(theme::HIT, "hit"),
        false if test.gap() < 0 => ui.label("no hit"),
        false => ui.label(format!("gap {} px", test.gap())),
    };
}

fn toggle_hidden(ui: &mut Ui, hidden: &mut BTreeSet<Name>, name: &Name, label: RichText) {
    if ui.checkbox(&mut !hidden.contains(name), label).clicked() && !hidden.remove(name) {
        hidden.insert(name.clone());
    }
}

impl App {
    pub(super) fn inspect_tab(&mut self, ui: &mut Ui) {
        let inspection = self.player.microscope.inspect(&self.player.session.host());
        if let Some(inspection) = inspection {
            let (object, host) = (&inspection.shape.object, self.player.session.host());
            let end = self.player.session.frame();
            let tested = self.player.timeline.frames_tested(object, end.saturating_sub(60)..end);
            ui.heading(RichText::new(object.to_string()).color(theme::color(
                self.player.microscope.style.color(&host.kinds, &object.kind),
            )));
            ui.label(inspection.shape.geometry.to_string());
            ui.label(format!("Tested on {tested} of the last 60 frames"));
            ui.weak(if host.movable.contains(&object.kind) {
                "Drag it, and watch the game's verdict."
            } else {
                "The script does not say how to move it."
            });
            drop(host);
            heading(
                ui,
                if inspection.tests.is_empty() {
                    "Not tested in this picture"
                } else {
                    "Tested against"
                },
            );
            Grid::new("against").show(ui, |ui| {
                for (test, _) in inspection.tests.iter().take(14) {
                    let other = if test.a.object == *object { &test.b } else { &test.a };
                    if ui
                        .link(other.object.to_string())
                        .on_hover_text(other.geometry.to_string())
                        .clicked()
                    {
                        self.player.microscope.chosen = Some(other.object.clone());
                    }
                    verdict(ui, test);
                    self.routine_link(ui, test);
                    ui.end_row();
                }
            });
        } else {
            ui.label("Click a shape in the picture to measure it.");
        }
        heading(ui, "Look");
        let (kinds, microscope): (Vec<Name>, _) = (
            self.player.session.host().kinds.0.keys().cloned().collect(),
            &mut self.player.microscope,
        );
        ui.add(Slider::new(&mut microscope.target_zoom, 1.0..=8.0).text("Zoom"));
        ui.checkbox(&mut microscope.trails, "Trails of earlier positions");
        ui.checkbox(&mut microscope.linger, "Let untested shapes linger");
        heading(ui, "Pause");
        let rule = &mut microscope.pause_rule;
        ui.checkbox(&mut rule.on_hit, "On the next hit");
        ui.horizontal(|ui| {
            if ui.checkbox(&mut rule.near_miss.is_some(), "On a near miss").clicked() {
                rule.near_miss = rule.near_miss.xor(Some(2));
            }
            rule.near_miss
                .iter_mut()
                .for_each(|pixels| _ = ui.add(DragValue::new(pixels).range(0..=32).suffix(" px")));
        });
        ui.horizontal(|ui| {
            for (chosen, word) in rule.kinds.iter_mut().zip(["Between", "and"]) {
                ui.label(word);
                ComboBox::from_id_salt(word)
                    .selected_text(chosen.as_deref().unwrap_or("anything"))
                    .show_ui(ui, |ui| {
                        ui.selectable_value(chosen, None, "anything");
                        kinds
                            .iter()
                            .for_each(|kind| _ = ui.selectable_value(chosen, Some(kind.clone()), &**kind));
                    });
            }
        });
    }

    fn routine_link(&mut self, ui: &mut Ui, test: &Test) {
        if ui
            .link(&*test.routine)
            .on_hover_text(format!("The code at ${:04X}", test.pc))
            .clicked()
        {
            self.show_code(test.pc, test.prg);
        }
    }

    pub(super) fn tests_tab(&mut self, ui: &mut Ui) {
        let tests = self.player.session.host().recorder.scene.tests.clone();
        ui.label(tests.first().map_or_else(
            || "This picture has no tests.".into(),
            |first| format!("{} tests in this picture, run in frame {}", tests.len(), first.frame),
        ));
        ScrollArea::vertical()
            .auto_shrink(false)
            .show_rows(ui, 18.0, tests.len(), |ui, rows| {
                Grid::new("tests")
                    .start_row(rows.start)
                    .min_col_width(24.0)
                    .show(ui, |ui| {
                        for (index, test) in rows.clone().zip(&tests[rows]) {
                            ui.weak((index + 1).to_string());
                            self.routine_link(ui, test);
                            for shape in test.shapes() {
                                let chosen = &mut self.player.microscope.chosen;
                                ui.selectable_value(chosen, Some(shape.object.clone()), shape.object.to_string())
                                    .on_hover_text(shape.geometry.to_string());
                            }
                            verdict(ui, test);
                            ui.end_row();
                        }
                    });
            });
    }

    pub(super) fn filters_tab(&mut self, ui: &mut Ui) {
        let end = self.player.session.frame();
        let routines = self.player.timeline.rows(end.saturating_sub(300)..end, false);
        let (host, microscope) = (self.player.session.host(), &mut self.player.microscope);
        let style = &mut microscope.style;
        ui.checkbox(&mut microscope.overlay, "Overlay");
        ui.checkbox(&mut style.links, "A link for each test");
        ui.checkbox(&mut self.settings.colour_blind, "Colour-blind palette");
        heading(ui, "Kinds");
        ui.horizontal_wrapped(|ui| {
            for kind in host.kinds.0.keys() {
                let label = RichText::new(&**kind).color(theme::color(style.color(&host.kinds, kind)));
                toggle_hidden(ui, &mut style.hidden_kinds, kind, label);
            }
        });
        ui.colored_label(theme::HIT, "A yellow halo and link mark a hit.");
        heading(ui, "Categories");
        let used = host.kinds.0.values().fold(0, |bits, kind| bits | kind.filter.category);
        ui.horizontal_wrapped(|ui| {
            for bit in (0..16).map(|index| 1 << index).filter(|bit| used & bit != 0) {
                if ui
                    .checkbox(&mut (style.categories & bit != 0), format!("0x{bit:04X}"))
                    .clicked()
                {
                    style.categories ^= bit;
                }
            }
        });
        heading(ui, "Routines");
        let names: BTreeSet<Name> = routines
            .iter()
            .map(|row| row.label.as_str().into())
            .chain(style.hidden_routines.iter().cloned())
            .collect();
        names
            .iter()
            .for_each(|name| toggle_hidden(ui, &mut style.hidden_routines, name, RichText::new(&**name)));
    }

    pub(super) fn findings_tab(&mut self, ui: &mut Ui) {
        self.action_button(ui, Action::Analyse);
        let Some(report) = &self.panels.report else {
            ui.label("Play for a while, then analyse: test rates, active frames, tunnelling, odd boxes and cost.");
            return;
        };
        ui.label(format!(
            "{} findings in {} frames and {} tests",
            report.findings.len(),
            report.frames,
            report.tests
        ));
        let mut wanted = None;
        for finding in &report.findings {
            heading(ui, &finding.routine);
            ui.label(&finding.text);
            ui.horizontal_wrapped(|ui| {
                for &frame in finding.frames.iter().take(4) {
                    wanted = ui.link(format!("frame {frame}")).clicked().then_some(frame).or(wanted);
                }
            });
        }
        wanted.into_iter().for_each(|frame| self.show_tests_of(frame));
    }
}
