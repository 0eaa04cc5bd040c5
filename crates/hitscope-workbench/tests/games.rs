//! Discovery against what games' own code and data say. The games are not ours, so this runs only where they are staged.

mod common;

use std::path::{Path, PathBuf};

use hitscope_collide::{Effect, Test};
use hitscope_infer::study;
use hitscope_runtime::{Game, Movie, Progress, Replay, ScriptSource, Session, bundled_script};

fn staged(name: &str) -> Replay {
    let manifests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let corpus = std::env::var_os("HITSCOPE_CORPUS").map_or_else(
        || std::env::home_dir().unwrap_or_default().join(".cache/hitscope/corpus"),
        PathBuf::from,
    );
    let manifest = std::fs::read(manifests.join("studies.json")).unwrap();
    let games: Vec<serde_json::Value> = serde_json::from_slice(&manifest).unwrap();
    let entry = games.iter().find(|game| game["name"] == name).unwrap();
    let repository = corpus.join(entry["rom"]["repo"].as_str().unwrap());
    let game = Game::open(&repository.join(entry["rom"]["path"].as_str().unwrap()), &[]).unwrap();
    let movie = Movie::open(&manifests.join(entry["movie"].as_str().unwrap())).unwrap();
    Replay::of_movie(&game, &movie, Vec::new())
}

fn discovered(replay: &Replay) -> ScriptSource {
    let found = study(&replay.without_scripts(), &Progress::default()).unwrap();
    common::script_of(&found, &replay.game)
}

fn session_with(replay: &Replay, script: ScriptSource) -> Session {
    let mut session = replay.session().unwrap();
    session.add_script(script).unwrap();
    session
}

#[test]
#[ignore = "needs the staged corpus"]
fn motherlodes_shots_reach_as_far_as_its_source_says() {
    /// A shot hits the nearest enemy if that is less than 12 pixels away.
    const WIDTH: i32 = 23;

    let replay = staged("motherlode");
    let mut session = session_with(&replay, discovered(&replay));
    let mut shots = Vec::new();
    for _ in replay.frames() {
        replay.run_frame(&mut session).unwrap();
        let tests = session.last_tests().into_iter();
        shots.extend(tests.filter(|test| &*test.routine == "shot against enemy"));
    }
    assert!(shots.iter().filter(|test| test.hit).count() > 20);
    assert!(shots.iter().all(|test| test.a.geometry.bounds().w == WIDTH));
}

#[test]
#[ignore = "needs the staged corpus"]
fn motherlodes_terrain_is_its_own_table_of_walls_or_unknown() {
    /// A bit for each tile, four bytes to a row.
    const WALLS: u16 = 0xE800;

    let replay = staged("motherlode");
    let mut session = session_with(&replay, discovered(&replay));
    // Looks are read from the picture.
    session.set_outputs(hitscope_core::Outputs::PICTURE);
    for _ in 0..1715 {
        replay.run_frame(&mut session).unwrap();
    }
    let cells = session.terrain().unwrap();
    // Its walls are drawn a row taller than they are, so the picture does not tell which of two rows a wall has.
    let mut unknown = 0;
    for row in 4..29 {
        for column in 0..32 {
            let bits = session.host().console.peek(WALLS + row * 4 + column / 8);
            let is_wall = bits << (column % 8) & 0x80 != 0;
            let corner = (i32::from(column) * 8, i32::from(row) * 8);
            let cell = cells.iter().find(|cell| (cell.area.x, cell.area.y) == corner);
            match cell.map(|cell| &*cell.class) {
                Some("unknown") => unknown += 1,
                class => assert_eq!(class == Some("solid"), is_wall, "at {corner:?}"),
            }
        }
    }
    assert!(unknown <= 25 * 32 / 8, "{unknown}");
}

/// The effect of each test of two objects, in order.
fn effects(replay: &Replay, script: ScriptSource) -> Vec<Effect> {
    let mut session = session_with(replay, script);
    let records = replay.frames().filter_map(|_| replay.run_frame(&mut session).unwrap());
    let tests: Vec<Test> = records.flat_map(|record| record.tests).collect();
    let of_objects = tests.iter().filter(|test| !test.involves_tile());
    of_objects.map(|test| session.host().effects.of(test)).collect()
}

#[test]
#[ignore = "needs the staged corpus"]
fn twin_dragons_one_loop_is_split_into_enemies_and_items() {
    let replay = staged("twin-dragons");
    let truth = effects(&replay, bundled_script(&replay.game).unwrap());
    let found = effects(&replay, discovered(&replay));
    assert_eq!(found.len(), truth.len());
    let pairs = || found.iter().zip(&truth);
    let wrong = pairs().filter(|(found, truth)| found != truth && **found != Effect::Unknown);
    assert_eq!(wrong.count(), 0);
    let right = pairs().filter(|(found, truth)| found == truth);
    assert!(right.count() * 10 >= truth.len() * 8);
}
