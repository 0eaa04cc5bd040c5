//! The window's settings, a TOML file in the platform's configuration folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hitscope_core::{Ports, Region};
use serde::{Deserialize, Serialize};

use crate::files::{self, TEXT_LIMIT, named};
use crate::{Sort, toml_changes};

const VERSION: u32 = 1;
const RECENT_FILES: usize = 10;

pub const BUTTON_NAMES: [&str; 8] = ["a", "b", "select", "start", "up", "down", "left", "right"];

/// For each button, the name of its key and of its gamepad button.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bindings {
    pub keys: BTreeMap<String, String>,
    pub gamepad: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub volume: f32,
    pub integer_scale: bool,
    pub television_aspect: bool,
    pub crop_overscan: bool,
    pub pause_when_unfocused: bool,
    pub colour_blind: bool,
    pub gif_seconds: u32,
    pub ports: Ports,
    pub palette: Option<PathBuf>,
    pub recent: Vec<PathBuf>,
    pub players: [Bindings; 2],
    /// The keys that differ from the usual, by the name of their action. An empty one is no key.
    pub hotkeys: BTreeMap<String, String>,
    /// The gamepad's button for an action, by the action's name.
    pub gamepad_hotkeys: BTreeMap<String, String>,
    /// Draws the sprites that the limit of eight on a line would drop.
    pub all_sprites: bool,
    /// A failed attempt of a drill starts the next by itself.
    pub retry_on_failure: bool,
    /// 1 is the console's own.
    pub speed: f32,
    /// `None` leaves it to each ROM.
    pub region: Option<Region>,
    /// Frames of a game's own input lag to hide.
    pub run_ahead: u8,
    pub scanlines: bool,
    /// The arrangement of the panels, in a form that the window knows.
    pub layout: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        let bound = |names: &str| {
            BUTTON_NAMES
                .iter()
                .zip(names.split(' '))
                .map(|(button, name)| (button.to_string(), name.to_owned()))
                .collect()
        };
        let player = |keys| Bindings {
            keys: bound(keys),
            gamepad: bound("South West Select Start DPadUp DPadDown DPadLeft DPadRight"),
        };
        Self {
            version: VERSION,
            volume: 0.8,
            integer_scale: true,
            television_aspect: false,
            crop_overscan: false,
            pause_when_unfocused: false,
            colour_blind: false,
            gif_seconds: 5,
            ports: Ports::Controllers,
            palette: None,
            recent: Vec::new(),
            players: [player("X Z C Enter Up Down Left Right"), player("M N U Y I K J H")],
            hotkeys: BTreeMap::new(),
            gamepad_hotkeys: [("Retry".into(), "RightTrigger".into())].into(),
            all_sprites: false,
            retry_on_failure: true,
            speed: 1.0,
            region: None,
            run_ahead: 0,
            scanlines: false,
            layout: None,
        }
    }
}

impl Settings {
    /// A file that does not exist gives the defaults.
    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let settings: Self = toml::from_str(&files::text(&files::read(path, TEXT_LIMIT)?)).with_context(named(path))?;
        ensure!(
            settings.version <= VERSION,
            "{}: the settings are from a newer hitscope",
            path.display()
        );
        Ok(settings)
    }

    /// Only the values that have changed are touched, so the user's comments, order and other keys stay.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut text = String::new();
        let mut before = String::new();
        if path.exists() {
            text = files::text(&files::read(path, TEXT_LIMIT)?).into_owned();
            before = toml::to_string(&Self::load(path)?)?;
        }
        let changed = toml_changes::rewrite(&text, &before, &toml::to_string(self)?).with_context(named(path))?;
        crate::saves::write_in_folder(Sort::Other, path, changed.as_bytes())
    }

    pub fn add_recent(&mut self, path: &Path) {
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else {
            return;
        };
        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(RECENT_FILES);
    }
}
