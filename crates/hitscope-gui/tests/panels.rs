//! Looking at tests, settings and files in the window.

mod common;

use common::*;
use egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;
use hitscope_runtime::read_script;

#[test]
fn go_back_to_a_hit_step_before_it_read_the_gap_and_export_a_gif() {
    let (mut window, folder) = paused_demo(530);
    click(&mut window, "Last hit");
    window.get_by_label_contains("32×6 box");
    window.get_by_label("hurts the other");
    window.state_mut().player.seek(450);
    press(&mut window, Key::B);
    while shows(&window, "hurts the player") {
        press(&mut window, Key::Comma);
    }
    window.get_by_label("gap 0 px");
    press(&mut window, Key::G);
    wait_for(&mut window, |_| folder.path().join("captures/lab-1.gif").exists());
}

#[test]
fn a_test_leads_to_its_code() {
    let (mut window, _folder) = paused_demo(10);
    click(&mut window, "Tests");
    click(&mut window, "fair_damage");
    window.get_by_label_contains("test_damage: ");
}

#[test]
fn a_finding_leads_to_its_frame() {
    let (mut window, _folder) = paused_demo(600);
    click(&mut window, "Findings");
    click(&mut window, "Analyse the play");
    wait_for(&mut window, |window| {
        window.query_by_label_contains("the 17th").is_some()
    });
    click(&mut window, "frame 516");
    assert_eq!(window.state().player.session.host().recorder.scene.tests[0].frame, 516);
}

#[test]
fn another_game_ends_the_search_of_the_last() {
    let (mut window, _folder) = paused_demo(3000);
    click(&mut window, "Scripts");
    click(&mut window, "Find hitboxes");
    window.get_by_label("Cancel");
    window
        .state_mut()
        .open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../roms-test/lab/lab.nes").as_ref())
        .unwrap();
    window.run_steps(3);
    assert!(window.query_by_label("Cancel").is_none());
}

#[test]
fn a_kind_can_be_hidden() {
    let (mut window, _folder) = paused_demo(10);
    click(&mut window, "Tests");
    click(&mut window, "Filters");
    click(&mut window, "enemy");
    let player = &window.state().player;
    assert_eq!(player.microscope.display_list(&player.session.host()), []);
}

#[test]
fn a_rebound_key_is_saved() {
    let (mut window, folder) = paused_demo(10);
    click(&mut window, "Settings");
    click(&mut window, "X / South");
    press(&mut window, Key::Q);
    assert!(
        std::fs::read_to_string(folder.path().join("settings.toml"))
            .unwrap()
            .contains("a = \"Q\"")
    );
}

#[test]
fn the_other_tabs_show_the_machine() {
    let (mut window, _folder) = paused_demo(10);
    press(&mut window, Key::F5);
    for (tab, text) in [
        ("Scripts", "lab.lua"),
        ("RAM search", "Undo a step"),
        ("Video", "Nametables"),
        ("States", "1: frame 9"),
    ] {
        open_panel(&mut window, tab);
        window.get_by_label(text);
    }
}

#[test]
fn clicking_a_byte_chooses_its_address() {
    let (mut window, _folder) = paused_demo(10);
    open_panel(&mut window, "Memory");
    click(&mut window, "0010 "); // The middle of the row.
    click(&mut window, "Watch");
    open_panel(&mut window, "RAM search");
    window.get_by_label_contains("0017");
}

#[test]
fn a_new_player_sees_only_the_game_and_a_layout_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window_in(folder.path(), Vec::new(), 5);
    assert!(shows(&window, "Open a game") && !shows(&window, "Step over"));
    click(&mut window, "Panels");
    click(&mut window, "Scripting layout");
    let next = window_in(folder.path(), Vec::new(), 5);
    assert!(shows(&next, "Step over") && shows(&next, "Watch") && shows(&next, "Game picture"));
}

#[test]
fn a_slot_digit_counts_before_the_save_that_follows_it_at_once() {
    let (mut window, _folder) = paused_demo(10);
    for key in [Key::Num4, Key::F5] {
        let press = egui::Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        window.input_mut().events.push(press);
    }
    settle(&mut window);
    let states = &window.state().player.states;
    assert!(states.slot(4).exists() && !states.slot(1).exists());
}

#[test]
fn a_hotkey_can_be_rebound_and_a_clash_is_named() {
    let (mut window, _folder) = paused_demo(10);
    click(&mut window, "Settings");
    window.get_by_label(".").click_accesskit();
    settle(&mut window);
    press(&mut window, Key::O);
    assert!(shows(&window, "The key of \"Next frame\" is also Overlay"));
    window.get_all_by_label("O").next().unwrap().click_accesskit();
    settle(&mut window);
    press(&mut window, Key::V);
    press(&mut window, Key::V);
    assert_eq!(window.state().player.shown_frame(), 10);
}

#[test]
fn why_names_the_hit_and_the_move_that_would_have_missed_and_leads_to_its_code() {
    let (mut window, _folder) = paused_demo(460);
    press(&mut window, Key::W);
    assert!(shows(&window, "hurts the player") && shows(&window, "would have missed 1 px"));
    click(&mut window, "Open the test in the debugger");
    let session = &window.state().player.session;
    assert_eq!(
        Some(session.host().console.registers().pc),
        session.game().symbols.cpu_address("test_damage")
    );
}

#[test]
fn with_no_script_why_finds_the_harm_and_then_its_routine_which_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window_in(folder.path(), Vec::new(), 460);
    press(&mut window, Key::W);
    wait_for(&mut window, |window| {
        shows(window, "In frame 446 an object hurt the player")
    });
    assert_eq!(window.state().player.shown_frame(), 446);
    click(&mut window, "Find the exact boxes in the code");
    wait_for(&mut window, |window| shows(window, "would have missed"));
    click(&mut window, "File");
    click(&mut window, "Open the collision lab");
    let profile = window.state().player.session.profile().unwrap().clone();
    assert!(!profile.routines.is_empty() && !profile.harms.is_empty());
}

