//! Every byte of every memory, to read and to change.

use egui::text::LayoutJob;
use egui::{ComboBox, DragValue, Label, ScrollArea, Sense, TextFormat, TextStyle, Ui};
use hitscope_core::{Console, Memory};
use hitscope_runtime::Change;
use hitscope_runtime::debugger::Watched;

use super::Panel;
use crate::command::Command;
use crate::studies::Request;
use crate::theme;
use crate::view::View;
use crate::widgets::{button, use_tight_rows};

/// Below this width a row has eight bytes, not sixteen.
const WIDE: f32 = 400.0;

#[derive(Default)]
pub struct MemoryView {
    /// An index into `Memory::ALL`.
    memory: usize,
    address: usize,
}

impl Panel for MemoryView {
    fn fills_its_room(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let console = &view.player.session.host().console;
        let has_jumped = ui.horizontal_wrapped(|ui| self.tools(ui, console, commands)).inner;
        let (memory, _) = Memory::ALL[self.memory];
        let row_bytes = if ui.available_width() < WIDE { 8 } else { 16 };
        let row_height = use_tight_rows(ui);
        let mut bytes = ScrollArea::both().auto_shrink(false);
        if has_jumped {
            bytes = bytes.vertical_scroll_offset((self.address / row_bytes) as f32 * row_height);
        }
        bytes.show_rows(
            ui,
            row_height,
            console.memory_size(memory).div_ceil(row_bytes),
            |ui, rows| {
                for start in rows.map(|row| row * row_bytes) {
                    let values = (start..start + row_bytes).map_while(|address| console.read(memory, address));
                    let clicked = ui.horizontal(|ui| byte_row(ui, start, values, self.address)).inner;
                    self.address = clicked.unwrap_or(self.address);
                }
            },
        );
    }
}

impl MemoryView {
    /// Returns whether an address was typed.
    fn tools(&mut self, ui: &mut Ui, console: &Console, commands: &mut Vec<Command>) -> bool {
        ComboBox::from_id_salt("memory")
            .show_index(ui, &mut self.memory, Memory::ALL.len(), |index| Memory::ALL[index].1);
        let (memory, _) = Memory::ALL[self.memory];
        let last = console.memory_size(memory).saturating_sub(1);
        let address = DragValue::new(&mut self.address)
            .hexadecimal(4, false, true)
            .range(0..=last)
            .prefix("at ");
        let has_jumped = ui.add(address).changed();
        let mut value = console.read(memory, self.address).unwrap_or(0);
        let editor = DragValue::new(&mut value)
            .hexadecimal(2, false, true)
            .prefix("is ")
            .update_while_editing(false);
        if ui.add(editor).changed() {
            commands.push(Command::Change(Change::Write {
                memory,
                address: self.address,
                value,
            }));
        }
        if matches!(memory, Memory::Cpu | Memory::Ram) {
            let address = self.address as u16;
            button(
                ui,
                "Watch",
                || Command::ToggleWatch(Watched::unnamed(address, Default::default())),
                commands,
            );
            button(
                ui,
                "Who last wrote it?",
                || Command::Study(Request::LastWrite(address)),
                commands,
            );
        }
        has_jumped
    }
}

/// One label for the whole row, as one for each byte is slow. Returns the address that was clicked.
fn byte_row(ui: &mut Ui, start: usize, values: impl Iterator<Item = u8>, chosen: usize) -> Option<usize> {
    let font = TextStyle::Monospace.resolve(ui.style());
    let head = format!("{start:04X}");
    let mut row = LayoutJob::default();
    row.append(&head, 0.0, TextFormat::simple(font.clone(), theme::ACCENT));
    for (address, value) in (start..).zip(values) {
        let color = match value {
            _ if address == chosen => theme::HIT,
            0 => ui.visuals().weak_text_color(),
            _ => ui.visuals().text_color(),
        };
        row.append(&format!(" {value:02X}"), 0.0, TextFormat::simple(font.clone(), color));
    }
    let letters = row.text.len() as f32;
    let response = ui.add(Label::new(row).selectable(false).sense(Sense::CLICK));
    let x = response.interact_pointer_pos().filter(|_| response.clicked())?.x;
    let letter = ((x - response.rect.left()) / response.rect.width() * letters).min(letters - 1.0) as usize;
    Some(start + letter.checked_sub(head.len())? / 3)
}
