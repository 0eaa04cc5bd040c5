mod common;

use std::collections::HashSet;

use common::{discover, script_of};
use hitscope_collide::Test;
use hitscope_infer::exploring_movie;
use hitscope_runtime::{Game, Replay, ScriptSource, bundled_script};

fn tests(script: ScriptSource) -> Vec<Test> {
    let replay = Replay::of_movie(&Game::lab(), &Game::lab_movie(), vec![script]);
    let mut session = replay.session().unwrap();
    replay
        .frames()
        .filter_map(|_| replay.run_frame(&mut session).unwrap())
        .flat_map(|record| record.tests)
        .filter(|test| &*test.routine != "sprite_zero")
        .collect()
}

#[test]
fn the_discovered_script_gives_the_labs_true_boxes_tiles_and_verdicts() {
    let game = Game {
        symbols: Default::default(),
        ..Game::lab()
    };
    let found = discover(&game, &Game::lab_movie());
    assert!(found.discovery.routines.iter().all(|routine| routine.confidence > 0.9));
    assert!(
        found
            .discovery
            .routines
            .iter()
            .all(|routine| routine.disagreements == 0)
    );
    let truth = bundled_script(&game).unwrap();
    let ours = tests(ScriptSource {
        code: script_of(&found, &game).code,
        ..truth.clone()
    });
    let is_solid_tile = |test: &&Test| test.involves_tile() && test.hit;
    assert_eq!(ours.iter().filter(is_solid_tile).count(), 8);
    let key = |test: &Test| (test.frame, test.hit, test.shapes().map(|shape| shape.geometry.bounds()));
    let truth = tests(truth);
    let [found, true_ones] = [&ours, &truth].map(|tests| tests.iter().map(key).collect::<HashSet<_>>());
    assert_eq!(ours.iter().find(|test| !true_ones.contains(&key(test))), None);
    // The lab looks a tile up only within the wall's columns.
    assert_eq!(
        truth
            .iter()
            .find(|test| !test.involves_tile() && !found.contains(&key(test))),
        None
    );
}

#[test]
fn exploring_repeats_itself_and_plays_well_enough_to_find_the_labs_routine() {
    let game = Game {
        symbols: Default::default(),
        ..Game::lab()
    };
    let [movie, again] = [(); 2].map(|()| exploring_movie(&game, Default::default(), 900));
    assert_eq!(movie.frames.len(), 900);
    assert_eq!(movie.frames, again.frames);
    let found = discover(&game, &movie);
    let ours = tests(ScriptSource {
        code: script_of(&found, &game).code,
        ..bundled_script(&game).unwrap()
    });
    assert!(ours.iter().any(|test| test.hit && !test.involves_tile()));
}

/// The tests of objects in the lab's demo.
const TESTS_OF_OBJECTS: usize = 24_725;

fn fixture(name: &str) -> std::path::PathBuf {
    std::path::Path::new("tests/fixtures").join(name)
}

fn count_tests_of_objects(replay: &Replay) -> usize {
    let tests = common::tests_of(replay);
    tests.iter().filter(|test| !test.involves_tile()).count()
}

#[test]
fn a_script_that_the_first_release_discovered_still_records_every_test() {
    let script = hitscope_runtime::read_script(&fixture("discovered.lua"), None, false).unwrap();
    let replay = Replay::of_movie(&Game::lab(), &Game::lab_movie(), vec![script]);
    assert_eq!(count_tests_of_objects(&replay), TESTS_OF_OBJECTS);
}

#[test]
fn a_profile_of_format_1_opens_whole() {
    let profile = hitscope_runtime::saves::open_profile(&fixture("v1.profile"), &Game::lab()).unwrap();
    assert!(profile.player.is_some() && !profile.harms.is_empty());
    let mut replay = Replay::of_movie(&Game::lab(), &Game::lab_movie(), Vec::new());
    replay.profile = Some(profile.into());
    assert_eq!(count_tests_of_objects(&replay), TESTS_OF_OBJECTS);
}
