//! A runner's evening, from a first start, in games that have no script.

mod common;

use std::path::{Path, PathBuf};

use common::*;
use egui::{Key, PointerButton};
use egui_kittest::kittest::Queryable;
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Game, MovieFormat};

const TRUE_HARMS: u16 = 0x7F0;
const START: u64 = 60;

fn game_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../roms-test/cartridge/{name}.nes"))
}

fn first_start(folder: &Path, name: &str) -> Window {
    let mut window = window_in(folder, Vec::new(), 0);
    window.state_mut().open(&game_path(name)).unwrap();
    window.state_mut().player.paused = true;
    play_to(&mut window, START, |_| Vec::new());
    window
}

/// Steps frame by frame, with the keys that are held in each.
fn play_to(window: &mut Window, end: u64, keys_in: impl Fn(u64) -> Vec<Key>) {
    window.state_mut().player.paused = true;
    while window.state().player.session.frame() < end {
        let keys = keys_in(window.state().player.session.frame());
        let event = |key, pressed| egui::Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Default::default(),
        };
        let strokes =
            [true, false].map(|pressed| keys.iter().chain([&Key::Period]).map(move |&key| event(key, pressed)));
        window.input_mut().events.extend(strokes.into_iter().flatten());
        window.step();
    }
    settle(window);
}

fn walk_and_jump(jump: u64) -> impl Fn(u64) -> Vec<Key> {
    move |frame| match (jump..jump + 4).contains(&frame) {
        true => vec![Key::ArrowRight, Key::X],
        false => vec![Key::ArrowRight],
    }
}

fn attempt(window: &mut Window, jump: u64, end: u64) {
    window.key_down(Key::Q);
    window.step();
    window.state_mut().player.paused = true;
    window.key_up(Key::Q);
    assert!(window.state().player.session.frame() <= START + 1);
    play_to(window, end, walk_and_jump(jump));
}

#[track_caller]
fn await_text(window: &mut Window, text: &str) {
    wait_for(window, |window| shows(window, text));
}

fn click_picture(window: &mut Window, x: u8, y: u8) {
    let point = on_picture(window, x, y);
    drag(window, PointerButton::Primary, &[point]);
}

fn from_menu(window: &mut Window, menu: &str, item: &str) {
    click(window, menu);
    click(window, item);
}

#[test]
fn a_trick_is_marked_practised_judged_and_kept() {
    for (name, late_jump) in [("edges", 155), ("radii", 152), ("threshold", 158)] {
        let folder = tempfile::tempdir().unwrap();
        let mut window = first_start(folder.path(), name);
        press(&mut window, Key::F2);
        play_to(&mut window, 205, walk_and_jump(130));
        press(&mut window, Key::F3);
        await_text(&mut window, "Retry the drill");

        attempt(&mut window, 130, 210);
        await_text(&mut window, "Made it in");
        attempt(&mut window, late_jump, 175);
        await_text(&mut window, "A was 1 frame late; the window is");
        assert!(
            shows(&window, "Hit by") && shows(&window, "1 of 2 made it (50%)"),
            "{name}"
        );
        assert!(shows(&window, "Early and late presses"));

        click(&mut window, "Watch 2");
        assert!(window.state().player.is_playing_movie());
        window.into_state().close().unwrap();

        let mut window = first_start(folder.path(), name);
        open_panel(&mut window, "Practice");
        click(&mut window, "Frame-60-1");
        assert!(shows(&window, "1 of 2 made it"), "{name}");
    }
}

#[test]
fn a_failure_retries_by_itself_and_the_goal_can_be_clicked() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = first_start(folder.path(), "radii");
    press(&mut window, Key::F2);
    open_panel(&mut window, "Practice");
    click(&mut window, "Click the goal");
    click_picture(&mut window, 200, 184);
    await_text(&mut window, "Retry the drill");
    window.key_down(Key::ArrowRight);
    press(&mut window, Key::Q);
    wait_for(&mut window, |window| shows(window, "0 of 2 made it"));
}

#[test]
fn why_is_answered_in_its_panel_and_what_it_learns_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = first_start(folder.path(), "threshold");
    play_to(&mut window, 200, |_| vec![Key::ArrowRight]);
    press(&mut window, Key::W);
    await_text(&mut window, "Open the branch in the debugger");
    let game = Game::open(&game_path("threshold"), &[]).unwrap();
    let kept = std::fs::read_to_string(Folders::within(folder.path()).profile(&game)).unwrap();
    assert!(kept.contains("[[harms]]"));
    assert!(
        first_start(folder.path(), "threshold")
            .state()
            .player
            .session
            .knows_harm()
    );
}

