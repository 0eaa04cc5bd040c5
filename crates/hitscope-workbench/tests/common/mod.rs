#![allow(dead_code)] // Each test file uses a part.

use hitscope_collide::Test;
use hitscope_core::Buttons;
use hitscope_infer::Study;
use hitscope_runtime::{Game, Movie, MovieFrame, Progress, Replay, ScriptSource};
use hitscope_workbench::script::script;

pub fn discover(game: &Game, movie: &Movie) -> Study {
    hitscope_infer::discover(
        &Replay::of_movie(game, movie, Vec::new()).without_scripts(),
        &Progress::default(),
    )
    .unwrap()
}

pub fn script_of(found: &Study, game: &Game) -> ScriptSource {
    ScriptSource::native("found.lua", script(&found.profile(), game, &[]).unwrap())
}

pub fn tests_of(replay: &Replay) -> Vec<Test> {
    let mut session = replay.session().unwrap();
    let mut records: Vec<_> = replay
        .frames()
        .filter_map(|_| replay.run_frame(&mut session).unwrap())
        .collect();
    records.extend(session.finish());
    records.into_iter().flat_map(|record| record.tests).collect()
}

/// One of the games in `roms-test/cartridge`.
pub fn cartridge(name: &str) -> Game {
    let path = format!("{}/../../roms-test/cartridge/{name}.nes", env!("CARGO_MANIFEST_DIR"));
    Game::open(path.as_ref(), &[]).unwrap()
}

pub fn movie(frames: u64, buttons_in: impl Fn(u64) -> Buttons) -> Movie {
    let frame = |number| {
        let mut frame = MovieFrame::default();
        frame.input.pads[0] = buttons_in(number);
        frame
    };
    Movie::new(Default::default(), (0..frames).map(frame).collect())
}
