//! The loaded scripts, their options, and the console.

use egui::{ComboBox, Frame, Label, RichText, ScrollArea, Slider, Ui};
use hitscope_runtime::{OptionValue, ScriptSource};

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, button, field, heading, severity_color};

const SHOWN_LINES: usize = 200;

#[derive(Default)]
pub struct Scripts {
    prompt: String,
}

impl Panel for Scripts {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            action_button(ui, view, Action::OpenScript, commands);
            action_button(ui, view, Action::FindHitboxes, commands);
        });
        for (source, is_running) in view.player.scripts() {
            ui.horizontal_wrapped(|ui| script(ui, view, source, is_running, commands));
        }
        options(ui, view, commands);
        heading(ui, "Console");
        if field(ui, &mut self.prompt, "Lua, such as ram[0x40] or cpu.a", f32::INFINITY) {
            commands.push(Command::Evaluate(std::mem::take(&mut self.prompt)));
        }
        Frame::NONE
            .fill(ui.visuals().extreme_bg_color)
            .inner_margin(6.0)
            .show(ui, |ui| log(ui, view));
    }
}

fn script(ui: &mut Ui, view: &View, source: &ScriptSource, is_running: bool, commands: &mut Vec<Command>) {
    match is_running {
        true => ui.colored_label(theme::ACCENT, "running"),
        false => ui.colored_label(theme::ERROR, "stopped"),
    };
    ui.label(&source.name);
    button(ui, "Remove", || Command::UnloadScript(source.name.clone()), commands);
    button(ui, "Restart", || Command::LoadScript(source.clone()), commands);
    if view.player.wants_trust(source) {
        let warning = "A trusted script can run programs, and read and write any of your files.";
        if ui
            .button(RichText::new("Trust and restart").color(theme::WARNING))
            .on_hover_text(warning)
            .clicked()
        {
            commands.push(Command::LoadScript(ScriptSource {
                trusted: true,
                ..source.clone()
            }));
        }
    }
}

fn options(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    for (name, option) in &view.player.session.host().options {
        let mut value = option.value.clone();
        match &mut value {
            OptionValue::Switch(is_on) => drop(ui.checkbox(is_on, name)),
            OptionValue::Number(number) => {
                let step = if *option.range.end() > 2.0 { 1.0 } else { 0.0 };
                ui.add(Slider::new(number, option.range.clone()).step_by(step).text(name));
            }
            OptionValue::Choice(chosen) => {
                ComboBox::from_label(name).selected_text(&*chosen).show_ui(ui, |ui| {
                    for choice in &option.choices {
                        ui.selectable_value(chosen, choice.clone(), choice);
                    }
                });
            }
        }
        if value != option.value {
            commands.push(Command::SetOption(name.clone(), value));
        }
    }
}

fn log(ui: &mut Ui, view: &View) {
    let log = &view.player.log;
    let height = (ui.available_height() - 8.0).max(80.0);
    ScrollArea::vertical()
        .max_height(height)
        .auto_shrink(false)
        .stick_to_bottom(true)
        .show(ui, |ui| {
            for message in log.iter().skip(log.len().saturating_sub(SHOWN_LINES)) {
                let text = RichText::new(&message.text)
                    .monospace()
                    .color(severity_color(message.severity));
                ui.add(Label::new(text).selectable(true));
            }
        });
}
