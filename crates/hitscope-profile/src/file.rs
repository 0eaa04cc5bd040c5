//! A profile as a TOML file.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use crate::Profile;

const FORMAT: &str = "hitscope-profile";
const VERSION: i64 = 1;

/// People write a number with quotes or without.
#[derive(Deserialize)]
#[serde(untagged, expecting = "text or a whole number")]
pub(crate) enum TextOrNumber {
    Text(String),
    Number(i64),
}

impl TextOrNumber {
    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
        }
    }
}

impl Profile {
    pub fn parse(text: &str) -> Result<Self> {
        let mut table: toml::Table = text.parse()?;
        let format = table.remove("format");
        ensure!(
            format.as_ref().and_then(toml::Value::as_str) == Some(FORMAT),
            "this is not a profile: it has no line `format = \"{FORMAT}\"`"
        );
        match table.remove("version").and_then(|version| version.as_integer()) {
            Some(1..=VERSION) => Ok(table.try_into()?),
            Some(newer) if newer > VERSION => bail!(
                "the profile has format version {newer}, and this hitscope reads version {VERSION}; upgrade hitscope"
            ),
            _ => bail!("the profile has no `version`"),
        }
    }

    pub fn to_toml(&self) -> String {
        let body = toml::to_string(self).expect("a profile is plain data");
        format!("format = \"{FORMAT}\"\nversion = {VERSION}\n{body}")
    }
}
