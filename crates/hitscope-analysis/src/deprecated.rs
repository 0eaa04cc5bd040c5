//! What earlier releases offered and this one has replaced.
#![allow(deprecated)]

#[deprecated(note = "use `trials`, whose ranges may be negative")]
pub mod sweep {
    use std::ops::RangeInclusive;

    use anyhow::Result;
    use hitscope_core::Buttons;
    use hitscope_overlay::Canvas;
    use hitscope_runtime::{Progress, Replay, SaveState};

    use crate::Situation;
    pub use crate::trials::MOST_TRIALS;
    use crate::trials::{self, Dimension, Question, Results, Trials, Variation};

    #[derive(Clone, Debug, PartialEq)]
    pub enum Knob {
        Shift,
        Press(Buttons),
        Ram(u16),
    }

    #[derive(Clone, Debug, PartialEq)]
    pub struct Axis {
        pub name: String,
        pub knob: Knob,
        pub values: RangeInclusive<u32>,
    }

    #[derive(Clone, Debug, PartialEq)]
    pub enum Goal {
        Hit(Vec<String>),
        Predicate(String),
    }

    pub struct Sweep {
        pub replay: Replay,
        pub state: Option<SaveState>,
        pub start: u64,
        pub frames: u64,
        pub axes: Vec<Axis>,
        pub goal: Goal,
        pub hold: u32,
        pub pin: bool,
        pub shard: (u64, u64),
    }

    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Trial {
        pub values: Vec<u32>,
        pub met: Option<u64>,
    }

    #[derive(Clone, Debug, PartialEq)]
    pub struct Outcomes {
        pub axes: Vec<Axis>,
        pub trials: Vec<Trial>,
        word: &'static str,
    }

    fn dimension(axis: &Axis) -> Dimension {
        let variation = match axis.knob {
            Knob::Shift => Variation::Shift,
            Knob::Press(buttons) => Variation::Press(buttons),
            Knob::Ram(address) => Variation::Ram(address),
        };
        let values = i64::from(*axis.values.start())..=i64::from(*axis.values.end());
        Dimension {
            name: axis.name.clone(),
            variation,
            values,
        }
    }

    impl Sweep {
        pub fn run(&self, progress: &Progress) -> Result<Outcomes> {
            let situation = Situation {
                replay: self.replay.clone(),
                state: self.state.clone(),
                frame: self.start,
            };
            let question = match self.goal.clone() {
                Goal::Hit(kinds) => Question::Hit(kinds),
                Goal::Predicate(code) => Question::Until(code),
            };
            let mut trials = Trials::new(
                situation,
                self.frames,
                self.axes.iter().map(dimension).collect(),
                question,
            );
            trials.hold = self.hold;
            trials.pin = self.pin;
            trials.shard = self.shard;
            let results = trials.run(progress)?;
            let unsigned = |trial: trials::Trial| Trial {
                values: trial.values.into_iter().map(|value| value as u32).collect(),
                met: trial.met,
            };
            let trials = results.trials.into_iter().map(unsigned).collect();
            Ok(Outcomes {
                axes: self.axes.clone(),
                trials,
                word: results.word,
            })
        }
    }

    impl Outcomes {
        fn results(&self) -> Results {
            let signed = |trial: &Trial| trials::Trial {
                values: trial.values.iter().map(|&value| value.into()).collect(),
                met: trial.met,
            };
            let dimensions = self.axes.iter().map(dimension).collect();
            Results::new(dimensions, self.trials.iter().map(signed).collect(), self.word)
        }

        pub fn odds(&self) -> String {
            self.results().odds()
        }

        pub fn summary(&self) -> String {
            self.results().summary()
        }

        pub fn to_csv(&self) -> Result<Vec<u8>> {
            self.results().to_csv()
        }

        pub fn heat_map(&self) -> Canvas {
            self.results().heat_map()
        }
    }
}
