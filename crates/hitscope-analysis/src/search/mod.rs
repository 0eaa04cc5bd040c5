//! Looks for input that reaches a goal: a beam search over snapshots, with the same result on any number of threads.

mod beam;
mod destination;
mod fingerprint;
mod heeded;
mod polish;
mod runner;
mod workers;

use anyhow::{Result, ensure};
use hitscope_core::Buttons;
use hitscope_formats::Take;
use hitscope_session::Progress;

use crate::Situation;
use beam::{Beam, Pass};
pub use destination::Destination;
use fingerprint::Fingerprinter;
use heeded::heeded_buttons;
use polish::polished;
use runner::{Ending, Runner};
use workers::Workers;

/// The first beam. Each later one is four times as wide.
const FIRST_WIDTH: usize = 32;

#[derive(Clone)]
pub enum Goal {
    /// A Lua expression becomes true.
    Until(String),
    Place(Box<Destination>),
}

#[derive(Clone)]
#[non_exhaustive]
pub struct Search {
    pub situation: Situation,
    /// The most frames that a route may take.
    pub frames: u64,
    pub goal: Goal,
    /// Lua expressions, asked after each frame: a number that grows on the way to the goal, and what must not happen.
    pub maximize: Option<String>,
    pub avoid: Option<String>,
    /// Avoids every known harm to the player.
    pub unhurt: bool,
    /// The buttons of the first pad that may be pressed.
    pub buttons: Buttons,
    /// The input changes only after this many frames.
    pub hold: u32,
    /// Allows left with right and up with down, which no real pad can press.
    pub allows_opposites: bool,
    /// Goes on with wider beams after a route is found, for a shorter one.
    pub minimize: bool,
    /// The widest beam, in states.
    pub width: usize,
    /// In bytes. It narrows the beam if need be.
    pub memory_limit: usize,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// From its start, through the situation, to the route's last frame.
    pub take: Take,
    /// From the situation on.
    pub frames: u64,
    /// If not, it is the route that got furthest.
    pub reaches_goal: bool,
    pub score: f64,
    /// What the user should know about how it came about.
    pub notes: Vec<String>,
}

impl Search {
    pub const USUAL_BUTTONS: Buttons = Buttons::all().difference(Buttons::START.union(Buttons::SELECT));

    pub fn new(situation: Situation, frames: u64, goal: Goal) -> Self {
        Self {
            situation,
            frames,
            goal,
            maximize: None,
            avoid: None,
            unhurt: false,
            buttons: Self::USUAL_BUTTONS,
            hold: 4,
            allows_opposites: false,
            minimize: false,
            width: 512,
            memory_limit: 1 << 30,
        }
    }

    /// Each way to hold the allowed buttons, those with the fewest first.
    fn moves(&self) -> Vec<Buttons> {
        let has_opposites = |buttons: &Buttons| {
            buttons.contains(Buttons::LEFT | Buttons::RIGHT) || buttons.contains(Buttons::UP | Buttons::DOWN)
        };
        let mut moves: Vec<Buttons> = (0..=u8::MAX).map(Buttons::from_bits_retain).collect();
        moves.retain(|buttons| self.buttons.contains(*buttons) && (self.allows_opposites || !has_opposites(buttons)));
        moves.sort_by_key(|buttons| buttons.bits().count_ones());
        moves
    }

    fn widths(&self, snapshot_size: usize) -> Vec<usize> {
        // Two generations of states, their children's scores, and each state's way back.
        let steps = self.frames.div_ceil(self.hold.into()) as usize;
        let bytes_a_state = 2 * snapshot_size + 64 * self.moves().len() + 8 * steps;
        let widest = self.width.min(self.memory_limit / bytes_a_state).max(1);
        let mut widths: Vec<usize> = std::iter::successors(Some(FIRST_WIDTH), |width| width.checked_mul(4))
            .take_while(|&width| width < widest)
            .collect();
        widths.push(widest);
        widths
    }

    /// Then the next frame is soon enough for a second change of the input, so one at a time is tried first.
    fn is_frame_by_frame(&self) -> bool {
        self.hold == 1
    }

