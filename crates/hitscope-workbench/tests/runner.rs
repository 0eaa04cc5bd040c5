//! A runner's jobs with no script, in the games of `roms-test/cartridge`, which count their own harms.

mod common;

use std::ops::RangeInclusive;

use common::{cartridge, movie};
use hitscope_analysis::Situation;
use hitscope_analysis::search::{Goal, Search};
use hitscope_core::{Buttons, Outputs};
use hitscope_runtime::{Game, Movie, Progress, Replay};
use hitscope_workbench::close_calls::close_calls;
use hitscope_workbench::compare::compare;
use hitscope_workbench::map::map;
use hitscope_workbench::practice::{Attempt, Drill, Ending, Marks, Run, drill, judge};
use hitscope_workbench::{destination, point_out_player, search};

const TRUE_HARMS: u16 = 0x7F0;
const WALKS_FROM: u64 = 60;
const PAST_THE_FOE: u64 = 205;

/// Walks right, and holds A for a moment from each of these frames.
fn play(frames: u64, jumps: &[u64]) -> Movie {
    movie(frames, |frame| {
        let mut buttons = Buttons::empty();
        buttons.set(Buttons::RIGHT, frame >= WALKS_FROM);
        buttons.set(Buttons::A, jumps.iter().any(|&jump| (jump..jump + 4).contains(&frame)));
        buttons
    })
}

fn replay(game: &Game, movie: &Movie) -> Replay {
    Replay::of_movie(game, movie, Vec::new())
}

fn true_harms(replay: &Replay) -> u8 {
    let session = replay.session_at(replay.take().end(), &Progress::default()).unwrap();
    session.host().console.peek(TRUE_HARMS)
}

/// The frames on which a jump clears the first foe.
fn true_window(game: &Game) -> RangeInclusive<u64> {
    let clears = |jump: &u64| true_harms(&replay(game, &play(PAST_THE_FOE, &[*jump]))) == 0;
    let jumps: Vec<u64> = (WALKS_FROM..PAST_THE_FOE).filter(clears).collect();
    jumps[0]..=jumps[jumps.len() - 1]
}

fn drill_of(game: &Game, jump: u64) -> Drill {
    let marks = Marks {
        name: "the first foe".into(),
        start: WALKS_FROM,
        goal: PAST_THE_FOE,
        pixel: None,
        is_passed: true,
    };
    drill(&mut replay(game, &play(300, &[jump])), &marks, &Progress::default()).unwrap()
}

/// Plays an attempt as the window does, and has it judged.
fn attempt(drill: &mut Drill, game: &Game, jump: u64) -> Attempt {
    let mut played = replay(game, &play(300, &[jump]));
    played.profile = Some(drill.profile.clone().into());
    let mut session = played.session_at(WALKS_FROM, &Progress::default()).unwrap();
    let mut run = Run::begin(drill, &session);
    let ending = (WALKS_FROM..300).find_map(|frame| {
        played.run_frame(&mut session).unwrap();
        run.see_frame(drill, &session, played.input(frame))
    });
    let mut attempt = run.end(ending.unwrap_or(Ending::GivenUp));
    judge(drill, &mut attempt, &played, &Progress::default()).unwrap();
    drill.attempts.push(attempt.clone());
    attempt
}

#[test]
fn an_attempt_is_told_by_how_many_frames_its_jump_missed_the_true_window() {
    for name in ["edges", "radii", "threshold"] {
        let game = cartridge(name);
        let window = true_window(&game);
        let mut drill = drill_of(&game, window.end() - 5);
        for (jump, miss) in [(window.end() + 2, 2), (window.start() - 3, -3)] {
            let failure = attempt(&mut drill, &game, jump);
            assert_eq!(failure.ending, Ending::Hurt, "{name}");
            assert_eq!(
                failure.timing().unwrap().miss(),
                Some(miss),
                "{name}: {:?}",
                failure.verdict
            );
        }
        assert!(
            drill.account_of(0).contains("A was 2 frames late"),
            "{}",
            drill.account_of(0)
        );
        assert!(drill.account_of(0).starts_with("Hit by"), "{}", drill.account_of(0));
        let width = drill.attempts[0].timing().unwrap().width();
        assert_eq!(width as usize, window.clone().count(), "{name}");

        assert_eq!(
            attempt(&mut drill, &game, *window.end()).ending,
            Ending::Arrived,
            "{name}"
        );
        assert_eq!((drill.best(), drill.successes()), (Some(2), 1));
        let kept = Drill::from_bytes(&drill.to_bytes()).unwrap();
        assert_eq!(kept.attempts, drill.attempts);
    }
}

