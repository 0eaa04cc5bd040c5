//! Hands Lua a file that Rust has opened, as one of the `io` library's own.
#![allow(unsafe_code)]

use std::ffi::{CString, c_int};
use std::fs::File;

use mlua::{Lua, Value, ffi, lua_CFunction, lua_State};

use super::fail;

/// `luaL_Stream`.
#[repr(C)]
struct Stream {
    file: *mut libc::FILE,
    /// `None` marks a closed file.
    close: Option<lua_CFunction>,
}

unsafe extern "C-unwind" fn close(state: *mut lua_State) -> c_int {
    // SAFETY: the `io` library calls this once, with the stream as the only argument.
    unsafe {
        let stream = ffi::lua_touserdata(state, 1).cast::<Stream>();
        let is_closed = libc::fclose((*stream).file) == 0;
        ffi::luaL_fileresult(state, is_closed.into(), std::ptr::null())
    }
}

#[cfg(unix)]
fn descriptor(file: File) -> c_int {
    std::os::fd::IntoRawFd::into_raw_fd(file)
}

#[cfg(windows)]
fn descriptor(file: File) -> c_int {
    let handle = std::os::windows::io::IntoRawHandle::into_raw_handle(file);
    // SAFETY: the handle is open, and the descriptor becomes its only owner.
    unsafe { libc::open_osfhandle(handle as isize, 0) }
}

/// `mode` is the one in which the file was opened, as `io.open` spells it.
pub(super) fn of_file(lua: &Lua, file: File, mode: &str) -> mlua::Result<Value> {
    let mode = CString::new(mode).or_else(fail)?;
    let mut is_open = false;
    // SAFETY: the stream is marked as closed until it has its file, so an error on the way leaves nothing half made.
    let stream = unsafe {
        lua.exec_raw((), |state| {
            let stream = ffi::lua_newuserdatauv(state, size_of::<Stream>(), 0).cast::<Stream>();
            stream.write(Stream {
                file: std::ptr::null_mut(),
                close: None,
            });
            ffi::luaL_setmetatable(state, c"FILE*".as_ptr());
            (*stream).file = libc::fdopen(descriptor(file), mode.as_ptr());
            is_open = !(*stream).file.is_null();
            (*stream).close = is_open.then_some(close);
        })
    }?;
    if is_open {
        Ok(stream)
    } else {
        fail("too many files are open")
    }
}
