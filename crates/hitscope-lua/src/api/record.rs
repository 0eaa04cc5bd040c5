//! Tests, shapes and drawing.

use hitscope_collide::{Effect, Filter, Geometry, Kind, Name, Object, Rect, Shape, Test};
use hitscope_overlay::Mark;
use hitscope_profile::{Reading, Register};
use hitscope_session::{Due, Host, MOST_PER_FRAME, NewTest};
use mlua::{IntoLua, Lua, LuaString, Value};

use super::{Primitives, fail};
use crate::context::Context;

const MOST_NAMES: usize = 10_000;
const NOT_A_NUMBER: &str = "a coordinate of this shape is not a number";
const POLYGON: u8 = 5;
const NO_SHAPE: &str = "a shape is made by a kind, as in enemy:box { ... }";

pub(super) fn plain_geometry(form: u8, [x, y, third, fourth]: [i32; 4]) -> Option<Geometry> {
    Some(match form {
        0 => Geometry::Box(Rect {
            x,
            y,
            w: third,
            h: fourth,
        }),
        1 => Geometry::Tile(Rect {
            x,
            y,
            w: third,
            h: fourth,
        }),
        2 => Geometry::Point([x, y]),
        3 => Geometry::Line([[x, y], [third, fourth]]),
        4 => Geometry::Circle {
            centre: [x, y],
            radius: third,
        },
        _ => return None,
    })
}

fn check_numbers(coordinates: &[f64]) -> mlua::Result<()> {
    match coordinates.iter().any(|coordinate| coordinate.is_nan()) {
        true => fail(NOT_A_NUMBER),
        false => Ok(()),
    }
}

/// The form, then up to four numbers; a polygon has a flat list of corners in place of the first.
fn geometry(lua: &Lua, form: u8, first: Value, [y, third, fourth]: [f64; 3], scale: f64) -> mlua::Result<Geometry> {
    let coordinate = |pixels: f64| Geometry::coordinate(pixels * scale);
    if form != POLYGON {
        let numbers = [lua.unpack(first).or_else(|_| fail(NOT_A_NUMBER))?, y, third, fourth];
        check_numbers(&numbers)?;
        let numbers = numbers.map(coordinate);
        return plain_geometry(form, numbers).map_or_else(|| fail(NO_SHAPE), Ok);
    }
    let flat: Vec<f64> = lua.unpack(first)?;
    check_numbers(&flat)?;
    let corners: Vec<_> = flat.as_chunks().0.iter().map(|corner| corner.map(coordinate)).collect();
    match corners.len() {
        1..=Geometry::MOST_CORNERS => Ok(Geometry::Polygon(corners)),
        _ => fail(format!("a polygon has 1 to {} points", Geometry::MOST_CORNERS)),
    }
}

pub(super) fn name(host: &Context, number: usize) -> mlua::Result<Name> {
    host.ledger
        .names
        .get(number)
        .cloned()
        .map_or_else(|| fail(NO_SHAPE), Ok)
}

/// A shape in Lua is a list: kind and form, id, then four coordinates.
fn shape(lua: &Lua, host: &Context, shape: &Value) -> mlua::Result<Shape> {
    scaled_shape(lua, host, shape, 1.0)
}

/// Whether two shapes overlap with their fractions of a pixel, if that is not as they do in whole pixels.
fn exact_overlap(lua: &Lua, host: &Context, given: [&Value; 2], whole: &[Shape; 2]) -> mlua::Result<Option<bool>> {
    const SUBPIXELS: f64 = 256.0;

    let has_fraction = |shape: &Value| {
        let mut numbers = (3..=6).filter_map(|index| shape.as_table()?.raw_get::<f64>(index).ok());
        numbers.any(|number| number.fract() != 0.0)
    };
    if !given.into_iter().any(has_fraction) {
        return Ok(None);
    }
    let first = scaled_shape(lua, host, given[0], SUBPIXELS)?;
    let second = scaled_shape(lua, host, given[1], SUBPIXELS)?;
    let overlaps = first.geometry.overlaps(&second.geometry);
    Ok((overlaps != whole[0].geometry.overlaps(&whole[1].geometry)).then_some(overlaps))
}

