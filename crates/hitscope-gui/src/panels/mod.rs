//! The side panel's tabs and the timeline. They only show and ask; the runtime does the work.

mod collisions;
mod debugger;
mod memory;
mod scripts;
mod settings;
mod states;
mod timeline;
mod video;

use egui::{ColorImage, Panel, RichText, ScrollArea, TextureHandle, TextureOptions, Ui};
use hitscope_analysis::Report;
use hitscope_overlay::Canvas;

use crate::{App, theme};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Inspect,
    Tests,
    Filters,
    Findings,
    Scripts,
    Debugger,
    Memory,
    Video,
    States,
    Settings,
}

impl Tab {
    pub const ALL: [Self; 10] = [
        Self::Inspect,
        Self::Tests,
        Self::Filters,
        Self::Findings,
        Self::Scripts,
        Self::Debugger,
        Self::Memory,
        Self::Video,
        Self::States,
        Self::Settings,
    ];
}

#[derive(Default)]
pub struct Panels {
    pub open: bool,
    pub timeline: bool,
    pub report: Option<Report>,
    pub rebinding: Option<settings::Rebinding>,
    tab: Tab,
    by_pair: bool,
    /// The last frame that the timeline shows, which holds still while stepping.
    timeline_end: u64,
    prompt: String,
    cheats: String,
    debugger: debugger::State,
    memory: memory::State,
    video: video::State,
    states: states::State,
}

impl Panels {
    pub fn show(&mut self, tab: Tab) {
        (self.open, self.tab) = (true, tab);
    }

    pub fn is_showing(&self, tab: Tab) -> bool {
        self.open && self.tab == tab
    }

    pub fn forget_game(&mut self) {
        *self = Self {
            open: self.open,
            timeline: self.timeline,
            tab: self.tab,
            ..Self::default()
        };
    }
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text).strong().color(theme::ACCENT));
}

fn texture(ui: &Ui, canvas: &Canvas) -> TextureHandle {
    ui.ctx().load_texture(
        "panel",
        ColorImage::from_rgba_unmultiplied([canvas.width, canvas.height], canvas.pixels.as_flattened()),
        TextureOptions::NEAREST,
    )
}

/// A one-line field. Returns whether Enter was pressed in it.
fn field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> bool {
    let response = ui.add(
        egui::TextEdit::singleline(text)
            .hint_text(hint)
            .desired_width(width)
            .font(egui::TextStyle::Monospace),
    );
    response.lost_focus() && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter))
}

impl App {
    pub(crate) fn side_panel(&mut self, ui: &mut Ui) {
        if !self.panels.open {
            return;
        }
        Panel::right("panels")
            .default_size(440.0)
            .min_size(380.0)
            .show(ui, |ui| {
                ui.add_space(4.0);
                for tabs in Tab::ALL.chunks(5) {
                    ui.columns(5, |columns| {
                        for (ui, &tab) in columns.iter_mut().zip(tabs) {
                            ui.vertical_centered_justified(|ui| {
                                ui.selectable_value(&mut self.panels.tab, tab, format!("{tab:?}"))
                            });
                        }
                    });
                }
                ui.separator();
                ScrollArea::vertical()
                    .id_salt(self.panels.tab as u8)
                    .auto_shrink(false)
                    .show(ui, |ui| match self.panels.tab {
                        Tab::Inspect => self.inspect_tab(ui),
                        Tab::Tests => self.tests_tab(ui),
                        Tab::Filters => self.filters_tab(ui),
                        Tab::Findings => self.findings_tab(ui),
                        Tab::Scripts => self.scripts_tab(ui),
                        Tab::Debugger => self.debugger_tab(ui),
                        Tab::Memory => self.memory_tab(ui),
                        Tab::Video => self.video_tab(ui),
                        Tab::States => self.states_tab(ui),
                        Tab::Settings => self.settings_tab(ui),
                    });
            });
    }
}
