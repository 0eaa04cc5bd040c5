use egui::Key;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use hitscope_gui::{App, Launch};
use hitscope_runtime::saves::Folders;
use hitscope_runtime::{Game, bundled_script};

/// The lab's demo, paused after `frames`, with the panels open.
fn paused_demo(frames: u32) -> (Harness<'static, App>, tempfile::TempDir) {
    let (folder, game) = (tempfile::tempdir().unwrap(), Game::lab());
    let launch = Launch {
        scripts: bundled_script(&game).into_iter().collect(),
        game,
        movie: Some(Game::lab_movie()),
        region: None,
        trusted: false,
    };
    let mut app = App::new(launch, Folders::within(folder.path())).unwrap();
    (0..frames).for_each(|_| app.player.advance(Default::default()));
    app.player.paused = true;
    let mut harness = Harness::builder()
        .with_size([1280.0, 720.0])
        .build_ui_state(|ui, app: &mut App| app.update(ui), app);
    press(&mut harness, Key::F1);
    (harness, folder)
}

fn press(harness: &mut Harness<App>, key: Key) {
    harness.key_press(key);
    harness.run_steps(3);
}

fn click(harness: &mut Harness<App>, label: &str) {
    harness.get_all_by_label_contains(label).next().unwrap().click();
    harness.run_steps(3);
}

fn wait_for(harness: &mut Harness<App>, done: impl Fn(&Harness<App>) -> bool) {
    for _ in 0..12_000 {
        if done(harness) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
        harness.step();
    }
    panic!("the job did not finish: {:?}", harness.state().player.log);
}

#[test]
fn go_back_to_a_hit_step_before_it_read_the_gap_and_export_a_gif() {
    let (mut harness, folder) = paused_demo(530);
    click(&mut harness, "Last hit");
    harness.get_by_label_contains("32×6 box");
    harness.get_by_label("hit");
    harness.state_mut().player.seek(330);
    press(&mut harness, Key::B);
    while harness.query_by_label("hit").is_some() {
        press(&mut harness, Key::Comma);
    }
    harness.get_by_label("gap 0 px");
    press(&mut harness, Key::G);
    wait_for(&mut harness, |_| folder.path().join("captures/lab-1.gif").exists());
}

#[test]
fn a_test_leads_to_its_code() {
    let (mut harness, _folder) = paused_demo(10);
    click(&mut harness, "Tests");
    click(&mut harness, "fair_damage");
    harness.get_by_label("test_damage:");
}

#[test]
fn a_finding_leads_to_its_frame() {
    let (mut harness, _folder) = paused_demo(600);
    click(&mut harness, "Findings");
    click(&mut harness, "Analyse the play");
    wait_for(&mut harness, |harness| {
        harness.query_by_label_contains("the 17th").is_some()
    });
    click(&mut harness, "frame 516");
    assert_eq!(harness.state().player.session.host().recorder.scene.tests[0].frame, 516);
}

#[test]
fn another_game_ends_the_search_of_the_last() {
    let (mut harness, _folder) = paused_demo(3000);
    click(&mut harness, "Scripts");
    click(&mut harness, "Find hitboxes");
    harness.get_by_label("Cancel");
    harness
        .state_mut()
        .open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../roms-test/lab/lab.nes").as_ref())
        .unwrap();
    harness.run_steps(3);
    assert!(harness.query_by_label("Cancel").is_none());
}

#[test]
fn a_kind_can_be_hidden() {
    let (mut harness, _folder) = paused_demo(10);
    click(&mut harness, "Filters");
    click(&mut harness, "enemy");
    let player = &harness.state().player;
    assert_eq!(player.microscope.display_list(&player.session.host()), []);
}

#[test]
fn a_rebound_key_is_saved() {
    let (mut harness, folder) = paused_demo(10);
    click(&mut harness, "Settings");
    click(&mut harness, "X / South");
    press(&mut harness, Key::Q);
    assert!(
        std::fs::read_to_string(folder.path().join("settings.toml"))
            .unwrap()
            .contains("a = \"Q\"")
    );
}

#[test]
fn the_other_tabs_show_the_machine() {
    let (mut harness, _folder) = paused_demo(10);
    press(&mut harness, Key::F5);
    for (tab, text) in [
        ("Scripts", "lab.lua"),
        ("Memory", "RAM search"),
        ("Video", "Nametables"),
        ("States", "1: frame 10"),
    ] {
        click(&mut harness, tab);
        harness.get_by_label(text);
    }
}

#[test]
fn clicking_a_byte_chooses_its_address() {
    let (mut harness, _folder) = paused_demo(10);
    click(&mut harness, "Memory");
    click(&mut harness, "0010 "); // The middle of the row.
    click(&mut harness, "Watch");
    harness.get_by_label_contains("0017");
}
