//! Sweeps, frame windows, the search and the probe, in the lab.

use hitscope_analysis::Situation;
use hitscope_analysis::search::{Goal, Search};
use hitscope_analysis::trials::{Dimension, Question, Results, Trials, Variation};
use hitscope_core::Buttons;
use hitscope_infer::{Probe, Reaction};
use hitscope_runtime::{Game, MovieFrame, Progress, Replay, ScriptSource, Take, bundled_script};

fn demo_at(frame: u64) -> Situation {
    let game = Game::lab();
    let replay = Replay::of_movie(&game, &Game::lab_movie(), bundled_script(&game).into_iter().collect());
    Situation {
        replay,
        state: None,
        frame,
    }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(work)
}

fn run(trials: &Trials, threads: usize) -> Results {
    on_threads(threads, || trials.run(&Progress::default()).unwrap())
}

fn of_ram(name: &str, values: std::ops::RangeInclusive<i64>) -> Dimension {
    Dimension {
        name: name.into(),
        variation: Variation::Ram(Game::lab().symbols.cpu_address(name).unwrap()),
        values,
    }
}

#[test]
fn the_laser_hurts_one_time_in_eight_on_any_number_of_threads_or_shards() {
    let shift = Dimension {
        name: "shift".into(),
        variation: Variation::Shift,
        values: 0..=7,
    };
    let mut trials = Trials::new(
        demo_at(2162),
        44,
        vec![shift],
        Question::Hit(vec!["laser".into(), "player".into()]),
    );
    let whole = run(&trials, 1);
    assert_eq!((&*whole.odds(), &whole), ("hit in 1 of 8", &run(&trials, 3)));
    trials.shard = (0, 2);
    assert!(run(&trials, 1).trials.iter().eq(whole.trials.iter().step_by(2)));
}

#[test]
fn sweeping_a_position_maps_the_true_hit_region() {
    // The demo walks right on this frame, so the player is tested one pixel on from where it is put.
    let dimensions = vec![of_ram("player_x", 100..=140), of_ram("player_y", 110..=140)];
    let summary = run(
        &Trials::new(demo_at(250), 1, dimensions, Question::Until("ram.hurt > 0".into())),
        2,
    )
    .summary();
    assert!(
        summary.contains("player_x: true at 110..128\nplayer_y: true at 115..133"),
        "{summary}"
    );
}

#[test]
fn each_trial_starts_with_the_scripts_variables_as_they_were() {
    let counters = [
        "counts = {} for i = 1, 9900 do counts[i] = 0 end
         hs.on_frame(function() counts[9900] = counts[9900] + 1 seen = counts[9900] end)",
        "local next = coroutine.wrap(function() for i = 1, math.huge do coroutine.yield(i) end end)
         hs.on_frame(function() seen = next() end)",
    ];
    for code in counters {
        let mut situation = demo_at(10);
        situation.replay.scripts = vec![ScriptSource::native(
            "count.lua",
            format!("local hs = require 'hitscope' {code}"),
        )];
        let trials = Trials::new(
            situation,
            2,
            vec![of_ram("player_x", 1..=9)],
            Question::Until("seen == 12".into()),
        );
        for threads in [1, 3] {
            assert_eq!(run(&trials, threads).odds(), "true in 9 of 9", "{code}");
        }
    }
}

#[test]
fn a_mistake_in_a_condition_is_an_error() {
    for condition in ["ram.hurt >", "hrut > 0", "hrut == 1", "ram.hurt"] {
        let trials = Trials::new(
            demo_at(10),
            2,
            vec![of_ram("player_x", 1..=3)],
            Question::Until(condition.into()),
        );
        assert!(trials.run(&Progress::default()).is_err(), "{condition}");
    }
}

#[test]
fn a_frame_window_has_exactly_the_frames_that_work() {
    let mut take = Take::default();
    for frame in 40..50 {
        take.row_mut(frame).input.pads[0] = Buttons::RIGHT;
    }
    let situation = Situation {
        replay: Replay::of_take(&Game::lab(), take, Vec::new()),
        state: None,
        frame: 40,
    };
    let moved = Dimension {
        name: "right".into(),
        variation: Variation::Move(Buttons::RIGHT),
        values: -8..=8,
    };
    // The press must have begun by frame 42, and must go on in frame 46.
    let counter = "hs.on_frame(function(frame) held = (held or 0) + ((frame == 42 or frame == 46) and hs.ram.held > 0 and 1 or 0) end)";
    let mut trials = Trials::new(situation, 20, vec![moved], Question::Until("held == 2".into()));
    trials.situation.replay.scripts.push(ScriptSource::native(
        "held.lua",
        format!("local hs = require 'hitscope' {counter}"),
    ));
    assert_eq!(
        run(&trials, 2).describe_window(0).unwrap(),
        "this press of RIGHT can start on 6 frames: 37 to 42"
    );
}

