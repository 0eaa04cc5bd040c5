//! Each way of writing a test in `roms-test/forms` must give the game's own verdicts, on the sprites.

mod common;

use common::{discover, script_of, tests_of};
use hitscope_collide::{Effect, Geometry, Test};
use hitscope_runtime::{Game, Movie, Replay};

/// Each form's name, its shape, and by foe the width and height of the places that hit.
const FORMS: [(&str, &str, [[i32; 2]; 2]); 12] = [
    ("the same pixel", "point", [[1, 1]; 2]),
    ("circle", "circle", [[25, 25]; 2]),
    ("small diamond", "polygon", [[21, 21]; 2]),
    ("large diamond", "polygon", [[35, 35]; 2]),
    ("edges kept apart", "box", [[23, 27]; 2]),
    ("a loop over the axes", "box", [[27, 21]; 2]),
    ("fixed point", "box", [[24, 28]; 2]),
    ("a helper for each axis", "box", [[19, 29], [27, 17]]),
    ("signed offsets", "box", [[37, 27], [23, 35]]),
    ("no early exit", "box", [[23, 23]; 2]),
    ("a point in a box", "box", [[16, 16]; 2]),
    ("signed distance", "box", [[25, 24]; 2]),
];
const HIT_COUNTS: u16 = 0x300;

fn reach(test: &Test) -> [i32; 2] {
    let [a, b] = test.shapes().map(|shape| shape.geometry.bounds());
    [a.w + b.w - 1, a.h + b.h - 1]
}

/// By form, the tests that the discovered script records: each of the game's once, with all its hits.
fn tests_by_form(rom: &[u8], forms: u16, tests_a_frame: usize) -> Vec<Vec<Test>> {
    let game = Game::from_bytes("forms", rom).unwrap();
    let movie = Movie::new(Default::default(), vec![Default::default(); 1200]);
    let found = discover(&game, &movie);
    assert!(found.discovery.routines.iter().all(|routine| routine.on_sprites > 0.95));
    let script = script_of(&found, &game);
    let replay = Replay::of_movie(&game, &movie, vec![script]);
    let mut session = replay.session().unwrap();
    let mut records: Vec<_> = replay
        .frames()
        .filter_map(|_| replay.run_frame(&mut session).unwrap())
        .collect();
    records.extend(session.finish());
    let mut without_lua = Replay::of_movie(&game, &movie, Vec::new());
    without_lua.profile = Some(found.profile().into());
    let scripted = records.iter().flat_map(|record| &record.tests);
    assert!(tests_of(&without_lua).iter().eq(scripted));
    let of_form = |number: u16| {
        let all = records.iter().flat_map(|record| &record.tests);
        let tests: Vec<_> = all.filter(|test| test.pc >> 8 == 0xC0 + number).cloned().collect();
        assert_eq!(tests.len(), tests_a_frame * 1199, "form {number}");
        let counted = u16::from_le_bytes([0, 16].map(|high| session.host().console.peek(HIT_COUNTS + high + number)));
        assert!(counted > 0, "form {number}");
        assert_eq!(
            tests.iter().filter(|test| test.hit).count(),
            usize::from(counted),
            "form {number}"
        );
        tests
    };
    (0..forms).map(of_form).collect()
}

#[test]
fn a_box_with_an_open_side_reaches_the_edge_of_the_screen() {
    let forms = tests_by_form(include_bytes!("../../../roms-test/forms/open.nes"), 2, 2);
    assert_eq!(forms.iter().flatten().find(|test| test.disagrees()), None);
    let bounds = |test: &Test| test.shapes().map(|shape| shape.geometry.bounds());
    assert!(forms[0].iter().all(|test| {
        bounds(test)
            .iter()
            .any(|shape| shape.y == 0 || shape.y + shape.h == 256)
    }));
    assert!(
        forms[1]
            .iter()
            .all(|test| bounds(test).iter().any(|bat| bat.x == 0) && reach(test)[1] == 31)
    );
}

#[test]
fn two_feet_that_share_a_lookup_each_get_their_own_point_and_tile() {
    let tests = &tests_by_form(include_bytes!("../../../roms-test/forms/feet.nes"), 1, 4)[0];
    for feet in tests.chunks(2) {
        let [left, right] = [0, 1].map(|foot| feet[foot].a.geometry.bounds());
        assert_eq!((right.x - left.x, right.y), (11, left.y));
    }
    for test in tests {
        let tile = test.b.geometry.bounds();
        assert_eq!(test.hit, (tile.x / 16 + tile.y / 16) % 3 == 0);
    }
}

