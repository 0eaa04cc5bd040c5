//! The primitives that the Lua half of this crate is built on. Scripts never see this table.

mod declared;
mod direct;
mod editor;
mod files;
mod images;
mod machine;
mod movie;
mod pattern;
mod questions;
mod record;
mod scratch;
mod stream;

pub(crate) use record::TestTable;

use std::rc::Rc;

use hitscope_session::{Dialect, OptionValue, ScriptOption, ScriptSource, Severity};
use mlua::{FromLuaMulti, IntoLuaMulti, Lua, LuaString, Table, Value};

use crate::context::{Context, Shared};
use crate::lua51;
use crate::watchdog::Watchdog;

struct Primitives<'a> {
    lua: &'a Lua,
    table: Table,
    shared: &'a Rc<Shared>,
}

impl Primitives<'_> {
    fn add<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        body: impl Fn(&Lua, &mut Context, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let shared = self.shared.clone();
        let function = self
            .lua
            .create_function(move |lua, arguments| body(lua, &mut shared.context(), arguments))?;
        self.table.raw_set(name, function)
    }
}

fn fail<T>(message: impl std::fmt::Display) -> mlua::Result<T> {
    Err(mlua::Error::runtime(message))
}

/// "; did you mean ...?" for the nearest of `known`, if any is near.
fn suggestion<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let scored = known.map(|name| {
        (
            strsim::damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase()),
            name,
        )
    });
    scored
        .filter(|&(distance, _)| distance <= 1 + word.len() / 4)
        .min()
        .map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}

pub(crate) fn primitives(
    lua: &Lua,
    shared: &Rc<Shared>,
    id: usize,
    source: &ScriptSource,
    watchdog: &Rc<Watchdog>,
) -> mlua::Result<Table> {
    let api = Primitives {
        lua,
        table: lua.create_table()?,
        shared,
    };
    api.table.set("name", source.name.as_str())?;
    api.table.set("trusted", source.trusted)?;
    api.table.set("is_copy", shared.host.borrow().is_copy())?;
    api.table.set(
        "dialect",
        source
            .dialect
            .unwrap_or_else(|| Dialect::recognise(&source.code))
            .name(),
    )?;
    let timing = watchdog.clone();
    let waking = watchdog.clone();
    api.add("timed_out", move |_, _, ()| Ok(timing.has_expired()))?;
    api.add("wake_watchdog", move |_, _, ()| {
        waking.wake();
        Ok(())
    })?;
    api.add("from_lua51", |lua, _, code: LuaString| {
        lua.create_string(lua51::translate(&code.as_bytes()))
    })?;
    api.add("suggest", |_, _, (word, known): (String, Vec<String>)| {
        Ok(suggestion(&word, known.iter().map(String::as_str)))
    })?;
    api.add("say", |_, host, (level, text): (usize, LuaString)| {
        let severity = [Severity::Output, Severity::Notice, Severity::Warning][level % 3];
        host.say(
            severity,
            text.to_string_lossy().chars().take(1 << 16).collect::<String>(),
        );
        Ok(())
    })?;
    api.add(
        "declare_option",
        |_, host, (name, default, least, most, choices): (String, Value, f64, f64, Vec<String>)| {
            let value = match default {
                Value::Boolean(on) => OptionValue::Switch(on),
                Value::String(choice) => OptionValue::Choice(choice.to_string_lossy()),
                Value::Integer(number) => OptionValue::Number(number as f64),
                Value::Number(number) => OptionValue::Number(number),
                _ => return fail("an option's `default` is a boolean, a number or a string"),
            };
            // A reloaded script keeps what the user chose.
            let chosen = host
                .options
                .remove(&name)
                .map(|old| old.value)
                .filter(|old| std::mem::discriminant(old) == std::mem::discriminant(&value));
            host.options.insert(
                name,
                ScriptOption {
                    value: chosen.unwrap_or(value),
                    range: least..=most,
                    choices,
                },
            );
            Ok(())
        },
    )?;
    api.add("set_switch", |_, host, (name, on): (String, bool)| {
        host.options
            .entry(name)
            .and_modify(|option| option.value = OptionValue::Switch(on));
        Ok(())
    })?;
    api.add("option", |lua, host, name: String| {
        match host.options.get(&name).map(|option| &option.value) {
            Some(&OptionValue::Switch(on)) => lua.pack(on),
            Some(&OptionValue::Number(number)) if number.fract() == 0.0 => lua.pack(number as i64),
            Some(&OptionValue::Number(number)) => lua.pack(number),
            Some(OptionValue::Choice(choice)) => lua.pack(choice.as_str()),
            None => Ok(Value::Nil),
        }
    })?;
    machine::add(&api, id)?;
    record::add(&api)?;
    declared::add(&api, id)?;
    pattern::add(&api)?;
    scratch::add(&api)?;
    editor::add(&api)?;
    movie::add(&api)?;
    questions::add(&api, watchdog)?;
    images::add(&api)?;
    files::add(&api, source)?;
    direct::add(&api)?;
    Ok(api.table)
}
