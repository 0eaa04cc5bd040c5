//! The terrain of games whose level is known: those in `roms-test/cartridge`. Their walls stop only a fall.

use hitscope_core::{Buttons, Outputs};
use hitscope_formats::{Game, Movie, MovieFrame};
use hitscope_infer::{Findings, learn_terrain, player_of_replay};
use hitscope_profile::{Address, Coordinate, Profile, Subject};
use hitscope_session::Replay;

const CAMERA: u16 = 0x0B;

/// The hero waits, and then walks right.
fn play(name: &str, waits: usize, walks: usize) -> Replay {
    let path = format!("{}/../../roms-test/cartridge/{name}.nes", env!("CARGO_MANIFEST_DIR"));
    let game = Game::from_bytes(name, &std::fs::read(path).unwrap()).unwrap();
    let mut frames = vec![MovieFrame::default(); waits + walks];
    for frame in &mut frames[waits..] {
        frame.input.pads[0] = Buttons::RIGHT;
    }
    Replay::of_movie(&game, &Movie::new(Default::default(), frames), Vec::new())
}

/// As `level.s` has it, by cells of 16 pixels.
fn true_class(column: i32, row: i32) -> &'static str {
    match (column, row) {
        (24..=26, 12..) => "open",
        (_, 12..) | (4..=6 | 9, 7) => "platform",
        (16 | 17, 11) => "hazard",
        _ => "open",
    }
}

/// The class of each tile below the status bar at the end of a play, with its cell in the level.
fn drawn(mut replay: Replay, findings: &Findings) -> Vec<([i32; 2], String)> {
    let mut profile = Profile::of_game("", replay.game.rom.crc32);
    findings.add_to(&mut profile);
    replay.profile = Some(Profile::parse(&profile.to_toml()).unwrap().into());
    let mut session = replay.session().unwrap();
    session.set_outputs(Outputs::PICTURE);
    let mut camera = 0;
    for _ in replay.frames() {
        camera = i32::from(session.host().console.peek(CAMERA));
        replay.run_frame(&mut session).unwrap();
    }
    let cells = session.terrain().unwrap();
    let points = (52..224)
        .step_by(8)
        .flat_map(|y| (12..244).step_by(8).map(move |x| [x - camera % 8, y]));
    let class_at = |[x, y]: [i32; 2]| {
        let cell = cells.iter().find(|cell| cell.area.contains([x, y]));
        (
            [(x + camera) / 16, y / 16],
            cell.map_or("open".into(), |cell| cell.class.to_string()),
        )
    };
    points.map(class_at).collect()
}

/// It is learnt from a hero who stands on the first screen, which shows no spikes and no pit.
fn is_right_in(name: &str) {
    let standing = play(name, 200, 0);
    let player = player_of_replay(&standing, &Default::default()).unwrap();
    let findings = learn_terrain(&standing, player.as_ref(), &Default::default()).unwrap();
    assert!(findings.map.is_some(), "{findings:?}");

    let first_screen = drawn(standing, &findings);
    let false_wall = ([12, 10], "open".to_owned());
    let invisible_block = ([9, 7], "platform".to_owned());
    assert!(first_screen.contains(&false_wall) && first_screen.contains(&invisible_block));

    let mut later = play(name, 60, 0);
    if name != "point" {
        // There the first foe kills.
        later = play(name, 60, if name == "edges" { 205 } else { 170 });
    }
    let later_screen = drawn(later, &findings);
    assert!(name == "point" || later_screen.iter().any(|(_, class)| class == "hazard"));
    for ([column, row], class) in first_screen.into_iter().chain(later_screen) {
        assert_eq!(class, true_class(column, row), "cell {column}, {row}");
    }
}

#[test]
fn two_pages_of_cells() {
    is_right_in("edges");
}

#[test]
fn two_bits_a_cell() {
    is_right_in("point");
}

#[test]
fn blocks_in_rom() {
    is_right_in("radii");
}

#[test]
fn columns_through_pointers() {
    is_right_in("threshold");
}

#[test]
fn small_cells_in_cartridge_ram() {
    is_right_in("ninth");
}

#[test]
fn the_right_player_is_found_again_if_the_known_one_leads_nowhere() {
    let byte = |address| Some(Coordinate::of_byte(Address(address), 1));
    let nobody = Subject::of_axes([byte(0x500), byte(0x501)]);
    let findings = learn_terrain(&play("edges", 200, 0), Some(&nobody), &Default::default()).unwrap();
    assert_eq!(
        findings.map.unwrap().class_of(1).map(|class| &**class),
        Some("platform")
    );
}

#[test]
fn walls_that_kill_at_a_touch_are_harmful() {
    let standing = play("../forms/maze", 200, 0);
    let player = player_of_replay(&standing, &Default::default()).unwrap();
    let findings = learn_terrain(&standing, player.as_ref(), &Default::default()).unwrap();
    let map = findings.map.unwrap();
    let classes = [0, 1].map(|answer| map.class_of(answer).map(|class| class.to_string()));
    assert_eq!(classes[1].as_deref(), Some("hazard"));
    assert_eq!(classes[0].as_deref().unwrap_or("open"), "open");
}
