//! One script: its own Lua state, within limits.

use std::rc::Rc;

use hitscope_session::{Dialect, ScriptError, ScriptSource};
use include_dir::{Dir, include_dir};
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, StdLib, Table};

use crate::api;
use crate::context::Shared;
use crate::watchdog::Watchdog;

pub const MEMORY_LIMIT: usize = 256 << 20;

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/lua");

pub(crate) struct Script {
    pub source: ScriptSource,
    pub lua: Lua,
    /// The functions that `boot.lua` returns.
    controls: Table,
    watchdog: Rc<Watchdog>,
}

impl Script {
    /// Prepares a state; `control("run")` runs the script in it.
    pub fn new(source: ScriptSource, id: usize, shared: &Rc<Shared>) -> mlua::Result<Self> {
        // SAFETY: `debug` can break Lua's memory safety if misused. Only `boot.lua` and its modules see it, for
        // tracebacks and to rewind variables; the script's environment gets neither it nor the real globals.
        #[allow(unsafe_code)]
        let lua =
            unsafe { Lua::unsafe_new_with((StdLib::ALL_SAFE | StdLib::DEBUG) ^ StdLib::PACKAGE, LuaOptions::new()) };
        lua.set_memory_limit(MEMORY_LIMIT)?;
        let watchdog = Watchdog::new(&lua)?;

        let primitives = api::primitives(&lua, shared, id, &source, &watchdog)?;
        let library = lua.create_function(|lua, name: String| {
            let file = LIBRARY
                .get_file(format!("{}.lua", name.replace('.', "/")))
                .ok_or_else(|| mlua::Error::runtime("no such module"))?;
            lua.load(file.contents())
                .set_name(format!("=[hitscope] {name}"))
                .into_function()
        })?;
        let is_native = primitives.get::<String>("dialect")? == Dialect::Native.name();
        let controls = library.call::<Function>("boot")?.call((primitives, library))?;
        // The other dialects run their scripts in coroutines.
        if is_native {
            watchdog.sleep(&lua)?;
        }
        Ok(Self {
            source,
            lua,
            controls,
            watchdog,
        })
    }

    pub fn control<R: FromLuaMulti>(&self, name: &str, arguments: impl IntoLuaMulti) -> Result<R, ScriptError> {
        self.call(
            &self.controls.raw_get(name).map_err(|error| self.explain(&error))?,
            arguments,
        )
    }

    #[inline]
    pub fn call<R: FromLuaMulti>(&self, function: &Function, arguments: impl IntoLuaMulti) -> Result<R, ScriptError> {
        self.watchdog
            .time(|| function.call(arguments))
            .map_err(|error| self.explain(&error))
    }

    /// Puts the script's own file and line first, wherever the error was raised.
    pub fn explain(&self, error: &mlua::Error) -> ScriptError {
        let text = error.to_string();
        let (head, trace) = text.split_once("stack traceback:").unwrap_or((&text, ""));
        let own = |line: &&str| !line.starts_with(['[', '(', '.']) && line.contains(": in ");
        let traceback: Vec<String> = trace.lines().map(str::trim).filter(own).map(str::to_owned).collect();
        let mut message = head.trim();
        while let Some(rest) = ["runtime error: ", "syntax error: ", "memory error: "]
            .iter()
            .find_map(|prefix| message.strip_prefix(prefix))
        {
            message = rest;
        }
        if message.starts_with("[hitscope]") {
            message = message.split_once(": ").map_or(message, |(_, rest)| rest);
        }
        let located = message.split_once(": ").is_some_and(|(place, _)| {
            place
                .rsplit_once(':')
                .is_some_and(|(_, line)| line.parse::<u32>().is_ok())
        });
        let place = traceback
            .first()
            .and_then(|line| line.split_once(": in "))
            .map_or(&*self.source.name, |(place, _)| place);
        let message = match message {
            _ if message.contains("not enough memory") => {
                format!(
                    "{place}: the script needs more than its {} MiB of memory",
                    MEMORY_LIMIT >> 20
                )
            }
            _ if located => message.to_owned(),
            _ => format!("{place}: {message}"),
        };
        ScriptError { message, traceback }
    }
}
