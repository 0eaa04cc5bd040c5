//! The first release's sweeps still run.
#![allow(deprecated)]

use hitscope_analysis::sweep::{Axis, Goal, Knob, Sweep};
use hitscope_runtime::{Game, Progress, Replay, bundled_script};

#[test]
fn the_laser_hurts_one_time_in_eight() {
    let game = Game::lab();
    let sweep = Sweep {
        replay: Replay::of_movie(&game, &Game::lab_movie(), bundled_script(&game).into_iter().collect()),
        state: None,
        start: 2162,
        frames: 44,
        axes: vec![Axis {
            name: "shift".into(),
            knob: Knob::Shift,
            values: 0..=7,
        }],
        goal: Goal::Hit(vec!["laser".into(), "player".into()]),
        hold: 1,
        pin: false,
        shard: (0, 1),
    };
    assert_eq!(sweep.run(&Progress::default()).unwrap().odds(), "hit in 1 of 8");
}
