//! Files whose header misleads. Each cartridge here is synthetic, with its last bytes chosen to give a known checksum.

mod common;

use common::*;
use hitscope_core::{Console, Memory, Mirroring, Ports, Region, Rom};

const FINAL_FANTASY_1_AND_2: u32 = 0xC9556B36;
const CYBERNOID: u32 = 0xAC8DCDEA;
const A_NAMCO_340_GAME: u32 = 0x2447E03B;
const STARTROPICS_PAL: u32 = 0x998422FC;
const A_PAL_MMC3_GAME_WITHOUT_RAM: u32 = 0x001388B3;
const DUCK_HUNT: u32 = 0x24598791;

/// An iNES 1 file that runs `program`.
fn old_file(mapper: u8, prg_kib: usize, chr_kib: usize, program: &[u8]) -> Vec<u8> {
    let mut file = vec![
        b'N',
        b'E',
        b'S',
        0x1A,
        (prg_kib / 16) as u8,
        (chr_kib / 8) as u8,
        mapper << 4,
        mapper & 0xF0,
    ];
    file.resize(16, 0);
    file.extend(&image(0, 0, false, program)[16..][..prg_kib * 1024]);
    file.extend((0..chr_kib).flat_map(|page| [page as u8; 0x400]));
    file
}

/// Changes four spare bytes of PRG ROM. A CRC is linear, so each bit's effect can be eliminated in turn.
fn with_checksum(mut file: Vec<u8>, wanted: u32) -> Vec<u8> {
    const SPARE: usize = 16 + 0xE00;
    let mut checksum_with = |bits: u32| {
        file[SPARE..SPARE + 4].copy_from_slice(&bits.to_le_bytes());
        crc32fast::hash(&file[16..])
    };
    let base = checksum_with(0);
    let mut basis: Vec<(u32, u32)> = Vec::new();
    let reduce = |basis: &[(u32, u32)], mut effect: u32, mut bits: u32| {
        for &(known_effect, known_bits) in basis {
            if effect ^ known_effect < effect {
                effect ^= known_effect;
                bits ^= known_bits;
            }
        }
        (effect, bits)
    };
    for bit in 0..32 {
        basis.push(reduce(&basis, checksum_with(1 << bit) ^ base, 1 << bit));
    }
    let (_, bits) = reduce(&basis, wanted ^ base, 0);
    assert_eq!(checksum_with(bits), wanted);
    file
}

fn known(checksum: u32, mapper: u8, prg_kib: usize, chr_kib: usize, writes: &[(u16, u8)]) -> Vec<u8> {
    with_checksum(old_file(mapper, prg_kib, chr_kib, &program(writes)), checksum)
}

fn ran(file: &[u8]) -> Console {
    let mut console = console(file);
    console.run_frame();
    console
}

#[test]
fn a_known_game_gets_its_board_and_says_what_was_corrected() {
    let rom = Rom::parse(&known(A_NAMCO_340_GAME, 19, 128, 128, &[])).unwrap();
    assert_eq!((rom.mapper, rom.submapper), (210, 2));
    assert_eq!(rom.corrections[0], "mapper 210, not mapper 19");
    let rom = Rom::parse(&known(FINAL_FANTASY_1_AND_2, 1, 512, 0, &[])).unwrap();
    assert_eq!((rom.prg_ram_size, rom.battery), (0x8000, true));
    let rom = Rom::parse(&known(A_PAL_MMC3_GAME_WITHOUT_RAM, 4, 256, 128, &[])).unwrap();
    assert_eq!(
        (rom.region, rom.header_region(), rom.prg_ram_size),
        (Region::Pal, Region::Ntsc, 0)
    );
    assert_eq!(
        Rom::parse(&known(DUCK_HUNT, 0, 16, 8, &[])).unwrap().ports,
        Ports::Zapper
    );
}

#[test]
fn a_known_cnrom_game_has_bus_conflicts_and_an_unknown_one_has_none() {
    // The ROM holds 0 at $8001.
    let writes = [(0x8001, 3)];
    assert_eq!(ran(&known(CYBERNOID, 3, 32, 32, &writes)).read(Memory::Ppu, 0), Some(0));
    assert_eq!(
        ran(&old_file(3, 32, 32, &program(&writes))).read(Memory::Ppu, 0),
        Some(24)
    );
}

#[test]
fn a_known_game_opens_with_no_header_or_with_wrong_sizes() {
    let mut file = known(CYBERNOID, 3, 32, 32, &[]);
    let headerless = Rom::parse(&file[16..]).unwrap();
    assert_eq!(
        (headerless.mapper, headerless.chr.len(), headerless.mirroring),
        (3, 0x8000, Mirroring::Vertical)
    );
    file[4] = 8;
    assert_eq!(Rom::parse(&file).unwrap().prg.len(), 0x8000);
}

#[test]
fn a_nes_2_header_wins_over_the_table() {
    let mut file = known(A_NAMCO_340_GAME, 19, 128, 128, &[]);
    file[7] |= 8;
    assert_eq!(Rom::parse(&file).unwrap().mapper, 19);
}

