//! The debugger and the memory tools in the window.

mod common;

use common::*;
use egui::{Key, Modifiers};

fn research(frames: u32) -> (Window, tempfile::TempDir) {
    let (mut window, folder) = paused_demo(frames);
    click(&mut window, "Panels");
    click(&mut window, "Scripting layout");
    (window, folder)
}

fn cycle(window: &Window) -> u64 {
    window.state().player.session.host().console.cycle()
}

#[test]
fn a_breakpoint_stops_and_steps_go_both_ways() {
    let (mut window, _folder) = research(10);
    type_in(&mut window, "address or label", "test_damage");
    click(&mut window, "test_damage: ");
    click(&mut window, "Break here");
    press(&mut window, Key::Period);
    assert!(shows(&window, "*>"));
    let at_breakpoint = cycle(&window);
    press(&mut window, Key::F11);
    press(&mut window, Key::F10);
    assert!(cycle(&window) > at_breakpoint);
    for _ in 0..2 {
        press_with(&mut window, Modifiers::SHIFT, Key::F10);
    }
    assert_eq!(cycle(&window), at_breakpoint);
}

#[test]
fn a_label_and_a_comment_are_there_in_the_next_run() {
    let (mut window, folder) = research(10);
    type_in(&mut window, "address or label", "test_damage");
    click(&mut window, "test_damage: ");
    type_in(&mut window, "comment, then Enter", "ouch");
    type_in(&mut window, "own name", "my_test");
    let mut next = window_in(folder.path(), Vec::new(), 10);
    type_in(&mut next, "address or label", "my_test");
    assert!(shows(&next, "my_test: ") && shows(&next, "; ouch"));
}

#[test]
fn a_routine_that_is_started_in_the_debugger_loads() {
    let (mut window, _folder) = research(10);
    type_in(&mut window, "address or label", "test_tile");
    click(&mut window, "test_tile: ");
    click(&mut window, "Start a routine here");
    let (source, is_running) = window.state().player.scripts().last().unwrap();
    assert!(is_running && String::from_utf8_lossy(&source.code).contains("ADC"));
}

#[test]
fn the_trace_goes_back_to_an_instruction() {
    let (mut window, _folder) = research(10);
    let now = cycle(&window);
    click(&mut window, "Trace");
    window.run_steps(3);
    use egui_kittest::kittest::Queryable;
    window
        .get_all_by_label_contains(" frame 9 cycle")
        .nth(5)
        .unwrap()
        .click_accesskit();
    settle(&mut window);
    assert!((now - 300..now).contains(&cycle(&window)));
}

#[test]
fn a_search_finds_the_players_x_and_leads_to_its_writer() {
    let (mut window, _folder) = paused_demo(440);
    open_panel(&mut window, "RAM search");
    click(&mut window, "Start");
    press(&mut window, Key::Period);
    click(&mut window, "More");
    assert!(!shows(&window, "player_x"));
    click(&mut window, "Undo a step");
    click(&mut window, "Less");
    click(&mut window, "player_x");
    click(&mut window, "Writer");
    wait_for(&mut window, |window| {
        window.state().player.log.back().unwrap().text.contains("in frame 440")
    });
    assert!(window.state().player.session.is_mid_frame());
}

#[test]
fn the_rows_stay_in_place_when_one_is_clicked() {
    use egui_kittest::kittest::Queryable;

    let (mut window, _folder) = research(10);
    type_in(&mut window, "address or label", "test_damage");
    let before = window.get_by_label_contains("test_damage: ").rect();
    click(&mut window, "test_damage: ");
    assert_eq!(window.get_by_label_contains("test_damage: ").rect().min, before.min);
}

#[test]
fn the_trace_has_cycles_by_routine_and_events() {
    let (mut window, _folder) = research(40);
    click(&mut window, "Trace");
    click(&mut window, "Cycles by routine");
    assert!(shows(&window, "Frame 39 took 297") && shows(&window, "test_damage"));
    click(&mut window, "Events");
    assert!(shows(&window, "Frame 39 has"));
}

