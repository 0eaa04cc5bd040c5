//! The debug file of `ld65 --dbgfile`. Each line is a record, such as `sym id=3,name="x",scope=1,val=0x10,type=lab`.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use hitscope_core::PrgOffset;

use super::{Location, SourceLine, Symbols, hex};

const INES_HEADER: u32 = 16;
/// A constant with such a value names a register of the PPU or the APU. Any other is as likely a speed or a mask.
const REGISTERS: RangeInclusive<u16> = 0x2000..=0x401F;
/// A damaged file can have a scope inside itself.
const DEEPEST_SCOPE: usize = 32;
const LINE_OF_C: &str = "1";
const LINE_OF_A_MACRO: &str = "2";

#[derive(Clone, Copy)]
struct Record<'a> {
    sort: &'a str,
    fields: &'a str,
}

impl<'a> Record<'a> {
    fn get(self, key: &str) -> Option<&'a str> {
        let value_of = |pair: &'a str| pair.strip_prefix(key)?.strip_prefix('=');
        self.fields.split(',').find_map(value_of)
    }

    fn number(self, key: &str) -> Option<u32> {
        self.get(key)?.parse().ok()
    }

    /// It may hold commas.
    fn name(self) -> Option<&'a str> {
        self.fields.split('"').nth(1)
    }
}

struct DebugFile<'a> {
    records: Vec<Record<'a>>,
    by_sort_and_id: HashMap<(&'a str, &'a str), Record<'a>>,
}

impl<'a> DebugFile<'a> {
    fn parse(text: &'a str) -> Self {
        let mut records = Vec::new();
        let mut by_sort_and_id = HashMap::new();
        for line in text.split(['\n', '\r']) {
            let Some((sort, fields)) = line.trim().split_once(char::is_whitespace) else {
                continue;
            };
            let fields = fields.trim();
            let record = Record { sort, fields };
            if let Some(id) = record.get("id") {
                records.push(record);
                by_sort_and_id.insert((sort, id), record);
            }
        }
        Self {
            records,
            by_sort_and_id,
        }
    }

    fn all(&self, sort: &'a str) -> impl Iterator<Item = Record<'a>> {
        self.records.iter().copied().filter(move |record| record.sort == sort)
    }

    fn find(&self, sort: &'a str, id: Option<&'a str>) -> Option<Record<'a>> {
        self.by_sort_and_id.get(&(sort, id?)).copied()
    }

    /// Where a segment begins in PRG, if it is written to the ROM.
    fn prg_start(segment: Record) -> Option<u32> {
        segment.number("ooffs")?.checked_sub(INES_HEADER)
    }

    fn location(&self, symbol: Record<'a>) -> Option<Location> {
        let address = u16::try_from(hex(symbol.get("val")?)?).ok()?;
        let in_rom = || {
            let segment = self.find("seg", symbol.get("seg")).filter(|_| address >= 0x8000)?;
            let within = u32::from(address).wrapping_sub(hex(segment.get("start")?)?);
            Some(PrgOffset(Self::prg_start(segment)?.wrapping_add(within)))
        };
        Some(in_rom().map_or(Location::Cpu(address), Location::Prg))
    }

    /// `outer::inner::name`, as the assembler writes it, or `label@cheap` for a cheap local.
    fn full_name(&self, symbol: Record<'a>) -> Option<String> {
        let mut name = symbol.name()?.to_owned();
        let owner = self.find("sym", symbol.get("parent"));
        if let Some(owner) = owner {
            name.insert_str(0, owner.name()?);
        }
        let innermost = self.find("scope", owner.unwrap_or(symbol).get("scope"));
        let scopes = std::iter::successors(innermost, |scope| self.find("scope", scope.get("parent")));
        for scope in scopes.take(DEEPEST_SCOPE) {
            if let Some(outer) = scope.name().filter(|outer| !outer.is_empty()) {
                name = format!("{outer}::{name}");
            }
        }
        Some(name)
    }

    fn span_start(&self, id: &'a str) -> Option<PrgOffset> {
        let span = self.find("span", Some(id))?;
        let segment = self.find("seg", span.get("seg"))?;
        let offset = Self::prg_start(segment)?.checked_add(span.number("start")?)?;
        Some(PrgOffset(offset))
    }

    /// A line of C wins over the assembly that it became, and a macro's use over its inside.
    fn source_lines(&self) -> HashMap<PrgOffset, SourceLine> {
        let mut file_names: HashMap<Option<&str>, Arc<str>> = HashMap::new();
        for file in self.all("file") {
            file_names.insert(file.get("id"), file.name().unwrap_or_default().into());
        }
        let mut found = HashMap::new();
        for line in self.all("line") {
            let (Some(file), Some(number)) = (file_names.get(&line.get("file")), line.number("line")) else {
                continue;
            };
            let spans = line.get("span").unwrap_or_default().split('+');
            for offset in spans.filter_map(|id| self.span_start(id)) {
                let wins = match line.get("type") {
                    Some(LINE_OF_C) => true,
                    Some(LINE_OF_A_MACRO) => false,
                    _ => !found.contains_key(&offset),
                };
                if wins {
                    let file = file.clone();
                    let number = number as usize;
                    found.insert(offset, SourceLine { file, number });
                }
            }
        }
        found
    }
}

/// Returns how many symbols the text held.
pub(super) fn read(symbols: &mut Symbols, text: &str) -> usize {
    let file = DebugFile::parse(text);
    let mut labels = Vec::new();
    let mut constants = Vec::new();
    for symbol in file.all("sym") {
        if let (Some(name), Some(location)) = (file.full_name(symbol), file.location(symbol)) {
            let is_constant = symbol.get("type") == Some("equ") && symbol.get("seg").is_none();
            let list = if is_constant { &mut constants } else { &mut labels };
            list.push((name, location));
        }
    }
    // Of two labels for one place, such as a routine and the loop that it begins with, the outer names it.
    labels.sort_by_key(|(name, _)| name.matches([':', '@']).count());
    for (name, location) in &labels {
        symbols.add(name, *location);
    }
    for (name, location) in &constants {
        match location {
            Location::Cpu(address) if REGISTERS.contains(address) => symbols.add(name, *location),
            _ => _ = symbols.locations.entry(name.clone()).or_insert(*location),
        }
    }
    // A label is also found without its scope, unless another has that name.
    for (name, location) in labels.iter().chain(&constants) {
        let start = name.rfind('@').or(name.rfind(':').map(|colon| colon + 1));
        let short = name[start.unwrap_or(0)..].to_owned();
        symbols.locations.entry(short).or_insert(*location);
    }
    Arc::make_mut(&mut symbols.source_lines).extend(file.source_lines());
    labels.len() + constants.len()
}
