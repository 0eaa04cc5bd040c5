//! The menu bar, with the frame, lag, input display and running jobs at its right.

use egui::{Align, Popup, ProgressBar, Response, RichText, Ui};
use hitscope_runtime::capture::Look;

use crate::action::Action::{self, *};
use crate::command::Command;
use crate::dock::{Layout, Tab};
use crate::theme;
use crate::view::View;
use crate::widgets::{action_button, button, tool};

const OPEN: &[&[Action]] = &[&[OpenLab, OpenScript, OpenMovie, OpenOther]];
const WRITE: &[&[Action]] = &[
    &[Screenshot, ExportGif],
    &[ExportTake, ExportFm2, ExportBk2],
    &[ExportPage, ExportPageWithRom, ExportAtlas, ExportMap],
    &[ExportForFceux, ExportForMesen, ExportForBizhawk],
    &[Quit],
];
const GAME: &[&[Action]] = &[
    &[Pause, StepForward, StepBack, SlowMotion],
    &[SaveSlot, LoadSlot],
    &[Undo, Redo, TakeOver],
    &[MarkStart, MarkGoal, Retry],
    &[Reset, Power, SwitchSide],
];
const VIEW: &[&[Action]] = &[
    &[Overlay, Links, Terrain],
    &[ZoomIn, ZoomOut],
    &[Panels, Timeline, Fullscreen],
];
const ASK: &[&[Action]] = &[
    &[Why, Probe, FindHitboxes, PointOutPlayer],
    &[CloseCalls, Analyse, Map, Compare],
    &[LastHit, PreviousHit, NextHit, PreviousNearMiss, NextNearMiss],
    &[EditInput, SearchToPlace],
];

pub fn show(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    egui::MenuBar::new().ui(ui, |ui| {
        let titles = [
            ui.menu_button("File", |ui| file(ui, view, commands)),
            ui.menu_button("Game", |ui| {
                items(ui, view, GAME, commands);
                ui.separator();
                ui.weak("1 to 9 choose a slot. Settings lists all keys.");
            }),
            ui.menu_button("View", |ui| items(ui, view, VIEW, commands)),
            ui.menu_button("Tools", |ui| items(ui, view, ASK, commands)),
            ui.menu_button("Panels", |ui| panels(ui, commands)),
        ];
        follow_pointer(ui, &titles.map(|menu| menu.response));
        for tab in [Tab::Settings, Tab::Help] {
            button(ui, &tab.title(), || Command::Show(tab), commands);
        }
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            status(ui, view);
            work(ui, view, commands);
        });
    });
}

/// While one menu is open, pointing at another opens that.
fn follow_pointer(ui: &Ui, titles: &[Response]) {
    let is_open = |title: &Response| Popup::is_id_open(ui.ctx(), Popup::default_response_id(title));
    let pointed = titles.iter().find(|title| title.hovered() && !is_open(title));
    if let Some(title) = pointed.filter(|_| titles.iter().any(is_open)) {
        Popup::open_id(ui.ctx(), Popup::default_response_id(title));
    }
}

fn file(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    action_button(ui, view, OpenRom, commands);
    ui.menu_button("Recent", |ui| recent_files(ui, view, commands));
    items(ui, view, OPEN, commands);
    if let Some(patch) = view.player.session.game().patch_beside() {
        let name = patch.file_name().unwrap_or_default().display();
        button(ui, &format!("Apply {name}"), || Command::Open(patch.clone()), commands);
    }
    ui.separator();
    items(ui, view, WRITE, commands);
}

fn items(ui: &mut Ui, view: &View, groups: &[&[Action]], commands: &mut Vec<Command>) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &action in *group {
            action_button(ui, view, action, commands);
        }
    }
}

fn recent_files(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    if view.settings.recent.is_empty() {
        ui.weak("None yet");
    }
    for path in &view.settings.recent {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        button(ui, &name, || Command::Open(path.clone()), commands);
    }
}

/// A column for each kind of user: its layout, and then its panels.
fn panels(ui: &mut Ui, commands: &mut Vec<Command>) {
    ui.horizontal_top(|ui| {
        for (layout, tabs) in Layout::WITH_PANELS {
            ui.allocate_ui_with_layout(
                [130.0, 0.0].into(),
                egui::Layout::top_down_justified(Align::LEFT),
                |ui| {
                    let title = RichText::new(format!("{layout:?} layout")).color(theme::ACCENT);
                    if ui.button(title).clicked() {
                        commands.push(Command::Arrange(layout));
                    }
                    for &tab in tabs {
                        button(ui, &format!("{}…", tab.title()), || Command::Show(tab), commands);
                    }
                },
            );
        }
    });
}

fn status(ui: &mut Ui, view: &View) {
    let player = view.player;
    let console = &player.session.host().console;
    ui.label(
        RichText::new(Look::spell_buttons(console.input().pads[0]))
            .monospace()
            .color(theme::ACCENT),
    );
    let lag = RichText::new(format!("lag {}", console.lag_frames())).monospace();
    ui.label(if console.lagged() { lag.color(theme::ERROR) } else { lag });
    let last = player.session.input_end().saturating_sub(1);
    let of_all = if last > player.shown_frame() {
        format!("/{last}")
    } else {
        String::new()
    };
    ui.monospace(format!("frame {}{of_all}", player.shown_frame()));
    if player.paused {
        ui.colored_label(theme::WARNING, "paused");
    }
}

fn bar(ui: &mut Ui, fraction: f32, title: &str) {
    ui.add(ProgressBar::new(fraction).desired_width(170.0).text(title));
}

fn work(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    if let Some((frame, fraction)) = view.player.seeking() {
        button(ui, "Cancel", || Command::CancelSeek, commands);
        bar(ui, fraction, &format!("Going to frame {frame}"));
    }
    for (index, (title, progress)) in view.studies.jobs().enumerate() {
        button(ui, "Cancel", || Command::CancelJob(index), commands);
        bar(ui, progress.fraction(), title);
    }
    if let Some(fraction) = view.player.catching_up() {
        bar(ui, fraction, "Reading earlier frames");
    }
    let session = &view.player.session;
    if session.game().info.path.is_none() {
        tool(ui, view, "Open a game…", OpenRom, commands);
    }
    if view.studies.jobs().count() == 0 && !session.has_scripts() && !session.records_tests() {
        tool(ui, view, "Find hitboxes", FindHitboxes, commands);
    }
}
