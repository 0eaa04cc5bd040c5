//! A scratch console on which experiments are run.

use hitscope_collide::Rect;
use hitscope_core::{Buttons, Console, Input, Memory, Outputs, Rom, Snapshot, Stop};
use hitscope_session::backdrop;

const FIRST_HIDDEN_LINE: u8 = 0xEF;

pub struct Bench {
    pub console: Console,
    /// It is called at each of the console's watches, in every frame that `run` runs.
    pub meddler: Option<Meddler>,
}

pub type Meddler = Box<dyn FnMut(&mut Console, Stop) + Send>;

/// A hardware sprite that is on screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shown {
    pub index: usize,
    pub area: Rect,
    pub tile: u8,
    pub palette: u8,
}

impl Shown {
    /// Games shuffle their sprites' indices from frame to frame, so those do not count.
    pub fn is_among(&self, others: &[Self]) -> bool {
        others
            .iter()
            .any(|other| other.area == self.area && other.tile == self.tile)
    }
}

/// The sprites and the scroll of one picture.
#[derive(Clone)]
pub(crate) struct View {
    pub sprites: Vec<Shown>,
    pub scroll: [i32; 2],
}

impl View {
    pub fn sprite(&self, index: usize) -> Option<&Shown> {
        self.sprites.iter().find(|sprite| sprite.index == index)
    }
}

impl Bench {
    pub fn new(rom: &Rom) -> Self {
        let mut console = Console::new(rom, Default::default());
        console.set_outputs(Outputs::NONE);
        Self { console, meddler: None }
    }

    pub fn at(rom: &Rom, state: &Snapshot) -> Self {
        let mut bench = Self::new(rom);
        bench.console.restore(state);
        bench
    }

    pub fn hold(&mut self, buttons: Buttons) {
        let mut input = Input::default();
        input.pads[0] = buttons;
        self.console.set_input(input);
    }

    pub fn run(&mut self, buttons: Buttons, frames: u32) {
        self.hold(buttons);
        for _ in 0..frames {
            self.finish_frame();
        }
    }

    /// Runs to the end of the frame, with the input as it is.
    pub fn finish_frame(&mut self) {
        loop {
            let stop = self.console.run();
            if let Some(meddler) = &mut self.meddler {
                meddler(&mut self.console, stop);
            }
            if stop.contains(Stop::FRAME) {
                return;
            }
        }
    }

    /// Runs a frame and draws it.
    pub(crate) fn watch_frame(&mut self, buttons: Buttons) -> View {
        self.console.set_outputs(Outputs::PICTURE);
        self.run(buttons, 1);
        self.console.set_outputs(Outputs::NONE);
        View {
            sprites: shown_sprites(&self.console),
            scroll: backdrop::scroll(self.console.picture()).unwrap_or([0, 0]),
        }
    }
}

pub(crate) fn shown_sprites(console: &Console) -> Vec<Shown> {
    let height = i32::from(console.sprite(0).height);
    let mut sprites = Vec::new();
    for (index, &[y, tile, attributes, x]) in console.chip(Memory::Oam).as_chunks().0.iter().enumerate() {
        if y < FIRST_HIDDEN_LINE {
            let area = Rect {
                x: x.into(),
                y: i32::from(y) + 1,
                w: 8,
                h: height,
            };
            sprites.push(Shown {
                index,
                area,
                tile,
                palette: attributes & 3,
            });
        }
    }
    sprites
}

/// The page of console RAM that is most like the sprites on screen.
pub(crate) fn sprite_page(console: &Console) -> usize {
    let sprites = console.chip(Memory::Oam);
    let likeness =
        |(_, page): &(usize, &[u8])| page.iter().zip(sprites).filter(|(ours, theirs)| ours == theirs).count();
    console
        .chip(Memory::Ram)
        .chunks(0x100)
        .enumerate()
        .max_by_key(likeness)
        .map_or(2, |(number, _)| number)
}

/// Sets a byte by its index in `all_ram`.
pub(crate) fn set_ram(console: &mut Console, index: usize, value: u8) {
    match index.checked_sub(console.memory_size(Memory::Ram)) {
        Some(in_cartridge) => console.write(Memory::PrgRam, in_cartridge, value),
        None => console.write(Memory::Ram, index, value),
    }
}

/// Console RAM and then cartridge RAM.
pub(crate) fn all_ram(console: &Console) -> Vec<u8> {
    [console.chip(Memory::Ram), console.chip(Memory::PrgRam)].concat()
}
