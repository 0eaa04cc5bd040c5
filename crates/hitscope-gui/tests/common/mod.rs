//! The window without a display, driven as a user would.
#![allow(dead_code)] // Each test file uses a part.

use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use hitscope_gui::{App, Launch};
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Game, ScriptSource, bundled_script};
use tempfile::TempDir;

pub type Window = Harness<'static, App>;

/// The lab's demo, paused after `frames`.
pub fn window_in(folder: &Path, scripts: Vec<ScriptSource>, frames: u32) -> Window {
    let launch = Launch {
        scripts,
        game: Game::lab(),
        movie: Some(Game::lab_movie()),
        profile: None,
        wants_kept_profile: true,
        region: None,
        ram: Default::default(),
        trusted: false,
    };
    let mut app = App::new(launch, Folders::within(folder)).unwrap();
    for _ in 0..frames {
        app.player.advance(Default::default());
    }
    app.player.paused = true;
    Harness::builder()
        .with_size([1280.0, 720.0])
        .build_ui_state(|ui, app: &mut App| app.update(ui), app)
}

/// With the lab's script, and the panels open.
pub fn paused_demo(frames: u32) -> (Window, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut window = window_in(
        folder.path(),
        bundled_script(&Game::lab()).into_iter().collect(),
        frames,
    );
    press(&mut window, Key::F1);
    (window, folder)
}

pub fn settle(window: &mut Window) {
    window.run_steps(3);
    wait_for(window, |window| window.state().player.seeking().is_none());
    window.run_steps(2);
}

pub fn press(window: &mut Window, key: Key) {
    press_with(window, Modifiers::NONE, key);
}

pub fn press_with(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    settle(window);
}

/// Clicks what has this label, or else the first thing whose label contains it.
pub fn click(window: &mut Window, label: &str) {
    let exact = window.query_all_by_label(label).next();
    exact
        .unwrap_or_else(|| window.get_all_by_label_contains(label).next().unwrap())
        .click();
    settle(window);
}

pub fn open_panel(window: &mut Window, title: &str) {
    click(window, "Panels");
    click(window, &format!("{title}…"));
}

pub fn type_in(window: &mut Window, hint: &str, text: &str) {
    window.get_by_label_contains(hint).focus();
    window.step();
    window.get_by_label_contains(hint).type_text(text);
    window.step();
    press(window, Key::Enter);
}

/// Presses a button at the first point, and lets go at the last.
pub fn drag(window: &mut Window, button: PointerButton, points: &[Pos2]) {
    let event = |pos, pressed| Event::PointerButton {
        pos,
        button,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.event(Event::PointerMoved(points[0]));
    window.event(event(points[0], true));
    for &point in &points[1..] {
        window.event(Event::PointerMoved(point));
    }
    window.event(event(points[points.len() - 1], false));
    settle(window);
}

/// Where a pixel of the game is in the window.
pub fn on_picture(window: &Window, x: u8, y: u8) -> Pos2 {
    let picture = window.get_by_label("Game picture").rect();
    picture.min + vec2(f32::from(x) / 256.0, f32::from(y) / 240.0) * picture.size()
}

pub fn shows(window: &Window, text: &str) -> bool {
    window.query_all_by_label_contains(text).next().is_some()
}

pub fn peek(window: &Window, label: &str) -> u8 {
    let session = &window.state().player.session;
    session
        .host()
        .console
        .peek(session.game().symbols.cpu_address(label).unwrap())
}

#[track_caller]
pub fn wait_for(window: &mut Window, done: impl Fn(&Window) -> bool) {
    for _ in 0..6000 {
        if done(window) {
            return;
        }
        let log = &window.state().player.log;
        assert!(
            log.iter()
                .all(|message| message.severity != hitscope_runtime::Severity::Error),
            "{log:?}"
        );
        std::thread::sleep(std::time::Duration::from_millis(10));
        window.step();
    }
    panic!("the job did not finish: {:?}", window.state().player.log);
}
