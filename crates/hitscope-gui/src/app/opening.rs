//! Opening games, movies and other files.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use hitscope_core::RamFill;
use hitscope_profile::Profile;
use hitscope_runtime::debugger::{parse_watches, spell_watches};
use hitscope_runtime::files::{self, has_extension, named};
use hitscope_runtime::player::Player;
use hitscope_runtime::saves::write_in_folder;
use hitscope_runtime::{
    Change, Game, Movie, Palette, ScriptSource, SeveralRoms, Severity, Sort, parse_cheats, read_script,
};

use super::{App, power_on};
use crate::dialogs::Purpose;
use crate::dock::Tab;
use crate::panels::Panels;
use crate::practice::Practice;

pub(super) const ROMS: &[&str] = &["nes", "fds", "unf", "unif", "zip", "7z", "gz"];
pub(super) const MOVIES: &[&str] = &["take", "fm2", "fm3", "bk2", "tasproj", "mmo"];

pub(super) const OTHERS: &[&str] = &["profile", "drill", "ips", "bps", "ups", "cht", "wch", "state"];

fn read_text(path: &Path) -> Result<String> {
    Ok(files::text(&files::read(path, files::TEXT_LIMIT)?).into_owned())
}

fn rom_modified(game: &Game) -> Option<SystemTime> {
    game.info.path.as_ref()?.metadata().ok()?.modified().ok()
}

impl App {
    /// Opens any file that the window can use, by its extension.
    pub fn open(&mut self, path: &Path) -> Result<()> {
        let is = |extensions: &[&str]| extensions.iter().any(|extension| has_extension(path, extension));
        if is(&["lua"]) {
            self.player.load_script(read_script(path, None, self.trusted)?);
        } else if is(MOVIES) {
            let movie = Movie::open(path)?;
            self.play_movie(&movie)?;
            self.desk.movie = Some(movie);
        } else if is(&["ips", "bps", "ups"]) {
            let info = &self.player.session.game().info;
            let rom = info.path.as_ref().context("open the ROM first, then its patch")?;
            let patched = Game::open_member(rom, info.member.as_deref(), &[path.to_owned()])?;
            self.start_game(&patched)?;
        } else if is(&["state"]) {
            self.player.load_state(path)?;
        } else if is(&["profile"]) {
            self.player.load_profile(path)?;
        } else if is(&["drill"]) {
            let folder = self.folders.drills(self.player.session.game());
            self.begin_practice(Practice::open(path, &folder)?)?;
        } else if is(&["cht"]) {
            let cheats = parse_cheats(&read_text(path)?).with_context(named(path))?;
            let text = format!("Cheats that are on: {}", cheats.len());
            self.player.change(Change::Cheats(cheats))?;
            self.player.say(Severity::Notice, text);
        } else if is(&["wch"]) {
            self.add_watches(path)?;
            self.keep_watches()?;
            self.dock.show(Tab::Values);
        } else if is(&["pal"]) {
            self.use_palette(Some(path.to_owned()))?;
        } else {
            self.open_rom(path)?;
        }
        Ok(())
    }

    fn open_rom(&mut self, path: &Path) -> Result<()> {
        match Game::open(path, &[]) {
            Ok(game) => self.start_game(&game),
            Err(error) => {
                let SeveralRoms(members) = error.downcast::<SeveralRoms>()?;
                self.dialogs.choose_member(path.to_owned(), members);
                Ok(())
            }
        }
    }

    pub(super) fn choose_file(&mut self, what: &str, extensions: &[&str], purpose: Purpose) -> Result<()> {
        let folder = self
            .settings
            .recent
            .first()
            .and_then(|path| path.parent())
            .map(Path::to_owned);
        match self.dialogs.choose_file(what, extensions, folder, purpose) {
            Some(command) => self.obey(command),
            None => Ok(()),
        }
    }

    /// Its bundled script loads, and what is kept for it.
    pub(super) fn start_game(&mut self, game: &Game) -> Result<()> {
        self.replace_player(game, None)?;
        self.desk.movie = None;
        self.settle_in(Vec::new(), None);
        self.player.load_bundled_script();
        self.player.load_discovered_script().map(drop)
    }

    fn play_movie(&mut self, movie: &Movie) -> Result<()> {
        let game = self.player.session.game().clone();
        let scripts = self.player.scripts().map(|(source, _)| source.clone()).collect();
        let profile = self.player.session.profile().map(|known| Profile::clone(known));
        self.replace_player(&game, Some(movie))?;
        self.settle_in(scripts, profile);
        Ok(())
    }

