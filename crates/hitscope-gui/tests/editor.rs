//! The input editor, frame windows, sweeps and the search in the window.

mod common;

use common::*;
use egui::{Event, Key, Modifiers, PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use hitscope_core::Buttons;

fn editor_at(frames: u32) -> (Window, tempfile::TempDir) {
    let (mut window, folder) = paused_demo(frames);
    click(&mut window, "Panels");
    click(&mut window, "Routing layout");
    press(&mut window, Key::E);
    (window, folder)
}

fn pad(window: &Window, frame: u64) -> Buttons {
    window.state().player.session.take().input(frame).input.pads[0]
}

#[test]
fn the_keyboard_alone_paints_inserts_deletes_pastes_marks_and_undoes() {
    let (mut window, _folder) = editor_at(11);
    let before = window.state().player.session.take().clone();
    let x = peek(&window, "player_x");
    press(&mut window, Key::ArrowRight);
    for _ in 0..2 {
        press_with(&mut window, Modifiers::SHIFT, Key::ArrowUp);
    }
    press(&mut window, Key::Enter);
    assert_eq!(
        [7, 8, 10, 11].map(|frame| pad(&window, frame).contains(Buttons::LEFT)),
        [false, true, true, false]
    );
    assert!(peek(&window, "player_x") < x && window.state().player.shown_frame() == 10);

    press(&mut window, Key::Insert);
    assert!(pad(&window, 13).contains(Buttons::LEFT) && pad(&window, 10).is_empty());
    press(&mut window, Key::Delete);
    window.event(Event::Paste("|0|.......A|||\r\n".into()));
    settle(&mut window);
    assert_eq!(pad(&window, 8), Buttons::A);
    press(&mut window, Key::M);
    assert_eq!(window.state().player.session.take().markers[0].frame, 8);
    for _ in 0..5 {
        press_with(&mut window, Modifiers::COMMAND, Key::Z);
    }
    assert!(*window.state().player.session.take() == before && peek(&window, "player_x") == x);
}

#[test]
fn a_stroke_of_the_mouse_is_one_step_to_undo_and_leaves_a_ghost() {
    let (mut window, _folder) = editor_at(11);
    let corner = window.get_by_label("Piano roll").rect().min;
    let in_up_column = |row: f32| corner + vec2(62.0 + 3.5 * 16.0, (row + 1.5) * 16.0);
    drag(
        &mut window,
        PointerButton::Primary,
        &[in_up_column(4.0), in_up_column(5.0), in_up_column(8.0)],
    );
    let painted = |window: &Window| {
        (0..20)
            .filter(|&frame| pad(window, frame).contains(Buttons::UP))
            .collect::<Vec<_>>()
    };
    assert_eq!(painted(&window), [4, 5, 6, 7, 8]);
    click(&mut window, "Takes");
    wait_for(&mut window, |window| shows(window, "The ghost is of the take before"));
    click(&mut window, "Undo");
    assert!(painted(&window).is_empty());
}

#[test]
fn a_selected_press_gets_its_frame_window() {
    let (mut window, _folder) = editor_at(245);
    press(&mut window, Key::W);
    wait_for(&mut window, |window| shows(window, "this press of RIGHT can start on"));
    assert!(shows(&window, "this press of RIGHT can end on"));
}

#[test]
fn a_sweep_is_set_up_and_read() {
    let (mut window, _folder) = editor_at(2162);
    click(&mut window, "Sweep");
    window.get_by_value("move the next").click();
    settle(&mut window);
    click(&mut window, "delay all input");
    window.get_all_by_value("unhurt, and as far").last().unwrap().click();
    settle(&mut window);
    click(&mut window, "a hit");
    click(&mut window, "Sweep from frame 2162");
    wait_for(&mut window, |window| shows(window, " of 11"));
}

#[test]
fn a_search_gives_a_branch_that_reaches_the_goal() {
    let (mut window, _folder) = editor_at(20);
    click(&mut window, "Search");
    type_in(&mut window, "goal, as in", "ram.player_y <= 90");
    type_in(&mut window, "guide, as in", "-ram.player_y");
    click(&mut window, "Search from frame 20");
    wait_for(&mut window, |window| shows(window, "goal in"));
    click(&mut window, "Load");
    assert!(peek(&window, "player_y") <= 90);
}
