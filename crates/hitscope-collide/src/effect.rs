//! What a hit does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Name, Test};

/// In the order of how much a runner cares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It hurts the player.
    Hurts,
    HurtsOther,
    Collects,
    /// It stops or carries the object.
    Supports,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Effect {
    pub const ALL: [Self; 5] = [
        Self::Hurts,
        Self::HurtsOther,
        Self::Collects,
        Self::Supports,
        Self::Unknown,
    ];

    /// The word in scripts and traces.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hurts => "hurts",
            Self::HurtsOther => "hurts_other",
            Self::Collects => "collects",
            Self::Supports => "supports",
            Self::Unknown => "unknown",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|effect| effect.name() == name)
    }

    /// For people to read.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Hurts => "hurts the player",
            Self::HurtsOther => "hurts the other",
            Self::Collects => "collects",
            Self::Supports => "supports",
            Self::Unknown => "effect unknown",
        }
    }
}

/// The effect of each routine's hits. Code that serves several purposes is recorded under several names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects(BTreeMap<Name, Effect>);

impl Effects {
    pub fn set(&mut self, routine: &Name, effect: Effect) {
        self.0.insert(routine.clone(), effect);
    }

    pub fn of_routine(&self, routine: &str) -> Effect {
        self.0.get(routine).copied().unwrap_or_default()
    }

    pub fn of(&self, test: &Test) -> Effect {
        self.of_routine(&test.routine)
    }

    /// Whether any routine has this effect.
    pub fn includes(&self, effect: Effect) -> bool {
        self.0.values().any(|&known| known == effect)
    }
}
