//! The window's state, and one turn of its loop.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use egui::{Context, Key, TextureId, Ui, ViewportCommand};
use hitscope_core::{Buttons, Input, Outputs, PowerOn, Region, Zapper};
use hitscope_runtime::files::{self, named};
use hitscope_runtime::job::Job;
use hitscope_runtime::pacing::Pacer;
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::{Folders, SLOTS};
use hitscope_runtime::settings::Settings;
use hitscope_runtime::{Game, Message, Movie, Palette, ScriptSource, Severity};

use crate::actions::{Action, Done, WRITING_GIF};
use crate::panels::{Panels, Tab};
use crate::{input, theme};

pub(crate) const REWIND_KEY: Key = Key::Backspace;
pub(crate) const FAST_KEY: Key = Key::F;
const FAST_SPEED: f64 = 5.0;
const SLOW_SPEED: f64 = 0.25;
const REWIND_SPEED: u64 = 2;
const HOUSEKEEPING_SECONDS: f64 = 0.5;

/// What the command line asks the window to open.
pub struct Launch {
    pub game: Game,
    pub movie: Option<Movie>,
    pub scripts: Vec<ScriptSource>,
    pub region: Option<Region>,
    pub trusted: bool,
}

pub struct App {
    pub player: Player,
    pub(crate) settings: Settings,
    /// `None` if the file could not be read, and so must not be replaced.
    saved_settings: Option<Settings>,
    pub(crate) folders: Folders,
    pub(crate) panels: Panels,
    pub(crate) jobs: Vec<Job<Done>>,
    pub(crate) toasts: Vec<(Message, f64)>,
    pub(crate) picture: TextureId,
    pub(crate) gamepads: Vec<Vec<String>>,
    pub(crate) sound: Vec<i16>,
    pub(crate) slot: u8,
    pub(crate) slow: bool,
    pub(crate) steps_due: u32,
    pub(crate) fullscreen: bool,
    pub(crate) wants_quit: bool,
    pub(crate) trusted: bool,
    /// The part of a drag that is less than a pixel.
    pub(crate) drag_rest: egui::Vec2,
    region: Option<Region>,
    pacer: Pacer,
    tapped: [Buttons; 4],
    last_turn: Option<f64>,
    last_housekeeping: f64,
}

impl App {
    pub fn new(launch: Launch, folders: Folders) -> Result<Self> {
        let loaded = Settings::load(&folders.settings_file);
        let saved_settings = loaded.as_ref().ok().cloned();
        let settings = saved_settings.clone().unwrap_or_default();
        let power_on = PowerOn {
            region: launch.region,
            ports: settings.ports,
            ..PowerOn::default()
        };
        let mut app = Self {
            player: Player::new(&launch.game, launch.movie.as_ref(), power_on, &folders)?,
            settings,
            saved_settings,
            folders,
            panels: Panels::default(),
            jobs: Vec::new(),
            toasts: Vec::new(),
            picture: TextureId::default(),
            gamepads: Vec::new(),
            sound: Vec::new(),
            slot: 1,
            slow: false,
            steps_due: 0,
            fullscreen: false,
            wants_quit: false,
            trusted: launch.trusted,
            drag_rest: egui::Vec2::ZERO,
            region: launch.region,
            pacer: Pacer::default(),
            tapped: Default::default(),
            last_turn: None,
            last_housekeeping: 0.0,
        };
        app.player.report(
            loaded
                .map(drop)
                .context("the settings were not loaded, and will not be saved"),
            "",
        );
        app.settle_in(launch.scripts);
        app.player.say(
            Severity::Notice,
            "Arrows move, Z is B, X is A, C is Select, Enter is Start. Space pauses, F1 opens the panels.",
        );
        Ok(app)
    }

    /// Replaces the game. With no scripts, the bundled one loads.
    pub(crate) fn start(&mut self, game: &Game, movie: Option<&Movie>, scripts: Vec<ScriptSource>) -> Result<()> {
        self.player.flush_battery()?;
        self.player = Player::new(
            game,
            movie,
            PowerOn {
                region: self.region,
                ports: self.settings.ports,
                ..PowerOn::default()
            },
            &self.folders,
        )?;
        self.panels.forget_game();
        self.abandon_studies();
        if scripts.is_empty() {
            self.player.load_bundled_script();
        }
        self.settle_in(scripts);
        Ok(())
    }

