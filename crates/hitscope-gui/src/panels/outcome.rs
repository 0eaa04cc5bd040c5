//! What sweeps, frame windows and searches share: where they start, and what counts as success.

use egui::{ComboBox, Ui};
use hitscope_analysis::Situation;
use hitscope_analysis::trials::Question;
use hitscope_runtime::player::Player;

use crate::widgets::field;

const CHOICES: [&str; 4] = ["unhurt, and as far", "unhurt", "a hit", "a Lua condition"];
/// Scripts run for this many frames before trials begin.
const WARM_UP_FRAMES: u64 = 8;

#[derive(Default)]
pub struct Outcome {
    /// An index into `CHOICES`.
    choice: usize,
    kinds: String,
    condition: String,
}

impl Outcome {
    pub fn show(&mut self, ui: &mut Ui) {
        ComboBox::from_id_salt("outcome").show_index(ui, &mut self.choice, CHOICES.len(), |index| CHOICES[index]);
        match self.question() {
            Question::Hit(_) => field(ui, &mut self.kinds, "kinds, as in shot,enemy", 180.0),
            Question::Until(_) => field(ui, &mut self.condition, "as in ram[0x40] == 0", 180.0),
            _ => false,
        };
    }

    pub fn question(&self) -> Question {
        let kinds = self.kinds.split(',').map(str::trim).filter(|kind| !kind.is_empty());
        match self.choice {
            0 => Question::AsGood,
            1 => Question::Unhurt,
            2 => Question::Hit(kinds.map(str::to_owned).collect()),
            _ => Question::Until(self.condition.clone()),
        }
    }
}

/// The take before `frame` runs, for trials that may begin up to `lead` frames earlier.
pub fn situation_at(player: &Player, frame: u64, lead: u64) -> Situation {
    let first = frame.saturating_sub(lead + WARM_UP_FRAMES);
    Situation {
        replay: player.session.replay(first..frame),
        state: None,
        frame,
    }
}