fn scaled_shape(lua: &Lua, host: &Context, shape: &Value, scale: f64) -> mlua::Result<Shape> {
    let Some(fields) = shape.as_table().filter(|fields| fields.raw_len() > 0) else {
        return fail(format!("{NO_SHAPE}; this is {}", shape.type_name()));
    };
    let code: usize = fields.raw_get(1).or_else(|_| fail(NO_SHAPE))?;
    let number = |index: usize| fields.raw_get::<f64>(index).or_else(|_| fail(NOT_A_NUMBER));
    let rest = [number(4)?, number(5)?, number(6)?];
    Ok(Shape {
        geometry: geometry(lua, (code % 8) as u8, fields.raw_get(3)?, rest, scale)?,
        object: Object {
            kind: name(host, code / 8)?,
            id: fields.raw_get(2)?,
        },
    })
}

fn room(host: &Context) -> mlua::Result<()> {
    if host.recorder.is_full() {
        fail(format!(
            "the script has recorded or drawn {MOST_PER_FRAME} things for one frame; is it in an endless loop?"
        ))
    } else {
        Ok(())
    }
}

fn draw(host: &mut Context, mark: Mark, frames: Option<f64>, delay: Option<f64>) -> mlua::Result<()> {
    room(host)?;
    host.recorder
        .draw(mark, delay.unwrap_or(0.0) as u32, frames.unwrap_or(1.0) as u32);
    Ok(())
}

/// Records a test, and returns its serial number. `reading` says where its verdict will be when the present subroutine
/// returns: a mask in the low byte, then two bits for A, X, Y or P, then a bit that is set if zero means a hit.
pub(super) fn commit(test: NewTest, reading: Option<i64>, host: &mut Host) -> u64 {
    let serial = test.record(&host.console, &mut host.recorder);
    if let Some(code) = reading {
        let [mask, choice, ..] = code.to_le_bytes();
        let reading = Reading {
            register: Register::nth(usize::from(choice & 3)),
            mask,
            is_negated: choice & 4 != 0,
        };
        host.knowledge.await_verdict(&host.console, serial, reading);
    }
    serial
}

type TestArguments = (Value, Value, usize, u8, bool, Option<bool>, Option<i64>);

pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    api.add("intern", |_, host, text: String| {
        match host.ledger.names.iter().position(|name| **name == text) {
            Some(number) => Ok(number),
            None if host.ledger.names.len() >= MOST_NAMES || text.len() > 200 => {
                fail("there are too many names of kinds and routines, or one is too long")
            }
            None => {
                host.ledger.names.push(text.into());
                Ok(host.ledger.names.len() - 1)
            }
        }
    })?;
    api.add("set_kind", |_, host, (number, color, layer, category, mask, group, movable): (usize, Option<u32>, i32, u16, u16, i16, bool)| {
        let name = name(host, number)?;
        let color = color.map_or(Kind::usual(&name).color, u32::to_be_bytes);
        host.movable.extend(movable.then(|| name.clone()));
        host.kinds.0.insert(name, Kind { color, layer, filter: Filter { category, mask, group } });
        Ok(())
    })?;
    api.add(
        "test",
        |lua, host, (a, b, routine, delay, late, hit, reading): TestArguments| {
            room(host)?;
            let shapes = [shape(lua, host, &a)?, shape(lua, host, &b)?];
            let routine = name(host, routine)?;
            let test = NewTest {
                exact_overlap: exact_overlap(lua, host, [&a, &b], &shapes)?,
                shapes,
                routine,
                delay,
                late,
                hit,
            };
            Ok(commit(test, reading, host))
        },
    )?;
    api.add("set_effect", |_, host, (routine, word): (usize, String)| {
        let Some(effect) = Effect::from_name(&word) else {
            return fail(format!(
                "`{word}` is no effect; choose from {}",
                Effect::ALL.map(Effect::name).join(", ")
            ));
        };
        let routine = name(host, routine)?;
        host.effects.set(&routine, effect);
        Ok(())
    })?;
    api.add("verdict", |_, host, (serial, hit): (u64, Option<bool>)| {
        let cycle = host.console.cycle();
        host.recorder.conclude(serial, hit, cycle);
        Ok(())
    })?;
    api.add("show", |lua, host, (shown, delay, late): (Value, u8, bool)| {
        room(host)?;
        let shown = shape(lua, host, &shown)?;
        let frame = host.console.frame().saturating_sub(late.into());
        let due = Due::after(delay, frame, &host.console);
        host.recorder.show(shown, due);
        Ok(())
    })?;
    api.add("gap", |lua, host, (a, b): (Value, Value)| {
        Ok(shape(lua, host, &a)?.geometry.gap(&shape(lua, host, &b)?.geometry))
    })?;
    api.add("contacts", |_, host, ()| {
        Ok(host.contacts.touching().cloned().map(TestTable).collect::<Vec<_>>())
    })?;
    api.add("tests", |_, host, ()| {
        Ok(host.tests_of_frame().cloned().map(TestTable).collect::<Vec<_>>())
    })?;
    api.add("is_hurt", |_, host, ()| Ok(host.knows_harm().then(|| host.is_hurt())))?;
    add_drawing(api)
}