    /// Cheapest first. Each width is also tried with every button, in case a rare use of one was missed.
    fn passes(&self, snapshot_size: usize, heeded: Buttons) -> Vec<Pass> {
        let all_moves = self.moves();
        let mut fewer_moves = all_moves.clone();
        // A search that minimises runs every pass, so fewer buttons would save it nothing.
        if !self.minimize && !heeded.is_empty() {
            fewer_moves.retain(|buttons| heeded.contains(*buttons));
        }
        let is_gradual = self.is_frame_by_frame();
        let has_shortcut = is_gradual || fewer_moves != all_moves;

        let mut passes = Vec::new();
        for width in self.widths(snapshot_size) {
            if has_shortcut {
                passes.push(Pass {
                    width,
                    moves: fewer_moves.clone(),
                    is_gradual,
                });
            }
            passes.push(Pass {
                width,
                moves: all_moves.clone(),
                is_gradual: false,
            });
        }
        passes.sort_by_key(|pass| pass.width * pass.moves_after(Buttons::empty()).count());
        passes
    }

    /// A search that is cancelled returns its best so far.
    pub fn run(&self, progress: &Progress) -> Result<Route> {
        ensure!(self.hold > 0 && self.frames > 0, "a search needs at least one frame");
        let past = self.situation.past()?;
        let mut runner = Runner::new(self, progress)?;
        let start = runner.state();
        let root = &start.console;
        let rom = &self.situation.replay.game.rom;
        let fingerprinter = Fingerprinter::learn(rom, root, &self.moves());
        let heeded = heeded_buttons(rom, root, &self.moves(), &fingerprinter);

        let mut best = beam::Found::default();
        Workers::with(self, &fingerprinter, |workers| {
            for pass in self.passes(root.size(), heeded) {
                if best.reaches_goal && self.is_frame_by_frame() && !pass.is_gradual {
                    continue;
                }
                let frames = if best.reaches_goal {
                    best.input.len() as u64 - 1
                } else {
                    self.frames
                };
                let found = Beam::new(self, workers, start.clone(), pass).run(frames, progress)?;
                if found.is_better_than(&best) {
                    best = found;
                }
                if progress.is_cancelled() || best.reaches_goal && !self.minimize {
                    break;
                }
            }
            Ok(())
        })?;
        if best.reaches_goal {
            best.input = polished(&mut runner, &start, best.input, &self.moves(), progress)?;
        }
        self.confirm(past, best)
    }

    /// The past, and then what a copy has recorded, which includes all that its scripts pressed and wrote.
    fn joined(&self, mut take: Take, recorded: &Take, edits_before: usize) -> Take {
        let mut first = self.situation.replay.frames().start;
        if let Some(state) = &self.situation.state {
            first = state.frame;
            take.edits.extend_from_slice(&recorded.edits[edits_before..]);
        } else {
            take.edits.clone_from(&recorded.edits);
        }
        take.frames.truncate(first as usize);
        take.frames.extend(recorded.frames.iter().skip(first as usize));
        take
    }

    /// Plays the route straight through, as scripts see no unbroken run during the search.
    fn confirm(&self, past: Take, found: beam::Found) -> Result<Route> {
        let mut recording = self.clone();
        recording.situation.replay.records = true;
        let mut runner = Runner::new(&recording, &Progress::default())?;
        let edits_before = runner.session.take().edits.len();
        let mut ending = Ending::Open;
        let mut frames = 0;
        for &buttons in &found.input {
            frames += 1;
            ending = runner.run_frame(buttons)?;
            if ending != Ending::Open {
                break;
            }
        }
        let take = self.joined(past, &runner.session.take(), edits_before);
        let scripts: Vec<&str> = self
            .situation
            .replay
            .scripts
            .iter()
            .map(|script| script.name.as_str())
            .collect();
        let caveat = format!(
            "the variables of {} start afresh at each step of a search",
            scripts.join(", ")
        );
        let reaches_goal = ending == Ending::Goal;
        ensure!(
            reaches_goal || !found.reaches_goal,
            "the route fails when it is played through: {caveat}"
        );
        let notes = if scripts.is_empty() || reaches_goal {
            Vec::new()
        } else {
            vec![caveat]
        };
        Ok(Route {
            take,
            frames,
            reaches_goal,
            score: runner.score()?,
            notes,
        })
    }
}
