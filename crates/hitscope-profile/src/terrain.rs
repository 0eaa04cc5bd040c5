//! A game's terrain: how to ask its code about a place, and the classes of its background tiles.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::Name;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Register, Site, Subject};

const LOOKS_A_ROW: usize = 12;

/// How to ask the game what its map holds at any place: stop at `from`, put the player there, run to `at`, and read the
/// answer from the register.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub from: Vec<Site>,
    pub at: Site,
    pub register: Register,
    pub size: CellSize,
    /// The bytes that the lookup goes by.
    pub player: Subject,
    /// The answers of each class.
    #[serde(default)]
    pub classes: BTreeMap<Name, BTreeSet<u8>>,
}

impl Map {
    pub fn class_of(&self, answer: u8) -> Option<&Name> {
        let mut classes = self.classes.iter();
        let (class, _) = classes.find(|(_, answers)| answers.contains(&answer))?;
        Some(class)
    }

    /// Adds what more play has shown of the same lookup.
    pub fn merge(&mut self, found: &Self) {
        if (self.at, self.register) != (found.at, found.register) {
            return;
        }
        for site in &found.from {
            if !self.from.contains(site) {
                self.from.push(*site);
            }
        }
        for (class, answers) in &found.classes {
            for &answer in answers {
                if self.class_of(answer).is_none() {
                    self.classes.entry(class.clone()).or_default().insert(answer);
                }
            }
        }
    }
}

/// The side of a map's cell, which is stored in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i32", into = "i32")]
pub enum CellSize {
    OneTile = 8,
    TwoTiles = 16,
}

impl From<CellSize> for i32 {
    fn from(size: CellSize) -> Self {
        size as Self
    }
}

impl TryFrom<i32> for CellSize {
    type Error = &'static str;

    fn try_from(pixels: i32) -> Result<Self, Self::Error> {
        match pixels {
            8 => Ok(Self::OneTile),
            16 => Ok(Self::TwoTiles),
            _ => Err("the size of a map's cell is 8 or 16"),
        }
    }
}

/// The class of each look, which is a checksum of a tile's number, pattern and palette. It is stored as each class's looks
/// in hexadecimal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terrain(pub BTreeMap<u32, Name>);

impl Terrain {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn classes(&self) -> BTreeMap<&str, BTreeSet<u32>> {
        let mut classes = BTreeMap::<&str, BTreeSet<u32>>::new();
        for (&look, class) in &self.0 {
            classes.entry(class).or_default().insert(look);
        }
        classes
    }

    /// For each class, its looks as rows of text.
    pub fn rows(&self) -> BTreeMap<&str, Vec<String>> {
        let rows_of = |looks: BTreeSet<u32>| {
            let spelled: Vec<String> = looks.iter().map(|look| format!("{look:08x}")).collect();
            spelled.chunks(LOOKS_A_ROW).map(|row| row.join(" ")).collect()
        };
        let classes = self.classes().into_iter();
        classes.map(|(class, looks)| (class, rows_of(looks))).collect()
    }
}

impl Serialize for Terrain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = self.rows().into_iter();
        serializer.collect_map(rows.map(|(class, rows)| (class, rows.join("\n") + "\n")))
    }
}

impl<'de> Deserialize<'de> for Terrain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut terrain = Self::default();
        for (class, looks) in BTreeMap::<Name, String>::deserialize(deserializer)? {
            for digits in looks.split_whitespace() {
                let look = u32::from_str_radix(digits, 16);
                let look = look.map_err(|_| D::Error::custom(format!("`{digits}` is no look")))?;
                terrain.0.insert(look, class.clone());
            }
        }
        Ok(terrain)
    }
}
