//! How terrain and effects look.

use hitscope_collide::{Cell, Effect, Geometry, Rect, Rgba};
use rustc_hash::FxHashMap;

use crate::scene::faded;
use crate::{Mark, Style};

const SOLID: Rgba = [120, 255, 170, 255];
const HARMFUL: Rgba = [255, 40, 160, 255];
const SPECIAL: Rgba = [200, 150, 255, 255];
const UNKNOWN: Rgba = [150, 150, 150, 140];
/// It sets a line off from a background of its own colour.
const SHADOW: Rgba = [0, 0, 0, 170];
const TINT: f32 = 0.3;
const PLATFORM_THICKNESS: i32 = 2;
const UP: [i32; 2] = [0, -1];

pub fn effect_color(effect: Effect) -> Rgba {
    match effect {
        Effect::Hurts => HARMFUL,
        Effect::HurtsOther => [255, 150, 30, 255],
        Effect::Collects => [60, 230, 255, 255],
        Effect::Supports => SOLID,
        _ => Style::HIT,
    }
}

/// Cells of one class that follow each other in a row, as one.
fn joined(cells: &[Cell]) -> Vec<Cell> {
    let mut runs: Vec<Cell> = Vec::new();
    for cell in cells {
        let continues = |run: &&mut Cell| {
            run.class == cell.class
                && Rect {
                    x: run.area.x + run.area.w,
                    w: cell.area.w,
                    ..run.area
                } == cell.area
        };
        match runs.last_mut().filter(continues) {
            Some(run) => run.area.w += cell.area.w,
            None => runs.push(cell.clone()),
        }
    }
    runs
}

fn color_of(class: &str) -> Rgba {
    match class {
        "solid" | "platform" => SOLID,
        "unknown" => UNKNOWN,
        "hazard" => HARMFUL,
        _ => SPECIAL,
    }
}

fn patch(area: Rect, color: Rgba) -> Mark {
    Mark::Shape {
        geometry: Geometry::Tile(area),
        outline: color,
        fill: color,
    }
}

/// The strip, `depth` pixels deep, along the side of an area that faces a neighbour.
fn side(area: Rect, [right, down]: [i32; 2], depth: i32) -> Rect {
    let w = if right == 0 { area.w } else { depth };
    let h = if down == 0 { area.h } else { depth };
    let x = if right > 0 { area.x + area.w - w } else { area.x };
    let y = if down > 0 { area.y + area.h - h } else { area.y };
    Rect { x, y, w, h }
}

/// A tint over each stretch of one class, and a line around it. A platform has only its top. These go under the tests'
/// own marks.
pub fn terrain_marks(cells: &[Cell]) -> Vec<Mark> {
    let mut marks = Vec::with_capacity(cells.len());
    for run in joined(cells).iter().filter(|run| &*run.class != "platform") {
        marks.push(patch(run.area, faded(color_of(&run.class), TINT)));
    }

    let classes: FxHashMap<[i32; 2], &str> = cells
        .iter()
        .map(|cell| ([cell.area.x, cell.area.y], &*cell.class))
        .collect();
    for Cell { area, class } in cells {
        let (directions, depth): (&[[i32; 2]], i32) = match &**class {
            "unknown" => continue,
            "platform" => (&[UP], PLATFORM_THICKNESS),
            _ => (&[UP, [0, 1], [-1, 0], [1, 0]], 1),
        };
        for &direction @ [right, down] in directions {
            let neighbour = classes.get(&[area.x + right * area.w, area.y + down * area.h]);
            // Platforms of whole cells can be stacked, but a tile of eight pixels is the lower half of one.
            let is_inside = neighbour == Some(&&**class) && (depth == 1 || area.h <= 8);
            if !is_inside {
                marks.push(patch(side(*area, direction, depth + 1), SHADOW));
                marks.push(patch(side(*area, direction, depth), color_of(class)));
            }
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Canvas;

    #[test]
    fn a_wall_is_outlined_as_a_whole() {
        let cell = |x| Cell {
            area: Rect { x, y: 0, w: 8, h: 8 },
            class: "solid".into(),
        };
        let mut canvas = Canvas {
            width: 24,
            height: 8,
            pixels: vec![[0, 0, 0, 255]; 24 * 8],
        };
        canvas.draw(&terrain_marks(&[cell(0), cell(8)]), 1);
        let is_outline = |&x: &usize| canvas.pixels[4 * 24 + x] == SOLID;
        assert_eq!((0..24).filter(is_outline).collect::<Vec<_>>(), [0, 15]);
    }
}
