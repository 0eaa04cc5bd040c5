//! Which files an untrusted script may touch.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cap_std::fs::{Dir, OpenOptions};
use hitscope_formats::Sort;
use hitscope_session::{Host, ScriptSource};
use mlua::{IntoLuaMulti, Lua, LuaString, MultiValue, Value};

use super::{Primitives, fail, stream};

/// A script may not create or replace what a system or hitscope would run.
const RUNNABLE: &str = "app applescript bash bat cjs cmd com command cpl csh desktop dll dylib exe fish hta htm html inf \
    jar js jse ksh lnk lua luac mjs mk msc msi php pif pl ps1 psm1 pth py pyc pyw rb reg scf scr service sh so svg tcl \
    url vbe vbs wlua wsf wsh zsh";
/// Files that tools run for their name alone.
const RUN_BY_NAME: &str = "makefile gnumakefile justfile rakefile";

fn is_listed(word: Option<&std::ffi::OsStr>, list: &str) -> bool {
    // Windows drops dots and spaces from the end of a name.
    let word = word.unwrap_or_default().to_string_lossy();
    list.split_whitespace()
        .any(|listed| word.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(listed))
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;

    // Every file of a FAT or NTFS volume has the bit, so it counts only for a name that says nothing.
    path.extension().is_none()
        && path
            .metadata()
            .is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    false
}

fn is_runnable(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = Path::new(name.trim_end_matches(['.', ' '])).extension();
    let is_alternate_stream = name.contains(':');
    is_listed(extension, RUNNABLE)
        || is_listed(path.file_name(), RUN_BY_NAME)
        || is_executable(path)
        || is_alternate_stream
}

/// The checksum in a name such as `3.0123ABCD.hitscope-state`.
fn game_of_state(path: &Path) -> Option<u32> {
    let name = path.file_name()?.to_str()?.strip_suffix(".hitscope-state")?;
    let (_, checksum) = name.rsplit_once('.').filter(|(_, checksum)| checksum.len() == 8)?;
    u32::from_str_radix(checksum, 16).ok()
}

enum Refusal {
    Plain(&'static str),
    /// Trust lifts it.
    Rule(&'static str),
}

/// A script's folder. Files are opened through its handle, which no name or link can lead out of.
struct Folder {
    handle: Dir,
    path: PathBuf,
    script: PathBuf,
}

impl Folder {
    fn of_script(script: &Path) -> Option<Self> {
        let script = script.canonicalize().ok()?;
        let path = script.parent()?.to_owned();
        let handle = Dir::open_ambient_dir(&path, cap_std::ambient_authority()).ok()?;
        Some(Self { handle, path, script })
    }

    /// The file's own name within the folder, with every link followed.
    fn inner_name(&self, name: &str) -> Result<PathBuf, Refusal> {
        let path = self.path.join(name.replace('\\', "/"));
        // A dangling link would be followed when the file is created.
        let real = match (path.canonicalize(), path.parent().zip(path.file_name())) {
            (Ok(real), _) => real,
            (_, Some((parent, file))) if !path.is_symlink() => parent
                .canonicalize()
                .map_err(|_| Refusal::Plain("no such folder"))?
                .join(file),
            _ => return Err(Refusal::Plain("no such file")),
        };
        let Ok(inner) = real.strip_prefix(&self.path) else {
            return Err(Refusal::Rule("a script may use only its own folder"));
        };
        if inner.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
            return Err(Refusal::Rule("a script may not use hidden files"));
        }
        Ok(inner.to_owned())
    }

    /// What a file that is there would be under the name `judged_as`.
    fn sort_of(&self, inner: &Path, judged_as: &Path) -> Sort {
        if !self.handle.is_file(inner) {
            return Sort::Other;
        }
        let found = self.handle.open(inner).and_then(|file| Sort::of_file(judged_as, file));
        found.unwrap_or(Sort::of_name(inner))
    }

    /// The states that scripts write are bare, while an emulator's own begin with a signature.
    fn is_foreign_state(&self, inner: &Path, host: &Host) -> bool {
        let is_of_another_game = game_of_state(inner).is_some_and(|crc32| crc32 != host.console.rom().crc32);
        let has_signature = self.sort_of(inner, Path::new("")) != Sort::Other;
        is_of_another_game || has_signature
    }

    fn may_read(&self, inner: &Path, host: &Host) -> bool {
        match self.sort_of(inner, inner) {
            Sort::Save => inner.file_stem().is_some_and(|stem| *stem == *host.game.name),
            Sort::State | Sort::Take => !self.is_foreign_state(inner, host),
            _ => true,
        }
    }

    fn may_write(&self, inner: &Path, host: &Host) -> bool {
        let path = self.path.join(inner);
        let rom = host.game.path.as_ref().and_then(|rom| rom.canonicalize().ok());
        if is_runnable(&path) || path == self.script || Some(&path) == rom.as_ref() {
            return false;
        }
        match (Sort::of_name(inner), self.sort_of(inner, inner)) {
            (Sort::State, _) => !self.is_foreign_state(inner, host),
            (Sort::Other | Sort::Symbols, found) => found == Sort::Other,
            _ => false,
        }
    }
}

/// What one script may do with files.
struct Permit {
    script: String,
    folder: Option<Folder>,
    /// The movies that it has saved, and so may save again.
    own_movies: RefCell<HashSet<PathBuf>>,
}

impl Permit {
    fn judge(&self, host: &Host, name: &str, writes: bool) -> Result<(&Dir, PathBuf), Refusal> {
        let folder = self
            .folder
            .as_ref()
            .ok_or(Refusal::Plain("a bundled script has no folder"))?;
        let inner = folder.inner_name(name)?;
        if writes && !folder.may_write(&inner, host) {
            let rule = "a script may not write programs, scripts, games, saves, states, movies or labels";
            return Err(Refusal::Rule(rule));
        }
        if !folder.may_read(&inner, host) {
            return Err(Refusal::Rule(
                "a script may not read states, takes or another game's save",
            ));
        }
        Ok((&folder.handle, inner))
    }