    /// Stops the jobs whose results belong to the game that was running. A GIF is still wanted.
    fn abandon_studies(&mut self) {
        self.jobs
            .extract_if(.., |job| job.title != WRITING_GIF)
            .for_each(|job| job.progress.cancel());
    }

    fn settle_in(&mut self, scripts: Vec<ScriptSource>) {
        scripts.into_iter().for_each(|script| self.player.load_script(script));
        self.player
            .session
            .game()
            .info
            .path
            .iter()
            .for_each(|path| self.settings.add_recent(path));
        let result = self.use_palette(self.settings.palette.clone());
        self.player.report(result, "");
    }

    pub(crate) fn use_palette(&mut self, path: Option<PathBuf>) -> Result<()> {
        let mut host = self.player.session.host_mut();
        host.palette = match &path {
            Some(path) => Palette::from_file(&files::read(path, files::TEXT_LIMIT)?).with_context(named(path))?,
            None => Palette::of(host.console.region()),
        };
        self.settings.palette = path;
        Ok(())
    }

    pub(crate) fn go_to(&mut self, frame: u64) {
        self.player.paused = true;
        self.player.seek(frame);
    }

    pub(crate) fn show_tests_of(&mut self, frame: u64) {
        self.player.show_tests_of(frame);
        if self.player.microscope.chosen.is_some() && !self.panels.open {
            self.panels.show(Tab::Inspect);
        }
    }

