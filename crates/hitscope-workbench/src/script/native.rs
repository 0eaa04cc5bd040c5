//! A profile as a script of hitscope's own: a new one, or an addition to one that the user may have edited.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hitscope_collide::{Kind, Name};
use hitscope_formats::Game;
use hitscope_infer::Unexplained;
use hitscope_profile::{
    Coordinate, Formula, HarmSign, KnownHarm, Lookup, Map, PointSource, Profile, Role, Routine, Side, Site, Subject,
};
use hitscope_session::Dialect;
use minijinja::{Value, context};

use super::{hex, quoted, render, with_names};

const WIDEST_LINE: usize = 110;

fn place(site: Site) -> String {
    match site.prg {
        Some(offset) => format!("{{ prg = {}, pc = {} }}", hex(offset), hex(site.pc)),
        None => hex(site.pc),
    }
}

/// How the list of routines that are not to be added again has one.
fn listed(site: Site) -> String {
    site.prg
        .map_or_else(|| format!("${:04X}", site.pc), |offset| format!("P{offset:05X}"))
}

/// The Lua variable of each kind.
fn variables_of_kinds(profile: &Profile) -> BTreeMap<&Name, String> {
    let roles = profile.routines.iter().flat_map(|routine| &routine.roles);
    let kinds: BTreeSet<&Name> = roles.flat_map(|role| &role.kinds).collect();
    let variable = |(number, kind): (usize, &Name)| match Formula::is_name(kind) && &**kind != "hs" {
        true => kind.to_string(),
        false => format!("kind_{number}"),
    };
    kinds
        .iter()
        .copied()
        .zip(kinds.iter().copied().enumerate().map(variable))
        .collect()
}

/// A table on one line if it fits, and else with a line for each field.
fn table(fields: &[String]) -> String {
    let line = format!("{{ {} }}", fields.join(", "));
    if line.len() <= WIDEST_LINE {
        return line;
    }
    format!("{{\n    {},\n  }}", fields.join(",\n    "))
}

fn side(side: &Side, kind: &str) -> String {
    let mut fields = vec![format!("kind = {kind}")];
    let form = side.shape.map(|form| format!("{form:?}").to_lowercase());
    fields.extend(form.map(|form| format!("shape = {}", quoted(&form))));
    // A number in the place of a position would be taken for its address.
    let position = |formula: &Formula| Some(quoted(&formula.to_string()));
    let size = |formula: &Option<Formula>| match formula.as_ref()? {
        Formula::Number(number) if number.abs() < 0x8000 => Some(number.to_string()),
        other => position(other),
    };
    let values = [
        ("id", size(&side.id)),
        ("x", position(&side.x)),
        ("y", position(&side.y)),
        ("w", size(&side.w)),
        ("h", size(&side.h)),
        ("r", size(&side.r)),
    ];
    fields.extend(
        values
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name} = {}", value?))),
    );
    table(&fields)
}

fn routine(routine: &Routine, kinds: &BTreeMap<&Name, String>) -> Option<Value> {
    let (usual, others) = routine.roles.split_last()?;
    let role = |role: &Role| {
        let [a, b] = role.kinds.each_ref().map(|kind| &kinds[kind]);
        context! { a, b, ..Value::from_serialize(role) }
    };
    Some(context! {
        usual => role(usual),
        others => others.iter().map(role).collect::<Vec<_>>(),
        at => place(routine.at),
        hit => routine.hit,
        hit_at => routine.hit_at.map(place),
        miss_at => routine.miss_at.map(place),
        delay => routine.delay,
        values => routine.values,
        a => side(&routine.a, &kinds[&usual.kinds[0]]),
        b => side(&routine.b, &kinds[&usual.kinds[1]]),
        evidence => routine.evidence,
    })
}

fn lookup(lookup: &Lookup) -> Value {
    let source = |source: &PointSource| {
        let mut fields = vec![format!("at = {}", place(source.at))];
        fields.extend(source.ram.map(|address| format!("ram = {}", hex(address.0))));
        fields.extend(source.second.then(|| "second = true".to_owned()));
        format!("{{ {} }}", fields.join(", "))
    };
    let sources = |sources: &[PointSource]| table(&sources.iter().map(source).collect::<Vec<_>>());
    let runs = lookup
        .solid
        .iter()
        .map(|[first, last]| format!("{{ {first}, {last} }}"));
    context! {
        at => place(lookup.at),
        x => sources(&lookup.x),
        y => sources(&lookup.y),
        solid => table(&runs.collect::<Vec<_>>()),
        ..Value::from_serialize(lookup)
    }
}

fn coordinate(coordinate: &Coordinate) -> String {
    if *coordinate == Coordinate::of_byte(coordinate.byte, 1) {
        return hex(coordinate.byte.0);
    }
    let mut fields = vec![format!("byte = {}", hex(coordinate.byte.0))];
    fields.extend((coordinate.scale != 1).then(|| format!("scale = {}", coordinate.scale)));
    fields.extend(coordinate.fraction.map(|at| format!("fraction = {}", hex(at.0))));
    fields.extend(coordinate.high.map(|at| format!("high = {}", hex(at.0))));
    let copies: Vec<String> = coordinate.copies.iter().map(|at| hex(at.0)).collect();
    fields.extend((!copies.is_empty()).then(|| format!("copies = {}", table(&copies))));
    table(&fields)
}

