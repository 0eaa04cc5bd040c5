//! Picture, sound, speed, controllers and keys.

use egui::{Event, Grid, Key, KeyboardShortcut, Slider, Ui};
use hitscope_core::{Ports, Region};
use hitscope_runtime::settings::{BUTTON_NAMES, Settings};

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::view::View;
use crate::widgets::{action_button, field, heading};
use crate::{hotkeys, theme};

/// What waits for a key or a gamepad button.
#[derive(Clone, Copy, PartialEq)]
enum Rebinding {
    Button { player: usize, button: &'static str },
    Hotkey(Action),
}

#[derive(Default)]
pub struct SettingsPanel {
    rebinding: Option<Rebinding>,
    /// Whether the panel was on screen in the last turn.
    was_shown: bool,
    cheats: String,
}

impl Panel for SettingsPanel {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        self.was_shown = true;
        let mut settings = view.settings.clone();
        self.take_binding(ui, view, &mut settings);
        heading(ui, "Controllers");
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut settings.ports, Ports::Controllers, "Two pads");
            ui.selectable_value(&mut settings.ports, Ports::FourScore, "Four Score");
            ui.selectable_value(&mut settings.ports, Ports::Zapper, "Zapper (mouse)");
            ui.selectable_value(&mut settings.ports, Ports::Microphone, "Microphone (Start on pad 2)");
        });
        let gamepads = view.desk.gamepads.len();
        ui.weak(format!(
            "{gamepads} gamepads. Click a binding, then press a key or a gamepad button."
        ));
        self.buttons(ui, &settings);
        picture(ui, &mut settings);
        action_button(ui, view, Action::OpenPalette, commands);
        playing(ui, &mut settings);
        heading(ui, "Cheats");
        ui.weak("Game Genie codes, or address:value in hexadecimal, as in 075A:09. A .cht file can be opened too.");
        if field(ui, &mut self.cheats, "codes, then Enter", f32::INFINITY) {
            commands.push(Command::Cheats(self.cheats.clone()));
        }
        self.hotkeys(ui, &settings);
        if settings != *view.settings {
            commands.push(Command::Settings(Box::new(settings)));
        }
    }
}

fn picture(ui: &mut Ui, settings: &mut Settings) {
    heading(ui, "Picture");
    ui.checkbox(&mut settings.integer_scale, "Scale by whole numbers");
    ui.checkbox(&mut settings.television_aspect, "8:7 pixels, as on a television");
    ui.checkbox(&mut settings.scanlines, "The scanlines of a picture tube");
    ui.checkbox(&mut settings.crop_overscan, "Hide the overscan");
    ui.checkbox(&mut settings.all_sprites, "More than eight sprites on a line")
        .on_hover_text("Only the picture changes. The game runs as on the console.");
    ui.checkbox(&mut settings.colour_blind, "Colour-blind palette for shapes");
    if settings.palette.is_some() && ui.button("Built-in palette").clicked() {
        settings.palette = None;
    }
}

fn playing(ui: &mut Ui, settings: &mut Settings) {
    heading(ui, "Playing");
    ui.checkbox(
        &mut settings.pause_when_unfocused,
        "Pause when the window is not in front",
    );
    ui.add(Slider::new(&mut settings.volume, 0.0..=1.0).text("Volume"));
    ui.add(
        Slider::new(&mut settings.speed, 0.25..=4.0)
            .step_by(0.25)
            .text("Speed (sound plays at 1)"),
    );
    ui.add(Slider::new(&mut settings.run_ahead, 0..=4).text("Frames to run ahead"))
        .on_hover_text("It hides a game's own input lag, while no shapes are drawn.");
    ui.add(Slider::new(&mut settings.gif_seconds, 1..=60).text("Seconds in a GIF"));
    ui.horizontal_wrapped(|ui| {
        ui.label("Region of the next game:");
        ui.selectable_value(&mut settings.region, None, "its own");
        ui.selectable_value(&mut settings.region, Some(Region::Ntsc), "NTSC");
        ui.selectable_value(&mut settings.region, Some(Region::Pal), "PAL");
        ui.selectable_value(&mut settings.region, Some(Region::Dendy), "Dendy");
    });
}

