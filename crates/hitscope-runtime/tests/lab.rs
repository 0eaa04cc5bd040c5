//! The lab's trace holds exactly the values that `rooms.s` states.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use hitscope_collide::{Geometry, Shape, Test};
use hitscope_runtime::{FrameRecord, MovieFrame};

static DEMO: LazyLock<Vec<FrameRecord>> = LazyLock::new(|| {
    let mut session = common::scripted_demo();
    (0..session.input_end())
        .filter_map(|_| session.run_frame(MovieFrame::default()))
        .collect()
});

fn tests(routine: &str) -> Vec<&'static Test> {
    DEMO.iter()
        .flat_map(|record| &record.tests)
        .filter(|test| &*test.routine == routine)
        .collect()
}

fn size(shape: &Shape) -> (i32, i32) {
    (shape.geometry.bounds().w, shape.geometry.bounds().h)
}

fn sizes(routine: &str) -> BTreeSet<(i32, i32)> {
    tests(routine).iter().map(|test| size(&test.b)).collect()
}

/// The frames from each test of a pair to its next, apart from a slot's reuse.
fn intervals(routine: &str) -> BTreeSet<u64> {
    let mut last = BTreeMap::new();
    let since_last = |test: &Test| {
        let x = test.a.geometry.bounds().x;
        let (frame, before) = last.insert((test.a.object.id, test.b.object.id), (test.frame, x))?;
        (x.abs_diff(before) < 32).then_some(test.frame - frame)
    };
    tests(routine).into_iter().filter_map(since_last).collect()
}

/// Each box of a kind, by its frame counted from the button's press.
fn attack(routine: &str, kind: &str, button: u8) -> BTreeSet<(u64, (i32, i32))> {
    let pressed_before = |frame| {
        DEMO.iter()
            .rfind(|record| record.note.frame <= frame && record.note.buttons & button != 0)
            .unwrap()
            .note
            .frame
    };
    tests(routine)
        .iter()
        .filter(|test| &*test.a.object.kind == kind)
        .map(|test| (test.frame - pressed_before(test.frame) + 1, size(&test.a)))
        .collect()
}

#[test]
fn no_verdict_disagrees_with_its_shapes() {
    assert_eq!(
        DEMO.iter()
            .flat_map(|record| &record.tests)
            .find(|test| test.disagrees()),
        None
    );
}

#[test]
fn the_control_room_tests_honest_boxes_at_60_hz() {
    assert_eq!(
        (intervals("fair_damage"), sizes("fair_damage")),
        ([1].into(), [(16, 16)].into())
    );
}

#[test]
fn the_hazards_box_is_4_by_4() {
    assert_eq!(sizes("tiny_box_damage"), [(4, 4)].into());
}

#[test]
fn the_whip_is_live_on_its_17th_frame_only() {
    assert_eq!(attack("whip_attack", "whip", 2), [(17, (32, 6))].into());
}

#[test]
fn the_slash_is_four_boxes_and_the_grenade_grows_twice() {
    assert_eq!(
        attack("sequence_attack", "slash", 2),
        [(4, (12, 10)), (5, (14, 12)), (6, (18, 12)), (7, (14, 10))].into()
    );
    assert_eq!(
        attack("sequence_attack", "grenade", 1),
        (0..12)
            .map(|frame| (13 + frame, (8 << (frame / 4), 8 << (frame / 4))))
            .collect()
    );
}

#[test]
fn attacks_and_damage_take_turns() {
    let parities = |routine| {
        tests(routine)
            .iter()
            .map(|test| test.frame % 2)
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(
        (intervals("interleaved_attack"), intervals("interleaved_damage")),
        ([2].into(), [2].into())
    );
    assert!(parities("interleaved_attack").is_disjoint(&parities("interleaved_damage")));
}

#[test]
fn the_blade_is_a_line() {
    assert_eq!(
        attack("line_attack", "blade", 2),
        (3..=8).map(|frame| (frame, (32, 1))).collect()
    );
    assert!(
        tests("line_attack")
            .iter()
            .all(|test| matches!(test.a.geometry, Geometry::Line(_)))
    );
}

#[test]
fn two_pools_of_four_are_tested_at_15_hz() {
    let tests = tests("pools_damage");
    let pools: BTreeSet<Vec<i64>> = tests
        .chunk_by(|a, b| a.frame == b.frame)
        .map(|frame| frame.iter().filter_map(|test| test.b.object.id).collect())
        .collect();
    assert_eq!(
        (intervals("pools_damage"), pools),
        ([4].into(), [vec![3, 2, 1, 0], vec![7, 6, 5, 4]].into())
    );
}

#[test]
fn shot_tested_at_20_hz_sometimes_passes_through_a_thin_enemy() {
    let tests = tests("tunnel_attack");
    let passed = tests
        .windows(2)
        .filter(|pair| pair[0].a.geometry.bounds().x + 8 <= 180 && pair[1].a.geometry.bounds().x >= 184)
        .count();
    assert_eq!(
        (
            intervals("tunnel_attack"),
            tests.iter().filter(|test| test.hit).count(),
            passed
        ),
        ([3].into(), 3, 6)
    );
}

#[test]
fn one_of_seven_stones_is_57_by_33() {
    let stones: BTreeSet<_> = tests("wrong_box_damage")
        .iter()
        .map(|test| (test.b.object.id.unwrap(), size(&test.b)))
        .collect();
    assert_eq!(
        stones,
        (0..7).map(|id| (id, if id == 4 { (57, 33) } else { (9, 9) })).collect()
    );
}

#[test]
fn a_point_meets_six_boxes_by_stance() {
    assert!(
        tests("stances_damage")
            .iter()
            .all(|test| matches!(test.a.geometry, Geometry::Point(_)))
    );
    assert_eq!(
        sizes("stances_damage"),
        [(24, 32), (30, 28), (28, 28), (24, 30), (24, 22), (26, 32)].into()
    );
}

#[test]
fn the_crowd_peaks_at_130_tests_and_lags() {
    assert_eq!(DEMO.iter().map(|record| record.tests.len()).max(), Some(130));
    assert!(DEMO[2650..2870].iter().any(|record| record.note.lag));
}

#[test]
fn shots_break_tiles_of_a_scrolling_wall() {
    let tests = tests("bricks_attack");
    assert_eq!(tests.iter().filter(|test| test.hit).count(), 8);
    assert_eq!(
        tests
            .iter()
            .map(|test| test.b.geometry.bounds().x % 8)
            .collect::<BTreeSet<_>>()
            .len(),
        8
    );
}

#[test]
fn sprite_zero_hits_only_in_the_wall() {
    let tests = tests("sprite_zero");
    assert!(
        !tests.is_empty()
            && tests
                .iter()
                .all(|test| test.hit && (160..192).contains(&test.b.geometry.bounds().x))
    );
}

#[test]
fn boxes_sit_on_their_sprites_although_the_picture_trails() {
    let mut session = common::scripted_demo();
    common::run(&mut session, 10);
    for _ in 0..200 {
        common::run(&mut session, 1);
        let host = session.host();
        let sprites: Vec<_> = (0..64)
            .map(|index| host.console.sprite(index))
            .map(|sprite| (i32::from(sprite.x), i32::from(sprite.y)))
            .collect();
        let corners: Vec<_> = host
            .recorder
            .scene
            .tests
            .iter()
            .map(|test| test.b.geometry.bounds())
            .map(|bounds| (bounds.x, bounds.y))
            .collect();
        assert!(!corners.is_empty() && corners.iter().all(|corner| sprites.contains(corner)));
    }
}
