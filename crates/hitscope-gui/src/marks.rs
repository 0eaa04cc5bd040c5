//! The overlay's marks, drawn at the window's resolution.

use egui::emath::RectTransform;
use egui::{FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, pos2, vec2};
use hitscope_collide::Geometry;
use hitscope_overlay::{GLYPH, Mark};

use crate::theme::color;

pub fn area(rect: hitscope_collide::Rect) -> Rect {
    Rect::from_min_size(pos2(rect.x as f32, rect.y as f32), vec2(rect.w as f32, rect.h as f32))
}

fn pixel_centre([x, y]: [i32; 2]) -> Pos2 {
    pos2(x as f32 + 0.5, y as f32 + 0.5)
}

pub fn paint(painter: &Painter, view: RectTransform, mark: &Mark) {
    let pixel = view.scale().y;
    let pen = |outline| Stroke::new(pixel.clamp(1.0, 2.0), color(outline));
    let oval = |bounds: hitscope_collide::Rect, outline, fill| {
        let rect = view.transform_rect(area(bounds));
        painter.extend([
            Shape::ellipse_filled(rect.center(), rect.size() / 2.0, color(fill)),
            Shape::ellipse_stroke(rect.center(), rect.size() / 2.0, pen(outline)),
        ]);
    };
    match *mark {
        Mark::Shape {
            ref geometry,
            outline,
            fill,
        } => match geometry {
            Geometry::Box(rect) | Geometry::Tile(rect) => {
                _ = painter.rect(
                    view.transform_rect(area(*rect)),
                    0.0,
                    color(fill),
                    pen(outline),
                    StrokeKind::Inside,
                )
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
                painter.rect_filled(view.transform_rect(area(geometry.bounds())), 0.0, color(outline));
            }
            Geometry::Line(ends) => {
                _ = painter.line_segment(
                    ends.map(|end| view * pixel_centre(end)),
                    Stroke::new(pixel.max(1.0), color(outline)),
                )
            }
            Geometry::Circle { .. } => oval(geometry.bounds(), outline, fill),
            Geometry::Polygon(corners) => {
                _ = painter.add(Shape::convex_polygon(
                    corners.iter().map(|&corner| view * pixel_centre(corner)).collect(),
                    color(fill),
                    pen(outline),
                ))
            }
        },
        Mark::Ellipse { corners, outline, fill } => oval(
            hitscope_collide::Rect::around(corners).unwrap_or_default(),
            outline,
            fill,
        ),
        Mark::Link { ends, color: link } => {
            _ = painter.line_segment(ends.map(|end| view * Pos2::from(end)), Stroke::new(1.2, color(link)))
        }
        Mark::Text {
            at: [x, y],
            ref text,
            color: ink,
            background,
        } => {
            // Whole sizes, so that a zoom does not fill the font's atlas.
            let galley = painter.layout_no_wrap(
                text.clone(),
                FontId::monospace((GLYPH[1] as f32 * 0.9 * pixel).round().clamp(4.0, 96.0)),
                color(ink),
            );
            let corner = view * pos2(x as f32, y as f32);
            painter.rect_filled(Rect::from_min_size(corner, galley.size()), 0.0, color(background));
            painter.galley(corner, galley, color(ink));
        }
        Mark::Image {
            at: [left, top],
            width,
            ref pixels,
        } => {
            let mut mesh = Mesh::default();
            for (row, y) in pixels.chunks(width.max(1)).zip(top..240) {
                row.chunk_by(|a, b| a == b).fold(left, |x, run| {
                    mesh.add_colored_rect(
                        view.transform_rect(area(hitscope_collide::Rect {
                            x,
                            y,
                            w: run.len() as i32,
                            h: 1,
                        })),
                        color(run[0]),
                    );
                    x + run.len() as i32
                });
            }
            painter.add(mesh);
        }
    }
}
