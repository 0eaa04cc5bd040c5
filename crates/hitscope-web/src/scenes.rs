//! What was over each picture of a play, packed so that it compresses well.

use std::hash::Hash;

use anyhow::Result;
use hitscope_collide::{Cell, Effects, Geometry, Kinds, Name, Object, Rect, Shape, Test};
use hitscope_overlay::{Mark, Scene};
use hitscope_session::Host;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Things that are known by their place in a list.
#[derive(Serialize, Deserialize)]
#[serde(bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>"))]
struct Numbered<T> {
    list: Vec<T>,
    #[serde(skip)]
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    fn number_of(&mut self, thing: &T) -> usize {
        if let Some(&number) = self.numbers.get(thing) {
            return number;
        }
        self.numbers.insert(thing.clone(), self.list.len());
        self.list.push(thing.clone());
        self.list.len() - 1
    }
}

/// A test, by the numbers of its routine and of its shapes in the picture.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Link {
    routine: usize,
    shapes: [usize; 2],
    hit: bool,
}

/// One picture. What seldom changes is in the shared lists, and only where the shapes are is its own.
#[derive(Serialize, Deserialize)]
struct Packed {
    /// The number of each shape's object and form, and then its corner.
    forms: Vec<usize>,
    corners: Vec<[i32; 2]>,
    links: usize,
    shown: Vec<usize>,
    drawings: Vec<Mark>,
    /// The corner of the first cell, and the number of the list of cells from there.
    terrain: ([i32; 2], usize),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Scenes {
    pub kinds: Kinds,
    pub effects: Effects,
    names: Numbered<Name>,
    forms: Numbered<(Object, Geometry)>,
    /// These are packed one by one, without the names of their fields.
    lists: Numbered<ByteBuf>,
    pictures: Vec<ByteBuf>,
}

fn pack(value: &impl Serialize) -> Result<ByteBuf> {
    Ok(rmp_serde::to_vec(value)?.into())
}

impl Scenes {
    /// Adds the picture that has just been drawn.
    pub fn add(&mut self, host: &Host, terrain: &[Cell]) -> Result<()> {
        let scene = &host.recorder.scene;
        let mut shapes = Numbered::<Shape>::default();
        let mut links = Vec::new();
        for test in &scene.tests {
            links.push(Link {
                routine: self.names.number_of(&test.routine),
                shapes: test.shapes().map(|shape| shapes.number_of(shape)),
                hit: test.hit,
            });
        }
        let origin = terrain.first().map_or([0, 0], |cell| [cell.area.x, cell.area.y]);
        let mut cells: Vec<(Rect, usize)> = Vec::new();
        for cell in terrain {
            cells.push((cell.area.moved(origin.map(|at| -at)), self.names.number_of(&cell.class)));
        }
        let mut packed = Packed {
            forms: Vec::new(),
            corners: Vec::new(),
            links: self.lists.number_of(&pack(&links)?),
            shown: scene.shown.iter().map(|shape| shapes.number_of(shape)).collect(),
            drawings: scene.drawings.clone(),
            terrain: (origin, self.lists.number_of(&pack(&cells)?)),
        };
        for Shape { geometry, object } in shapes.list {
            let Rect { x, y, .. } = geometry.bounds();
            packed
                .forms
                .push(self.forms.number_of(&(object, geometry.moved([-x, -y]))));
            packed.corners.push([x, y]);
        }
        self.pictures.push(pack(&packed)?);
        Ok(())
    }

    /// The scene and the terrain of the picture that was added as number `index`.
    pub(crate) fn get(&self, index: usize, frame: u64) -> Option<(Scene, Vec<Cell>)> {
        let packed: Packed = rmp_serde::from_slice(self.pictures.get(index)?).ok()?;
        let shape = |number: usize| {
            let (object, geometry) = &self.forms.list[packed.forms[number]];
            Shape {
                geometry: geometry.moved(packed.corners[number]),
                object: object.clone(),
            }
        };
        let test = |link: Link| Test {
            frame,
            routine: self.names.list[link.routine].clone(),
            pc: 0,
            prg: None,
            hit: link.hit,
            a: shape(link.shapes[0]),
            b: shape(link.shapes[1]),
            cycle: 0,
            cycles: None,
            exact_overlap: None,
        };
        let (origin, list) = packed.terrain;
        let cell = |(area, class): (Rect, usize)| Cell {
            area: area.moved(origin),
            class: self.names.list[class].clone(),
        };
        let links: Vec<Link> = rmp_serde::from_slice(&self.lists.list[packed.links]).ok()?;
        let cells: Vec<(Rect, usize)> = rmp_serde::from_slice(&self.lists.list[list]).ok()?;
        let scene = Scene {
            tests: links.into_iter().map(test).collect(),
            shown: packed.shown.iter().copied().map(shape).collect(),
            drawings: packed.drawings.clone(),
        };
        Some((scene, cells.into_iter().map(cell).collect()))
    }
}