#[test]
fn after_a_long_play_why_gives_a_first_look_and_then_the_answer_that_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window_in(folder.path(), Vec::new(), 1510);
    window.key_press(Key::W);
    wait_for(&mut window, |window| shows(window, "In frame 1491 an object"));
    assert!(shows(&window, "This is a first look"));
    assert_eq!(window.state().player.shown_frame(), 1491);
    wait_for(&mut window, |window| !shows(window, "This is a first look"));
    assert!(shows(&window, "In frame 1491 an object"));
    assert!(!window.state().player.session.profile().unwrap().harms.is_empty());
}

#[test]
fn the_first_routines_are_drawn_while_the_search_goes_on_and_are_not_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window_in(folder.path(), Vec::new(), 460);
    window.get_by_label("Find hitboxes").click();
    wait_for(&mut window, |window| window.state().player.session.records_tests());
    assert!(window.state().player.session.profile().is_none());
    wait_for(&mut window, |window| window.state().player.session.profile().is_some());
    let session = &mut window.state_mut().player.session;
    session.set_profile(None).unwrap();
    assert!(!session.records_tests());
}

#[test]
fn a_click_on_a_paused_sprite_probes_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window_in(folder.path(), Vec::new(), 230);
    let player = on_picture(&window, peek(&window, "player_x") + 4, peek(&window, "player_y") + 4);
    drag(&mut window, PointerButton::Primary, &[player]);
    wait_for(&mut window, |window| shows(window, "31×31 at"));
}

#[test]
fn a_probe_at_the_moment_of_a_hit_still_shows_what_hurts() {
    let (mut window, _folder) = paused_demo(470);
    window.key_press(egui::Key::W);
    wait_for(&mut window, |window| shows(window, "In frame 446"));
    let player = on_picture(&window, peek(&window, "player_x") + 12, peek(&window, "player_y") + 8);
    drag(&mut window, PointerButton::Secondary, &[player]);
    wait_for(&mut window, |window| shows(window, "19×19 at"));
}

#[test]
fn the_timeline_goes_from_hit_to_hit_and_obeys_the_filters() {
    let (mut window, _folder) = paused_demo(530);
    click(&mut window, "< hit");
    assert_eq!(window.state().player.tested_frame(), 516);
    window.state_mut().player.seek(529);
    click(&mut window, "Tests");
    click(&mut window, "Filters");
    click(&mut window, "hurts the other");
    click(&mut window, "< hit");
    assert!(window.state().player.tested_frame() < 516);
    click(&mut window, "Whole take");
    let ruler = window.get_by_label("Frames of the take").rect();
    drag(
        &mut window,
        PointerButton::Primary,
        &[ruler.right_center() - egui::vec2(2.0, 0.0)],
    );
    let player = &window.state().player;
    assert!(player.session.input_end() - player.shown_frame() < 20);
}

#[test]
fn a_clip_has_every_frame_between_its_marks() {
    let (mut window, folder) = paused_demo(20);
    open_panel(&mut window, "Clip");
    click(&mut window, "Clip starts here");
    window.state_mut().player.seek(48);
    click(&mut window, "Clip ends here");
    click(&mut window, "Write MP4");
    let clip = folder.path().join("captures/lab-1.mp4");
    wait_for(&mut window, |_| clip.exists());
    let arguments = "-v error -count_frames -show_entries stream=codec_type,nb_read_frames -of csv=p=0";
    let streams = std::process::Command::new("ffprobe")
        .args(arguments.split(' '))
        .arg(&clip)
        .output()
        .unwrap();
    let streams = String::from_utf8(streams.stdout).unwrap();
    assert!(streams.starts_with("video,30\naudio"), "{streams}");
}

#[test]
fn our_own_file_dialog_opens_an_archive_and_asks_which_rom() {
    let (mut window, _folder) = paused_demo(5);
    press_with(&mut window, Modifiers::COMMAND, Key::O);
    type_in(&mut window, "a folder or a file", "/../hitscope-runtime/tests/fixtures");
    click(&mut window, "two.7z");
    click(&mut window, "second.nes");
    assert_eq!(window.state().player.session.game().info.name, "second");
}

#[test]
fn a_refused_script_can_be_trusted_and_two_scripts_of_one_name_both_load() {
    let folder = tempfile::tempdir().unwrap();
    let scripts = [("one", "os.execute('exit 0')"), ("two", "")].map(|(place, code)| {
        let path = folder.path().join(place).join("bot.lua");
        std::fs::create_dir(folder.path().join(place)).unwrap();
        std::fs::write(&path, code).unwrap();
        read_script(&path, None, false).unwrap()
    });
    let mut window = window_in(folder.path(), scripts.to_vec(), 5);
    settle(&mut window);
    click(&mut window, "Trust and restart");
    assert_eq!(
        window
            .state()
            .player
            .scripts()
            .filter(|(_, is_running)| *is_running)
            .count(),
        2
    );
}

#[test]
fn a_movie_can_be_played_again_and_exported() {
    let (mut window, folder) = paused_demo(5);
    open_panel(&mut window, "Takes");
    click(&mut window, "stripes");
    click(&mut window, "Play it again");
    assert_eq!(window.state().player.session.host().console.peek(0x7F4), 0xFF);
    click(&mut window, "Export movie (BK2)");
    wait_for(&mut window, |_| folder.path().join("captures/lab-1.bk2").exists());
}
