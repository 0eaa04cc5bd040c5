//! Profiles as files.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hitscope_profile::Profile;

use super::write_in_folder;
use crate::files::{self, TEXT_LIMIT, named};
use crate::{Game, Session, Sort, toml_changes};

fn parse(text: &str, game: &Game) -> Result<Profile> {
    let profile = Profile::parse(text)?;
    // A session refuses one of another game, or one whose formulas have names that are not known.
    Session::new(game, Default::default()).set_profile(Some(profile.clone().into()))?;
    Ok(profile)
}

pub fn open_profile(path: &Path, game: &Game) -> Result<Profile> {
    parse(&files::text(&files::read(path, TEXT_LIMIT)?), game).with_context(named(path))
}

/// Writes a new profile, or merges into the one that is there. A file that does not read is left alone.
pub fn keep_profile(path: &Path, found: &Profile, game: &Game) -> Result<()> {
    let bytes = path.is_file().then(|| files::read(path, TEXT_LIMIT)).transpose()?;
    let Some(bytes) = bytes.filter(|bytes| !bytes.is_empty()) else {
        return write_in_folder(Sort::Profile, path, found.to_toml().as_bytes());
    };
    let text = files::text(&bytes);
    let old = parse(&text, game).with_context(named(path))?;
    let mut new = old.clone();
    new.merge(found);
    if new == old {
        return Ok(());
    }
    let changed = toml_changes::rewrite(&text, &old.to_toml(), &new.to_toml())?;
    ensure!(
        Profile::parse(&changed).is_ok_and(|written| written == new),
        "{}: this profile is laid out so that nothing can be added to it",
        path.display()
    );
    write_in_folder(Sort::Profile, path, changed.as_bytes())
}
