//! The classes of a game's background tiles.

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::Name;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const LOOKS_A_ROW: usize = 12;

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
