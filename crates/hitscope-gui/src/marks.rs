//! The overlay's marks, drawn at the window's resolution.

use egui::emath::RectTransform;
use egui::{FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, pos2, vec2};
use hitscope_collide::{Geometry, Rgba};
use hitscope_overlay::{GLYPH, Mark};

use crate::theme::color;

pub fn area(rect: hitscope_collide::Rect) -> Rect {
    Rect::from_min_size(pos2(rect.x as f32, rect.y as f32), vec2(rect.w as f32, rect.h as f32))
}

fn pixel_centre([x, y]: [i32; 2]) -> Pos2 {
    pos2(x as f32 + 0.5, y as f32 + 0.5)
}

/// An outline is as wide as one of the picture's pixels, within limits.
fn pen(view: RectTransform, outline: Rgba) -> Stroke {
    Stroke::new(view.scale().y.clamp(1.0, 2.0), color(outline))
}

pub fn paint(painter: &Painter, view: RectTransform, mark: &Mark) {
    match *mark {
        Mark::Shape {
            ref geometry,
            outline,
            fill,
        } => shape(painter, view, geometry, outline, fill),
        Mark::Ellipse { corners, outline, fill } => {
            oval(
                painter,
                view,
                hitscope_collide::Rect::around(corners).unwrap_or_default(),
                outline,
                fill,
            );
        }
        Mark::Link { ends, color: link } => {
            painter.line_segment(ends.map(|end| view * Pos2::from(end)), Stroke::new(1.2, color(link)));
        }
        Mark::Text {
            at: [x, y],
            ref text,
            color: ink,
            background,
        } => {
            // Whole sizes, so that a zoom does not fill the font's atlas.
            let size = (GLYPH[1] as f32 * 0.9 * view.scale().y).round().clamp(4.0, 96.0);
            let galley = painter.layout_no_wrap(text.clone(), FontId::monospace(size), color(ink));
            let corner = view * pos2(x as f32, y as f32);
            painter.rect_filled(Rect::from_min_size(corner, galley.size()), 0.0, color(background));
            painter.galley(corner, galley, color(ink));
        }
        Mark::Image { at, width, ref pixels } => image(painter, view, at, width, pixels),
    }
}

fn oval(painter: &Painter, view: RectTransform, bounds: hitscope_collide::Rect, outline: Rgba, fill: Rgba) {
    let rect = view.transform_rect(area(bounds));
    painter.add(Shape::ellipse_filled(rect.center(), rect.size() / 2.0, color(fill)));
    painter.add(Shape::ellipse_stroke(
        rect.center(),
        rect.size() / 2.0,
        pen(view, outline),
    ));
}

fn shape(painter: &Painter, view: RectTransform, geometry: &Geometry, outline: Rgba, fill: Rgba) {
    let pixel = view.scale().y;
    let bounds = view.transform_rect(area(geometry.bounds()));
    match geometry {
        Geometry::Box(_) | Geometry::Tile(_) => {
            painter.rect(bounds, 0.0, color(fill), pen(view, outline), StrokeKind::Inside);
        }
        Geometry::Point(at) => {
            if fill[3] > 0 {
                painter.circle(
                    view * pixel_centre(*at),
                    pixel + 4.0,
                    color(fill),
                    Stroke::new(1.0, color(outline)),
                );
            }
            painter.rect_filled(bounds, 0.0, color(outline));
        }
        Geometry::Line(ends) => {
            painter.line_segment(
                ends.map(|end| view * pixel_centre(end)),
                Stroke::new(pixel.max(1.0), color(outline)),
            );
        }
        Geometry::Circle { .. } => oval(painter, view, geometry.bounds(), outline, fill),
        Geometry::Polygon(corners) => {
            let points = corners.iter().map(|&corner| view * pixel_centre(corner)).collect();
            painter.add(Shape::convex_polygon(points, color(fill), pen(view, outline)));
        }
    }
}

/// Each run of equal pixels is one rectangle.
fn image(painter: &Painter, view: RectTransform, [left, top]: [i32; 2], width: usize, pixels: &[Rgba]) {
    let mut mesh = Mesh::default();
    for (row, y) in pixels.chunks(width.max(1)).zip(top..240) {
        let mut x = left;
        for run in row.chunk_by(|pixel, next| pixel == next) {
            let rect = hitscope_collide::Rect {
                x,
                y,
                w: run.len() as i32,
                h: 1,
            };
            mesh.add_colored_rect(view.transform_rect(area(rect)), color(run[0]));
            x += rect.w;
        }
    }
    painter.add(mesh);
}
