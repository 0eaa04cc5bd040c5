//! Memory view and edit, RAM search and watch.

use egui::{ComboBox, DragValue, Label, RichText, ScrollArea, Sense, Ui};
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

impl App {
    pub(super) fn memory_tab(&mut self, ui: &mut Ui) {
        let (state, session) = (&mut self.panels.memory, &mut self.player.session);
        let memory = Memory::ALL[state.memory].0;
        let size = session.host().console.memory_size(memory);
        let mut view = ScrollArea::vertical().id_salt("bytes").max_height(250.0).auto_shrink([false, true]);
        let row_height = ui.text_style_height(&egui::TextStyle::Monospace);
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
            if ui.add(DragValue::new(&mut value).hexadecimal(2, false, true).prefix("is ")).changed() {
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
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 6.0;
                    ui.label(RichText::new(format!("{start:04X}")).monospace().color(theme::ACCENT));
                    for (address, value) in
                        (start..start + ROW_BYTES).filter_map(|address| Some((address, console.read(memory, address)?)))
                    {
                        let text = RichText::new(format!("{value:02X}")).monospace();
                        let text = if address == state.address {
                            text.color(theme::HIT)
                        } else if value == 0 {
                            text.weak()
                        } else {
                            text
                        };
                        if ui.add(Label::new(text).sense(Sense::CLICK)).clicked() {
                            state.address = address;
                        }
                    }
                });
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
        ui.weak(format!("{} candidates. Click one to watch it.", state.search.candidates.len()));
        ui.horizontal_wrapped(|ui| {
            for &(address, _) in state.search.candidates.iter().take(24) {
                if ui.link(RichText::new(format!("{address:04X}={:02X}", console.peek(address))).monospace()).clicked()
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
