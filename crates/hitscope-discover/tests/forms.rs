//! Each way of writing a test in `roms-test/forms` must give the game's own verdicts, on the sprites.

use hitscope_collide::{Geometry, Test};
use hitscope_discover::discover;
use hitscope_runtime::{Game, Movie, Progress, Replay, ScriptSource};

/// Each form's name, its shape, and by foe the width and height of the places that hit.
const FORMS: [(&str, &str, [[i32; 2]; 2]); 12] = [
    ("the same pixel", "box", [[1, 1]; 2]),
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

#[test]
fn every_form_is_found_once_with_its_sizes_and_all_its_hits() {
    let game = Game::from_bytes("forms", include_bytes!("../../../roms-test/forms/forms.nes")).unwrap();
    let movie = Movie::new(Default::default(), vec![Default::default(); 1200]);
    let found = discover(&Replay::of_movie(&game, &movie, Vec::new()), &Progress::default()).unwrap();
    assert!(found.routines.iter().all(|routine| routine.on_sprites > 0.95));
    let script = ScriptSource::native("found.lua", found.script().unwrap());
    let replay = Replay::of_movie(&game, &movie, vec![script]);
    let mut session = replay.session().unwrap();
    let mut records: Vec<_> = replay.frames().filter_map(|_| replay.run_frame(&mut session).unwrap()).collect();
    records.extend(session.finish());

    for ((name, shape, reaches), number) in FORMS.into_iter().zip(0..) {
        let tests: Vec<_> =
            records.iter().flat_map(|record| &record.tests).filter(|test| test.pc >> 8 == 0xC0 + number).collect();
        assert_eq!(tests.len(), 2 * 1199, "{name}");
        let counted = [0, 16].map(|high| session.host().console.peek(HIT_COUNTS + high + number));
        assert_eq!(tests.iter().filter(|test| test.hit).count(), usize::from(u16::from_le_bytes(counted)), "{name}");
        assert!(tests[0].shapes().iter().any(|found| found.geometry.name() == shape), "{name}");
        let rounding = i32::from(name == "fixed point");
        for (found, wanted) in [reach(tests[0]), reach(tests[1])].as_flattened().iter().zip(reaches.as_flattened()) {
            assert!((found - wanted).abs() <= rounding, "{name}: {found} for {wanted}");
        }
        // A circle's radius is whole, so its rim can be off by less than a pixel.
        let is_on_rim = |test: &Test| {
            test.shapes().iter().any(|shape| matches!(shape.geometry, Geometry::Circle { .. })) && test.gap() == -1
        };
        assert_eq!(tests.iter().find(|test| test.disagrees() && !is_on_rim(test)), None, "{name}");
    }
}
