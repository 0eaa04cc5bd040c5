//! One pass of the search: at each step every kept state tries every move, and the most promising results are kept.

use std::cmp::Ordering;
use std::sync::Arc;

use anyhow::Result;
use hitscope_core::Buttons;
use hitscope_session::Progress;
use rustc_hash::FxHashMap;

use super::Search;
use super::runner::{Ending, State};
use super::workers::{Report, Task, Workers};

pub(super) struct Pass {
    /// The most states that are kept at each step.
    pub width: usize,
    pub moves: Vec<Buttons>,
    /// Only one finger moves at each step, which leaves a fraction of the moves.
    pub is_gradual: bool,
}

impl Pass {
    pub fn moves_after(&self, held: Buttons) -> impl Iterator<Item = Buttons> {
        let is_gradual = move |&buttons: &Buttons| {
            let changed = buttons ^ held;
            let is_a_turn = [Buttons::LEFT | Buttons::RIGHT, Buttons::UP | Buttons::DOWN].contains(&changed);
            changed.bits().count_ones() <= 1 || is_a_turn
        };
        self.moves
            .iter()
            .copied()
            .filter(move |buttons| !self.is_gradual || is_gradual(buttons))
    }
}

/// The best route of a pass.
pub(super) struct Found {
    /// For each frame.
    pub input: Vec<Buttons>,
    pub reaches_goal: bool,
    score: f64,
}

impl Default for Found {
    fn default() -> Self {
        Self {
            input: Vec::new(),
            reaches_goal: false,
            score: f64::NEG_INFINITY,
        }
    }
}

impl Found {
    /// A later pass reaches the goal only if it is faster.
    pub fn is_better_than(&self, earlier: &Self) -> bool {
        self.reaches_goal || !earlier.reaches_goal && self.score > earlier.score
    }
}

/// A move that was kept, and the index of the one before it.
struct Link {
    previous: Option<u32>,
    buttons: Buttons,
}

struct Node {
    state: Arc<State>,
    link: Option<u32>,
    buttons: Buttons,
    /// How often a button has gone down or up on the way. Few changes leave wide windows for each.
    changes: u32,
}

struct Child {
    parent: usize,
    buttons: Buttons,
    changes: u32,
    report: Report,
}

impl Child {
    /// The best first.
    fn compare(&self, other: &Self) -> Ordering {
        let by_score = other.report.score.total_cmp(&self.report.score);
        by_score.then(self.changes.cmp(&other.changes))
    }

    /// Games act on a new press of these, so a state that holds them can do less than one that has let go.
    fn held_actions(&self) -> u32 {
        (self.buttons & (Buttons::A | Buttons::B)).bits().count_ones()
    }
}

/// One child for each state, in the same order.
fn distinct(ranked: Vec<Child>) -> Vec<Child> {
    let mut places = FxHashMap::default();
    let mut distinct: Vec<Child> = Vec::new();
    for child in ranked {
        let identity = (child.report.fingerprint, child.report.score.to_bits());
        let place = *places.entry(identity).or_insert(distinct.len());
        if place == distinct.len() {
            distinct.push(child);
        } else if child.held_actions() < distinct[place].held_actions() {
            distinct[place] = child;
        }
    }
    distinct
}

pub(super) struct Beam<'a> {
    search: &'a Search,
    workers: &'a Workers,
    pass: Pass,
    nodes: Vec<Node>,
    links: Vec<Link>,
}

impl<'a> Beam<'a> {
    pub fn new(search: &'a Search, workers: &'a Workers, root: State, pass: Pass) -> Self {
        let root = Node {
            state: Arc::new(root),
            link: None,
            buttons: Buttons::empty(),
            changes: 0,
        };
        Self {
            search,
            workers,
            pass,
            nodes: vec![root],
            links: Vec::new(),
        }
    }

