//! A ROM as the user has it: perhaps zipped, perhaps patched, perhaps with labels beside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use hitscope_core::Rom;

use md5::{Digest, Md5};
use sha1::Sha1;

use crate::files::{self, ROM_LIMIT, TEXT_LIMIT, has_extension, named};
use crate::{Movie, Symbols, apply_patch, archive};

const LAB: &[u8] = include_bytes!("../../../roms-test/lab/lab.nes");

#[derive(Clone, Debug, Default)]
pub struct GameInfo {
    pub name: String,
    pub path: Option<PathBuf>,
    /// The ROM that was chosen in an archive.
    pub member: Option<String>,
    pub patches: Vec<PathBuf>,
    pub md5: [u8; 16],
    pub sha1: [u8; 20],
    /// With the header, as BizHawk sometimes has them.
    pub file_md5: [u8; 16],
    pub file_sha1: [u8; 20],
}

#[derive(Clone, Debug)]
pub struct Game {
    pub rom: Rom,
    pub info: GameInfo,
    pub symbols: Symbols,
    /// The ROM's file, unpacked and patched.
    pub file: Arc<[u8]>,
}

impl Game {
    /// The collision lab, which is built in.
    pub fn lab() -> Self {
        Self::from_bytes("lab", LAB).expect("the lab is a valid ROM")
    }

    pub fn lab_movie() -> Movie {
        Movie::parse("lab demo", include_bytes!("../../../roms-test/lab/demo.fm2")).expect("the demo is a valid movie")
    }

    /// The bytes may be those of an archive that holds one ROM.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let file = archive::unpack(bytes.to_vec(), None)?;
        Ok(Self::of_rom(name, Rom::parse(&file)?, &file))
    }

    fn of_rom(name: &str, rom: Rom, file: &[u8]) -> Self {
        let contents = if rom.disk.is_empty() {
            [&rom.prg[..], &rom.chr].concat()
        } else {
            rom.disk.to_vec()
        };
        let md5 = Md5::digest(&contents).into();
        let sha1 = Sha1::digest(&contents).into();
        let mut symbols = Symbols::default();
        if file == LAB {
            symbols.read(include_str!("../../../roms-test/lab/lab.lbl"), None);
        }
        let info = GameInfo {
            name: name.to_owned(),
            path: None,
            member: None,
            patches: Vec::new(),
            md5,
            sha1,
            file_md5: Md5::digest(file).into(),
            file_sha1: Sha1::digest(file).into(),
        };
        let file = file.into();
        Self {
            rom,
            info,
            symbols,
            file,
        }
    }

    pub fn open(path: &Path, patches: &[PathBuf]) -> Result<Self> {
        Self::open_member(path, None, patches)
    }

    /// `member` names the ROM in an archive that holds several.
    pub fn open_member(path: &Path, member: Option<&str>, patches: &[PathBuf]) -> Result<Self> {
        let file = files::read(path, ROM_LIMIT)?;
        let original = archive::unpack(file, member).with_context(named(path))?;
        let mut bytes = original.clone();
        for patch in patches {
            bytes = apply_patch(&bytes, &files::read(patch, ROM_LIMIT)?).with_context(named(patch))?;
        }
        // A patched game has saves of its own, as has each ROM of an archive.
        let unpatched = member.map_or(path, Path::new);
        let named_after = patches.last().map_or(unpatched, PathBuf::as_path);
        let name = named_after.file_stem().unwrap_or_default().to_string_lossy();
        let mut rom = Rom::parse_patched(&bytes, &original).with_context(named(path))?;
        if let Some(bios) = disk_bios_near(path).filter(|_| rom.has_own_bios()) {
            let is_usable = rom.use_bios(&files::read(&bios, ROM_LIMIT)?);
            ensure!(
                is_usable,
                "{}: this is not the Disk System's BIOS, which has 8 KiB",
                bios.display()
            );
        }
        let mut game = Self::of_rom(&name, rom, &bytes);
        game.info.path = Some(path.to_owned());
        game.info.member = member.map(str::to_owned);
        game.info.patches = patches.to_vec();
        for (file, bank) in symbol_files(path) {
            game.symbols.read(&files::text(&files::read(&file, TEXT_LIMIT)?), bank);
        }
        Ok(game)
    }

    /// A patch with the ROM's name in the ROM's folder, if the game is not patched.
    pub fn patch_beside(&self) -> Option<PathBuf> {
        let rom = self.info.path.as_ref().filter(|_| self.info.patches.is_empty())?;
        let endings = ["bps", "ups", "ips", "BPS", "UPS", "IPS"];
        let mut candidates = endings.into_iter().map(|ending| rom.with_extension(ending));
        candidates.find(|path| path.is_file())
    }
}

/// The user's own copy of the Disk System's BIOS, beside the game or beside the program.
fn disk_bios_near(game: &Path) -> Option<PathBuf> {
    let neighbours = [game.to_owned()].into_iter().chain(std::env::current_exe());
    let mut candidates =
        neighbours.flat_map(|file| ["disksys.rom", "DISKSYS.ROM"].map(|name| file.with_file_name(name)));
    candidates.find(|path| path.is_file())
}

/// `game.dbg`, `.mlb`, `.lbl` and the like, and FCEUX's `game.nes.BANK.nl`, with that bank.
fn symbol_files(rom: &Path) -> Vec<(PathBuf, Option<u32>)> {
    let lower = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().to_lowercase();
    // The stem of `game.nes.gz` is `game.nes`.
    let stem = lower(rom.file_stem()).trim_end_matches(".nes").to_owned() + ".";
    let folder = rom
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let mut found: Vec<_> = (folder.read_dir().into_iter().flatten().flatten())
        .filter_map(|entry| {
            let name = lower(Some(&entry.file_name()));
            let ending = name.strip_prefix(&stem)?;
            let ending = ending.strip_prefix("nes.").unwrap_or(ending);
            let bank = ending
                .strip_suffix(".nl")
                .map(|bank| u32::from_str_radix(bank, 16).ok());
            let known = ["dbg", "fns", "mlb", "lbl", "labels", "labels.txt", "sym"].contains(&ending);
            (known || bank.is_some()).then(|| (entry.path(), bank.flatten()))
        })
        .collect();
    // Label lists know no banks, so the other sorts come first.
    found.sort_by_key(|(path, _)| {
        (
            !["dbg", "mlb", "nl"]
                .iter()
                .any(|extension| has_extension(path, extension)),
            path.clone(),
        )
    });
    found
}
