//! The questions that are answered by experiments on copies of the console.

use std::rc::Rc;

use hitscope_core::Console;
use hitscope_infer::Probe;
use hitscope_infer::harm::{all_harms, last_harm};
use hitscope_session::{Host, Progress, Replay, backdrop};
use mlua::serde::SerializeOptions;
use mlua::{Lua, LuaSerdeExt, Value};
use serde::Serialize;

use super::movie::game_of;
use super::{Primitives, fail};
use crate::watchdog::Watchdog;

fn play_so_far(host: &Host) -> mlua::Result<Replay> {
    match host.take_so_far() {
        Some(take) => Ok(Replay::of_take(&game_of(host), take, Vec::new())),
        None => fail(
            "this play is not its movie's, as a script, a cheat or a state has changed it; ask in the window, which records it",
        ),
    }
}

/// As the command's JSON has it, with nil for null. The time that it took is not the script's.
fn in_lua(lua: &Lua, answer: anyhow::Result<impl Serialize>, watchdog: &Watchdog) -> mlua::Result<Value> {
    watchdog.restart();
    let answer = answer.or_else(|error| fail(format!("{error:#}")))?;
    lua.to_value_with(&answer, SerializeOptions::new().serialize_none_to_null(false))
}

pub(super) fn add(api: &Primitives, watchdog: &Rc<Watchdog>) -> mlua::Result<()> {
    let timing = watchdog.clone();
    api.add("why", move |lua, host, ()| {
        let past = play_so_far(host)?;
        let play = |console: &mut Console| past.begin_frame(console);
        let harm = last_harm(past.console(), &play, past.frames().end, &Progress::default());
        in_lua(lua, harm, &timing)
    })?;
    let timing = watchdog.clone();
    api.add("harms", move |lua, host, ()| {
        let past = play_so_far(host)?;
        let play = |console: &mut Console| past.begin_frame(console);
        let harms = all_harms(past.console(), &play, past.frames().end, &Progress::default());
        in_lua(lua, harms, &timing)
    })?;
    let timing = watchdog.clone();
    api.add("probe", move |lua, host, (x, y, reach): (i32, i32, Option<u8>)| {
        let state = host.console.snapshot();
        let scroll = backdrop::scroll(host.console.picture());
        let probe = Probe::new(host.console.rom(), &state, scroll, [x, y]);
        let regions = probe.and_then(|mut probe| {
            probe.harms = host.knowledge.harm_signs();
            probe.map(reach.map(i32::from), &Progress::default())
        });
        in_lua(lua, regions, &timing)
    })
}