    pub fn run(mut self, most_frames: u64, progress: &Progress) -> Result<Found> {
        let hold = u64::from(self.search.hold);
        let steps = most_frames.div_ceil(hold);
        progress.add_work(steps);
        let mut best = Found::default();
        for step in 0..steps {
            let frames = hold.min(most_frames - step * hold) as u32;
            let mut children = self.try_all_moves(frames)?;
            let arrivals = children.iter().filter(|child| child.report.ending == Ending::Goal);
            if let Some(first) = arrivals.min_by_key(|child| (child.report.frames, child.changes)) {
                return Ok(self.route_to(first));
            }
            children.retain(|child| child.report.ending == Ending::Open);
            children.sort_by(Child::compare);
            let Some(leader) = children.first() else {
                break;
            };
            if leader.report.score > best.score {
                best = self.route_to(leader);
            }
            if progress.tick().is_err() {
                break;
            }
            let kept = self.choose(children);
            self.advance_to(kept, frames)?;
        }
        Ok(best)
    }

    /// The children's states are not kept, as there are many times more of them than fit the beam.
    fn try_all_moves(&self, frames: u32) -> Result<Vec<Child>> {
        let mut tasks = Vec::new();
        let mut origins = Vec::new();
        for (parent, node) in self.nodes.iter().enumerate() {
            // The buttons before the first step are no part of the route.
            let moves = match node.link {
                Some(_) => self.pass.moves_after(node.buttons).collect(),
                None => self.pass.moves.clone(),
            };
            for buttons in moves {
                origins.push((parent, buttons));
                tasks.push(Task {
                    from: node.state.clone(),
                    buttons,
                    frames,
                    keeps_state: false,
                });
            }
        }
        let mut children = Vec::with_capacity(tasks.len());
        for ((parent, buttons), report) in origins.into_iter().zip(self.workers.run(tasks)?) {
            let node = &self.nodes[parent];
            let changes = node.changes + (node.buttons ^ buttons).bits().count_ones();
            children.push(Child {
                parent,
                buttons,
                changes,
                report,
            });
        }
        Ok(children)
    }

    /// Takes the best of each niche before the second best of any, so that a state which leads into a pit cannot fill the
    /// beam with its like. A quarter of the beam goes by score alone.
    fn choose(&self, ranked: Vec<Child>) -> Vec<Child> {
        let mut in_niche = FxHashMap::<u64, usize>::default();
        let mut turns = Vec::new();
        for (rank, child) in distinct(ranked).into_iter().enumerate() {
            let earlier = in_niche.entry(child.report.niche).or_default();
            let turn = if rank < self.pass.width / 4 { 0 } else { *earlier };
            *earlier += 1;
            turns.push((turn, child));
        }
        turns.sort_by_key(|(turn, _)| *turn);
        turns.truncate(self.pass.width);
        turns.into_iter().map(|(_, child)| child).collect()
    }

    fn advance_to(&mut self, kept: Vec<Child>, frames: u32) -> Result<()> {
        let again = |child: &Child| Task {
            from: self.nodes[child.parent].state.clone(),
            buttons: child.buttons,
            frames,
            keeps_state: true,
        };
        let reports = self.workers.run(kept.iter().map(again).collect())?;
        let mut nodes = Vec::with_capacity(kept.len());
        for (child, state) in kept
            .into_iter()
            .zip(reports.into_iter().filter_map(|report| report.state))
        {
            let link = Some(self.links.len() as u32);
            self.links.push(Link {
                previous: self.nodes[child.parent].link,
                buttons: child.buttons,
            });
            nodes.push(Node {
                state,
                link,
                buttons: child.buttons,
                changes: child.changes,
            });
        }
        self.nodes = nodes;
        Ok(())
    }

    fn route_to(&self, child: &Child) -> Found {
        let mut input = vec![child.buttons; child.report.frames as usize];
        let mut next = self.nodes[child.parent].link;
        while let Some(index) = next {
            let link = &self.links[index as usize];
            input.extend(std::iter::repeat_n(link.buttons, self.search.hold as usize));
            next = link.previous;
        }
        input.reverse();
        Found {
            input,
            reaches_goal: child.report.ending == Ending::Goal,
            score: child.report.score,
        }
    }
}
