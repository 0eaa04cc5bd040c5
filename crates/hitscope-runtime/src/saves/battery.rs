//! The battery save. No write of it loses what was there.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::write_in_folder;
use crate::files::{self, ROM_LIMIT};
use crate::{Session, Sort};

/// Every saved memory is a multiple of the smallest EEPROM.
const SMALLEST_SAVE: usize = 128;

/// A `.sav` file, written only when the game has changed it.
pub struct Battery {
    path: PathBuf,
    /// The file as it was last read or written; `None` while there is none.
    on_disk: Option<Vec<u8>>,
    /// What the cartridge held then.
    written: Option<Vec<u8>>,
    /// The game's own folder, for backups and for a save that cannot go where it should.
    refuge: Option<PathBuf>,
    wants_backup: bool,
    /// How many states the console had loaded at the last write.
    states_loaded: u64,
    notices: Vec<String>,
}

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    path.is_file().then(|| files::read(path, ROM_LIMIT)).transpose()
}

/// Another emulator, or an earlier hitscope, may have given the board another amount of RAM.
fn could_be_a_save(bytes: &[u8], expected_size: Option<usize>) -> bool {
    let is_text = bytes.contains(&b'\n')
        && bytes
            .iter()
            .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let has_signature = [&b"NES\x1A"[..], b"PK\x03\x04", b"hitscope-", b"\x89PNG"]
        .iter()
        .any(|start| bytes.starts_with(start));
    let has_plausible_size = expected_size == Some(bytes.len()) || bytes.len().is_multiple_of(SMALLEST_SAVE);
    has_plausible_size && !is_text && !has_signature
}

/// A backup is named by its checksum, so the same save is kept once.
fn keep_backup(folder: &Path, save: &[u8]) -> Result<PathBuf> {
    let name = format!("{:08X}.sav", crc32fast::hash(save));
    let path = folder.join("battery-backups").join(name);
    write_in_folder(Sort::Save, &path, save)?;
    Ok(path)
}

impl Battery {
    /// Fails if the file exists and is not a battery save.
    pub fn attach(path: PathBuf, session: &mut Session) -> Result<Self> {
        ensure!(
            !files::is_standard_output(&path),
            "a battery save is read as well as written, so it needs a file"
        );
        let start = session.take().start.clone();
        ensure!(
            start.battery.is_none() && start.state.is_none(),
            "{}: the movie starts from a save of its own, which would replace this one",
            path.display()
        );
        let on_disk = read_if_there(&path)?;
        if let Some(save) = on_disk.as_ref().filter(|save| !save.is_empty()) {
            let expected_size = session.host().console.battery().map(|blank| blank.len());
            ensure!(
                could_be_a_save(save, expected_size),
                "{}: this is not a battery save",
                path.display()
            );
            session.load_battery(save.clone());
        }
        let written = session.host().console.battery();
        Ok(Self {
            path,
            on_disk,
            written,
            refuge: None,
            wants_backup: false,
            states_loaded: 0,
            notices: Vec::new(),
        })
    }

    /// For the window, which uses the copy in `refuge` if that is newer, or if the file beside the ROM is no save.
    pub(crate) fn attach_with_refuge(path: PathBuf, refuge: PathBuf, session: &mut Session) -> Result<Self> {
        let spare = refuge.join(path.file_name().unwrap_or_default());
        let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let newest = if modified(&spare) > modified(&path) {
            spare.clone()
        } else {
            path
        };
        let mut battery = match Self::attach(newest, session) {
            Ok(battery) => battery,
            Err(error) => {
                let mut battery = Self::attach(spare, session)?;
                battery
                    .notices
                    .push(format!("{error:#}, so the game saves to {}", battery.path.display()));
                battery
            }
        };
        battery.refuge = Some(refuge);
        battery.wants_backup = true;
        Ok(battery)
    }

    /// Time has gone back, so the next write may undo the player's progress.
    pub(crate) fn back_up_before_next_write(&mut self) {
        self.wants_backup = true;
    }

    /// What the user should know of where the save went.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    pub fn flush(&mut self, session: &Session) -> Result<()> {
        let save = session.host().console.battery();
        let Some(held) = save.as_ref().filter(|_| save != self.written) else {
            return Ok(());
        };
        // A file that is longer than this cartridge's memory keeps its end.
        let rest = self.on_disk.as_ref().and_then(|old| old.get(held.len()..));
        let bytes = [held, rest.unwrap_or_default()].concat();
        if read_if_there(&self.path)?.is_some_and(|found| Some(found) != self.on_disk) {
            self.step_aside()?;
        }
        let states_loaded = session.host().states_loaded();
        self.wants_backup |= states_loaded != self.states_loaded;
        self.states_loaded = states_loaded;
        self.back_up()?;
        self.write(&bytes)?;
        self.on_disk = Some(bytes);
        self.written = save;
        Ok(())
    }

    /// Another program has written the file, so this one goes on under a new name.
    fn step_aside(&mut self) -> Result<()> {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut names = (2..).map(|number| self.path.with_file_name(format!("{stem}-{number}.sav")));
        let free = names.find(|path| !path.exists()).context("there is no free name")?;
        let old = self.path.display();
        let new = free.display();
        self.notices.push(format!(
            "{old} was changed by another program or window, so this one saves to {new}"
        ));
        self.path = free;
        Ok(())
    }

    fn back_up(&mut self) -> Result<()> {
        let Some(old) = self.on_disk.as_ref().filter(|_| self.wants_backup) else {
            return Ok(());
        };
        if let Some(refuge) = &self.refuge {
            keep_backup(refuge, old)?;
        } else {
            let backup = keep_backup(self.path.parent().unwrap_or(Path::new("")), old)?;
            let notice = format!(
                "a state was loaded, so the save from before is kept as {}",
                backup.display()
            );
            self.notices.push(notice);
        }
        self.wants_backup = false;
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = files::write_as(Sort::Save, &self.path, bytes);
        let (Err(error), Some(refuge)) = (&written, &self.refuge) else {
            return written;
        };
        let spare = refuge.join(self.path.file_name().unwrap_or_default());
        if let Some(old) = read_if_there(&spare)? {
            keep_backup(refuge, &old)?;
        }
        write_in_folder(Sort::Save, &spare, bytes)?;
        if spare != self.path {
            self.notices
                .push(format!("{error:#}, so the game saves to {}", spare.display()));
        }
        self.path = spare;
        Ok(())
    }
}
