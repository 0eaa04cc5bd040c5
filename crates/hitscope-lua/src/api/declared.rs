//! The routines of `hs.declare`. They are only addresses and numbers, so their tests are recorded without running Lua.

use std::rc::Rc;

use hitscope_collide::{Geometry, Name, Object, Rect, Shape};
use hitscope_core::Console;
use mlua::Table;

use super::record::{Recording, name};
use super::{Primitives, fail};
use crate::context::Context;

#[derive(Clone, Copy)]
enum Number {
    Constant(i32),
    /// The address of slot 0's byte.
    Byte(u16),
}

impl Number {
    fn from_field(table: &Table, field: &str) -> mlua::Result<Option<Self>> {
        let Some(source) = table.get::<Option<Table>>(field)? else {
            return Ok(None);
        };
        Ok(Some(match source.get("address")? {
            Some(address) => Self::Byte(address),
            None => Self::Constant(source.get::<i16>("constant")?.into()),
        }))
    }

    fn or_zero(table: &Table, field: &str) -> mlua::Result<Self> {
        Ok(Self::from_field(table, field)?.unwrap_or(Self::Constant(0)))
    }

    fn read(self, console: &Console, offset: u16) -> i32 {
        match self {
            Self::Constant(number) => number,
            Self::Byte(address) => console.peek(address.wrapping_add(offset)).into(),
        }
    }
}

/// One of several names, chosen by a byte. A single name is the first, chosen by the constant 0.
struct Choice {
    by: Number,
    names: Vec<Option<Name>>,
}

impl Choice {
    fn new(table: &Table, host: &Context) -> mlua::Result<Self> {
        let numbers: Table = table.get("names")?;
        let mut names = Vec::new();
        for value in 0..=u8::MAX {
            let number: Option<usize> = numbers.get(value)?;
            names.push(number.map(|number| name(host, number)).transpose()?);
        }
        Ok(Self {
            by: Number::or_zero(table, "by")?,
            names,
        })
    }

    fn read(&self, console: &Console, offset: u16) -> Option<Name> {
        self.names.get(self.by.read(console, offset) as usize)?.clone()
    }
}

/// One side of a test.
struct Side {
    kind: Choice,
    /// Which of A, X and Y holds the offset into the tables.
    index: Option<usize>,
    stride: u16,
    id: Option<Number>,
    x: Number,
    y: Number,
    dx: Number,
    dy: Number,
    w: Number,
    h: Number,
}

impl Side {
    fn new(table: &Table, host: &Context) -> mlua::Result<Self> {
        Ok(Self {
            kind: Choice::new(&table.get("kind")?, host)?,
            index: table.get("index")?,
            stride: table.get::<u16>("stride")?.max(1),
            id: Number::from_field(table, "id")?,
            x: Number::or_zero(table, "x")?,
            y: Number::or_zero(table, "y")?,
            dx: Number::or_zero(table, "dx")?,
            dy: Number::or_zero(table, "dy")?,
            w: Number::or_zero(table, "w")?,
            h: Number::or_zero(table, "h")?,
        })
    }

    fn shape(&self, console: &Console) -> Option<Shape> {
        let cpu = console.registers();
        let offset = self.index.map_or(0, |register| [cpu.a, cpu.x, cpu.y][register]).into();
        let read = |number: Number| number.read(console, offset);
        let x = read(self.x) + read(self.dx);
        let y = read(self.y) + read(self.dy);
        let geometry = match [read(self.w), read(self.h)] {
            [1, 1] => Geometry::Point([x, y]),
            [w, h] => Geometry::Box(Rect { x, y, w, h }),
        };
        let id = self.id.map_or((offset / self.stride).into(), read);
        let object = Object {
            kind: self.kind.read(console, offset)?,
            id: Some(id.into()),
        };
        Some(Shape { geometry, object })
    }
}

pub(crate) struct Declared {
    name: Choice,
    sides: [Side; 2],
    delay: u8,
    reading: Option<i64>,
}

impl Declared {
    /// A name or a kind that the script has not listed leaves the test out.
    fn recording(&self, console: &Console) -> Option<Recording> {
        let [a, b] = &self.sides;
        Some(Recording {
            shapes: [a.shape(console)?, b.shape(console)?],
            routine: self.name.read(console, 0)?,
            delay: self.delay,
            late: false,
            hit: None,
            exact_overlap: None,
            reading: self.reading,
        })
    }

    pub fn record(&self, host: &mut Context) {
        if let Some(recording) = self.recording(&host.console)
            && !host.recorder.is_full()
        {
            recording.commit(host);
        }
    }
}

pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    api.add("declare", |_, host, (id, table): (u64, Table)| {
        let declared = Declared {
            name: Choice::new(&table.get("name")?, host)?,
            sides: [Side::new(&table.get("a")?, host)?, Side::new(&table.get("b")?, host)?],
            delay: table.get("delay")?,
            reading: table.get("reading")?,
        };
        let Some(hook) = host.ledger.hooks.list.iter_mut().find(|hook| hook.id == id) else {
            return fail("there is no such hook");
        };
        hook.declared = Some(Rc::new(declared));
        Ok(())
    })
}