    /// Takes input, runs the frames that are due, and lays the window out.
    pub fn update(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        let now = context.input(|input| input.time);
        let elapsed = self.last_turn.replace(now).map_or_else(
            || {
                theme::apply(context);
                0.0
            },
            |last| (now - last).max(0.0),
        );
        let was_fullscreen = self.fullscreen;
        let has_keyboard = !context.egui_wants_keyboard_input() && self.panels.rebinding.is_none();
        if has_keyboard {
            self.take_shortcuts(context);
        }
        for path in context.input(|input| {
            input
                .raw
                .dropped_files
                .iter()
                .filter_map(|file| file.path.clone())
                .collect::<Vec<_>>()
        }) {
            let opened = self.open(&path);
            self.player.report(opened, "");
        }
        self.run_game(context, Duration::from_secs_f64(elapsed), has_keyboard);
        self.tend(context, now);

        self.player.microscope.style.colour_blind = self.settings.colour_blind;
        if self
            .player
            .microscope
            .ease(&self.player.session.host(), elapsed.min(0.05) as f32)
        {
            context.request_repaint();
        }
        self.menu_bar(ui);
        self.side_panel(ui);
        self.timeline_panel(ui);
        self.screen(ui);
        if self.fullscreen != was_fullscreen {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(self.fullscreen));
        }
    }

    fn take_shortcuts(&mut self, context: &Context) {
        // A key that a player has bound to a button is no shortcut.
        let bound: Vec<Key> = self
            .settings
            .players
            .iter()
            .flat_map(|player| player.keys.values())
            .filter_map(|name| Key::from_name(name))
            .collect();
        for action in Action::WITH_KEYS {
            let shortcut = action
                .label_and_key()
                .1
                .filter(|shortcut| shortcut.modifiers.any() || !bound.contains(&shortcut.logical_key));
            let presses = shortcut.map_or(0, |shortcut| {
                context.input_mut(|input| input.count_and_consume_key(shortcut.modifiers, shortcut.logical_key))
            });
            (0..presses).for_each(|_| self.perform(action));
        }
        if let Some(slot) = SLOTS.into_iter().find(|slot| {
            Key::from_name(&slot.to_string()).is_some_and(|key| context.input(|input| input.key_pressed(key)))
        }) {
            self.slot = slot;
            self.player.say(Severity::Notice, format!("Slot {slot}"));
        }
    }

    fn run_game(&mut self, context: &Context, elapsed: Duration, has_keyboard: bool) {
        let (pads, rewinds, hurries, focused) = context.input(|input| {
            let keyboard = has_keyboard.then_some(input);
            self.player.session.host_mut().keys = keyboard
                .iter()
                .flat_map(|input| &input.keys_down)
                .map(|key| key.name().to_owned())
                .collect();
            let pads: [Buttons; 4] = std::array::from_fn(|index| {
                input::buttons(
                    &self.settings.players[index % 2],
                    keyboard.filter(|_| index < 2),
                    self.gamepads.get(index).map_or(&[], Vec::as_slice),
                )
            });
            (
                pads,
                has_keyboard && input.key_down(REWIND_KEY),
                has_keyboard && input.key_down(FAST_KEY),
                input.focused,
            )
        });
        let running = rewinds || !self.player.paused && (focused || !self.settings.pause_when_unfocused);
        let speed = if hurries {
            FAST_SPEED
        } else if self.slow {
            SLOW_SPEED
        } else {
            1.0
        };
        let rate = self.player.session.host().console.region().frames_per_second() * speed;
        let due = if running {
            self.pacer.frames_due(elapsed, rate)
        } else {
            0
        };
        self.tapped =
            std::array::from_fn(|index| pads[index] | if running { self.tapped[index] } else { Buttons::empty() });
        self.player.session.set_outputs(Outputs {
            picture: true,
            sound: running && speed == 1.0,
        });

        if rewinds && due > 0 {
            self.player
                .seek(self.player.shown_frame().saturating_sub(u64::from(due) * REWIND_SPEED));
        }
        let steps = std::mem::take(&mut self.steps_due);
        for index in 0..if rewinds { 0 } else { due + steps } {
            if self.player.paused && index >= steps {
                break;
            }
            let mouse = self.player.session.host().mouse;
            let y = u8::try_from(mouse.y)
                .ok()
                .filter(|_| !mouse.buttons[1] && (0..256).contains(&mouse.x))
                .unwrap_or(255);
            let zapper = Zapper {
                x: mouse.x as u8,
                y,
                trigger: mouse.buttons[0] || mouse.buttons[1],
            };
            let zapper = if self.settings.ports == hitscope_core::Ports::Zapper {
                zapper
            } else {
                Zapper::default()
            };
            self.player.advance(Input {
                pads: if index == 0 {
                    std::mem::take(&mut self.tapped)
                } else {
                    pads
                },
                zapper,
            });
            self.sound.extend(self.player.session.host().console.samples());
        }
        if running {
            context.request_repaint_after(self.pacer.time_to_next(rate));
        }
    }

    /// Saves, reloads, finished jobs and messages.
    fn tend(&mut self, context: &Context, now: f64) {
        if now - self.last_housekeeping >= HOUSEKEEPING_SECONDS {
            self.last_housekeeping = now;
            self.player.housekeep();
            self.save_settings();
        }
        // Paused, the window wakes only to notice that a script was saved.
        if self.player.scripts().any(|(source, _)| source.path.is_some()) || !self.toasts.is_empty() {
            context.request_repaint_after_secs(HOUSEKEEPING_SECONDS as f32);
        }
        if !self.jobs.is_empty() {
            context.request_repaint_after_secs(0.1);
        }
        for job in self.jobs.extract_if(.., |job| job.is_finished()).collect::<Vec<_>>() {
            let result = job.wait().and_then(|done| self.finish_job(done));
            self.player.report(result, "");
        }
        for message in self.player.news.drain(..) {
            self.toasts.retain(|(shown, _)| *shown != message);
            let seconds = if message.severity == Severity::Notice {
                4.0
            } else {
                10.0
            };
            self.toasts.push((message, now + seconds));
        }
        self.toasts.retain(|(_, until)| *until > now);
        self.toasts.drain(..self.toasts.len().saturating_sub(4));
    }

    fn save_settings(&mut self) {
        if let Some(saved) = self.saved_settings.as_mut().filter(|saved| **saved != self.settings) {
            *saved = self.settings.clone();
            self.player.report(self.settings.save(&self.folders.settings_file), "");
        }
    }

    /// Writes whatever is unsaved, and waits for a GIF that is being written.
    pub fn close(mut self) -> Result<()> {
        self.save_settings();
        let flushed = self.player.flush_battery();
        self.player.session.finish();
        self.abandon_studies();
        self.jobs.into_iter().for_each(|job| drop(job.wait()));
        flushed
    }
}
