//! What a script declares as data. The session evaluates it as it does a profile, without running Lua.

use hitscope_collide::Name;
use hitscope_session::{Declaration, Source};
use mlua::{LuaSerdeExt, Table, Value};

use super::{Primitives, fail};

pub(super) fn add(api: &Primitives, script: usize) -> mlua::Result<()> {
    api.add(
        "declare",
        move |lua, host, (profile, choices, origin): (Value, Value, Option<String>)| {
            let plain = |error: mlua::Error| match error {
                mlua::Error::DeserializeError(reason) => mlua::Error::runtime(reason),
                other => other,
            };
            let declaration = Declaration {
                source: Source::Script(script),
                profile: lua.from_value(profile).map_err(plain)?,
                choices: lua.from_value(choices).map_err(plain)?,
                origin,
            };
            host.declare(declaration).or_else(|error| fail(format!("{error:#}")))
        },
    )?;
    api.add("recognise", |lua, host, classes: Table| {
        let class_of = |look: u32| Some(Name::from(classes.raw_get::<Option<String>>(look).ok()??));
        let rows = lua.create_table()?;
        for cell in host.knowledge.terrain(&host.console, class_of) {
            let area = cell.area;
            let row = lua.create_sequence_from([area.x, area.y, area.w, area.h])?;
            row.raw_push(&*cell.class)?;
            rows.raw_push(row)?;
        }
        Ok(rows)
    })
}