    fn refuse<T>(&self, host: &mut Host, name: &str, refusal: Refusal) -> mlua::Result<T> {
        match refusal {
            Refusal::Plain(reason) => fail(format!("{name}: {reason}")),
            Refusal::Rule(rule) => {
                host.refused_scripts.insert(self.script.clone());
                fail(format!("{name}: {rule}; --trust lifts this limit"))
            }
        }
    }

    /// The folder and the name within it, if the script may use that file so.
    fn file(&self, host: &mut Host, name: &str, writes: bool) -> mlua::Result<(&Dir, PathBuf)> {
        check_name(name)?;
        self.judge(host, name, writes)
            .or_else(|refusal| self.refuse(host, name, refusal))
    }

    fn save_movie(&self, host: &mut Host, name: &str, bytes: &[u8]) -> mlua::Result<()> {
        let (handle, inner) = self.file(host, name, false)?;
        let is_free = !handle.exists(&inner) || self.own_movies.borrow().contains(&inner);
        if Sort::of_name(&inner) != Sort::Movie || is_runnable(&inner) || !is_free {
            let rule = "a script may save a movie only as a new .fm2 or .bk2 file";
            return self.refuse(host, name, Refusal::Rule(rule));
        }
        handle
            .write(&inner, bytes)
            .or_else(|error| fail(format!("{name}: {error}")))?;
        self.own_movies.borrow_mut().insert(inner);
        Ok(())
    }
}

/// C would end the name at a zero byte, and so open another file than the one that was judged.
fn check_name(name: &str) -> mlua::Result<()> {
    match name.contains('\0') {
        true => fail("a file's name cannot hold a zero byte"),
        false => Ok(()),
    }
}

fn open_options(mode: &str) -> mlua::Result<OpenOptions> {
    let mut options = OpenOptions::new();
    match mode.trim_end_matches('b') {
        "r" => options.read(true),
        "r+" => options.read(true).write(true),
        "w" => options.write(true).create(true).truncate(true),
        "w+" => options.read(true).write(true).create(true).truncate(true),
        "a" => options.append(true).create(true),
        "a+" => options.read(true).append(true).create(true),
        _ => return fail(format!("`{mode}` is no mode of io.open")),
    };
    Ok(options)
}

/// As Lua's own functions report it: the value, or else nil, a message and the system's number.
fn outcome(lua: &Lua, name: &str, result: io::Result<Value>) -> mlua::Result<MultiValue> {
    match result {
        Ok(value) => value.into_lua_multi(lua),
        Err(error) => (Value::Nil, format!("{name}: {error}"), error.raw_os_error()).into_lua_multi(lua),
    }
}

pub(super) fn add(api: &Primitives, source: &ScriptSource) -> mlua::Result<()> {
    let shared = Rc::new(Permit {
        script: source.name.clone(),
        folder: source.path.as_deref().and_then(Folder::of_script),
        own_movies: RefCell::default(),
    });
    let folder_path = shared.folder.as_ref().map(|folder| folder.path.clone());
    api.table.set("folder", folder_path.clone())?;
    api.add("trusted_path", move |_, _, name: String| {
        check_name(&name)?;
        Ok(folder_path.clone().unwrap_or_default().join(name))
    })?;

    let permit = shared.clone();
    api.add("needs_trust", move |_, host, what: String| {
        host.refused_scripts.insert(permit.script.clone());
        Ok(format!("{what} needs --trust"))
    })?;
    let permit = shared.clone();
    api.add("check_file", move |_, host, (name, writes): (String, bool)| {
        permit.file(host, &name, writes).map(drop)
    })?;
    let permit = shared.clone();
    api.add("open_file", move |lua, host, (name, mode): (String, String)| {
        let (handle, inner) = permit.file(host, &name, mode.contains(['w', 'a', '+']))?;
        let opened = match handle.open_with(inner, &open_options(&mode)?) {
            Ok(file) => Ok(stream::of_file(lua, file.into_std(), &mode)?),
            Err(error) => Err(error),
        };
        outcome(lua, &name, opened)
    })?;
    let permit = shared.clone();
    api.add("save_movie", move |_, host, (name, bytes): (String, LuaString)| {
        permit.save_movie(host, &name, &bytes.as_bytes())
    })?;
    let permit = shared.clone();
    api.add("remove_file", move |lua, host, name: String| {
        let (handle, inner) = permit.file(host, &name, true)?;
        outcome(lua, &name, handle.remove_file(inner).map(|()| Value::Boolean(true)))
    })?;
    api.add("rename_file", move |lua, host, (from, to): (String, String)| {
        let (handle, old) = shared.file(host, &from, true)?;
        let (_, new) = shared.file(host, &to, true)?;
        if handle.is_dir(&old) {
            return shared.refuse(host, &from, Refusal::Rule("a script may not move a folder"));
        }
        outcome(
            lua,
            &from,
            handle.rename(old, handle, new).map(|()| Value::Boolean(true)),
        )
    })
}
