//! The sprites that a picture shows.

use hitscope_collide::Rect;
use hitscope_core::{Console, Memory};

const FIRST_HIDDEN_LINE: u8 = 0xEF;

/// A hardware sprite that is on screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shown {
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

pub fn shown_sprites(console: &Console) -> Vec<Shown> {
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
