//! Reading within limits, and writing so that a file is always either the old one or the new.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::Sort;

pub const ROM_LIMIT: u64 = 64 << 20;
pub const MOVIE_LIMIT: u64 = 128 << 20;
pub const STATE_LIMIT: u64 = 128 << 20;
/// Scripts, symbol files, palettes and settings.
pub const TEXT_LIMIT: u64 = 32 << 20;

/// For `with_context`: puts the file's name before an error.
pub fn named(path: &Path) -> impl FnOnce() -> String {
    move || path.display().to_string()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// `claimed` lets a file that is too large be refused unread.
pub(crate) fn read_limited(source: impl Read, claimed: u64, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if claimed <= limit {
        source.take(limit + 1).read_to_end(&mut bytes)?;
    }
    ensure!(
        claimed.max(bytes.len() as u64) <= limit,
        "larger than the limit of {} MiB for this sort of file",
        limit >> 20
    );
    Ok(bytes)
}

pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        read_limited(&file, file.metadata()?.len(), limit)
    };
    read().with_context(named(path))
}

/// Honours a byte-order mark. Bytes that are not UTF-8 can only be in comments and names, and are replaced.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// For what can be made again. It replaces no game, save, state, movie, take, script or symbol file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_as(Sort::Other, path, bytes)
}

/// It may also replace a file of its own sort.
pub fn write_as(sort: Sort, path: &Path, bytes: &[u8]) -> Result<()> {
    let mut output = Output::create_as(sort, path)?;
    output.write_all(bytes)?;
    output.commit()
}

/// Refuses a name that ends as another of the formats that hitscope knows. Any other name is the user's business.
pub fn check_name(path: &Path, extension: &str) -> Result<()> {
    const KNOWN: &str =
        "avi bk2 csv fm2 fm3 gif html jpeg jpg lua mkv mmo mov mp3 mp4 nes png sav take tasproj wav webm";

    let is_another = |known: &str| known != extension && has_extension(path, known);
    ensure!(
        !KNOWN.split(' ').any(is_another),
        "{}: this would be a .{extension} file under another format's name",
        path.display()
    );
    Ok(())
}

/// Refuses outputs that are also inputs, or each other.
pub fn check_outputs<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let mut taken: Vec<PathBuf> = inputs.into_iter().map(|path| real_path(path)).collect();
    for output in outputs
        .into_iter()
        .filter(|path| is_standard_output(path) || !is_stream(path))
    {
        ensure!(
            !taken.contains(&real_path(output)),
            "{}: this output is also an input or another output; choose another name",
            output.display()
        );
        taken.push(real_path(output));
    }
    Ok(())
}

/// Finds a bad path before long work, and not after it.
pub fn check_writable(sort: Sort, path: &Path) -> Result<()> {
    if !is_stream(path) {
        Output::create_as(sort, path)?;
    }
    Ok(())
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize()
        .or_else(|_| std::path::absolute(path))
        .unwrap_or_else(|_| path.to_owned())
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

/// The one rule of every writer.
fn check_replacement(sort: Sort, path: &Path) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let found = File::open(path).and_then(|old| Sort::of_file(&real_path(path), old));
    let found = found.with_context(named(path))?;
    ensure!(
        found == Sort::Other || found == sort,
        "{}: this is {}, which the output would replace; choose another name",
        path.display(),
        found.noun()
    );
    Ok(())
}

/// A pipe, a device or a standard stream, which is written in place even if it leads to a file.
fn is_stream(path: &Path) -> bool {
    let is_in = |folder: &str| path.parent() == Some(Path::new(folder));
    is_standard_output(path)
        || is_in("/dev")
        || is_in("/dev/fd")
        || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// The temporary names of the outputs that have been created. Those that are finished or dropped no longer exist.
static TEMPORARY_NAMES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// For a process that is about to exit without unwinding.
pub fn remove_unfinished() {
    for path in TEMPORARY_NAMES.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        let _ = std::fs::remove_file(path);
    }
}

fn note_temporary_name(path: &Path) {
    let mut names = TEMPORARY_NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.retain(|name| name.exists());
    names.push(path.to_owned());
}

/// A file that takes its name only when it is committed. Its errors carry that name. `-` is standard output.
pub struct Output {
    path: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    temporary: Option<(File, TempPath)>,
}

fn temporary_beside(path: &Path) -> io::Result<(File, TempPath)> {
    let folder = real_path(path).parent().map(Path::to_owned).unwrap_or_default();
    let made = tempfile::Builder::new()
        .prefix(".hitscope")
        .make_in(folder, |name| File::create_new(name));
    let (file, temporary) = made.map_err(|error| io::Error::from(error.kind()))?.into_parts();
    note_temporary_name(&temporary);
    // Some file systems have no permissions to set.
    let _ = path.metadata().and_then(|old| file.set_permissions(old.permissions()));
    Ok((file, temporary))
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        Self::create_as(Sort::Other, path)
    }

    pub fn create_as(sort: Sort, path: &Path) -> Result<Self> {
        let unwritable = || format!("{}: cannot be written", path.display());
        let mut temporary = None;
        let sink: Box<dyn Write + Send> = if is_standard_output(path) {
            Box::new(io::stdout())
        } else if is_stream(path) {
            Box::new(File::options().append(true).open(path).with_context(unwritable)?)
        } else {
            check_replacement(sort, path)?;
            let (file, _) = temporary.insert(temporary_beside(path).with_context(unwritable)?);
            Box::new(file.try_clone().with_context(unwritable)?)
        };
        Ok(Self {
            path: path.to_owned(),
            writer: BufWriter::with_capacity(1 << 16, sink),
            temporary,
        })
    }

    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        if let Some((file, temporary)) = self.temporary {
            file.sync_all().with_context(named(&self.path))?;
            temporary
                .persist(real_path(&self.path))
                .with_context(named(&self.path))?;
        }
        Ok(())
    }

    fn name_error(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.path.display()))
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.name_error(error))
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes).map_err(|error| self.name_error(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.name_error(error))
    }
}
