//! What there is to do, with the keys as they are set.

use egui::{Grid, Ui};
use hitscope_runtime::settings::BUTTON_NAMES;

use super::Panel;
use crate::action::Action::{self, *};
use crate::command::Command;
use crate::hotkeys;
use crate::view::View;
use crate::widgets::{action_button, heading};

const JOBS: [(&str, &str, &[Action]); 7] = [
    (
        "Play",
        "Drop a ROM, a movie or a script on the window. All that you play is kept as a take.",
        &[OpenRom, Pause, Rewind, SaveSlot, LoadSlot],
    ),
    (
        "Why did I die?",
        "Ask within five seconds. hitscope replays the moment, and shows what hit and by how much.",
        &[Why, CloseCalls],
    ),
    (
        "See the hitboxes",
        "Play among enemies for a minute, and then let hitscope find the game's collision code.",
        &[FindHitboxes, Overlay, Terrain, PointOutPlayer],
    ),
    (
        "Practise a trick",
        "Mark a start, play past the trick, and mark the goal. Each attempt is told what decided it.",
        &[MarkStart, MarkGoal, Retry],
    ),
    (
        "Compare and map",
        "See where another play wins time, or stitch your play into a map.",
        &[Compare, Map],
    ),
    (
        "Work on a route",
        "Edit the input frame by frame, or click a place and let hitscope search the way.",
        &[EditInput, SearchToPlace],
    ),
    (
        "Share",
        "A page replays your take in any browser, and holds no ROM.",
        &[ExportPage, ExportAtlas, ExportGif],
    ),
];

#[derive(Default)]
pub struct Help;

impl Panel for Help {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        for (title, text, actions) in JOBS {
            heading(ui, title);
            ui.label(text);
            ui.horizontal_wrapped(|ui| {
                for &action in actions {
                    action_button(ui, view, action, commands);
                }
            });
        }
        heading(ui, "The first pad");
        Grid::new("pad").show(ui, |ui| {
            for button in BUTTON_NAMES {
                ui.label(button.to_uppercase());
                ui.label(hotkeys::key_title(view.settings.players[0].keys.get(button)));
                ui.end_row();
            }
        });
        ui.weak(concat!(
            "hitscope ",
            env!("CARGO_PKG_VERSION"),
            ". Its manual is in the folder docs."
        ));
    }
}
