//! Pictures of the PPU's memories.

use hitscope_collide::Rgba;
use hitscope_core::{Console, Memory, PpuRegisters};
use hitscope_lua::Host;
use hitscope_overlay::Canvas;

pub const SHEET_COLUMNS: usize = 16;
pub const SHEET_CELL: [usize; 2] = [10, 18];

fn palette(host: &Host, number: usize) -> [Rgba; 4] {
    [0, number * 4 + 1, number * 4 + 2, number * 4 + 3]
        .map(|entry| host.palette.color(host.console.chip(Memory::Palette)[entry], 0))
}

fn draw_row(pixels: &mut [Rgba], [low, high]: [u8; 2], colours: &[Rgba; 4]) {
    for (bit, pixel) in pixels[..8].iter_mut().rev().enumerate() {
        *pixel = colours[usize::from(low >> bit & 1 | (high >> bit & 1) << 1)];
    }
}

/// The frontmost sprite that covers a pixel.
pub fn sprite_at(console: &Console, [x, y]: [i32; 2]) -> Option<u8> {
    (0..64).find(|&index| {
        let sprite = console.sprite(index);
        (0..8).contains(&(x - i32::from(sprite.x))) && (0..sprite.height.into()).contains(&(y - i32::from(sprite.y)))
    })
}

/// All 64 sprites in a grid.
pub fn sprite_sheet(host: &Host) -> Canvas {
    let width = SHEET_COLUMNS * SHEET_CELL[0];
    let height = 64 / SHEET_COLUMNS * SHEET_CELL[1];
    let mut pixels = vec![[22, 27, 36, 255]; width * height];
    for index in 0..64 {
        let sprite = host.console.sprite(index as u8);
        let mut colours = palette(host, 4 + usize::from(sprite.attributes & 3));
        colours[0] = [8, 10, 14, 255];
        let corner = (index / SHEET_COLUMNS * SHEET_CELL[1] + 1) * width + index % SHEET_COLUMNS * SHEET_CELL[0] + 1;
        for (row, planes) in sprite.rows.into_iter().enumerate() {
            draw_row(
                &mut pixels[corner + row * width..],
                if sprite.y < 240 { planes } else { [0, 0] },
                &colours,
            );
        }
    }
    Canvas { width, height, pixels }
}

/// The four nametables, with the patterns that are mapped now.
pub fn nametables(host: &mut Host) -> Canvas {
    let registers = host.console.ppu_registers();
    screens(host, registers)
}

/// The same, for PPU registers that have been read.
pub fn screens(host: &Host, ppu: PpuRegisters) -> Canvas {
    const WIDTH: usize = 512;
    const HEIGHT: usize = 480;

    let patterns = usize::from(ppu.control & 0x10) << 8;
    let read = |address| host.console.read(Memory::Ppu, address).unwrap_or(0);
    let palettes = [0, 1, 2, 3].map(|number| palette(host, number));
    let mut pixels = vec![[0; 4]; WIDTH * HEIGHT];
    for screen in 0..4 {
        let base = 0x2000 + screen * 0x400;
        for cell in 0..960 {
            let column = cell % 32;
            let row = cell / 32;
            let attribute = read(base + 0x3C0 + row / 4 * 8 + column / 4) >> ((row & 2) * 2 + (column & 2)) & 3;
            let pattern = patterns + usize::from(read(base + cell)) * 16;
            let corner = (screen / 2 * 240 + row * 8) * WIDTH + screen % 2 * 256 + column * 8;
            for line in 0..8 {
                let planes = [read(pattern + line), read(pattern + line + 8)];
                draw_row(
                    &mut pixels[corner + line * WIDTH..],
                    planes,
                    &palettes[usize::from(attribute)],
                );
            }
        }
    }
    Canvas {
        width: WIDTH,
        height: HEIGHT,
        pixels,
    }
}

/// Both pattern tables as they are mapped now, side by side, in one of the eight palettes.
pub fn patterns(host: &Host, palette_number: usize) -> Canvas {
    const WIDTH: usize = 256;
    const HEIGHT: usize = 128;

    let colours = palette(host, palette_number);
    let read = |address| host.console.read(Memory::Ppu, address).unwrap_or(0);
    let mut pixels = vec![[0; 4]; WIDTH * HEIGHT];
    for tile in 0..512 {
        let corner = tile % 256 / 16 * 8 * WIDTH + tile / 256 * 128 + tile % 16 * 8;
        for line in 0..8 {
            let planes = [read(tile * 16 + line), read(tile * 16 + line + 8)];
            draw_row(&mut pixels[corner + line * WIDTH..], planes, &colours);
        }
    }
    Canvas {
        width: WIDTH,
        height: HEIGHT,
        pixels,
    }
}
