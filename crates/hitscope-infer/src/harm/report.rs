//! A harm as users see it: in JSON, in words and on the picture.

use hitscope_collide::{Geometry, Object, Rect, Rgba, Shape, Test};
use hitscope_overlay::Mark;
use hitscope_profile::Edge;
use serde::Serialize;

use super::Signal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Object,
    Terrain,
    Fall,
    /// Not the player's place: a timer, for one.
    Other,
    Unknown,
}

/// The least move of the player, made before `frame`, with which the harm does not come when it did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Escape {
    pub dx: i32,
    pub dy: i32,
    pub frame: u64,
}

/// A branch that, when it is forced the other way, leaves the player unhurt and in control.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Branch {
    #[serde(flatten)]
    pub edge: Edge,
    pub instruction: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Harm {
    /// The frame in which the game decided.
    pub frame: u64,
    /// The frame on whose picture the shapes belong: the same, or the one before if the game turns its picture off.
    pub picture: u64,
    pub cause: Cause,
    pub player: Option<Shape>,
    pub by: Option<Shape>,
    /// Whether the shapes are a script's. Otherwise they are fitted to the sprites and the escapes.
    pub exact: bool,
    pub overlap: Option<Rect>,
    pub escape: Option<Escape>,
    pub branch: Option<Branch>,
    pub signal: Signal,
}

fn shape(kind: &str, geometry: Geometry) -> Shape {
    let object = Object {
        kind: kind.into(),
        id: None,
    };
    Shape { geometry, object }
}

impl Harm {
    pub(super) fn set_touch(&mut self, cause: Cause, player: Rect, by: Option<Rect>) {
        self.cause = cause;
        self.player = Some(shape("player", Geometry::Box(player)));
        self.overlap = by.and_then(|by| by.intersection(player));
        self.by = by.map(|by| match cause {
            Cause::Terrain => shape("terrain", Geometry::Tile(by)),
            _ => shape("object", Geometry::Box(by)),
        });
    }

    /// Takes the shapes of a script's test, if it is of the same touch.
    pub fn adopt(&mut self, test: &Test) {
        let distance = |shape: &Shape| {
            let [x, y] = shape.geometry.bounds().centre();
            let [our_x, our_y] = self.player.as_ref()?.geometry.bounds().centre();
            Some((x - our_x).hypot(y - our_y))
        };
        let is_swapped = distance(&test.b) < distance(&test.a) && &*test.a.object.kind != "player";
        let [player, by] = if is_swapped {
            [&test.b, &test.a]
        } else {
            [&test.a, &test.b]
        };
        self.cause = match by.geometry {
            Geometry::Tile(_) => Cause::Terrain,
            _ => Cause::Object,
        };
        self.overlap = player.geometry.bounds().intersection(by.geometry.bounds());
        self.player = Some(player.clone());
        self.by = Some(by.clone());
        self.exact = true;
    }

    /// The least move that avoids it.
    pub fn pixels(&self) -> Option<i32> {
        self.escape.map(|escape| escape.dx.abs() + escape.dy.abs())
    }

    pub fn headline(&self) -> String {
        // Control is taken for other reasons too.
        let is_sure = self.branch.is_some() && !matches!(self.signal, Signal::Takes(_));
        let what = match self.cause {
            Cause::Object => "an object hurt the player",
            Cause::Terrain => "the terrain hurt the player",
            Cause::Fall => "the player fell off the screen",
            Cause::Other => "the player was hurt by something that no move avoids, such as a timer",
            Cause::Unknown if !is_sure => "the player may have been hurt, but hitscope cannot tell",
            Cause::Unknown => "the player was hurt, but hitscope cannot tell by what",
        };
        format!("In frame {} {what}.", self.frame)
    }

    /// The evidence, a sentence to a line.
    pub fn details(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let (Some(player), Some(by)) = (&self.player, &self.by) {
            let source = if self.exact {
                "The script says that"
            } else {
                "By the sprites and the escapes,"
            };
            lines.push(format!(
                "{source} the player's {} met the {}'s {}.",
                player.geometry, by.object.kind, by.geometry
            ));
        }
        lines.push(match self.escape {
            Some(escape) => format!(
                "Moved {} before frame {}, the player is not hurt then.",
                escape.words(),
                escape.frame
            ),
            None => "No move of the player was found that avoids it.".into(),
        });
        lines.push(match &self.branch {
            Some(Branch { edge, instruction }) => format!(
                "{instruction} at ${:04X} decided: it was {}, and forced the other way it leaves the player unhurt.",
                edge.pc,
                if edge.is_taken { "taken" } else { "not taken" }
            ),
            None => "No single branch was found that avoids it.".into(),
        });
        lines.push(match self.signal {
            Signal::Falls { address, from, to } => {
                format!("${address:04X}, the health or lives, fell from {from} to {to}.")
            }
            Signal::Blinks { address } => format!("${address:04X} began to count down while the player blinks."),
            Signal::Takes(edge) => format!("The code after ${:04X} took control from the player.", edge.pc),
            Signal::PutsBack(edge) => format!("The code after ${:04X} put the player back.", edge.pc),
        });
        lines
    }

    /// They belong on the harm's `picture`. Its sprites are a step behind the positions that were tested, but
    /// by the next the culprit may be gone and the player hidden.
    pub fn marks(&self) -> Vec<Mark> {
        const PLAYER: [u8; 3] = [0x40, 0xE0, 0x60];
        const CULPRIT: [u8; 3] = [0xFF, 0x40, 0x40];
        const OVERLAP: [u8; 3] = [0xFF, 0xF0, 0x40];

        let mark = |geometry: Geometry, [r, g, b]: [u8; 3], opacity: u8| {
            let outline: Rgba = [r, g, b, 0xFF];
            let fill = [r, g, b, opacity];
            Mark::Shape {
                geometry,
                outline,
                fill,
            }
        };
        let mut marks = Vec::new();
        marks.extend(self.by.iter().map(|by| mark(by.geometry.clone(), CULPRIT, 0x30)));
        marks.extend(self.player.iter().map(|it| mark(it.geometry.clone(), PLAYER, 0x30)));
        marks.extend(self.overlap.map(|area| mark(Geometry::Box(area), OVERLAP, 0xA0)));
        marks
    }
}

impl Escape {
    fn words(&self) -> String {
        let pixels = self.dx.abs() + self.dy.abs();
        let way = match (self.dx.signum(), self.dy.signum()) {
            (-1, _) => "left",
            (1, _) => "right",
            (_, -1) => "up",
            _ => "down",
        };
        format!("{pixels} px {way}")
    }
}