#[test]
fn a_patched_game_keeps_its_board_unless_the_patch_names_another() {
    let original = known(STARTROPICS_PAL, 4, 256, 256, &[]);
    let mut patched = original.clone();
    patched[0x900] ^= 1;
    assert_eq!(Rom::parse_patched(&patched, &original).unwrap().submapper, 1);
    patched[6] = 0x10;
    let rom = Rom::parse_patched(&patched, &original).unwrap();
    assert_eq!((rom.mapper, rom.submapper), (1, 0));
}

#[test]
fn an_unknown_mmc3_game_keeps_its_ram_when_it_acts_as_an_mmc6() {
    let ram_after = |protect: u8| {
        let writes = [(0xA001, protect), (0x7001, 0x42)];
        ran(&old_file(4, 128, 128, &program(&writes))).chip(Memory::PrgRam)[0x1001]
    };
    assert_eq!([0x30, 0xF0, 0x80, 0x00, 0xC0].map(ram_after), [0x42, 0x42, 0x42, 0, 0]);
    assert_eq!(
        after(4, 0, true, &[(0xA001, 0x30), (0x7001, 0x42)]).chip(Memory::PrgRam)[0x1001],
        0
    );
}

#[test]
fn mapper_210_keeps_its_soldered_mirroring_until_the_game_sets_another() {
    let is_one_screen = |writes: &[(u16, u8)]| {
        let mut console = ran(&old_file(210, 128, 128, &program(writes)));
        console.write(Memory::Ppu, 0x2000, 7);
        console.read(Memory::Ppu, 0x2C00) == Some(7)
    };
    assert!(!is_one_screen(&[(0xE000, 0x01)]));
    assert!(is_one_screen(&[(0xE000, 0x41), (0xE000, 0x01)]));
}

#[test]
fn a_state_and_a_save_from_the_board_that_the_header_names_open_whole() {
    let file = known(FINAL_FANTASY_1_AND_2, 1, 512, 0, &[(0x6123, 0x42)]);
    // With a byte changed the game is unknown, and so has the header's 8 KiB.
    let mut unknown = file.clone();
    unknown[0x900] ^= 1;
    let mut small = ran(&unknown);
    assert_eq!(small.memory_size(Memory::PrgRam), 0x2000);

    let mut large = console(&file);
    large.restore(&large.parse_snapshot(&small.snapshot().to_bytes()).unwrap());
    assert_eq!((large.peek(0x6123), large.memory_size(Memory::PrgRam)), (0x42, 0x8000));
    let mut large = console(&file);
    large.load_battery(small.chip(Memory::PrgRam));
    assert!(
        large
            .chip(Memory::PrgRam)
            .chunks(0x2000)
            .all(|bank| bank[0x123] == 0x42)
    );
}

#[test]
fn a_state_keeps_ram_that_the_corrected_board_lacks() {
    let file = known(A_PAL_MMC3_GAME_WITHOUT_RAM, 4, 256, 128, &[(0x6123, 0x42)]);
    let mut as_headed = file.clone();
    as_headed[7] |= 8;
    as_headed[10] = 7;
    let old_state = ran(&as_headed).snapshot().to_bytes();
    let mut console = ran(&file);
    let new_state = console.snapshot().to_bytes();
    for (state, expected) in [(&old_state, 0x42), (&new_state, 0), (&old_state, 0x42)] {
        console.restore(&console.parse_snapshot(state).unwrap());
        assert_eq!(console.peek(0x6123), expected);
    }
}

#[test]
fn a_unif_file_names_its_board_and_joins_its_chunks_in_order() {
    let mut file = b"UNIF".to_vec();
    file.resize(32, 0);
    let chunks: [(&[u8], &[u8]); 4] = [
        (b"PRG1", &[2; 0x4000]),
        (b"MAPR", b"NES-SOROM\0"),
        (b"PRG0", &[1; 0x4000]),
        (b"BATR", &[1]),
    ];
    for (id, data) in chunks {
        file.extend([id, &(data.len() as u32).to_le_bytes(), data].concat());
    }
    let rom = Rom::parse(&file).unwrap();
    assert_eq!(
        (rom.mapper, rom.prg[0], rom.prg[0x4000], rom.prg_ram_size, rom.battery),
        (1, 1, 2, 0x4000, true)
    );
    assert!(Rom::parse(&file[..100]).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn a_known_cartridge_without_ram_has_none() {
    const AN_MMC1_GAME_WITHOUT_RAM: u32 = 0x008E2D30;

    let console = ran(&known(AN_MMC1_GAME_WITHOUT_RAM, 1, 128, 128, &[(0x6000, 0x5A)]));
    assert_eq!(console.memory_size(Memory::PrgRam), 0);
    assert_ne!(console.peek(0x6000), 0x5A);
}

#[test]
fn a_nes_2_header_can_ask_for_the_zapper() {
    let mut file = old_file(0, 16, 8, &[]);
    file[7] |= 0x08;
    file[15] = 0x08;
    assert_eq!(Rom::parse(&file).unwrap().ports, Ports::Zapper);
}
