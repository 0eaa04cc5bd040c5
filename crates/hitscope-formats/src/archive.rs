//! ROMs and movies inside .zip, .7z and .gz files.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::Sort;
use crate::files::{self, MOVIE_LIMIT, ROM_LIMIT, has_extension, read_limited};

const ROM_EXTENSIONS: [&str; 5] = ["nes", "fds", "nsf", "unf", "unif"];

/// The error for an archive that leaves the choice of ROM open. It holds their names.
#[derive(Debug)]
pub struct SeveralRoms(pub Vec<String>);

impl std::error::Error for SeveralRoms {}

impl std::fmt::Display for SeveralRoms {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "the archive holds several ROMs ({}); name one with --member",
            self.0.join(", ")
        )
    }
}

/// The ROM in an archive, or else the bytes as they are. `member` chooses among several.
pub(crate) fn unpack(bytes: Vec<u8>, member: Option<&str>) -> Result<Vec<u8>> {
    match bytes[..] {
        [b'P', b'K', ..] => from_zip(&bytes, member),
        [b'7', b'z', 0xBC, 0xAF, ..] => from_7z(&bytes, member),
        [0x1F, 0x8B, ..] => read_limited(flate2::read::GzDecoder::new(&bytes[..]), 0, ROM_LIMIT),
        _ => Ok(bytes),
    }
}

fn is_rom(name: &str) -> bool {
    let has_rom_extension = ROM_EXTENSIONS
        .iter()
        .any(|extension| has_extension(Path::new(name), extension));
    has_rom_extension && !name.starts_with("__MACOSX")
}

/// The index of the ROM to open among an archive's names.
fn choose(names: &[String], member: Option<&str>) -> Result<usize> {
    let roms: Vec<usize> = (0..names.len()).filter(|&index| is_rom(&names[index])).collect();
    if let Some(member) = member {
        let found = roms.into_iter().find(|&index| names[index] == member);
        return found.with_context(|| format!("the archive holds no ROM named `{member}`"));
    }
    match roms[..] {
        [] => bail!("the archive holds no .nes file"),
        [only] => Ok(only),
        _ => bail!(SeveralRoms(roms.iter().map(|&index| names[index].clone()).collect())),
    }
}

fn from_zip(bytes: &[u8], member: Option<&str>) -> Result<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut names = Vec::new();
    for name in archive.file_names() {
        names.push(name?.into_owned());
    }
    let index = choose(&names, member)?;
    let entry = archive.by_index(index)?;
    let size = entry.size();
    read_limited(entry, size, ROM_LIMIT).with_context(|| names[index].clone())
}

pub(crate) type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

/// A part of a movie, if the movie has it.
pub(crate) fn member(archive: &mut Archive, name: &str) -> Result<Option<Vec<u8>>> {
    let Some(index) = archive.index_for_name(name) else {
        return Ok(None);
    };
    let entry = archive.by_index(index)?;
    let size = entry.size();
    read_limited(entry, size, MOVIE_LIMIT).map(Some)
}

pub(crate) fn text_member(archive: &mut Archive, name: &str) -> Result<Option<String>> {
    Ok(member(archive, name)?.map(|bytes| files::text(&bytes).into_owned()))
}

/// The movie in a zip, if it holds one.
pub(crate) fn zipped_movie(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut movies = Vec::new();
    for (index, name) in archive.file_names().enumerate() {
        let name = name?;
        let is_movie = matches!(Sort::of_name(Path::new(&*name)), Sort::Movie | Sort::Take);
        if is_movie && !name.starts_with("__MACOSX") {
            movies.push(index);
        }
    }
    ensure!(
        movies.len() < 2,
        "the archive holds several movies; unpack the one to play"
    );
    let Some(&index) = movies.first() else {
        return Ok(None);
    };
    let entry = archive.by_index(index)?;
    let size = entry.size();
    read_limited(entry, size, MOVIE_LIMIT).map(Some)
}

#[cfg(target_family = "wasm")]
fn from_7z(_: &[u8], _: Option<&str>) -> Result<Vec<u8>> {
    bail!("a page cannot open a .7z archive; unpack it first")
}

#[cfg(not(target_family = "wasm"))]
fn from_7z(bytes: &[u8], member: Option<&str>) -> Result<Vec<u8>> {
    use sevenz_rust2::{ArchiveReader, Password};

    /// A solid archive is unpacked from its start, whichever member is wanted.
    const UNPACKED_LIMIT: u64 = 16 * ROM_LIMIT;

    let mut archive = ArchiveReader::new(Cursor::new(bytes), Password::empty())?;
    let entries = &archive.archive().files;
    let names: Vec<String> = entries.iter().map(|entry| entry.name().to_owned()).collect();
    let index = choose(&names, member)?;
    let total = entries.iter().map(|entry| entry.size()).fold(0, u64::saturating_add);
    ensure!(
        entries[index].size() <= ROM_LIMIT && total <= UNPACKED_LIMIT,
        "larger than the limit of {} MiB for a ROM, or {} MiB for all that an archive holds",
        ROM_LIMIT >> 20,
        UNPACKED_LIMIT >> 20
    );
    archive.read_file(&names[index]).with_context(|| names[index].clone())
}
