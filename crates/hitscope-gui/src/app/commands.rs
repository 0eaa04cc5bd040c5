//! Carries out what panels, menus and keys ask for.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hitscope_runtime::capture::Look;
use hitscope_runtime::debugger::Step;
use hitscope_runtime::player::RowEdit;
use hitscope_runtime::settings::Settings;
use hitscope_runtime::timeline::Incident;
use hitscope_runtime::viewers::sprite_at;
use hitscope_runtime::{Change, Game, Movie, MovieFormat, Severity, Sort, files};
use hitscope_workbench::script::Emulator;

use super::App;
use super::opening::{MOVIES, OTHERS, ROMS};
use super::practising::open_drill;
use crate::action::Action;
use crate::command::{Aim, CodePlace, Command, Finding, Lens};
use crate::dock::{Dock, Tab};
use crate::studies::{Export, Request};

const CAPTURE_SCALE: usize = 2;
/// A probe first maps this many pixels around the object.
const SURROUNDINGS: i32 = 40;
const ZOOM_STEP: f32 = 1.5;

impl App {
    pub(super) fn carry_out(&mut self, commands: Vec<Command>) {
        for command in commands {
            let result = self.obey(command);
            self.player.report(result, "");
        }
    }

    pub(super) fn obey(&mut self, command: Command) -> Result<()> {
        let player = &mut self.player;
        match command {
            Command::Do(action) => self.perform(action)?,
            Command::Fail(error) => return Err(error),
            Command::Settings(settings) => self.use_settings(*settings)?,
            Command::Show(tab) => self.dock.show(tab),
            Command::Arrange(layout) => self.dock = Dock::arranged(layout),
            Command::ShowCode(place) => self.show_code(place),
            Command::Study(request) => self.ask(request)?,
            Command::Export(export) => self.export(export)?,
            Command::Screenshot(mut look) => {
                let picture = look.picture(&player.session);
                self.save_capture("png", &picture.to_png())?;
            }
            Command::Aim(aim) => self.aim(aim),
            Command::MarkGoalAt(frame) => {
                self.desk.aim = None;
                self.mark_goal(frame + 1, None)?;
            }
            Command::WatchAttempt(attempt) => open_drill(&mut self.practice)?.watch(attempt, player)?,
            Command::CompareWith(path) => self.compare_with(&Movie::open(&path)?)?,
            Command::CancelJob(index) => {
                if let Some((_, progress)) = self.studies.jobs().nth(index) {
                    progress.cancel();
                }
            }
            Command::CancelSeek => player.cancel_seek(),
            Command::Dismiss(Finding::Probe) => self.studies.probed = None,
            Command::Dismiss(Finding::Ghost) => self.studies.ghost = None,

            Command::Open(path) => self.open(&path)?,
            Command::OpenMember { archive, member } => {
                self.start_game(&Game::open_member(&archive, Some(&member), &[])?)?;
            }
            Command::ReplayMovie { offset, ram } => self.replay_movie(offset, ram)?,

            Command::GoTo(frame) => self.go_to(frame),
            Command::ShowTestsOf(frame) => player.show_tests_of(frame),
            Command::GoToInstruction { frame, cycle } => player.go_to_instruction(frame, cycle),

            Command::Point(mouse) => self.transport.mouse = mouse,
            Command::Click(pixel) => self.click(pixel)?,
            Command::Grab(pixel) => player.microscope.pick(&player.session.host(), pixel),
            Command::Drag(by) => player.drag(by),
            Command::Look(lens) => self.adjust(lens),

            Command::Edit(edit) => self.edit(edit)?,
            Command::SetMode(mode) => player.mode = mode,
            Command::Branch(name) => player.branch_here(&name)?,
            Command::LoadBranch(index) => player.load_branch(index)?,
            Command::RemoveBranch(index) => player.remove_branch(index),

            Command::ChooseSlot(slot) => {
                self.desk.slot = slot;
                player.say(Severity::Notice, format!("Slot {slot}"));
            }
            Command::LoadBookmark(name) => player.load_state(&player.states.bookmark(&name)?)?,
            Command::SaveBookmark(name) => {
                player
                    .states
                    .save(&player.states.bookmark(&name)?, &mut player.session)?;
                self.desk.state_writes += 1;
            }

            Command::LoadScript(source) => player.load_script(source),
            Command::UnloadScript(name) => player.unload_script(&name),
            Command::SetOption(name, value) => player.session.set_option(&name, value),
            Command::Evaluate(code) => player.evaluate(&code),

            Command::Change(change) => player.change(change)?,
            Command::Cheats(codes) => {
                player.set_cheats(&codes)?;
                player.say(Severity::Notice, "Codes applied");
            }
            Command::ToggleWatch(watched) => {
                let list = &mut self.studies.watched;
                if list.extract_if(.., |known| known.reads_as(&watched)).count() == 0 {
                    list.push(watched);
                }
                self.keep_watches()?;
                self.ask(Request::Plot)?;
            }
            Command::NameWatch(index, name) => {
                self.studies.watched[index].name = name;
                self.keep_watches()?;
            }
            Command::ToggleBreakpoint(breakpoint) => player.toggle_breakpoint(breakpoint),
            Command::Annotate {
                location,
                label,
                comment,
            } => player.notes.set(location, &label, &comment)?,
            Command::StartRoutine(place) => {
                let path = player.start_routine(place.address, place.prg)?;
                player.say(
                    Severity::Notice,
                    format!("Edit {}; it reloads when you save it", path.display()),
                );
            }
            Command::SaveText { extension, text } => self.save_capture(extension, text.as_bytes())?,
        }
        Ok(())
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        let player = &mut self.player;
        let viewed = player.viewed_frame();
        let slot = player.states.slot(self.desk.slot);
        match action {
            Action::OpenRom => self.choose_file("NES ROMs", ROMS, Command::Open)?,
            Action::OpenScript => self.choose_file("Lua scripts", &["lua"], Command::Open)?,
            Action::OpenMovie => self.choose_file("Movies", MOVIES, Command::Open)?,
            Action::OpenPalette => self.choose_file("Palettes", &["pal"], Command::Open)?,
            Action::OpenOther => self.choose_file("Profiles, drills, patches and lists", OTHERS, Command::Open)?,
            Action::OpenDrill => self.choose_file("Drills", &["drill"], Command::Open)?,
            Action::OpenLab => self.start_game(&Game::lab())?,
            Action::Quit => self.wants_quit = true,

            Action::Pause => player.paused = !player.paused,
            Action::StepForward => {
                player.paused = true;
                self.transport.steps_due += 1;
            }
            Action::StepBack => self.go_to(viewed.saturating_sub(1)),
            // The transport looks at these keys itself.
            Action::Rewind | Action::Hurry => {}
            Action::SlowMotion => self.desk.is_slow = !self.desk.is_slow,
            Action::Reset => player.reset(false),
            Action::Power => player.reset(true),
            Action::SwitchSide => player.switch_disk_side()?,
            Action::TakeOver => player.take_over(),
            Action::SaveSlot => {
                player.states.save(&slot, &mut player.session)?;
                player.say(Severity::Notice, format!("Saved slot {}", self.desk.slot));
                self.desk.state_writes += 1;
            }
            Action::LoadSlot => player.load_state(&slot)?,
            Action::Undo => {
                player.undo()?;
                self.desk.state_writes += 1;
            }
            Action::Redo => player.redo()?,

            Action::LastHit => {
                player.show_last_hit()?;
                if !self.dock.is_open {
                    self.dock.show(Tab::Inspect);
                }
            }
            Action::PreviousHit => player.show_incident(Incident::Hit, false)?,
            Action::NextHit => player.show_incident(Incident::Hit, true)?,
            Action::PreviousNearMiss => player.show_incident(Incident::NearMiss, false)?,
            Action::NextNearMiss => player.show_incident(Incident::NearMiss, true)?,
            Action::Why => self.ask_why()?,
            Action::Probe => self.probe_chosen()?,
            Action::FindHitboxes => self.ask(Request::Discover { hint: None })?,
            Action::Analyse => {
                self.dock.show(Tab::Findings);
                self.ask(Request::Analyse)?;
            }
            Action::CloseCalls => {
                self.dock.show(Tab::Findings);
                self.ask(Request::CloseCalls)?;
            }
            Action::Map => {
                self.dock.show(Tab::Map);
                self.ask(Request::Map)?;
            }
            Action::Compare => self.choose_file("Movies", MOVIES, Command::CompareWith)?,
            Action::PointOutPlayer => self.aim(Aim::Player),
            Action::SearchToPlace => self.aim(Aim::Destination),
            Action::MarkStart => {
                self.end_practice()?;
                self.mark_start();
            }
            Action::MarkGoal => self.mark_goal(viewed + 1, None)?,
            Action::Retry => open_drill(&mut self.practice)?.retry(player)?,
            Action::EndPractice => self.end_practice()?,
            Action::EditInput => {
                player.paused = true;
                self.dock.show(Tab::Input);
                self.panels.input.begin_at(viewed);
            }

            Action::MarkIn => self.desk.clip_start = Some(viewed),
            Action::MarkOut => self.desk.clip_last = Some(viewed),
            Action::Screenshot => self.obey(Command::Screenshot(self.capture_look()))?,
            Action::ExportGif => self.export_last_seconds()?,
            Action::ExportTake => self.export(Export::Movie(MovieFormat::Take))?,
            Action::ExportFm2 => self.export(Export::Movie(MovieFormat::Fm2))?,
            Action::ExportBk2 => self.export(Export::Movie(MovieFormat::Bk2))?,
            Action::ExportDrill => {
                let bytes = open_drill(&mut self.practice)?.drill.to_bytes();
                self.save_capture("drill", &bytes)?;
            }
            Action::ExportPage => self.export(Export::Page { with_rom: false })?,
            Action::ExportPageWithRom => self.export(Export::Page { with_rom: true })?,
            Action::ExportAtlas => self.export(Export::Atlas)?,
            Action::ExportMap => self.export(Export::Map)?,
            Action::ExportForFceux => self.export(Export::Script(Emulator::Fceux))?,
            Action::ExportForMesen => self.export(Export::Script(Emulator::Mesen2))?,
            Action::ExportForBizhawk => self.export(Export::Script(Emulator::Bizhawk))?,

            Action::Overlay => player.microscope.overlay ^= true,
            Action::Links => player.microscope.style.links ^= true,
            Action::Terrain => {
                let hidden = &mut player.microscope.style.hidden_kinds;
                if !hidden.remove("terrain") {
                    hidden.insert("terrain".into());
                }
            }
            Action::ZoomIn => player.microscope.zoom_by(ZOOM_STEP),
            Action::ZoomOut => player.microscope.zoom_by(1.0 / ZOOM_STEP),
            Action::Panels => self.dock.toggle(),
            Action::Timeline if self.dock.is_showing(Tab::Timeline) => self.dock.hide(Tab::Timeline),
            Action::Timeline => self.dock.show(Tab::Timeline),
            Action::Fullscreen => self.desk.is_fullscreen ^= true,

            Action::StepInto => player.step(Step::Into),
            Action::StepOver => player.step(Step::Over),
            Action::StepOut => player.step(Step::Out),
            Action::StepInstructionBack => player.step_back()?,
        }
        Ok(())
    }

