//! Carries out what panels, menus and keys ask for, and takes in the answers of jobs.

use anyhow::{Context, Result, ensure};
use hitscope_analysis::search::Route;
use hitscope_collide::Effect;
use hitscope_discover::Study;
use hitscope_runtime::capture::Look;
use hitscope_runtime::debugger::Step;
use hitscope_runtime::player::{Explanation, RowEdit};
use hitscope_runtime::settings::Settings;
use hitscope_runtime::timeline::Incident;
use hitscope_runtime::viewers::sprite_at;
use hitscope_runtime::{Branch, Change, Game, MovieFormat, Severity, files};

use super::App;
use super::opening::{MOVIES, ROMS};
use crate::action::Action;
use crate::command::{CodePlace, Command, Finding, Lens};
use crate::dock::{Dock, Tab};
use crate::studies::{Answer, Harmed, Request, Stamp};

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

    fn obey(&mut self, command: Command) -> Result<()> {
        let player = &mut self.player;
        match command {
            Command::Do(action) => self.perform(action)?,
            Command::Fail(error) => return Err(error),
            Command::Settings(settings) => self.use_settings(*settings)?,
            Command::Show(tab) => self.dock.show(tab),
            Command::Arrange(layout) => self.dock = Dock::arranged(layout),
            Command::ShowCode(place) => self.show_code(place),
            Command::Study(request) => self.ask(request)?,
            Command::CancelJob(index) => {
                if let Some(job) = self.studies.jobs().nth(index) {
                    job.progress.cancel();
                }
            }
            Command::CancelSeek => player.cancel_seek(),
            Command::Dismiss(Finding::Probe) => self.studies.probed = None,
            Command::Dismiss(Finding::Ghost) => self.studies.haunt = None,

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
                if list.extract_if(.., |known| *known == watched).count() == 0 {
                    list.push(watched);
                }
                self.ask(Request::Plot)?;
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
            Action::OpenRom => self.choose_file("NES ROMs", ROMS)?,
            Action::OpenScript => self.choose_file("Lua scripts", &["lua"])?,
            Action::OpenMovie => self.choose_file("Movies", MOVIES)?,
            Action::OpenPalette => self.choose_file("Palettes", &["pal"])?,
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
            Action::Why => {
                self.ask(Request::Harm)?;
                self.explain();
                self.studies.awaits_harm_at = Some(Stamp::of(&self.player));
            }
            Action::Probe => self.probe_chosen()?,
            Action::FindHitboxes => self.ask(Request::Discover { hint: None })?,
            Action::Analyse => {
                self.dock.show(Tab::Findings);
                self.ask(Request::Analyse)?;
            }
            Action::EditInput => {
                player.paused = true;
                self.dock.show(Tab::Input);
                self.panels.input.begin_at(viewed);
            }

            Action::MarkIn => self.desk.clip_start = Some(viewed),
            Action::MarkOut => self.desk.clip_last = Some(viewed),
            Action::Screenshot => {
                let picture = self.capture_look().picture(&self.player.session);
                self.save_capture("png", &picture.to_png())?;
            }
            Action::ExportGif => self.export_last_seconds()?,
            Action::ExportTake => self.ask(Request::Movie(MovieFormat::Take))?,
            Action::ExportFm2 => self.ask(Request::Movie(MovieFormat::Fm2))?,
            Action::ExportBk2 => self.ask(Request::Movie(MovieFormat::Bk2))?,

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

    fn ask(&mut self, request: Request) -> Result<()> {
        if matches!(request, Request::Probe { .. }) {
            self.player.paused = true;
            self.player.go_before_fresh_hurt();
        }
        self.studies.start(request, &self.player, &self.folders)
    }

    fn go_to(&mut self, frame: u64) {
        self.player.paused = true;
        self.player.start_seek(frame);
    }

    fn show_code(&mut self, place: CodePlace) {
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

    /// A shape is inspected. A paused sprite that has none is probed.
    fn click(&mut self, pixel: [i32; 2]) -> Result<()> {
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

    fn explain(&mut self) {
        self.player.paused = true;
        self.studies.explanation = self.player.explain();
        self.studies.harm = None;
        self.studies.explained_revision = self.player.session.revision();
        self.dock.show(Tab::Why);
    }

    /// A script's hit is exact, so it stands if it is the harm. A later harm that no script saw takes its place.
    fn use_harm(&mut self, harmed: Harmed) -> Result<()> {
        const SAME_HIT_FRAMES: u64 = 4;

        let has_waited = self.studies.awaits_harm_at.take() == Some(Stamp::of(&self.player));
        let scripted = self.studies.explanation.as_ref();
        let Some(harm) = harmed.harm else {
            if scripted.is_none() && has_waited {
                let text = format!("Nothing was seen to hurt the player before frame {}", harmed.asked_at);
                self.player.say(Severity::Notice, text);
                let hint = Some(self.player.viewed_frame());
                self.ask(Request::Discover { hint })?;
            }
            return Ok(());
        };
        let is_it = |hit: &Explanation| hit.effect == Effect::Hurts && hit.test.frame + SAME_HIT_FRAMES >= harm.frame;
        if scripted.is_some_and(is_it) {
            return Ok(());
        }
        if has_waited {
            self.player.seek(harm.frame);
        }
        self.studies.explanation = None;
        self.studies.harm = Some(harm);
        Ok(())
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
        Look::plain(microscope.overlay.then(|| microscope.style.clone()), CAPTURE_SCALE)
    }

    fn export_last_seconds(&mut self) -> Result<()> {
        let session = &self.player.session;
        let length = f64::from(self.settings.gif_seconds) * session.host().console.region().frames_per_second();
        let start = session.frame().saturating_sub(length as u64).max(session.reach().start);
        self.ask(Request::Clip {
            frames: start..session.frame(),
            extension: "gif",
            look: self.capture_look(),
        })
    }

    fn save_capture(&mut self, extension: &str, bytes: &[u8]) -> Result<()> {
        let path = self
            .folders
            .new_capture(&self.player.session.game().info.name, extension)?;
        files::write(&path, bytes)?;
        self.use_answer(Answer::Saved(path))
    }

    pub(super) fn use_answer(&mut self, answer: Answer) -> Result<()> {
        match answer {
            Answer::Saved(path) => self.player.say(Severity::Notice, format!("Saved {}", path.display())),
            Answer::Report(report) => self.studies.report = Some(*report),
            Answer::Discovered { study, hint } => self.use_study(*study, hint)?,
            Answer::Probed(probed) => {
                if probed.reach.is_some() && probed.stamp == Stamp::of(&self.player) {
                    self.ask(Request::Probe {
                        pixel: probed.pixel,
                        reach: None,
                    })?;
                }
                self.studies.probed = Some(*probed);
                self.dock.show(Tab::Why);
            }
            Answer::Harmed(harmed) => self.use_harm(*harmed)?,
            Answer::Swept(swept) => {
                self.studies.swept = Some(swept);
                self.dock.show(Tab::Sweep);
            }
            Answer::Route(route) => self.use_route(*route)?,
            Answer::Ghost(haunt) => self.studies.haunt = Some(*haunt),
            Answer::LastWrite { frame, access } => {
                self.player.go_to_instruction(frame, access.cycle);
                self.show_code(CodePlace {
                    address: access.pc,
                    prg: None,
                });
                let text = format!("${:04X} wrote ${:02X} in frame {frame}", access.pc, access.value);
                self.player.say(Severity::Notice, text);
            }
            Answer::Plot(plot) => self.studies.plot = Some(plot),
        }
        Ok(())
    }

    fn use_study(&mut self, study: Study, hint: Option<u64>) -> Result<()> {
        let study = self.studies.study.insert(study);
        ensure!(
            !study.is_empty(),
            "no collision code was understood; play near some enemies, or probe a sprite"
        );
        let path = self.folders.discovered_script(self.player.session.game());
        self.player.say(
            Severity::Notice,
            format!("{}. The script is {}", study.headline(), path.display()),
        );
        self.player.load_discovered_script()?;
        // If the user has played on meanwhile, the game is not taken back to the question.
        if hint == Some(self.player.shown_frame()) {
            self.explain();
            let advice = "no routine that was understood hits just before this frame; click the player to probe it";
            ensure!(self.studies.explanation.is_some(), advice);
        }
        Ok(())
    }

    fn use_route(&mut self, route: Route) -> Result<()> {
        ensure!(route.frames > 0, "no route was found");
        for note in route.notes {
            self.player.say(Severity::Warning, note);
        }
        let frame = route.take.end() - 1;
        let name = match route.reaches_goal {
            true => format!("goal in {} frames", route.frames),
            false => format!("short of the goal, score {}", route.score),
        };
        self.dock.show(Tab::Branches);
        self.player.add_branch(Branch {
            name,
            frame,
            take: route.take,
        })
    }
}
