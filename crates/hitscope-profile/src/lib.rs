//! What is known of one game, as data. A session evaluates a [`Profile`] natively, inference adds to it, and it can be
//! spelt as a script for hitscope or for another emulator.

mod file;
mod formula;
mod harm;
mod merge;
mod place;
mod routine;
mod subject;
mod terrain;

use std::collections::{BTreeMap, BTreeSet};

use hitscope_collide::Name;
use serde::{Deserialize, Serialize};

pub use formula::{Formula, Function, Operator, Register, Scope, Spelling};
pub use harm::{Edge, HarmSign, KnownHarm};
pub use place::{Address, Site};
pub use routine::{Evidence, Form, Lookup, PointSource, Reading, Role, Routine, Side, Value};
pub use subject::{Coordinate, Position, Subject};
pub use terrain::{CellSize, Map, Terrain};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub rom: String,
    pub crc32: String,
    /// The length of the longest play that has gone into it.
    pub frames: u64,
    /// The keys of all routines that were ever added, so that one which the user deletes stays away.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub seen: BTreeSet<Site>,
    /// Formulas may use these in place of addresses.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub names: BTreeMap<Name, Address>,
    pub player: Option<Player>,
    pub camera: Option<Camera>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<ObjectTable>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub harms: Vec<KnownHarm>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routines: Vec<Routine>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<Lookup>,
    pub map: Option<Map>,
    #[serde(skip_serializing_if = "Terrain::is_empty")]
    pub terrain: Terrain,
}

/// The object that the first controller moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    #[serde(default)]
    pub evidence: String,
    #[serde(flatten)]
    pub subject: Subject,
}

impl Player {
    /// The evidence that beats any other.
    pub const POINTED_OUT: &str = "the user pointed it out";

    fn is_pointed_out(&self) -> bool {
        self.evidence == Self::POINTED_OUT
    }
}

/// The bytes that follow the picture's scroll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Camera {
    pub x: Option<Address>,
    pub y: Option<Address>,
}

/// Where the positions of a kind of object begin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObjectTable {
    pub kind: Name,
    pub x: Option<Address>,
    pub y: Option<Address>,
}

impl Profile {
    pub fn of_game(rom: &str, crc32: u32) -> Self {
        Self {
            rom: rom.to_owned(),
            crc32: format!("{crc32:08X}"),
            ..Self::default()
        }
    }

    pub fn is_of(&self, crc32: u32) -> bool {
        u32::from_str_radix(&self.crc32, 16) == Ok(crc32)
    }

    pub fn records_tests(&self) -> bool {
        !self.routines.is_empty() || !self.lookups.is_empty()
    }

    /// A name for each address whose meaning is known. The user's own come first, and no address has two.
    pub fn named_addresses(&self) -> BTreeMap<Name, Address> {
        let mut pairs: Vec<(&str, [Option<Address>; 2])> = Vec::new();
        if let Some(player) = &self.player {
            let byte_of = |axis| player.subject.axis(axis).map(Coordinate::lowest_byte);
            pairs.push(("player", [byte_of(0), byte_of(1)]));
        }
        pairs.extend(self.camera.map(|camera| ("camera", [camera.x, camera.y])));
        pairs.extend(self.objects.iter().map(|table| (&*table.kind, [table.x, table.y])));

        let mut names = self.names.clone();
        for (kind, addresses) in pairs {
            let stem = kind.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
            for (axis, address) in ["x", "y"].into_iter().zip(addresses) {
                let Some(address) = address.filter(|new| names.values().all(|known| known != new)) else {
                    continue;
                };
                let numbered = (2..).map(|number| format!("{stem}{number}_{axis}"));
                let mut candidates = [format!("{stem}_{axis}")].into_iter().chain(numbered);
                let free = candidates.find(|name| !names.contains_key(name.as_str()));
                names.extend(free.map(|name| (name.into(), address)));
            }
        }
        names
    }
}

/// Stores a type as the text that it displays as, and parses from.
macro_rules! stored_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = crate::file::TextOrNumber::deserialize(deserializer)?.into_text();
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
use stored_as_text;
