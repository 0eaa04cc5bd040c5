//! Small pieces that several panels use.

use egui::{
    Button, Color32, ColorImage, Key, Modifiers, RichText, TextEdit, TextStyle, TextureHandle, TextureOptions, Ui,
};
use hitscope_collide::{Effect, Test};
use hitscope_overlay::{Canvas, effect_color};
use hitscope_runtime::Severity;

use crate::action::Action;
use crate::command::{CodePlace, Command};
use crate::studies::OfTake;
use crate::view::View;
use crate::{hotkeys, theme};

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text).strong().color(theme::ACCENT));
}

pub fn if_outdated<T>(ui: &mut Ui, view: &View, answer: &OfTake<T>) {
    if answer.current(view.player).is_none() {
        ui.colored_label(theme::WARNING, "The take has changed since.");
    }
}

pub fn texture(ui: &Ui, canvas: &Canvas) -> TextureHandle {
    let image = ColorImage::from_rgba_unmultiplied([canvas.width, canvas.height], canvas.pixels.as_flattened());
    ui.ctx().load_texture(
        "panel",
        image,
        TextureOptions {
            minification: egui::TextureFilter::Linear,
            ..TextureOptions::NEAREST
        },
    )
}

/// A one-line field, which assistive tools know by its hint. Returns whether Enter was pressed in it.
pub fn field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> bool {
    let response = ui.add(
        TextEdit::singleline(text)
            .hint_text(hint)
            .desired_width(width)
            .font(TextStyle::Monospace),
    );
    ui.ctx()
        .accesskit_node_builder(response.id, |node| node.set_label(hint));
    response.lost_focus() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter))
}

/// Returns the new value, if it was clicked.
pub fn switch(ui: &mut Ui, mut is_on: bool, label: impl Into<RichText>) -> Option<bool> {
    ui.checkbox(&mut is_on, label.into()).changed().then_some(is_on)
}

pub fn button(ui: &mut Ui, label: &str, command: impl FnOnce() -> Command, commands: &mut Vec<Command>) {
    if ui.button(label).clicked() {
        commands.push(command());
    }
}

pub fn key_text(view: &View, action: Action) -> String {
    hotkeys::shortcut(view.settings, action)
        .map(hotkeys::title)
        .unwrap_or_default()
}

/// A button that shows the action's key, and whether it is on.
pub fn action_button(ui: &mut Ui, view: &View, action: Action, commands: &mut Vec<Command>) {
    let microscope = &view.player.microscope;
    let is_on = match action {
        Action::Overlay => microscope.overlay,
        Action::Links => microscope.style.links,
        Action::Terrain => !microscope.style.hidden_kinds.contains("terrain"),
        Action::SlowMotion => view.desk.is_slow,
        _ => false,
    };
    let button = Button::new(action.label())
        .selected(is_on)
        .shortcut_text(key_text(view, action));
    if ui.add(button).clicked() {
        commands.push(Command::Do(action));
    }
}

/// A button with a short label, for a tool bar.
pub fn tool(ui: &mut Ui, view: &View, label: &str, action: Action, commands: &mut Vec<Command>) {
    let hint = format!("{}  {}", action.label(), key_text(view, action));
    if ui.button(label).on_hover_text(hint).clicked() {
        commands.push(Command::Do(action));
    }
}

pub fn code_link(ui: &mut Ui, text: &str, place: CodePlace, commands: &mut Vec<Command>) {
    if ui
        .link(text)
        .on_hover_text(format!("The code at ${:04X}", place.address))
        .clicked()
    {
        commands.push(Command::ShowCode(place));
    }
}

pub fn routine_link(ui: &mut Ui, test: &Test, commands: &mut Vec<Command>) {
    code_link(
        ui,
        &test.routine,
        CodePlace {
            address: test.pc,
            prg: test.prg,
        },
        commands,
    );
}

pub fn color_of(effect: Effect) -> Color32 {
    theme::color(effect_color(effect))
}

pub fn verdict(ui: &mut Ui, test: &Test, effect: Effect) {
    match test.hit {
        true if effect == Effect::Unknown => ui.colored_label(color_of(effect), "hit"),
        true => ui.colored_label(color_of(effect), effect.phrase()),
        false if test.gap() < 0 => ui.label("no hit"),
        false => ui.label(format!("gap {} px", test.gap())),
    };
}

pub fn severity_color(severity: Severity) -> Color32 {
    match severity {
        Severity::Output => Color32::LIGHT_GRAY,
        Severity::Notice => Color32::WHITE,
        Severity::Warning => theme::WARNING,
        Severity::Error => theme::ERROR,
    }
}

/// Makes rows of monospaced text lie close together. Returns their height.
pub fn use_tight_rows(ui: &mut Ui) -> f32 {
    let height = ui.text_style_height(&TextStyle::Monospace) + 2.0;
    let style = ui.style_mut();
    style.spacing.item_spacing.y = 0.0;
    style.spacing.button_padding.y = 0.0;
    style.spacing.interact_size.y = height;
    style.wrap_mode = Some(egui::TextWrapMode::Extend);
    height
}
