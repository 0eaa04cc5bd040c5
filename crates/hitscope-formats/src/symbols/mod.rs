//! Labels from assemblers and from other emulators' debuggers.

mod ca65;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use hitscope_core::{Console, PrgOffset};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Cpu(u16),
    Prg(PrgOffset),
}

/// Where an instruction was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// As the assembler was given it, so often relative to the folder of the build.
    pub file: Arc<str>,
    pub number: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    locations: BTreeMap<String, Location>,
    names: HashMap<Location, String>,
    source_lines: Arc<HashMap<PrgOffset, SourceLine>>,
}

fn hex(text: &str) -> Option<u32> {
    u32::from_str_radix(text.trim().trim_start_matches("0x").trim_start_matches('$'), 16).ok()
}

impl Symbols {
    pub fn find(&self, name: &str) -> Option<Location> {
        self.locations.get(name).copied()
    }

    pub fn cpu_address(&self, name: &str) -> Option<u16> {
        if let Location::Cpu(address) = self.find(name)? {
            Some(address)
        } else {
            None
        }
    }

    pub fn name_of(&self, location: Location) -> Option<&str> {
        self.names.get(&location).map(String::as_str)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.locations.keys().map(String::as_str)
    }

    /// The label of what the CPU now sees at `address`.
    pub fn name_at(&self, console: &Console, address: u16) -> Option<&str> {
        let in_rom = console
            .prg_offset(address)
            .and_then(|offset| self.names.get(&Location::Prg(offset)));
        in_rom
            .or_else(|| self.names.get(&Location::Cpu(address)))
            .map(String::as_str)
    }

    pub fn source_line(&self, offset: PrgOffset) -> Option<&SourceLine> {
        self.source_lines.get(&offset)
    }

    fn add(&mut self, name: &str, location: Location) {
        let name = name.trim();
        if !name.is_empty() {
            self.locations.entry(name.to_owned()).or_insert(location);
            self.names.entry(location).or_insert_with(|| name.to_owned());
        }
    }

    /// Reads a file of any supported sort, told apart by its lines. `nl_bank` is the number in an FCEUX file's name.
    /// Returns how many labels it held.
    pub fn read(&mut self, text: &str, nl_bank: Option<u32>) -> usize {
        let mut count = ca65::read(self, text);
        for line in text.split(['\n', '\r']).map(str::trim) {
            let label = match line.split_once(char::is_whitespace) {
                Some(("al", rest)) => Self::vice(rest),
                Some((name, rest)) if rest.trim_start().starts_with("= $") => Self::nesasm(name, rest),
                _ if line.starts_with('$') => Self::fceux(line, nl_bank),
                _ => Self::mesen(line),
            };
            if let Some((name, location)) = label {
                self.add(name, location);
                count += 1;
            }
        }
        count
    }

    /// `al 00C000 .reset`, from `ld65 -Ln`.
    fn vice(rest: &str) -> Option<(&str, Location)> {
        let (address, name) = rest.trim().split_once(char::is_whitespace)?;
        Some((
            name.trim().trim_start_matches('.'),
            Location::Cpu(hex(address.trim_start_matches("C:"))? as u16),
        ))
    }

    /// `reset = $C000`.
    fn nesasm<'a>(name: &'a str, rest: &str) -> Option<(&'a str, Location)> {
        let (_, address) = rest.split_once('=')?;
        Some((name, Location::Cpu(hex(address)? as u16)))
    }

    /// `$C000#reset#comment`, in a file for each 16 KiB bank.
    fn fceux(line: &str, bank: Option<u32>) -> Option<(&str, Location)> {
        let mut fields = line.split('#');
        let address = hex(fields.next()?.split('/').next()?)?;
        let in_bank = bank
            .filter(|&bank| address >= 0x8000 && bank < 0x10000)
            .map(|bank| Location::Prg(PrgOffset(bank << 14 | address & 0x3FFF)));
        Some((fields.next()?, in_bank.unwrap_or(Location::Cpu(address as u16))))
    }

    /// `P:1C000:reset:comment`, or with Mesen 2's longer names for the memory.
    fn mesen(line: &str) -> Option<(&str, Location)> {
        let mut fields = line.split(':');
        let memory = fields.next()?;
        let address = hex(fields.next()?.split('-').next()?)?;
        let location = match memory {
            "P" | "NesPrgRom" => Location::Prg(PrgOffset(address)),
            "R" | "G" | "NesInternalRam" | "NesMemory" => Location::Cpu(address as u16),
            "S" | "W" | "NesSaveRam" | "NesWorkRam" => Location::Cpu(0x6000 | address as u16 & 0x1FFF),
            _ => return None,
        };
        Some((fields.next()?, location))
    }
}
