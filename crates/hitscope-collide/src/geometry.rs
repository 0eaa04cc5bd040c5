//! Shapes in screen pixels, and the distance between two of them.

use serde::{Deserialize, Serialize};

/// Covers `x <= px < x + w` and `y <= py < y + h`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
}

impl Rect {
    /// The smallest that holds these pixels.
    pub fn around(pixels: impl IntoIterator<Item = [i32; 2]>) -> Option<Self> {
        pixels
            .into_iter()
            .map(|[x, y]| Self { x, y, w: 1, h: 1 })
            .reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        Self {
            x,
            y,
            w: (self.x + self.w).max(other.x + other.w) - x,
            h: (self.y + self.h).max(other.y + other.h) - y,
        }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let w = (self.x + self.w).min(other.x + other.w) - x;
        let h = (self.y + self.h).min(other.y + other.h) - y;
        (w > 0 && h > 0).then_some(Self { x, y, w, h })
    }

    pub fn moved(self, [dx, dy]: [i32; 2]) -> Self {
        Self {
            x: self.x + dx,
            y: self.y + dy,
            ..self
        }
    }

    /// The pixel at its centre.
    pub fn middle(self) -> [i32; 2] {
        [self.x + self.w / 2, self.y + self.h / 2]
    }

    pub fn grown(self, by: i32) -> Self {
        Self {
            x: self.x - by,
            y: self.y - by,
            w: self.w + 2 * by,
            h: self.h + 2 * by,
        }
    }

    pub fn contains(self, [x, y]: [i32; 2]) -> bool {
        (self.x..self.x + self.w).contains(&x) && (self.y..self.y + self.h).contains(&y)
    }

    pub fn centre(self) -> [f32; 2] {
        [self.x as f32 + self.w as f32 / 2.0, self.y as f32 + self.h as f32 / 2.0]
    }

    /// How far `other` lies to the right, to the left, below and above. All negative: they overlap.
    pub fn gaps(self, other: Self) -> [i32; 4] {
        [
            other.x - self.x - self.w,
            self.x - other.x - other.w,
            other.y - self.y - self.h,
            self.y - other.y - other.h,
        ]
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.gaps(other).iter().all(|&gap| gap < 0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Geometry {
    Box(Rect),
    Tile(Rect),
    Point([i32; 2]),
    Line([[i32; 2]; 2]),
    Circle {
        centre: [i32; 2],
        radius: i32,
    },
    /// Convex, through the centres of these pixels.
    Polygon(Vec<[i32; 2]>),
}

impl Geometry {
    /// Coordinates and sizes are held within this, so that sums of them cannot overflow.
    pub const LIMIT: i32 = 1 << 20;
    pub const MOST_CORNERS: usize = 64;

    pub fn coordinate(value: f64) -> i32 {
        (value.floor() as i32).clamp(-Self::LIMIT, Self::LIMIT)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Box(_) => "box",
            Self::Tile(_) => "tile",
            Self::Point(_) => "point",
            Self::Line(_) => "line",
            Self::Circle { .. } => "circle",
            Self::Polygon(_) => "polygon",
        }
    }

    pub fn bounds(&self) -> Rect {
        match self {
            Self::Box(rect) | Self::Tile(rect) => *rect,
            &Self::Point([x, y]) => Rect { x, y, w: 1, h: 1 },
            Self::Line(ends) => Rect::around(*ends).unwrap_or_default(),
            &Self::Circle { centre: [x, y], radius } => Rect { x, y, w: 1, h: 1 }.grown(radius),
            Self::Polygon(corners) => Rect::around(corners.iter().copied()).unwrap_or_default(),
        }
    }

    pub fn moved(&self, by: [i32; 2]) -> Self {
        let point = |[x, y]: [i32; 2]| [x + by[0], y + by[1]];
        match self {
            Self::Box(rect) => Self::Box(rect.moved(by)),
            Self::Tile(rect) => Self::Tile(rect.moved(by)),
            Self::Point(at) => Self::Point(point(*at)),
            Self::Line(ends) => Self::Line(ends.map(point)),
            &Self::Circle { centre, radius } => Self::Circle {
                centre: point(centre),
                radius,
            },
            Self::Polygon(corners) => Self::Polygon(corners.iter().copied().map(point).collect()),
        }
    }

    pub fn is_rectangle(&self) -> bool {
        matches!(self, Self::Box(_) | Self::Tile(_) | Self::Point(_))
    }

    /// The centres of the corner pixels, and how far the shape reaches beyond them.
    fn hull(&self) -> (Vec<[i32; 2]>, i32) {
        match self {
            Self::Line(ends) => (ends.to_vec(), 0),
            Self::Circle { centre, radius } => (vec![*centre], *radius),
            Self::Polygon(corners) => (corners.clone(), 0),
            _ => {
                let Rect { x, y, w, h } = self.bounds();
                (vec![[x, y], [x + w - 1, y], [x + w - 1, y + h - 1], [x, y + h - 1]], 0)
            }
        }
    }

    /// The free pixels between two shapes along the axis that separates them best. Negative: minus the depth of overlap.
    pub fn gap(&self, other: &Self) -> i32 {
        if self.is_rectangle() && other.is_rectangle() {
            return self.bounds().gaps(other.bounds()).into_iter().max().unwrap_or(0);
        }
        let ((ours, our_reach), (theirs, their_reach)) = (self.hull(), other.hull());
        let mut axes = vec![[1, 0], [0, 1]];
        for hull in [&ours, &theirs] {
            axes.extend(
                hull.iter()
                    .zip(hull.iter().cycle().skip(1))
                    .map(|(from, to)| [from[1] - to[1], to[0] - from[0]]),
            );
        }
        if our_reach + their_reach > 0 {
            axes.extend(
                ours.iter()
                    .flat_map(|from| theirs.iter().map(move |to| [to[0] - from[0], to[1] - from[1]])),
            );
        }
        let separations = axes.into_iter().filter(|&axis| axis != [0, 0]).map(|axis| {
            let [dx, dy] = axis.map(f64::from);
            let span = |hull: &[[i32; 2]]| {
                let along = hull
                    .iter()
                    .map(|&[x, y]| (f64::from(x) * dx + f64::from(y) * dy) / dx.hypot(dy));
                along.fold((f64::MAX, f64::MIN), |(least, most), at| (least.min(at), most.max(at)))
            };
            let ((our_least, our_most), (their_least, their_most)) = (span(&ours), span(&theirs));
            (their_least - our_most).max(our_least - their_most)
        });
        separations.fold(-f64::from(Self::LIMIT), f64::max).round() as i32 - our_reach - their_reach - 1
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.bounds().overlaps(other.bounds()) && self.gap(other) < 0
    }
}

impl std::fmt::Display for Geometry {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Rect { x, y, w, h } = self.bounds();
        match self {
            Self::Point(_) => write!(out, "point at {x},{y}"),
            _ => write!(out, "{w}×{h} {} at {x},{y}", self.name()),
        }
    }
}
