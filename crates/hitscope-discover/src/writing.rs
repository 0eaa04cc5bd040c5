//! A study as Lua: a new script, or an addition to one that the user may have edited.

use std::collections::BTreeSet;

use anyhow::Result;
use hitscope_probe::Looks;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::machine::Site;
use crate::script::RoutineText;
use crate::{Discovery, Routine, Study};

const KINDS: [(&str, &str); 10] = [
    ("player", "blue"),
    ("friend", "white"),
    ("shot", "white"),
    ("enemy", "red"),
    ("item", "cyan"),
    ("platform", "green"),
    ("object", "yellow"),
    ("zone", "green"),
    ("feeler", "white"),
    ("tile", "orange"),
];
const HELPERS: [&str; 6] = ["word", "signed", "share", "on_screen", "diamond", "caller"];
const LOOKS_A_ROW: usize = 12;

#[derive(Serialize)]
struct Entry<'a> {
    routine: &'a Routine,
    text: &'a RoutineText,
    /// It makes the routine's variables unlike any other's.
    tag: String,
    uses_cpu: bool,
}

/// The name with the lowest number that is not taken.
fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name} {number}"));
    [name.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

/// Names each role after its kinds, as in "shot against enemy". `script` has names that are taken already.
fn name_roles(routines: &mut [Routine], script: &str) {
    let mut taken = BTreeSet::new();
    for routine in routines {
        for role in &mut routine.lua.roles {
            let mut kinds = role.kinds;
            kinds.sort_by_key(|kind| !["player", "friend", "shot", "feeler"].contains(kind));
            let is_taken = |name: &str| taken.contains(name) || script.contains(&format!("\"{name}\""));
            role.name = free_name(&kinds.join(" against "), is_taken);
            taken.insert(role.name.clone());
        }
        routine.name = routine.lua.roles[0].name.clone();
    }
}

pub(crate) fn name_routines(routines: &mut [Routine]) {
    name_roles(routines, "");
}

fn spell_site(site: Site) -> String {
    site.prg
        .map_or_else(|| format!("${:04X}", site.pc), |offset| format!("P{offset:05X}"))
}

fn helpers_for(routines: &[Routine]) -> Vec<&'static str> {
    let code: String = routines.iter().map(|routine| routine.lua.code()).collect();
    let mut helpers: Vec<&str> = HELPERS
        .into_iter()
        .filter(|helper| code.contains(&format!("{helper}(")))
        .collect();
    helpers.extend((!routines.is_empty()).then_some("ram"));
    helpers.extend(
        routines
            .iter()
            .any(|routine| routine.lua.key.is_some())
            .then_some("role"),
    );
    helpers.extend(
        routines
            .iter()
            .any(|routine| routine.lua.is_of_tiles())
            .then_some("tile_test"),
    );
    helpers
}

/// The text that follows `script`, which is empty for a new one.
fn render(found: &Discovery, terrain: &Looks, script: &str) -> Result<String> {
    let routines = &found.routines;
    let roles = || routines.iter().flat_map(|routine| &routine.lua.roles);
    let mut kinds = Vec::new();
    for (name, color) in KINDS {
        // A kind that the script has keeps the colour that it has there.
        let is_known = script.contains(&format!("\"{name}\""));
        if roles().any(|role| role.kinds.contains(&name)) {
            kinds.push((name, (!is_known).then_some(color)));
        }
    }
    let mut entries = Vec::new();
    for routine in routines {
        let uses_cpu = routine.lua.code().contains("cpu");
        entries.push(Entry {
            routine,
            text: &routine.lua,
            tag: format!("{:04X}", routine.hit.pc),
            uses_cpu,
        });
    }
    let mut classes = Vec::new();
    for (class, looks) in terrain {
        let spelled: Vec<String> = looks.iter().map(|look| format!("{look:08x}")).collect();
        let rows: Vec<String> = spelled.chunks(LOOKS_A_ROW).map(|row| row.join(" ")).collect();
        classes.push((class, rows));
    }
    let ledger: Vec<String> = routines.iter().map(|routine| spell_site(routine.hit)).collect();

    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.add_filter("hex", |number: u32| format!("${number:04X}"));
    environment.add_filter("lua_hex", |number: u32| format!("0x{number:02X}"));
    let values = context! {
        is_addition => !script.is_empty(),
        // A line break in the file's name would end the comment that it is written into.
        rom => found.rom.replace(char::is_control, " "),
        crc32 => found.crc32,
        frames => found.frames,
        ledger => ledger.join(" "),
        helpers => helpers_for(routines),
        kinds => kinds,
        routines => entries,
        terrain => classes,
        not_understood => if script.is_empty() { &found.not_understood[..] } else { &[] },
    };
    Ok(environment.render_str(include_str!("../templates/script.lua.jinja"), values)?)
}

impl Discovery {
    pub fn script(&self) -> Result<String> {
        render(self, &Looks::new(), "")
    }
}

impl Study {
    pub fn script(&self) -> Result<String> {
        render(&self.discovery, &self.terrain, "")
    }

    /// What this study adds to a script of the same game, if anything. It is a block that shares no variable with the script.
    pub(crate) fn addition_to(mut self, script: &str) -> Result<Option<String>> {
        // A routine that the user has deleted is still in the list of those not to be added again.
        let is_listed = |routine: &Routine| script.contains(&spell_site(routine.hit));
        self.discovery.routines.retain(|routine| !is_listed(routine));
        name_roles(&mut self.discovery.routines, script);
        for looks in self.terrain.values_mut() {
            looks.retain(|look| !script.contains(&format!("{look:08x}")));
        }
        self.terrain.retain(|_, looks| !looks.is_empty());
        if self.is_empty() {
            return Ok(None);
        }
        let mut block = String::from("\ndo\n");
        for line in render(&self.discovery, &self.terrain, script)?.lines() {
            let indent = if line.is_empty() { "" } else { "  " };
            block += &format!("{indent}{line}\n");
        }
        Ok(Some(block + "end\n"))
    }
}
