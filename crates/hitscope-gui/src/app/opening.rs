//! Opening games, movies and other files.

use std::path::{Path, PathBuf};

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
pub(super) const MOVIES: &[&str] = &["take", "fm2", "fm3", "bk2", "tasproj"];

pub(super) const OTHERS: &[&str] = &["profile", "drill", "ips", "bps", "ups", "cht", "wch", "state"];

fn read_text(path: &Path) -> Result<String> {
    Ok(files::text(&files::read(path, files::TEXT_LIMIT)?).into_owned())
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
            let rom = self
                .player
                .session
                .game()
                .info
                .path
                .clone()
                .context("open the ROM first, then its patch")?;
            self.start_game(&Game::open(&rom, &[path.to_owned()])?)?;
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
