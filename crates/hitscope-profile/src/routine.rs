//! A game's collision tests: of two objects, and of a point against a map.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use hitscope_collide::{Effect, Geometry, Name, Rect};
use hitscope_core::{Registers, Status};
use serde::{Deserialize, Serialize};

use crate::{Address, Formula, Register, Site, stored_as_text};

/// A test of two objects. With none of `hit`, `hit_at` and `miss_at`, the shapes give the verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Routine {
    /// Where a test begins. The formulas are worked out there.
    pub at: Site,
    pub hit: Option<Reading>,
    /// Code that only a hit reaches, and code that only a miss does.
    pub hit_at: Option<Site>,
    pub miss_at: Option<Site>,
    /// The sprite uploads between a test and the picture that it belongs to, if not one.
    pub delay: Option<u8>,
    #[serde(default, rename = "where", skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Value>,
    pub a: Side,
    pub b: Side,
    /// A test is recorded under the first that applies.
    pub roles: Vec<Role>,
    pub evidence: Option<Evidence>,
}

/// A named step of a routine's arithmetic, written as `name = formula`.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub name: Name,
    pub formula: Formula,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// One of 1×1 is a point.
    #[default]
    Box,
    Circle,
    /// The places that are at most `r` across and down from the middle.
    Diamond,
}

/// One of the two shapes of a test. `x` and `y` are a box's corner, or another form's middle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Side {
    pub shape: Option<Form>,
    pub id: Option<Formula>,
    pub x: Formula,
    pub y: Formula,
    pub w: Option<Formula>,
    pub h: Option<Formula>,
    pub r: Option<Formula>,
}

/// One meaning of a routine's tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    pub when: Option<Formula>,
    pub name: Name,
    #[serde(default)]
    pub effect: Effect,
    pub kinds: [Name; 2],
}

/// The experiments for and against a routine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub calls: u64,
    /// The share of edges at which the game's verdict flipped as predicted, lowered when few were tried.
    pub confidence: f64,
    pub edges_tried: u32,
    /// The share of calls whose shapes sat on their sprites.
    pub on_sprites: f64,
    /// The calls in which the game's verdict was not that of the shapes.
    pub disagreements: u64,
    /// The game keeps only the sum of the two sizes, which is shared out by the sprites.
    pub shares_sizes: bool,
    /// A checksum of the routine as it was found. If it no longer fits, the user has corrected the routine.
    pub as_found: Option<u32>,
}

/// A test of a point against a map of tiles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    pub name: Name,
    /// Where the tile has just been loaded, and into which register.
    pub at: Site,
    pub register: Register,
    /// The size of a tile.
    pub w: u8,
    pub h: u8,
    /// The first and the last of each run of tiles that the game treats unlike an empty one.
    pub solid: Vec<[u8; 2]>,
    /// The point on screen, from the game's own `x` and `y`.
    pub screen_x: Formula,
    pub screen_y: Formula,
    pub x: Vec<PointSource>,
    pub y: Vec<PointSource>,
    pub evidence: Option<Evidence>,
}

/// Where one coordinate of a lookup's point is caught, just before the game drops its low bits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PointSource {
    pub at: Site,
    /// Where it is, if not in A.
    pub ram: Option<Address>,
    /// It is the second of two points, which the lookups then take in turns.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub second: bool,
}

/// How a subroutine gives its verdict when it returns, written as `carry` or `not a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub register: Register,
    pub mask: u8,
    /// It is a hit when those bits are clear.
    pub is_negated: bool,
}

const READABLE: [(&str, Register, u8); 9] = [
    ("carry", Register::P, Status::CARRY.bits()),
    ("a", Register::A, 0xFF),
    ("zero", Register::P, Status::ZERO.bits()),
    ("negative", Register::P, Status::NEGATIVE.bits()),
    ("overflow", Register::P, Status::OVERFLOW.bits()),
    ("x", Register::X, 0xFF),
    ("y", Register::Y, 0xFF),
    ("interrupt", Register::P, 0x04),
    ("decimal", Register::P, 0x08),
];

impl Reading {
    /// Those that games use, the likeliest first.
    pub fn usual() -> impl Iterator<Item = Self> {
        let both_ways = |&(_, register, mask): &(&str, Register, u8)| {
            [false, true].map(|is_negated| Self {
                register,
                mask,
                is_negated,
            })
        };
        READABLE[..4].iter().flat_map(both_ways)
    }

    pub fn is_hit(self, cpu: Registers) -> bool {
        (self.register.of(cpu) & self.mask == 0) == self.is_negated
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let is_it = |&&(_, register, mask): &&(&str, Register, u8)| (register, mask) == (self.register, self.mask);
        let name = READABLE.iter().find(is_it).map_or("", |&(name, ..)| name);
        write!(out, "{}{name}", if self.is_negated { "not " } else { "" })
    }
}

impl FromStr for Reading {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let negated = text.strip_prefix("not ");
        let found = READABLE.iter().find(|(name, ..)| *name == negated.unwrap_or(text));
        let &(_, register, mask) =
            found.with_context(|| format!("`{text}` is no flag or register, such as `carry` or `not a`"))?;
        Ok(Self {
            register,
            mask,
            is_negated: negated.is_some(),
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} = {}", self.name, self.formula)
    }
}

impl FromStr for Value {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('=').filter(|(name, _)| Formula::is_name(name.trim()));
        let (name, formula) = parts.with_context(|| format!("`{text}` is not of the form `name = formula`"))?;
        Ok(Self {
            name: name.trim().into(),
            formula: formula.parse()?,
        })
    }
}

stored_as_text!(Reading);
stored_as_text!(Value);

impl Side {
    pub fn geometry(&self, evaluate: impl Fn(&Formula) -> i32) -> Geometry {
        let bounded = |formula: &Formula| evaluate(formula).clamp(-Geometry::LIMIT, Geometry::LIMIT);
        let size = |formula: &Option<Formula>| formula.as_ref().map_or(1, bounded);
        let x = bounded(&self.x);
        let y = bounded(&self.y);
        match self.shape.unwrap_or_default() {
            Form::Box => match [size(&self.w), size(&self.h)] {
                [1, 1] => Geometry::Point([x, y]),
                [w, h] => Geometry::Box(Rect { x, y, w, h }),
            },
            Form::Circle => Geometry::Circle {
                centre: [x, y],
                radius: size(&self.r),
            },
            Form::Diamond => {
                let steps = size(&self.r);
                Geometry::Polygon(vec![[x - steps, y], [x, y - steps], [x + steps, y], [x, y + steps]])
            }
        }
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        let optional = [&mut self.id, &mut self.w, &mut self.h, &mut self.r];
        [&mut self.x, &mut self.y]
            .into_iter()
            .chain(optional.into_iter().flatten())
    }
}

impl Routine {
    /// What tells it from the game's other routines. Inlined tests can share their entry, but not their hit.
    pub fn key(&self) -> Site {
        self.hit_at.unwrap_or(self.at)
    }

    pub fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        let values = self.values.iter_mut().map(|value| &mut value.formula);
        let conditions = self.roles.iter_mut().flat_map(|role| &mut role.when);
        let sides = self.a.formulas_mut().chain(self.b.formulas_mut());
        values.chain(sides).chain(conditions)
    }
}
