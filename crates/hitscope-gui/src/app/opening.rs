//! Opening games, movies and other files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hitscope_core::RamFill;
use hitscope_runtime::files::{self, has_extension, named};
use hitscope_runtime::player::Player;
use hitscope_runtime::{Game, Movie, Palette, ScriptSource, SeveralRoms, read_script};

use super::{App, power_on};
use crate::panels::Panels;

pub(super) const ROMS: &[&str] = &["nes", "fds", "unf", "unif", "zip", "7z", "gz"];
pub(super) const MOVIES: &[&str] = &["take", "fm2", "fm3", "bk2", "tasproj"];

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

    pub(super) fn choose_file(&mut self, what: &str, extensions: &[&str]) -> Result<()> {
        let folder = self
            .settings
            .recent
            .first()
            .and_then(|path| path.parent())
            .map(Path::to_owned);
        match self.dialogs.choose_file(what, extensions, folder) {
            Some(path) => self.open(&path),
            None => Ok(()),
        }
    }

    /// Its bundled script loads, and the one that discovery has kept.
    pub(super) fn start_game(&mut self, game: &Game) -> Result<()> {
        self.replace_player(game, None)?;
        self.desk.movie = None;
        self.settle_in(Vec::new());
        self.player.load_bundled_script();
        self.player.load_discovered_script().map(drop)
    }

    fn play_movie(&mut self, movie: &Movie) -> Result<()> {
        let game = self.player.session.game().clone();
        let scripts = self.player.scripts().map(|(source, _)| source.clone()).collect();
        self.replace_player(&game, Some(movie))?;
        self.settle_in(scripts);
        Ok(())
    }

    pub(super) fn replay_movie(&mut self, offset: i64, ram: RamFill) -> Result<()> {
        let mut movie = self.desk.movie.clone().context("no movie is open")?;
        movie.shift(offset);
        movie.power_on.ram = ram;
        self.play_movie(&movie)
    }

    fn replace_player(&mut self, game: &Game, movie: Option<&Movie>) -> Result<()> {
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
        Ok(())
    }

    pub(super) fn settle_in(&mut self, scripts: Vec<ScriptSource>) {
        for script in scripts {
            self.player.load_script(script);
        }
        if let Some(path) = &self.player.session.game().info.path {
            self.settings.add_recent(path);
        }
        let used = self.use_palette(self.settings.palette.clone());
        self.player.report(used, "");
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
