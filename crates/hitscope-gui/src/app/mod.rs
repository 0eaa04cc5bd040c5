//! The window's state, and one turn of its loop.

mod answers;
mod commands;
mod opening;
mod practising;
mod transport;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result};
use egui::{CentralPanel, Context, Frame, Key, Panel, Ui, ViewportCommand};
use hitscope_core::{Ports, PowerOn, RamFill, Region};
use hitscope_profile::Profile;
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::Folders;
use hitscope_runtime::settings::Settings;
use hitscope_runtime::{Game, Movie, ScriptSource, Severity};

use crate::action::Action;
use crate::command::Command;
use crate::dialogs::Dialogs;
use crate::dock::{Dock, Tab};
use crate::panels::Panels;
use crate::practice::Practice;
use crate::studies::Studies;
use crate::view::{Desk, Toast, View};
use crate::{hotkeys, menu, theme};
use transport::{Stage, Transport};

const HOUSEKEEPING_SECONDS: f64 = 0.5;
const MOST_TOASTS: usize = 4;

/// What the command line asks the window to open.
pub struct Launch {
    pub game: Game,
    pub movie: Option<Movie>,
    pub scripts: Vec<ScriptSource>,
    pub profile: Option<Profile>,
    /// Whether to load the profile that is kept for a game, and to keep in it what is found out.
    pub wants_kept_profile: bool,
    pub region: Option<Region>,
    pub ram: RamFill,
    pub trusted: bool,
}

pub struct App {
    pub player: Player,
    pub(crate) settings: Settings,
    pub(crate) desk: Desk,
    pub(crate) transport: Transport,
    pub(crate) dialogs: Dialogs,
    pub(crate) wants_quit: bool,
    /// `None` if the file could not be read, and so must not be replaced.
    saved_settings: Option<Settings>,
    folders: Folders,
    dock: Dock,
    panels: Panels,
    studies: Studies,
    practice: Option<Practice>,
    /// The actions whose gamepad buttons were down in the last turn.
    held_on_gamepad: Vec<Action>,
    /// How many scripts wanted trust in the last turn.
    refused_scripts: usize,
    /// When the ROM's file was last seen to change.
    rom_modified: Option<SystemTime>,
    /// From the command line.
    trusted: bool,
    wants_kept_profile: bool,
    region: Option<Region>,
    ram: RamFill,
    last_turn: Option<f64>,
    last_housekeeping: f64,
}

fn power_on(game: &Game, settings: &Settings, region: Option<Region>, ram: RamFill) -> PowerOn {
    let ports = if settings.ports == Ports::Controllers {
        game.rom.ports
    } else {
        settings.ports
    };
    PowerOn {
        region: region.or(settings.region),
        ports,
        ram,
    }
}

impl App {
    pub fn new(launch: Launch, folders: Folders) -> Result<Self> {
        let loaded = Settings::load(&folders.settings_file);
        let saved_settings = loaded.as_ref().ok().cloned();
        let settings = saved_settings.clone().unwrap_or_default();
        let mut app = Self {
            player: Player::new(
                &launch.game,
                launch.movie.as_ref(),
                power_on(&launch.game, &settings, launch.region, launch.ram),
                &folders,
            )?,
            dock: Dock::from_text(settings.layout.as_deref()),
            desk: Desk {
                slot: 1,
                movie: launch.movie,
                ..Desk::default()
            },
            settings,
            saved_settings,
            folders,
            transport: Transport::default(),
            dialogs: Dialogs::default(),
            panels: Panels::default(),
            studies: Studies::default(),
            practice: None,
            held_on_gamepad: Vec::new(),
            refused_scripts: 0,
            rom_modified: None,
            wants_kept_profile: launch.wants_kept_profile,
            wants_quit: false,
            trusted: launch.trusted,
            region: launch.region,
            ram: launch.ram,
            last_turn: None,
            last_housekeeping: 0.0,
        };
        app.player.report(
            loaded
                .map(drop)
                .context("the settings were not loaded, and will not be saved"),
            "",
        );
        app.settle_in(launch.scripts, launch.profile);
        let keys = "Arrows move, Z is B, X is A, C is Select, Enter is Start. Space pauses, and W asks why you died.";
        app.player.say(Severity::Notice, keys);
        Ok(app)
    }

