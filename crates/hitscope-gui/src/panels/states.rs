//! Savestate slots with thumbnails, and bookmarks.

use egui::{Button, Grid, Image, TextureHandle, Ui, vec2};
use hitscope_runtime::SaveState;
use hitscope_runtime::saves::SLOTS;

use super::Panel;
use crate::action::Action;
use crate::command::Command;
use crate::view::View;
use crate::widgets::{action_button, field, heading, texture};

struct Thumbnail {
    /// The frame that was on screen.
    frame: u64,
    picture: TextureHandle,
}

/// What is on disk.
struct Stored {
    state_writes: u64,
    slots: Vec<Option<Thumbnail>>,
    bookmarks: Vec<String>,
}

#[derive(Default)]
pub struct States {
    stored: Option<Stored>,
    name: String,
}

impl Stored {
    fn read(ui: &Ui, view: &View) -> Self {
        let player = view.player;
        let thumbnail = |slot| {
            let state = SaveState::open(&player.states.slot(slot)).ok()?;
            let picture = texture(ui, &player.session.host().palette.paint(&state.picture()));
            Some(Thumbnail {
                frame: state.frame.saturating_sub(1),
                picture,
            })
        };
        let slots = SLOTS.map(thumbnail).collect();
        Self {
            state_writes: view.desk.state_writes,
            slots,
            bookmarks: player.states.bookmarks(),
        }
    }
}

/// Returns whether it was clicked.
fn slot_button(ui: &mut Ui, slot: u8, saved: Option<&Thumbnail>, width: f32, is_chosen: bool) -> bool {
    let size = vec2(width, width * 240.0 / 256.0);
    let button = match saved {
        Some(saved) => Button::image(Image::new(&saved.picture).fit_to_exact_size(size)),
        None => Button::new("").min_size(size),
    };
    let response = ui.add(button.selected(is_chosen));
    ui.weak(match saved {
        Some(saved) => format!("{slot}: frame {}", saved.frame),
        None => format!("{slot}: empty"),
    });
    response.clicked()
}

impl Panel for States {
    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            for action in [Action::SaveSlot, Action::LoadSlot, Action::Undo] {
                action_button(ui, view, action, commands);
            }
        });
        self.stored
            .take_if(|stored| stored.state_writes != view.desk.state_writes);
        let stored = self.stored.get_or_insert_with(|| Stored::read(ui, view));
        let width = ((ui.available_width() - 50.0) / 3.0).clamp(32.0, 192.0);
        Grid::new("slots").striped(false).show(ui, |ui| {
            for (slot, saved) in SLOTS.zip(&stored.slots) {
                if ui
                    .vertical(|ui| slot_button(ui, slot, saved.as_ref(), width, view.desk.slot == slot))
                    .inner
                {
                    commands.push(Command::ChooseSlot(slot));
                }
                if slot % 3 == 0 {
                    ui.end_row();
                }
            }
        });
        heading(ui, "Bookmarks");
        for bookmark in &stored.bookmarks {
            if ui.link(bookmark).clicked() {
                commands.push(Command::LoadBookmark(bookmark.clone()));
            }
        }
        ui.horizontal_wrapped(|ui| {
            let is_entered = field(ui, &mut self.name, "name", 160.0);
            if ui.button("Bookmark this moment").clicked() || is_entered {
                commands.push(Command::SaveBookmark(self.name.clone()));
            }
        });
    }
}
