//! Routines and lookups whose names have been resolved, and the tests that they give.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use hitscope_collide::{Effect, Geometry, Name, Object, Rect, Shape};
use hitscope_core::Console;
use hitscope_profile::{Formula, Lookup, PointSource, Routine, Scope};
use serde::Deserialize;

use crate::recorder::NewTest;

const USUAL_DELAY: u8 = 1;
/// The ids of a map's tiles count this many to a row.
const TILES_A_ROW: i32 = 32;

type AddressOf<'a> = &'a dyn Fn(&str) -> Option<u16>;

/// One of several names, chosen by a formula. With a value that is not listed, no test is recorded.
#[derive(Clone, Deserialize)]
pub struct Choice {
    by: Formula,
    names: BTreeMap<i32, Name>,
}

/// They take the place of the name and the kinds of a routine's roles.
#[derive(Clone, Default, Deserialize)]
pub struct Choices {
    name: Option<Choice>,
    a: Option<Choice>,
    b: Option<Choice>,
}

impl Choices {
    pub(super) fn is_empty(&self) -> bool {
        self.name.is_none() && self.a.is_none() && self.b.is_none()
    }
}

/// The names that a choice can give, or else the one that stands without it.
fn names_of<'a>(choice: &'a Option<Choice>, otherwise: &'a Name) -> Vec<&'a Name> {
    match choice {
        Some(choice) => choice.names.values().collect(),
        None => vec![otherwise],
    }
}

pub(super) struct ReadyRoutine {
    pub routine: Routine,
    choices: Choices,
}

impl ReadyRoutine {
    pub fn new(described: &Routine, choices: &Choices, address_of: AddressOf) -> Result<Self> {
        let mut ready = Self {
            routine: described.clone(),
            choices: choices.clone(),
        };
        let resolved = ready.resolve(address_of);
        resolved.with_context(|| format!("the routine at {}", described.at))?;
        Ok(ready)
    }

    fn resolve(&mut self, address_of: AddressOf) -> Result<()> {
        ensure!(!self.routine.roles.is_empty(), "it has no role");
        let values = &Formula::resolve_values(&mut self.routine.values, address_of)?;
        let Choices { name, a, b } = &mut self.choices;
        let of_choices = [name, a, b].into_iter().flatten().map(|choice| &mut choice.by);
        for formula in self.routine.formulas_mut().chain(of_choices) {
            formula.resolve(&Scope { values, address_of })?;
        }
        Ok(())
    }

    pub fn effects(&self) -> impl Iterator<Item = (&Name, Effect)> {
        self.routine.roles.iter().flat_map(|role| {
            let names = names_of(&self.choices.name, &role.name);
            names.into_iter().map(|name| (name, role.effect))
        })
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Name> {
        self.routine.roles.iter().flat_map(|role| {
            let [a, b] = &role.kinds;
            [names_of(&self.choices.a, a), names_of(&self.choices.b, b)].concat()
        })
    }

    /// The console is at the routine's entry. `values` is only for its memory.
    pub fn test(&self, console: &Console, values: &mut Vec<i32>) -> Option<NewTest> {
        let routine = &self.routine;
        values.clear();
        for value in &routine.values {
            let number = value.formula.evaluate(console, values);
            values.push(number);
        }
        let evaluate = |formula: &Formula| formula.evaluate(console, values);
        let mut roles = routine.roles.iter();
        let role = roles.find(|role| role.when.as_ref().is_none_or(|when| evaluate(when) != 0))?;
        let choose = |choice: &Option<Choice>, otherwise: &Name| match choice {
            Some(choice) => choice.names.get(&evaluate(&choice.by)).cloned(),
            None => Some(otherwise.clone()),
        };
        let shape = |side: &hitscope_profile::Side, kind: Name| Shape {
            geometry: side.geometry(evaluate),
            object: Object {
                kind,
                id: Some(side.id.as_ref().map_or(0, evaluate).into()),
            },
        };
        // Until the game says otherwise.
        let assumed = match (routine.hit_at, routine.miss_at) {
            (Some(_), _) => Some(false),
            (None, Some(_)) => Some(true),
            (None, None) => None,
        };
        Some(NewTest {
            shapes: [
                shape(&routine.a, choose(&self.choices.a, &role.kinds[0])?),
                shape(&routine.b, choose(&self.choices.b, &role.kinds[1])?),
            ],
            routine: choose(&self.choices.name, &role.name)?,
            delay: routine.delay.unwrap_or(USUAL_DELAY),
            late: false,
            hit: assumed,
            exact_overlap: None,
        })
    }
}

/// The one or two points that a lookup has been given.
#[derive(Clone, Copy, Default)]
pub(super) struct Points {
    first: [u8; 2],
    second: [u8; 2],
    is_seconds_turn: bool,
}

impl Points {
    pub fn catch(&mut self, axis: usize, source: &PointSource, console: &Console) {
        let value = source.ram.map_or(console.registers().a, |at| console.peek(at.0));
        if !source.second {
            self.first[axis] = value;
        }
        self.second[axis] = value;
        self.is_seconds_turn = false;
    }

    pub fn take_turn(&mut self) -> [i32; 2] {
        let point = if self.is_seconds_turn { self.second } else { self.first };
        self.is_seconds_turn = !self.is_seconds_turn;
        point.map(i32::from)
    }
}

pub(super) struct ReadyLookup {
    pub lookup: Lookup,
    pub kinds: [Name; 2],
}

impl ReadyLookup {
    pub fn new(described: &Lookup, address_of: AddressOf) -> Result<Self> {
        let mut lookup = described.clone();
        let named = || format!("the lookup at {}", described.at);
        ensure!(lookup.w > 0 && lookup.h > 0, "{}: its tiles have no size", named());
        let values = &["x".into(), "y".into()];
        for formula in [&mut lookup.screen_x, &mut lookup.screen_y] {
            formula.resolve(&Scope { values, address_of }).with_context(named)?;
        }
        let kinds = ["feeler".into(), "tile".into()];
        Ok(Self { lookup, kinds })
    }

    pub fn test(&self, point: [i32; 2], console: &Console) -> NewTest {
        let lookup = &self.lookup;
        let [x, y] = point;
        let [w, h] = [lookup.w, lookup.h].map(i32::from);
        let place = |formula: &Formula| Geometry::coordinate(formula.evaluate(console, &point).into());
        let left = place(&lookup.screen_x);
        let top = place(&lookup.screen_y);
        let cell = Rect {
            x: left - x % w,
            y: top - y % h,
            w,
            h,
        };
        let shape = |geometry: Geometry, kind: &Name, id: Option<i32>| Shape {
            geometry,
            object: Object {
                kind: kind.clone(),
                id: id.map(i64::from),
            },
        };
        let tile = lookup.register.of(console.registers());
        NewTest {
            shapes: [
                shape(Geometry::Point([left, top]), &self.kinds[0], None),
                shape(Geometry::Tile(cell), &self.kinds[1], Some(y / h * TILES_A_ROW + x / w)),
            ],
            routine: lookup.name.clone(),
            delay: USUAL_DELAY,
            late: false,
            hit: Some(lookup.solid.iter().any(|&[first, last]| (first..=last).contains(&tile))),
            exact_overlap: None,
        }
    }
}
