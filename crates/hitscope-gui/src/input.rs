//! Keys and gamepads as controller buttons.

use egui::{InputState, Key};
use gilrs::{Axis, Button, Gilrs};
use hitscope_core::Buttons;
use hitscope_runtime::settings::{BUTTON_NAMES, Bindings};

#[rustfmt::skip]
const GAMEPAD_BUTTONS: [Button; 14] = [
    Button::South, Button::East, Button::North, Button::West, Button::Select, Button::Start, Button::DPadUp, Button::DPadDown,
    Button::DPadLeft, Button::DPadRight, Button::LeftTrigger, Button::RightTrigger, Button::LeftTrigger2, Button::RightTrigger2,
];

/// The names of the buttons held on each connected gamepad. The left stick counts as the pad.
pub fn poll_gamepads(gilrs: &mut Gilrs) -> Vec<Vec<String>> {
    while gilrs.next_event().is_some() {} // Reading events is what notices a gamepad being plugged in.
    let held = |gamepad: gilrs::Gamepad| {
        let x = gamepad.value(Axis::LeftStickX);
        let y = gamepad.value(Axis::LeftStickY);
        let stick = [
            (y, Button::DPadUp),
            (-y, Button::DPadDown),
            (-x, Button::DPadLeft),
            (x, Button::DPadRight),
        ];
        let tilted = |button: Button| stick.iter().any(|&(tilt, direction)| direction == button && tilt > 0.5);
        GAMEPAD_BUTTONS
            .into_iter()
            .filter(|&button| gamepad.is_pressed(button) || tilted(button))
            .map(|button| format!("{button:?}"))
            .collect()
    };
    gilrs.gamepads().map(|(_, gamepad)| held(gamepad)).collect()
}

/// The buttons whose bindings have this prefix. A key that went down and up again between two looks still counts.
pub fn buttons(bindings: &Bindings, prefix: &str, keyboard: Option<&InputState>, gamepad: &[String]) -> Buttons {
    let mut buttons = Buttons::empty();
    for (bit, button) in BUTTON_NAMES.iter().enumerate() {
        let name = format!("{prefix}{button}");
        let key = bindings.keys.get(&name).and_then(|key| Key::from_name(key));
        let on_keyboard = key
            .zip(keyboard)
            .is_some_and(|(key, input)| input.key_down(key) || input.key_pressed(key));
        let on_gamepad = bindings
            .gamepad
            .get(&name)
            .is_some_and(|button| gamepad.contains(button));
        buttons.set(Buttons::from_bits_retain(1 << bit), on_keyboard || on_gamepad);
    }
    // A real pad cannot press opposite directions, and games misbehave when they get both.
    for opposites in [Buttons::UP | Buttons::DOWN, Buttons::LEFT | Buttons::RIGHT] {
        if buttons.contains(opposites) {
            buttons -= opposites;
        }
    }
    buttons
}