#[test]
fn a_search_walks_around_what_hurts_and_gives_one_route_on_any_number_of_threads() {
    let mut search = Search::new(demo_at(425), 120, Goal::Until("ram.player_x <= 100".into()));
    search.maximize = Some("-ram.player_x".into());
    search.avoid = Some("ram.hurt > 0".into());
    search.buttons = Buttons::UP | Buttons::DOWN | Buttons::LEFT | Buttons::RIGHT;
    let route = on_threads(1, || search.run(&Progress::default()).unwrap());
    assert!(route.reaches_goal && route == on_threads(3, || search.run(&Progress::default()).unwrap()));

    let presses = |frame: &MovieFrame| frame.input.pads[0];
    let steps: Vec<&[MovieFrame]> = route.take.frames[425..].chunk_by(|one, next| one == next).collect();
    assert!(steps[..steps.len() - 1].iter().all(|step| step.len() >= 4));
    assert!(
        steps
            .iter()
            .any(|step| presses(&step[0]).intersects(Buttons::UP | Buttons::DOWN))
    );
    let replay = Replay::of_take(&Game::lab(), route.take.clone(), Vec::new());
    let end = replay.session_at(route.take.end(), &Progress::default()).unwrap();
    assert!(
        end.host()
            .console
            .peek(Game::lab().symbols.cpu_address("player_x").unwrap())
            <= 100
    );
}

#[test]
fn a_search_still_tries_a_button_that_seems_to_do_nothing() {
    // The lab's second room has no use for B, so only the game's copy of the pad shows it.
    let mut search = Search::new(demo_at(425), 8, Goal::Until("ram.held & 0x40 ~= 0".into()));
    search.buttons = Buttons::B | Buttons::RIGHT;
    let route = search.run(&Progress::default()).unwrap();
    assert!(route.reaches_goal);
    assert_eq!(route.take.frames[425].input.pads[0], Buttons::B);
}

#[test]
fn a_search_lets_go_of_a_button_to_press_it_again_and_holds_nothing_else() {
    // Each new press of B fires a shot, but holding it or letting go shows only in the game's copy of the pad.
    let shots = "math.min(ram[0x357], 1) + math.min(ram[0x356], 1) + math.min(ram[0x355], 1)";
    for hold in [1, 2] {
        let mut search = Search::new(demo_at(15), 40, Goal::Until(format!("{shots} == 3")));
        search.maximize = Some(shots.into());
        search.hold = hold;
        let route = search.run(&Progress::default()).unwrap();
        let pads = route.take.frames[15..].iter().map(|frame| frame.input.pads[0]);
        assert!(route.reaches_goal, "{hold}");
        assert_eq!(pads.collect::<Buttons>(), Buttons::B);
    }
}

#[test]
fn a_probe_finds_where_the_enemy_hurts_to_the_pixel() {
    let (state, scroll) = demo_at(230).console(&Progress::default()).unwrap();
    let session = demo_at(230).picture(&Progress::default()).unwrap();
    let at = |name| {
        i32::from(
            session
                .host()
                .console
                .peek(Game::lab().symbols.cpu_address(name).unwrap()),
        )
    };
    let probe = Probe::new(
        &Game::lab().rom,
        &state,
        scroll,
        [at("player_x") + 2, at("player_y") + 2],
    )
    .unwrap();
    let map = probe.map(None, &Progress::default()).unwrap();
    let is_the_enemy =
        |region: &&hitscope_infer::Region| (region.bounds.w, region.bounds.h, region.places) == (31, 31, 961);
    let region = map
        .regions
        .iter()
        .find(is_the_enemy)
        .unwrap_or_else(|| panic!("{:?}", map.regions));
    assert_eq!(region.effect, Reaction::Hurts);
}

#[test]
fn a_dash_that_cannot_be_steered_is_judged_by_its_hits() {
    let moved = Dimension {
        name: "B".into(),
        variation: Variation::Move(Buttons::B),
        values: -4..=3,
    };
    let results = run(&Trials::new(demo_at(2204), 40, vec![moved], Question::AsGood), 2);
    assert_eq!(results.odds(), "as good in 7 of 8");
    assert!(results.notes[0].contains("only hits count"), "{:?}", results.notes);
}
