//! A copy of a console, in which the input and bytes can be changed, and a branch forced.

mod cell;
mod footage;
mod past;
mod scene;
mod sprites;

use hitscope_core::{Buttons, Console, Input, Outputs, Rom, Snapshot, Stop, Watch};
pub(crate) use hitscope_profile::Edge;
use hitscope_session::backdrop;
use rustc_hash::FxHashSet;

pub(crate) use cell::{Cell, all_ram};
pub(crate) use footage::Footage;
pub(crate) use past::Past;
pub(crate) use scene::Scene;
pub use sprites::{Shown, shown_sprites};
pub(crate) use sprites::{View, sprite_page};

/// Gives a console the input and the edits of the frame that it is about to run.
pub type Play<'a> = &'a (dyn Fn(&mut Console) + Sync);

/// It may change the console at each of its watches.
type Intervention = Box<dyn FnMut(&mut Console, Stop) + Send>;

pub struct Trial<'a> {
    pub console: Console,
    play: Play<'a>,
    barred: Option<Edge>,
    awaited: Option<Edge>,
    pub(crate) has_met_awaited: bool,
    pub(crate) intervention: Option<Intervention>,
}

pub(crate) fn stand_still(console: &mut Console) {
    console.set_input(Input::default());
}

impl Trial<'static> {
    /// One that is to be given a state.
    pub fn blank(rom: &Rom) -> Self {
        let mut console = Console::new(rom, Default::default());
        console.set_outputs(Outputs::NONE);
        Self {
            console,
            play: &stand_still,
            barred: None,
            awaited: None,
            has_met_awaited: false,
            intervention: None,
        }
    }

    /// In its play no button is held.
    pub fn from_state(rom: &Rom, state: &Snapshot) -> Self {
        let mut trial = Self::blank(rom);
        trial.console.restore(state);
        trial
    }
}

impl<'a> Trial<'a> {
    /// A trial that is about to run a frame of the footage.
    pub(crate) fn at(footage: &Footage<'a>, frame: u64) -> Self {
        Self {
            play: footage.past.play,
            ..Trial::from_state(&footage.past.rom, footage.state(frame))
        }
    }

    /// From now on the branch goes the other way whenever it would go this way.
    pub fn bar(&mut self, edge: Edge) {
        self.barred = Some(edge);
        self.console.watch(edge.pc..=edge.pc, Watch::EXEC);
    }

    pub fn wait_for(&mut self, edge: Edge) {
        self.awaited = Some(edge);
        self.console.watch(edge.pc..=edge.pc, Watch::EXEC);
    }

    pub fn frame(&self) -> u64 {
        self.console.frame()
    }

    pub(crate) fn get(&self, cell: Cell) -> u8 {
        cell.get(&self.console)
    }

    pub(crate) fn set(&mut self, cell: Cell, value: u8) {
        cell.set(&mut self.console, value);
    }

    /// Runs a frame with the input of the play.
    pub fn play(&mut self) {
        (self.play)(&mut self.console);
        self.finish_frame();
    }

    pub fn play_to(&mut self, frame: u64) {
        for _ in self.frame()..frame {
            self.play();
        }
    }

    /// Runs a frame with other input.
    pub fn press(&mut self, buttons: Buttons) {
        self.hold(buttons);
        self.finish_frame();
    }

    pub fn press_for(&mut self, buttons: Buttons, frames: u32) {
        for _ in 0..frames {
            self.press(buttons);
        }
    }

    pub fn hold(&mut self, buttons: Buttons) {
        let mut input = Input::default();
        input.pads[0] = buttons;
        self.console.set_input(input);
    }

    /// Runs a frame with the input as it is, and shows each edge that it takes to `see`.
    pub fn trace(&mut self, mut see: impl FnMut(Edge)) {
        loop {
            if let Some(edge) = Edge::ahead_of(&self.console) {
                see(edge);
            }
            if self.console.step_past_waits().contains(Stop::FRAME) {
                return;
            }
        }
    }

    /// Draws the frames that `run` runs, and gives the last one's sprites.
    pub(crate) fn view(&mut self, run: impl FnOnce(&mut Self)) -> View {
        self.console.set_outputs(Outputs::PICTURE);
        run(self);
        self.console.set_outputs(Outputs::NONE);
        View {
            sprites: shown_sprites(&self.console),
            scroll: backdrop::scroll(self.console.picture()).unwrap_or([0, 0]),
        }
    }

    pub(crate) fn watch_frame(&mut self, buttons: Buttons) -> View {
        self.view(|trial| trial.press(buttons))
    }

    /// Runs a frame with no button held, to see it.
    pub(crate) fn scene(&mut self) -> Scene {
        self.watch_frame(Buttons::empty());
        Scene::of(&self.console)
    }

    /// Runs to the end of the frame, with the input as it is.
    pub fn finish_frame(&mut self) {
        loop {
            let stop = self.console.run();
            if let Some(intervene) = &mut self.intervention {
                intervene(&mut self.console, stop);
            }
            if stop.contains(Stop::EXEC) {
                self.meet_branch();
            }
            if stop.contains(Stop::FRAME) {
                return;
            }
        }
    }

    fn meet_branch(&mut self) {
        let Some(edge) = Edge::ahead_of(&self.console) else {
            return;
        };
        if self.barred == Some(edge) {
            let mut registers = self.console.registers();
            registers.p.toggle(Edge::flag_tested_by(self.console.peek(edge.pc)));
            self.console.set_registers(registers);
        } else if self.awaited == Some(edge) {
            self.has_met_awaited = true;
        }
    }

    /// Plays up to a frame, and gives the edges that are not yet `known`, in order, each with its frame.
    pub fn new_edges(&mut self, end: u64, known: &mut FxHashSet<Edge>) -> Vec<(u64, Edge)> {
        let mut edges = Vec::new();
        for frame in self.frame()..end {
            (self.play)(&mut self.console);
            self.trace(|edge| {
                if known.insert(edge) {
                    edges.push((frame, edge));
                }
            });
        }
        edges
    }

    /// The branch in words. Its bank may be mapped only while it runs, so this plays up to it.
    pub fn instruction_of(&mut self, edge: Edge) -> String {
        (self.play)(&mut self.console);
        while Edge::ahead_of(&self.console) != Some(edge) && !self.console.step().contains(Stop::FRAME) {}
        self.console.instruction_at(edge.pc).text(None)
    }

    /// Plays some frames, and gives the cells that they read before writing: those that carry the game's state.
    pub(crate) fn live_cells(mut self, frames: u64) -> Vec<Cell> {
        let cells: Vec<Cell> = Cell::all(&self.console).collect();
        for cell in &cells {
            self.console
                .watch(cell.address()..=cell.address(), Watch::READ | Watch::WRITE);
        }
        let mut first_access = vec![None; 0x10000];
        for _ in 0..frames {
            (self.play)(&mut self.console);
            loop {
                let stop = self.console.run();
                for access in self.console.accesses() {
                    first_access[usize::from(access.address)].get_or_insert(access.kind);
                }
                if stop.contains(Stop::FRAME) {
                    break;
                }
            }
        }
        let is_live = |cell: &Cell| first_access[usize::from(cell.address())] == Some(Watch::READ);
        cells.into_iter().filter(is_live).collect()
    }
}
