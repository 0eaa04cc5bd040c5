//! What is known of a cartridge by its checksum, for files whose header is old, wrong or missing.

use std::sync::Arc;

use super::ines::Header;
use super::{KIB, Mirroring, Rom, RomError};
use crate::input::Ports;
use crate::region::Region;

const TABLE: &str = include_str!("known.txt");

/// One line of the table.
struct Facts {
    mapper: u16,
    submapper: u8,
    prg_size: usize,
    /// `None` where the mapper's usual amount serves.
    ram_size: Option<usize>,
    /// `None` where the mapper sets it.
    mirroring: Option<Mirroring>,
    has_battery: bool,
    is_pal: bool,
    uses_zapper: bool,
}

impl Facts {
    fn of(contents: &[u8]) -> Option<Self> {
        let start = TABLE.find(&format!("\n{:08X} ", crc32fast::hash(contents)))?;
        let fields: Vec<&str> = TABLE[start + 1..].lines().next()?.split(' ').collect();
        let [_, board, prg, ram, flags] = fields[..] else {
            return None;
        };
        let (mapper, submapper) = board.split_once('.')?;
        let mirrorings = [
            ('h', Mirroring::Horizontal),
            ('v', Mirroring::Vertical),
            ('4', Mirroring::FourScreen),
        ];
        let facts = Self {
            mapper: mapper.parse().ok()?,
            submapper: submapper.parse().ok()?,
            prg_size: prg.parse::<usize>().ok()? * KIB,
            ram_size: ram.parse::<usize>().ok().map(|size| size * KIB),
            mirroring: mirrorings
                .into_iter()
                .find(|(letter, _)| flags.contains(*letter))
                .map(|(_, wired)| wired),
            has_battery: flags.contains('b'),
            is_pal: flags.contains('p'),
            uses_zapper: flags.contains('z'),
        };
        (facts.prg_size <= contents.len()).then_some(facts)
    }

    /// Also returns the ROMs that they are of. Dumps may end in a title, or have the wrong sizes in their header.
    fn of_file(file: &[u8]) -> Option<(Self, &[u8])> {
        let Some((header, data)) = Header::of(file) else {
            return Some((Self::of(file)?, file));
        };
        let promised = usize::try_from(header.prg_size() + header.chr_size())
            .ok()
            .and_then(|size| data.get(..size));
        promised
            .into_iter()
            .chain([data])
            .find_map(|contents| Some((Self::of(contents)?, contents)))
    }

    fn apply(&self, rom: &mut Rom) {
        rom.submapper = self.submapper;
        rom.battery |= self.has_battery;
        if let Some(size) = self.ram_size.filter(|&size| size > 0 || !rom.battery) {
            rom.prg_ram_size = size;
        }
        if self.mirroring.is_some() || rom.mirroring == Mirroring::FourScreen {
            rom.mirroring = self.mirroring.unwrap_or_default();
        }
        rom.region = if self.is_pal { Region::Pal } else { Region::Ntsc };
        if self.uses_zapper {
            rom.ports = Ports::Zapper;
        }
        rom.complete();
    }

    /// A hack is tried on emulators, which give most boards RAM and no bus conflicts, so it may rely on either.
    fn loosen_for_a_hack(&mut self) {
        self.ram_size.take_if(|size| *size == 0);
        if matches!((self.mapper, self.submapper), (2 | 7, 2) | (1, 5)) {
            self.submapper = 0;
        }
    }
}

/// The game itself, whatever its header says.
fn of_dump(file: &[u8]) -> Option<Result<Rom, RomError>> {
    let (facts, contents) = Facts::of_file(file)?;
    let (prg, chr) = contents.split_at(facts.prg_size);
    let header = Header::of(file).map(|(header, _)| header);
    let format = if header.is_some() { "iNES" } else { "headerless" };
    Some(Rom::bare(prg, chr, facts.mapper, format).map(|mut rom| {
        if let Some(header) = header {
            rom.header.copy_from_slice(&file[..super::HEADER]);
            rom.battery = header.has_battery();
            rom.mirroring = header.mirroring();
        }
        facts.apply(&mut rom);
        rom
    }))
}

/// A patched game has the original's board, unless the patch names another. What else it changes in the header holds.
fn of_hack(file: &[u8], original: &[u8]) -> Option<Result<Rom, RomError>> {
    let (mut facts, _) = Facts::of_file(original)?;
    let (header, data) = Header::of(file)?;
    let (before, _) = Header::of(original)?;
    if header.mapper() != before.mapper() {
        return None;
    }
    facts.loosen_for_a_hack();
    if header.mirroring() != before.mirroring() {
        facts.mirroring = Some(header.mirroring());
    }
    Some(header.read(data, facts.mapper).map(|mut rom| {
        facts.apply(&mut rom);
        rom
    }))
}

fn differences(known: &Rom, headed: &Rom) -> Vec<String> {
    let describe = |rom: &Rom| {
        [
            format!("mapper {}", rom.mapper),
            format!("submapper {}", rom.submapper),
            format!("{} KiB of PRG ROM", rom.prg.len() / KIB),
            format!("{} KiB of PRG RAM", rom.prg_ram_size as f64 / KIB as f64),
            format!("{:?} mirroring", rom.mirroring).to_lowercase(),
            (if rom.battery { "a battery" } else { "no battery" }).to_owned(),
            rom.region.name().to_owned(),
        ]
    };
    let pairs = describe(known).into_iter().zip(describe(headed));
    pairs
        .filter(|(ours, theirs)| ours != theirs)
        .map(|(ours, theirs)| format!("{ours}, not {theirs}"))
        .collect()
}

/// A NES 2.0 header wins over the table.
pub fn parse(file: &[u8], original: &[u8]) -> Result<Rom, RomError> {
    let header = Header::of(file);
    let headed = header
        .ok_or(RomError::NoHeader)
        .and_then(|(header, data)| header.read(data, header.mapper()));
    let is_nes2 = header.is_some_and(|(header, _)| header.is_nes2);
    let known = if is_nes2 {
        None
    } else {
        of_dump(file).or_else(|| of_hack(file, original))
    };
    let (mut rom, mut headed) = match (known, headed) {
        (Some(known), Err(_)) => {
            let corrections = vec!["the whole header".to_owned()];
            return known.map(|rom| Rom { corrections, ..rom });
        }
        (Some(known), Ok(headed)) => (known?, headed),
        (None, headed) => {
            let headed = headed?;
            (
                Rom {
                    is_guessed: !is_nes2 && headed.mapper == 4,
                    ..headed.clone()
                },
                headed,
            )
        }
    };
    rom.corrections = differences(&rom, &headed);
    // Savestates of version 1 tell the two chips under mapper 210 apart by the battery.
    if (headed.mapper, headed.submapper) == (210, 0) {
        headed.submapper = if headed.battery { 1 } else { 2 };
    }
    rom.as_headed = Some(Arc::new(headed));
    Ok(rom)
}

#[test]
fn every_line_of_the_table_names_a_supported_board() {
    for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
        let fields: Vec<&str> = line.split([' ', '.']).collect();
        assert_eq!(fields.len(), 6, "{line}");
        assert!(super::boards::find(fields[1].parse().unwrap()).is_some(), "{line}");
    }
}