    pub(super) fn ask(&mut self, request: Request) -> Result<()> {
        if matches!(request, Request::Probe { .. }) {
            self.player.paused = true;
            self.player.go_before_fresh_hurt();
        }
        self.studies.start(request, &self.player)
    }

    fn export(&mut self, export: Export) -> Result<()> {
        self.studies.export(export, &self.player, &self.folders)
    }

    fn aim(&mut self, aim: Aim) {
        self.player.paused = true;
        self.desk.aim = Some(aim);
    }

    fn compare_with(&mut self, movie: &Movie) -> Result<()> {
        let game = self.player.session.game();
        ensure!(!movie.is_for_another_rom(game), "{} is of another ROM", movie.name);
        self.ask(Request::Compare {
            name: movie.name.clone(),
            take: Box::new(movie.take(game)),
        })
    }

    fn go_to(&mut self, frame: u64) {
        self.player.paused = true;
        self.player.start_seek(frame);
    }

    pub(super) fn show_code(&mut self, place: CodePlace) {
        self.player.paused = true;
        self.panels.debugger.go_to(place, &self.player);
        self.dock.show(Tab::Debugger);
    }

    fn use_settings(&mut self, settings: Settings) -> Result<()> {
        let old = std::mem::replace(&mut self.settings, settings);
        if old.ports != self.settings.ports {
            self.player.change(Change::Ports(self.settings.ports))?;
        }
        if old.palette != self.settings.palette {
            self.use_palette(self.settings.palette.clone())?;
        }
        Ok(())
    }