#[test]
fn a_drill_of_format_1_opens_whole() {
    let game = cartridge("edges");
    let drill = Drill::from_bytes(&std::fs::read("tests/fixtures/v1.drill").unwrap()).unwrap();
    assert_eq!((&*drill.name, drill.best()), ("the first foe", Some(1)));
    assert!(drill.account_of(0).contains("A was 2 frames late"));
    let harms = |attempt| true_harms(&Replay::of_take(&game, drill.take_of(attempt).unwrap(), Vec::new()));
    assert_eq!(drill.attempts.iter().map(harms).collect::<Vec<_>>(), [1, 0]);
    let bytes = drill.to_bytes();
    assert!(Drill::from_bytes(&bytes[..bytes.len() / 2]).is_err());
}

#[test]
fn a_comparison_finds_the_screen_on_which_time_was_lost() {
    const WAIT: u64 = 25;
    let game = cartridge("edges");
    let fast = play(400, &[130, 215, 330]);
    let mut slow = fast.clone();
    slow.frames.splice(300..300, vec![Default::default(); WAIT as usize]);
    let found = compare(&mut replay(&game, &fast), slow.take(&game), &Progress::default()).unwrap();
    let gains: Vec<i64> = found.sections.iter().map(|section| section.gain()).collect();
    assert_eq!(gains, [0, -(WAIT as i64)], "{}", found.table());
    assert_eq!(found.headline(), "A is 25 frames faster than B.");

    let shown = replay(&game, &fast);
    let mut session = shown.session_at(339, &Progress::default()).unwrap();
    session.set_outputs(Outputs::PICTURE);
    shown.run_frame(&mut session).unwrap();
    assert!(!found.ghost.marks(339, &session.host().console).is_empty());
}

#[test]
fn a_map_has_the_whole_level_without_its_status_bar_and_seeks_to_its_harms() {
    let mut walk = replay(&cartridge("threshold"), &play(520, &[]));
    let map = map(&mut walk, false, &Progress::default()).unwrap();
    let [(room, _)] = map.rooms[..] else {
        panic!("{:?}", map.rooms)
    };
    assert_eq!(room.w, 511);
    let pixel = |x: i32, y: i32| map.picture.pixels[((room.y + y) * map.picture.width as i32 + room.x + x) as usize];
    assert_ne!(pixel(300, 2), pixel(300, 150), "the status bar is left out");
    let harms: Vec<_> = map.calls.iter().filter(|(call, _)| call.is_harm).collect();
    assert_eq!(harms.len(), usize::from(true_harms(&walk)));
    for (call, place) in harms {
        assert_eq!(map.frame_at(*place), Some(call.frame));
    }
    assert!(
        map.calls
            .iter()
            .any(|(_, place)| (250..264).contains(&(place[0] - room.x))),
        "the spikes"
    );
}

#[test]
fn close_calls_put_harms_before_the_nearest_miss() {
    let game = cartridge("edges");
    let latest = *true_window(&game).end();
    let calls = close_calls(&mut replay(&game, &play(330, &[latest])), &Progress::default()).unwrap();
    let sorts: Vec<bool> = calls.iter().map(|call| call.is_harm).collect();
    assert_eq!(sorts, [true, false], "{calls:?}");
    assert!(
        calls[1].pixels < Some(3) && calls[1].frame.abs_diff(latest) < 6,
        "{calls:?}"
    );
}

#[test]
fn a_search_for_a_place_jumps_the_foe() {
    let game = cartridge("radii");
    let situation = Situation {
        replay: replay(&game, &play(WALKS_FROM, &[])),
        state: None,
        frame: WALKS_FROM,
    };
    let progress = Progress::default();
    let player = point_out_player(&situation, [40, 184], &progress).unwrap().subject;
    assert!(player.x.is_some_and(|x| x.high.is_some()) && player.y.is_some());

    let place = destination(&situation, [210, 184], &progress).unwrap();
    let mut request = Search::new(situation, 300, Goal::Place(Box::new(place)));
    request.unhurt = true;
    let route = search(&mut request, &progress).unwrap();
    assert!(
        route.reaches_goal && (125..150).contains(&route.frames),
        "{}",
        route.frames
    );
    assert_eq!(true_harms(&Replay::of_take(&game, route.take, Vec::new())), 0);
}
