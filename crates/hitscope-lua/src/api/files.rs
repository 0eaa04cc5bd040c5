//! Which files an untrusted script may touch.

use std::path::{Path, PathBuf};

use super::{Primitives, fail};
use hitscope_session::ScriptSource;

/// What a script may not create or replace: whatever a system or hitscope would run, and the user's games and saves.
const RUNNABLE: &str = "app applescript bash bat cjs cmd com command cpl csh desktop dll dylib exe fish hta htm html inf \
    jar js jse ksh lnk lua luac mjs mk msc msi php pif pl ps1 psm1 pth py pyc pyw rb reg scf scr service sh so svg tcl \
    url vbe vbs wlua wsf wsh zsh";
const USERS_OWN: &str = "7z bk2 bps fds fm2 fm3 gz ips nes nsf sav take tasproj unf unif zip";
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

fn is_data(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = Path::new(name.trim_end_matches(['.', ' '])).extension();
    let is_refused = is_listed(extension, RUNNABLE) || is_listed(extension, USERS_OWN);
    !is_refused && !name.contains(':') && !is_listed(path.file_name(), RUN_BY_NAME) && !is_executable(path)
}

fn confine(folder: &Path, name: &str, writes: bool) -> Result<PathBuf, &'static str> {
    let path = folder.join(name.replace('\\', "/"));
    // Links are followed, so that none leads out. A dangling one would be followed when the file is created.
    let real = match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Ok(real), _) => real,
        (_, Some((parent, file))) if !path.is_symlink() => {
            parent.canonicalize().map_err(|_| "no such folder")?.join(file)
        }
        _ => return Err("no such file"),
    };
    match real.strip_prefix(folder) {
        Err(_) => Err("a script may use only its own folder; --trust lifts this limit"),
        Ok(inner) if inner.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) => {
            Err("a script may not use hidden files; --trust lifts this limit")
        }
        Ok(_) if writes && !is_data(&real) => {
            Err("a script may not write programs, scripts, games, saves or movies; --trust lifts this limit")
        }
        Ok(_) => Ok(real),
    }
}

pub(super) fn add(api: &Primitives, source: &ScriptSource) -> mlua::Result<()> {
    let own = source.path.as_ref().and_then(|path| path.canonicalize().ok());
    let folder = own.as_ref().and_then(|path| path.parent()).map(Path::to_owned);
    api.table.set("folder", folder.clone())?;
    let trusted = source.trusted;
    api.add("resolve", move |_, host, (name, writes): (String, bool)| {
        let path = match &folder {
            _ if trusted => folder.clone().unwrap_or_default().join(&name),
            Some(folder) => confine(folder, &name, writes).or_else(|reason| fail(format!("{name}: {reason}")))?,
            None => return fail(format!("{name}: a bundled script has no folder")),
        };
        let is_input = [
            own.clone(),
            host.game.path.as_ref().and_then(|rom| rom.canonicalize().ok()),
        ]
        .contains(&Some(path.clone()));
        if writes && is_input && !trusted {
            fail(format!("{name}: a script may not overwrite the ROM or itself"))
        } else {
            Ok(path)
        }
    })
}
