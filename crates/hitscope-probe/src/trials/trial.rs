//! A copy of the play in which bytes can be changed, and one branch forced.

use hitscope_core::{Buttons, Console, Input, Memory, Outputs, Status, Stop, Watch};
use hitscope_session::backdrop;
use rustc_hash::FxHashSet;

use super::scene::Scene;
use crate::Bench;
use crate::bench::{View, set_ram, shown_sprites};
use crate::trials::footage::Footage;

const CONSOLE_RAM: usize = 0x800;
const CARTRIDGE_RAM_AT: usize = 0x6000;
const CARTRIDGE_RAM_SEEN: usize = 0x2000;

/// A byte of console RAM or, after those, of cartridge RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell(pub usize);

impl Cell {
    /// Those that may hold the game's state, which the top of the stack does not. Simple games keep it in their sprites.
    pub fn all(console: &Console) -> impl Iterator<Item = Self> + use<> {
        let count = CONSOLE_RAM + console.memory_size(Memory::PrgRam).min(CARTRIDGE_RAM_SEEN);
        let holds_state = |index: &usize| !(0x1D0..0x200).contains(index);
        (0..count).filter(holds_state).map(Self)
    }

    pub fn at(address: u16) -> Self {
        match usize::from(address).checked_sub(CARTRIDGE_RAM_AT) {
            Some(in_cartridge) => Self(CONSOLE_RAM + in_cartridge),
            None => Self(address.into()),
        }
    }

    pub fn address(self) -> u16 {
        match self.0.checked_sub(CONSOLE_RAM) {
            Some(in_cartridge) => (CARTRIDGE_RAM_AT + in_cartridge) as u16,
            None => self.0 as u16,
        }
    }
}

/// One of the two ways out of a branch instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Edge {
    pub pc: u16,
    pub prg: Option<u32>,
    #[serde(rename = "taken")]
    pub is_taken: bool,
}

/// The flag that a branch tests. The two high bits of the opcode choose it.
fn flag_tested_by(opcode: u8) -> Status {
    [Status::NEGATIVE, Status::OVERFLOW, Status::CARRY, Status::ZERO][usize::from(opcode >> 6)]
}

impl Edge {
    /// The way that the next instruction goes, if it is a branch.
    fn ahead_of(console: &Console) -> Option<Self> {
        let registers = console.registers();
        let opcode = console.peek(registers.pc);
        if opcode & 0x1F != 0x10 || console.interrupt_pending() {
            return None;
        }
        let wants_flag_set = opcode & 0x20 != 0;
        Some(Self {
            pc: registers.pc,
            prg: console.prg_offset(registers.pc).map(|offset| offset.0),
            is_taken: registers.p.contains(flag_tested_by(opcode)) == wants_flag_set,
        })
    }
}

pub(crate) struct Trial<'a> {
    footage: &'a Footage<'a>,
    pub console: Console,
    barred: Option<Edge>,
    awaited: Option<Edge>,
    pub has_met_awaited: bool,
}

impl<'a> Trial<'a> {
    /// A trial that is about to run `frame`.
    pub fn at(footage: &'a Footage<'a>, frame: u64) -> Self {
        Self {
            footage,
            console: Bench::at(&footage.rom, footage.state(frame)).console,
            barred: None,
            awaited: None,
            has_met_awaited: false,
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

    pub fn get(&self, cell: Cell) -> u8 {
        match cell.0.checked_sub(CONSOLE_RAM) {
            Some(in_cartridge) => self.console.chip(Memory::PrgRam)[in_cartridge],
            None => self.console.chip(Memory::Ram)[cell.0],
        }
    }

    pub fn set(&mut self, cell: Cell, value: u8) {
        set_ram(&mut self.console, cell.0, value);
    }

    /// Runs a frame with the input of the play.
    pub fn play(&mut self) {
        (self.footage.play)(&mut self.console);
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
            if self.console.step().contains(Stop::FRAME) {
                return;
            }
        }
    }

    /// Draws the frames that `run` runs, and gives the last one's sprites.
    pub fn view(&mut self, run: impl FnOnce(&mut Self)) -> View {
        self.console.set_outputs(Outputs::PICTURE);
        run(self);
        self.console.set_outputs(Outputs::NONE);
        View {
            sprites: shown_sprites(&self.console),
            scroll: backdrop::scroll(self.console.picture()).unwrap_or([0, 0]),
        }
    }

    /// Runs a frame with no button held, to see it.
    pub fn scene(&mut self) -> Scene {
        self.view(|trial| trial.press(Buttons::empty()));
        Scene::of(&self.console)
    }

    fn finish_frame(&mut self) {
        loop {
            let stop = self.console.run();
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
            registers.p.toggle(flag_tested_by(self.console.peek(edge.pc)));
            self.console.set_registers(registers);
        } else if self.awaited == Some(edge) {
            self.has_met_awaited = true;
        }
    }

    /// Plays up to a frame, and gives the edges that are not yet `known`, in order, each with its frame.
    pub fn new_edges(&mut self, end: u64, known: &mut FxHashSet<Edge>) -> Vec<(u64, Edge)> {
        let mut edges = Vec::new();
        for frame in self.frame()..end {
            (self.footage.play)(&mut self.console);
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
        (self.footage.play)(&mut self.console);
        while Edge::ahead_of(&self.console) != Some(edge) && !self.console.step().contains(Stop::FRAME) {}
        self.console.instruction_at(edge.pc).text(None)
    }

    /// Plays some frames, and gives the cells that they read before writing: those that carry the game's state.
    pub fn live_cells(mut self, frames: u64) -> Vec<Cell> {
        let cells: Vec<Cell> = Cell::all(&self.console).collect();
        for cell in &cells {
            self.console
                .watch(cell.address()..=cell.address(), Watch::READ | Watch::WRITE);
        }
        let mut first_access = vec![None; 0x10000];
        for _ in 0..frames {
            (self.footage.play)(&mut self.console);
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
