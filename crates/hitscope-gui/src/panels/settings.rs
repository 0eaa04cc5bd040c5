//! Picture, sound, controllers and their bindings.

use egui::{Event, Grid, Key, Slider, Ui};
use hitscope_core::Ports;
use hitscope_runtime::settings::BUTTON_NAMES;

use super::{field, heading};
use crate::App;
use crate::actions::Action;

/// The player and the button that wait for a key or a gamepad button.
pub type Rebinding = (usize, &'static str);

impl App {
    pub(super) fn settings_tab(&mut self, ui: &mut Ui) {
        let settings = &mut self.settings;
        ui.checkbox(&mut settings.integer_scale, "Scale by whole numbers");
        ui.checkbox(&mut settings.television_aspect, "8:7 pixels, as on a television");
        ui.checkbox(&mut settings.crop_overscan, "Hide the overscan");
        ui.checkbox(
            &mut settings.pause_when_unfocused,
            "Pause when the window is not in front",
        );
        ui.add(Slider::new(&mut settings.volume, 0.0..=1.0).text("Volume"));
        ui.add(Slider::new(&mut settings.gif_seconds, 1..=60).text("Seconds in a GIF"));
        ui.horizontal(|ui| {
            self.action_button(ui, Action::OpenPalette);
            if self.settings.palette.is_some() && ui.button("Built-in palette").clicked() {
                let used = self.use_palette(None);
                self.player.report(used, "");
            }
        });
        heading(ui, "Controllers");
        ui.horizontal(|ui| {
            for (ports, label) in [
                (Ports::Controllers, "Two pads"),
                (Ports::FourScore, "Four Score"),
                (Ports::Zapper, "Zapper (mouse)"),
            ] {
                if ui.selectable_value(&mut self.settings.ports, ports, label).clicked() {
                    self.player.session.host_mut().console.set_ports(ports);
                    self.player.session.note_edit();
                }
            }
        });
        self.bindings(ui);
        heading(ui, "Game Genie");
        if field(ui, &mut self.panels.cheats, "codes, then Enter", f32::INFINITY) {
            let set = self.player.set_cheats(&self.panels.cheats);
            self.player.report(set, "Codes applied");
        }
    }

    fn bindings(&mut self, ui: &mut Ui) {
        ui.weak(format!(
            "{} gamepads. Click a binding, then press a key or a gamepad button.",
            self.gamepads.len()
        ));
        if let Some((player, button)) = self.panels.rebinding {
            ui.ctx().request_repaint(); // Gamepads do not wake the window.
            let key = ui.input(|input| {
                input.events.iter().find_map(|event| {
                    if let Event::Key { key, pressed: true, .. } = event {
                        Some(*key)
                    } else {
                        None
                    }
                })
            });
            let (bindings, pressed) = (
                &mut self.settings.players[player],
                self.gamepads.iter().flatten().next(),
            );
            bindings.keys.extend(
                key.filter(|&key| key != Key::Escape)
                    .map(|key| (button.to_owned(), key.name().to_owned())),
            );
            bindings
                .gamepad
                .extend(pressed.map(|pressed| (button.to_owned(), pressed.clone())));
            self.panels.rebinding.take_if(|_| key.is_some() || pressed.is_some());
        }
        Grid::new("bindings").min_col_width(90.0).show(ui, |ui| {
            ["", "Player 1", "Player 2"]
                .into_iter()
                .for_each(|title| _ = ui.strong(title));
            ui.end_row();
            for button in BUTTON_NAMES {
                ui.label(button.to_uppercase());
                for (player, bindings) in self.settings.players.iter().enumerate() {
                    let names =
                        [&bindings.keys, &bindings.gamepad].map(|map| map.get(button).map_or("none", String::as_str));
                    ui.selectable_value(&mut self.panels.rebinding, Some((player, button)), names.join(" / "));
                }
                ui.end_row();
            }
        });
    }
}
