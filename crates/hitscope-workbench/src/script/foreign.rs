//! A profile as one script for another emulator, which needs nothing of hitscope's.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use hitscope_collide::Kind;
use hitscope_formats::Game;
use hitscope_lua::Replay;
use hitscope_profile::{Form, Formula, Lookup, PointSource, Profile, Reading, Role, Routine, Side, Site, Spelling};
use hitscope_session::Progress;
use minijinja::{Value, context};

use super::{hex, render, with_names};
use crate::know;

/// A larger program has banks, which are told apart by this many bytes of code.
const LARGEST_UNBANKED: usize = 0x8000;
const BYTES_COMPARED: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emulator {
    Fceux,
    Mesen2,
    Bizhawk,
}

impl Emulator {
    pub const ALL: [Self; 3] = [Self::Fceux, Self::Mesen2, Self::Bizhawk];

    pub fn title(self) -> &'static str {
        ["FCEUX", "Mesen 2", "BizHawk"][self as usize]
    }

    /// How it reads memory, sets hooks and draws.
    fn adapter(self) -> &'static str {
        match self {
            Self::Fceux => include_str!("../../templates/fceux.lua"),
            Self::Mesen2 => include_str!("../../templates/mesen2.lua"),
            Self::Bizhawk => include_str!("../../templates/bizhawk.lua"),
        }
    }
}

/// An address, and for code in a bank the bytes that are there.
fn place(site: Site, game: &Game) -> String {
    let prg = &game.rom.prg;
    let banked = site.prg.filter(|_| prg.len() > LARGEST_UNBANKED);
    let code = banked.and_then(|offset| prg.get(offset as usize..)).unwrap_or_default();
    let in_its_bank = BYTES_COMPARED.min(0x1000 - usize::from(site.pc & 0xFFF));
    let bytes = code.iter().take(in_its_bank).map(|&byte| hex(byte));
    let numbers: Vec<String> = [hex(site.pc)].into_iter().chain(bytes).collect();
    format!("{{ {} }}", numbers.join(", "))
}

fn side(side: &Side, spelling: Spelling) -> String {
    let size = |formula: &Option<Formula>| formula.as_ref().map_or("1".to_owned(), |it| it.spell(spelling));
    let x = side.x.spell(spelling);
    let y = side.y.spell(spelling);
    match side.shape.unwrap_or_default() {
        Form::Box => format!("box({x}, {y}, {}, {})", size(&side.w), size(&side.h)),
        Form::Circle => format!("round({x}, {y}, {}, 24)", size(&side.r)),
        Form::Diamond => format!("round({x}, {y}, {}, 4)", size(&side.r)),
    }
}

fn routine(routine: &Routine, game: &Game) -> Value {
    let values: Vec<&str> = routine.values.iter().map(|value| &*value.name).collect();
    let spelling = Spelling::Lua { values: &values };
    let role = |role: &Role| {
        let when = role.when.as_ref().map(|when| when.spell_truth(spelling));
        context! { when, name => role.name, kinds => role.kinds }
    };
    let steps = routine.values.iter().map(|it| (&it.name, it.formula.spell(spelling)));
    let reading = |it: Reading| {
        context! { register => it.register, mask => it.mask, is_negated => it.is_negated }
    };
    context! {
        at => place(routine.at, game),
        hit => routine.hit.map(reading),
        hit_at => routine.hit_at.map(|site| place(site, game)),
        miss_at => routine.miss_at.map(|site| place(site, game)),
        steps => steps.collect::<Vec<_>>(),
        a => side(&routine.a, spelling),
        b => side(&routine.b, spelling),
        roles => routine.roles.iter().map(role).collect::<Vec<_>>(),
    }
}

fn lookup(lookup: &Lookup, game: &Game) -> Value {
    let spelling = Spelling::Lua { values: &["x", "y"] };
    let source = |source: &PointSource| {
        context! { at => place(source.at, game), ram => source.ram.map(|at| hex(at.0)), second => source.second }
    };
    context! {
        at => place(lookup.at, game),
        x => lookup.x.iter().map(source).collect::<Vec<_>>(),
        y => lookup.y.iter().map(source).collect::<Vec<_>>(),
        screen_x => lookup.screen_x.spell(spelling),
        screen_y => lookup.screen_y.spell(spelling),
        ..Value::from_serialize(lookup)
    }
}

/// Whether `export` wrote a script, and so can write it again.
pub fn is_export(script: &str) -> bool {
    let first_line = script.lines().next().unwrap_or_default();
    first_line.ends_with("Written by `hitscope export-script`.")
}

/// What is declared as data, if that has routines with addresses. A script's Lua cannot be exported.
fn declared(replay: &Replay) -> Result<Option<Profile>> {
    let profile = replay.session()?.host().knowledge.to_profile();
    let has_addresses = profile.routines.iter().all(|routine| routine.at.pc != 0);
    Ok((has_addresses && !profile.routines.is_empty()).then_some(profile))
}

/// The routines that are known as data, or else those that are found in the replay.
pub fn export(replay: &Replay, emulator: Emulator, progress: &Progress) -> Result<String> {
    let game = &replay.game;
    let profile = match declared(replay)? {
        Some(profile) => profile,
        None => {
            let mut bare = replay.clone();
            bare.scripts.clear();
            bare.profile = None;
            know::routines(&mut bare, progress)?;
            bare.profile.as_deref().cloned().unwrap_or_default()
        }
    };
    ensure!(
        profile.records_tests(),
        "no routine was understood, so there is nothing to export; give a movie in which objects touch"
    );
    let (profile, names) = with_names(&profile, game);
    let kinds = profile
        .routines
        .iter()
        .flat_map(|it| &it.roles)
        .flat_map(|role| &role.kinds);
    let of_lookups = profile.lookups.iter().flat_map(|_| ["feeler", "tile"]);
    let color_of = |kind: &str| {
        let [red, green, blue, _] = Kind::inferred(kind).color;
        format!("0x{red:02X}{green:02X}{blue:02X}")
    };
    let kinds = kinds.map(|kind| &**kind).chain(of_lookups);
    let values = context! {
        rom => game.info.name,
        crc32 => format!("{:08X}", game.rom.crc32),
        emulator => emulator.title(),
        names,
        colors => kinds.map(|kind| (kind, color_of(kind))).collect::<BTreeMap<_, _>>(),
        adapter => emulator.adapter(),
        engine => include_str!("../../templates/engine.lua"),
        routines => profile.routines.iter().map(|it| routine(it, game)).collect::<Vec<_>>(),
        lookups => profile.lookups.iter().map(|it| lookup(it, game)).collect::<Vec<_>>(),
    };
    render(include_str!("../../templates/foreign.lua.jinja"), values)
}