fn subject(subject: &Subject) -> String {
    let axes = ["x", "y"].into_iter().enumerate();
    let known = axes.filter_map(|(axis, name)| Some(format!("{name} = {}", coordinate(subject.axis(axis)?))));
    table(&known.collect::<Vec<_>>())
}

fn map(map: &Map) -> Value {
    context! {
        from => table(&map.from.iter().copied().map(place).collect::<Vec<_>>()),
        at => place(map.at),
        player => subject(&map.player),
        ..Value::from_serialize(map)
    }
}

fn sign(sign: HarmSign) -> String {
    match sign {
        HarmSign::Falls(address) => format!("falls = {}", hex(address.0)),
        HarmSign::Blinks(address) => format!("blinks = {}", hex(address.0)),
        HarmSign::Taken(site) => format!("taken = {}", place(site)),
        HarmSign::NotTaken(site) => format!("not_taken = {}", place(site)),
    }
}

/// The text that follows `earlier`, which is empty for a new script.
fn spell(profile: &Profile, game: &Game, not_understood: &[Unexplained], earlier: &str) -> Result<String> {
    let (profile, names) = with_names(profile, game);
    let variables = variables_of_kinds(&profile);
    let kind = |(name, variable): (&&Name, &String)| {
        let [red, green, blue, _] = Kind::inferred(name).color;
        // A kind that the script has keeps the colour that it has there.
        let color = (!earlier.contains(&quoted(name))).then(|| format!("#{red:02X}{green:02X}{blue:02X}"));
        context! { name, variable, color }
    };
    let keys = profile.routines.iter().map(Routine::key);
    let keys = keys.chain(profile.lookups.iter().map(|lookup| lookup.at));
    let player = profile.player.as_ref().map(|player| subject(&player.subject));
    let harm = |harm: &KnownHarm| context! { sign => sign(harm.sign), evidence => harm.evidence };
    let values = context! {
        is_addition => !earlier.is_empty(),
        rom => profile.rom,
        crc32 => profile.crc32,
        frames => profile.frames,
        listed => keys.map(listed).collect::<Vec<_>>(),
        names,
        player,
        harms => profile.harms.iter().map(harm).collect::<Vec<_>>(),
        kinds => variables.iter().map(kind).collect::<Vec<_>>(),
        routines => profile.routines.iter().filter_map(|it| routine(it, &variables)).collect::<Vec<_>>(),
        lookups => profile.lookups.iter().map(lookup).collect::<Vec<_>>(),
        map => profile.map.as_ref().map(map),
        terrain => profile.terrain.rows(),
        not_understood,
    };
    render(include_str!("../../templates/native.lua.jinja"), values)
}

pub fn script(profile: &Profile, game: &Game, not_understood: &[Unexplained]) -> Result<String> {
    spell(profile, game, not_understood, "")
}

/// Whether it is a native script that does not say that it is for another game.
pub fn is_for(script: &str, game: &Game) -> bool {
    let is_for_this_game = script.contains(&format!("-- crc32: {:08X}", game.rom.crc32));
    (is_for_this_game || !script.contains("-- crc32:")) && Dialect::recognise(script.as_bytes()) == Dialect::Native
}

/// What a profile adds to a script of the same game, if anything. It is a block that shares no variable with the script.
pub fn addition_to(script: &str, profile: &Profile, game: &Game) -> Result<Option<String>> {
    let mut new = profile.clone();
    // A routine that the user has deleted is still in the list of those not to be added again.
    new.routines.retain(|routine| !script.contains(&listed(routine.key())));
    new.lookups.retain(|lookup| !script.contains(&listed(lookup.at)));
    new.harms.retain(|harm| !script.contains(&sign(harm.sign)));
    new.terrain.0.retain(|look, _| !script.contains(&format!("{look:08x}")));
    // New looks may have come with new answers.
    new.map.take_if(|_| new.terrain.is_empty() && script.contains("hs.map"));
    if !new.records_tests() && new.harms.is_empty() && new.terrain.is_empty() && new.map.is_none() {
        return Ok(None);
    }
    new.player.take_if(|_| script.contains("hs.player"));

    let mut taken: BTreeSet<Name> = script.split('"').map(Name::from).collect();
    let of_roles = new
        .routines
        .iter_mut()
        .flat_map(|it| &mut it.roles)
        .map(|role| &mut role.name);
    for name in of_roles.chain(new.lookups.iter_mut().map(|lookup| &mut lookup.name)) {
        *name = Profile::free_name(name, &taken);
        taken.insert(name.clone());
    }
    let mut block = String::from("\ndo\n");
    for line in spell(&new, game, &[], script)?.lines() {
        let indent = if line.is_empty() { "" } else { "  " };
        block += &format!("{indent}{line}\n");
    }
    Ok(Some(block + "end\n"))
}
