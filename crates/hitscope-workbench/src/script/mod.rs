//! A profile as a Lua script: for hitscope itself, or for another emulator.

mod foreign;
mod native;

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use hitscope_collide::Name;
use hitscope_formats::{Game, Location};
use hitscope_profile::{Address, Formula, Profile};
use minijinja::{Environment, Value};

pub use foreign::{Emulator, export, is_export};
pub use native::{addition_to, is_for, script};

/// A text as a string of any Lua.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            _ if letter.is_ascii_control() => drop(write!(quoted, "\\{:03}", letter as u32)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

fn hex(number: impl Into<u32>) -> String {
    format!("0x{:02X}", number.into())
}

fn render(template: &str, values: Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.add_filter("quoted", quoted);
    // A line break would end the comment that the text is written into.
    environment.add_filter("comment", |text: &str| text.replace(char::is_control, " "));
    environment.add_filter("hex", |number: u32| hex(number));
    Ok(environment.render_str(template, values)?)
}

/// The profile with names in its formulas wherever an address has one, and those names. The user's come first, then the
/// ROM's labels, then those that inference gives.
fn with_names(profile: &Profile, game: &Game) -> (Profile, BTreeMap<Name, u16>) {
    let inferred = profile.named_addresses();
    let named_in = |names: &BTreeMap<Name, Address>, address: Address| {
        let found = names.iter().find(|(_, known)| **known == address);
        found.map(|(name, _)| name.clone())
    };
    let mut named = profile.clone();
    let values = profile.routines.iter().flat_map(|routine| &routine.values);
    let taken: Vec<&str> = values.map(|value| &*value.name).chain(["x", "y"]).collect();
    let mut used = BTreeMap::new();
    let mut name_of = |address: Address| {
        let label = game.symbols.name_of(Location::Cpu(address.0)).map(Name::from);
        let candidates = [named_in(&profile.names, address), label, named_in(&inferred, address)];
        let is_usable = |name: &Name| {
            let is_free = used.get(name).is_none_or(|&known| known == address.0);
            is_free && Formula::is_name(name) && !taken.contains(&&**name)
        };
        let name = candidates.into_iter().flatten().find(is_usable)?;
        used.insert(name.clone(), address.0);
        Some(name)
    };
    let address_of = |name: &str| {
        inferred
            .get(name)
            .map(|at| at.0)
            .or_else(|| game.symbols.cpu_address(name))
    };
    let of_lookups = named
        .lookups
        .iter_mut()
        .flat_map(|it| [&mut it.screen_x, &mut it.screen_y]);
    for formula in named
        .routines
        .iter_mut()
        .flat_map(|it| it.formulas_mut())
        .chain(of_lookups)
    {
        formula.drop_names(&|name| address_of(name).filter(|_| !taken.contains(&name)));
        formula.use_names(&mut name_of);
    }
    (named, used)
}
