//! What is drawn, and which hits count.

use std::collections::BTreeSet;

use egui::{RichText, Ui};
use hitscope_collide::{Effect, Kinds, Name};
use hitscope_overlay::Style;

use crate::action::Action;
use crate::command::{Command, Lens};
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, color_of, heading, switch};

/// Routines are listed if they ran in this many frames before the one on screen.
const RECENT_FRAMES: u64 = 300;

fn toggle_hidden(ui: &mut Ui, hidden: &mut BTreeSet<Name>, name: &Name, label: RichText) {
    match switch(ui, !hidden.contains(name), label) {
        Some(true) => hidden.remove(name),
        Some(false) => hidden.insert(name.clone()),
        None => false,
    };
}

fn kinds_and_categories(ui: &mut Ui, kinds: &Kinds, style: &mut Style) {
    heading(ui, "Kinds");
    ui.horizontal_wrapped(|ui| {
        for kind in kinds.0.keys() {
            let label = RichText::new(&**kind).color(theme::color(style.color(kinds, kind)));
            toggle_hidden(ui, &mut style.hidden_kinds, kind, label);
        }
    });
    heading(ui, "Categories");
    let used = kinds.0.values().fold(0, |bits, kind| bits | kind.filter.category);
    ui.horizontal_wrapped(|ui| {
        for bit in (0..16).map(|index| 1 << index).filter(|bit| used & bit != 0) {
            if switch(ui, style.categories & bit != 0, format!("0x{bit:04X}")).is_some() {
                style.categories ^= bit;
            }
        }
    });
}

pub fn show(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let player = view.player;
    ui.horizontal_wrapped(|ui| {
        for action in [Action::Overlay, Action::Links, Action::Terrain] {
            action_button(ui, view, action, commands);
        }
    });
    heading(ui, "Hits that count");
    ui.weak("Pausing and the jumps from hit to hit heed only these. A hit's halo has its colour.");
    ui.horizontal_wrapped(|ui| {
        for effect in Effect::ALL {
            let label = RichText::new(effect.phrase()).color(color_of(effect));
            let heeded = switch(ui, !player.microscope.unheeded.contains(&effect), label);
            commands.extend(heeded.map(|is_heeded| Command::Look(Lens::Heed(effect, is_heeded))));
        }
    });

    let mut style = player.microscope.style.clone();
    kinds_and_categories(ui, &player.session.host().kinds, &mut style);
    heading(ui, "Routines");
    let end = player.session.frame();
    let mut names = style.hidden_routines.clone();
    for row in player
        .timeline
        .rows_of_stretches(end.saturating_sub(RECENT_FRAMES)..end, RECENT_FRAMES, false)
    {
        names.insert(row.label.as_str().into());
    }
    for name in &names {
        toggle_hidden(ui, &mut style.hidden_routines, name, RichText::new(&**name));
    }
    if style != player.microscope.style {
        commands.push(Command::Look(Lens::Style(style)));
    }
}
