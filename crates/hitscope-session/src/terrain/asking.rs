//! Runs the game's lookup again and again, with the player on each cell of the map around it.

use hitscope_core::{Buttons, Console, Input, Snapshot, Stop, Watch};
use hitscope_profile::{CellSize, Map, Site, Subject};

use super::laying::{Reading, Screen};
use crate::backdrop::Tile;

/// A game may look at its map only while the player moves, or only when it is on the grid.
const WAYS: [Buttons; 4] = [Buttons::RIGHT, Buttons::LEFT, Buttons::DOWN, Buttons::A];
const FRAMES_A_WAY: u64 = 10;
/// Other objects use the same code, and must be tried to be told from the player.
const MOST_FORKS_A_WAY: usize = 24;
const MOST_GRIDS: usize = 3;

/// Something for each cell around the player, row by row. The player's own cell is in the middle.
#[derive(Clone, PartialEq, Eq)]
pub struct Grid<T> {
    pub size: CellSize,
    pub cells: Vec<Option<T>>,
}

impl<T> Grid<T> {
    /// The pixels to each side. The player may be at any edge of the screen, and feel beyond it.
    pub const REACH: i32 = 288;

    /// The move of the player for each cell.
    fn moves(size: CellSize) -> impl Iterator<Item = [i32; 2]> {
        let steps = move || (-Self::REACH..Self::REACH).step_by(size as usize);
        steps().flat_map(move |y| steps().map(move |x| [x, y]))
    }

    pub fn width(&self) -> usize {
        2 * Self::REACH as usize / self.size as usize
    }
}

/// The moment at which the game is about to read the player's position.
pub struct Fork<'a> {
    pub state: Snapshot,
    pub player: &'a Subject,
}

impl Fork<'_> {
    /// No lookup takes longer than this from the position to the answer.
    pub const MOST_CYCLES: u64 = 8000;

    /// False if the player's bytes cannot hold the move.
    pub fn start_moved(&self, console: &mut Console, offset: [i32; 2]) -> bool {
        console.restore(&self.state);
        let mut shift = |axis: usize| self.player.axis(axis).is_some_and(|it| it.shift(console, offset[axis]));
        shift(0) && shift(1)
    }

    /// What `ask` makes of the player on each cell.
    pub fn sweep<T>(
        &self,
        console: &mut Console,
        size: CellSize,
        mut ask: impl FnMut(&mut Console) -> Option<T>,
    ) -> Grid<T> {
        console.restore(&self.state);
        let can_hold =
            |axis: usize, pixels: i32| self.player.axis(axis).is_some_and(|it| it.can_shift(console, pixels));
        let moves = Grid::<T>::moves(size).map(|[x, y]| (can_hold(0, x) && can_hold(1, y)).then_some([x, y]));
        let moves: Vec<Option<[i32; 2]>> = moves.collect();
        let ask_at = |offset: Option<[i32; 2]>| {
            self.start_moved(console, offset?);
            ask(console)
        };
        let cells = moves.into_iter().map(ask_at).collect();
        Grid { size, cells }
    }

    /// The cycle by which the answer must have come, if it comes at all. A much later one is another feeler's, or another
    /// object's.
    pub fn deadline(&self, console: &mut Console, map: &Map) -> Option<u64> {
        console.restore(&self.state);
        let start = console.cycle();
        run_to_answer(console, map, start + Self::MOST_CYCLES, |_| {})?;
        Some(console.cycle() + (console.cycle() - start) / 2 + 100)
    }

    /// `None` if the lookup that comes next is not the player's.
    fn answers(&self, console: &mut Console, map: &Map) -> Option<Grid<u8>> {
        /// It has no factor in common with the width of a grid.
        const CELLS_BETWEEN_SAMPLES: usize = 7;

        let deadline = self.deadline(console, map)?;
        let answer = |console: &mut Console| run_to_answer(console, map, deadline, |_| {});
        let ask_at = |offset| self.start_moved(console, offset).then(|| answer(console))?;
        let sampled = Grid::<u8>::moves(map.size).step_by(CELLS_BETWEEN_SAMPLES);
        let mut samples = sampled.filter_map(ask_at);
        let first = samples.next()?;
        samples.find(|&other| other != first)?;
        Some(self.sweep(console, map.size, answer))
    }
}

fn is_at(console: &Console, site: Site) -> bool {
    let pc = console.registers().pc;
    pc & 0xFFF == site.pc & 0xFFF && site.is_met_at(Site::at(console, pc)) && !console.interrupt_pending()
}

/// `see` is shown the console before each instruction.
pub fn run_to_answer(console: &mut Console, map: &Map, deadline: u64, mut see: impl FnMut(&Console)) -> Option<u8> {
    while console.cycle() <= deadline {
        if is_at(console, map.at) {
            return Some(map.register.of(console.registers()));
        }
        see(console);
        console.step();
    }
    None
}

/// Runs on to the next place from which the game can be asked, if it comes before the frame `end`.
fn run_to_fork(console: &mut Console, map: &Map, end: u64) -> bool {
    while console.frame() < end {
        if console.run().contains(Stop::EXEC) && map.from.iter().any(|&site| is_at(console, site)) {
            return true;
        }
    }
    false
}

/// The game's answers for the tiles of a picture, and where it gave them. `scratch` is in the state that followed the
/// picture, and is left in any.
pub fn read_map<'a>(map: &'a Map, scratch: &mut Console, tiles: &[Tile]) -> Option<(Reading, Fork<'a>)> {
    scratch.clear_watches();
    let start = scratch.snapshot();
    let screen = Screen::new(tiles, scratch)?;
    for address in map.from.iter().flat_map(|site| site.aliases()) {
        scratch.watch(address..=address, Watch::EXEC);
    }

    let mut grids_left = MOST_GRIDS;
    for way in WAYS {
        scratch.restore(&start);
        let mut input = Input::default();
        input.pads[0] = way;
        scratch.set_input(input);
        for _ in 0..MOST_FORKS_A_WAY {
            if !run_to_fork(scratch, map, start.frame() + FRAMES_A_WAY) {
                break;
            }
            let fork = Fork {
                state: scratch.snapshot(),
                player: &map.player,
            };
            if let Some(grid) = fork.answers(scratch, map) {
                let reading = screen.lay(&grid).filter(Reading::fits);
                grids_left -= 1;
                if reading.is_some() || grids_left == 0 {
                    return reading.zip(Some(fork));
                }
            }
            // The watch stops the first step.
            scratch.restore(&fork.state);
            scratch.step();
        }
    }
    None
}
