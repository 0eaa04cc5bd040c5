//! How terrain and effects look.

use hitscope_collide::{Cell, Effect, Geometry, Rect, Rgba};

use crate::scene::faded;
use crate::{Mark, Style};

const SOLID: Rgba = [120, 255, 170, 255];
const HARMFUL: Rgba = [255, 40, 160, 255];
const SPECIAL: Rgba = [200, 150, 255, 255];
const PLATFORM_THICKNESS: i32 = 3;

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

/// These go under the tests' own marks.
pub fn terrain_marks(cells: &[Cell]) -> Vec<Mark> {
    let mut marks = Vec::with_capacity(cells.len());
    for cell in &joined(cells) {
        let (area, color) = match &*cell.class {
            "solid" => (cell.area, SOLID),
            "platform" => (
                Rect {
                    h: cell.area.h.min(PLATFORM_THICKNESS),
                    ..cell.area
                },
                SOLID,
            ),
            "unknown" => (cell.area, [150, 150, 150, 140]),
            "hazard" => (cell.area, HARMFUL),
            _ => (cell.area, SPECIAL),
        };
        marks.push(Mark::Shape {
            geometry: Geometry::Tile(area),
            outline: faded(color, 0.42),
            fill: faded(color, 0.3),
        });
    }
    marks
}