fn add_drawing(api: &Primitives) -> mlua::Result<()> {
    type Lifetime = Option<f64>;
    api.add(
        "draw",
        |lua,
         host,
         (form, first, second, third, fourth, outline, fill, frames, delay): (
            u8,
            Value,
            f64,
            f64,
            f64,
            u32,
            u32,
            Lifetime,
            Lifetime,
        )| {
            let outline = outline.to_be_bytes();
            let fill = fill.to_be_bytes();
            // Other emulators draw at 0 where a coordinate is not a number.
            let first = if first.as_f64().is_some_and(f64::is_nan) {
                Value::Integer(0)
            } else {
                first
            };
            let [second, third, fourth] =
                [second, third, fourth].map(|number| if number.is_nan() { 0.0 } else { number });
            let mark = match geometry(
                lua,
                if form == 6 { 3 } else { form },
                first,
                [second, third, fourth],
                1.0,
            )? {
                Geometry::Line(corners) if form == 6 => Mark::Ellipse { corners, outline, fill },
                geometry => Mark::Shape {
                    geometry,
                    outline,
                    fill,
                },
            };
            draw(host, mark, frames, delay)
        },
    )?;
    api.add(
        "draw_text",
        |_,
         host,
         (x, y, text, color, background, frames, delay): (f64, f64, LuaString, u32, u32, Lifetime, Lifetime)| {
            let text = text.to_string_lossy().chars().take(2000).collect();
            draw(
                host,
                Mark::Text {
                    at: [x, y].map(Geometry::coordinate),
                    text,
                    color: color.to_be_bytes(),
                    background: background.to_be_bytes(),
                },
                frames,
                delay,
            )
        },
    )?;
    api.add(
        "draw_image",
        |_, host, (x, y, width, bytes, frames, delay): (f64, f64, usize, LuaString, Lifetime, Lifetime)| {
            let pixels = bytes.as_bytes().as_chunks().0.into();
            draw(
                host,
                Mark::Image {
                    at: [x, y].map(Geometry::coordinate),
                    width,
                    pixels,
                },
                frames,
                delay,
            )
        },
    )?;
    // .NET's names of colours are those of the web.
    api.add("named_color", |_, _, name: String| {
        let known = csscolorparser::NAMED_COLORS
            .entries()
            .find(|(known, _)| known.as_str() == name);
        Ok(known.map(|(_, &[red, green, blue])| u32::from_be_bytes([0, red, green, blue])))
    })?;
    api.add("clear_drawings", |_, host, ()| {
        host.recorder.clear_drawings();
        Ok(())
    })
}

/// A test as scripts read it.
#[derive(Clone)]
pub(crate) struct TestTable(pub Test);

impl IntoLua for TestTable {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        let table = lua.create_table()?;
        for (side, shape) in ["a", "b"].into_iter().zip(self.0.shapes()) {
            let Rect { x, y, w, h } = shape.geometry.bounds();
            let fields = lua.create_table_from([("x", x), ("y", y), ("w", w), ("h", h)])?;
            fields.set("kind", &*shape.object.kind)?;
            fields.set("id", shape.object.id)?;
            table.set(side, fields)?;
        }
        table.set("routine", &*self.0.routine)?;
        table.set("frame", self.0.frame)?;
        table.set("hit", self.0.hit)?;
        Ok(Value::Table(table))
    }
}