    /// Takes input, runs the frames that are due, and lays the window out.
    pub fn update(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        let now = context.input(|input| input.time);
        if self.last_turn.is_none() {
            theme::apply(context);
        }
        let elapsed = (now - self.last_turn.replace(now).unwrap_or(now)).max(0.0);
        let was_fullscreen = self.desk.is_fullscreen;

        let is_typing = self.panels.take_rebinding() || context.egui_wants_keyboard_input() || self.dialogs.is_open();
        if !is_typing {
            self.take_keys(context);
        }
        self.take_gamepad_hotkeys(!is_typing);
        let dropped = context.input(|input| input.raw.dropped_files.clone());
        let paths: Vec<PathBuf> = dropped.into_iter().filter_map(|file| file.path).collect();
        self.carry_out(paths.into_iter().map(Command::Open).collect());

        self.player.session.set_editor(
            self.dock
                .is_showing(Tab::Input)
                .then(|| self.panels.input.selected_rows()),
        );
        // Recording needs the keys for the pad.
        self.panels.input.has_keyboard &= self.player.paused || self.player.is_playing_movie();
        let has_keyboard = !is_typing && !self.panels.input.has_keyboard;
        let elapsed_time = Duration::from_secs_f64(elapsed);
        let stage = Stage {
            player: &mut self.player,
            practice: self.practice.as_mut(),
        };
        self.transport
            .run(stage, &self.settings, &self.desk, context, elapsed_time, has_keyboard);
        self.tend(context, now);
        self.player.microscope.style.colour_blind = self.settings.colour_blind;
        if self
            .player
            .microscope
            .ease(&self.player.session.host(), elapsed.min(0.05) as f32)
        {
            context.request_repaint();
        }

        let commands = self.lay_out(ui);
        if commands.iter().any(|command| !matches!(command, Command::Point(_))) {
            context.request_repaint();
        }
        self.carry_out(commands);
        if self.desk.is_fullscreen != was_fullscreen {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(self.desk.is_fullscreen));
        }
    }

    fn take_keys(&mut self, context: &Context) {
        self.panels.input.has_keyboard &= self.dock.is_showing(Tab::Input);
        let mut commands = Vec::new();
        self.panels.input.take_keys(context, &self.player, &mut commands);
        let shows_debugger = self.dock.is_showing(Tab::Debugger) || self.dock.is_showing(Tab::Trace);
        commands.extend(context.input_mut(|input| hotkeys::take_presses(&self.settings, input, shows_debugger)));
        if context.input(|input| input.key_pressed(Key::Escape)) {
            self.desk.aim = None;
        }
        self.carry_out(commands);
    }

    fn take_gamepad_hotkeys(&mut self, is_heeded: bool) {
        let is_held = |action: &Action| hotkeys::is_held_on_gamepad(&self.settings, *action, &self.desk.gamepads);
        let before = std::mem::replace(&mut self.held_on_gamepad, Action::all().filter(is_held).collect());
        let pressed = self
            .held_on_gamepad
            .iter()
            .filter(|it| is_heeded && !before.contains(it));
        self.carry_out(pressed.copied().map(Command::Do).collect());
    }

    fn lay_out(&mut self, ui: &mut Ui) -> Vec<Command> {
        let ppu = self.player.session.ppu_registers();
        let view = View {
            player: &self.player,
            settings: &self.settings,
            studies: &self.studies,
            desk: &self.desk,
            practice: self.practice.as_ref(),
            ppu,
        };
        let mut commands = Vec::new();
        if !self.desk.is_fullscreen || self.player.paused || self.dock.is_open {
            Panel::top("menu").show(ui, |ui| menu::show(ui, &view, &mut commands));
        }
        CentralPanel::no_frame()
            .frame(Frame::NONE.fill(theme::STAGE))
            .show(ui, |ui| {
                self.dock
                    .ui(ui, &mut |ui, tab| commands.extend(self.panels.show(tab, ui, &view)));
            });
        self.dialogs.show(ui.ctx(), &mut commands);
        commands
    }

    /// Saves, reloads, finished jobs and messages.
    fn tend(&mut self, context: &Context, now: f64) {
        if now - self.last_housekeeping >= HOUSEKEEPING_SECONDS {
            self.last_housekeeping = now;
            self.player.housekeep();
            let reloaded = self.reload_rebuilt_rom();
            self.player.report(reloaded, "");
            self.save_settings();
        }
        // Paused, the window still wakes to keep the take, and to notice that a script was saved.
        context.request_repaint_after_secs(HOUSEKEEPING_SECONDS as f32);
        self.tend_jobs();
        let is_judging = self.practice.as_ref().is_some_and(Practice::is_busy);
        let is_busy = self.player.catching_up().is_some() || self.player.seeking().is_some();
        // Neither a job nor a gamepad wakes the window.
        if self.studies.jobs().count() > 0 || is_judging || is_busy || !self.desk.gamepads.is_empty() {
            context.request_repaint_after_secs(0.04);
        }
        let refused = self
            .player
            .scripts()
            .filter(|(script, _)| self.player.wants_trust(script));
        let refused = refused.count();
        if std::mem::replace(&mut self.refused_scripts, refused) < refused {
            self.dock.show(Tab::Scripts);
        }
        self.show_news(now);
    }

    fn tend_jobs(&mut self) {
        let answers = self.studies.take_answers();
        self.drop_outdated_first_look();
        for answer in answers {
            let used = answer.and_then(|answer| self.use_answer(answer));
            self.player.report(used, "");
        }
        for written in self.studies.take_files() {
            let said = written.map(|path| self.say_saved(&path));
            self.player.report(said, "");
        }
        if let Some(practice) = &mut self.practice {
            if self.player.paused {
                practice.hold();
            }
            let tended = practice.tend(&mut self.player);
            self.player.report(tended, "");
        }
    }

    fn show_news(&mut self, now: f64) {
        let toasts = &mut self.desk.toasts;
        for message in self.player.news.drain(..) {
            toasts.retain(|toast| toast.message != message);
            let seconds = if message.severity == Severity::Notice {
                4.0
            } else {
                10.0
            };
            toasts.push(Toast {
                message,
                until: now + seconds,
            });
        }
        toasts.retain(|toast| toast.until > now);
        toasts.drain(..toasts.len().saturating_sub(MOST_TOASTS));
    }

    fn save_settings(&mut self) {
        if self.dock.is_open || self.settings.layout.is_some() {
            self.settings.layout = self.dock.to_text();
        }
        if let Some(saved) = self.saved_settings.as_mut().filter(|saved| **saved != self.settings) {
            *saved = self.settings.clone();
            self.player.report(self.settings.save(&self.folders.settings_file), "");
        }
    }

    /// Writes whatever is unsaved, and waits for the files that are being written.
    pub fn close(mut self) -> Result<()> {
        self.save_settings();
        let saved = self.end_practice().and(self.player.save_all());
        self.player.session.finish();
        saved.and(self.studies.finish())
    }
}
