//! Compares shapes with the opaque pixels of the sprites under them.

use hitscope_collide::{Geometry, Rect, Shape, SpriteFit};
use hitscope_core::Sprite;
use hitscope_overlay::Style;

use crate::Host;

/// A prime, so that it meets every phase of a test that runs in turns.
const EVERY_FRAMES: u64 = 7;
/// No one object is taken to be larger.
const LARGEST_OBJECT: i32 = 72;

fn bounds(sprite: &Sprite) -> Rect {
    Rect {
        x: sprite.x.into(),
        y: sprite.y.into(),
        w: 8,
        h: sprite.height.into(),
    }
}

/// The sprites that make up one figure lie edge to edge on a grid.
fn adjoin(first: Rect, second: Rect) -> bool {
    matches!(((first.x - second.x).abs(), (first.y - second.y).abs()), (0 | 8, dy) if dy == 0 || dy == first.h)
}

fn fit(shape: &Shape, sprites: &[Sprite]) -> Option<SpriteFit> {
    let area = shape.geometry.bounds();
    let distance = |sprite: &&Sprite| {
        bounds(sprite)
            .centre()
            .iter()
            .zip(area.centre())
            .map(|(ours, theirs)| (ours - theirs).abs() as u32)
            .sum::<u32>()
    };
    let mut figure = vec![
        sprites
            .iter()
            .filter(|sprite| bounds(sprite).overlaps(area))
            .min_by_key(distance)?,
    ];
    while let Some(next) = sprites
        .iter()
        .find(|sprite| !figure.contains(sprite) && figure.iter().any(|part| adjoin(bounds(part), bounds(sprite))))
    {
        figure.push(next);
    }
    let pixels = figure.iter().flat_map(|sprite| {
        let rows = sprite.rows.into_iter().zip(i32::from(sprite.y)..);
        rows.flat_map(move |([low, high], y)| {
            (0..8)
                .filter(move |bit| (low | high) << bit & 0x80 != 0)
                .map(move |bit| [i32::from(sprite.x) + bit, y])
        })
    });
    let sprite = Rect::around(pixels.clone()).filter(|sprite| sprite.w.max(sprite.h) <= LARGEST_OBJECT)?;
    let covered = pixels.clone().filter(|&pixel| area.contains(pixel)).count() as u32;
    Some(SpriteFit {
        shape: shape.clone(),
        sprite,
        opaque: pixels.count() as u32,
        covered,
    })
}

pub(crate) fn measure(host: &mut Host) {
    if !host.console.frame().is_multiple_of(EVERY_FRAMES) || host.recorder.scene.tests.is_empty() {
        return;
    }
    let sprites: Vec<Sprite> = (0..64)
        .map(|index| host.console.sprite(index))
        .filter(|sprite| sprite.y < 240)
        .collect();
    let shapes = host.recorder.scene.shapes(&host.kinds, &Style::default());
    let boxes = shapes
        .iter()
        .map(|(shape, _)| *shape)
        .filter(|shape| matches!(shape.geometry, Geometry::Box(_) | Geometry::Point(_)));
    // Where two objects touch, their sprites cannot be told apart.
    let alone = |shape: &&Shape| {
        shapes.iter().all(|(other, _)| {
            other.object == shape.object || !other.geometry.bounds().overlaps(shape.geometry.bounds().grown(4))
        })
    };
    let fits = boxes
        .take(64)
        .filter(alone)
        .filter_map(|shape| fit(shape, &sprites))
        .collect();
    if let Some(note) = host.recorder.note_mut() {
        note.fits = fits;
    }
}
