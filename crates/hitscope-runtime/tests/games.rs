//! Each bundled script against its game's own verdicts. The games are not ours, so this runs only where they are staged.

mod common;

use std::path::{Path, PathBuf};

use hitscope_collide::{Rect, Test};
use hitscope_runtime::{Game, Movie, MovieFrame, Session, bundled_script};

fn staged(name: &str) -> Option<(Game, Movie)> {
    let manifests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let corpus = std::env::var_os("HITSCOPE_CORPUS").map_or_else(
        || std::env::home_dir().unwrap_or_default().join(".cache/hitscope/corpus"),
        PathBuf::from,
    );
    let games: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(manifests.join("games.json")).ok()?).unwrap();
    let entry = games.iter().find(|game| game["name"] == name).unwrap();
    let rom = corpus
        .join(entry["rom"]["repo"].as_str()?)
        .join(entry["rom"]["path"].as_str()?);
    Some((
        Game::open(&rom, &[]).ok()?,
        Movie::open(&manifests.join(entry["movie"].as_str()?)).unwrap(),
    ))
}

/// `meddler` is a script that brings objects together, for a movie in which none touch.
fn assert_agrees(name: &str, meddler: &str) {
    let (game, movie) = staged(name).expect("the game is not staged");
    let mut session = Session::playing(&game, &movie);
    session.set_outputs(hitscope_core::Outputs::NONE);
    session.add_script(bundled_script(&game).unwrap()).unwrap();
    session
        .add_script(common::source(&format!("local hs = require 'hitscope' {meddler}")))
        .unwrap();
    let records = movie
        .frames
        .iter()
        .filter_map(|_| session.run_frame(MovieFrame::default()));
    let tests: Vec<Test> = records.flat_map(|record| record.tests).collect();
    assert_eq!(session.take_errors(), []);
    assert_eq!(tests.iter().find(|test| test.disagrees()), None);
    assert!(tests.iter().any(|test| test.hit) && tests.iter().any(|test| !test.hit));
}

/// The class that the game's bundled script gives to each of these points of the screen, after `frames` of its movie.
fn classes_at(name: &str, frames: u64, points: &[(i32, i32)]) -> Vec<String> {
    let (game, movie) = staged(name).expect("the game is not staged");
    let mut session = Session::playing(&game, &movie);
    session.add_script(bundled_script(&game).unwrap()).unwrap();
    common::run(&mut session, frames);
    let cells = session.terrain().unwrap();
    let class_at = |&(x, y): &(i32, i32)| {
        let holds = |area: Rect| (area.x..area.x + area.w).contains(&x) && (area.y..area.y + area.h).contains(&y);
        let cell = cells.iter().find(|cell| holds(cell.area));
        cell.map_or("open".to_owned(), |cell| cell.class.to_string())
    };
    points.iter().map(class_at).collect()
}

#[test]
#[ignore = "needs the staged corpus"]
fn bundled_terrain_lies_on_the_pictures_walls() {
    let nesdoug = classes_at("nesdoug-platformer", 900, &[(100, 170), (60, 118), (200, 100)]);
    assert_eq!(nesdoug, ["solid", "platform", "open"]);
    let dragons = classes_at("twin-dragons", 1800, &[(156, 150), (130, 160)]);
    assert_eq!(dragons, ["solid", "open"]);
    let alter_ego = classes_at("alter-ego", 507, &[(128, 70), (84, 110), (128, 200), (30, 70)]);
    assert_eq!(alter_ego, ["solid", "ladder", "hazard", "open"]);
    let title_screen = classes_at("twin-dragons", 100, &[(156, 150), (128, 200)]);
    assert_eq!(title_screen, ["open", "open"]);
}

macro_rules! agree {
    ($($test:ident: $name:literal $meddler:literal,)*) => {$(
        #[test]
        #[ignore = "needs the staged corpus"]
        fn $test() {
            assert_agrees($name, $meddler);
        }
    )*};
}

agree! {
    alter_ego: "alter-ego" "hs.on_frame(function(frame) if frame > 500 then
        hs.ram[0x63A], hs.ram[0x642] = hs.ram[0x619] + math.random(-4, 12), hs.ram[0x61A] + math.random(-4, 12) end end)",
    blade_buster: "blade-buster" "",
    lala: "lala" "",
    nesdoug_platformer: "nesdoug-platformer" "",
    nomolos: "nomolos" "",
    nova_the_squirrel: "nova-the-squirrel" "",
    sgt_helmet: "sgt-helmet" "",
    super_tilt_bro: "super-tilt-bro" "",
    thwaite: "thwaite" "hs.on_exec({ prg = 0x1251 }, function(cpu) if math.random(8) == 1 then
        hs.ram[0x3E3 + cpu.x], hs.ram[0x40B + cpu.x] = hs.ram[0x0D] + math.random(-13, 13), hs.ram[0x0E] end end)",
    twin_dragons: "twin-dragons" "",
}
