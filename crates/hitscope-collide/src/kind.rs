//! Kinds of object: their colours, and which of them are meant to meet.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Name;

/// Red, green, blue and opacity.
pub type Rgba = [u8; 4];

/// As in Box2D. It selects what is shown and analysed; it never changes the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub category: u16,
    pub mask: u16,
    pub group: i16,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            category: 1,
            mask: 0xFFFF,
            group: 0,
        }
    }
}

impl Filter {
    pub fn meets(self, other: Self) -> bool {
        if self.group != 0 && self.group == other.group {
            return self.group > 0;
        }
        self.mask & other.category != 0 && other.mask & self.category != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Kind {
    pub color: Rgba,
    pub layer: i32,
    pub filter: Filter,
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            color: [255, 208, 64, 255],
            layer: 0,
            filter: Filter::default(),
        }
    }
}

impl Kind {
    /// The colour of each kind that inference names.
    pub fn inferred(name: &str) -> Self {
        let color = match name {
            "friend" | "feeler" => [255, 255, 255, 255],
            "item" => [64, 224, 224, 255],
            "platform" | "zone" => [64, 224, 96, 255],
            "tile" => [255, 152, 32, 255],
            _ => return Self::usual(name),
        };
        Self {
            color,
            ..Self::default()
        }
    }

    /// The community's habit: enemies red, the player blue, the player's attacks white.
    pub fn usual(name: &str) -> Self {
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let color = match name {
            _ if has(&["enemy", "hazard", "boss"]) => [255, 64, 64, 255],
            _ if has(&["attack", "shot", "weapon"]) => [255, 255, 255, 255],
            _ if has(&["player"]) => [64, 160, 255, 255],
            _ => return Self::default(),
        };
        Self {
            color,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kinds(pub BTreeMap<Name, Kind>);

impl Kinds {
    pub fn get(&self, name: &str) -> Kind {
        self.0.get(name).copied().unwrap_or_else(|| Kind::usual(name))
    }

    pub fn meet(&self, first: &str, second: &str) -> bool {
        self.get(first).filter.meets(self.get(second).filter)
    }
}
