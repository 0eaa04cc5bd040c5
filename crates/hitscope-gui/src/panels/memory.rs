//! Memory view and edit, RAM search and watch.

use egui::text::LayoutJob;
use egui::{ComboBox, DragValue, Label, RichText, ScrollArea, Sense, TextFormat, TextStyle, Ui};
use hitscope_core::Memory;
use hitscope_runtime::debugger::{Change, RamSearch};

use super::heading;
use crate::{App, theme};

const ROW_BYTES: usize = 16;

#[derive(Default)]
pub struct State {
    /// An index into `Memory::ALL`.
    memory: usize,
    address: usize,
    search: RamSearch,
    wanted: u8,
}

/// One label for the whole row, as one for each byte is slow. Returns the address that was clicked.
fn byte_row(ui: &mut Ui, start: usize, values: impl Iterator<Item = u8>, chosen: usize) -> Option<usize> {
    let (mut row, font, head) = (
        LayoutJob::default(),
        TextStyle::Monospace.resolve(ui.style()),
        format!("{start:04X}"),
    );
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
    let response = ui.add(Label::new(row).extend().selectable(false).sense(Sense::CLICK));
    let x = response.interact_pointer_pos().filter(|_| response.clicked())?.x;
    let letter = ((x - response.rect.left()) / response.rect.width() * letters).min(letters - 1.0) as usize;
    Some(start + letter.checked_sub(head.len())? / 3)
}

impl App {
    pub(super) fn memory_tab(&mut self, ui: &mut Ui) {
        let (state, session) = (&mut self.panels.memory, &mut self.player.session);
        let memory = Memory::ALL[state.memory].0;
        let size = session.host().console.memory_size(memory);
        let mut view = ScrollArea::vertical()
            .id_salt("bytes")
            .max_height(250.0)
            .auto_shrink([false, true]);
        let row_height = ui.text_style_height(&TextStyle::Monospace);
        let jumped = ui.horizontal(|ui| {
            ComboBox::from_id_salt("memory")
                .show_index(ui, &mut state.memory, Memory::ALL.len(), |index| Memory::ALL[index].1);
            let jumped = ui
                .add(
                    DragValue::new(&mut state.address)
                        .hexadecimal(4, false, true)
                        .range(0..=size.saturating_sub(1))
                        .prefix("at "),
                )
                .changed();
            let mut value = session.host().console.read(memory, state.address).unwrap_or(0);
            if ui
                .add(DragValue::new(&mut value).hexadecimal(2, false, true).prefix("is "))
                .changed()
            {
                session.host_mut().console.write(memory, state.address, value);
                session.note_edit();
            }
            if memory == Memory::Cpu && ui.button("Watch").clicked() {
                state.search.watched.insert(state.address as u16);
            }
            jumped
        });
        if jumped.inner {
            view = view.vertical_scroll_offset(
                (state.address / ROW_BYTES) as f32 * (row_height + ui.spacing().item_spacing.y),
            );
        }
        let console = &session.host().console;
        view.show_rows(ui, row_height, size.div_ceil(ROW_BYTES), |ui, rows| {
            ui.spacing_mut().interact_size.y = row_height;
            for start in rows.map(|row| row * ROW_BYTES) {
                let values = (start..start + ROW_BYTES).map_while(|address| console.read(memory, address));
                state.address = byte_row(ui, start, values, state.address).unwrap_or(state.address);
            }
        });

        heading(ui, "RAM search");
        ui.horizontal_wrapped(|ui| {
            if ui.button("Start").clicked() {
                state.search.restart(console);
            }
            for (label, change) in [
                ("Same", Change::Same),
                ("Changed", Change::Different),
                ("More", Change::Greater),
                ("Less", Change::Less),
                ("Equals", Change::Equals(state.wanted)),
            ] {
                if ui.button(label).clicked() {
                    state.search.keep(console, change);
                }
            }
            ui.add(DragValue::new(&mut state.wanted));
        });
        ui.weak(format!(
            "{} candidates. Click one to watch it.",
            state.search.candidates.len()
        ));
        ui.horizontal_wrapped(|ui| {
            for &(address, _) in state.search.candidates.iter().take(24) {
                if ui
                    .link(RichText::new(format!("{address:04X}={:02X}", console.peek(address))).monospace())
                    .clicked()
                {
                    state.search.watched.insert(address);
                }
            }
        });
        heading(ui, "Watch");
        let symbols = &session.game().symbols;
        state.search.watched.retain(|&address| {
            let (value, name) = (console.peek(address), symbols.name_at(console, address).unwrap_or(""));
            let row = |ui: &mut Ui| {
                (
                    ui.monospace(format!("{address:04X}  ${value:02X} {value:3}  {name}")),
                    ui.small_button("Remove").clicked(),
                )
                    .1
            };
            !ui.horizontal(row).inner
        });
    }
}
