//! Tests, shapes and drawing. Shapes cross as plain numbers, which costs far less than reading tables from Rust.

use hitscope_collide::{Filter, Geometry, Kind, Name, Object, Rect, Shape, Test};
use hitscope_overlay::Mark;
use mlua::{IntoLua, Lua, LuaString, Value};

use super::{Primitives, fail};
use crate::Host;
use crate::recorder::{Due, MOST_PER_FRAME};

const MOST_NAMES: usize = 10_000;

/// The form, then up to four numbers; a polygon has a flat list of corners in place of the first.
fn geometry(lua: &Lua, form: u8, first: Value, rest: [f64; 3]) -> mlua::Result<Geometry> {
    let [y, third, fourth] = rest.map(Geometry::coordinate);
    if form == 5 {
        let flat: Vec<f64> = lua.unpack(first)?;
        let corners: Vec<_> = flat.as_chunks().0.iter().map(|corner| corner.map(Geometry::coordinate)).collect();
        return match corners.len() {
            1..=Geometry::MOST_CORNERS => Ok(Geometry::Polygon(corners)),
            _ => fail(format!("a polygon has 1 to {} points", Geometry::MOST_CORNERS)),
        };
    }
    let x = Geometry::coordinate(lua.unpack(first)?);
    Ok(match form {
        0 => Geometry::Box(Rect { x, y, w: third, h: fourth }),
        1 => Geometry::Tile(Rect { x, y, w: third, h: fourth }),
        2 => Geometry::Point([x, y]),
        3 => Geometry::Line([[x, y], [third, fourth]]),
        _ => Geometry::Circle { centre: [x, y], radius: third },
    })
}

fn name(host: &Host, number: usize) -> mlua::Result<Name> {
    host.names.get(number).cloned().map_or_else(|| fail("that is not a shape"), Ok)
}

fn shape(
    lua: &Lua,
    host: &Host,
    kind_and_form: usize,
    id: Option<i64>,
    first: Value,
    rest: [f64; 3],
) -> mlua::Result<Shape> {
    Ok(Shape {
        geometry: geometry(lua, (kind_and_form % 8) as u8, first, rest)?,
        object: Object { kind: name(host, kind_and_form / 8)?, id },
    })
}

fn room(host: &Host) -> mlua::Result<()> {
    if host.recorder.is_full() {
        fail(format!(
            "the script has recorded or drawn {MOST_PER_FRAME} things for one frame; is it in an endless loop?"
        ))
    } else {
        Ok(())
    }
}

fn due(host: &Host, delay: u8, frame: u64) -> Due {
    Due { uploads: host.console.sprite_uploads() + u64::from(delay), frame }
}

fn draw(host: &mut Host, mark: Mark, frames: Option<f64>, delay: Option<f64>) -> mlua::Result<()> {
    room(host)?;
    host.recorder.draw(mark, delay.unwrap_or(0.0) as u32, frames.unwrap_or(1.0) as u32);
    Ok(())
}

type TestArguments =
    (usize, u8, bool, Option<bool>, usize, Option<i64>, Value, f64, f64, f64, usize, Option<i64>, Value, f64, f64, f64);

pub(super) fn add(api: &Primitives) -> mlua::Result<()> {
    api.add("intern", |_, host, text: String| match host.names.iter().position(|name| **name == text) {
        Some(number) => Ok(number),
        None if host.names.len() >= MOST_NAMES || text.len() > 200 => {
            fail("there are too many names of kinds and routines, or one is too long")
        }
        None => {
            host.names.push(text.into());
            Ok(host.names.len() - 1)
        }
    })?;
    api.add("set_kind", |_, host, (number, color, layer, category, mask, group, movable): (usize, Option<u32>, i32, u16, u16, i16, bool)| {
        let name = name(host, number)?;
        let color = color.map_or(Kind::usual(&name).color, u32::to_be_bytes);
        host.movable.extend(movable.then(|| name.clone()));
        host.kinds.0.insert(name, Kind { color, layer, filter: Filter { category, mask, group } });
        Ok(())
    })?;
    // `late` is for calls made after the frame's end, which still belong to it.
    api.add(
        "test",
        |lua, host, (routine, delay, late, hit, a, a_id, a1, a2, a3, a4, b, b_id, b1, b2, b3, b4): TestArguments| {
            room(host)?;
            let (a, b) = (shape(lua, host, a, a_id, a1, [a2, a3, a4])?, shape(lua, host, b, b_id, b1, [b2, b3, b4])?);
            let (pc, frame) = (host.console.registers().pc, host.console.frame().saturating_sub(late.into()));
            let (prg, hit) = (
                host.console.prg_offset(pc).map(|offset| offset.0),
                hit.unwrap_or_else(|| a.geometry.overlaps(&b.geometry)),
            );
            let test = Test {
                frame,
                routine: name(host, routine)?,
                pc,
                prg,
                hit,
                a,
                b,
                cycle: host.console.cycle(),
                cycles: None,
            };
            Ok(host.recorder.record(test, due(host, delay, frame)))
        },
    )?;
    api.add("verdict", |_, host, (serial, hit): (u64, Option<bool>)| {
        let now = host.console.cycle();
        if let Some(test) = host.recorder.test_mut(serial) {
            (test.hit, test.cycles) = (hit.unwrap_or(test.hit), Some(now.saturating_sub(test.cycle) as u32));
        }
        Ok(())
    })?;
    api.add(
        "show",
        |lua,
         host,
         (delay, late, kind, id, first, second, third, fourth): (
            u8,
            bool,
            usize,
            Option<i64>,
            Value,
            f64,
            f64,
            f64,
        )| {
            room(host)?;
            let shape = shape(lua, host, kind, id, first, [second, third, fourth])?;
            host.recorder.show(shape, due(host, delay, host.console.frame().saturating_sub(late.into())));
            Ok(())
        },
    )?;
    api.add(
        "gap",
        |lua, _, (a, a1, a2, a3, a4, b, b1, b2, b3, b4): (usize, Value, f64, f64, f64, usize, Value, f64, f64, f64)| {
            Ok(geometry(lua, (a % 8) as u8, a1, [a2, a3, a4])?.gap(&geometry(lua, (b % 8) as u8, b1, [b2, b3, b4])?))
        },
    )?;
    api.add("contacts", |_, host, ()| Ok(host.contacts.touching().cloned().map(TestTable).collect::<Vec<_>>()))?;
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
            let (outline, fill) = (outline.to_be_bytes(), fill.to_be_bytes());
            let mark = match geometry(lua, if form == 6 { 3 } else { form }, first, [second, third, fourth])? {
                Geometry::Line(corners) if form == 6 => Mark::Ellipse { corners, outline, fill },
                geometry => Mark::Shape { geometry, outline, fill },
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
            draw(host, Mark::Image { at: [x, y].map(Geometry::coordinate), width, pixels }, frames, delay)
        },
    )?;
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
        Ok(Value::Table(table))
    }
}