    fn adjust(&mut self, lens: Lens) {
        let microscope = &mut self.player.microscope;
        match lens {
            Lens::Choose(object) => microscope.chosen = Some(object),
            Lens::Style(style) => microscope.style = style,
            Lens::ZoomTo(zoom) => microscope.zoom_by(zoom / microscope.target_zoom),
            Lens::Trails(is_on) => microscope.trails = is_on,
            Lens::Linger(is_on) => microscope.linger = is_on,
            Lens::PauseRule(rule) => microscope.pause_rule = rule,
            Lens::Heed(effect, true) => drop(microscope.unheeded.remove(&effect)),
            Lens::Heed(effect, false) => drop(microscope.unheeded.insert(effect)),
        }
    }

    fn click(&mut self, pixel: [i32; 2]) -> Result<()> {
        match self.desk.aim.take() {
            Some(Aim::Goal) => self.mark_goal(self.player.session.frame(), Some(pixel)),
            Some(Aim::Destination) => self.ask(self.panels.search.request(&self.player, Some(pixel))),
            Some(Aim::Player) => self.ask(Request::PointOutPlayer(pixel)),
            None => self.inspect(pixel),
        }
    }

    /// A shape is inspected. A paused sprite that has none is probed.
    fn inspect(&mut self, pixel: [i32; 2]) -> Result<()> {
        let host = self.player.session.host();
        self.player.microscope.pick(&host, pixel);
        self.desk.sprite = sprite_at(&host.console, pixel);
        drop(host);
        if self.dock.is_showing(Tab::Video) {
            return Ok(());
        }
        if self.player.microscope.chosen.is_some() {
            self.dock.show(Tab::Inspect);
        } else if self.player.paused && self.desk.sprite.is_some() {
            self.ask(Request::Probe {
                pixel,
                reach: Some(SURROUNDINGS),
            })?;
        }
        Ok(())
    }

