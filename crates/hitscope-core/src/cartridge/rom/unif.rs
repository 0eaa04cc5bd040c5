//! UNIF files: named chunks, one of which names the board.

use super::{KIB, Mirroring, Rom, RomError};
use crate::region::Region;

const HEADER: usize = 32;
const CUT_SHORT: RomError = RomError::OtherFormat("a UNIF file that is cut short");

/// A board's name, without the maker in front, for each mapper.
const BOARDS: [(u16, &str); 19] = [
    (0, "NROM NROM-128 NROM-256 RROM RROM-128 SROM HROM"),
    (
        1,
        "SAROM SBROM SCROM SC1ROM SEROM SFROM SGROM SHROM SJROM SKROM SLROM SL1ROM SL2ROM SL3ROM SLRROM",
    ),
    (1, "SMROM SNROM SOROM SUROM SXROM"),
    (2, "UNROM UOROM"),
    (3, "CNROM"),
    (
        4,
        "TBROM TEROM TFROM TGROM TKROM TLROM TL1ROM TL2ROM TNROM TR1ROM TSROM TVROM HKROM B4",
    ),
    (5, "EKROM ELROM ETROM EWROM"),
    (7, "AMROM ANROM AN1ROM AOROM"),
    (9, "PNROM PEEOROM"),
    (10, "FJROM FKROM"),
    (13, "CPROM"),
    (30, "UNROM-512-8 UNROM-512-16 UNROM-512-32"),
    (34, "BNROM"),
    (66, "GNROM MHROM"),
    (68, "NTBROM"),
    (69, "BTR JLROM JSROM"),
    (118, "TKSROM TLSROM"),
    (119, "TQROM"),
    (206, "DEROM DE1ROM DRROM"),
];

struct Chunk<'a> {
    id: &'a [u8],
    data: &'a [u8],
}

fn chunks(file: &[u8]) -> Option<Vec<Chunk<'_>>> {
    let mut rest = file.get(HEADER..)?;
    let mut chunks = Vec::new();
    while !rest.is_empty() {
        let id = rest.split_off(..4)?;
        let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
        chunks.push(Chunk {
            id,
            data: rest.split_off(..length as usize)?,
        });
    }
    Some(chunks)
}

/// The chunks `PRG0` to `PRGF`, or the like, in that order.
fn join(chunks: &[Chunk], prefix: &[u8]) -> Vec<u8> {
    let mut parts: Vec<&Chunk> = chunks.iter().filter(|chunk| chunk.id.starts_with(prefix)).collect();
    parts.sort_by_key(|chunk| chunk.id);
    parts.iter().flat_map(|chunk| chunk.data).copied().collect()
}

pub fn parse(file: &[u8]) -> Result<Rom, RomError> {
    let chunks = chunks(file).ok_or(CUT_SHORT)?;
    let find = |id: &[u8]| chunks.iter().find(|chunk| chunk.id == id).map(|chunk| chunk.data);
    let text = String::from_utf8_lossy(find(b"MAPR").ok_or(CUT_SHORT)?).to_uppercase();
    let full_name = text.split('\0').next().unwrap_or_default().trim();
    let name = ["NES-", "HVC-", "UNL-"]
        .iter()
        .find_map(|maker| full_name.strip_prefix(maker))
        .unwrap_or(full_name);
    let board = BOARDS
        .iter()
        .find(|(_, names)| names.split(' ').any(|known| known == name));
    let (mapper, _) = board.ok_or(RomError::OtherFormat("a UNIF file of an unknown board"))?;

    let mut rom = Rom::bare(&join(&chunks, b"PRG"), &join(&chunks, b"CHR"), *mapper, "UNIF")?;
    rom.battery = find(b"BATR").is_some();
    rom.mirroring = match find(b"MIRR") {
        Some([1, ..]) => Mirroring::Vertical,
        Some([2, ..]) => Mirroring::FirstScreen,
        Some([3, ..]) => Mirroring::SecondScreen,
        Some([4, ..]) => Mirroring::FourScreen,
        _ => Mirroring::Horizontal,
    };
    if let Some([1, ..]) = find(b"TVCI") {
        rom.region = Region::Pal;
    }
    match name {
        "SOROM" => rom.prg_ram_size = 16 * KIB,
        "SXROM" => rom.prg_ram_size = 32 * KIB,
        "HKROM" => rom.submapper = 1,
        "TR1ROM" | "TVROM" | "DRROM" => rom.mirroring = Mirroring::FourScreen,
        _ => {}
    }
    rom.complete();
    Ok(rom)
}
