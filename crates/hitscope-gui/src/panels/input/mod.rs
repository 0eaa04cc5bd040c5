//! The input editor: a row for each frame, and a column for each button.

mod keys;
mod roll;
mod selection;

use egui::{Context, Ui};
use hitscope_runtime::player::{InputMode, Player};

use super::Panel;
use super::outcome::Outcome;
use crate::action::Action;
use crate::command::{Command, Finding};
use crate::view::View;
use crate::widgets::{switch, tool};
use roll::Roll;
use selection::{Operation, Selection};

const KEYS: &str = "Arrows move and Shift selects. Enter flips the button, Insert and Delete add and remove rows, and \
    Backspace clears them. Ctrl+C, X and V copy, cut and paste. J shows the row's frame, M marks it, and W finds the \
    window of its press. Escape gives the keys back to the game.";

pub struct InputEditor {
    /// While it has, no key reaches the pads.
    pub has_keyboard: bool,
    /// Whether an edit leaves a ghost of what was before.
    pub wants_ghost: bool,
    selection: Selection,
    roll: Roll,
    outcome: Outcome,
    /// The rows that were last copied, as text.
    copied: String,
}

impl Default for InputEditor {
    fn default() -> Self {
        Self {
            has_keyboard: false,
            wants_ghost: true,
            selection: Selection::default(),
            roll: Roll::default(),
            outcome: Outcome::default(),
            copied: String::new(),
        }
    }
}

impl InputEditor {
    pub fn selected_rows(&self) -> std::ops::Range<u64> {
        self.selection.rows()
    }

    pub fn begin_at(&mut self, frame: u64) {
        self.has_keyboard = true;
        self.selection.move_to(frame, false);
        self.roll.reveal(frame);
    }

    /// Takes its keys out of the input, before the hotkeys see them.
    pub fn take_keys(&mut self, context: &Context, player: &Player, commands: &mut Vec<Command>) {
        if !self.has_keyboard {
            return;
        }
        for stroke in context.input_mut(keys::take_strokes) {
            match stroke {
                keys::Stroke::Leave => self.has_keyboard = false,
                keys::Stroke::Rows { by, extends } => {
                    let row = self.selection.row.saturating_add_signed(by);
                    self.selection
                        .move_to(row.clamp(player.session.reach().start, roll::last_row(player)), extends);
                    self.roll.reveal(self.selection.row);
                }
                keys::Stroke::Columns(by) => self.selection.move_across(by, self.roll.pads(player)),
                keys::Stroke::Do(operation) => self.operate(context, operation, player, commands),
            }
        }
    }

    fn operate(&mut self, context: &Context, operation: Operation, player: &Player, commands: &mut Vec<Command>) {
        if matches!(operation, Operation::Copy | Operation::Cut) {
            self.copied = self.selection.as_text(&player.session.take());
            context.copy_text(self.copied.clone());
        }
        match self.selection.command(operation, player, self.outcome.question()) {
            Ok(command) => commands.extend(command),
            Err(error) => commands.push(Command::Fail(error)),
        }
    }

    fn row_tools(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        tool(ui, view, "Undo", Action::Undo, commands);
        tool(ui, view, "Redo", Action::Redo, commands);
        let operations = [
            ("Insert", Operation::Insert),
            ("Delete", Operation::Delete),
            ("Clear", Operation::Clear),
            ("Copy", Operation::Copy),
            ("Paste", Operation::Paste(self.copied.clone())),
        ];
        for (label, operation) in operations {
            if ui.button(label).clicked() {
                self.operate(ui.ctx(), operation, view.player, commands);
            }
        }
    }

    fn window_tools(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let hint =
            "On which frames could the selected press start and end, with this outcome? Right-click selects one.";
        if ui.button("Frame window").on_hover_text(hint).clicked() {
            self.operate(ui.ctx(), Operation::Window, view.player, commands);
        }
        let hint = "Select rows in which two buttons go down, to plot which of their timings work together.";
        if ui.button("Of two presses").on_hover_text(hint).clicked() {
            self.operate(ui.ctx(), Operation::WindowOfTwo, view.player, commands);
        }
        self.outcome.show(ui);
        if let Some(wants_ghost) = switch(ui, self.wants_ghost, "Ghost") {
            self.wants_ghost = wants_ghost;
            commands.push(Command::Dismiss(Finding::Ghost));
        }
        ui.weak("Keys").on_hover_text(KEYS);
    }
}

fn modes(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let modes = [
        (
            InputMode::Keep,
            "Play back",
            "The take plays, and your pad counts only past its end.",
        ),
        (
            InputMode::Overwrite,
            "Record over",
            "Your pad replaces each frame that is played, and the rest stays.",
        ),
        (
            InputMode::Replace,
            "Record anew",
            "Playing on drops all the later input.",
        ),
    ];
    for (mode, label, hint) in modes {
        if ui
            .selectable_label(view.player.mode == mode, label)
            .on_hover_text(hint)
            .clicked()
        {
            commands.push(Command::SetMode(mode));
        }
    }
}

impl Panel for InputEditor {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        if ui.input(|input| input.pointer.any_pressed()) {
            self.has_keyboard = ui.rect_contains_pointer(ui.max_rect());
        }
        ui.horizontal_wrapped(|ui| {
            modes(ui, view, commands);
            ui.checkbox(&mut self.roll.shows_all_pads, "All pads");
        });
        ui.horizontal_wrapped(|ui| self.row_tools(ui, view, commands));
        ui.horizontal_wrapped(|ui| self.window_tools(ui, view, commands));
        self.roll
            .show(ui, view, &mut self.selection, self.has_keyboard, commands);
    }
}
