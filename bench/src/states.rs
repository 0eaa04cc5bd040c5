//! The work of a search, raced against quickerNES: restore a state, run a frame and save the state, for each input.

use std::ffi::c_void;
use std::hint::black_box;
use std::path::Path;

use anyhow::{Result, ensure};
use hitscope_core::{Buttons, Console, Input, Outputs};
use hitscope_runtime::{Game, Movie};
use libloading::Library;

use crate::race::{Runner, race};

const FRAMES: usize = 1200;
const INPUTS: [Buttons; 4] = [Buttons::empty(), Buttons::A, Buttons::LEFT, Buttons::RIGHT];
const PARENT_SLOT: usize = 0;
const CHILD_SLOT: usize = 1;

type Peer = *mut c_void;

/// The library that `bench/quickernes.cpp` makes.
struct QuickerNes {
    peer: Peer,
    save: extern "C" fn(Peer, usize),
    restore: extern "C" fn(Peer, usize),
    run_frame: extern "C" fn(Peer, u8),
    close: extern "C" fn(Peer),
    _library: Library,
}

impl QuickerNes {
    fn load(path: &Path, rom: &[u8]) -> Result<Self> {
        // SAFETY: the functions have these signatures, and the library outlives them.
        unsafe {
            let library = Library::new(path)?;
            let open: extern "C" fn(*const u8, usize) -> Peer = *library.get(b"peer_open")?;
            let peer = open(rom.as_ptr(), rom.len());
            ensure!(!peer.is_null(), "quickerNES cannot run it");
            Ok(Self {
                peer,
                save: *library.get(b"peer_save")?,
                restore: *library.get(b"peer_restore")?,
                run_frame: *library.get(b"peer_run_frame")?,
                close: *library.get(b"peer_close")?,
                _library: library,
            })
        }
    }

    fn expand_and_go_on(&self, played: Buttons) {
        (self.save)(self.peer, PARENT_SLOT);
        for buttons in INPUTS.into_iter().chain([played]) {
            (self.restore)(self.peer, PARENT_SLOT);
            (self.run_frame)(self.peer, buttons.bits());
            (self.save)(self.peer, CHILD_SLOT);
        }
    }
}

impl Drop for QuickerNes {
    fn drop(&mut self) {
        (self.close)(self.peer);
    }
}

fn expand_and_go_on(console: &mut Console, played: Buttons) {
    let parent = console.snapshot();
    for buttons in INPUTS.into_iter().chain([played]) {
        let mut input = Input::default();
        input.pads[0] = buttons;
        console.restore(&parent);
        console.set_input(input);
        console.run_frame();
        black_box(console.snapshot());
    }
}

/// How many times as many states a second hitscope makes.
pub fn against_quickernes(library: &Path, rom: &[u8], movie: &Movie) -> Result<f64> {
    let game = Game::from_bytes("game", rom)?;
    let ours = || -> Result<Runner> {
        let mut console = Console::new(&game.rom, Default::default());
        console.set_outputs(Outputs::NONE);
        Ok(Box::new(move |frame| {
            expand_and_go_on(&mut console, frame.input.pads[0])
        }))
    };
    let theirs = || -> Result<Runner> {
        let peer = QuickerNes::load(library, rom)?;
        Ok(Box::new(move |frame| peer.expand_and_go_on(frame.input.pads[0])))
    };
    race(movie, 0..FRAMES.min(movie.frames.len()), ours, theirs)
}
