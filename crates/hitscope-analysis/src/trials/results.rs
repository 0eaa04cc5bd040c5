//! What a sweep found: as odds, frame windows, a table and CSV.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::{Dimension, Press, Variation};
use crate::output::as_text;
use crate::report::listed;

/// A longer table is left to the CSV.
const MOST_ROWS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    pub values: Vec<i64>,
    /// The frame in which the question was answered with yes.
    pub met: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    pub dimensions: Vec<Dimension>,
    pub trials: Vec<Trial>,
    /// What the user should know about how the answers came about.
    pub notes: Vec<String>,
    pub(crate) word: &'static str,
    /// For each dimension, the press that it moved.
    pub(super) presses: Vec<Option<Press>>,
    /// It is one shard of several, so the values between its own were not tried.
    pub(super) is_partial: bool,
}

fn spell_run(run: &RangeInclusive<i64>) -> String {
    if run.start() == run.end() {
        run.start().to_string()
    } else {
        format!("{}..{}", run.start(), run.end())
    }
}

impl Results {
    pub(crate) fn new(dimensions: Vec<Dimension>, trials: Vec<Trial>, word: &'static str) -> Self {
        Self {
            dimensions,
            trials,
            notes: Vec::new(),
            word,
            presses: Vec::new(),
            is_partial: false,
        }
    }

    fn successes(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| trial.met.is_some())
    }

    /// Such as "hit in 1 of 8".
    pub fn odds(&self) -> String {
        let met = self.successes().count();
        let all = self.trials.len();
        let divides_both = |divisor: &usize| met.is_multiple_of(*divisor) && all.is_multiple_of(*divisor);
        let common = (1..=met).rev().find(divides_both).unwrap_or(1);
        let odds = format!("{} in {met} of {all}", self.word);
        if common > 1 && met < all {
            format!("{odds} ({} of {})", met / common, all / common)
        } else {
            odds
        }
    }

    /// The runs of a dimension's values at which some trial succeeded.
    fn working_runs(&self, dimension: usize, counts: impl Fn(&Trial) -> bool) -> Vec<RangeInclusive<i64>> {
        let successes = self.successes().filter(|trial| counts(trial));
        let mut working: Vec<i64> = successes.map(|trial| trial.values[dimension]).collect();
        working.sort_unstable();
        working.dedup();
        working
            .chunk_by(|value, next| value + 1 == *next)
            .map(|run| run[0]..=run[run.len() - 1])
            .collect()
    }

    /// For a dimension that moves a press, with all others at 0: the frames around the take's own that work too.
    pub fn window(&self, dimension: usize) -> Option<RangeInclusive<u64>> {
        let press = self.presses.get(dimension)?.as_ref()?;
        let own = match self.dimensions[dimension].variation {
            Variation::Release(_) => press.frames.end - 1,
            _ => press.frames.start,
        };
        let varies_alone = |trial: &Trial| {
            trial
                .values
                .iter()
                .enumerate()
                .all(|(at, &value)| at == dimension || value == 0)
        };
        let distance = |run: &RangeInclusive<i64>| 0_i64.clamp(*run.start(), *run.end()).abs();
        let run = self
            .working_runs(dimension, varies_alone)
            .into_iter()
            .min_by_key(distance)?;
        Some(own.saturating_add_signed(*run.start())..=own.saturating_add_signed(*run.end()))
    }

    /// Whether the frame window may go on before the values that were tried, and after them.
    pub(super) fn open_ends(&self, dimension: usize) -> [bool; 2] {
        let (Some(Some(press)), Some(window)) = (self.presses.get(dimension), self.window(dimension)) else {
            return [false; 2];
        };
        let tried = &self.dimensions[dimension];
        let (own, earliest_possible) = match tried.variation {
            Variation::Release(_) => (press.frames.end - 1, press.frames.start),
            _ => (press.frames.start, 0),
        };
        let earliest = own.saturating_add_signed(*tried.values.start());
        let latest = own.saturating_add_signed(*tried.values.end());
        [
            *window.start() == earliest && earliest > earliest_possible,
            *window.end() == latest,
        ]
    }

    /// Such as "this press of A can start on 3 frames: 1181 to 1183".
    pub fn describe_window(&self, dimension: usize) -> Option<String> {
        let press = self.presses.get(dimension)?.as_ref()?;
        let names: Vec<&str> = press.buttons.iter_names().map(|(name, _)| name).collect();
        let subject = format!("this press of {}", names.join("+"));
        let tried = &self.dimensions[dimension];
        let is_end = matches!(tried.variation, Variation::Release(_));
        let verb = if is_end { "end" } else { "start" };
        let Some(window) = self.window(dimension) else {
            return Some(format!("{subject} can {verb} on none of the frames tried"));
        };
        let is_cut_off = self.open_ends(dimension).contains(&true);
        let at_least = if is_cut_off { "at least " } else { "" };
        Some(match window.end() - window.start() + 1 {
            1 => format!("{subject} can {verb} on {at_least}1 frame: {}", window.start()),
            count => format!(
                "{subject} can {verb} on {at_least}{count} frames: {} to {}",
                window.start(),
                window.end()
            ),
        })
    }

    fn table(&self) -> Vec<String> {
        let names: String = self
            .dimensions
            .iter()
            .map(|dimension| format!("{:>10}", dimension.name))
            .collect();
        let mut lines = vec![names + "  outcome"];
        for trial in &self.trials {
            let values: String = trial.values.iter().map(|value| format!("{value:>10}")).collect();
            lines.push(match trial.met {
                Some(frame) => format!("{values}  {} in frame {frame}", self.word),
                None => format!("{values}  -"),
            });
        }
        lines
    }

    /// The odds, the values of each dimension that work, and the frame windows.
    pub fn conclusions(&self) -> Vec<String> {
        let mut lines = vec![self.odds()];
        if self.is_partial {
            lines.push("this is one shard; which values work is known only from all of them".to_owned());
            return lines;
        }
        for (index, dimension) in self.dimensions.iter().enumerate() {
            let runs = self.working_runs(index, |_| true);
            if !runs.is_empty() {
                lines.push(format!(
                    "{}: {} at {}",
                    dimension.name,
                    self.word,
                    listed(runs.iter().map(spell_run))
                ));
            }
        }
        lines.extend((0..self.dimensions.len()).filter_map(|dimension| self.describe_window(dimension)));
        lines
    }

    /// The table if it is short, and the conclusions.
    pub fn summary(&self) -> String {
        let mut lines = if self.trials.len() <= MOST_ROWS {
            self.table()
        } else {
            Vec::new()
        };
        lines.extend(self.conclusions());
        lines.join("\n") + "\n"
    }

    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = self.dimensions.iter().map(|dimension| as_text(&dimension.name));
        writer.write_record(names.chain([self.word.into(), "frame".into()]))?;
        for trial in &self.trials {
            let mut cells: Vec<String> = trial.values.iter().map(i64::to_string).collect();
            cells.push(u8::from(trial.met.is_some()).to_string());
            cells.push(trial.met.map(|frame| frame.to_string()).unwrap_or_default());
            writer.write_record(cells)?;
        }
        Ok(writer.into_inner()?)
    }
}
