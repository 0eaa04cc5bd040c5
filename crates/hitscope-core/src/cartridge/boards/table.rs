//! Which board each iNES mapper number stands for.

use super::AnyBoard;
use super::action53::Action53;
use super::bandai::Bandai;
use super::disk_system::DiskSystem;
use super::flash::FlashBoard;
use super::irem::Irem;
use super::jaleco::Ss88006;
use super::latch::Latch;
use super::mmc1::Mmc1;
use super::mmc2::Mmc2;
use super::mmc3::Mmc3;
use super::mmc5::Mmc5;
use super::namco108::Namco108;
use super::namco163::Namco163;
use super::rambo1::Rambo1;
use super::sunsoft::{Fme7, Sunsoft3, Sunsoft4};
use super::taito::{Tc0190, X1};
use super::vrc::{Vrc1, Vrc3, Vrc4, Vrc6, Vrc7};
use crate::cartridge::{Banks, Rom};

#[derive(Debug)]
pub struct BoardInfo {
    pub mapper: u16,
    pub name: &'static str,
    build: fn(&Rom, &mut Banks) -> AnyBoard,
}

impl BoardInfo {
    /// Makes the board and sets its banks as at power-on.
    pub(in crate::cartridge) fn build(&self, rom: &Rom, map: &mut Banks) -> AnyBoard {
        (self.build)(rom, map)
    }
}

pub(in crate::cartridge) fn find(mapper: u16) -> Option<&'static BoardInfo> {
    BOARDS.iter().chain(ADAPTERS).find(|board| board.mapper == mapper)
}

macro_rules! boards {
    ($($mapper:literal $name:literal $board:expr,)*) => {
        &[$(BoardInfo { mapper: $mapper, name: $name, build: |rom, map| $board(rom, map).into() }),*]
    };
}

/// For a board whose registers start at zero, with the usual banks.
fn blank<B: Default>(_: &Rom, _: &mut Banks) -> B {
    B::default()
}

/// What has a mapper number, but is no cartridge.
static ADAPTERS: &[BoardInfo] = boards! {
    20 "Famicom Disk System" DiskSystem::new,
};

/// Every supported cartridge board, by mapper number.
pub static BOARDS: &[BoardInfo] = boards! {
    0 "NROM" Latch::new,
    1 "MMC1 (SxROM)" Mmc1::new,
    2 "UxROM" Latch::new,
    3 "CNROM" Latch::new,
    4 "MMC3, MMC6, MC-ACC (TxROM, HKROM)" Mmc3::new,
    5 "MMC5 (ExROM)" Mmc5::new,
    7 "AxROM" Latch::new,
    9 "MMC2 (PxROM)" Mmc2::new,
    10 "MMC4 (FxROM)" Mmc2::new,
    11 "Color Dreams" Latch::new,
    13 "CPROM" Latch::new,
    16 "Bandai FCG, LZ93D50" Bandai::new,
    18 "Jaleco SS88006" blank::<Ss88006>,
    19 "Namco 163" Namco163::new,
    21 "Konami VRC4a, VRC4c" blank::<Vrc4>,
    22 "Konami VRC2a" blank::<Vrc4>,
    23 "Konami VRC2b, VRC4e, VRC4f" blank::<Vrc4>,
    24 "Konami VRC6a" blank::<Vrc6>,
    25 "Konami VRC2c, VRC4b, VRC4d" blank::<Vrc4>,
    26 "Konami VRC6b" blank::<Vrc6>,
    28 "Action 53" Action53::new,
    30 "UNROM 512" FlashBoard::new,
    31 "NSF-style 4 KiB banks" Latch::new,
    32 "Irem G-101" blank::<Irem>,
    33 "Taito TC0190" blank::<Tc0190>,
    34 "BNROM, NINA-001" Latch::new,
    37 "PAL-ZZ (three games on an MMC3)" Mmc3::new,
    47 "NES-QJ (two games on an MMC3)" Mmc3::new,
    48 "Taito TC0690" blank::<Tc0190>,
    64 "Tengen RAMBO-1" Rambo1::new,
    65 "Irem H3001" blank::<Irem>,
    66 "GxROM" Latch::new,
    67 "Sunsoft-3" blank::<Sunsoft3>,
    68 "Sunsoft-4" blank::<Sunsoft4>,
    69 "Sunsoft FME-7, 5B" blank::<Fme7>,
    70 "Bandai 74161" Latch::new,
    71 "Camerica BF909x" Latch::new,
    72 "Jaleco JF-17" Latch::new,
    73 "Konami VRC3" blank::<Vrc3>,
    75 "Konami VRC1" blank::<Vrc1>,
    76 "Namco 3446" blank::<Namco108>,
    77 "Irem LROG017" Latch::new,
    78 "Irem Holy Diver, Jaleco JF-16" Latch::new,
    79 "NINA-03, NINA-06" Latch::new,
    80 "Taito X1-005" X1::new,
    82 "Taito X1-017" X1::new,
    85 "Konami VRC7" blank::<Vrc7>,
    86 "Jaleco JF-13" Latch::new,
    87 "Jaleco JF-05 to JF-10" Latch::new,
    88 "Namco 3433" blank::<Namco108>,
    89 "Sunsoft-2 on Sunsoft-3" Latch::new,
    92 "Jaleco JF-19" Latch::new,
    93 "Sunsoft-2 on Sunsoft-3R" Latch::new,
    94 "UN1ROM" Latch::new,
    95 "Namco 3425" blank::<Namco108>,
    96 "Bandai Oeka Kids" Latch::new,
    97 "Irem TAM-S1" Latch::new,
    105 "NES-EVENT" Mmc1::new,
    111 "GTROM" FlashBoard::new,
    113 "HES multicarts" Latch::new,
    118 "TxSROM" Mmc3::new,
    119 "TQROM" Mmc3::new,
    140 "Jaleco JF-11, JF-14" Latch::new,
    144 "Death Race" Latch::new,
    148 "Tengen 800008, Sachen SA-008-A" Latch::new,
    152 "Bandai 74161, one screen" Latch::new,
    153 "Bandai LZ93D50 with RAM" Bandai::new,
    154 "Namco 3453" blank::<Namco108>,
    155 "MMC1A" Mmc1::new,
    157 "Bandai Datach" Bandai::new,
    159 "Bandai LZ93D50 with 24C01" Bandai::new,
    180 "UNROM with a fixed first bank" Latch::new,
    184 "Sunsoft-1" Latch::new,
    185 "CNROM with CHR protection" Latch::new,
    188 "Bandai Karaoke Studio" Latch::new,
    206 "Namco 108, DxROM" blank::<Namco108>,
    207 "Taito X1-005 with CHR mirroring" X1::new,
    210 "Namco 175, 340" Namco163::new,
    218 "Magic Floor" Latch::new,
    228 "Active Enterprises" Latch::new,
    232 "Camerica Quattro" Latch::new,
    552 "Taito X1-017, banks in chip order" X1::new,
};
