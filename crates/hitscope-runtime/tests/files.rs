//! Movies, patches, symbols, savestates and settings.

mod common;

use std::io::{Cursor, Write};
use std::path::Path;

use common::*;
use hitscope_core::{Buttons, Ports, PrgOffset, RamFill, Region};
use hitscope_lua::{Location, Symbols};
use hitscope_runtime::settings::Settings;
use hitscope_runtime::{Game, Movie, SaveState, apply_patch};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LAB: &[u8] = include_bytes!("../../../roms-test/lab/lab.nes");
const FM2: &str =
    "version 3\npalFlag 1\nport0 1\nport1 1\n|0|........|........||\n|1|R......A|.L......||\n|2|        |........||\n";
const IPS: &[u8] = b"PATCH\0\0\x01\0\x02XY\0\0\x05\0\0\0\x03ZEOF";
const SYMBOLS: &str = "al 000040 .lives\n$C010#move#\nP:1C000:boss:note\nNesInternalRam:0041:score\nseg\tid=1,name=\"CODE\",start=0x008000,size=0x10,ooffs=16400\nsym\tid=0,name=\"hit\",val=0x8004,seg=1,type=lab\n";

fn bps() -> Vec<u8> {
    // Keep 2, insert "X", copy 2 from source offset 1, repeat 3 from the target's start.
    let mut patch = b"BPS1\x84\x88\x80\x84\x81X\x86\x82\x8B\x80".to_vec();
    patch.extend(
        [&b"abcd"[..], b"abXbcabX"]
            .map(crc32fast::hash)
            .map(u32::to_le_bytes)
            .as_flattened(),
    );
    patch.extend(crc32fast::hash(&patch).to_le_bytes());
    patch
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn bk2(log: &[u8]) -> Vec<u8> {
    zipped(&[
        ("Header.txt", b"Platform NES\nCore NesHawk\nSHA1 00FF\n"),
        ("Input Log.txt", log),
    ])
}

const BK2_LOG: &str = "[Input]\nLogKey:#Power|Reset|#P1 Up|P1 A|#P2 Zapper X|P2 Zapper Y|P2 Fire|\n|.r|.A|  128,   64,F|\n|P.|U.|    0,    0,.|\n[/Input]\n";

#[test]
fn fm2_drops_its_first_line_and_round_trips() {
    let movie = Movie::parse("m", FM2.as_bytes()).unwrap();
    assert_eq!(
        (movie.power_on.region, movie.power_on.ram),
        (Some(Region::Pal), RamFill::Stripes)
    );
    assert_eq!(
        movie
            .frames
            .iter()
            .map(|frame| (frame.reset, frame.power))
            .collect::<Vec<_>>(),
        [(true, false), (false, true)]
    );
    assert_eq!(
        movie.frames[0].input.pads[..2],
        [Buttons::RIGHT | Buttons::A, Buttons::LEFT]
    );
    let again = Movie::parse("m", movie.to_fm2(&Game::lab()).as_bytes()).unwrap();
    assert!(
        (again.power_on, &again.frames) == (movie.power_on, &movie.frames) && !again.is_for_another_rom(&Game::lab())
    );
    let utf16: Vec<u8> = format!("\u{FEFF}{}", FM2.replace('\n', "\r\n\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(Movie::parse("m", &utf16).unwrap(), movie);
}

#[test]
fn an_fm2s_length_ends_its_input() {
    let text = FM2.replace("port0", "length 2\nport0") + "data of TAS Editor";
    assert_eq!(Movie::parse("m", text.as_bytes()).unwrap().frames.len(), 1);
}

#[test]
fn a_movie_leaves_the_region_to_the_header_unless_it_names_one() {
    let mut movie = Movie::parse("m", FM2.replace("palFlag 1", "palFlag 0").as_bytes()).unwrap();
    assert_eq!(movie.power_on.region, None);
    let mut pal_rom = LAB.to_vec();
    (pal_rom[9], pal_rom[12]) = if LAB[7] & 0x0C == 8 { (0, 1) } else { (1, 0) };
    let game = Game::from_bytes("pal", &pal_rom).unwrap();
    assert_eq!(game.rom.region, Region::Pal);
    for region in [Region::Ntsc, Region::Pal, Region::Dendy] {
        movie.power_on.region = Some(region);
        assert_eq!(
            Movie::parse("m", movie.to_fm2(&game).as_bytes())
                .unwrap()
                .power_on
                .region,
            Some(region)
        );
    }
}

#[test]
fn bk2_is_read_by_its_log_key() {
    let movie = Movie::parse("m", &bk2(BK2_LOG.as_bytes())).unwrap();
    let [first, second] = movie.frames[..] else {
        panic!("two frames")
    };
    assert_eq!(
        (
            first.reset,
            first.input.pads[0],
            first.input.zapper.x,
            first.input.zapper.trigger
        ),
        (true, Buttons::A, 128, true)
    );
    assert_eq!(
        (second.power, second.input.pads[0], movie.power_on.ports),
        (true, Buttons::UP, Ports::Zapper)
    );
    assert!(movie.is_for_another_rom(&Game::lab()));
}

#[test]
fn bk2_honours_its_settings_its_saves_and_a_crc_for_a_checksum() {
    let header = format!("Platform NES\nSHA1 {:08X}\n", Game::lab().rom.crc32);
    let with = |name, text: &str| {
        Movie::parse(
            "m",
            &zipped(&[
                ("Header.txt", header.as_bytes()),
                ("Input Log.txt", BK2_LOG.as_bytes()),
                (name, text.as_bytes()),
            ]),
        )
    };
    let movie = with(
        "SyncSettings.json",
        r#"{"o":{"RegionOverride":3,"InitialWRamStatePattern":[0]}}"#,
    )
    .unwrap();
    assert_eq!(
        (movie.power_on.region, movie.power_on.ram),
        (Some(Region::Dendy), RamFill::Zeros)
    );
    assert!(!movie.is_for_another_rom(&Game::lab()));
    let usual = with(
        "SyncSettings.json",
        r#"{"o":{"RegionOverride":0,"InitialWRamStatePattern":null}}"#,
    )
    .unwrap();
    assert_eq!((usual.power_on.region, usual.power_on.ram), (None, RamFill::Stripes));
    let own_ram = with("SyncSettings.json", r#"{"o":{"InitialWRamStatePattern":[1,2]}}"#).unwrap_err();
    assert!(format!("{own_ram:#}").contains("RAM pattern"));
    assert!(
        with("Core.bin.zst", "")
            .unwrap_err()
            .to_string()
            .contains("BizHawk save")
    );
}

#[test]
#[cfg(unix)]
fn replacing_a_file_keeps_its_permissions_in_shared_memory_too() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir_in("/dev/shm")
        .or_else(|_| tempfile::tempdir())
        .unwrap();
    let path = folder.path().join("private.txt");
    hitscope_runtime::files::write(&path, b"old").unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
    hitscope_runtime::files::write(&path, b"new").unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"new");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn patches_apply_or_say_why_not() {
    assert_eq!(apply_patch(b"abcd", IPS).unwrap(), b"aXYd\0ZZZ");
    assert_eq!(apply_patch(b"abcd", &bps()).unwrap(), b"abXbcabX");
    assert!(
        apply_patch(b"abce", &bps())
            .unwrap_err()
            .to_string()
            .contains("another ROM")
    );
}

#[test]
fn four_sorts_of_symbol_file_are_read() {
    let mut symbols = Symbols::default();
    symbols.read(SYMBOLS, Some(3));
    let prg = |offset| Some(Location::Prg(PrgOffset(offset)));
    assert_eq!(
        ["lives", "move", "boss", "score", "hit"].map(|name| symbols.find(name)),
        [
            Some(Location::Cpu(0x40)),
            prg(0xC010),
            prg(0x1C000),
            Some(Location::Cpu(0x41)),
            prg(0x4004)
        ]
    );
}

#[test]
fn a_zipped_rom_opens_with_the_labels_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("Jeu é.ZIP"),
        zipped(&[("a.txt", b""), ("d/GAME.NES", LAB)]),
    )
    .unwrap();
    std::fs::write(folder.path().join("Jeu é.MLB"), "\u{FEFF}R:0041:points\r\n").unwrap();
    let game = Game::open(&folder.path().join("Jeu é.ZIP"), &[]).unwrap();
    assert_eq!(
        (game.rom.crc32, game.symbols.cpu_address("points")),
        (Game::lab().rom.crc32, Some(0x41))
    );
}

#[test]
fn a_state_goes_on_like_an_unbroken_run_with_its_scripts() {
    let counting = || {
        let mut session = scripted_demo();
        session.add_script(source("local hs = require 'hitscope' hs.on_frame(function() hs.state.n = (hs.state.n or 0) + 1 hs.text(9, 99, hs.state.n) end)")).unwrap();
        session
    };
    let (mut unbroken, mut resumed) = (counting(), counting());
    run(&mut unbroken, 77);
    resumed
        .load_state(&SaveState::from_bytes(&unbroken.save_state().to_bytes()).unwrap())
        .unwrap();
    for _ in 0..5 {
        let records = [&mut unbroken, &mut resumed].map(|session| session.run_frame(Default::default()));
        assert!(unbroken.render(Some(&Default::default()), 1) == resumed.render(Some(&Default::default()), 1));
        assert!(records[0] == records[1] || unbroken.frame() == 78);
    }
}

#[test]
fn a_state_of_another_rom_or_version_is_refused() {
    let mut bytes = demo().save_state().to_bytes();
    let mut other = hitscope_runtime::Session::new(
        &Game::from_bytes("other", &[&LAB[..LAB.len() - 1], &[1]].concat()).unwrap(),
        Default::default(),
    );
    run(&mut other, 3);
    assert!(
        other
            .load_state(&SaveState::from_bytes(&bytes).unwrap())
            .unwrap_err()
            .to_string()
            .contains("another ROM")
            && other.frame() == 3
    );
    bytes[15] = 2;
    assert!(
        SaveState::from_bytes(&bytes)
            .err()
            .unwrap()
            .to_string()
            .contains("upgrade")
    );
}

#[test]
fn files_of_format_version_1_open() {
    let fixture = |name: &str| Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    let mut session = hitscope_runtime::Session::playing(
        &Game::open(&fixture("v1.nes"), &[]).unwrap(),
        &Movie::open(&fixture("v1.fm2")).unwrap(),
    );
    run(&mut session, 130);
    let unbroken = session.host().console.chip(hitscope_core::Memory::Ram).to_vec();
    session
        .load_state(&SaveState::open(&fixture("v1.state")).unwrap())
        .unwrap();
    run(&mut session, 30);
    assert_eq!(
        (session.frame(), session.host().console.chip(hitscope_core::Memory::Ram)),
        (130, &unbroken[..])
    );

    let settings = Settings::load(&fixture("v1.toml")).unwrap();
    assert_eq!((settings.volume, settings.players[0].keys["a"].as_str()), (0.5, "X"));
    let (_, mut trace) = hitscope_collide::trace::Reader::new(&include_bytes!("fixtures/v1.jsonl")[..]).unwrap();
    assert_eq!(std::iter::from_fn(|| trace.next_record().unwrap()).count(), 20);
}

fn damaged(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let length = original.len();
    (
        prop::collection::vec((0..length.min(400), any::<u8>()), 1..4),
        0..length * 3,
    )
        .prop_map(move |(changes, cut)| {
            let mut bytes = original.clone();
            for (at, byte) in changes {
                bytes[at] = byte;
            }
            bytes.truncate(cut);
            bytes
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_header_is_refused_or_runs(header in prop::collection::vec(any::<u8>(), 12), size in 0..3_u8) {
        if let Ok(game) = Game::from_bytes("g", &[b"NES\x1A", &[size, header[1] & 1][..], &header[2..4], &[header[4] & 0xF0, 0], &header[6..], &LAB[16..], LAB].concat()) {
            let mut session = hitscope_runtime::Session::new(&game, Default::default());
            run(&mut session, 2);
            prop_assert_eq!(session.frame(), 2);
        }
    }

    #[test]
    fn damaged_text_and_patches_yield_no_more_than_they_hold(fm2 in damaged(FM2.into()), log in damaged(BK2_LOG.into()), ips in damaged(IPS.into()), bps in damaged(bps()), labels in damaged(SYMBOLS.into())) {
        for movie in [Movie::parse("m", &fm2), Movie::parse("m", &bk2(&log))].into_iter().flatten() {
            prop_assert!(movie.frames.len() < 6);
        }
        prop_assert!(apply_patch(b"abcd", &ips).map_or(true, |rom| rom.len() < 17 << 20));
        prop_assert!(apply_patch(b"abcd", &bps).map_or(true, |rom| rom == b"abXbcabX"));
        prop_assert!(Symbols::default().read(&String::from_utf8_lossy(&labels), Some(1)) < 9);
    }
}

#[test]
fn a_bk2_with_an_empty_key_has_the_usual_columns() {
    let movie = Movie::parse("m", &bk2(b"[Input]\nLogKey:\n|..|.......A|U.......|\n[/Input]\n")).unwrap();
    assert_eq!(movie.frames[0].input.pads[..2], [Buttons::A, Buttons::UP]);
}

#[test]
fn fceux_plays_at_ntsc_timing_unless_its_movie_says_otherwise() {
    let text = "version 3\npalFlag 0\nguid 452DE2C3-EF43-2FA9-77AC-0677FC51543B\n|0|........|........||\n";
    assert_eq!(
        Movie::parse("m", text.as_bytes()).unwrap().power_on.region,
        Some(Region::Ntsc)
    );
}

fn mmo(settings: &str, log: &str) -> anyhow::Result<Movie> {
    let members = [
        ("GameSettings.txt", settings.as_bytes()),
        ("Input.txt", log.as_bytes()),
        ("MovieInfo.txt", b"Author Ada\nDescription\nA test"),
    ];
    Movie::parse("m", &zipped(&members))
}

#[test]
fn mesens_movies_are_read() {
    let settings = "MovieFormatVersion 3\nemu.consoleType Nes\nnes.region Pal\nnes.ramPowerOnState AllOnes\n";
    let movie = mmo(settings, "|R.|U......A|.D......\r\n|..|....S...|........\r\n").unwrap();
    assert_eq!(
        movie.frames[0].input.pads[..2],
        [Buttons::UP | Buttons::A, Buttons::DOWN]
    );
    assert_eq!([movie.frames[0].reset, movie.frames[1].reset], [false, true]);
    assert_eq!(
        (movie.power_on.region, movie.power_on.ram),
        (Some(Region::Pal), RamFill::Ones)
    );
    assert_eq!(movie.take(&Game::lab()).credits.author, "Ada");

    let older = mmo("MovieFormatVersion 1\n", "|..|.....s..|100 50 F\n").unwrap();
    let input = older.frames[1].input;
    assert_eq!((input.pads[0], input.zapper.y), (Buttons::SELECT, 50));
    assert_eq!(older.power_on.ports, Ports::Zapper);
    let four = mmo(settings, "|..|........:........:........:......B.\n").unwrap();
    assert_eq!(four.frames[0].input.pads[3], Buttons::B);
}

#[test]
fn a_mesen_movie_that_cannot_be_played_says_why() {
    for (settings, log, reason) in [
        ("emu.consoleType Snes", "", "not the NES"),
        ("RamPowerOnState -1", "", "random RAM"),
        ("Cheat SXIOPO", "", "cheats"),
        ("", "|..|........|........M", "device"),
    ] {
        let error = format!("{:#}", mmo(settings, log).unwrap_err());
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn an_fm2_keeps_its_microphone() {
    let movie = Movie::parse("m", format!("microphone 1\n{FM2}").as_bytes()).unwrap();
    assert_eq!(movie.power_on.ports, Ports::Microphone);
    assert!(movie.to_fm2(&Game::lab()).contains("microphone 1\n"));
}