    /// The sprite under the mouse, or else one of the chosen object's.
    fn probe_chosen(&mut self) -> Result<()> {
        let host = self.player.session.host();
        let mut pixels = vec![[self.transport.mouse.x, self.transport.mouse.y]];
        if let Some(inspection) = self.player.microscope.inspect(&host) {
            let bounds = inspection.shape.geometry.bounds();
            pixels.push([bounds.x + bounds.w / 2, bounds.y + bounds.h / 2]);
            pixels.push([bounds.x, bounds.y]);
        }
        let pixel = pixels
            .into_iter()
            .find(|&pixel| sprite_at(&host.console, pixel).is_some());
        drop(host);
        let pixel = pixel.context("point at a sprite or choose a shape, then probe")?;
        self.ask(Request::Probe {
            pixel,
            reach: Some(SURROUNDINGS),
        })
    }

    fn edit(&mut self, edit: RowEdit) -> Result<()> {
        let is_new_input = !matches!(
            edit,
            RowEdit::Paint { continues: true, .. } | RowEdit::SetMarker(_) | RowEdit::RemoveMarker(_)
        );
        if is_new_input && self.panels.input.wants_ghost {
            self.ask(Request::Ghost {
                branch: None,
                around: self.player.viewed_frame(),
            })?;
        }
        self.player.edit_rows(edit)
    }

    fn capture_look(&self) -> Look {
        let microscope = &self.player.microscope;
        let mut look = Look::plain(microscope.overlay.then(|| microscope.style.clone()), CAPTURE_SCALE);
        look.measured = microscope.chosen.clone();
        look
    }

    fn export_last_seconds(&mut self) -> Result<()> {
        let session = &self.player.session;
        let length = f64::from(self.settings.gif_seconds) * session.host().console.region().frames_per_second();
        let start = session.frame().saturating_sub(length as u64).max(session.reach().start);
        self.export(Export::Clip {
            frames: start..session.frame(),
            extension: "gif",
            look: self.capture_look(),
        })
    }

    fn save_capture(&mut self, extension: &str, bytes: &[u8]) -> Result<()> {
        let path = self
            .folders
            .new_capture(&self.player.session.game().info.name, extension)?;
        files::write_as(Sort::of_name(&path), &path, bytes)?;
        self.say_saved(&path);
        Ok(())
    }

    pub(super) fn say_saved(&mut self, path: &Path) {
        self.player.say(Severity::Notice, format!("Saved {}", path.display()));
    }
}