    /// If the ROM's file has changed, plays the take on the new build, up to the same frame.
    pub(super) fn reload_rebuilt_rom(&mut self) -> Result<()> {
        let old = self.player.session.game();
        let modified = rom_modified(old);
        let has_changed = std::mem::replace(&mut self.rom_modified, modified) != modified;
        let Some(path) = old.info.path.as_ref().filter(|_| has_changed) else {
            return Ok(());
        };
        // A file that is half written will change again.
        let game = match Game::open_member(path, old.info.member.as_deref(), &old.info.patches) {
            Ok(game) if game.file != old.file => game,
            _ => return Ok(()),
        };
        let movie = Movie::of_earlier_build(&self.player.session.take());
        let scripts = self.player.scripts().map(|(source, _)| source.clone()).collect();
        let frame = self.player.viewed_frame();
        let was_paused = self.player.paused;
        self.replace_player(&game, Some(&movie))?;
        self.settle_in(scripts, None);
        self.player.paused = was_paused;
        self.player.start_seek(frame);
        let text = format!("The ROM has changed. The take is replayed up to frame {frame}.");
        self.player.say(Severity::Notice, text);
        if game.rom.battery {
            let text = "The battery save is not written until you open the ROM again.";
            self.player.say(Severity::Warning, text);
        }
        Ok(())
    }

    fn offer_patch(&mut self) {
        if let Some(patch) = self.player.session.game().patch_beside() {
            let name = patch.file_name().unwrap_or_default().display();
            let text = format!("{name} lies beside this ROM. The File menu applies it.");
            self.player.say(Severity::Notice, text);
        }
    }

    pub(super) fn replay_movie(&mut self, offset: i64, ram: RamFill) -> Result<()> {
        let mut movie = self.desk.movie.clone().context("no movie is open")?;
        movie.shift(offset);
        movie.power_on.ram = ram;
        self.play_movie(&movie)
    }

    fn replace_player(&mut self, game: &Game, movie: Option<&Movie>) -> Result<()> {
        self.end_practice()?;
        self.player.save_all()?;
        self.player = Player::new(
            game,
            movie,
            power_on(game, &self.settings, self.region, self.ram),
            &self.folders,
        )?;
        self.panels = Panels::default();
        self.studies.forget_game();
        self.transport.forget_game();
        self.desk.clip_start = None;
        self.desk.clip_last = None;
        self.desk.drill_start = None;
        self.desk.aim = None;
        Ok(())
    }

    pub(super) fn settle_in(&mut self, scripts: Vec<ScriptSource>, profile: Option<Profile>) {
        let loaded = match profile {
            Some(profile) => self.player.use_profile(profile),
            None if self.wants_kept_profile => self.player.load_kept_profile(),
            None => Ok(()),
        };
        self.player.report(loaded, "");
        self.rom_modified = rom_modified(self.player.session.game());
        self.offer_patch();
        self.list_drills();
        let watches = self.folders.watches(self.player.session.game());
        if watches.exists() {
            let loaded = self.add_watches(&watches);
            self.player.report(loaded, "");
        }
        for script in scripts {
            self.player.load_script(script);
        }
        if let Some(path) = &self.player.session.game().info.path {
            self.settings.add_recent(path);
        }
        let used = self.use_palette(self.settings.palette.clone());
        self.player.report(used, "");
    }

    fn add_watches(&mut self, path: &Path) -> Result<()> {
        for watched in parse_watches(&read_text(path)?).with_context(named(path))? {
            self.studies.watched.retain(|known| !known.reads_as(&watched));
            self.studies.watched.push(watched);
        }
        Ok(())
    }

    pub(super) fn keep_watches(&self) -> Result<()> {
        let path = self.folders.watches(self.player.session.game());
        write_in_folder(
            Sort::of_name(&path),
            &path,
            spell_watches(&self.studies.watched).as_bytes(),
        )
    }

    pub(super) fn use_palette(&mut self, path: Option<PathBuf>) -> Result<()> {
        let palette = match &path {
            Some(path) => Palette::from_file(&files::read(path, files::TEXT_LIMIT)?).with_context(named(path))?,
            None => Palette::of(self.player.session.host().console.region()),
        };
        self.player.session.set_palette(palette);
        self.settings.palette = path;
        Ok(())
    }
}
