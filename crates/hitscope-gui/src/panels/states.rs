//! Savestate slots with thumbnails, and bookmarks.

use egui::{Button, Grid, Image, TextureHandle, Ui, vec2};
use hitscope_runtime::SaveState;
use hitscope_runtime::saves::SLOTS;

use super::{Panels, field, heading, texture};
use crate::App;
use crate::actions::Action;

/// What is on disk: each slot's frame and picture, and the bookmarks' names.
struct Stored {
    slots: Vec<Option<(u64, TextureHandle)>>,
    bookmarks: Vec<String>,
}

#[derive(Default)]
pub struct State {
    stored: Option<Stored>,
    name: String,
}

impl Panels {
    pub fn forget_slots(&mut self) {
        self.states.stored = None;
    }
}

impl App {
    pub(super) fn states_tab(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            [Action::SaveSlot, Action::LoadSlot, Action::Undo].map(|action| self.action_button(ui, action))
        });
        let (State { stored, name }, player) = (&mut self.panels.states, &mut self.player);
        let thumbnail = |slot| {
            SaveState::open(&player.states.slot(slot)).ok().map(|state| {
                (
                    state.frame,
                    texture(ui, &player.session.host().palette.paint(&state.picture())),
                )
            })
        };
        let Stored { slots, bookmarks } = stored.get_or_insert_with(|| Stored {
            slots: SLOTS.map(thumbnail).collect(),
            bookmarks: player.states.bookmarks(),
        });
        let width = (ui.available_width() - 50.0) / 3.0;
        let size = vec2(width, width * 240.0 / 256.0);
        Grid::new("slots").striped(false).show(ui, |ui| {
            for (slot, saved) in SLOTS.zip(slots) {
                ui.vertical(|ui| {
                    let button = saved.as_ref().map_or_else(
                        || Button::new("").min_size(size),
                        |(_, picture)| Button::image(Image::new(picture).fit_to_exact_size(size)),
                    );
                    if ui.add(button.selected(self.slot == slot)).clicked() {
                        self.slot = slot;
                    }
                    ui.weak(saved.as_ref().map_or_else(
                        || format!("{slot}: empty"),
                        |(frame, _)| format!("{slot}: frame {frame}"),
                    ));
                });
                if slot % 3 == 0 {
                    ui.end_row();
                }
            }
        });
        heading(ui, "Bookmarks");
        for bookmark in bookmarks.iter().filter(|bookmark| ui.link(*bookmark).clicked()) {
            let loaded = player
                .states
                .bookmark(bookmark)
                .and_then(|path| player.load_state(&path));
            player.report(loaded, "");
        }
        if ui
            .horizontal(|ui| field(ui, name, "name", 200.0) | ui.button("Bookmark this moment").clicked())
            .inner
        {
            let saved = player
                .states
                .bookmark(name)
                .and_then(|path| player.states.save(&path, &mut player.session));
            player.report(saved, "Bookmarked");
            *stored = None;
        }
    }
}
