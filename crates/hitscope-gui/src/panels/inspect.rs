//! The chosen object and its tests, and when to pause.

use egui::{ComboBox, DragValue, Grid, RichText, Slider, Ui};
use hitscope_collide::Test;
use hitscope_runtime::microscope::Inspection;
use hitscope_runtime::player::Explanation;

use super::Panel;
use crate::action::Action;
use crate::command::{Command, Lens};
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, heading, routine_link, switch, verdict};

const MOST_TESTS: usize = 14;

#[derive(Default)]
pub struct Inspect;

impl Panel for Inspect {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let microscope = &view.player.microscope;
        match microscope.inspect(&view.player.session.host()) {
            Some(inspection) => {
                object(ui, view, &inspection);
                action_button(ui, view, Action::Probe, commands);
                tests(ui, view, &inspection, commands);
            }
            None => drop(ui.label("Click a shape in the picture to measure it.")),
        }
        heading(ui, "Look");
        let mut zoom = microscope.target_zoom;
        if ui.add(Slider::new(&mut zoom, 1.0..=8.0).text("Zoom")).changed() {
            commands.push(Command::Look(Lens::ZoomTo(zoom)));
        }
        let trails = switch(ui, microscope.trails, "Trails of earlier positions").map(Lens::Trails);
        let linger = switch(ui, microscope.linger, "Let untested shapes linger").map(Lens::Linger);
        commands.extend(trails.or(linger).map(Command::Look));
        pause_rule(ui, view, commands);
    }
}

fn object(ui: &mut Ui, view: &View, inspection: &Inspection) {
    let player = view.player;
    let host = player.session.host();
    let object = &inspection.shape.object;
    let color = theme::color(player.microscope.style.color(&host.kinds, &object.kind));
    ui.heading(RichText::new(object.to_string()).color(color));
    ui.label(inspection.shape.geometry.to_string());
    let end = player.session.frame();
    let tested = player.timeline.frames_tested(object, end.saturating_sub(60)..end);
    ui.label(format!("Tested on {tested} of the last 60 frames"));
    ui.weak(match host.movable.contains(&object.kind) {
        true => "Drag it, and watch the game's verdict.",
        false => "The script does not say how to move it.",
    });
}

fn distances(test: &Test) -> String {
    let [x, y] = Explanation::overlap_of(test);
    let spell = |axis: &str, overlap: i32| match overlap > 0 {
        true => format!("{axis} overlap {overlap}"),
        false => format!("{axis} gap {}", -overlap),
    };
    format!("{}, {}", spell("x", x), spell("y", y))
}

fn tests(ui: &mut Ui, view: &View, inspection: &Inspection, commands: &mut Vec<Command>) {
    heading(
        ui,
        if inspection.tests.is_empty() {
            "Not tested in this picture"
        } else {
            "Tested against"
        },
    );
    let host = view.player.session.host();
    Grid::new("against").show(ui, |ui| {
        for (test, _) in inspection.tests.iter().take(MOST_TESTS) {
            let other = if test.a.object == inspection.shape.object {
                &test.b
            } else {
                &test.a
            };
            if ui
                .link(other.object.to_string())
                .on_hover_text(other.geometry.to_string())
                .clicked()
            {
                commands.push(Command::Look(Lens::Choose(other.object.clone())));
            }
            verdict(ui, test, host.effects.of(test));
            ui.weak(distances(test));
            routine_link(ui, test, commands);
            ui.end_row();
        }
    });
}

fn pause_rule(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    heading(ui, "Pause");
    let mut rule = view.player.microscope.pause_rule.clone();
    ui.checkbox(&mut rule.on_hit, "On the next hit");
    ui.horizontal(|ui| {
        if let Some(is_on) = switch(ui, rule.near_miss.is_some(), "On a near miss") {
            rule.near_miss = is_on.then_some(2);
        }
        if let Some(pixels) = &mut rule.near_miss {
            ui.add(DragValue::new(pixels).range(0..=32).suffix(" px"));
        }
    });
    let host = view.player.session.host();
    ui.horizontal(|ui| {
        for (chosen, word) in rule.kinds.iter_mut().zip(["Between", "and"]) {
            ui.label(word);
            ComboBox::from_id_salt(word)
                .selected_text(chosen.as_deref().unwrap_or("anything"))
                .show_ui(ui, |ui| {
                    ui.selectable_value(chosen, None, "anything");
                    for kind in host.kinds.0.keys() {
                        ui.selectable_value(chosen, Some(kind.clone()), &**kind);
                    }
                });
        }
    });
    if rule != view.player.microscope.pause_rule {
        commands.push(Command::Look(Lens::PauseRule(rule)));
    }
}