#[test]
fn the_map_the_close_calls_and_a_comparison_all_seek() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = first_start(folder.path(), "edges");
    play_to(&mut window, 300, |_| vec![Key::ArrowRight]);
    open_panel(&mut window, "Takes");
    click(&mut window, "Keep as a branch");
    window.state_mut().player.seek(START - 1);
    window.state_mut().player.take_over();
    play_to(&mut window, 300, walk_and_jump(130));

    let click_on = |window: &mut Window, label: &str, share: f32| {
        let area = window.get_by_label(label).rect();
        drag(window, PointerButton::Primary, &[area.lerp_inside([share, 0.33])]);
        window.state().player.shown_frame()
    };
    open_panel(&mut window, "Compare");
    click(&mut window, "With branch 1");
    await_text(&mut window, "Time won and lost");
    assert!(click_on(&mut window, "Time won and lost", 0.5) < 250);

    from_menu(&mut window, "Tools", "List the close calls");
    await_text(&mut window, "the terrain");
    from_menu(&mut window, "Tools", "Map the take");
    await_text(&mut window, "Level map");
    assert!(click_on(&mut window, "Level map", 0.05) < 80);
}

#[test]
fn a_click_on_a_place_becomes_a_route() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = first_start(folder.path(), "point");
    from_menu(&mut window, "Tools", "Click the player");
    click_picture(&mut window, 40, 184);
    wait_for(&mut window, |window| window.state().player.session.profile().is_some());
    from_menu(&mut window, "Tools", "Click a place to search");
    click_picture(&mut window, 200, 184);
    await_text(&mut window, "goal in");
    click(&mut window, "Load");
    assert_eq!(window.state().player.session.host().console.peek(TRUE_HARMS), 0);
    assert!(window.state().player.session.frame() > START + 120);
}

#[test]
fn each_export_of_the_file_menu_writes_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = first_start(folder.path(), "edges");
    play_to(&mut window, 200, |_| vec![Key::ArrowRight]);
    for item in [
        "Export a page to share",
        "Export an atlas",
        "Export the map",
        "Export a script for FCEUX",
    ] {
        from_menu(&mut window, "File", item);
    }
    from_menu(&mut window, "File", "Export the take");
    window.into_state().close().unwrap();
    for extension in [
        "html",
        "atlas.html",
        "map.png",
        "fceux.lua",
        MovieFormat::Take.extension(),
    ] {
        assert!(
            folder.path().join(format!("captures/edges-1.{extension}")).exists(),
            "{extension}"
        );
    }
}

#[test]
fn cheats_and_named_watches_open_from_other_emulators_files() {
    const LIVES: u16 = 0x700;
    let folder = tempfile::tempdir().unwrap();
    let mut window = first_start(folder.path(), "edges");
    for (name, text) in [
        ("a.cht", "0700:63:lives\n"),
        ("a.wch", "SystemID NES\n0700\tb\tu\t0\tRAM\tlives\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
        window.state_mut().open(&folder.path().join(name)).unwrap();
    }
    play_to(&mut window, START + 2, |_| Vec::new());
    assert_eq!(window.state().player.session.host().console.peek(LIVES), 99);
    assert!(shows(&window, "$0700 = 99"));

    let mut window = first_start(folder.path(), "edges");
    open_panel(&mut window, "RAM search");
    assert_eq!(window.get_by_label("watch's name").value().as_deref(), Some("lives"));
}

#[test]
fn an_open_menu_follows_the_pointer_and_a_tab_closes() {
    let (mut window, _folder) = paused_demo(10);
    click(&mut window, "File");
    window.get_by_label("Tools").hover();
    settle(&mut window);
    assert!(shows(&window, "Map the take") && !shows(&window, "Export an atlas"));
    press(&mut window, Key::Escape);

    assert!(shows(&window, "Click a shape in the picture"));
    let cross = window.get_by_label("Inspect").rect().right_center() - egui::vec2(12.0, 0.0);
    drag(&mut window, PointerButton::Primary, &[cross]);
    assert!(window.query_by_label("Inspect").is_none());
}
