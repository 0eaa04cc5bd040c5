use std::sync::LazyLock;

use hitscope_analysis::{Analyser, Category, Report, analyse_replay};
use hitscope_collide::trace::{Header, Record};
use hitscope_collide::{Geometry, Object, Rect, Shape, Test};
use hitscope_runtime::{Game, Progress, Replay, bundled_script};
use serde_json::{Value, json};

fn demo() -> Replay {
    Replay::of_movie(
        &Game::lab(),
        &Game::lab_movie(),
        bundled_script(&Game::lab()).into_iter().collect(),
    )
}

static LAB: LazyLock<Report> = LazyLock::new(|| analyse_replay(&demo(), &Progress::default()).unwrap());

#[test]
fn each_planted_phenomenon_is_reported_with_its_value() {
    for (category, routine, key, value) in [
        (Category::Fit, "tiny_box_damage", "box", json!([4, 4])),
        (Category::Attack, "whip_attack", "first_frame", json!(17)),
        (
            Category::Attack,
            "sequence_attack",
            "boxes",
            json!([[12, 10], [14, 12], [18, 12], [14, 10]]),
        ),
        (
            Category::Attack,
            "sequence_attack",
            "boxes",
            json!([[8, 8], [16, 16], [32, 32]]),
        ),
        (Category::Interleaving, "interleaved_attack", "hz", json!(30.0)),
        (Category::Rate, "pools_damage", "hz", json!(15.0)),
        (
            Category::Rate,
            "pools_damage",
            "pools",
            json!([[0, 1, 2, 3], [4, 5, 6, 7]]),
        ),
        (Category::Rate, "tunnel_attack", "hz", json!(20.0)),
        (Category::Tunnelling, "tunnel_attack", "count", json!(6)),
        (Category::Outlier, "wrong_box_damage", "box", json!([57, 33])),
        (Category::BoxSet, "stances_damage", "kind", json!("enemy")),
        (Category::Cost, "crowd_attack", "tests", json!(130)),
    ] {
        let found: Vec<&Value> = LAB
            .findings
            .iter()
            .filter(|found| found.category == category && &*found.routine == routine)
            .map(|found| &found.values[key])
            .collect();
        assert!(found.contains(&&value), "{category:?} in {routine}: {found:?}");
    }
}

#[test]
fn the_control_room_yields_no_finding() {
    assert_eq!(
        LAB.findings.iter().find(|finding| finding.routine.starts_with("fair")),
        None
    );
}

fn analysed(name: &str, tests: impl Iterator<Item = (u64, i64)>) -> Report {
    let shape = |kind: &str, id, x| Shape {
        geometry: Geometry::Box(Rect { x, y: 0, w: 8, h: 8 }),
        object: Object {
            kind: kind.into(),
            id: Some(id),
        },
    };
    let mut analyser = Analyser::new(Header::new(name, 0, 60.0, 29_780.0));
    for (frame, id) in tests {
        analyser.push(Record::Test(Test {
            frame,
            routine: name.into(),
            pc: 0,
            prg: None,
            hit: false,
            a: shape("player", 0, 0),
            b: shape(name, id, 50),
            cycle: 0,
            cycles: None,
            exact_overlap: None,
        }));
    }
    analyser.finish()
}

#[test]
fn lag_that_a_trace_does_not_mark_does_not_blur_the_pools() {
    let report = analysed(
        "r",
        (0..900).flat_map(|tick| [0, 3].map(|id| (tick + tick / 37, id + tick as i64 % 3))),
    );
    assert_eq!(
        report
            .findings
            .iter()
            .map(|finding| (&finding.values["hz"], &finding.values["pools"]))
            .collect::<Vec<_>>(),
        [(&json!(20.0), &json!([[0, 3], [1, 4], [2, 5]]))]
    );
}

#[test]
fn names_from_scripts_stay_text() {
    let report = analysed("=<script>alert(1)</script>", (0..40).map(|tick| (tick * 2, 0)));
    assert!(!report.to_html().unwrap().contains("<script>") && report.to_html().unwrap().contains("&lt;script&gt;"));
    assert!(
        String::from_utf8(report.to_csv().unwrap())
            .unwrap()
            .contains("rate,'=<script>")
    );
}

#[test]
fn a_size_that_every_object_grows_through_is_no_outlier() {
    let mut analyser = Analyser::new(Header::new("blasts", 0, 60.0, 29_780.0));
    let shape = |kind: &str, id, x, size| Shape {
        geometry: Geometry::Box(Rect {
            x,
            y: 0,
            w: size,
            h: size,
        }),
        object: Object {
            kind: kind.into(),
            id: Some(id),
        },
    };
    for (frame, id) in (0..400).flat_map(|frame| (0..4).map(move |id| (frame, id))) {
        let (a, b) = (
            shape("player", 0, 0, 8),
            shape("blast", id, 100, [6, 19, 21, 23][frame as usize / 100]),
        );
        let routine = "blasts".into();
        analyser.push(Record::Test(Test {
            frame,
            routine,
            pc: 0,
            prg: None,
            hit: false,
            a,
            b,
            cycle: 0,
            cycles: None,
            exact_overlap: None,
        }));
    }
    let categories: Vec<_> = analyser
        .finish()
        .findings
        .iter()
        .map(|finding| finding.category)
        .collect();
    assert_eq!(categories, [Category::BoxSet]);
}

/// The categories of the findings about a still player and slot 0, which holds this box in each frame.
fn categories_of_slot(box_in: impl Fn(u64) -> Rect) -> Vec<Category> {
    let shape = |kind: &str, bounds| Shape {
        geometry: Geometry::Box(bounds),
        object: Object {
            kind: kind.into(),
            id: Some(0),
        },
    };
    let mut analyser = Analyser::new(Header::new("slots", 0, 60.0, 29_780.0));
    for frame in 0..90 {
        analyser.push(Record::Test(Test {
            frame,
            routine: "touch".into(),
            pc: 0,
            prg: None,
            hit: false,
            a: shape(
                "player",
                Rect {
                    x: 100,
                    y: 0,
                    w: 8,
                    h: 8,
                },
            ),
            b: shape("enemy", box_in(frame)),
            cycle: 0,
            cycles: None,
            exact_overlap: None,
        }));
    }
    analyser
        .finish()
        .findings
        .iter()
        .map(|finding| finding.category)
        .collect()
}

#[test]
fn a_new_object_in_a_slot_is_neither_a_new_stance_nor_a_tunnel() {
    let growing = |frame: u64| 10 + frame as i32 / 30;
    let stances = categories_of_slot(|frame| Rect {
        x: 0,
        y: 50,
        w: growing(frame),
        h: 10,
    });
    assert_eq!(stances, [Category::BoxSet]);
    let strangers = categories_of_slot(|frame| Rect {
        x: 60 * (frame as i32 / 30),
        y: 50,
        w: growing(frame),
        h: 10,
    });
    assert_eq!(strangers, []);
    let swapped = categories_of_slot(|frame| Rect {
        x: if frame == 0 { 85 } else { 115 },
        y: 0,
        w: 8,
        h: 8,
    });
    assert_eq!(swapped, []);
}
