//! What scripts record.

use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};

use crate::{Geometry, Rect};

pub type Name = Arc<str>;

/// A thing in the game, followed from frame to frame.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Object {
    pub kind: Name,
    pub id: Option<i64>,
}

impl std::fmt::Display for Object {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.id {
            Some(id) => write!(out, "{} {id}", self.kind),
            None => write!(out, "{}", self.kind),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "ShapeFields")]
pub struct Shape {
    pub geometry: Geometry,
    pub object: Object,
}

/// One run of a collision routine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    pub frame: u64,
    pub routine: Name,
    #[serde(default)]
    pub pc: u16,
    pub prg: Option<u32>,
    pub hit: bool,
    pub a: Shape,
    pub b: Shape,
    /// The CPU cycle at which it began, and how many it took if the script saw its end.
    #[serde(default)]
    pub cycle: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cycles: Option<u32>,
    /// Whether the shapes overlapped before their fractions of a pixel were dropped, if they had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exact_overlap: Option<bool>,
}

impl Test {
    pub fn shapes(&self) -> [&Shape; 2] {
        [&self.a, &self.b]
    }

    pub fn gap(&self) -> i32 {
        self.a.geometry.gap(&self.b.geometry)
    }

    /// Whether the verdict is not what the shapes say, which means a wrong script or a quirk of the game.
    /// A tile may be empty, so overlapping one need not be a hit.
    pub fn disagrees(&self) -> bool {
        let agrees = self.hit == self.a.geometry.overlaps(&self.b.geometry) || self.exact_overlap == Some(self.hit);
        !agrees && (self.hit || !self.involves_tile())
    }

    /// Whether the four gaps are within a pixel of another test's, modulo 256 and with either shape first.
    pub fn has_gaps_of(&self, other: &Self) -> bool {
        let gaps = |a: &Shape, b: &Shape| a.geometry.bounds().gaps(b.geometry.bounds());
        let alike = |theirs: [i32; 4]| {
            gaps(&self.a, &self.b)
                .iter()
                .zip(theirs)
                .all(|(ours, theirs)| ((ours - theirs) as i8).unsigned_abs() <= 1)
        };
        alike(gaps(&other.a, &other.b)) || alike(gaps(&other.b, &other.a))
    }

    pub fn involves_tile(&self) -> bool {
        self.shapes()
            .iter()
            .any(|shape| matches!(shape.geometry, Geometry::Tile(_)))
    }
}

/// A shape against the opaque pixels of the sprites that it sits on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpriteFit {
    pub shape: Shape,
    pub sprite: Rect,
    pub opaque: u32,
    pub covered: u32,
}

/// What a trace says of a frame besides its tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FrameNote {
    pub frame: u64,
    /// The game did not read the controller.
    pub lag: bool,
    /// A known sign of harm to the player showed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hurt: bool,
    /// Player 1's buttons: A, B, Select, Start, Up, Down, Left and Right from bit 0 up.
    pub buttons: u8,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shown: Vec<Shape>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fits: Vec<SpriteFit>,
}

impl Serialize for Shape {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("shape", self.geometry.name())?;
        let mut numbers = |fields: &[(&str, i32)]| {
            fields
                .iter()
                .try_for_each(|(key, value)| map.serialize_entry(key, value))
        };
        match self.geometry {
            Geometry::Box(Rect { x, y, w, h }) | Geometry::Tile(Rect { x, y, w, h }) => {
                numbers(&[("x", x), ("y", y), ("w", w), ("h", h)])?
            }
            Geometry::Point([x, y]) => numbers(&[("x", x), ("y", y)])?,
            Geometry::Line([[x, y], [x2, y2]]) => numbers(&[("x", x), ("y", y), ("x2", x2), ("y2", y2)])?,
            Geometry::Circle { centre: [x, y], radius } => numbers(&[("x", x), ("y", y), ("r", radius)])?,
            Geometry::Polygon(ref corners) => map.serialize_entry("points", corners)?,
        }
        map.serialize_entry("kind", &self.object.kind)?;
        if let Some(id) = self.object.id {
            map.serialize_entry("id", &id)?;
        }
        map.end()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Form {
    Box,
    Tile,
    Point,
    Line,
    Circle,
    Polygon,
}

#[derive(Deserialize)]
struct ShapeFields {
    shape: Form,
    x: Option<f64>,
    y: Option<f64>,
    w: Option<f64>,
    h: Option<f64>,
    x2: Option<f64>,
    y2: Option<f64>,
    r: Option<f64>,
    points: Option<Vec<[f64; 2]>>,
    kind: Option<Name>,
    id: Option<i64>,
}

impl TryFrom<ShapeFields> for Shape {
    type Error = String;

    fn try_from(fields: ShapeFields) -> Result<Self, String> {
        let need = |value: Option<f64>, name: &str| {
            value
                .map(Geometry::coordinate)
                .ok_or_else(|| format!("a shape lacks `{name}`"))
        };
        let at = || Ok::<_, String>([need(fields.x, "x")?, need(fields.y, "y")?]);
        let rect = || {
            at().and_then(|[x, y]| {
                Ok(Rect {
                    x,
                    y,
                    w: need(fields.w, "w")?,
                    h: need(fields.h, "h")?,
                })
            })
        };
        let geometry = match fields.shape {
            Form::Box => Geometry::Box(rect()?),
            Form::Tile => Geometry::Tile(rect()?),
            Form::Point => Geometry::Point(at()?),
            Form::Line => Geometry::Line([at()?, [need(fields.x2, "x2")?, need(fields.y2, "y2")?]]),
            Form::Circle => Geometry::Circle {
                centre: at()?,
                radius: need(fields.r, "r")?,
            },
            Form::Polygon => match &fields.points {
                Some(points) if (1..=Geometry::MOST_CORNERS).contains(&points.len()) => {
                    Geometry::Polygon(points.iter().map(|point| point.map(Geometry::coordinate)).collect())
                }
                _ => return Err(format!("a polygon needs 1 to {} `points`", Geometry::MOST_CORNERS)),
            },
        };
        Ok(Self {
            geometry,
            object: Object {
                kind: fields.kind.unwrap_or_else(|| "object".into()),
                id: fields.id,
            },
        })
    }
}
