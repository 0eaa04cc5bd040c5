//! `hitscope dialects`: what becomes of each call of the other emulators' Lua.

use std::io::{Write, stdout};

use anyhow::Result;
use hitscope_runtime::{Dialect, Game, ScriptSource, Session};

pub fn run() -> Result<()> {
    writeln!(stdout(), "| dialect | calls | in hitscope |\n|---|---|---|")?;
    for dialect in [Dialect::Fceux, Dialect::Mesen1, Dialect::Mesen2, Dialect::Bizhawk] {
        let mut session = Session::new(&Game::lab(), Default::default());
        let script = session.add_script(ScriptSource {
            dialect: Some(dialect),
            ..ScriptSource::native("empty", "")
        })?;
        writeln!(stdout(), "{}", session.evaluate(script, "calls()")?)?;
    }
    Ok(())
}
