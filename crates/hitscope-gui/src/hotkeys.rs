//! The keys of the actions, as the user has set them.

use egui::{Event, InputState, Key, KeyboardShortcut, Modifiers};
use hitscope_runtime::saves::SLOTS;
use hitscope_runtime::settings::Settings;

use crate::action::Action;
use crate::command::Command;

fn spell_modifiers(modifiers: Modifiers) -> String {
    let words = [
        (modifiers.command, "Ctrl+"),
        (modifiers.alt, "Alt+"),
        (modifiers.shift, "Shift+"),
    ];
    words
        .iter()
        .filter(|(is_held, _)| *is_held)
        .map(|(_, word)| *word)
        .collect()
}

/// As the settings file has it.
pub fn spell(shortcut: KeyboardShortcut) -> String {
    spell_modifiers(shortcut.modifiers) + shortcut.logical_key.name()
}

/// What is printed on a key.
fn legend(key: Key) -> &'static str {
    match key {
        Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight => key.name(),
        Key::Quote => "'",
        Key::ShiftLeft => "Left Shift",
        Key::ShiftRight => "Right Shift",
        Key::ControlLeft => "Left Ctrl",
        Key::ControlRight => "Right Ctrl",
        Key::AltLeft => "Left Alt",
        Key::AltRight => "Right Alt",
        _ => key.symbol_or_name(),
    }
}

pub fn title(shortcut: KeyboardShortcut) -> String {
    spell_modifiers(shortcut.modifiers) + legend(shortcut.logical_key)
}

/// Of a key's name in the settings.
pub fn key_title(name: Option<&String>) -> &'static str {
    name.and_then(|name| Key::from_name(name)).map_or("none", legend)
}

pub fn is_held_on_gamepad(settings: &Settings, action: Action, gamepads: &[Vec<String>]) -> bool {
    let button = settings.gamepad_hotkeys.get(&action.name());
    gamepads.iter().flatten().any(|held| Some(held) == button)
}

fn parse(text: &str) -> Option<KeyboardShortcut> {
    let mut words = text.rsplit('+').map(str::trim);
    let key = Key::from_name(words.next()?)?;
    let mut modifiers = Modifiers::NONE;
    for word in words {
        modifiers |= match word.to_lowercase().as_str() {
            "ctrl" | "cmd" => Modifiers::COMMAND,
            "alt" => Modifiers::ALT,
            "shift" => Modifiers::SHIFT,
            _ => return None,
        };
    }
    Some(KeyboardShortcut::new(modifiers, key))
}

pub fn shortcut(settings: &Settings, action: Action) -> Option<KeyboardShortcut> {
    let own = settings.hotkeys.get(&action.name());
    parse(own.map_or(action.usual_key(), String::as_str))
}

/// The pad's button that has this key. The button wins over a hotkey.
fn pad_button(settings: &Settings, shortcut: KeyboardShortcut) -> Option<String> {
    if shortcut.modifiers.any() {
        return None;
    }
    for (player, bindings) in (1..).zip(&settings.players) {
        for (button, key) in &bindings.keys {
            if Key::from_name(key) == Some(shortcut.logical_key) {
                return Some(format!("player {player}'s {}", button.to_uppercase()));
            }
        }
    }
    None
}

fn slot_of(key: Key) -> Option<u8> {
    key.name().parse().ok().filter(|slot| SLOTS.contains(slot))
}

/// What else the action's key does, if anything.
pub fn clash(settings: &Settings, action: Action) -> Option<String> {
    let own = shortcut(settings, action)?;
    let is_rival = |other: &Action| {
        *other != action && other.needs_debugger() == action.needs_debugger() && shortcut(settings, *other) == Some(own)
    };
    let rival = Action::all().find(is_rival).map(|other| other.label().to_owned());
    let slot = slot_of(own.logical_key)
        .filter(|_| own.modifiers.is_none())
        .map(|slot| format!("slot {slot}"));
    pad_button(settings, own).or(rival).or(slot)
}

fn usable_shortcut(settings: &Settings, action: Action) -> Option<KeyboardShortcut> {
    shortcut(settings, action).filter(|&shortcut| pad_button(settings, shortcut).is_none())
}

pub fn is_held(settings: &Settings, action: Action, input: &InputState) -> bool {
    let is_down = |shortcut: KeyboardShortcut| {
        input.key_down(shortcut.logical_key) && input.modifiers.contains(shortcut.modifiers)
    };
    usable_shortcut(settings, action).is_some_and(is_down)
}

/// Some keyboards need Shift for a sign, so an action without it also answers, if no other does.
fn action_of(settings: &Settings, key: Key, held: Modifiers, shows_debugger: bool) -> Option<Action> {
    let mut matching = Vec::new();
    for action in Action::all().filter(|action| shows_debugger || !action.needs_debugger()) {
        let Some(shortcut) = usable_shortcut(settings, action) else {
            continue;
        };
        if shortcut.logical_key == key && held.matches_logically(shortcut.modifiers) {
            matching.push((action, held.matches_exact(shortcut.modifiers)));
        }
    }
    let best = matching
        .into_iter()
        .max_by_key(|&(action, is_exact)| (is_exact, action.needs_debugger()));
    best.map(|(action, _)| action)
}

/// Takes the presses of hotkeys out of the input, in the order in which they came.
pub fn take_presses(settings: &Settings, input: &mut InputState, shows_debugger: bool) -> Vec<Command> {
    let mut commands = Vec::new();
    input.events.retain(|event| {
        let &Event::Key {
            key,
            pressed: true,
            modifiers,
            ..
        } = event
        else {
            return true;
        };
        let is_free = pad_button(settings, KeyboardShortcut::new(Modifiers::NONE, key)).is_none();
        let slot = slot_of(key).filter(|_| is_free).map(Command::ChooseSlot);
        let command = action_of(settings, key, modifiers, shows_debugger)
            .map(Command::Do)
            .or(slot);
        let is_hotkey = command.is_some();
        commands.extend(command);
        !is_hotkey
    });
    commands
}
