//! The primitives that a busy script calls thousands of times a frame, written on Lua's own stack.
//!
//! Through mlua's checked conversions they took a third of the time of the benchmark's scripted crowd. Each handles only
//! the usual arguments; anything else goes to its twin in `machine` or `record`, which also words the errors.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::rc::Rc;

use hitscope_collide::{Geometry, Object, Shape};
use hitscope_session::NewTest;
use mlua::{Function, LightUserData, ffi, lua_CFunction, lua_State};

use super::Primitives;
use super::machine::{MOST_BYTES, PRG_MARK};
use super::record::{commit, plain_geometry};
use crate::context::{Context, Shared};

/// A running C function whose upvalues are the host's address and the function's twin.
#[derive(Clone, Copy)]
struct Call(*mut lua_State);

// SAFETY, for all of these: `Call` is made only from the state that Lua passes to a closure built by `add`. Lua gives a
// C function 20 free stack slots, of which at most 16 are used. Only the twin can raise an error, and nothing that
// needs dropping is alive when it runs.
impl Call {
    fn with_host<T>(self, body: impl FnOnce(&mut Context) -> Option<T>) -> Option<T> {
        // The twin holds an `Rc` of the host, and lives as long as this closure.
        let shared = unsafe { &*ffi::lua_touserdata(self.0, ffi::lua_upvalueindex(1)).cast::<Shared>() };
        body(&mut shared.try_context()?)
    }

    /// An index past the arguments is acceptable to Lua, and is no integer.
    fn integer(self, index: c_int) -> Option<i64> {
        unsafe { (ffi::lua_isinteger(self.0, index) != 0).then(|| ffi::lua_tointeger(self.0, index)) }
    }

    fn cpu_address(self, index: c_int) -> Option<u16> {
        let address = self.integer(index)?;
        (address < PRG_MARK).then_some(address as u16)
    }

    fn boolean(self, index: c_int) -> Option<bool> {
        unsafe { (ffi::lua_isnil(self.0, index) == 0).then(|| ffi::lua_toboolean(self.0, index) != 0) }
    }

    fn shape(self, index: c_int, host: &Context) -> Option<Shape> {
        let top = unsafe { ffi::lua_gettop(self.0) };
        if index > top || unsafe { ffi::lua_istable(self.0, index) } == 0 {
            return None;
        }
        let mut numbers = [0; 6];
        let mut has_id = true;
        let mut is_usual = true;
        for (number, field) in numbers.iter_mut().zip(1..) {
            let sort = unsafe { ffi::lua_rawgeti(self.0, index, field) };
            let mut is_whole = 0;
            *number = unsafe { ffi::lua_tointegerx(self.0, -1, &mut is_whole) };
            if field == 2 && sort == ffi::LUA_TNIL {
                has_id = false
            } else {
                is_usual &= is_whole != 0
            }
        }
        unsafe { ffi::lua_settop(self.0, top) };
        let [code, id, coordinates @ ..] = is_usual.then_some(numbers)?;
        let code = code as usize;
        let id = has_id.then_some(id);
        let limit = i64::from(Geometry::LIMIT);
        let geometry = plain_geometry(
            (code % 8) as u8,
            coordinates.map(|number| number.clamp(-limit, limit) as i32),
        )?;
        Some(Shape {
            geometry,
            object: Object {
                kind: host.ledger.names.get(code / 8)?.clone(),
                id,
            },
        })
    }

    fn push(self, value: i64) -> c_int {
        unsafe { ffi::lua_pushinteger(self.0, value) };
        1
    }

    /// Returns how many results there are: those pushed, or else what the twin makes of the same arguments.
    fn finish(self, pushed: Option<c_int>) -> c_int {
        pushed.unwrap_or_else(|| unsafe {
            ffi::lua_pushvalue(self.0, ffi::lua_upvalueindex(2));
            ffi::lua_insert(self.0, 1);
            ffi::lua_call(self.0, ffi::lua_gettop(self.0) - 1, ffi::LUA_MULTRET);
            ffi::lua_gettop(self.0)
        })
    }
}

unsafe extern "C-unwind" fn bytes(state: *mut lua_State) -> c_int {
    let call = Call(state);
    call.finish(call.with_host(|host| {
        let (first, count) = (
            call.cpu_address(1)?,
            call.integer(2).filter(|count| (1..=MOST_BYTES).contains(count))?,
        );
        Some(
            (0..count as u16)
                .map(|offset| call.push(host.console.peek(first.wrapping_add(offset)).into()))
                .sum(),
        )
    }))
}

unsafe extern "C-unwind" fn index_ram(state: *mut lua_State) -> c_int {
    let call = Call(state);
    call.finish(call.with_host(|host| Some(call.push(host.console.peek(call.cpu_address(2)?).into()))))
}

unsafe extern "C-unwind" fn test(state: *mut lua_State) -> c_int {
    let call = Call(state);
    call.finish(call.with_host(|host| {
        let shapes = [call.shape(1, host)?, call.shape(2, host)?];
        let routine = host.ledger.names.get(call.integer(3)? as usize)?.clone();
        let delay = call.integer(4)?.try_into().ok()?;
        let late = call.boolean(5)?;
        let hit = call.boolean(6);
        let reading = call.integer(7);
        let test = NewTest {
            shapes,
            routine,
            delay,
            late,
            hit,
            exact_overlap: None,
        };
        (!host.recorder.is_full()).then(|| call.push(commit(test, reading, host) as i64))
    }))
}

/// Puts each in its twin's place.
pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    let host = LightUserData(Rc::as_ptr(api.shared).cast_mut().cast());
    for (name, function) in [
        ("index_ram", index_ram as lua_CFunction),
        ("bytes", bytes),
        ("test", test),
    ] {
        let upvalues = (host, api.table.get::<Function>(name)?);
        // SAFETY: the two values on the stack become the upvalues that `Call` expects.
        let direct: Function = unsafe {
            api.lua
                .exec_raw(upvalues, |state| ffi::lua_pushcclosure(state, function, 2))
        }?;
        api.table.set(name, direct)?;
    }
    Ok(())
}
