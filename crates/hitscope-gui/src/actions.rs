//! What menus and keys can ask for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use egui::{Key, KeyboardShortcut, Modifiers};
use hitscope_analysis::{Report, analyse_replay};
use hitscope_discover::discover;
use hitscope_runtime::capture::Gif;
use hitscope_runtime::files::{self, has_extension};
use hitscope_runtime::job::Job;
use hitscope_runtime::{Game, Movie, read_script};

use crate::App;
use crate::panels::Tab;

const CAPTURE_SCALE: usize = 2;
pub(crate) const WRITING_GIF: &str = "Writing the GIF";
/// Two minutes.
const DISCOVERY_FRAMES: u64 = 7200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    OpenRom,
    OpenScript,
    OpenMovie,
    OpenPalette,
    OpenLab,
    Quit,
    Pause,
    StepForward,
    StepBack,
    LastHit,
    SlowMotion,
    Reset,
    Power,
    TakeOver,
    SaveSlot,
    LoadSlot,
    Undo,
    Screenshot,
    ExportGif,
    ExportMovie,
    Overlay,
    Links,
    ZoomIn,
    ZoomOut,
    Panels,
    Timeline,
    Fullscreen,
    FindHitboxes,
    Analyse,
}

pub enum Done {
    Saved(PathBuf),
    Report(Box<Report>),
    Script(PathBuf, String),
}

impl Action {
    #[rustfmt::skip]
    pub const WITH_KEYS: [Self; 21] = [
        Self::OpenRom, Self::OpenScript, Self::Quit, Self::Reset, Self::Undo, Self::Pause, Self::StepForward, Self::StepBack, Self::LastHit,
        Self::SlowMotion, Self::SaveSlot, Self::LoadSlot, Self::Screenshot, Self::ExportGif, Self::Overlay, Self::Links, Self::ZoomIn, Self::ZoomOut,
        Self::Panels, Self::Timeline, Self::Fullscreen,
    ];

    pub fn label_and_key(self) -> (&'static str, Option<KeyboardShortcut>) {
        let (plain, control) = (
            |key| Some(KeyboardShortcut::new(Modifiers::NONE, key)),
            |key| Some(KeyboardShortcut::new(Modifiers::COMMAND, key)),
        );
        match self {
            Self::OpenRom => ("Open ROM…", control(Key::O)),
            Self::OpenScript => ("Open script…", control(Key::L)),
            Self::OpenMovie => ("Play movie…", None),
            Self::OpenPalette => ("Open palette…", None),
            Self::OpenLab => ("Open the collision lab", None),
            Self::Quit => ("Quit", control(Key::Q)),
            Self::Pause => ("Pause or go on", plain(Key::Space)),
            Self::StepForward => ("Next frame", plain(Key::Period)),
            Self::StepBack => ("Previous frame", plain(Key::Comma)),
            Self::LastHit => ("Back to the last hit", plain(Key::B)),
            Self::SlowMotion => ("Slow motion", plain(Key::S)),
            Self::Reset => ("Reset", control(Key::R)),
            Self::Power => ("Power off and on", None),
            Self::TakeOver => ("Take over from the movie", None),
            Self::SaveSlot => ("Save state", plain(Key::F5)),
            Self::LoadSlot => ("Load state", plain(Key::F7)),
            Self::Undo => ("Undo load or overwrite", control(Key::Z)),
            Self::Screenshot => ("Export PNG", plain(Key::F12)),
            Self::ExportGif => ("Export GIF", plain(Key::G)),
            Self::ExportMovie => ("Export movie (FM2)", None),
            Self::Overlay => ("Overlay", plain(Key::O)),
            Self::Links => ("Links", plain(Key::L)),
            Self::ZoomIn => ("Zoom in", plain(Key::Equals)),
            Self::ZoomOut => ("Zoom out", plain(Key::Minus)),
            Self::Panels => ("Panels", plain(Key::F1)),
            Self::Timeline => ("Timeline", plain(Key::T)),
            Self::Fullscreen => ("Fullscreen", plain(Key::F11)),
            Self::FindHitboxes => ("Find hitboxes", None),
            Self::Analyse => ("Analyse the play so far", None),
        }
    }
}

impl App {
    pub(crate) fn perform(&mut self, action: Action) {
        let result = self.attempt(action);
        self.player.report(result, "");
    }

