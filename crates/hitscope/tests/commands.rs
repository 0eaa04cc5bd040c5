//! The commands that find things out, on our own ROMs.

mod common;

use std::path::Path;

use common::hitscope;
use serde_json::Value;
use tempfile::TempDir;

/// With a game, and a movie that walks right from frame 60 and waits for `wait` frames on the way.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("game.nes"),
        include_bytes!("../../../roms-test/cartridge/threshold.nes"),
    )
    .unwrap();
    for (name, wait) in [("walk.fm2", 0), ("wait.fm2", 64)] {
        let still = |frames| "|0|........|........||\n".repeat(frames);
        let right = |frames| "|0|R.......|........||\n".repeat(frames);
        let rows = still(60) + &right(40) + &still(wait) + &right(250);
        std::fs::write(folder.path().join(name), format!("version 3\nport0 1\nport1 1\n{rows}")).unwrap();
    }
    folder
}

fn succeeds(folder: &Path, words: &str) -> String {
    let (status, said) = hitscope(folder, words);
    assert_eq!(status, 0, "{words}: {said}");
    said
}

fn text(folder: &Path, name: &str) -> String {
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn tests_in(folder: &Path, trace: &str) -> Vec<Value> {
    let records = text(folder, trace);
    let records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.filter(|record| record["hit"].is_boolean()).collect()
}

#[test]
fn a_profile_and_its_script_record_the_same_tests_and_terrain() {
    let folder = folder();
    let folder = folder.path();
    for (found, option) in [("a.profile", "--profile"), ("a.lua", "--script")] {
        succeeds(
            folder,
            &format!("discover game.nes --movie walk.fm2 --harms -o {found}"),
        );
        let play = format!("run game.nes --movie walk.fm2 {option} {found}");
        succeeds(folder, &format!("{play} --trace {found}.jsonl"));
        succeeds(folder, &format!("{play} --frames 50 --terrain {found}.json"));
    }
    let tests = tests_in(folder, "a.profile.jsonl");
    assert!(tests.iter().any(|test| test["hit"] == true));
    assert_eq!(tests, tests_in(folder, "a.lua.jsonl"));
    assert_eq!(text(folder, "a.profile.json"), text(folder, "a.lua.json"));

    let terrain: Value = serde_json::from_str(&text(folder, "a.profile.json")).unwrap();
    let is_solid_at = |x: i64, y: i64| {
        let covers = |cell: &&Value| {
            let [left, top, w, h] = ["x", "y", "w", "h"].map(|field| cell[field].as_i64().unwrap());
            (left..left + w).contains(&x) && (top..top + h).contains(&y)
        };
        terrain["cells"]
            .as_array()
            .unwrap()
            .iter()
            .filter(covers)
            .any(|cell| cell["class"] == "platform")
    };
    assert!(is_solid_at(40, 200) && is_solid_at(80, 120) && !is_solid_at(40, 150));
    // An invisible block, and a false wall.
    assert!(is_solid_at(150, 120) && !is_solid_at(200, 170));
}

#[test]
fn more_play_keeps_a_users_names_and_comments() {
    let folder = folder();
    let folder = folder.path();
    succeeds(folder, "discover game.nes --movie walk.fm2 -o a.profile");
    let edited = text(folder, "a.profile").replace("\"player against enemy\"", "\"ouch\" # my own name");
    assert!(edited.contains("ouch"));
    std::fs::write(
        folder.join("a.profile"),
        format!("\u{feff}{}", edited.replace('\n', "\r\n")),
    )
    .unwrap();
    succeeds(folder, "discover game.nes --movie wait.fm2 --harms -o a.profile");
    let merged = text(folder, "a.profile");
    assert!(
        merged.contains("\"ouch\" # my own name") && merged.contains("[[harms]]"),
        "{merged}"
    );
    assert_eq!(
        merged.matches("[[routines]]").count(),
        edited.matches("[[routines]]").count()
    );

    let (status, said) = hitscope(folder, "run --frames 1 --profile a.profile");
    assert!(
        status != 0 && said.contains("a.profile"),
        "a profile of another game: {said}"
    );
}

#[test]
fn compare_map_and_atlas_need_no_script() {
    let folder = folder();
    let folder = folder.path();
    let table = succeeds(folder, "compare game.nes walk.fm2 wait.fm2");
    assert!(table.contains("A is 64 frames faster than B."), "{table}");
    succeeds(folder, "map game.nes --movie walk.fm2 -o map.png");
    assert!(std::fs::read(folder.join("map.png")).unwrap().starts_with(b"\x89PNG"));
    succeeds(folder, "atlas game.nes --movie walk.fm2 -o atlas.html");
    let atlas = text(folder, "atlas.html");
    assert!(atlas.contains("enemy") && atlas.contains("data:image/png"));
}

#[test]
fn sweep_probe_search_and_convert_answer() {
    let folder = folder();
    let folder = folder.path();
    let swept = succeeds(folder, "sweep --at 2204 --frames 40 --move b=-4..3");
    assert!(swept.contains("as good in 7 of 8"), "{swept}");
    let probed = succeeds(folder, "probe game.nes --movie walk.fm2 --at 50 --object 40,184");
    assert!(probed.contains("hurts"), "{probed}");
    let only_blinking = succeeds(folder, "probe --no-script --at 445 --object 136,131 --reach 24");
    assert!(only_blinking.contains("hurts     19×19"), "{only_blinking}");
    succeeds(
        folder,
        "search game.nes --movie walk.fm2 --at 60 --frames 100 --to 100,184 -o route.fm2",
    );
    succeeds(folder, "convert game.nes --movie route.fm2 -o route.bk2");
    for movie in ["route.fm2", "route.bk2"] {
        succeeds(folder, &format!("run game.nes --movie {movie} --dump-ram {movie}.bin"));
    }
    let ram = |name: &str| std::fs::read(folder.join(name)).unwrap();
    assert_eq!(ram("route.fm2.bin"), ram("route.bk2.bin"));
    assert!(succeeds(folder, "dialects").contains("| FCEUX | joypad: "));
    assert!(succeeds(folder, "generate bash").contains("export-script"));
}

/// The lines that an exported script prints for its tests, when hitscope plays the other emulator.
fn printed_tests(folder: &Path, emulator: &str) -> Vec<String> {
    succeeds(
        folder,
        &format!("export-script --for {emulator} --no-script --frames 900 -o {emulator}.lua"),
    );
    let script = text(folder, &format!("{emulator}.lua")).replace("PRINT_TESTS = false", "PRINT_TESTS = true");
    std::fs::write(folder.join("printing.lua"), script).unwrap();
    let said = succeeds(
        folder,
        &format!("run --frames 900 --dialect {emulator} --script printing.lua"),
    );
    let of_tests = said.lines().filter(|line| line.contains(" against "));
    // Each emulator numbers frames in its own way.
    of_tests
        .map(|line| line.split_once(' ').unwrap().1.to_owned())
        .collect()
}

#[test]
fn the_scripts_for_all_three_emulators_see_the_same_tests() {
    let folder = tempfile::tempdir().unwrap();
    let [fceux, mesen2, bizhawk] = ["fceux", "mesen2", "bizhawk"].map(|it| printed_tests(folder.path(), it));
    assert!(fceux.len() > 500);
    assert_eq!(fceux, mesen2);
    assert_eq!(fceux, bizhawk);
}