fn pressed_key(event: &Event) -> Option<KeyboardShortcut> {
    let &Event::Key {
        key,
        pressed: true,
        modifiers,
        ..
    } = event
    else {
        return None;
    };
    Some(KeyboardShortcut::new(modifiers, key))
}

fn is_modifier(key: Key) -> bool {
    let names = ["Shift", "Control", "Alt", "Super"];
    names.iter().any(|name| key.name().starts_with(name))
}

impl SettingsPanel {
    /// Whether the next key is to become a binding. A panel that has left the screen waits no longer.
    pub fn take_rebinding(&mut self) -> bool {
        if !std::mem::take(&mut self.was_shown) {
            self.rebinding = None;
        }
        self.rebinding.is_some()
    }

    fn take_binding(&mut self, ui: &Ui, view: &View, settings: &mut Settings) {
        let Some(rebinding) = self.rebinding else {
            return;
        };
        ui.ctx().request_repaint(); // Gamepads do not wake the window.
        // A modifier can be a button of the pad, but only a part of a hotkey.
        let fits =
            |key: &KeyboardShortcut| matches!(rebinding, Rebinding::Button { .. }) || !is_modifier(key.logical_key);
        let key = ui.input(|input| input.events.iter().filter_map(pressed_key).find(fits));
        let gamepad_button = view.desk.gamepads.iter().flatten().next();
        match (rebinding, key, gamepad_button) {
            (_, Some(key), _) if key.logical_key == Key::Escape => None,
            (Rebinding::Hotkey(action), Some(key), _) if key.logical_key == Key::Delete => {
                settings.gamepad_hotkeys.remove(&action.name());
                settings.hotkeys.insert(action.name(), String::new())
            }
            (Rebinding::Hotkey(action), None, Some(name)) => {
                settings.gamepad_hotkeys.retain(|_, button| button != name);
                settings.gamepad_hotkeys.insert(action.name(), name.clone())
            }
            (Rebinding::Hotkey(action), Some(key), _) => settings.hotkeys.insert(action.name(), hotkeys::spell(key)),
            (Rebinding::Button { player, button }, Some(key), _) => settings.players[player]
                .keys
                .insert(button.to_owned(), key.logical_key.name().to_owned()),
            (Rebinding::Button { player, button }, None, Some(name)) => {
                settings.players[player].gamepad.insert(button.to_owned(), name.clone())
            }
            _ => return,
        };
        self.rebinding = None;
    }

    fn buttons(&mut self, ui: &mut Ui, settings: &Settings) {
        Grid::new("bindings").min_col_width(80.0).show(ui, |ui| {
            for title in ["", "Player 1", "Player 2"] {
                ui.strong(title);
            }
            ui.end_row();
            for button in BUTTON_NAMES.into_iter().chain(["turbo_a", "turbo_b"]) {
                ui.label(button.to_uppercase().replace('_', " "));
                for (player, bindings) in settings.players.iter().enumerate() {
                    let key = hotkeys::key_title(bindings.keys.get(button));
                    let gamepad = bindings.gamepad.get(button).map_or("none", String::as_str);
                    let this = Some(Rebinding::Button { player, button });
                    ui.selectable_value(&mut self.rebinding, this, format!("{key} / {gamepad}"));
                }
                ui.end_row();
            }
        });
        for action in Action::all() {
            if let Some(other) = hotkeys::clash(settings, action) {
                ui.colored_label(
                    theme::WARNING,
                    format!("The key of \"{}\" is also {other}.", action.label()),
                );
            }
        }
    }

    fn hotkeys(&mut self, ui: &mut Ui, settings: &Settings) {
        heading(ui, "Hotkeys");
        ui.weak("Click one, then press its new key or gamepad button, or Delete for none.");
        Grid::new("hotkeys").show(ui, |ui| {
            for action in Action::all() {
                ui.label(action.label());
                let mut key = hotkeys::shortcut(settings, action).map_or("no key".into(), hotkeys::title);
                if let Some(button) = settings.gamepad_hotkeys.get(&action.name()) {
                    key += &format!(" / {button}");
                }
                ui.selectable_value(&mut self.rebinding, Some(Rebinding::Hotkey(action)), key);
                if let Some(other) = hotkeys::clash(settings, action) {
                    ui.colored_label(theme::WARNING, format!("also {other}"));
                }
                ui.end_row();
            }
        });
    }
}
