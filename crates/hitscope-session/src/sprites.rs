//! The hardware's sprites as figures and as pictures.

use hitscope_collide::Rect;
use hitscope_core::{Console, HEIGHT, Memory, Sprite};
use hitscope_overlay::Canvas;

use crate::Host;

/// The PPU draws no more sprites on a line than this.
const SPRITES_A_LINE: usize = 8;
const BEHIND_BACKGROUND: u8 = 0x20;

/// The frontmost first.
pub fn on_screen(console: &Console) -> Vec<Sprite> {
    let all = (0..64).map(|index| console.sprite(index));
    all.filter(|sprite| usize::from(sprite.y) < HEIGHT).collect()
}

pub fn bounds(sprite: &Sprite) -> Rect {
    Rect {
        x: sprite.x.into(),
        y: sprite.y.into(),
        w: 8,
        h: sprite.height.into(),
    }
}

/// Its opaque pixels, each with its entry in the palette's memory.
pub fn pixels(sprite: &Sprite) -> impl Iterator<Item = ([i32; 2], usize)> + Clone + use<> {
    let left = i32::from(sprite.x);
    let first_entry = 0x10 + usize::from(sprite.attributes & 3) * 4;
    let rows = sprite.rows.into_iter().zip(i32::from(sprite.y)..);
    rows.flat_map(move |([low, high], y)| {
        let color_of = move |column: i32| usize::from(low >> (7 - column) & 1 | (high >> (7 - column) & 1) << 1);
        let opaque = (0..8).filter(move |&column| color_of(column) != 0);
        opaque.map(move |column| ([left + column, y], first_entry + color_of(column)))
    })
}

/// The sprites that make up one figure lie edge to edge on a grid.
fn adjoin(first: Rect, second: Rect) -> bool {
    matches!(((first.x - second.x).abs(), (first.y - second.y).abs()), (0 | 8, dy) if dy == 0 || dy == first.h)
}

/// The sprite that is nearest to the middle of an area, and those that it is joined to.
pub fn figure_under(area: Rect, sprites: &[Sprite]) -> Vec<Sprite> {
    let distance = |sprite: &&Sprite| {
        let [x, y] = bounds(sprite).centre();
        (x - area.centre()[0]).abs() as u32 + (y - area.centre()[1]).abs() as u32
    };
    let touching = sprites.iter().filter(|sprite| bounds(sprite).overlaps(area));
    let mut figure: Vec<&Sprite> = touching.min_by_key(distance).into_iter().collect();
    while let Some(next) = sprites
        .iter()
        .find(|sprite| !figure.contains(sprite) && figure.iter().any(|part| adjoin(bounds(part), bounds(sprite))))
    {
        figure.push(next);
    }
    sprites
        .iter()
        .filter(|sprite| figure.contains(sprite))
        .cloned()
        .collect()
}

/// Some sprites alone on nothing, and the bounds of their opaque pixels on screen.
pub fn picture_of(sprites: &[Sprite], host: &Host) -> Option<(Canvas, Rect)> {
    let area = Rect::around(sprites.iter().flat_map(pixels).map(|(pixel, _)| pixel))?;
    let colors = host.console.chip(Memory::Palette);
    let mut canvas = Canvas::filled(area.w as usize, area.h as usize, [0; 4]);
    for ([x, y], entry) in sprites.iter().rev().flat_map(pixels) {
        canvas.pixels[((y - area.y) * area.w + x - area.x) as usize] = host.palette.color(colors[entry], 0);
    }
    Some((canvas, area))
}

/// Paints what the limit of eight sprites on a line has left out of the picture. The game sees nothing of it.
pub fn paint_dropped(canvas: &mut Canvas, host: &Host) {
    let picture = host.console.picture();
    let colors = host.console.chip(Memory::Palette);
    let mut on_line = [0; HEIGHT + 16];
    let mut is_taken = vec![false; canvas.pixels.len()];
    for sprite in on_screen(&host.console) {
        for count in &mut on_line[usize::from(sprite.y)..][..sprite.height.into()] {
            *count += 1;
        }
        for ([x, y], entry) in pixels(&sprite) {
            let index = y as usize * canvas.width + x as usize;
            if !canvas.bounds().contains([x, y]) || std::mem::replace(&mut is_taken[index], true) {
                continue;
            }
            let is_hidden = sprite.attributes & BEHIND_BACKGROUND != 0 && picture.indices[index] != colors[0];
            let is_rendered = picture.scroll(y as usize).is_some();
            if on_line[y as usize] > SPRITES_A_LINE && is_rendered && !is_hidden {
                canvas.pixels[index] = host.palette.color(colors[entry], picture.emphasis[index]);
            }
        }
    }
}