fn open_copy_of_lab(window: &mut Window, folder: &tempfile::TempDir) -> std::path::PathBuf {
    let rom = folder.path().join("mine.nes");
    std::fs::write(&rom, &*hitscope_runtime::Game::lab().file).unwrap();
    window.state_mut().open(&rom).unwrap();
    window.state_mut().player.paused = true;
    rom
}

#[test]
fn a_rebuilt_rom_is_played_up_to_the_same_frame() {
    let (mut window, folder) = paused_demo(0);
    let rom = open_copy_of_lab(&mut window, &folder);
    let mut input = hitscope_core::Input::default();
    input.pads[0] = hitscope_core::Buttons::RIGHT;
    for _ in 0..40 {
        window.state_mut().player.advance(input);
    }
    let ram = |window: &Window| -> Vec<u8> {
        let host = window.state().player.session.host();
        host.console.chip(hitscope_core::Memory::Ram).to_vec()
    };
    let before = ram(&window);

    let mut rebuilt = std::fs::read(&rom).unwrap();
    *rebuilt.last_mut().unwrap() ^= 1;
    std::fs::write(&rom, &rebuilt).unwrap();
    let file = std::fs::File::options().write(true).open(&rom).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    wait_for(&mut window, |window| {
        *window.state().player.session.game().file == rebuilt
    });
    settle(&mut window);
    assert_eq!((window.state().player.session.frame(), ram(&window)), (40, before));
}

#[test]
fn a_patch_beside_the_rom_is_offered() {
    let (mut window, folder) = paused_demo(0);
    std::fs::write(folder.path().join("mine.ips"), b"PATCH\0\x50\0\0\x01XEOF").unwrap();
    open_copy_of_lab(&mut window, &folder);
    click(&mut window, "File");
    click(&mut window, "Apply mine.ips");
    assert_eq!(window.state().player.session.game().file[0x5000], b'X');
}

#[test]
fn the_manuals_walk_leads_from_a_search_to_boxes() {
    use hitscope_core::{Buttons, Input};

    let folder = tempfile::tempdir().unwrap();
    let mut window = window_in(folder.path(), Vec::new(), 10);
    window.state_mut().player.take_over();
    click(&mut window, "Panels");
    click(&mut window, "Scripting layout");
    click(&mut window, "RAM search");
    click(&mut window, "Start");
    for (buttons, change) in [
        (Buttons::RIGHT, "More"),
        (Buttons::empty(), "Same"),
        (Buttons::LEFT, "Less"),
    ] {
        let mut input = Input::default();
        input.pads[0] = buttons;
        for frame in 0..20 {
            window
                .state_mut()
                .player
                .advance(if frame < 15 { input } else { Input::default() });
        }
        click(&mut window, change);
    }
    assert!(shows(&window, "$000E") && shows(&window, "$001E"));

    type_in(&mut window, "address or label", "1E");
    click(&mut window, "Breakpoints");
    click(&mut window, "read");
    press(&mut window, Key::Period);
    click(&mut window, "Remove");
    click(&mut window, "overlap: ");
    click(&mut window, "Start a routine here");

    let (script, _) = window.state().player.scripts().last().unwrap();
    let path = script.path.clone().unwrap();
    let filled = String::from_utf8_lossy(&script.code)
        .replacen("x = nil, y = nil", "x = 0x1E, y = 0x1F", 1)
        .replacen("x = nil, y = nil", "x = 0x24, y = 0x25", 1);
    std::fs::write(&path, filled).unwrap();
    window.state_mut().open(&path).unwrap();
    press(&mut window, Key::Period);
    press(&mut window, Key::Period);
    let tests = window.state().player.session.last_tests();
    let enemies: Vec<i32> = tests.iter().map(|test| test.b.geometry.bounds().x).collect();
    assert_eq!(enemies.len(), 3);
    assert!(enemies.contains(&peek(&window, "enemy_x").into()));
}