#[test]
fn every_form_is_found_with_its_shape_and_sizes() {
    let forms = tests_by_form(
        include_bytes!("../../../roms-test/forms/forms.nes"),
        FORMS.len() as u16,
        2,
    );
    for ((name, shape, reaches), tests) in FORMS.into_iter().zip(forms) {
        assert!(
            tests[0].shapes().iter().any(|found| found.geometry.name() == shape),
            "{name}"
        );
        let rounding = i32::from(name == "fixed point");
        for (found, wanted) in [reach(&tests[0]), reach(&tests[1])]
            .as_flattened()
            .iter()
            .zip(reaches.as_flattened())
        {
            assert!((found - wanted).abs() <= rounding, "{name}: {found} for {wanted}");
        }
        // A circle's radius is whole, so its rim can be off by less than a pixel.
        let is_on_rim = |test: &Test| {
            test.shapes()
                .iter()
                .any(|shape| matches!(shape.geometry, Geometry::Circle { .. }))
                && test.gap() == -1
        };
        assert_eq!(
            tests.iter().find(|test| test.disagrees() && !is_on_rim(test)),
            None,
            "{name}"
        );
    }
}

#[test]
fn objects_in_one_cell_of_a_grid_get_boxes_of_that_cell() {
    let tests = &tests_by_form(include_bytes!("../../../roms-test/forms/grid.nes"), 1, 2)[0];
    assert_eq!(tests.iter().find(|test| test.disagrees()), None);
    for shape in tests.iter().flat_map(Test::shapes) {
        let bounds = shape.geometry.bounds();
        assert_eq!([bounds.x % 16, bounds.y % 16, bounds.w, bounds.h], [0, 0, 16, 16]);
    }
}

/// The tests that the discovered script records in a game on `steered.s`. All must hurt, and in the frames in which the game
/// counts a hit.
fn hurting_tests(rom: &[u8], routines: usize) -> Vec<Test> {
    let game = Game::from_bytes("steered", rom).unwrap();
    let movie = Movie::new(Default::default(), vec![Default::default(); 3000]);
    let found = discover(&game, &movie);
    let meanings = found.discovery.routines.iter().flat_map(|routine| routine.meanings());
    let effects: Vec<_> = meanings.map(|(_, effect)| effect).collect();
    assert_eq!(effects, vec![Effect::Hurts; routines]);
    assert_eq!(found.discovery.routines.len(), routines);

    let script = script_of(&found, &game);
    let replay = Replay::of_movie(&game, &movie, vec![script]);
    let mut session = replay.session().unwrap();
    let mut tests = Vec::new();
    let mut hits = 0;
    for frame in replay.frames() {
        replay.run_frame(&mut session).unwrap();
        let counted = session.host().console.peek(HIT_COUNTS);
        let has_hit = session.last_tests().iter().any(|test| test.hit);
        assert_eq!(has_hit, counted != hits, "frame {frame}");
        hits = counted;
        tests.extend(session.last_tests());
    }
    assert!(hits > 3);
    assert!(
        tests
            .iter()
            .all(|test| !test.disagrees() && test.routine.starts_with("player against enemy"))
    );
    tests
}

#[test]
fn a_test_of_one_axis_is_a_band_and_is_drawn_only_if_it_matters() {
    let tests = hurting_tests(include_bytes!("../../../roms-test/forms/band.nes"), 1);
    assert!(tests.iter().all(|test| reach(test) == [15, 479]));
}

#[test]
fn a_search_for_the_nearest_foe_tests_each_and_taking_aim_tests_none() {
    let tests = hurting_tests(include_bytes!("../../../roms-test/forms/nearest.nes"), 1);
    assert!(tests.iter().all(|test| reach(test) == [19, 19]));
    assert!(tests.chunk_by(|a, b| a.frame == b.frame).all(|frame| frame.len() == 4));
}

#[test]
fn a_gate_is_two_boxes_with_its_opening_between_them() {
    let tests = hurting_tests(include_bytes!("../../../roms-test/forms/gate.nes"), 2);
    for halves in tests.chunks(2) {
        let [upper, lower] = [0, 1].map(|half| halves[half].b.geometry.bounds());
        let hero = halves[0].a.geometry.bounds();
        assert_eq!([hero.w, hero.h, upper.w, lower.w], [8, 8, 16, 16]);
        assert_eq!([upper.y, lower.y - upper.h, lower.y + lower.h], [0, 40, 256]);
    }
}
