//! Compares shapes with the opaque pixels of the sprites under them.

use hitscope_collide::{Geometry, Rect, Shape, SpriteFit};
use hitscope_core::Sprite;
use hitscope_overlay::Style;

use crate::{Host, sprites};

/// A prime, so that it meets every phase of a test that runs in turns.
const EVERY_FRAMES: u64 = 7;
/// No one object is taken to be larger.
const LARGEST_OBJECT: i32 = 72;

fn fit(shape: &Shape, sprites: &[Sprite]) -> Option<SpriteFit> {
    let area = shape.geometry.bounds();
    let figure = sprites::figure_under(area, sprites);
    let pixels = figure.iter().flat_map(sprites::pixels).map(|(pixel, _)| pixel);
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
    let sprites = sprites::on_screen(&host.console);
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
