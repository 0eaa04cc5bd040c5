//! Under default settings no file is lost, and no wrong answer comes with the status 0.

mod common;

use common::{LAB, command, hitscope};
use tempfile::TempDir;

const HS: &str = "local hs = require 'hitscope'\n";

/// A folder with the lab as `game.nes`, and these files.
fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(LAB, folder.path().join("game.nes")).unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn read(folder: &TempDir, name: &str) -> Vec<u8> {
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn no_output_replaces_a_file_of_another_sort() {
    let precious = [
        ("a.sav", "save"),
        ("a.fm2", "version 3\n"),
        ("a.lua", "-- mine"),
        ("a.lbl", "al 0 .x"),
    ];
    let folder = folder_with(&precious);
    for name in precious.iter().map(|(name, _)| *name).chain(["game.nes"]) {
        let before = read(&folder, name);
        for flag in [
            "run --frames 1 --trace",
            "run --frames 1 --save-state",
            "run --frames 1 --dump-ram",
            "why --json",
        ] {
            let (status, said) = hitscope(folder.path(), &format!("{flag} {name}"));
            assert!(status == 1 && said.contains("would replace"), "{flag} {name}: {said}");
            assert_eq!(read(&folder, name), before);
        }
    }
}

#[test]
fn a_dash_is_standard_output() {
    let folder = folder_with(&[]);
    let output = command(folder.path(), "run --frames 3 --hashes -").output().unwrap();
    assert_eq!(output.stdout.len(), 3 * 9);
    assert!(!folder.path().join("-").exists());
}

#[test]
fn a_script_reaches_neither_the_game_nor_another_save() {
    let script = r#"
        print(pcall(function() io.open("game.nes\0.txt", "w"):close() end))
        print(pcall(os.remove, "other.sav\0.txt"))
        print("read", (io.open("other.sav", "rb")))
    "#;
    let folder = folder_with(&[("s.lua", &format!("{HS}{script}")), ("other.sav", "progress")]);
    let (_, said) = hitscope(folder.path(), "run game.nes --frames 1 --script s.lua");
    assert!(said.contains("read\tnil"), "{said}");
    assert_eq!(read(&folder, "game.nes"), std::fs::read(LAB).unwrap());
    assert_eq!(read(&folder, "other.sav"), b"progress");
}

#[test]
fn a_failing_script_leaves_the_old_output() {
    let script = format!("{HS}hs.on_frame(function() error('no') end)");
    let folder = folder_with(&[("s.lua", &script), ("h", "old")]);
    assert_eq!(hitscope(folder.path(), "run --frames 5 --script s.lua --hashes h").0, 1);
    assert_eq!(read(&folder, "h"), b"old");
}

#[test]
fn a_script_sets_the_exit_status() {
    let mesen = "emu.addEventCallback(function() emu.stop(3) end, emu.eventType.endFrame)";
    for script in ["os.exit(3)", "require('hitscope').exit(3)", mesen] {
        let folder = folder_with(&[("s.lua", script)]);
        assert_eq!(
            hitscope(folder.path(), "run --frames 5 --script s.lua").0,
            3,
            "{script}"
        );
    }
}

#[test]
fn convert_keeps_the_credits() {
    let credits = [
        "rerecordCount 77",
        "comment author Ada",
        "comment a note",
        "subtitle 1 Hello there",
    ];
    let movie = format!(
        "version 3\n{}\n{}",
        credits.join("\n"),
        "|0|........|........||\n".repeat(9)
    );
    let folder = folder_with(&[("a.fm2", &movie)]);
    for (from, to) in [("a.fm2", "b.bk2"), ("b.bk2", "c.take"), ("c.take", "d.fm2")] {
        let (status, said) = hitscope(folder.path(), &format!("convert game.nes --movie {from} -o {to}"));
        assert_eq!(status, 0, "{said}");
    }
    let text = String::from_utf8(read(&folder, "d.fm2")).unwrap();
    for line in credits {
        assert!(text.lines().any(|written| written == line), "{line} is not in {text}");
    }
}

#[test]
fn a_movie_that_cannot_replay_is_not_written() {
    let folder = folder_with(&[]);
    let (status, said) = hitscope(folder.path(), "convert --region dendy -o a.fm2");
    assert!(status == 1 && said.contains("Dendy"), "{said}");
    assert!(!folder.path().join("a.fm2").exists());
}

#[test]
fn a_region_that_contradicts_a_state_is_refused() {
    let folder = folder_with(&[]);
    assert_eq!(hitscope(folder.path(), "run --frames 2 --save-state s").0, 0);
    let (status, said) = hitscope(folder.path(), "run --frames 2 --load-state s --region pal");
    assert!(status == 1 && said.contains("--region cannot change"), "{said}");
}

#[test]
fn a_jammed_cpu_is_reported() {
    let mut rom = b"NES\x1A\x01".to_vec();
    rom.resize(16, 0);
    rom.resize(16 + 0x4000 - 6, 0x02);
    rom.extend([0x00, 0xC0].repeat(3));
    let folder = folder_with(&[]);
    std::fs::write(folder.path().join("jam.nes"), rom).unwrap();
    assert!(
        hitscope(folder.path(), "run jam.nes --frames 3")
            .1
            .contains("jammed at $C000")
    );
}

#[test]
fn a_second_discovery_keeps_every_byte_and_records_no_test_twice() {
    let folder = folder_with(&[]);
    assert_eq!(hitscope(folder.path(), "discover -o a.lua --at 200").0, 0);
    let mut edited = read(&folder, "a.lua");
    edited.extend(b"-- caf\xE9\n");
    std::fs::write(folder.path().join("a.lua"), &edited).unwrap();
    assert_eq!(hitscope(folder.path(), "discover -o a.lua --frames 1300").0, 0);
    assert!(read(&folder, "a.lua").starts_with(&edited));

    let (status, said) = hitscope(folder.path(), "run --frames 1300 --script a.lua --trace t");
    assert_eq!(status, 0, "{said}");
    let trace = String::from_utf8(read(&folder, "t")).unwrap();
    let lines = trace
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let cycles: Vec<u64> = lines
        .filter(|line| line["a"].is_object())
        .map(|test| test["cycle"].as_u64().unwrap())
        .collect();
    assert!(cycles.len() > 1000 && cycles.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn one_more_wound_in_the_same_contact_is_not_as_good() {
    let folder = folder_with(&[]);
    let (_, said) = hitscope(folder.path(), "sweep --at 1921 --frames 140 --move up=15..20");
    assert!(said.contains("up: as good at 15..17"), "{said}");
}

#[test]
fn a_sweep_says_only_what_it_knows() {
    let folder = folder_with(&[("s.lua", HS)]);
    let (status, said) = hitscope(folder.path(), "sweep --script s.lua --at 10 --frames 5 --press A=0..3");
    assert!(status == 1 && said.contains("recorded no test"), "{said}");
    let (_, said) = hitscope(
        folder.path(),
        "sweep --at 1921 --frames 100 --move up=-2..2 --shard 1/2",
    );
    assert!(said.contains("one shard") && !said.contains("can start on"), "{said}");
}

#[test]
fn a_route_that_needs_a_scripts_writes_is_not_saved_as_input_alone() {
    let script = format!("{HS}hs.on_frame(function() hs.ram[0x700] = 7 end)");
    let folder = folder_with(&[("s.lua", &script)]);
    let search = "search game.nes --script s.lua --at 0 --frames 10 --until ram[0x700]==7 --maximize ram[0x10] -o";
    assert_eq!(hitscope(folder.path(), &format!("{search} r.fm2")).0, 1);
    assert_eq!(hitscope(folder.path(), &format!("{search} r.take")).0, 0);
    assert_eq!(
        hitscope(folder.path(), "run game.nes --no-script --movie r.take --dump-ram ram").0,
        0
    );
    assert_eq!(read(&folder, "ram")[0x700], 7);
}

#[test]
fn a_probe_shows_both_pools() {
    let folder = folder_with(&[]);
    assert_eq!(
        hitscope(folder.path(), "probe --at 1445 --object 60,132 --json p.json").0,
        0
    );
    let map: serde_json::Value = serde_json::from_slice(&read(&folder, "p.json")).unwrap();
    for [x, y] in [[103, 72], [227, 177]] {
        let hurts_there = |region: &serde_json::Value| {
            let [left, top, w, h] = ["x", "y", "w", "h"].map(|key| region[key].as_i64().unwrap());
            region["effect"] == "hurts" && (left..left + w).contains(&x) && (top..top + h).contains(&y)
        };
        assert!(map["regions"].as_array().unwrap().iter().any(hurts_there), "{x},{y}");
    }
}

#[test]
fn an_older_state_does_not_replace_newer_progress_without_a_copy() {
    let saves = |value: u8| format!("{HS}hs.on_frame(function() hs.ram[0x6000] = {value} end)");
    let folder = folder_with(&[("old.lua", &saves(1)), ("new.lua", &saves(2))]);
    let mut rom = read(&folder, "game.nes");
    rom[6] |= 2;
    std::fs::write(folder.path().join("game.nes"), rom).unwrap();
    for flags in [
        "--script old.lua --save-state s",
        "--script new.lua",
        "--no-script --load-state s",
    ] {
        let (status, said) = hitscope(
            folder.path(),
            &format!("run game.nes --frames 5 --battery a.sav {flags}"),
        );
        assert_eq!(status, 0, "{said}");
    }
    let backups = folder.path().join("battery-backups").read_dir().unwrap();
    let kept: Vec<u8> = backups
        .map(|entry| std::fs::read(entry.unwrap().path()).unwrap()[0])
        .collect();
    assert_eq!(kept, [2]);
}

#[test]
fn a_label_in_a_bank_reads_the_rom_and_not_zero_page() {
    let script = format!("{HS}print(hs.ram[hs.address 'here' + 1])");
    let folder = folder_with(&[("s.lua", &script), ("game.mlb", "P:0010:here\n")]);
    let in_rom = read(&folder, "game.nes")[16 + 0x11];
    assert_ne!(in_rom, 0);
    let (_, said) = hitscope(folder.path(), "run game.nes --frames 1 --script s.lua");
    assert_eq!(said, format!("{in_rom}\n"));
}

#[test]
fn a_play_on_our_own_bios_is_not_written_as_a_bk2() {
    let folder = folder_with(&[("a.fm2", "version 3\n|0|........|........||\n|0|........|........||\n")]);
    std::fs::copy(LAB.replace("lab.nes", "lab.fds"), folder.path().join("game.fds")).unwrap();
    let (status, said) = hitscope(folder.path(), "convert game.fds --movie a.fm2 -o a.bk2");
    assert!(status == 1 && said.contains("own BIOS"), "{said}");
}

#[test]
fn fractions_do_not_make_a_disagreement_and_one_real_one_is_reported() {
    let said_of = |right_x: f64, is_hit: bool| {
        let script = format!(
            "{HS}local kind, done = hs.kind {{ name = 'thing' }}, false
            hs.on_frame(function()
              local left, right = kind:box {{ x = 0.9, y = 0, w = 8, h = 8 }}, kind:box {{ x = {right_x}, y = 0, w = 8, h = 8 }}
              if not done then hs.test(left, right, {is_hit}, 'pair') end
              done = true
            end)"
        );
        let folder = folder_with(&[("s.lua", &script)]);
        hitscope(folder.path(), "run --frames 9 --script s.lua")
    };
    // These overlap by their fractions alone, and a game may keep or drop those.
    for is_hit in [true, false] {
        assert_eq!(said_of(8.5, is_hit), (0, String::new()));
    }
    assert!(said_of(4.5, false).1.contains("disagree"));
}