    fn attempt(&mut self, action: Action) -> Result<()> {
        let player = &mut self.player;
        let (shown, slot) = (player.shown_frame(), player.states.slot(self.slot));
        match action {
            Action::OpenRom => self.choose("NES ROMs", &["nes", "zip"])?,
            Action::OpenScript => self.choose("Lua scripts", &["lua"])?,
            Action::OpenMovie => self.choose("Movies", &["fm2", "bk2"])?,
            Action::OpenPalette => self.choose("Palettes", &["pal"])?,
            Action::OpenLab => self.start(&Game::lab(), None, Vec::new())?,
            Action::Quit => self.wants_quit = true,
            Action::Pause => player.paused ^= true,
            Action::StepForward => (player.paused, self.steps_due) = (true, self.steps_due + 1),
            Action::StepBack => self.go_to(shown.saturating_sub(1)),
            Action::LastHit => {
                let hit = player
                    .timeline
                    .last_hit_before(shown.saturating_sub(1))
                    .context("there is no earlier hit")?;
                self.show_tests_of(hit);
            }
            Action::SlowMotion => self.slow ^= true,
            Action::Reset | Action::Power => player.reset(action == Action::Power),
            Action::TakeOver => player.take_over(),
            Action::SaveSlot => {
                player.states.save(&slot, &mut player.session)?;
                player.report(Ok(()), &format!("Saved slot {}", self.slot));
            }
            Action::LoadSlot => player.load_state(&slot)?,
            Action::Undo => player.states.undo(&mut player.session)?,
            Action::Screenshot | Action::ExportGif | Action::ExportMovie => self.export(action)?,
            Action::Overlay => player.microscope.overlay ^= true,
            Action::Links => player.microscope.style.links ^= true,
            Action::ZoomIn => player.microscope.zoom_by(1.5),
            Action::ZoomOut => player.microscope.zoom_by(1.0 / 1.5),
            Action::Panels => self.panels.open ^= true,
            Action::Timeline => self.panels.timeline ^= true,
            Action::Fullscreen => self.fullscreen ^= true,
            Action::FindHitboxes => {
                let (replay, path) = (
                    player.session.replay_of_last(DISCOVERY_FRAMES),
                    self.folders.new_capture(&player.session.game().info.name, "lua")?,
                );
                self.jobs.push(Job::start("Finding hitboxes", move |progress| {
                    let found = discover(&replay, progress)?;
                    ensure!(
                        !found.routines.is_empty(),
                        "no collision code was understood; play near some enemies and try again"
                    );
                    files::write(&path, found.script()?.as_bytes())?;
                    Ok(Done::Script(path, found.headline()))
                }));
            }
            Action::Analyse => {
                let replay = player.session.replay_of_last(u64::MAX);
                self.panels.show(Tab::Findings);
                self.jobs.push(Job::start("Analysing", move |progress| {
                    Ok(Done::Report(Box::new(analyse_replay(&replay, progress)?)))
                }));
            }
        }
        self.panels.forget_slots();
        Ok(())
    }

    fn export(&mut self, action: Action) -> Result<()> {
        let (session, microscope) = (&self.player.session, &self.player.microscope);
        let style = microscope.overlay.then(|| microscope.style.clone());
        let name = |extension| self.folders.new_capture(&session.game().info.name, extension);
        if action == Action::ExportGif {
            let length = f64::from(self.settings.gif_seconds) * session.host().console.region().frames_per_second();
            let (path, replay, palette) = (
                name("gif")?,
                session.replay_of_last(length as u64 + 8),
                session.host().palette.clone(),
            );
            let frames = session.frame().saturating_sub(length as u64)..session.frame();
            let gif = Gif::create(&path, style, CAPTURE_SCALE)?;
            self.jobs.push(Job::start(WRITING_GIF, move |progress| {
                gif.write_replay(&replay, frames, palette, progress)
                    .map(|()| Done::Saved(path))
            }));
            return Ok(());
        }
        let path = name(if action == Action::Screenshot { "png" } else { "fm2" })?;
        match action {
            Action::Screenshot => files::write(&path, &session.render(style.as_ref(), CAPTURE_SCALE).to_png())?,
            _ => self.player.export_movie(&path)?,
        }
        self.finish_job(Done::Saved(path))
    }

    pub(crate) fn finish_job(&mut self, done: Done) -> Result<()> {
        match done {
            Done::Saved(path) => self.player.report(Ok(()), &format!("Saved {}", path.display())),
            Done::Report(report) => self.panels.report = Some(*report),
            Done::Script(path, headline) => {
                self.player.load_script(read_script(&path, None, false)?);
                self.player
                    .report(Ok(()), &format!("{headline}; the script is {}", path.display()));
            }
        }
        Ok(())
    }

    fn choose(&mut self, what: &str, extensions: &[&str]) -> Result<()> {
        // Filters are case-sensitive on Linux.
        let patterns: Vec<String> = extensions
            .iter()
            .flat_map(|extension| [extension.to_string(), extension.to_uppercase()])
            .collect();
        let Some(path) = rfd::FileDialog::new().add_filter(what, &patterns).pick_file() else {
            // A desktop with neither a portal nor zenity answers as a cancelled dialog does.
            self.player
                .report(Ok(()), "No file was chosen. One can also be dropped on the window.");
            return Ok(());
        };
        self.open(&path)
    }

    /// Opens any file that the window can use, by its extension.
    pub fn open(&mut self, path: &Path) -> Result<()> {
        let is = |extensions: &[&str]| extensions.iter().any(|extension| has_extension(path, extension));
        let game = self.player.session.game().clone();
        if is(&["lua"]) {
            self.player.load_script(read_script(path, None, self.trusted)?);
        } else if is(&["fm2", "bk2"]) {
            let scripts = self.player.scripts().map(|(source, _)| source.clone()).collect();
            self.start(&game, Some(&Movie::open(path)?), scripts)?;
        } else if is(&["ips", "bps"]) {
            let rom = game.info.path.context("open the ROM first, then its patch")?;
            self.start(&Game::open(&rom, &[path.to_owned()])?, None, Vec::new())?;
        } else if is(&["state"]) {
            self.player.load_state(path)?;
        } else if is(&["pal"]) {
            self.use_palette(Some(path.to_owned()))?;
        } else {
            self.start(&Game::open(path, &[])?, None, Vec::new())?;
        }
        Ok(())
    }
}
