//! Which files an untrusted script may touch.

use std::path::{Path, PathBuf};

use super::{Primitives, fail};
use crate::ScriptSource;

/// What a script may create or replace: data, never anything that is run or played.
const WRITABLE: [&str; 13] = [
    "txt", "csv", "tsv", "json", "jsonl", "log", "dat", "bin", "ini", "cfg", "png", "gd", "tmp",
];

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
    let is_data = real
        .extension()
        .is_some_and(|extension| WRITABLE.iter().any(|allowed| extension.eq_ignore_ascii_case(allowed)));
    match real.strip_prefix(folder) {
        Err(_) => Err("a script may use only its own folder; --trust lifts this limit"),
        Ok(inner) if inner.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) => {
            Err("a script may not use hidden files; --trust lifts this limit")
        }
        Ok(_) if writes && !is_data => {
            Err("a script may write only data files such as .txt and .csv; --trust lifts this limit")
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
