//! The loaded scripts, their options, and the console.

use egui::{ComboBox, Frame, RichText, ScrollArea, Slider, Ui};
use hitscope_runtime::OptionValue;

use super::{field, heading};
use crate::actions::Action;
use crate::screen::severity_color;
use crate::{App, theme};

impl App {
    pub(super) fn scripts_tab(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| [Action::OpenScript, Action::FindHitboxes].map(|action| self.action_button(ui, action)));
        for (source, running) in self
            .player
            .scripts()
            .map(|(source, running)| (source.clone(), running))
            .collect::<Vec<_>>()
        {
            ui.horizontal(|ui| {
                ui.colored_label(
                    if running { theme::ACCENT } else { theme::ERROR },
                    if running { "running" } else { "stopped" },
                );
                ui.label(&source.name);
                if ui.small_button("Remove").clicked() {
                    self.player.unload_script(&source.name);
                } else if ui.small_button("Restart").clicked() {
                    self.player.load_script(source);
                }
            });
        }
        for (name, option) in &mut self.player.session.host_mut().options {
            match &mut option.value {
                OptionValue::Switch(on) => _ = ui.checkbox(on, name),
                OptionValue::Number(number) => {
                    _ = ui.add(
                        Slider::new(number, option.range.clone())
                            .step_by(if *option.range.end() > 2.0 { 1.0 } else { 0.0 })
                            .text(name),
                    )
                }
                OptionValue::Choice(chosen) => {
                    ComboBox::from_label(name).selected_text(&*chosen).show_ui(ui, |ui| {
                        option
                            .choices
                            .iter()
                            .for_each(|choice| _ = ui.selectable_value(chosen, choice.clone(), choice));
                    });
                }
            }
        }
        heading(ui, "Console");
        Frame::NONE
            .fill(ui.visuals().extreme_bg_color)
            .inner_margin(6.0)
            .show(ui, |ui| {
                ScrollArea::vertical()
                    .max_height((ui.available_height() - 44.0).max(80.0))
                    .auto_shrink(false)
                    .stick_to_bottom(true)
                    .show(ui, |ui| {
                        for message in self.player.log.iter().skip(self.player.log.len().saturating_sub(200)) {
                            ui.add(
                                egui::Label::new(
                                    RichText::new(&message.text)
                                        .monospace()
                                        .color(severity_color(message.severity)),
                                )
                                .selectable(true),
                            );
                        }
                    });
            });
        if field(
            ui,
            &mut self.panels.prompt,
            "Lua, such as ram[0x40] or cpu.a",
            f32::INFINITY,
        ) {
            self.player.evaluate(&std::mem::take(&mut self.panels.prompt));
        }
    }
}
