//! The window's settings, a TOML file in the platform's configuration folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hitscope_core::{Ports, Region};
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::Sort;
use crate::files::{self, TEXT_LIMIT, named};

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
            integer_scale: false,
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
            speed: 1.0,
            region: None,
            run_ahead: 0,
            scanlines: false,
            layout: None,
        }
    }
}

/// Makes in the user's `table` the changes that lead from `before` to `after`.
fn carry_changes(table: &mut dyn TableLike, before: &dyn TableLike, after: &dyn TableLike) {
    for (key, _) in before.iter().filter(|(key, _)| !after.contains_key(key)) {
        table.remove(key);
    }
    for (key, new) in after.iter() {
        match (table.get_mut(key), before.get(key)) {
            (Some(item), Some(old)) => carry_change(item, old, new),
            _ => drop(table.insert(key, new.clone())),
        }
    }
}

fn carry_change(item: &mut Item, before: &Item, after: &Item) {
    if let (Some(table), Some(old), Some(new)) =
        (item.as_table_like_mut(), before.as_table_like(), after.as_table_like())
    {
        return carry_changes(table, old, new);
    }
    match (item, before, after) {
        (Item::ArrayOfTables(tables), Item::ArrayOfTables(old), Item::ArrayOfTables(new)) => {
            for (table, (old, new)) in tables.iter_mut().zip(old.iter().zip(new)) {
                carry_changes(table, old, new);
            }
        }
        (Item::Value(value), Item::Value(old), Item::Value(new)) => {
            if old.to_string() != new.to_string() {
                let comments = value.decor().clone();
                *value = new.clone();
                *value.decor_mut() = comments;
            }
        }
        (item, ..) => *item = after.clone(),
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
        let mut document = DocumentMut::new();
        let mut before = DocumentMut::new();
        if path.exists() {
            let bytes = files::read(path, TEXT_LIMIT)?;
            document = files::text(&bytes).parse().with_context(named(path))?;
            before = toml::to_string(&Self::load(path)?)?.parse()?;
        }
        let after: DocumentMut = toml::to_string(self)?.parse()?;
        carry_changes(document.as_table_mut(), before.as_table(), after.as_table());
        crate::saves::write_in_folder(Sort::Other, path, document.to_string().as_bytes())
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
