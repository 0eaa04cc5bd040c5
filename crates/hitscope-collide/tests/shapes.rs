use hitscope_collide::trace::{Reader, Record, TraceError};
use hitscope_collide::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const HEADER: &str = "{\"format\":\"hitscope-trace\",\"version\":1}\n";
const TEST: &str = r#"{"frame":4,"routine":"r","hit":true,"a":{"shape":"box","x":1,"y":2,"w":3,"h":4,"kind":"k","id":3},"b":{"shape":"point","x":2.5,"y":3}}"#;

fn read(text: &[u8]) -> Result<Vec<Record>, TraceError> {
    let (_, mut reader) = Reader::new(text)?;
    std::iter::from_fn(|| reader.next_record().transpose()).collect()
}

fn rect() -> impl Strategy<Value = Rect> {
    (-20..20, -20..20, 1..20, 1..20).prop_map(|(x, y, w, h)| Rect { x, y, w, h })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_polygon_has_the_gap_of_the_box_that_it_outlines(a in rect(), b in rect()) {
        let outline = Geometry::Polygon(vec![[a.x, a.y], [a.x + a.w - 1, a.y], [a.x + a.w - 1, a.y + a.h - 1], [a.x, a.y + a.h - 1]]);
        prop_assert_eq!(outline.gap(&Geometry::Box(b)), Geometry::Box(a).gap(&Geometry::Box(b)));
    }

    #[test]
    fn a_damaged_line_is_read_or_refused_by_number(at in 0..TEST.len(), junk in "[ -~]{0,12}") {
        let line = format!("{HEADER}{}{junk}{}", &TEST[..at], &TEST[at + 1..]);
        prop_assert!(matches!(read(line.as_bytes()), Ok(_) | Err(TraceError::Line(2, _))));
    }
}

#[test]
fn circles_and_lines_are_not_their_bounds() {
    let circle = Geometry::Circle {
        centre: [0, 0],
        radius: 10,
    };
    assert_eq!(
        [[10, 0], [11, 0], [9, 12]].map(|at| circle.gap(&Geometry::Point(at))),
        [-1, 0, 4]
    );
    assert!(!Geometry::Line([[0, 0], [20, 20]]).overlaps(&Geometry::Box(Rect {
        x: 14,
        y: 0,
        w: 6,
        h: 6
    })));
}

#[test]
fn a_group_overrides_the_masks() {
    let (plain, blind) = (
        Filter::default(),
        Filter {
            mask: 2,
            ..Filter::default()
        },
    );
    assert!(plain.meets(plain) && !plain.meets(blind));
    assert!(Filter { group: 1, ..blind }.meets(Filter { group: 1, ..plain }));
    assert!(!Filter { group: -1, ..plain }.meets(Filter { group: -1, ..plain }));
}

#[test]
fn a_contact_begins_once_and_ends_on_a_miss() {
    let [Record::Test(hit)] = &read(format!("{HEADER}{TEST}").as_bytes()).unwrap()[..] else {
        panic!("one test")
    };
    let mut contacts = Contacts::default();
    let changes = [(4, true), (5, true), (6, false)].map(|(frame, touches)| {
        contacts
            .update(
                frame,
                [&Test {
                    frame,
                    hit: touches,
                    ..hit.clone()
                }],
            )
            .iter()
            .map(|change| change.began)
            .collect::<Vec<_>>()
    });
    assert_eq!(changes, [vec![true], vec![], vec![false]]);
}

#[test]
fn traces_as_editors_save_them_read_the_same() {
    let clean = format!("{HEADER}{TEST}\n");
    assert_eq!(
        read(format!("\u{FEFF}{}", clean.replace('\n', "\r\n\r\n")).as_bytes()).unwrap(),
        read(clean.as_bytes()).unwrap()
    );
    assert!(matches!(
        read(HEADER.replace('1', "2").as_bytes()),
        Err(TraceError::Newer(2))
    ));
    assert!(
        read(&[HEADER.as_bytes(), &vec![b'['; 5 << 20]].concat())
            .unwrap_err()
            .to_string()
            .contains("limit")
    );
}

#[test]
fn a_bad_value_in_the_header_is_named_by_its_line() {
    let header = br#"{"format":"hitscope-trace","version":"one"}"#;
    let error = hitscope_collide::trace::Reader::new(&header[..])
        .err()
        .unwrap()
        .to_string();
    assert!(error.starts_with("line 1: ") && error.contains("one"), "{error}");
}
